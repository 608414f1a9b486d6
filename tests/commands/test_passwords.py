import traceback

import pytest
from support.analyses import run_count_analysis
from support.corpora import make_corpus

import corpusdb
from corpusdb import CorpusError

SECRET = "hunter2"


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://me:{secret}@{server}/x",
        "postgres://me:a/b#c?{secret}@{server}/x",
        "postgresql://me:a@{secret}@{server}/x",
        "postgresql://me:a@b/{secret}@{server}/x",
        "postgresql://me:a@b?{secret}@{server}/x",
        "postgresql://me:{secret}/x",
        "postgresql://me@{server}/x?password={secret}",
        "postgresql://me@{server}/x?PASSWORD={secret}",
        "postgresql:/me:{secret}@{server}/x",
        "postgresql//me:{secret}@{server}/x",
        " POSTGRESQL://me:{secret}@{server}/x ",
        "jdbc:postgresql://me:{secret}@{server}/x",
        "mysql://me:{secret}@{server}/x",
        "me:{secret}@{server}/x",
        "dbname=x password={secret}",
    ],
)
def test_an_address_that_fails(address, cli, postgres, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    address = address.format(secret=SECRET, server=f"127.0.0.1:{postgres.port}")
    result = cli("info", "--db", address)
    assert result.exit_code in (1, 2)
    with pytest.raises(CorpusError) as raised:
        corpusdb.connect(address)
    assert SECRET not in result.output + "".join(traceback.format_exception(raised.value))
    assert not list(tmp_path.iterdir())


def test_an_address_in_the_wrong_place(cli, sqlite_db, postgres):
    make_corpus(sqlite_db, [(1930, "su")])
    address = postgres.get_url("x").replace("@", f":{SECRET}@")
    for command in (
        [],
        ["info"],
        ["ingest"],
        ["remove"],
        ["info", "--output"],
        ["info", "--corpus"],
    ):
        result = cli(*command, address, "--db", sqlite_db.store.name)
        assert result.exit_code in (1, 2)
        assert SECRET not in result.output


def test_an_address_that_works(cli, postgres):
    with postgres.scratch_databases() as create:
        address = create().replace("@", f":{SECRET}@")
        with corpusdb.connect(address) as db:
            corpus = make_corpus(db, [(1930, "su")])
            outputs = [
                db,
                corpus,
                run_count_analysis(corpus),
                db.sql("SELECT * FROM runs").to_csv(),
            ]
        for command in (["info"], ["sql", "SELECT nothing"], ["copy", address], ["check"]):
            outputs.append(cli(*command, "--db", address).output)
    assert SECRET not in repr(outputs)
    assert f"127.0.0.1:{postgres.port}" in repr(db)
