import multiprocessing
import sqlite3
from contextlib import closing
from functools import partial
from threading import Thread

import pytest
from support.analyses import read_run_counts, run_count_analysis
from support.children import Child
from support.corpora import generate_documents, ingest_literals, query_rows, read_word_counts
from support.fault_injection import THOROUGH_FAULT_COUNT
from support.states import assert_consistent, read_state, read_state_at, use_small_transactions

import corpusdb

DOCUMENT_COUNT = 60 if THOROUGH_FAULT_COUNT else 12


@pytest.fixture(autouse=True)
def _load_modules_before_forking(sqlite_db):
    run_count_analysis(ingest_literals(sqlite_db, [(1930, "su")], corpus="warm").corpus)
    sqlite_db.remove(corpus="warm", whole_corpus=True)
    with use_small_transactions():
        yield


def test_concurrent_writers_on_an_empty_database(location, sqlite_db):
    disjoint = [generate_documents(DOCUMENT_COUNT, seed, prefix=f"{seed}-") for seed in range(3)]
    shared = generate_documents(DOCUMENT_COUNT, seed=3, prefix="shared")

    def write(documents):
        with corpusdb.connect(location) as db:
            summary = ingest_literals(db, documents + shared)
        assert not summary.failed
        print(f"\n{summary.added}")

    def add_and_remove():
        with corpusdb.connect(location) as db:
            for seed in range(4, 4 + DOCUMENT_COUNT // 4):
                # These share rare words with the others, so their forms are pruned and recreated.
                ingest_literals(
                    db, generate_documents(3, seed % 4, prefix="passing"), corpus="cx"[seed % 2]
                )
                db.remove("passing0", "passing1", "passing2", corpus="cx"[seed % 2])

    writers = [Child(partial(write, documents)) for documents in disjoint]
    Child(add_and_remove).assert_success()
    assert (
        sum(int(writer.assert_success().output.split()[-1]) for writer in writers)
        == 4 * DOCUMENT_COUNT
    )
    ingest_literals(sqlite_db, [document for part in (*disjoint, shared) for document in part])
    assert read_state_at(location) == read_state(sqlite_db)


def test_readers_and_analyses_see_whole_documents_during_an_ingest(location):
    corpusdb.connect(location).close()
    documents = [(f"d{number}", 1930, "su ev " * 1100) for number in range(DOCUMENT_COUNT * 2)]

    def write():
        with corpusdb.connect(location) as db:
            ingest_literals(db, documents)

    writer, seen = Child(write), {}
    with corpusdb.connect(location) as db:
        while writer.process.is_alive():
            if db.corpora():
                run = run_count_analysis(db.corpus())
                seen[run.id] = counts = read_run_counts(run)
                assert counts["su"] == counts["ev"]
                assert counts["su"] % 1100 == 0
                assert_consistent(db)
        writer.assert_success()
        for run_id, stale in query_rows(db, "SELECT id, stale FROM runs"):
            assert stale == (seen[run_id]["su"] < 1100 * len(documents))


def test_second_writer_waits_for_the_lock_and_reports_it(db, caplog):
    ingest_literals(db, [("a", 1930, "su")])
    second = Thread(target=ingest_literals, args=[db, [("b", 1930, "ev")]])
    with db.store.begin_write():
        second.start()
        while second.is_alive() and "Waiting" not in caplog.text:
            second.join(0.05)
        assert read_word_counts(db) == {"su": 1}
    second.join()
    assert read_word_counts(db) == {"su": 1, "ev": 1}


def test_reader_waits_for_an_exclusive_sqlite_lock(sqlite_db, caplog):
    sqlite_db.close()
    results = []
    reader = Thread(target=lambda: results.append(sqlite_db.corpora()))
    with closing(sqlite3.connect(sqlite_db.store.name)) as connection:
        connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        reader.start()
        while reader.is_alive() and "Waiting" not in caplog.text:
            reader.join(0.05)
        assert not results
    reader.join()
    assert results == [[]]


def test_concurrent_creation_of_one_database(new_location):
    for _ in range(30 if THOROUGH_FAULT_COUNT else 3):
        location = f"{new_location()}-absent"
        barrier = multiprocessing.get_context("fork").Barrier(4)

        def create_database(location=location, barrier=barrier):
            barrier.wait()
            corpusdb.connect(location).close()

        for child in [Child(create_database) for _ in range(4)]:
            child.assert_success()
