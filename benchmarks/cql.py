"""Phrase and CQL queries on a Turkish corpus, beside polars-corpus and an earlier corpusdb.

    python -m benchmarks.cql [tr-parliament | TOKENS:DOCUMENTS]

Name the Python of an environment that has the earlier corpusdb in BASELINE_PYTHON.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path

import corpusdb
from benchmarks.corpora import prepare_source
from benchmarks.harness import measure_best_time, print_table, run_program

TIMER = Path(__file__).parent / "peers" / "query_timer.py"
MAX_TOKENS_FOR_PEER = 40_000_000
# The method, the term and its options, and the same query in CQL if polars-corpus can run it.
SIMPLE_QUERIES = [
    ("freq", "insan hakları", {}, '[word="insan"] [word="hakları"]'),
    ("freq", "*makta olan", {}, '[word=".*makta"] [word="olan"]'),
    ("freq", "kabul et", {"unit": "stem"}, '[stem="kabul"] [stem="et"]'),
    ("freq", "bir * olarak", {}, '[word="bir"] [kind="word"] [word="olarak"]'),
    ("freq", "bu vesileyle", {}, '[word="bu"] [word="vesileyle"]'),
    ("freq", "ve vesika", {}, '[word="ve"] [word="vesika"]'),
    ("kwic", "vesika", {"limit": 0}, None),
    ("kwic", "bütçe", {}, None),
    ("kwic", "bütçe", {"limit": 0}, None),
    ("collocates", "bütçe", {}, None),
]
CQL_QUERIES = [
    '[word="sayın"] []{0,3} [word="milletvekilleri"]',
    '[pos="ADJ"]+ [word="vesika"]',
    '[pos="NOUN"] [stem="eyle"]',
    '[pos="ADJ"] [pos="NOUN"]',
    '[suffixes=".*Pass.*Prog2.*"]',
    'a:[] [word="ve"] b:[] :: a.stem = b.stem',
]


@contextmanager
def start_timer(python, file):
    """Yield a function that times a query in a process of `python`."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([python, "-P", TIMER, file], **pipes) as process:

        def time_query(*query):
            print(json.dumps(query), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield time_query


def load_peer(file, directory):
    """Return a function that times polars-corpus on the same tokens, which it holds in memory."""
    import polars as pl
    import polars_corpus

    with corpusdb.connect(file) as db:
        if db.info()["token_count"].sum() > MAX_TOKENS_FOR_PEER:
            return lambda _: None
        db.export("all_tokens", directory / "tokens.parquet")
    names = ["document_id", "word", "stem", "pos", "suffixes", "kind"]
    tokens = pl.read_parquet(directory / "tokens.parquet", columns=names)

    def time_query(query):
        if query is None or "::" in query:  # it has no constraints
            return None
        return 1000 * measure_best_time(lambda: polars_corpus.search_cqp(tokens, query, names[0]))

    return time_query


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", default="tr-parliament")
    with tempfile.TemporaryDirectory() as directory_name, ExitStack() as stack:
        directory = Path(directory_name)
        source, language = prepare_source(parser.parse_args().corpus, directory)
        pythons = {"corpusdb": sys.executable, "baseline": os.environ.get("BASELINE_PYTHON")}
        pythons, ingests = {name: path for name, path in pythons.items() if path}, {}
        with chdir(directory):  # so that the baseline does not import this checkout
            for name in [*pythons] * 3:
                Path(name).unlink(missing_ok=True)
                arguments = source, "--db", name, "--corpus=c", f"--language={language}"
                usage = run_program("corpusdb", "ingest", *arguments, python=pythons[name])
                ingests[name] = min(usage, ingests.get(name, usage))
        rows = [
            [name, *usage, (directory / name).stat().st_size / 1e6]
            for name, usage in ingests.items()
        ]
        print_table(["ingest", "s", "CPU s", "peak MB", "file MB"], rows)

        time_peer = load_peer(directory / "corpusdb", directory)
        timers = {
            name: stack.enter_context(start_timer(path, directory / name))
            for name, path in pythons.items()
        }
        rows = []
        for method, term, options, cql in [
            *SIMPLE_QUERIES,
            *(("freq", query, {"cql": True}, query) for query in CQL_QUERIES),
        ]:
            first, best, hit_count = timers["corpusdb"](method, term, options)
            has_baseline = "baseline" in timers and "cql" not in options
            baseline = timers["baseline"](method, term, options)[1] if has_baseline else None
            label = " ".join(
                [method, f"`{term}`", *(f"{k}={v}" for k, v in options.items() if k != "cql")]
            )
            rows.append(
                [
                    label,
                    hit_count,
                    first,
                    best,
                    baseline,
                    baseline and baseline / best,
                    time_peer(cql),
                ]
            )
        header = [
            "ms",
            "hits",
            "corpusdb, first",
            "corpusdb",
            "baseline",
            "times as fast",
            "polars-corpus",
        ]
        print_table(header, rows)


if __name__ == "__main__":
    main()
