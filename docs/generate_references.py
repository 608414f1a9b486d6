"""Writes the reference pages from the code: `python docs/generate_references.py`."""

import inspect
from pathlib import Path

import click

import corpusdb
from corpusdb import analysis, demo, plans, report, web
from corpusdb.cli.group import DeclaredCommand, root_command
from corpusdb.commands.parameters import get_signature, read_parameters, split_docstring
from corpusdb.commands.registry import COMMAND_NAMES
from corpusdb.corpus import Corpus
from corpusdb.database import Database
from corpusdb.runs.frames import get_result_columns
from corpusdb.store.tables import result_tables

GENERATED = "<!-- Written by docs/generate_references.py; do not edit. -->"

COMMANDS_OPENING = """\
Results go to stdout; progress and notices to stderr. The exit status is 0 when done, 1 when
failed or partly failed, and 2 for wrong usage. In CSV, a text that a spreadsheet would run as a
formula gets an apostrophe before it; JSON, Parquet and .xlsx hold it unchanged."""

PYTHON_OPENING = """\
Each [command](commands.md) is a function here with the same name and arguments. Tables come back as
pandas DataFrames; an analysis's `attrs["run_id"]` names its run. Every error that a user can cause
is a `corpusdb.CorpusError`. Notices go to the logger `corpusdb`."""


def build_commands_page():
    root = click.Context(
        root_command, info_name="corpusdb", terminal_width=92, **root_command.context_settings
    )
    parts = []
    for name in COMMAND_NAMES:
        command = DeclaredCommand(name)
        text = command.get_help(click.Context(command, root, name))
        parts += [f"## {name}", f"```text\n{text}\n```"]
    return ["# Commands", GENERATED, COMMANDS_OPENING, *parts]


def format_entry(prefix, function):
    signature = get_signature(function)
    bare = [
        parameter.replace(annotation=parameter.empty)
        for parameter in signature.parameters.values()
        if parameter.name != "self"
    ]
    call = f"{prefix}.{function.__name__}{inspect.Signature(bare)}"
    sections = split_docstring(function)
    items = [
        f"- `{name}`: {parameter.help}" for name, parameter in read_parameters(function).items()
    ]
    if "Returns" in sections:
        items.append(f"- **Returns:** {' '.join(sections['Returns'].split())}")
    parts = [f"### {prefix}.{function.__name__}", f"`{call}`", sections[""], "\n".join(items)]
    return list(filter(None, parts))


def list_public_functions():
    def list_methods(cls):
        return [member for name, member in vars(cls).items() if name[0] != "_" and callable(member)]

    return {
        "Opening a database": [("corpusdb", corpusdb.connect)],
        "A database": [("db", method) for method in list_methods(Database)],
        "A corpus": [("corpus", method) for method in list_methods(Corpus)],
        "Analyses": [("analysis", getattr(analysis, name)) for name in analysis.ANALYSES],
        "Plans, reports and the explorer": [
            ("corpusdb.plans", plans.run),
            ("corpusdb.report", report.report),
            ("corpusdb.web", web.serve),
            ("corpusdb.demo", demo.demo),
        ],
    }


def build_python_page():
    parts = ["# Python", GENERATED, PYTHON_OPENING]
    for title, functions in list_public_functions().items():
        parts += [f"## {title}", *(part for item in functions for part in format_entry(*item))]
    return parts


def build_results_page():
    rows = [
        f"| `{table.name}` | {', '.join(column.name for column in get_result_columns(table))} |"
        for table in result_tables()
    ]
    opening = (
        "Each also has `run_id`, which joins it to [`runs`](schema.md), and `row_index`, the order "
        "shown.\nA vector is little-endian float32 bytes. The topic pages explain the columns."
    )
    table = "\n".join(["| table | columns |", "| --- | --- |", *rows])
    return ["# Result tables", GENERATED, opening, table]


def build_pages():
    built = {
        "commands.md": build_commands_page,
        "python.md": build_python_page,
        "results.md": build_results_page,
    }
    return {name: "\n\n".join(page()) + "\n" for name, page in built.items()}


if __name__ == "__main__":
    for file_name, content in build_pages().items():
        Path(__file__).with_name(file_name).write_text(content, "utf-8")
