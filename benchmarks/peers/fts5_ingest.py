"""Text and a positional index in SQLite's FTS5, which has one writer and keeps no counts."""

import sqlite3
import sys

from benchmarks.peers.rows import read_rows

database, directory = sys.argv[1:]
connection = sqlite3.connect(database)
connection.executescript(
    """PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
    PRAGMA cache_size = -65536;
    CREATE VIRTUAL TABLE documents USING fts5(
        text, name UNINDEXED, date UNINDEXED, tokenize = 'unicode61 remove_diacritics 0');
    INSERT INTO documents (documents, rank) VALUES ('hashsize', 67108864)"""
)
connection.executemany(
    "INSERT INTO documents VALUES (?, ?, ?)",
    ((row["text"], row["id"], row["date"]) for row in read_rows(directory)),
)
connection.commit()
connection.close()
