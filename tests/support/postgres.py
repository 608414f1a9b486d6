"""A temporary PostgreSQL cluster on loopback, for tests and benchmarks."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg


def find_programs():
    """Return the directory of the server's programs, which Debian omits from PATH."""
    initdb = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    return Path(initdb).resolve().parent if initdb else None


def find_free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Cluster:
    def __init__(self, settings=("fsync=off",), initdb_options=("--no-locale",)):
        self._settings, self._initdb_options = settings, initdb_options
        self._numbers = itertools.count()
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None

    def __enter__(self):
        self.directory, self.port = Path(tempfile.mkdtemp(prefix="corpusdb-pg-")), find_free_port()
        if self._user:
            shutil.chown(self.directory, self._user)
        self._run_program(
            "initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "-N", *self._initdb_options
        )
        self.start_server()
        return self

    def __exit__(self, *_):
        self.stop_server()
        shutil.rmtree(self.directory)

    def start_server(self, **process_options):
        settings = [f"port={self.port}", "listen_addresses=127.0.0.1", "unix_socket_directories="]
        options = " ".join(f"-c {setting}" for setting in [*settings, *self._settings])
        self._run_program(
            "pg_ctl", "start", "-w", "-l", self.directory / "log", "-o", options, **process_options
        )

    def stop_server(self):
        self._run_program("pg_ctl", "stop", "-m", "immediate")

    def restart_server(self):
        with suppress(subprocess.CalledProcessError):  # it is down already
            self.stop_server()
        self.start_server()

    def wait_for_recovery(self):
        """Block until the server has recovered from a crash."""
        for _ in range(600):
            with suppress(psycopg.OperationalError):
                return self.execute_sql("CHECKPOINT")
            time.sleep(0.1)
        raise TimeoutError("the server did not recover")

    def simulate_full_disk(self, location):
        """Make every file write fail in the server processes connected to `location`."""
        query = "SELECT pid FROM pg_stat_activity WHERE datname = %s"
        with psycopg.connect(self.get_url("postgres")) as connection:
            for (pid,) in connection.execute(query, [location.rpartition("/")[2]]):
                limit = ["prlimit", f"--pid={pid}", "--fsize=0"]
                subprocess.run(limit, user=self._user, stderr=subprocess.DEVNULL)

    def get_url(self, name):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{name}"

    def execute_sql(self, statement):
        with psycopg.connect(self.get_url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    @contextmanager
    def scratch_databases(self):
        """Yield a function that creates a temporary database and returns its URL."""
        names = []

        def create_database():
            names.append(f"scratch_{next(self._numbers)}")
            self.execute_sql(f"CREATE DATABASE {names[-1]}")
            return self.get_url(names[-1])

        yield create_database
        for name in names:
            self.execute_sql(f"DROP DATABASE {name} WITH (FORCE)")

    def _run_program(self, program, *arguments, **options):
        command = [find_programs() / program, "-D", self.directory / "data", *arguments]
        subprocess.run(
            command, check=True, stdout=subprocess.DEVNULL, cwd="/", user=self._user, **options
        )
