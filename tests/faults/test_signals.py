import os
import signal

import pytest
from support.corpora import ingest_literals

import corpusdb
from corpusdb.workers import Workers


def build_signal_sender(signal_number):
    return lambda _: os.kill(os.getpid(), signal_number)


def test_operation_recovers_from_sigkill(operation, new_location):
    children = operation.inject_faults(
        new_location, "SIGKILL", build_signal_sender(signal.SIGKILL), 2
    )
    assert {child.status for child in children} == {-signal.SIGKILL}


def test_operation_recovers_from_sigint(operation, new_location):
    for child in operation.inject_faults(
        new_location, "Ctrl-C", build_signal_sender(signal.SIGINT)
    ):
        assert child.status == 130, child.output
        assert child.output.splitlines()[-1].startswith("Interrupted."), child.output
        assert "Traceback" not in child.output


def test_worker_processes_ignore_sigint(monkeypatch):
    monkeypatch.setattr("corpusdb.workers.CPU_COUNT", 2)
    handlers = Workers().map_tasks(signal.getsignal, [signal.SIGINT], processes=True)
    assert list(handlers) == [signal.SIG_IGN]


def test_keyboard_interrupt_during_copy_from_stdin(postgres):
    with postgres.scratch_databases() as create, corpusdb.connect(create()) as db:
        with pytest.raises(KeyboardInterrupt), db.store.begin_write() as connection:
            connection.connection.driver_connection.pgconn.send_query(b"COPY terms FROM STDIN")
            raise KeyboardInterrupt
        assert ingest_literals(db, [(1930, "su")], stemmer="none").added == 1
