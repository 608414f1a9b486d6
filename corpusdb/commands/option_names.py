"""Names options in messages as the caller knows them.

Messages are written, and stored with runs, in the terminal's spelling: `--min-count`.
"""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING

from corpusdb.errors import CorpusError

if TYPE_CHECKING:
    from corpusdb.commands.parameters import Parameter

# Spells an option, given its value if the message names one; None keeps the terminal's spelling.
type OptionStyle = Callable[[Parameter, str | bool | None], str | None]

# Commands to type and users' own text are quoted, and stay as they are.
_OPTION = re.compile(
    r"""`[^`]*` | "[^"]*" | (?<!\w)'[^']*'(?!\w)
    | (?<![^\s(]) --(?P<key>[a-z][a-z-]*) (?:[ ](?P<value>[\w+]+))?""",
    re.VERBOSE,
)
# The values that messages suggest for options that have no fixed choices.
_FREE_VALUES = {"0", "year", "decade", "document", "given", "none"}


def format_for_terminal(parameter: Parameter, value: str | bool | None) -> None:
    return None


def format_for_python(parameter: Parameter, value: str | bool | None) -> str:
    if value is None:
        return f"`{parameter.name}`"
    return f"`{parameter.name}={value if value is True or value == '0' else repr(value)}`"


def format_for_plan(parameter: Parameter, value: str | bool | None) -> str:
    if value is None:
        return f"`{parameter.key}`"
    return f"`{parameter.key} = {value if value == '0' else json.dumps(value)}`"


_style: ContextVar[OptionStyle] = ContextVar("option_style", default=format_for_python)


@contextmanager
def use_option_style(style: OptionStyle) -> Iterator[None]:
    """Within the block, and for errors that leave it, options are spelt by `style`."""
    with _style.set(style), translate_errors():
        yield


@contextmanager
def translate_errors() -> Iterator[None]:
    try:
        yield
    except CorpusError as error:
        error.args = (translate_options(str(error)),)
        raise


def translate_options(message: str) -> str:
    """`message` with its options spelt in the current style."""
    style = _style.get()
    if style is format_for_terminal or "--" not in message:
        return message

    def translate_option(match: re.Match[str]) -> str:
        if not (parameters := _index_parameters().get(match["key"])):
            return match[0]
        word = match["value"]
        is_value = word in _FREE_VALUES or any(
            word in parameter.choices for parameter in parameters
        )
        is_flag = parameters[0].value_type is bool
        text = style(parameters[0], True if is_flag else word if is_value else None)
        if text is None:
            return match[0]
        text = text.strip("`") if match.start() == 0 else text
        return f"{text} {word}" if word and (is_flag or not is_value) else text

    return _OPTION.sub(translate_option, message)


@cache
def _index_parameters() -> dict[str, list[Parameter]]:
    from corpusdb.commands.registry import COMMAND_NAMES, get_command

    parameters: dict[str, list[Parameter]] = {}
    for name in COMMAND_NAMES:
        for parameter in get_command(name).parameters.values():
            parameters.setdefault(parameter.key, []).append(parameter)
    return parameters
