"""A plan's steps. Each is a command, whose declaration gives its keys and their types."""

import datetime
import glob
import itertools
import math
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from corpusdb.commands.annotations import PathName
from corpusdb.commands.command_line import format_command_line
from corpusdb.commands.declaration import Command
from corpusdb.commands.frontend_options import list_options
from corpusdb.commands.parameters import Parameter, as_list
from corpusdb.commands.registry import ANALYSES, COMMAND_NAMES, get_command
from corpusdb.errors import CorpusError, UsageError, require_choice
from corpusdb.languages.stemmers import NGRAM_ORDERS
from corpusdb.plans.reading import read_toml
from corpusdb.store.digests import compute_digest
from corpusdb.store.location import get_database_file, parse_location

MAX_STEP_COUNT = 1000
# These never end, or could not be run a second time.
_FORBIDDEN_COMMANDS = {"copy", "demo", "remove", "run", "runs", "serve"}
_HIDDEN_OPTIONS = {"db", "dry_run", "format", "sync_overrides"}
_TOML_TYPE_NAMES = {list: "a list", dict: "a table", bool: "true or false"}


@dataclass(frozen=True)
class Step:
    """One command; a grid gives several with the same number."""

    plan_path: Path
    number: int
    command: Command
    line: str = ""  # as it would be typed in the plan's directory
    arguments: dict[str, Any] = field(default_factory=dict, repr=False)
    inputs: list[Path] = field(default_factory=list)
    outputs: list[Path] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.command.name

    @property
    def corpus(self) -> str:
        return self.arguments.get("corpus") or ""

    @property
    def location(self) -> str:
        return f"{self.plan_path.name}, step {self.number} ({self.name})"

    @property
    def key(self) -> str:
        return compute_digest(self.name, ascii(sorted(self.arguments.items()))).hex()

    @property
    def is_analysis(self) -> bool:
        return self.name in ANALYSES

    @property
    def changes_corpus(self) -> bool:
        only_reads = self.arguments.get("evaluate") or self.arguments.get("explain") is not None
        return self.name in ("ingest", "stem") and not only_reads


@dataclass(frozen=True)
class Plan:
    path: Path
    db: str | None = field(repr=False)
    steps: list[Step]

    def get_trained_stemmer(self, corpus: str) -> str | None:
        """The statistical method with which an ingest step creates `corpus`, if there is one."""
        methods = (step.arguments.get("stemmer") for step in self.steps if step.corpus == corpus)
        return next((method for method in methods if method in NGRAM_ORDERS), None)


@contextmanager
def add_error_context(location: str, key: str | None = None) -> Iterator[None]:
    """Prefix an error's message with its `location` in the plan, and with the `key` there."""
    try:
        yield
    except CorpusError as error:
        suffix = "" if key is None else f", key {key[:60]!r}"
        raise type(error)(f"{location}{suffix}: {error}") from None


def load_plan(plan: PathName, db: PathName | None) -> Plan:
    """Read the file `plan` and validate each step by itself; `db` overrides the plan's own."""
    path = _resolve_path(os.fspath(plan), Path.cwd())
    with add_error_context(path.name):
        tables = _get_step_tables(content := read_toml(path))
    for key in content.keys() - {"step"}:
        with add_error_context(path.name, key):
            content[key] = _convert_to_text(content[key])
    if db is None and "db" in content:
        db = content["db"]
        if get_database_file(parse_location(db)):
            db = _resolve_path(content["db"].split(":///", 1)[-1], path.parent)
    steps: list[Step] = []
    for number, table in enumerate(tables, 1):
        with add_error_context(f"{path.name}, step {number}"):
            command = _get_step_command(table.pop("command", None))
        # Some relations are shared by all corpora.
        if "corpus" in content and "corpus" in list_keys(command) and command.name != "export":
            table.setdefault("corpus", content["corpus"])
        axes = _read_axes(step := Step(path, number, command), table)
        if len(steps) + math.prod(map(len, axes.values())) > MAX_STEP_COUNT:
            raise UsageError(f"{step.location}: The grids give over {MAX_STEP_COUNT:,} steps.")
        for cell in itertools.product(*axes.values()):
            steps.append(_build_step(step, dict(zip(axes, cell, strict=True))))
    return Plan(path, None if db is None else os.fspath(db), steps)


def list_keys(command: Command) -> dict[str, Parameter]:
    return {
        option.key: option for option in list_options(command) if option.name not in _HIDDEN_OPTIONS
    }


def _get_step_tables(content: Mapping[str, Any]) -> list[dict[str, Any]]:
    for key in content:
        if key in COMMAND_NAMES:
            raise UsageError(f'Begin each step with [[step]], then write command = "{key}".')
        require_choice("key", key[:60], ["db", "corpus", "step"])
    tables = content.get("step")
    if not (
        tables and isinstance(tables, list) and all(isinstance(table, dict) for table in tables)
    ):
        raise UsageError("There is no step: begin each with [[step]], in double brackets.")
    return tables


def _get_step_command(name: object) -> Command:
    if not isinstance(name, str):
        raise UsageError("""Say what to run with the key 'command', as in command = "ingest".""")
    if name in _FORBIDDEN_COMMANDS:
        raise UsageError(f"A plan cannot hold `{name}`: run that from the command line.")
    require_choice("command", name[:60], sorted({*COMMAND_NAMES} - _FORBIDDEN_COMMANDS))
    return get_command(name)


