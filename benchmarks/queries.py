"""Queries beside DuckDB and SQLite's FTS5, each with tables built for exactly these queries.

    python -m benchmarks.queries [CORPUS] [--language en] [--word peace] [--db FILE] [--no-peers]

CORPUS is a name in the data directory, or a path to JSON Lines files with id, date and text.
Times are the best of several on an open connection. "First call" empties corpusdb's own cache,
and analyses are computed and stored each time. The peers' word rules are simpler, so their
numbers of hits, printed below the table, differ a little.
"""

import argparse
import re
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb
import pandas as pd

import corpusdb
from benchmarks.harness import DATA_DIRECTORY, delete_all_runs, measure_best_time, print_table
from corpusdb import analysis
from corpusdb.database import Database
from corpusdb.store.cache import Cache

WORD = r"\pL[\pL\pM\pN]*(?:[''’][\pL\pM\pN]+)*"


class DuckDb:
    """Tokens twice, by word and by position, with each line's byte offsets precomputed."""

    def __init__(self, directory, files):
        self.connection = duckdb.connect(str(directory / "peer.duckdb"))
        self.connection.execute(
            """CREATE TABLE documents AS
            SELECT (row_number() OVER (ORDER BY date, id))::INTEGER AS document, id AS name,
                left(date, 4)::SMALLINT AS year, encode(text) AS text
            FROM read_json(?, columns = {id: 'VARCHAR', date: 'VARCHAR', text: 'VARCHAR'})
            ORDER BY document""",
            [[str(path) for path in files]],
        )
        self.connection.execute(
            rf"""CREATE TABLE pieces AS
            SELECT document, year, position, lower(spelling) AS word, stop,
                stop - strlen(spelling) AS start
            FROM (
                SELECT *, regexp_extract(piece, '\pL.*') AS spelling, (sum(strlen(piece))
                    OVER (PARTITION BY document ORDER BY position))::INTEGER AS stop
                FROM (
                    SELECT document, year, unnest(parts) AS piece,
                        generate_subscripts(parts, 1)::INTEGER AS position
                    FROM (SELECT *, regexp_extract_all(decode(text), '\PL*{WORD}') AS parts
                        FROM documents)));
            CREATE TABLE words AS
            SELECT (row_number() OVER (ORDER BY word))::INTEGER AS id, word, count(*) AS total
            FROM pieces GROUP BY word ORDER BY word;
            CREATE TABLE by_word AS
            SELECT id, document, position, start::INTEGER AS start, stop,
                lag(start, 8, 0) OVER token_order::INTEGER AS opening,
                coalesce(lead(stop, 8) OVER token_order, stop) AS closing
            FROM pieces JOIN words USING (word)
            WINDOW token_order AS (PARTITION BY document ORDER BY position) ORDER BY 1, 2, 3;
            CREATE TABLE by_position AS
            SELECT (document::BIGINT << 32) + position AS token_key, id FROM by_word ORDER BY 1;
            CREATE TABLE counts AS
            SELECT year // 10 * 10 AS decade, word, count(*) AS count,
                count(DISTINCT document) AS documents
            FROM pieces GROUP BY ALL ORDER BY decade, word;
            CREATE TABLE decades AS
            SELECT decade, sum(count)::BIGINT AS tokens FROM counts GROUP BY decade;
            CREATE UNIQUE INDEX by_document ON documents (document);
            DROP TABLE pieces; CHECKPOINT"""
        )

    def query_frame(self, query, *values):
        return self.connection.execute(query, values).df()

    def get_word_id(self, word):
        return self.connection.execute("SELECT id FROM words WHERE word = ?", [word]).fetchone()[0]

    def count_by_decade(self, word):
        return self.query_frame(
            """SELECT decade, count, count * 1e6 / tokens FROM counts JOIN decades USING (decade)
            WHERE word = ? ORDER BY decade""",
            word,
        )

    def list_top_words(self, decade):
        query = "SELECT word, count FROM counts WHERE decade = ? ORDER BY 2 DESC, 1 LIMIT 100"
        return self.query_frame(query, decade)

    def find_lines(self, word, limit):
        hits = f"FROM by_word WHERE id = {self.get_word_id(word)} ORDER BY document, position"
        hits += f" LIMIT {limit}" if limit else ""
        ids = self.connection.execute(f"SELECT DISTINCT document FROM ({hits})").fetchmany(100)
        # A short list of constants lets DuckDB use its index, and not read all the text.
        document_filter = (
            f"WHERE document IN {(*(row[0] for row in ids), 0)}" if len(ids) < 100 else ""
        )
        return self.query_frame(
            f"""SELECT name, year, decode(text[opening + 1:start]), decode(text[start + 1:stop]),
                decode(text[stop + 1:closing])
            FROM (FROM documents {document_filter}) JOIN ({hits}) USING (document)
            ORDER BY document, position"""
        )

    def find_collocates(self, word):
        return self.query_frame(
            """WITH near AS (
                SELECT (document::BIGINT << 32) + position
                    + unnest([-5, -4, -3, -2, -1, 1, 2, 3, 4, 5]) AS token_key
                FROM by_word WHERE id = $1),
            pairs AS (SELECT id, count(*) AS count FROM by_position JOIN near USING (token_key)
                GROUP BY id)
            SELECT word, count,
                14 + log2(2 * count / (total + (SELECT total FROM words WHERE id = $1))) AS log_dice
            FROM pairs JOIN words USING (id) ORDER BY log_dice DESC LIMIT 20""",
            self.get_word_id(word),
        )

    def compute_keywords(self, base, target):
        """Log-likelihood, log ratio and dispersion; no false discovery rate, and nothing stored."""
        return self.query_frame(
            """WITH sides AS (
                SELECT word, sum(if(decade = $1, count, 0))::DOUBLE AS a,
                    sum(if(decade = $2, count, 0))::DOUBLE AS b,
                    max(if(decade = $1, documents, 0)), max(if(decade = $2, documents, 0))
                FROM counts WHERE decade IN ($1, $2) GROUP BY word),
            sizes AS (
                SELECT max(if(decade = $1, tokens, 0)) AS c, max(if(decade = $2, tokens, 0)) AS d
                FROM decades)
            SELECT sides.*, log2(greatest(b, 0.5) / d / greatest(a, 0.5) * c),
                2 * (a * ln(greatest(a, 1) * (c + d) / (c * (a + b)))
                    + b * ln(greatest(b, 1) * (c + d) / (d * (a + b)))) AS score
            FROM sides, sizes ORDER BY score DESC LIMIT 50""",
            base,
            target,
        )


