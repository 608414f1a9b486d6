"""Times queries on the database in argv[1], under whichever corpusdb its interpreter has.

Each input line is JSON: a method of Corpus, its term and its options. Each output line has the
milliseconds with corpusdb's cache empty, the best of later calls, and the number of hits.
"""

import json
import logging
import sys
import time

import corpusdb

REPEAT_COUNT = 9


def time_query(db, method, term, options):
    corpus, times = db.corpus(), []
    for repeat in range(REPEAT_COUNT):
        if repeat < 2:  # the very first call also imports libraries and loads kernels
            db.store.cache = type(db.store.cache)()
        start = time.perf_counter()
        table = getattr(corpus, method)(term, **options)
        times.append(1000 * (time.perf_counter() - start))
    hit_count = table.attrs["total"] if "total" in table.attrs else table["count"].sum()
    return times[1], min(times[2:]), int(hit_count)


if __name__ == "__main__":
    logging.disable()
    with corpusdb.connect(sys.argv[1]) as database:
        for line in sys.stdin:
            print(json.dumps(time_query(database, *json.loads(line))), flush=True)
