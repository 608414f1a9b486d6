"""Row-by-row comparison of two runs of one analysis."""

import pandas as pd

from corpusdb.errors import CorpusError, UsageError
from corpusdb.runs.listing import StoredRun
from corpusdb.store.tables import complete_metadata


def compare_runs(first: StoredRun, second: StoredRun, table: str | None) -> pd.DataFrame:
    """Return the rows of `table` that differ; `rho_3` is the column `rho` of run 3.

    `attrs["parameters"]` maps each differing parameter to its two values.
    """
    if first.id == second.id:
        raise UsageError(f"Give two different runs to compare, not {first.id} twice.")
    if first.analysis != second.analysis:
        raise CorpusError(
            f"Run {first.id} is of {first.analysis} and run {second.id} of {second.analysis}: "
            "only runs of one analysis can be compared."
        )
    reference = first if first.count_rows() else second
    name = reference.resolve_table_name(table)
    differences = pd.DataFrame()
    if name is not None:
        frames = {run.id: run.read_table(name) for run in (first, second)}
        differences = _diff_frames(frames, complete_metadata().tables[name].info["row_key"])
    old, new = ({"corpus": run.corpus, **run.parameters} for run in (first, second))
    differences.attrs["parameters"] = {
        key: (old.get(key), new.get(key))
        for key in sorted(old | new)
        if old.get(key) != new.get(key)
    }
    for run in (first, second):
        run.warn_if_stale()
    return differences


def _diff_frames(frames: dict[int, pd.DataFrame], keys: list[str]) -> pd.DataFrame:
    rows = pd.concat(frames, names=["run", "row"])
    # Nullable integers, so that a row missing from one run does not convert them to floats.
    rows = rows.astype(dict.fromkeys(rows.select_dtypes("int64"), "Int64"))
    keys = [key for key in keys if rows[key].notna().any()]
    runs = rows.index.get_level_values("run").to_numpy()
    # Rows with the same key, or with none, are paired in their order.
    ordinal = rows.groupby([runs, *keys], dropna=False).cumcount().to_numpy()
    pair_ids = rows.groupby([ordinal, *keys], dropna=False, sort=False).ngroup().to_numpy()
    labels = rows[keys].set_axis(pair_ids).loc[~pd.Index(pair_ids).duplicated()]
    old, new = (
        rows.drop(columns=keys).set_axis(pair_ids)[runs == run].reindex(labels.index)
        for run in frames
    )
    is_equal = old.eq(new).fillna(False).astype(bool) | (old.isna() & new.isna())
    is_unpaired = ~pd.Series(pair_ids).duplicated(keep=False).to_numpy()
    only_in = pd.Series(runs[is_unpaired], pair_ids[is_unpaired], "Int64").reindex(labels.index)
    columns = {
        f"{column}_{run}": frame[column]
        for column in is_equal.columns[~is_equal.all()]
        for run, frame in zip(frames, (old, new), strict=True)
    }
    table = labels.assign(only_in=only_in, **columns)
    return table[~is_equal.all(axis="columns") | only_in.notna()].reset_index(drop=True)
