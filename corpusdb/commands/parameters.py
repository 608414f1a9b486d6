"""A command's parameters, as read from its signature and docstring."""

import inspect
import os
import re
from annotationlib import Format
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeAliasType, get_args, get_origin

from corpusdb.errors import CallError, UsageError, require_choice

type Arguments = Mapping[str, Any]

_TYPE_DESCRIPTIONS: dict[object, str] = {
    str: "a string",
    os.PathLike: "a path",
    Mapping: "a dict",
    Iterable: "a list",
    NoneType: "",
}
_SECTION_HEADING = re.compile(r"^(Args|Returns|Raises|Example):\n", re.MULTILINE)


@dataclass(frozen=True, kw_only=True)
class Option:
    """What a type cannot say about a parameter; write it as `Annotated[int, Option(...)]`.

    Attributes:
        minimum: The smallest valid integer.
        maximum: The largest valid integer.
        parse: Validates a value, and returns the form in which a run stores it.
        parses_whole: Pass `parse` the whole argument, even None, and not each of its values.
        metavar: The placeholder in `--help`.
        flag: The command-line name, if it is not the parameter's; makes a positional one named.
        is_input: The values are files or directories that the command reads.
        output_suffixes: The value is a file that the command writes, with one of these suffixes.
        in_fingerprint: False if no stored table depends on the value, or else a predicate of all
            arguments that says when one does.
        omit_if_none: None is left out of the fingerprint, so that adding the parameter to a
            released analysis invalidates no run.
        one_run_per_value: Each of several values makes a run of its own.
    """

    minimum: int | None = None
    maximum: int | None = None
    parse: Callable[[Any], object] | None = None
    parses_whole: bool = False
    metavar: str | None = None
    flag: str | None = None
    is_input: bool = False
    output_suffixes: Collection[str] = ()
    in_fingerprint: bool | Callable[[Arguments], bool] = True
    omit_if_none: bool = False
    one_run_per_value: bool = False


@dataclass(frozen=True, kw_only=True)
class Parameter(Option):
    """`value_type` is bool, int, float, str, or dict for name-value pairs."""

    name: str
    help: str = ""
    default: Any = None
    value_type: type = str
    choices: tuple[str, ...] = ()
    python_types: tuple[type, ...] = ()  # empty if the annotation cannot be checked
    is_required: bool = False
    is_positional: bool = False
    is_variadic: bool = False
    is_multiple: bool = False

    @property
    def key(self) -> str:
        """The name in a plan; with `--` before it, the command-line option."""
        return self.flag or self.name.replace("_", "-")

    def validate_value(self, value: Any) -> None:
        """Raise UsageError unless `value` is a valid argument."""
        if value is None and self.default is None and not self.is_required:
            return
        for item in as_list(value) if self.is_multiple and not self.parses_whole else [value]:
            self._normalize_item(item)

    def normalize_value(self, value: Any) -> object:
        """A valid argument in the form in which a run stores it."""
        if self.is_multiple and not self.parses_whole:
            return list(dict.fromkeys(map(self._normalize_item, as_list(value))))
        return None if value is None and not self.parses_whole else self._normalize_item(value)

    def _normalize_item(self, value: Any) -> object:
        if self.choices:
            require_choice(self.name, value, self.choices)
        elif self.minimum is not None:
            if isinstance(value, bool) or not hasattr(value, "__index__") or value < self.minimum:
                raise UsageError(
                    f"--{self.key} must be a whole number of at least {self.minimum}, "
                    f"not {value!r}."
                )
            if self.maximum is not None and value > self.maximum:
                raise UsageError(f"--{self.key} must be at most {self.maximum}, not {value}.")
        return self.parse(value) if self.parse else value

    def check_type(self, function_name: str, value: object) -> None:
        if self.python_types and not isinstance(value, self.python_types):
            expected = " or ".join(filter(None, map(_describe_type, self.python_types)))
            raise CallError(
                f"{function_name}: {self.name} must be {expected}, not {type(value).__name__}."
            )


def as_list(value: object) -> list[Any]:
    """The values of an argument that takes one or several. A DataFrame or a file is one value."""
    is_one = (
        isinstance(value, str | bytes | Mapping)
        or hasattr(value, "columns")
        or hasattr(value, "read")
    )
    if isinstance(value, Iterable) and not is_one:
        return list(value)
    return [] if value is None else [value]


def get_signature(function: Callable[..., object]) -> inspect.Signature:
    """The signature of `function`; types imported under TYPE_CHECKING stay unresolved."""
    return inspect.signature(function, annotation_format=Format.FORWARDREF)


def split_docstring(function: Callable[..., object]) -> dict[str, str]:
    """The sections of a Google-style docstring by heading; the opening text is under ""."""
    opening, *parts = _SECTION_HEADING.split(inspect.getdoc(function) or "")
    sections = {
        heading: inspect.cleandoc(f"\n{text}")
        for heading, text in zip(parts[::2], parts[1::2], strict=True)
    }
    return {"": opening.strip(), **sections}


def read_parameters(function: Callable[..., object]) -> dict[str, Parameter]:
    """The parameters of `function` by name, without `self`."""
    entries = re.findall(
        r"^\*?(\w+): (.*(?:\n .*)*)", split_docstring(function).get("Args", ""), re.MULTILINE
    )
    descriptions = {name: " ".join(text.split()) for name, text in entries}
    return {
        name: _build_parameter(declared, descriptions.get(name, ""))
        for name, declared in get_signature(function).parameters.items()
        if name != "self"
    }


def _build_parameter(declared: inspect.Parameter, description: str) -> Parameter:
    leaves = list(_flatten_annotation(declared.annotation))
    members = [leaf for leaf in leaves if not isinstance(leaf, Option)]
    types: list[Any] = [get_origin(member) or member for member in members]
    choices = tuple(
        choice for member in members if get_origin(member) is Literal for choice in get_args(member)
    )
    is_variadic = declared.kind is declared.VAR_POSITIONAL
    has_default = declared.default is not declared.empty
    is_multiple = is_variadic or Iterable in types
    value_type = next(
        (option for option in (str, bool, float, int) if option in types),
        dict if Mapping in types else str,
    )
    parameter = Parameter(
        name=declared.name,
        help=description,
        default=declared.default if has_default else None,
        value_type=value_type,
        choices=choices,
        python_types=tuple(types)
        if not is_variadic and None not in map(_describe_type, types)
        else (),
        is_required=not (has_default or is_variadic),
        is_variadic=is_variadic,
        is_multiple=is_multiple,
    )
    for option in (leaf for leaf in leaves if isinstance(leaf, Option)):
        settings = {
            field.name: value
            for field in fields(Option)
            if (value := getattr(option, field.name)) != field.default
        }
        parameter = replace(parameter, **settings)
    return replace(
        parameter, is_positional=declared.kind is not declared.KEYWORD_ONLY and not parameter.flag
    )


def _flatten_annotation(annotation: Any) -> Iterator[Any]:
    """The members of unions and aliases, and their Options; an outer Option comes later."""
    if isinstance(annotation, TypeAliasType):
        yield from _flatten_annotation(annotation.__value__)
    elif get_origin(annotation) in (UnionType, Annotated):
        for member in get_args(annotation):
            yield from _flatten_annotation(member)
    else:
        yield annotation


def _describe_type(member: object) -> str | None:
    """None for numbers and other types whose values are checked by range or by the command."""
    if isinstance(member, type) and member.__module__.startswith("corpusdb."):
        return f"a {member.__name__}"
    return _TYPE_DESCRIPTIONS.get(member)
