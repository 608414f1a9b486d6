"""Every command is documented by its declaration, and the reference pages are current."""

import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from corpusdb.cli.group import DeclaredCommand
from corpusdb.commands.declaration import declare_command
from corpusdb.commands.parameters import get_signature, read_parameters, split_docstring
from corpusdb.commands.registry import ANALYSES, COMMAND_NAMES, get_command

DOCS = Path(__file__).parent.parent / "docs"
REFERENCES = runpy.run_path(str(DOCS / "generate_references.py"))
PUBLIC_FUNCTIONS = [
    function
    for section in REFERENCES["list_public_functions"]().values()
    for _, function in section
]
# The options that open the database or present the result.
FRONTEND_OPTIONS = {"db", "corpus", "database", "self", "format", "output", "plot", "plot_measure"}


@pytest.mark.parametrize("name", COMMAND_NAMES)
def test_a_command_has_its_functions_arguments_and_defaults(name):
    options = {
        option.name: option
        for option in DeclaredCommand(name).params
        if option.name not in FRONTEND_OPTIONS
    }
    parameters = get_signature(get_command(name).function).parameters
    assert set(options) == set(parameters) - FRONTEND_OPTIONS
    for key, option in options.items():
        if option.param_type_name == "option" and not option.required:
            default = parameters[key].default
            expected = list(default) if isinstance(default, tuple) else default
            assert (option.to_info_dict()["default"] or None) == (expected or None), key


@pytest.mark.parametrize("name", COMMAND_NAMES)
def test_help_gives_an_example_and_explains_each_option(name):
    command = DeclaredCommand(name)
    assert f"corpusdb {name}" in command.help.partition("Example")[2]
    assert all(option.help for option in command.params if option.param_type_name == "option")


@pytest.mark.parametrize("function", PUBLIC_FUNCTIONS, ids=lambda function: function.__qualname__)
def test_a_docstring_describes_the_parameters_and_the_result(function):
    assert [
        name for name, parameter in read_parameters(function).items() if not parameter.help
    ] == []
    returns_value = get_signature(function).return_annotation is not None
    assert ("Returns" in split_docstring(function)) == returns_value


def test_a_new_option_is_in_the_fingerprint_by_default():
    @declare_command()
    def analyse(corpus, *, threshold: int = 3): ...

    assert analyse.command.build_run_parameters({"threshold": 4}) == {"threshold": 4}
    with pytest.raises(KeyError, match="threshold"):
        analyse.command.build_run_parameters({})


def test_only_these_options_are_never_in_a_fingerprint():
    excluded = {
        f"{name}.{parameter.name}"
        for name in ANALYSES
        for parameter in get_command(name).parameters.values()
        if not parameter.in_fingerprint
    }
    assert excluded == {
        *("correlate.series", "trends.series", "evaluate.show", "partex.show"),
        *("drift.limit", "glossary.limit", "embed.by", "embed.scheduler"),
    }


@pytest.mark.parametrize("arguments", [[], ["synonyms"], ["ingest"]])
def test_help_imports_no_slow_library(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "corpusdb", *arguments, "--help"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "pandas", "sqlalchemy", "matplotlib", "flask"}


def test_the_reference_pages_are_current():
    for name, content in REFERENCES["build_pages"]().items():
        assert (DOCS / name).read_text("utf-8") == content, "run docs/generate_references.py"
