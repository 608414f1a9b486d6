"""The explorer's pages on tr-parliament, over HTTP: idle, and while an ingest is running.

A page "answers" when its HTML arrives, and is "complete" when its last slow part has followed.
Each request has other words; the front page, the corpus and a run are the same each time, so
the server caches them until the corpus changes. Only a glossary is stored: neighbours and
counterparts say what to run, as the glossary does once the ingest has made it stale.
"""

import re
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from statistics import median
from urllib.parse import quote
from urllib.request import ProxyHandler, build_opener

import orjson

from benchmarks.harness import DATA_DIRECTORY, open_ingested_corpus, print_table
from benchmarks.peers.rows import read_rows
from corpusdb import analysis
from corpusdb.corpus import Corpus

CORPUS = "tr-parliament"
PERIODS = {"base": "1990-2009", "target": "2010-2029"}
REQUEST_COUNT = 5
PAGES = {
    "front page": "/",
    "two words by year": "/?q={a},{b}",
    "two stems by decade": "/?q={a},{b}&unit=stem&by=decade",
    "a phrase": "/?q=bu+{a}",
    "a pattern": "/?q={a}*",
    "lines": "/lines?q={a}&unit=stem",
    "a document": "/document?name={document}&position=0",
    "a word": "/word?q={a}",
    "two periods": "/compare?base={year}&target=2019",
    "a glossed text": "/gloss?text={a}+{b}",
    "the corpus": "/corpus",
    "runs": "/runs",
    "a run": "/runs/{run}",
    "SQL": "/sql?q=SELECT+*+FROM+word_frequencies+WHERE+word='{a}'",
}


@contextmanager
def start_command(*arguments):
    command = [sys.executable, "-m", "corpusdb", *map(str, arguments)]
    output = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **output) as process:
        try:
            yield process
        finally:
            process.terminate()


def time_page(url):
    """Milliseconds until the page answers, and until it is complete."""
    start, times, pending = time.perf_counter(), [], None
    while True:
        with build_opener(ProxyHandler({})).open(url) as response:
            page = response.read()
        times.append(1000 * (time.perf_counter() - start))
        busy = set(re.findall(rb'id="(\w+)" aria-busy="true"', page))
        if not (pending := busy & (pending or busy)):
            return times[0], times[-1]
        time.sleep(0.05)


def iter_page_arguments(corpus: Corpus):
    """Common stems, ranks 100 and on, with other documents and years."""
    stems = corpus.top(unit="stem", limit=2000)["term"][100:].tolist()
    with corpus.read() as selection:
        names, years = selection.documents["name"].tolist(), selection.years[:-2].tolist()
    for n in count():
        a, b, name = stems[2 * n], stems[2 * n + 1], names[n % len(names)]
        yield {"a": quote(a), "b": quote(b), "document": quote(name), "year": years[n % len(years)]}


def summarise_times(times):
    responses, completions = zip(*times, strict=True)
    return [median(responses), max(responses), median(completions)]


def measure_during_ingest(db, measure_page):
    """Each page's times while copies of the corpus's texts are being ingested into it."""
    results = []
    while len(results) < len(PAGES):
        size = len(db.sql("SELECT name FROM documents"))
        copies = Path(db.store.name).with_name("copies.jsonl")
        with copies.open("wb") as file:
            for number, row in enumerate(read_rows(DATA_DIRECTORY / CORPUS), size):
                file.write(orjson.dumps(row | {"id": f"copy-{number}"}) + b"\n")
        with start_command("ingest", copies, "--corpus", CORPUS, "--db", db.store.name) as ingest:
            while len(db.sql("SELECT name FROM documents")) == size:
                if ingest.poll() is not None:
                    raise RuntimeError(ingest.stderr.read())
                time.sleep(0.2)
            for page in list(PAGES.values())[len(results) :]:
                times = []
                while len(times) < REQUEST_COUNT and ingest.poll() is None:
                    times.append(measure_page(page))
                if not times:
                    break
                results.append(summarise_times(times))
    return results


def main():
    with open_ingested_corpus(CORPUS) as (db, corpus):
        run = analysis.keywords(corpus, **PERIODS).attrs["run_id"]
        analysis.glossary(corpus, **PERIODS)
        page_arguments = iter_page_arguments(corpus)
        with start_command("serve", "--port", 0, "--no-token", "--db", db.store.name) as server:
            url = re.search(r"http://[\d.:]+", server.stderr.readline())[0]

            def measure_page(page):
                return time_page(url + page.format(run=run, **next(page_arguments)))

            first = [measure_page(page) for page in PAGES.values()]
            print_table(["first visit", "answers, ms", "complete, ms"], label_rows(first))
            headings = "median answer, ms", "slowest answer, ms", "median complete, ms"
            idle = [
                summarise_times([measure_page(page) for _ in range(REQUEST_COUNT)])
                for page in PAGES.values()
            ]
            print_table(["later visits", *headings], label_rows(idle))
            print_table(
                ["during an ingest", *headings], label_rows(measure_during_ingest(db, measure_page))
            )


def label_rows(results):
    return [[name, *values] for name, values in zip(PAGES, results, strict=True)]


if __name__ == "__main__":
    main()
