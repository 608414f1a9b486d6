"""The decorators that declare commands and other public functions."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack

from corpusdb.commands.option_names import translate_errors
from corpusdb.commands.parameters import (
    Arguments,
    Parameter,
    as_list,
    get_signature,
    read_parameters,
    split_docstring,
)
from corpusdb.errors import CallError, suggest_similar

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class CommandResult:
    """How a result is shown in a terminal and written to an output file.

    Attributes:
        table: The rows to print or write, if there are any.
        message: Printed to stderr afterwards.
        failed: Whether the exit status is 1; it also is if the table has `attrs["unanswered"]`.
        brief_table: Printed in place of a table that is too wide for a terminal.
        text: Printed, or written, in place of the table.
    """

    table: pd.DataFrame | None = None
    message: str = ""
    failed: bool = False
    brief_table: pd.DataFrame | None = None
    text: str | None = None


@dataclass(frozen=True)
class Call:
    """One call of a command. `arguments` may also hold front-end options, such as `output`."""

    command: Command
    receiver: Any  # the Corpus or Database, if the command takes one
    arguments: Arguments

    def invoke_function(self, **changes: object) -> Any:
        """Call the command's function, with some arguments changed."""
        arguments = {**self.arguments, **changes}
        positional, named = [self.receiver] * bool(self.command.receiver_name), {}
        for name, parameter in self.command.parameters.items():
            if parameter.is_variadic:
                positional += arguments[name]
            elif name in arguments:
                named[name] = arguments[name]
        return self.command.wrapper(*positional, **named)


class Hooks(TypedDict, total=False):
    """What a command needs beyond its function.

    Attributes:
        check: Rejects combinations of arguments, before anything is read.
        present: Turns the function's value into a CommandResult; by default it is the table.
        plot: Whether the `plots` module beside the declaration has a `draw_NAME(call, table)`.
        table: False if the command has no table, and so no --format and --output.
        options: Front-end options to add, or to replace those of the same name.
        run_without_database: Gives the value if the database is missing, or None for the error.
        list_files: The database location and the paths that an output must not replace.
    """

    check: Callable[[Arguments], object]
    present: Callable[[Call, Any], CommandResult]
    plot: bool
    table: bool
    options: Sequence[Parameter]
    run_without_database: Callable[[Call], object]
    list_files: Callable[[Arguments], tuple[str | None, Sequence[Any]]]


@dataclass(eq=False)
class Command:
    """A public function with what is derived from its signature and docstring, on first use."""

    function: Callable[..., Any]
    hooks: Hooks
    wrapper: Callable[..., Any] = field(init=False)

    @property
    def name(self) -> str:
        return self.function.__name__

    @functools.cached_property
    def documentation(self) -> dict[str, str]:
        return split_docstring(self.function)

    @functools.cached_property
    def receiver_name(self) -> Literal["corpus", "database"] | None:
        """The kind of object that the function is a method of, or takes first."""
        first = next(iter(self._signature.parameters), None)
        first = self.function.__qualname__.split(".")[0].lower() if first == "self" else first
        return "corpus" if first == "corpus" else "database" if first == "database" else None

    @functools.cached_property
    def parameters(self) -> dict[str, Parameter]:
        """Without the receiver."""
        names = list(self._signature.parameters)[bool(self.receiver_name) :]
        return {name: self._declared_parameters[name] for name in names}

    def build_run_parameters(self, arguments: Arguments) -> dict[str, object]:
        """The parameters under which a run is stored; `arguments` must have every one of them."""
        stored = {}
        for name, parameter in self.parameters.items():
            condition = parameter.in_fingerprint
            if not (condition(arguments) if callable(condition) else condition):
                continue
            value = parameter.normalize_value(arguments[name])
            if parameter.one_run_per_value:
                (value,) = as_list(value) or [None]
            if value is not None or not parameter.omit_if_none:
                stored[name] = value
        return stored

    def call_function(self, positional: Sequence[Any], named: Mapping[str, Any]) -> Any:
        try:
            bound = self._signature.bind(*positional, **named)
        except TypeError as error:
            names = list(self._declared_parameters)
            hints = "".join(suggest_similar(name, names) for name in named if name not in names)
            raise CallError(f"{self.name}: {error}. It takes {', '.join(names)}.{hints}") from None
        for name, value in bound.arguments.items():
            if parameter := self._declared_parameters.get(name):
                if parameter.is_variadic:  # a list stands for its items
                    value = tuple(
                        item
                        for argument in value
                        for item in as_list(argument) or [None] * (argument is None)
                    )
                elif isinstance(value, Iterator):
                    value = list(value)
                parameter.check_type(self.name, value)
                parameter.validate_value(value)
                bound.arguments[name] = value
        bound.apply_defaults()
        if check := self.hooks.get("check"):
            check(bound.arguments)
        with _current_arguments.set(bound.arguments):
            return self.function(*bound.args, **bound.kwargs)

    @functools.cached_property
    def _signature(self) -> Any:
        return get_signature(self.function)

    @functools.cached_property
    def _declared_parameters(self) -> dict[str, Parameter]:
        return read_parameters(self.function)


_current_arguments: ContextVar[Arguments] = ContextVar("current_arguments")


def get_current_arguments() -> Arguments:
    """All arguments, defaults included, of the innermost declared function that is running."""
    return _current_arguments.get()


def declare_command[**P, R](**hooks: Unpack[Hooks]) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Declare a public function. If the registry lists it, it is a command too.

    Validation, a run's fingerprint, command-line options, plan keys and displayed command lines
    are derived from its annotations and from its docstring's `Args` and `Example`.
    """

    def decorate_function(function: Callable[P, R]) -> Callable[P, R]:
        command = Command(function, hooks)

        @functools.wraps(function)
        def call_validated(*positional: P.args, **named: P.kwargs) -> R:
            with translate_errors():
                result: R = command.call_function(positional, named)
                return result

        command.wrapper = call_validated
        call_validated.command = command  # type: ignore[attr-defined]
        return call_validated

    return decorate_function
