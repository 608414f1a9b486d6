"""Random sequences of operations, against a model that is a dictionary of documents."""

import os
from collections import Counter
from functools import partial
from pathlib import Path

import pandas as pd
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from support.analyses import read_run_counts, read_stale_flags, run_count_analysis
from support.commands import run_command
from support.corpora import ingest_literals, query_rows
from support.naive import lower_text, tokenize_all_naively, tokenize_naively
from support.states import assert_consistent, execute_statements, read_state, use_small_transactions

import corpusdb
from corpusdb import plans
from corpusdb.text.kinds import KINDS

STEMS = {"ev": "ev", "evler": "ev", "evde": "ev", "kitabı": "kitap", "kitap": "kitap", "su": "su"}
# Part of speech, features and suffixes.
TAGS = {
    **dict.fromkeys(STEMS, ("NOUN", "Case=Nom|Number=Sing|Person=3", "")),
    "evler": ("NOUN", "Case=Nom|Number=Plur|Person=3", "A3pl"),
    "evde": ("NOUN", "Case=Loc|Number=Sing|Person=3", "Loc"),
    "kitabı": ("NOUN", "Case=Nom|Number=Sing|Number[psor]=Sing|Person=3|Person[psor]=3", "P3sg"),
    "1923": ("NUM", "", ""),
    ".": ("PUNCT", "", ""),
}
CORPORA, NAMES = st.sampled_from("xy"), st.sampled_from("abcde")
TEXTS = st.lists(st.sampled_from([*STEMS, "KİTABI", "ev-\nler", "1923", "."]), max_size=4)
DOCUMENTS = st.tuples(st.sampled_from([1930, 1939, 1940]), TEXTS.map(" ".join))
PERIODS = {None: range(10_000), "1930s": range(1930, 1940), "1940": [1940]}


