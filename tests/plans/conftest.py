import pytest
from support.corpora import generate_documents, write_json_lines

INGEST = """
corpus = "c"

[[step]]
command = "ingest"
paths = "texts"
language = "tr"
"""


@pytest.fixture
def study_directory(tmp_path, monkeypatch):
    """A study's directory, with texts of 1930-1979; the working directory is another one."""
    (tmp_path / "study/texts").mkdir(parents=True)
    write_json_lines(tmp_path / "study/texts/first.jsonl", generate_documents(40))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "study"


@pytest.fixture
def plan(study_directory):
    """`plan("command = ...", ...)` saves an ingest followed by those steps."""

    def save_plan(*steps, header=INGEST):
        text = header + "".join(f"\n[[step]]\n{step}\n" for step in steps)
        (study_directory / "study.toml").write_text(text, "utf-8")
        return study_directory / "study.toml"

    return save_plan
