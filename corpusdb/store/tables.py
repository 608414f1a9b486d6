"""Every table of the schema, wherever it is defined."""

from functools import cache
from importlib import import_module

import sqlalchemy as sa

from corpusdb.commands.registry import list_analysis_packages
from corpusdb.store import schema


@cache
def complete_metadata() -> sa.MetaData:
    import_module("corpusdb.store.stem_tables")
    for package in list_analysis_packages():
        import_module(f"{package}.tables")
    return schema.metadata


def result_tables() -> list[sa.Table]:
    return [table for table in complete_metadata().sorted_tables if "row_index" in table.c]
