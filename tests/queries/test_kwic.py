import re
from bisect import bisect_left

import pandas as pd
import pytest
import sqlalchemy as sa
from support.corpora import make_corpus
from support.known_tokens import (
    SLICES,
    TERMS,
    filter_documents,
    generate_known_documents,
    ingest_shuffled,
)

from corpusdb import CorpusError
from corpusdb.query import concordance, hits, lines, search


@pytest.fixture(autouse=True)
def _small_batches(monkeypatch):
    monkeypatch.setattr(search, "_SCAN_BATCH_TOKENS", 2000)
    monkeypatch.setattr(hits, "_BATCH_TOKENS", 2000)
    monkeypatch.setattr(lines, "_PASSAGES_PER_READ", 25)
    monkeypatch.setattr(concordance, "_HITS_PER_SORT", 50)


def build_lines_naively(documents, predicates, window):
    for document in documents:
        for index in document.find_hits(*predicates):
            last = index + len(predicates) - 1
            cuts = (
                document.spans[index - window][0] if index >= window else 0,
                document.spans[index][0],
                document.spans[last][1],
                document.spans[last + window][1] if last + window < len(document.words) else None,
            )
            pieces = [re.sub(r"\s+", " ", document.text[cuts[n] : cuts[n + 1]]) for n in range(3)]
            yield [document.name, document.year, *pieces, document.positions[index]]


def list_rows(table):
    return table[["document", "year", "left", "match", "right", "position"]].to_numpy().tolist()


def test_lines_match_the_naive_implementation(db):
    corpus = ingest_shuffled(db, generate_known_documents())
    for (options, filters), window in zip(SLICES, (8, 0, 1, 30), strict=True):
        for term, predicates in TERMS.items():
            table = corpus.kwic(term, window=window, limit=0, **options)
            expected = list(
                build_lines_naively(
                    filter_documents(generate_known_documents(), **filters), predicates, window
                )
            )
            if window:
                assert list_rows(table) == expected
            assert table["match"].tolist() == [line[3] for line in expected]
            assert table.attrs == {"total": len(expected), "documents": table["document"].nunique()}


@pytest.mark.parametrize("sort", ["date", "left", "right", "match"])
@pytest.mark.parametrize("sample", [0, 150])
def test_pages_concatenate_to_the_full_result(sqlite_db, sort, sample):
    corpus, options = (
        ingest_shuffled(sqlite_db, generate_known_documents()),
        {"sort": sort, "sample": sample},
    )
    full = corpus.kwic("kita*", limit=0, **options)
    assert len(full) == (sample or full.attrs["total"]) > 100
    offsets = range(0, len(full) + 140, 70)
    pages = [corpus.kwic("kita*", offset=offset, limit=70, **options) for offset in offsets]
    assert list_rows(pd.concat(pages)) == list_rows(full)
    assert {page.attrs["total"] for page in pages} == {full.attrs["total"]}


def test_sorting_by_context_follows_the_alphabet(sqlite_db):
    words = ["can", "cuma", "çay", "dal", "hız", "ırmak", "iz", "oz", "ön", "Zor"]
    texts = [(1990 - number, f"a {word} su {word} z") for number, word in enumerate(words)]
    corpus = make_corpus(sqlite_db, [*texts, (1999, "su")], stemmer="none")
    assert corpus.kwic("su", sort="right", window=1)["right"].str.strip().tolist() == ["", *words]
    assert corpus.kwic("su", sort="left", window=1)["left"].str.strip().tolist() == ["", *words]
    assert corpus.kwic("su *", sort="match")["match"].tolist() == [f"su {word}" for word in words]


def test_a_sample_depends_on_the_seed_and_not_on_the_order_of_ingest(sqlite_db):
    first, second = (
        ingest_shuffled(sqlite_db, generate_known_documents(), order, corpus=f"c{order}")
        for order in (1, 2)
    )
    sample = list_rows(first.kwic("su", sample=15))
    assert (
        sample
        == list_rows(second.kwic("su", sample=15))
        != list_rows(first.kwic("su", sample=15, seed=1))
    )
    assert sample == [line for line in list_rows(first.kwic("su", limit=0)) if line in sample]


def test_the_original_spelling_is_shown(db):
    text = "Büyük MEC\u00adLİS ve mec-\nlis, 𝔘 <b>Konya’dan</b>" + " 1…" * 900 + " son"
    corpus = make_corpus(db, [(1950, text)], stemmer="none")
    assert corpus.kwic("meclis")["match"].tolist() == ["MEC\u00adLİS", "mec- lis"]
    line = corpus.kwic("konya'dan", window=3).iloc[0]
    assert (line["left"], line["match"]) == ("mec- lis, 𝔘 <b>", "Konya’dan")
    assert line["right"].startswith("</b> 1…")
    assert len(line["right"]) < 400


def test_text_returns_the_character_offsets_of_a_hit(db):
    corpus, longest = (
        ingest_shuffled(db, generate_known_documents()),
        max(generate_known_documents(), key=lambda document: len(document.words)),
    )
    boundary = bisect_left(longest.positions, 1000)
    for first, last in ((0, 0), (boundary - 1, boundary), (boundary, boundary), (-1, -1)):
        span = longest.spans[first][0], longest.spans[last][1]
        position = longest.positions[first]
        length = longest.positions[last] - position + 1
        assert corpus.text(longest.name, position, length) == (longest.text, *span)
    assert corpus.text(longest.name) == (longest.text, None, None)
    with pytest.raises(CorpusError, match="has no token"):
        corpus.text(longest.name, longest.positions[-1] + 3)  # after the final !»
    with pytest.raises(CorpusError, match="no document 'x"):
        corpus.text("x\0")


def test_a_rare_word_costs_the_same_in_a_larger_corpus(sqlite_db):
    def count_steps_after_ingest(documents, prefix):
        texts = [(f"{prefix}{n}", 1950, f"su ev w{prefix}{n}") for n in range(documents)]
        corpus, steps = make_corpus(sqlite_db, texts, stemmer="none"), []

        def install_step_counter(connection):
            connection.connection.set_progress_handler(lambda: steps.append(1), 10)

        sa.event.listen(sqlite_db.store.engine, "engine_connect", install_step_counter)
        assert corpus.kwic("wa7")["left"].tolist() == ["su ev "]
        return len(steps)

    small = count_steps_after_ingest(50, "a")
    assert count_steps_after_ingest(5000, "b") <= 1.5 * small


def test_the_command_gives_the_total_and_the_next_page(sqlite_db, cli):
    make_corpus(sqlite_db, [(1950, "su " * 30)], stemmer="none")
    result = cli("kwic", "su", "--db", sqlite_db.store.name, "--format", "json")
    assert len(result.rows()) == 20
    assert "Hits: 30" in result.stderr
    assert "--offset 20" in result.stderr
