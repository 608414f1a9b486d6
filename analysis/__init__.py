"""Batch analyses. Each is a function of a corpus that stores a run and returns a table."""

import sys
from types import ModuleType
from typing import Any

from corpusdb.commands.registry import ANALYSES, get_command

__all__ = list(ANALYSES)


def __getattr__(name: str) -> Any:
    if name not in ANALYSES:
        raise AttributeError(f"there is no analysis {name!r}; choose from {', '.join(ANALYSES)}")
    return get_command(name).wrapper


def __dir__() -> list[str]:
    return __all__


class _Namespace(ModuleType):
    """Importing the package `synonyms` must not hide the function `synonyms`."""

    def __setattr__(self, name: str, value: object) -> None:
        if not (name in ANALYSES and isinstance(value, ModuleType)):
            super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Namespace
