"""The backends are modules that are loaded by name, so mypy cannot check their protocols."""

import subprocess
import sys
from importlib import import_module
from typing import get_protocol_members

import pytest

from corpusdb.store.backends import Backend, Catalog, UserSql


@pytest.mark.parametrize("dialect", ["sqlite", "postgresql"])
def test_modules_implement_their_protocols(dialect):
    for name, protocol in {"backend": Backend, "user_sql": UserSql, "catalog": Catalog}.items():
        module = import_module(f"corpusdb.store.backends.{dialect}.{name}")
        assert get_protocol_members(protocol) <= vars(module).keys()


def test_sqlite_works_without_psycopg(tmp_path):
    code = """import sys
sys.modules["psycopg"] = None
import corpusdb
with corpusdb.connect("corpus.db") as db:
    db.sql("SELECT 1")
    db.check()
    db.copy("copy.db")"""
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
