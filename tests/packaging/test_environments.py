"""Locales, hash seeds and start methods change nothing."""

import json
import os
import subprocess
import sys

from support.commands import CORPUSDB
from support.corpora import generate_documents, ingest_literals, write_json_lines
from support.states import read_state, read_state_at

UNGUARDED_SCRIPT = """
import multiprocessing, sys
multiprocessing.set_start_method("spawn", force=True)
import corpusdb
from corpusdb.workers import Workers

print("started")
with corpusdb.connect(sys.argv[1]) as db:
    db.ingest(sys.argv[2], corpus="c", language="tr")
print(list(Workers().map_tasks(abs, [-1, -2], processes=True)))
"""


def test_the_c_locale(location, tmp_path):
    for encoding in ("utf-8-sig", "utf-16", "cp1254"):
        (tmp_path / f"{encoding}.txt").write_text("ışık dağ", encoding)
    environment = {**os.environ, "LC_ALL": "C", "CORPUSDB_DB": location}
    settings = "--corpus", "ç", "--language", "tr", "--date", "1930", "--stemmer", "none"
    subprocess.run([*CORPUSDB, "ingest", tmp_path, *settings], env=environment, check=True)
    query = "SELECT corpus, word, count FROM word_frequencies WHERE word IN ('ışık', 'dağ')"
    output = subprocess.check_output([*CORPUSDB, "sql", query, "--format", "json"], env=environment)
    actual_rows = sorted(tuple(row.values()) for row in json.loads(output))
    assert actual_rows == [("ç", "dağ", 3), ("ç", "ışık", 3)]


def test_a_script_without_a_main_guard_in_another_order_and_hash_seed(sqlite_db, tmp_path):
    documents = generate_documents(20)
    ingest_literals(sqlite_db, documents)
    (tmp_path / "script.py").write_text(UNGUARDED_SCRIPT)
    write_json_lines(tmp_path / "lines.jsonl", documents[::-1])
    output = subprocess.check_output(
        [sys.executable, "script.py", "other.db", "lines.jsonl"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONHASHSEED": "12345"},
        text=True,
    )
    assert output == "started\n[1, 2]\n"
    assert read_state_at(tmp_path / "other.db") == read_state(sqlite_db)