def _read_axes(step: Step, table: Mapping[str, Any]) -> dict[str, list[Any]]:
    """Per key, its value in each grid cell. A key that takes a list needs a list of lists."""
    parameters, axes = list_keys(step.command), {}
    for written_key, value in table.items():
        with add_error_context(step.location, written_key):
            require_choice("key", key := written_key[:60].replace("_", "-"), parameters)
            parameter = parameters[key]
            if key in axes:
                raise UsageError("It is given twice.")
            is_axis = isinstance(value, list) and (
                not parameter.is_multiple or any(isinstance(item, list | dict) for item in value)
            )
            cells = value if is_axis else [value]
            if not cells or [] in cells or {} in cells:
                raise UsageError("It is empty: give a value, or leave the key out.")
            axes[key] = [_convert_value(parameter, cell) for cell in cells]
    return axes


def _convert_value(parameter: Parameter, value: Any) -> object:
    """A TOML value as the argument that the command line would give."""
    if parameter.value_type is bool:
        if not isinstance(value, bool):
            raise UsageError("Expected true or false, without quotes.")
        return value
    if parameter.value_type is dict:
        if not isinstance(value, dict):
            raise UsageError('Expected a table, such as { name = "value" }.')
        return {name: _convert_to_text(item) for name, item in value.items()}
    if isinstance(value, dict) and parameter.parses_whole:
        pairs = ((key, item) for key, items in value.items() for item in as_list(items) or [items])
        value = [f"{key}={_convert_to_text(_format_boolean(item))}" for key, item in pairs]
    values = value if parameter.is_multiple and isinstance(value, list) else [value]
    texts = [_convert_to_text(item) for item in values]
    try:
        items = [
            parameter.value_type(text.lower() if parameter.choices else text) for text in texts
        ]
    except ValueError:
        expected = "a whole number" if parameter.value_type is int else "a number"
        raise UsageError(f"Expected {expected}, not {value!r:.60}.") from None
    parameter.validate_value(argument := tuple(items) if parameter.is_multiple else items[0])
    return argument


def _convert_to_text(value: object) -> str:
    if type_name := _TOML_TYPE_NAMES.get(type(value)):
        raise UsageError(f"Expected text or a number, not {type_name}.")
    if isinstance(value, int) and value.bit_length() > 63:
        raise UsageError("The number is too large.")
    text = value.isoformat() if isinstance(value, datetime.date) else str(value)
    if "\0" in text:
        raise UsageError("The text holds a NUL character.")
    return text


def _format_boolean(value: object) -> object:
    return str(value).lower() if isinstance(value, bool) else value


def _build_step(template: Step, values: dict[str, Any]) -> Step:
    """The step for the grid cell `values`, with its defaults and absolute paths."""
    command, directory = template.command, template.plan_path.parent
    arguments = {
        option.name: () if option.is_variadic else option.default
        for option in list_options(command)
    }
    written, inputs, outputs = {}, list[Path](), list[Path]()
    for key, parameter in list_keys(command).items():
        with add_error_context(template.location, key):
            if key not in values:
                if parameter.is_required or parameter.is_variadic:
                    raise UsageError("It is required.")
                continue
            argument = written[parameter.name] = values[key]
            if parameter.output_suffixes:
                name = written[parameter.name] = _fill_placeholders(argument, values)
                outputs.append(path := _resolve_path(name, directory))
                require_choice("extension", path.suffix.lower(), parameter.output_suffixes)
                argument = str(path)
            elif parameter.is_input:
                paths = [
                    path for text in as_list(argument) for path in _expand_glob(text, directory)
                ]
                inputs += paths
                argument = tuple(map(str, paths)) if parameter.is_multiple else str(paths[-1])
            arguments[parameter.name] = argument
    if command.name == "stem":
        arguments["sync_overrides"] = True  # as on a new database
    if check_arguments := command.hooks.get("check"):
        with add_error_context(template.location):
            check_arguments(arguments)
    line = format_command_line(command.name, written).removeprefix("corpusdb ")
    return replace(template, line=line, arguments=arguments, inputs=inputs, outputs=outputs)


def _resolve_path(text: str, directory: Path) -> Path:
    if not text:
        raise UsageError("The path is empty.")
    return directory / os.path.expanduser(text)  # noqa: PTH111 (Path's raises for an unknown user)


def _expand_glob(text: str, directory: Path) -> list[Path]:
    if os.path.lexists(path := _resolve_path(text, directory)):
        return [path]
    matches = glob.glob(os.path.expanduser(text), root_dir=directory)  # noqa: PTH207, PTH111
    return [directory / match for match in sorted(matches)] or [path]


def _fill_placeholders(name: str, values: Mapping[str, object]) -> str:
    """`{method}` in an output's name stands for the step's value of that key."""

    def format_value(match: re.Match[str]) -> str:
        require_choice("placeholder", key := match[1].replace("_", "-"), values)
        items = (str(_format_boolean(item)) for item in as_list(values[key]))
        return re.sub(r'[\\/:*?"<>|\s]', "_", "_".join(items)[:200])

    return re.sub(r"\{([^{}]*)\}", format_value, name, count=20)
