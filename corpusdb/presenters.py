"""How the results of the commands of `Database` and `Corpus` are shown in a terminal."""

from collections.abc import Mapping
from textwrap import shorten
from typing import TYPE_CHECKING

from corpusdb.commands.declaration import Call, CommandResult
from corpusdb.commands.parameters import as_list

if TYPE_CHECKING:
    import pandas as pd

    from corpusdb.ingest.summary import IngestSummary

_MAX_PARAMETERS_WIDTH = 80
# The subject of a run is listed before its settings.
_LEADING_PARAMETERS = (
    "word",
    "words",
    "a",
    "b",
    "base",
    "target",
    "period",
    "where",
    "method",
    "model",
)


def present_ingest(call: Call, summary: IngestSummary) -> CommandResult:
    if summary.preview is not None:
        return CommandResult(summary.preview, str(summary), failed=bool(summary.failed))
    has_table = call.arguments["output"] or call.arguments["format"] != "table"
    failed = bool(summary.failed) or not (summary.documents_read or summary.removed)
    return CommandResult(summary.to_frame() if has_table else None, str(summary), failed)


def present_removal(call: Call, document_count: int) -> CommandResult:
    message = f"Removed {_count_documents(document_count)}."
    if stale_count := int(call.receiver.runs()["stale"].sum()):
        message += (
            f"\nStale runs, whose results may hold removed words: {stale_count:,}. "
            "`corpusdb runs --prune` deletes them."
        )
    return CommandResult(message=message)


def present_info(_: Call, table: pd.DataFrame) -> CommandResult:
    lines = []
    for name, decades in table.groupby("corpus"):
        documents = _count_documents(decades["document_count"].sum())
        stale_count = decades["stale_runs"].iloc[0]
        ending = f"; stale runs: {stale_count} (see `corpusdb runs`)." if stale_count else "."
        lines.append(f"{name}: {documents}, {decades['token_count'].sum():,} tokens{ending}")
    return CommandResult(table, "\n".join(lines) or "The database holds no corpus yet.")


def present_check(call: Call, differences: pd.DataFrame) -> CommandResult:
    if differences.empty:
        return CommandResult(differences, "Every stored count agrees with the tokens.")
    remedy = "" if call.arguments["repair"] else " `corpusdb check --repair` mends what it can."
    return CommandResult(differences, f"The database is damaged: see above.{remedy}", failed=True)


def present_index(call: Call, _: None) -> CommandResult:
    return CommandResult(message=f"The tokens are {'not ' * call.arguments['drop']}indexed.")


def present_copy(call: Call, _: None) -> CommandResult:
    return CommandResult(message=f"Copied: {', '.join(call.receiver.corpora()) or 'no corpus'}.")


def present_export(call: Call, row_count: int) -> CommandResult:
    return CommandResult(message=f"Rows written to {call.arguments['output']}: {row_count:,}.")


def present_concordance(call: Call, lines: pd.DataFrame) -> CommandResult:
    total, document_count = lines.attrs["total"], lines.attrs["documents"]
    message = f"Hits: {total:,}; documents: {document_count:,}; shown: {len(lines):,}."
    end = call.arguments["offset"] + len(lines)
    if end < min(total, call.arguments["sample"] or total):
        message += f" For more, add --offset {end} or --limit 0."
    names = lines["document"].str.replace(r"^(.{12}).{2,}(.{11})$", r"\1…\2", regex=True)
    keys = lines.columns[lines.columns.get_loc("length") + 1 :]
    brief_table = lines[["document", "year", "left", "match", "right", *keys]].assign(
        document=names
    )
    return CommandResult(lines, message, brief_table=brief_table)


def present_runs(call: Call, table: pd.DataFrame) -> CommandResult:
    if call.arguments["delete"] or call.arguments["prune"]:
        return CommandResult(
            table, f"Runs deleted: {len(table):,}.", brief_table=_abridge_runs(table)
        )
    if len(call.arguments["ids"]) == 1:
        tables = ", ".join(f"{name} ({count:,})" for name, count in table.attrs["tables"].items())
        message = f"Its tables (--table) and their rows: {tables}."
        return CommandResult(table, message if tables else "This run found nothing.")
    if call.arguments["ids"]:
        changes = table.attrs["parameters"].items()
        lines = [
            f"{name}: {_format_value(old)} -> {_format_value(new)}" for name, (old, new) in changes
        ]
        verdict = [] if len(table) else ["The two tables are the same."]
        return CommandResult(table, "\n".join([*(lines or ["Same parameters."]), *verdict]))
    stale_count = table["stale"].sum()
    message = (
        f"Stale: {stale_count}. Run those analyses again, then --prune." if stale_count else ""
    )
    return CommandResult(
        table, message if len(table) else "No runs.", brief_table=_abridge_runs(table)
    )


def _count_documents(count: int) -> str:
    return f"{count:,} document{'' if count == 1 else 's'}"


def _abridge_runs(runs: pd.DataFrame) -> pd.DataFrame:
    return runs[["id", "corpus", "analysis", "stale", "finished_at"]].assign(
        finished_at=runs["finished_at"].dt.strftime("%Y-%m-%d %H:%M UTC"),
        parameters=list(map(_abridge_parameters, runs["parameters"])),
    )


def _abridge_parameters(parameters: Mapping[str, object]) -> str:
    """The order is fixed here, since the two databases order JSON keys differently."""
    pairs = [
        f"{name}={_format_value(value)}"
        for name in dict.fromkeys([*_LEADING_PARAMETERS, *sorted(parameters)])
        if (value := parameters.get(name)) not in (None, []) and value is not False
    ]
    return shorten(" ".join(pairs), _MAX_PARAMETERS_WIDTH, placeholder=" …")


def _format_value(value: object) -> str:
    from corpusdb.export.text import format_cell

    cells = (str(item) if isinstance(item, float) else format_cell(item) for item in as_list(value))
    return ",".join(cells) or "none"
