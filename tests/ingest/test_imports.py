import subprocess
import sys

SCRIPT = """
import sys, corpusdb
corpusdb.connect("c.db").ingest("1930.txt", corpus="c", language="tr")
print(sorted({"pandas", "pyarrow", "sqlglot"} & sys.modules.keys()))
"""


def test_ingesting_text_does_not_import_slow_libraries(tmp_path):
    (tmp_path / "1930.txt").write_text("su ev belge")
    output = subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=tmp_path, text=True)
    assert output.strip() == "[]"
