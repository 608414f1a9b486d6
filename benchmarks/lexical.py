"""Richness beside lexicalrichness on a million tokens, and whole `partex` commands."""

import subprocess
import sys
from functools import partial

import numpy as np
from lexicalrichness import LexicalRichness

from benchmarks.harness import delete_all_runs, measure_best_time, open_ingested_corpus, print_table
from corpusdb import analysis
from corpusdb.store.cache import Cache

PERIOD = "2010-2029"


def compare_with_lexicalrichness():
    """The peer gets a list of words; corpusdb reads them, does stems too, and stores the run."""
    with open_ingested_corpus("tr-laws") as (db, laws):
        with laws.read(PERIOD) as selection:
            vocabulary = selection.vocabulary("word")
            forms = np.concatenate([batch.form_ids for batch in selection.iter_tokens()])
            words = vocabulary.terms[vocabulary.form_to_index[forms]].tolist()
        peer_results = {}

        def run_peer():
            text = LexicalRichness(words, preprocessor=None, tokenizer=None)
            peer_results.update(word_ttr=100 * text.ttr, yule_k=text.yulek)
            peer_results.update(mattr=text.mattr(), mtld=text.mtld(), hdd=text.hdd())

        def reset_caches():
            delete_all_runs(db)
            db.store.cache = Cache()

        run_corpusdb = partial(analysis.richness, laws, by=100, period=PERIOD)
        corpusdb_seconds, peer_seconds = (
            measure_best_time(run_corpusdb, before=reset_caches),
            measure_best_time(run_peer, 2),
        )
        difference = max(
            abs(run_corpusdb()[name].item() / peer_results[name] - 1) for name in peer_results
        )
    print_table(
        ["tokens", "corpusdb, s", "lexicalrichness, s", "times as fast", "largest relative gap"],
        [[len(words), corpusdb_seconds, peer_seconds, peer_seconds / corpusdb_seconds, difference]],
    )


def time_partex_commands():
    rows = []
    for name, options in ("tr-codes", []), ("tr-codes", ["--preset", "paper"]), ("en-bible", []):
        with open_ingested_corpus(name) as (db, _):
            path = db.store.name
            command = [sys.executable, "-m", "corpusdb", "partex", "--db", path, *options]
            run = partial(subprocess.run, command, check=True, capture_output=True)
            rows.append(
                [
                    name,
                    " ".join(options),
                    measure_best_time(run, before=partial(delete_all_runs, db)),
                ]
            )
    print_table(["corpus", "partex options", "whole command, s"], rows)


if __name__ == "__main__":
    compare_with_lexicalrichness()
    time_partex_commands()
