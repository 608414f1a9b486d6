"""How a report or the explorer presents a stored run."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pkgutil import resolve_name

from matplotlib.figure import Figure

from corpusdb.commands.registry import ANALYSES
from corpusdb.runs.listing import StoredRun

# A figure of a ranked list shows its first rows.
PLOTTED_ROW_COUNT = 20


@dataclass(frozen=True)
class View:
    title: str
    description: str
    draw_figure: Callable[[StoredRun], Figure] | None
    # Space-separated columns to show (empty for all) by table name, the main table first.
    tables: dict[str, str]
    findings: list[str] = field(default_factory=list)
    passage: str = ""  # HTML


def build_view(run: StoredRun) -> View:
    """Call `build_NAME_view` of the analysis; an undeclared one shows its bare tables."""
    if run.analysis not in ANALYSES:
        return View(run.analysis, "", None, dict.fromkeys(run.count_rows(), ""))
    module = f"corpusdb.analysis.{ANALYSES[run.analysis]}.views"
    view: View = resolve_name(f"{module}:build_{run.analysis}_view")(run)
    return view