class Fts5:
    """Passages of 200 words in date order, so that `highlight` has little to read."""

    def __init__(self, directory, duck):
        self.connection = sqlite3.connect(directory / "peer.sqlite")
        self.connection.executescript(
            """PRAGMA cache_size = -65536;
            CREATE VIRTUAL TABLE passages USING fts5(
                text, name UNINDEXED, year UNINDEXED, tokenize = 'unicode61 remove_diacritics 0')"""
        )
        documents = duck.connection.execute("SELECT decode(text), name, year FROM documents")
        self.connection.executemany(
            "INSERT INTO passages VALUES (?, ?, ?)",
            (
                (passage, name, year)
                for text, name, year in iter(documents.fetchone, None)
                for passage in re.findall(r"(?:\S+\s*){1,200}", text)
            ),
        )
        self.connection.execute("INSERT INTO passages (passages) VALUES ('optimize')")
        self.connection.commit()

    def find_lines(self, word, limit):
        rows = self.connection.execute(
            """SELECT name, year, highlight(passages, 0, char(1), char(1)) FROM passages
            WHERE passages MATCH ? ORDER BY rowid LIMIT ?""",
            [f'"{word}"', limit or -1],
        )
        lines = []
        for name, year, text in rows:
            parts = text.split("\1")
            for index in range(1, len(parts), 2):
                lines.append(
                    (name, year, parts[index - 1][-50:], parts[index], parts[index + 1][:50])
                )
        return pd.DataFrame(lines[: limit or None])


