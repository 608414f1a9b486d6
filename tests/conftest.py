import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from support.commands import run_command
from support.postgres import Cluster, find_programs

import corpusdb

ROOT = Path(__file__).parent.parent

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


def skip_outside_ci(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def data_directory():
    directory = Path(os.environ.get("CORPUSDB_DATA", ROOT / "../shared/data")).resolve()
    if not directory.is_dir():
        skip_outside_ci(f"no real corpora at {directory}: set CORPUSDB_DATA")
    return directory


@pytest.fixture(scope="session")
def postgres():
    """A throwaway cluster on loopback."""
    if find_programs() is None:
        skip_outside_ci("PostgreSQL is not installed")
    with Cluster() as cluster:
        yield cluster


@pytest.fixture(params=["sqlite", "postgresql"])
def new_location(request, tmp_path_factory):
    """Gives the location of another empty database at each call; runs a test on both kinds."""
    if request.param == "sqlite":
        yield lambda: str(tmp_path_factory.mktemp("database") / "corpus.db")
    else:
        cluster = request.getfixturevalue("postgres")
        with cluster.scratch_databases() as create:
            yield create


@pytest.fixture
def location(new_location):
    return new_location()


@pytest.fixture
def db(location):
    """An empty database of each kind."""
    with corpusdb.connect(location) as database:
        yield database


@pytest.fixture
def sqlite_db(tmp_path):
    """For tests in which storage plays no part."""
    with corpusdb.connect(tmp_path / "corpus.db") as database:
        yield database


@pytest.fixture(scope="session")
def real_corpus(data_directory, tmp_path_factory):
    """`real_corpus("tr-laws")`: ingested once into SQLite and shared, so do not change it."""
    databases = {}

    def get_corpus(name):
        if name not in databases:
            databases[name] = corpusdb.connect(tmp_path_factory.mktemp(name) / "corpus.db")
            sheet = data_directory / name / "metadata.csv"
            databases[name].ingest(
                data_directory / name,
                corpus=name,
                language=name[:2],
                metadata=sheet if sheet.exists() else None,
            )
        return databases[name].corpus()

    yield get_corpus
    for database in databases.values():
        database.close()


@pytest.fixture
def cli():
    """`cli("info", "--db", location)`: a result with exit_code, stdout, stderr and rows()."""
    return run_command


@pytest.fixture(autouse=True)
def _no_default_database(monkeypatch):
    monkeypatch.delenv("CORPUSDB_DB", raising=False)
