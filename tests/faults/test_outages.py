"""Full disks and server crashes."""

import resource
import subprocess
from functools import partial
from pathlib import Path

import pytest
from support.children import start_command
from support.commands import CORPUSDB
from support.corpora import generate_documents, write_json_lines
from support.postgres import Cluster
from support.states import read_state_at, use_small_transactions

import corpusdb


@pytest.fixture(scope="module")
def server(postgres):
    """A dedicated cluster, whose log files are small enough for a file size limit."""
    with Cluster(initdb_options=("--no-locale", "--wal-segsize=1")) as cluster:
        yield cluster


def limit_file_size(size):
    """Return a function after which writes beyond `size` bytes fail, as on a full disk."""
    return partial(resource.setrlimit, resource.RLIMIT_FSIZE, (size, size))


def assert_one_line_error(child):
    assert child.wait_for_exit().status == 1, child.output
    assert child.output.startswith("Error: "), child.output
    assert child.output.count("\n") == 1, child.output


def test_operation_recovers_from_full_disk(operation, new_location, request):
    if request.node.callspec.params["new_location"] == "sqlite":
        # Less than a page, but enough for the child's message.
        children = operation.inject_faults(
            new_location, "full disk", lambda _: limit_file_size(4000)()
        )
    else:
        server = request.getfixturevalue("server")
        with server.scratch_databases() as create:
            children = operation.inject_faults(
                create, "full disk", server.simulate_full_disk, 1, server.wait_for_recovery
            )
    for child in children:
        assert_one_line_error(child)


def test_large_ingest_resumes_after_server_disk_is_full(server, tmp_path):
    lines = write_json_lines(tmp_path / "many.jsonl", generate_documents(300, length=1000))
    ingest = partial(start_command, "ingest", lines, "--corpus", "c", "--language", "tr", "--db")
    state = partial(read_state_at, without=["tokens", "all_tokens"])
    with server.scratch_databases() as create, use_small_transactions(400_000):
        location = create()
        server.stop_server()
        server.start_server(preexec_fn=limit_file_size(1 << 20))
        child = ingest(location)
        assert_one_line_error(child)
        assert "disk space" in child.output
        server.stop_server()
        server.start_server()
        assert 0 < len(state(location)["documents"]) < 300
        ingest(location).assert_success()
        ingest(tmp_path / "baseline.db").assert_success()
        assert state(location) == state(tmp_path / "baseline.db")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_full_output_device_is_a_one_line_error(sqlite_db):
    with Path("/dev/full").open("w") as full:
        arguments = [*CORPUSDB, "sql", "SELECT 1", "--db", sqlite_db.store.name]
        result = subprocess.run(arguments, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr


def test_operation_recovers_from_postgresql_crash(operation, server):
    with server.scratch_databases() as create:
        for child in operation.inject_faults(
            create, "crash", lambda _: server.stop_server(), 1, server.restart_server
        ):
            assert_one_line_error(child)


def test_open_database_reconnects_after_restart(server):
    with server.scratch_databases() as create, corpusdb.connect(create()) as db:
        server.stop_server()
        for call in (db.corpora, lambda: db.sql("SELECT 1")):
            with pytest.raises(corpusdb.CorpusError):
                call()
        server.start_server()
        assert db.corpora() == []
