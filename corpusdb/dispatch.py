"""Runs a command for the command line or a plan: opens the database, and writes the outputs."""

import sys
from contextlib import ExitStack
from importlib import import_module
from typing import Any, TextIO

from corpusdb.commands.declaration import Call, Command, CommandResult
from corpusdb.commands.frontend_options import list_options
from corpusdb.commands.option_names import translate_options
from corpusdb.commands.parameters import Arguments, as_list
from corpusdb.database import Database
from corpusdb.errors import MissingDatabaseError
from corpusdb.export.destinations import Destination, check_destination
from corpusdb.store.location import get_database_file, parse_location
from corpusdb.store.user_sql import Untyped


def execute_command(command: Command, arguments: Arguments, stream: TextIO) -> tuple[Any, bool]:
    """Run `command`, and print its table to `stream` unless it goes to a file.

    Returns:
        The function's value, and whether the command succeeded in full.
    """
    destinations = _check_outputs(command, arguments)
    if params := arguments.get("params"):  # typed text, which may stand for a number
        arguments = {**arguments, "params": {name: Untyped(text) for name, text in params.items()}}
    with ExitStack() as stack:
        call = Call(command, None, arguments)
        try:
            if command.receiver_name:
                database = stack.enter_context(
                    Database(arguments["db"], create=False, read_only=False)
                )
                is_corpus = command.receiver_name == "corpus"
                call = Call(
                    command,
                    database.corpus(arguments["corpus"]) if is_corpus else database,
                    arguments,
                )
        except MissingDatabaseError:
            fallback = command.hooks.get("run_without_database")
            if not fallback or (value := fallback(call)) is None:
                raise
        else:
            value = call.invoke_function()
        present = command.hooks.get("present")
        result = present(call, value) if present else CommandResult(value)
        _write_result(result, arguments.get("format"), destinations.get("output"), stream)
        if "plot" in destinations:
            _draw_result(call, value, destinations["plot"])
    if result.message:
        print(translate_options(result.message), file=sys.stderr)
    is_partial = result.table is not None and result.table.attrs.get("unanswered")
    return value, not (result.failed or is_partial)


def _check_outputs(command: Command, arguments: Arguments) -> dict[str, Destination]:
    """The front end's output files by option name; a function checks those that it writes."""
    options = list_options(command)
    outputs = [
        option
        for option in options
        if option.output_suffixes
        and option.name not in command.parameters
        and arguments.get(option.name) is not None
    ]
    if not outputs:
        return {}
    inputs = [
        path
        for option in options
        if option.is_input
        for path in as_list(arguments.get(option.name))
    ]
    list_files = command.hooks.get("list_files")
    db, paths = list_files(arguments) if list_files else (arguments["db"], inputs)
    database_file = get_database_file(parse_location(db))
    return {
        option.name: check_destination(
            arguments[option.name],
            option.output_suffixes,
            database_file=database_file,
            inputs=paths,
        )
        for option in outputs
    }


def _write_result(
    result: CommandResult, text_format: str | None, destination: Destination | None, stream: TextIO
) -> None:
    if result.text is not None and destination:
        destination.write_bytes(result.text.encode())
    elif result.text is not None:
        stream.write(result.text)
    elif result.table is not None:
        from corpusdb.export import files, text

        if destination:
            files.write_table(result.table, destination)
        elif text_format in ("csv", "json"):
            stream.write((text.to_csv if text_format == "csv" else text.to_json)(result.table))
        elif result.brief_table is None:
            stream.write(text.to_aligned_text(result.table))
        else:
            stream.write(text.to_aligned_text(result.brief_table))
            stream.flush()
            if len(result.brief_table):
                message = "This is abridged: --format csv or --output FILE gives it whole."
                print(message, file=sys.stderr)
    stream.flush()


def _draw_result(call: Call, value: Any, destination: Destination) -> None:
    from corpusdb.plots.style import save_figure

    package = call.command.function.__module__.rpartition(".")[0]
    module = import_module(
        "corpusdb.plots.commands" if package == "corpusdb" else f"{package}.plots"
    )
    save_figure(getattr(module, f"draw_{call.command.name}")(call, value), destination)
