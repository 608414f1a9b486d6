"""click's parameters and help text, derived from a command's declaration."""

import re
from typing import Any

import click

from corpusdb.commands.declaration import Command
from corpusdb.commands.frontend_options import list_options
from corpusdb.commands.parameters import Parameter, as_list


def build_click_parameter(command: Command, parameter: Parameter) -> click.Parameter:
    settings: dict[str, Any] = {"metavar": parameter.metavar, "required": parameter.is_required}
    if parameter.choices:
        settings["type"] = click.Choice(parameter.choices, case_sensitive=False)
    elif parameter.value_type in (int, float):
        settings["type"] = parameter.value_type
    if parameter.is_positional:
        settings["metavar"] = None
        return click.Argument(
            [parameter.name], nargs=-1 if parameter.is_variadic else 1, **settings
        )
    if parameter.value_type is bool:
        settings["is_flag"] = True
    elif parameter.value_type is dict:
        settings |= {"nargs": 2, "multiple": True, "callback": lambda _, __, pairs: dict(pairs)}
    elif parameter.is_multiple:
        settings |= {"multiple": True} | (
            {"default": as_list(parameter.default)} if parameter.default else {}
        )
    elif parameter.default is not None:
        settings |= {"default": parameter.default, "type": settings.get("type", str)}
    description = _translate_names(command, parameter.help)
    return click.Option([f"--{parameter.key}", parameter.name], help=description, **settings)


def build_help_text(command: Command) -> str:
    """The docstring's opening, the positional arguments' descriptions and the example."""
    arguments = [
        f"{parameter.name.upper()}: {parameter.help}"
        for parameter in list_options(command)
        if parameter.is_positional
    ]
    example = command.documentation["Example"].replace("\n", "\n  ")
    paragraphs = _translate_names(command, "\n\n".join([command.documentation[""], *arguments]))
    return f"{paragraphs}\n\n\b\nExample:\n  {example}"


def _translate_names(command: Command, text: str) -> str:
    """A docstring writes `min_count` for what a terminal knows as --min-count."""
    names = {
        parameter.name: parameter.name.upper() if parameter.is_positional else f"--{parameter.key}"
        for parameter in list_options(command)
    }
    return re.sub(r"`(\w+)`", lambda match: names.get(match[1], match[0]), text)
