"""The options that a command has in a terminal and in a plan, beyond its function's parameters."""

from functools import cache

from corpusdb.commands.declaration import Command
from corpusdb.commands.parameters import Parameter

TABLE_SUFFIXES = ".csv", ".json", ".xlsx", ".parquet"
PICTURE_SUFFIXES = ".png", ".svg", ".pdf"


def build_file_option(
    name: str, suffixes: tuple[str, ...], summary: str = "Write the result to a file"
) -> Parameter:
    """The option `name` for an output file with one of `suffixes`; its help starts `summary`."""
    description = f"{summary}: {', '.join(suffixes)}."
    return Parameter(name=name, help=description, metavar="FILE", output_suffixes=suffixes)


_FORMAT = Parameter(
    name="format",
    help="How to print the result.",
    choices=("table", "csv", "json"),
    default="table",
)
_OUTPUT = build_file_option("output", TABLE_SUFFIXES)
_PLOT = build_file_option("plot", PICTURE_SUFFIXES, "Draw the result in a file")
_CORPUS = Parameter(name="corpus", help="The corpus, if the database holds several.")
_DB = Parameter(
    name="db",
    help="A SQLite file or postgresql://... address; by default CORPUSDB_DB, else corpus.db.",
    metavar="PATH_OR_URL",
)


@cache
def list_options(command: Command) -> list[Parameter]:
    """All parameters of `command` in a front end, its function's first."""
    options = [
        *command.parameters.values(),
        *[_FORMAT, _OUTPUT] * command.hooks.get("table", True),
        *[_PLOT] * command.hooks.get("plot", False),
        *command.hooks.get("options", ()),
        *[_CORPUS] * (command.receiver_name == "corpus"),
        *[_DB] * bool(command.receiver_name),
    ]
    return list({option.name: option for option in options}.values())
