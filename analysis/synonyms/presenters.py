"""Terminal output of `synonyms`, `evaluate`, `glossary` and `gloss`."""

from pathlib import PurePath
from typing import TYPE_CHECKING

from corpusdb.commands.declaration import Call, CommandResult

if TYPE_CHECKING:
    import pandas as pd

TEXT_FORMATS = {".txt": "text", ".html": "html"}


def present_synonyms(_: Call, table: pd.DataFrame) -> CommandResult:
    brief_table = table[["word", "rank", "candidate", "score"]].assign(
        word_counts=_format_counts(table, "word_base_count", "word_target_count"),
        candidate_counts=_format_counts(table, "candidate_base_count", "candidate_target_count"),
    )
    evidence = table[["rho", "cosine", "contexts"]].dropna(axis="columns", how="all")
    return CommandResult(table, brief_table=brief_table.join(evidence))


def present_evaluation(call: Call, table: pd.DataFrame) -> CommandResult:
    from corpusdb.analysis.synonyms.tables import METRICS

    if call.arguments["show"] != "scores":
        return CommandResult(table)
    brief_table = table[["method", "model", "target", "scored", "skipped"]].copy()
    for metric in METRICS:
        estimates = table[[metric, f"{metric}_low", f"{metric}_high"]].to_numpy()
        brief_table[metric] = ["{:.3f} ({:.2f}-{:.2f})".format(*row) for row in estimates]
    return CommandResult(table, brief_table=brief_table)


def present_glossary(_: Call, table: pd.DataFrame) -> CommandResult:
    brief_table = table[["old", "new", "score", "spelling", "overtaken"]].assign(
        old_counts=_format_counts(table, "old_before", "old_after"),
        new_counts=_format_counts(table, "new_before", "new_after"),
    )
    message = "" if len(table) else "No replaced word was found."
    return CommandResult(table, message, brief_table=brief_table)


def present_glosses(call: Call, table: pd.DataFrame) -> CommandResult:
    from corpusdb.analysis.synonyms.annotation import render_html_page, render_text

    text, output = table.attrs.pop("text"), call.arguments["output"]
    match TEXT_FORMATS.get(PurePath(output).suffix.lower()) if output else call.arguments["format"]:
        case "text":
            return CommandResult(text=render_text(text, table).removesuffix("\n") + "\n")
        case "html":
            return CommandResult(text=render_html_page(text, table, call.receiver.language.code))
    return CommandResult(table)


def _format_counts(table: pd.DataFrame, first_column: str, second_column: str) -> list[str]:
    return [
        f"{first} > {second}" for first, second in table[[first_column, second_column]].to_numpy()
    ]
