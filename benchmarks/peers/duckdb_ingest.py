"""Text, token positions and per-decade counts in DuckDB; with `full`, our other counts too."""

import sys

import duckdb

database, directory, *full = sys.argv[1:]
rows = "read_json($1, columns = {id: 'VARCHAR', date: 'VARCHAR', text: 'VARCHAR'})"
files = [f"{directory}/*.jsonl*"]
with duckdb.connect(database) as connection:
    connection.execute("SET preserve_insertion_order = false; SET enable_progress_bar = false")
    connection.execute(f"CREATE TABLE documents AS FROM {rows}", files)
    # Reading the files again keeps both cores busy; a few thousand stored rows would use one.
    connection.execute(
        rf"""CREATE TABLE tokens AS
        SELECT id, year, unnest(range(len(words)))::INTEGER AS position, unnest(words) AS word
        FROM (
            SELECT id, left(date, 4)::SMALLINT AS year, regexp_extract_all(
                lower(text), '\pL[\pL\pM\pN]*(?:[''’][\pL\pM\pN]+)*') AS words
            FROM {rows})""",
        files,
    )
    if full:
        connection.execute(
            """CREATE TABLE postings AS
            SELECT word, id, year, count(*) AS count FROM tokens GROUP BY ALL;
            CREATE TABLE years AS SELECT year, word, sum(count)::BIGINT AS count,
                count(*) AS documents FROM postings GROUP BY ALL;
            CREATE TABLE decades AS SELECT year // 10 * 10, word, sum(count)::BIGINT,
                sum(documents)::BIGINT FROM years GROUP BY ALL"""
        )
    else:
        connection.execute(
            """CREATE TABLE decades AS
            SELECT year // 10 * 10, word, count(*) FROM tokens GROUP BY ALL"""
        )