def time_milliseconds(function, repeats=7, before=lambda: None):
    return function and 1000 * measure_best_time(function, repeats, before)


def compare_queries(db: Database, corpus, word, duck, fts):
    decades = db.sql("select decade from decades order by decade")["decade"].tolist()
    base, target = decades[len(decades) // 6], decades[-1 - len(decades) // 6]
    rare = db.sql(
        """select word from word_frequencies where decade = :decade and count = 3
        order by length(word) desc, word limit 1 offset 100""",
        {"decade": target},
    )["word"][0]

    def build_kwic_calls(term, limit):
        return [
            lambda: corpus.kwic(term, limit=limit),
            lambda: duck.find_lines(term, limit),
            lambda: fts.find_lines(term, limit),
        ]

    queries = {
        f"`{word}` by decade": [lambda: corpus.freq(word), lambda: duck.count_by_decade(word)],
        "top 100 of a decade": [
            lambda: corpus.top(period=f"{target}s", limit=100),
            lambda: duck.list_top_words(target),
        ],
        f"first 20 lines of `{word}` (ours with the total)": build_kwic_calls(word, 20),
        f"all lines of `{word}`": build_kwic_calls(word, 0),
        f"all lines of the rare `{rare}`": build_kwic_calls(rare, 0),
        f"collocates of `{word}`": [
            lambda: corpus.collocates(word),
            lambda: duck.find_collocates(word),
        ],
        "keywords of two decades (ours stored as a run)": [
            lambda: analysis.keywords(corpus, base=f"{base}s", target=f"{target}s"),
            lambda: duck.compute_keywords(base, target),
        ],
        "trends of the whole vocabulary": [lambda: analysis.trends(corpus)],
    }

    def reset_caches():
        delete_all_runs(db)
        db.store.cache = Cache()

    rows = []
    for label, (corpusdb_call, *peer_calls) in queries.items():
        cold = time_milliseconds(corpusdb_call, 2, reset_caches)
        warm = time_milliseconds(corpusdb_call, before=lambda: delete_all_runs(db))
        peers = [time_milliseconds(call) for call in peer_calls if duck]
        rows.append([label, cold, warm, *(*peers, None, None)[:2], peers and min(peers) / warm])
    header = ["ms", "corpusdb, first call", "corpusdb", "DuckDB", "FTS5", "times the faster peer"]
    print_table(header, rows)
    if duck:
        print(
            f"Lines of `{word}`:",
            *(f"{len(call()):,}" for call in build_kwic_calls(word, 0)),
            end="\n\n",
        )


def time_startup(location, word):
    def run(*arguments):
        command = [sys.executable, *arguments]
        return time_milliseconds(
            lambda: subprocess.run(command, check=True, capture_output=True), 5
        )

    total = run("-m", "corpusdb", "freq", word, "--db", str(location))
    imports = run("-c", "import click, pandas, pyarrow.compute, rich.cells, sqlalchemy, zstandard")
    header = ["ms", "whole command", "importing its libraries", "beyond that"]
    print_table(header, [[f"`corpusdb freq {word}`", total, imports, total - imports]])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", default="en-un")
    parser.add_argument("--language", help="default: the first two letters of CORPUS's name")
    parser.add_argument("--word", help="a common word; default: peace, or barış in Turkish")
    parser.add_argument("--db", help="a database that holds only this corpus, or is to hold it")
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()
    source = (
        Path(options.corpus) if Path(options.corpus).exists() else DATA_DIRECTORY / options.corpus
    )
    language = options.language or source.name[:2]
    word = options.word or ("barış" if language == "tr" else "peace")
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        location = options.db or directory / "corpus.db"
        with corpusdb.connect(location) as db:
            if db.sql("select 1 from decades").empty:
                db.ingest(source, corpus="benchmark", language=language)
            files = sorted(source.rglob("*.jsonl*")) or [source]
            duck = None if options.no_peers else DuckDb(directory, files)
            compare_queries(db, db.corpus(), word, duck, duck and Fts5(directory, duck))
        time_startup(location, word)


if __name__ == "__main__":
    main()