class Model(RuleBasedStateMachine):
    """Corpora x and y take documents by id, `files` a directory, and `frame` a DataFrame."""

    def __init__(self, new_location, tmp_path_factory):
        super().__init__()
        self.new_location, self.root = new_location, tmp_path_factory.mktemp("sources")
        self.location = new_location()
        self.db = corpusdb.connect(self.location)
        self.corpora, self.stemmers, self.runs = {}, {}, {}
        self.directory, self.table_name = self.root / "texts", "rows.csv"
        self.directory.mkdir()
        (self.directory / "note-1930.txt").write_text("kitap su")
        self.note_year, self.table_rows, self.has_ids = 1930, [], False
        self.frame_rows = [(1930, "su"), (1930, "su"), (1939, "ev"), (1940, "kitap")]
        self.user_row_count, self.document_ids, self.max_id = 0, set(), 0
        execute_statements(
            self.db,
            "CREATE TABLE notes (n integer)",
            "CREATE VIEW note_count AS SELECT count(*) AS n FROM notes",
        )

    def teardown(self):
        self.db.close()

    def ingest_directory(self, **options):
        """Save the table, ingest the directory, and expect exactly its content."""
        table = pd.DataFrame(self.table_rows, columns=["id", "date", "text"])
        table.iloc[:, int(not self.has_ids) :].to_csv(self.directory / self.table_name, index=False)
        summary = self.db.ingest(self.directory, corpus="files", language="tr", **options)
        assert not summary.failed
        expected = {f"{self.directory.name}/note-1930.txt": (self.note_year, "kitap su")}
        for number, (row_id, *document) in enumerate(self.table_rows, 1):
            name = row_id if self.has_ids else f"{self.directory.name}/{self.table_name}#{number}"
            expected[name] = tuple(document)
        self.corpora["files"] = expected
        self.stemmers.setdefault("files", "ranked")

    @rule(documents=st.dictionaries(NAMES, DOCUMENTS), has_ids=st.booleans())
    def rewrite_table(self, documents, has_ids):
        self.table_rows = [(name, *document) for name, document in documents.items()]
        self.has_ids = has_ids
        self.ingest_directory(replace=True)

    @rule(document=DOCUMENTS, index=st.integers(0, 4), reverse=st.booleans())
    def insert_row(self, document, index, reverse):
        self.table_rows.insert(index, (f"row {len(self.table_rows)}", *document))
        self.table_rows = self.table_rows[:: -1 if reverse else 1]
        self.ingest_directory()

    @rule()
    def add_id_column(self):
        self.has_ids = True
        self.ingest_directory()

    @rule(is_directory=st.booleans())
    def rename_source(self, is_directory):
        if is_directory:
            self.directory = self.directory.rename(f"{self.directory}x")
        else:
            (self.directory / self.table_name).unlink(missing_ok=True)
            self.table_name = f"x{self.table_name}"
        self.ingest_directory()

    @rule(year=st.sampled_from([1939, 1940]))
    def ingest_with_sheet(self, year):
        (self.root / "sheet.csv").write_text(f"file,date\nnote-1930.txt,{year}\n")
        self.note_year = year
        self.ingest_directory(metadata=self.root / "sheet.csv")

    @precondition(lambda self: self.table_rows)
    @rule()
    def remove_source(self):
        count = self.db.remove(source=self.directory / self.table_name, corpus="files")
        assert count == len(self.table_rows)
        self.table_rows = []
        self.corpora["files"] = dict(list(self.corpora["files"].items())[:1])

    @precondition(lambda self: "files" in self.corpora)
    @rule()
    def preview_onto_the_source(self):
        table = self.directory / self.table_name
        content = table.read_bytes()
        options = "--corpus", "files", "--dry-run", "--output", table, "--db", self.location
        assert run_command("ingest", self.directory, *options).exit_code == 2
        assert table.read_bytes() == content

    @rule(index=st.integers(0, 3), document=DOCUMENTS)
    def correct_frame(self, index, document):
        self.frame_rows[index] = document
        frame = pd.DataFrame(self.frame_rows, columns=["date", "text"])
        assert not self.db.ingest(frame, corpus="frame", language="tr", replace=True).failed
        names = self.db.ingest(frame, corpus="new", language="tr", dry_run=True).preview["name"]
        self.corpora["frame"] = dict(zip(names, self.frame_rows, strict=True))
        self.stemmers.setdefault("frame", "ranked")

    @rule()
    def change_user_table_and_run_plan(self):
        execute_statements(self.db, "INSERT INTO notes VALUES (1)")
        self.user_row_count += 1
        step = 'command = "sql"\nquery = "SELECT n FROM note_count"\noutput = "count.csv"'
        (self.root / "plan.toml").write_text(f"[[step]]\n{step}")
        plans.run(self.root / "plan.toml", db=self.location)
        assert pd.read_csv(self.root / "count.csv")["n"].tolist() == [self.user_row_count]

    @rule()
    def restore_a_backup(self):
        """A SQLite file is replaced while it is open."""
        self.db.copy(backup := self.new_location())
        if self.db.store.file:
            Path(backup).replace(self.location)
        else:
            self.db.close()
            self.location, self.db = backup, corpusdb.connect(backup)

    @invariant()
    def the_users_view_works(self):
        assert query_rows(self.db, "SELECT n FROM note_count") == [(self.user_row_count,)]

    @invariant()
    def removed_words_are_erased(self):
        texts = [text.lower() for stored in self.corpora.values() for _, text in stored.values()]
        if self.db.store.file and not self.runs and not any("evde" in text for text in texts):
            assert b"evde" not in self.db.store.file.read_bytes()

    @rule(
        corpus=CORPORA,
        incoming=st.dictionaries(NAMES, DOCUMENTS, min_size=1),
        replace=st.booleans(),
    )
    def ingest_documents(self, corpus, incoming, replace):
        stored = self.corpora.setdefault(corpus, {})
        self.stemmers.setdefault(corpus, "ranked")
        refused = {
            n for n in incoming if n in stored and stored[n][1] != incoming[n][1] and not replace
        }
        triples = [(name, *document) for name, document in incoming.items()]
        summary = ingest_literals(self.db, triples, corpus=corpus, replace=replace)
        assert (summary.added, len(summary.failed)) == (len(incoming.keys() - stored), len(refused))
        stored.update({name: incoming[name] for name in incoming.keys() - refused})

    @rule(corpus=CORPORA, names=st.sets(NAMES, min_size=1))
    def remove_documents(self, corpus, names):
        if names := sorted(names & self.corpora.get(corpus, {}).keys()):
            self.db.remove(*names, corpus=corpus)
            for name in names:
                del self.corpora[corpus][name]

    @rule(corpus=CORPORA)
    def remove_corpus(self, corpus):
        if self.corpora.pop(corpus, None) is not None:
            self.db.remove(corpus=corpus, whole_corpus=True)
            del self.stemmers[corpus]
            self.runs = {key: run for key, run in self.runs.items() if run[0][0] != corpus}

    @rule(corpus=CORPORA, method=st.sampled_from(["none", "ranked"]))
    def restem_corpus(self, corpus, method):
        if corpus in self.corpora:
            self.db.corpus(corpus).stem(method)
            self.stemmers[corpus] = method

    @rule(drop=st.booleans())
    def set_token_index(self, drop):
        self.db.index(drop=drop)

    @rule(
        corpus=CORPORA | st.just("files"),
        period=st.sampled_from([*PERIODS]),
        unit=st.sampled_from(["word", "stem"]),
    )
    def run_analysis(self, corpus, period, unit):
        if corpus in self.corpora:
            request = corpus, period, unit
            run = run_count_analysis(self.db.corpus(corpus), period, unit)
            assert run.reused == ((request, self.get_run_inputs(*request)) in self.runs.values())
            self.runs[run.id] = request, self.get_run_inputs(*request)
            texts = (text for _, text in self.get_run_inputs(*request)[0].values())
            assert read_run_counts(run) == Counter(
                t for text in texts for t in self.list_terms(corpus, text, unit)
            )

    def get_run_inputs(self, corpus, period, unit):
        documents = {n: d for n, d in self.corpora[corpus].items() if d[0] in PERIODS[period]}
        return documents, unit == "stem" and self.stemmers[corpus]

    def list_terms(self, corpus, text, unit):
        words = tokenize_naively(text, "tr")
        is_stemmed = unit == "stem" and self.stemmers[corpus] != "none"
        return [STEMS[word] for word in words] if is_stemmed else words

    def analyse_token(self, corpus, form, kind):
        """Return the attributes of a token, in the order of `read_state`."""
        word = lower_text(form, "tr")
        if self.stemmers[corpus] == "none":
            return word, word, form, KINDS[kind], None, None, None, word, None
        stem, (pos, features, suffixes) = STEMS.get(word, word), TAGS[word]
        return word, stem, form, KINDS[kind], pos, None, features, stem, suffixes

    @invariant()
    def document_ids_are_never_reused(self):
        ids = set(self.db.sql("SELECT id FROM documents")["id"])
        assert all(new_id > self.max_id for new_id in ids - self.document_ids)
        self.document_ids, self.max_id = ids, max(self.max_id, *ids, 0)

    @rule()
    def repair_wrong_counts(self):
        if not self.runs:
            execute_statements(self.db, "DELETE FROM year_counts", "DELETE FROM postings")
            assert self.db.check(repair=True).empty

    @invariant()
    def tables_are_those_of_the_surviving_documents(self):
        actual = read_state(self.db)
        documents = [
            (corpus, name, year, partial(self.list_terms, corpus, text))
            for corpus, stored in self.corpora.items()
            for name, (year, text) in stored.items()
        ]
        assert sorted(row[:4] for row in actual["documents"].elements()) == sorted(
            (corpus, name, str(year), year) for corpus, name, year, _ in documents
        )
        tokens = [
            (corpus, name, position, *self.analyse_token(corpus, *token))
            for corpus, stored in self.corpora.items()
            for name, (_, text) in stored.items()
            for position, token in enumerate(tokenize_all_naively(text, "tr"))
        ]
        assert actual["all_tokens"] == Counter(tokens)
        assert actual["tokens"] == Counter(row[:5] for row in tokens if row[6] == "word")
        decades = {row[:2]: row[4] for row in actual["documents"]}
        suffixes = [(row[0], decades[row[:2]], row[-1]) for row in tokens if row[6] == "word"]
        sizes = Counter(row[:2] for row in suffixes)
        assert actual["suffix_frequencies"] == Counter(
            (*key, n, n * 1e6 / sizes[key[:2]]) for key, n in Counter(suffixes).items() if key[2]
        )
        for unit in ("word", "stem"):
            vocabulary = {term for *_, terms in documents for term in terms(unit)}
            assert actual[f"{unit}s"] == Counter((term, len(term)) for term in vocabulary)
            for step, suffix in ((10, ""), (1, "_by_year")):
                texts = [(c, year // step * step, terms(unit)) for c, _, year, terms in documents]
                assert actual[f"{unit}_frequencies{suffix}"] == compute_frequencies(texts)
        assert read_stale_flags(self.db) == {
            key: read != self.get_run_inputs(*request) for key, (request, read) in self.runs.items()
        }
        assert_consistent(self.db)


def compute_frequencies(texts):
    sizes = Counter((corpus, period) for corpus, period, terms in texts for _ in terms)
    counts = Counter((corpus, period, term) for corpus, period, terms in texts for term in terms)
    document_counts = Counter(
        (corpus, period, t) for corpus, period, terms in texts for t in set(terms)
    )
    return Counter(
        (*key, n, document_counts[key], n * 1e6 / sizes[key[:2]]) for key, n in counts.items()
    )


def test_any_sequence_of_operations(new_location, tmp_path_factory):
    sequences = 60 if os.environ.get("CORPUSDB_THOROUGH") else 4
    with use_small_transactions(1500):
        run_state_machine_as_test(
            lambda: Model(new_location, tmp_path_factory),
            settings=settings(max_examples=sequences, stateful_step_count=30),
        )
