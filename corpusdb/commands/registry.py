"""Where each command is declared. Declarations are imported on first use."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from corpusdb.commands.declaration import Command

# Each analysis and its package under `corpusdb.analysis`, in the order of a report's sections.
ANALYSES = {
    "trends": "frequency",
    "keywords": "frequency",
    "divergence": "frequency",
    "correlate": "frequency",
    "glossary": "synonyms",
    "synonyms": "synonyms",
    "gloss": "synonyms",
    "evaluate": "synonyms",
    "drift": "drift",
    "neighbours": "embeddings",
    "partex": "partex",
    "richness": "lexical",
    "lengths": "lexical",
    "embed": "embeddings",
}


_OTHER_COMMANDS = {
    **dict.fromkeys(
        ("freq", "top", "forms", "kwic", "collocates", "breakdown", "stem"), "corpus:Corpus."
    ),
    **dict.fromkeys(
        ("ingest", "remove", "sql", "info", "runs", "export", "check", "index", "copy"),
        "database:Database.",
    ),
    "report": "report:",
    "run": "plans:",
    "serve": "web:",
    "demo": "demo:",
}
COMMAND_NAMES = sorted([*ANALYSES, *_OTHER_COMMANDS])


def get_command(name: str) -> Command:
    """The declaration of the command `name`, which is one of COMMAND_NAMES."""
    owner = f"analysis.{ANALYSES[name]}.commands:" if name in ANALYSES else _OTHER_COMMANDS[name]
    command: Command = resolve_name(f"corpusdb.{owner}{name}").command
    return command


def list_analysis_packages() -> list[str]:
    return [f"corpusdb.analysis.{package}" for package in dict.fromkeys(ANALYSES.values())]
