"""A real scheduler and two worker processes, on loopback."""

import os
import subprocess
import sys

import pytest
from support.corpora import generate_documents, ingest_literals, query_rows, write_json_lines
from support.invented import generate_markov_documents as chain_documents
from support.postgres import find_free_port
from support.states import assert_consistent, read_state, use_small_transactions

import corpusdb
from corpusdb import CorpusError, analysis
from corpusdb.store.location import parse_location, strip_credentials
from corpusdb.workers import Workers

distributed = pytest.importorskip("distributed")


class DaskCluster:
    def __init__(self, directory):
        port, self._directory, self.processes = find_free_port(), directory, []
        self.address = f"tcp://127.0.0.1:{port}"
        self.scheduler = self._start_process("scheduler", "--port", port)

    def add_worker(self):
        options = "--no-nanny", "--nthreads", 1, "--local-directory", self._directory
        return self._start_process("worker", self.address, *options)

    def _start_process(self, kind, *options):
        loopback = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        command = [sys.executable, "-m", f"distributed.cli.dask_{kind}", *options, *loopback]
        self.processes.append(
            subprocess.Popen(
                list(map(str, command)), stderr=subprocess.DEVNULL, cwd=self._directory
            )
        )
        return self.processes[-1]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    cluster = DaskCluster(tmp_path_factory.mktemp("dask"))
    try:
        cluster.add_worker()
        with distributed.Client(cluster.address, timeout=60, set_as_default=False) as client:
            cluster.client = client
            yield cluster
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()


def test_a_worker_killed_midway_changes_no_table(cluster, db, tmp_path, cli, location, monkeypatch):
    worker, tasks = cluster.add_worker(), []
    cluster.client.wait_for_workers(2, timeout=60)
    submit = distributed.Client.submit

    def submit_and_kill(*arguments, **options):
        tasks.append(submit(*arguments, **options))
        if len(tasks) == 8:
            worker.kill()
        return tasks[-1]

    monkeypatch.setattr(distributed.Client, "submit", submit_and_kill)
    lines = write_json_lines(tmp_path / "lines.jsonl", generate_documents(80))
    with use_small_transactions():
        options = "--corpus", "c", "--language", "tr", "--scheduler", cluster.address
        assert cli("ingest", lines, *options, "--db", location).exit_code == 0
    assert (worker.wait(10), len(tasks) > 16) == (-9, True)
    assert_consistent(db)
    with corpusdb.connect(tmp_path / "local.db") as local:
        local.ingest(lines, corpus="c", language="tr")
        assert read_state(db) == read_state(local)


@pytest.mark.parametrize("stemmer", ["ranked", "bigram"])
def test_stemming_on_the_cluster(cluster, tmp_path, monkeypatch, stemmer):
    monkeypatch.setattr("corpusdb.stemming.configuration._WORDS_PER_TASK", 100)
    states = []
    for scheduler in (cluster.address, None):
        with corpusdb.connect(tmp_path / f"{len(states)}.db") as db:
            for prefix in "ab":
                documents = generate_documents(10, prefix, prefix=prefix)
                ingest_literals(db, documents, stemmer=stemmer, scheduler=scheduler)
            states.append(read_state(db))
    assert states[0] == states[1]


def test_periods_are_trained_on_the_cluster(cluster, db, sqlite_db, monkeypatch):
    documents = [document for year in (1930, 1940) for document in chain_documents(year)]
    for database in (db, sqlite_db):
        ingest_literals(database, documents, stemmer="none")
    analysis.embed(sqlite_db.corpus())
    monkeypatch.delattr("corpusdb.analysis.embeddings.vectors._train_vectors")
    assert len(analysis.embed(db.corpus(), scheduler=cluster.address)) == 2
    query = """SELECT m.period, e.term, e.vector FROM embeddings e
        JOIN embedding_models m ON m.run_id = e.run_id ORDER BY 1, 2"""
    assert query_rows(db, query) == query_rows(sqlite_db, query) != []


def test_no_password_is_sent_to_a_cluster():
    url = parse_location("postgresql://me:secret@127.0.0.1/laws?sslpassword=secret")
    assert strip_credentials(url) == "postgresql://me@127.0.0.1/laws"


def test_lost_scheduler_raises_corpus_error(cluster):
    def generate_items():
        yield from range(5)
        cluster.scheduler.kill()
        yield from range(100)

    with pytest.raises(CorpusError, match="lost its scheduler"):
        list(Workers(cluster.address).map_tasks(abs, generate_items()))


def test_invalid_scheduler_address_is_an_error():
    with pytest.raises(CorpusError, match="Cannot reach"):
        list(Workers("nonsense://127.0.0.1:1").map_tasks(abs, [1]))


def test_dead_local_worker_raises_corpus_error(monkeypatch):
    monkeypatch.setattr("corpusdb.workers.CPU_COUNT", 2)
    with pytest.raises(CorpusError, match="worker process died"):
        list(Workers().map_tasks(os._exit, [1], processes=True))
    assert list(Workers().map_tasks(abs, [-1, -2], processes=True)) == [1, 2]
