"""The runs that a released version stored are still found by the same calls."""

from pathlib import Path

from support.corpora import make_corpus, query_rows
from support.invented import WORDS, generate_markov_documents

from corpusdb import analysis

PERIODS = {"base": "1930'lar", "target": "2010-2019"}
OLD, NEW = WORDS[0], "belge"
# The first digits of each run's fingerprint in version 0.1.0, in the order of `run_analyses`.
RELEASED_DIGESTS = """
keywords:856ce11e keywords:1eb33c04 divergence:fd10531f divergence:8379f32e correlate:98e310a5
correlate:1c9c8fe3 trends:a686d1a7 richness:6cd3c54b lengths:3ae1272d embed:e97b6ef3
embed:5e89da55 embed:80e772c8 neighbours:1fd8fe4f embed:655b8f37 embed:c6415ea5
synonyms:1fe24c99 embed:20216565 evaluate:6942cd83 glossary:13ac9f01 glossary:246f6466
gloss:a0a3fc21 gloss:e554a269 embed:e402be63 drift:625673c0 embed:9ed7b48a drift:67c901f3
partex:755edbd6
"""


def run_analyses(corpus):
    """Every analysis, with each group of options that its fingerprint includes conditionally."""
    Path("pairs.csv").write_text(f"old,new\n{OLD},{NEW}\n")
    Path("old.txt").write_text(OLD)
    analysis.keywords(corpus, **PERIODS, where={"year": [2010, 1930]}, fdr=0.5, limit=0)
    analysis.keywords(corpus, target_where="year=1930", base_corpus=corpus, direction="rises")
    analysis.divergence(corpus, by=20, shuffles=0, limit=3)
    analysis.divergence(corpus, **PERIODS, by="year")
    analysis.correlate(corpus, OLD, "bel.*", regex=True, limit=3)
    analysis.correlate(corpus, OLD, by=10, limit=1, series=True)
    analysis.trends(corpus, change="rises", min_tokens=5, period="1900-2019")
    analysis.richness(corpus, by="Document", window=50)
    analysis.lengths(corpus, by=1, size=20)
    analysis.embed(corpus, period=[1930, "2010s"], dimensions=8, window=1)
    analysis.neighbours(corpus, OLD, period="1930s", min_count=3)
    analysis.synonyms(corpus, OLD, WORDS[1], OLD, **PERIODS, method="op", limit=3)
    analysis.evaluate(corpus, "./pairs.csv", **PERIODS, method=["lt", "lt"], min_count=3)
    analysis.glossary(corpus, base="2010s", target="1930s", limit=2)
    analysis.gloss(corpus, text=f"{OLD}\0", **PERIODS, min_count=4)
    analysis.gloss(corpus, "old.txt", **PERIODS)
    analysis.drift(corpus, shuffles=9, limit=3)
    analysis.drift(corpus, WORDS[1], shuffles=9, names=True)
    analysis.partex(corpus, old="1930s", new=2010, show="texts")


def test_requests_have_their_released_digests(sqlite_db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    documents = [
        {"id": name, "date": date, "text": text, "work": str(number % 2)}
        for year in (1930, 1970, 2010)
        for number, (name, date, text) in enumerate(
            generate_markov_documents(year, {OLD: NEW} if year > 2000 else None, 6)
        )
    ]
    run_analyses(make_corpus(sqlite_db, documents, language="en", stemmer="none"))
    # A fingerprint includes the absolute paths of input files; a request digest does not.
    query = (
        "SELECT analysis, CASE WHEN id IN (SELECT run_id FROM run_files) "
        "THEN request_digest ELSE fingerprint END FROM run_records ORDER BY id"
    )
    digests = [f"{name}:{digest[:8]}" for name, digest in query_rows(sqlite_db, query)]
    assert digests == RELEASED_DIGESTS.split()
