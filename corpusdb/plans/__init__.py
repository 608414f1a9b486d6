"""Plans: a whole study in one TOML file, repeated only as far as its inputs have changed."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from corpusdb.commands.annotations import DatabaseLocation, InputFile
from corpusdb.commands.declaration import Call, CommandResult, declare_command
from corpusdb.commands.parameters import Arguments

if TYPE_CHECKING:
    import pandas as pd


def _present_steps(_: Call, steps: pd.DataFrame) -> CommandResult:
    counts = steps["status"].value_counts(sort=False).items()
    return CommandResult(steps, f"Steps: {', '.join(f'{n:,} {status}' for status, n in counts)}.")


def _list_plan_files(arguments: Arguments) -> tuple[str | None, list[Path]]:
    from corpusdb.plans.steps import load_plan

    plan = load_plan(arguments["plan"], arguments["db"])
    paths = [path for step in plan.steps for path in step.inputs + step.outputs]
    return plan.db, [plan.path, *paths]


@declare_command(present=_present_steps, list_files=_list_plan_files)
def run(plan: InputFile, *, db: DatabaseLocation = None, dry_run: bool = False) -> pd.DataFrame:
    """Run a whole study from one file, skipping the steps that are fresh.

    Each [[step]] names a command and gives its options; a list of values makes a grid. Paths are
    relative to the plan's directory. The plan is validated before any step starts.

    Args:
        plan: The TOML file.
        db: A SQLite file or postgresql://... address; by default the plan's, else CORPUSDB_DB,
            else corpus.db.
        dry_run: Write nothing, and show which steps would run and why.

    Returns:
        A row per step with its status and the reason. `attrs["unanswered"]` lists the steps that
        failed, and `attrs["leftovers"]` what the database holds that a new one would not.

    Example:
        corpusdb run study.toml --dry-run
        corpusdb run study.toml
    """
    from corpusdb.commands.option_names import format_for_plan, use_option_style
    from corpusdb.plans.execution import PlanRunner
    from corpusdb.plans.steps import load_plan

    with use_option_style(format_for_plan), ExitStack() as stack:
        return PlanRunner(load_plan(plan, db), dry_run, stack).run_steps()
