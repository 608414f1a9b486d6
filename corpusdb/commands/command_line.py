"""The command line that gives a result, for plans, reports and pages."""

import shlex
from collections.abc import Iterable, Mapping

from corpusdb.commands.frontend_options import list_options
from corpusdb.commands.parameters import Arguments, as_list
from corpusdb.commands.registry import get_command
from corpusdb.errors import mask_passwords


def format_command_line(name: str, arguments: Arguments, *, omit_defaults: bool = False) -> str:
    """The shell command that calls the command `name` with `arguments`, in declaration order."""
    positional: list[str] = []
    named: list[str] = []
    for parameter in list_options(get_command(name)):
        argument, flag = arguments.get(parameter.name), f"--{parameter.key}"
        values = [value for value in as_list(argument) if value is not False]
        if parameter.is_positional:
            positional += map(str, values)
        elif isinstance(argument, Mapping):
            named += [str(word) for pair in argument.items() for word in (flag, *pair)]
        elif not (omit_defaults and values == as_list(parameter.default)):
            named += [
                word for value in values for word in [flag, str(value)][: 1 + (value is not True)]
            ]
    resembles_option = any(word.startswith("-") for word in positional)
    words = [*named, "--", *positional] if resembles_option else [*positional, *named]
    return mask_passwords(f"corpusdb {name} {_join_words(words)}".rstrip())


def _join_words(words: Iterable[str]) -> str:
    """Letters of any alphabet need no quotes."""
    return " ".join(word if word.isalnum() else shlex.quote(word) for word in words)
