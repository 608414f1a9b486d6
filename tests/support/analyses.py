"""A minimal analysis, for testing the storage of runs."""

import pandas as pd

from corpusdb.analysis.frequency.tables import CORRELATION_SERIES as COUNT_TABLE
from corpusdb.analysis.runs import run_analysis
from corpusdb.progress import emit_notice


def run_count_analysis(corpus, period=None, unit="word", where=None, on_compute=None, **settings):
    """Store a run whose `per_million` column contains each term's raw count."""
    with corpus.read(period, where) as selection:

        def compute_counts():
            if on_compute:
                on_compute()
            emit_notice("Tallied.")
            counts = selection.counts(unit).counts
            frame = pd.DataFrame({"term": selection.vocabulary(unit).terms, "per_million": counts})
            return {COUNT_TABLE: frame[counts > 0]}

        return run_analysis(
            "tally",
            parameters={"period": period, "unit": unit, "where": where},
            reads=[selection],
            stems=unit == "stem",
            compute=compute_counts,
            **{"version": 1, **settings},
        )


def read_run_counts(run):
    table = run.table(COUNT_TABLE)
    return dict(zip(table["term"], table["per_million"], strict=True))


def read_stale_flags(db):
    runs = db.sql("SELECT id, stale FROM runs")
    return dict(zip(runs["id"], map(bool, runs["stale"]), strict=True))
