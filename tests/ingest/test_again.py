"""Ingesting a name or a file a second time."""

from functools import partial

import pytest
from support.analyses import read_stale_flags, run_count_analysis
from support.corpora import ingest_literals, query_rows, read_word_counts
from support.states import assert_consistent, read_state


@pytest.fixture
def ingest(db):
    yield partial(db.ingest, corpus="c", language="tr", stemmer="none")
    assert_consistent(db)


def count_outcomes(summary):
    counts = {name: getattr(summary, name) for name in ("added", "replaced", "unchanged")}
    counts |= {"corrected": len(summary.corrected), "failed": len(summary.failed)}
    return {name: count for name, count in counts.items() if count}


def list_names(db):
    return sorted(name for (name,) in query_rows(db, "SELECT name FROM documents"))


def test_unchanged_then_refused_then_replaced(db):
    corpus = ingest_literals(
        db, [("a", 1950, "su su"), ("b", 1960, "yol"), ("c", 1970, "yol")]
    ).corpus
    runs = [run_count_analysis(corpus, period).id for period in ("1950s", "1960s", "1970s")]
    before = read_state(db)
    assert count_outcomes(ingest_literals(db, [("a", 1950, "su su")])) == {"unchanged": 1}
    assert count_outcomes(ingest_literals(db, [("a", 1960, "ev")])) == {"failed": 1}
    assert read_state(db) == before
    assert not any(read_stale_flags(db).values())

    assert count_outcomes(ingest_literals(db, [("a", 1960, "ev")], replace=True)) == {"replaced": 1}
    assert read_word_counts(db) == {"ev": 1, "yol": 2}
    assert sorted(query_rows(db, "SELECT text FROM terms")) == [("ev",), ("yol",)]
    assert query_rows(db, "SELECT decade FROM decades ORDER BY 1") == [(1960,), (1970,)]
    assert read_stale_flags(db) == dict(zip(runs, [True, True, False], strict=True))


def test_another_date_or_metadata_is_a_correction(db):
    ingest_literals(db, [{"id": "a", "date": "1950", "text": "su", "kind": "law"}])
    summary = ingest_literals(db, [{"id": "a", "date": "1962-03", "text": "su", "kind": "law"}])
    assert "a: date 1950 -> 1962-03" in str(summary)
    assert query_rows(db, "SELECT decade, word, count FROM word_frequencies") == [(1960, "su", 1)]
    summary = ingest_literals(db, [{"id": "a", "date": "1962-03", "text": "su", "kind": "decree"}])
    assert count_outcomes(summary) == {"corrected": 1}
    assert read_state(db)["metadata"] == {("c", "a"): {"kind": "decree"}}
    assert_consistent(db)


def test_a_refusal_names_both_sources_and_both_options(db, ingest, write, tmp_path):
    write("old/1930.txt", "su")
    write("new/1930.txt", "ev")
    ingest("old/1930.txt")
    (failure,) = ingest("new/1930.txt").failed
    for part in (tmp_path / "old/1930.txt", tmp_path / "new/1930.txt", "`replace=", "`prefix`"):
        assert str(part) in str(failure)
    assert count_outcomes(ingest("new/1930.txt", prefix="new-")) == {"added": 1}
    assert count_outcomes(ingest("new/1930.txt", prefix="new-")) == {"unchanged": 1}
    assert list_names(db) == ["1930.txt", "new-1930.txt"]


def test_a_prefix_after_a_partial_refusal_duplicates_nothing(db, ingest, write):
    write("a.csv", "id,date,text\n1,1930,su\n")
    write("b.csv", "id,date,text\n1,1930,ev\n2,1930,yol\n")
    ingest("a.csv")
    assert count_outcomes(ingest("b.csv")) == {"added": 1, "failed": 1}
    assert count_outcomes(ingest("b.csv", prefix="b-")) == {"added": 1, "unchanged": 1}
    assert read_word_counts(db) == {"su": 1, "ev": 1, "yol": 1}


def test_an_omitted_prefix_duplicates_nothing(db, ingest, write):
    write("a.csv", "id,date,text\n1,1930,su\n")
    ingest("a.csv", prefix="a-")
    write("a.csv", "id,date,text\n1,1931,su\n")
    assert count_outcomes(ingest("a.csv")) == {"corrected": 1}
    assert query_rows(db, "SELECT name, date FROM documents") == [("a-1", "1931")]


def test_equal_file_names_in_two_directories_are_two_documents(db, ingest, write):
    for directory in ("1930", "1940"):
        write(f"{directory}/01.txt", "su")
        ingest(directory)
    assert query_rows(db, "SELECT name, year FROM documents ORDER BY 1") == [
        ("1930/01.txt", 1930),
        ("1940/01.txt", 1940),
    ]


@pytest.mark.parametrize(
    ("name", "text"), [("1930.txt", "su"), ("rows.csv", "date,text\n1930,su\n")]
)
def test_the_same_file_by_another_path(db, ingest, write, tmp_path, name, text):
    write(f"all/laws/{name}", text)
    (tmp_path / "link").symlink_to("all/laws")
    assert ingest("all/laws", f"all/laws/{name}").added == 1
    before = read_state(db)
    for path in ("all", f"all/laws/{name}", "link", "all/../all/laws/", tmp_path / "all"):
        assert count_outcomes(ingest(path)) == {"unchanged": 1}
    assert read_state(db) == before

    write(f"all/laws/{name}", text.replace("su", "ev"))
    assert count_outcomes(ingest("all")) == {"failed": 1}
    assert count_outcomes(ingest("all", replace=True)) == {"replaced": 1}
    assert read_word_counts(db) == {"ev": 1}


def test_a_stored_file_is_known_even_under_the_name_of_another(db, ingest, write):
    write("a/1930.txt", "su")
    write("b/1930.txt", "ev")
    ingest("a/1930.txt", "b")
    assert count_outcomes(ingest("b/1930.txt")) == {"unchanged": 1}


def test_a_file_whose_name_is_reused_is_not_lost(db, ingest, write):
    write("a/1930.txt", "su")
    write("b/1930.txt", "ev")
    ingest("a/1930.txt")
    ingest("a", "b/1930.txt", replace=True)
    assert read_word_counts(db) == {"su": 1, "ev": 1}


def test_equal_rows_are_different_documents(db, ingest, write):
    write("plain.csv", "date,text\n1930,su\n1930,su\n")
    write("named.csv", "id,date,text\n007,1930,nan\n7,1930,nan\nNA,1930,null\n")
    assert count_outcomes(ingest("plain.csv", "named.csv")) == {"added": 5}
    assert count_outcomes(ingest("plain.csv", "named.csv")) == {"unchanged": 5}
    assert read_word_counts(db) == {"su": 2, "nan": 2, "null": 1}
    assert list_names(db)[:3] == ["007", "7", "NA"]


def test_one_name_twice_in_one_ingest(db):
    summary = ingest_literals(
        db, [("a", 1930, "su"), ("a", 1930, "su"), ("a", 1930, "ev")], replace=True
    )
    assert count_outcomes(summary) == {"added": 1, "unchanged": 1, "failed": 1}
    assert read_word_counts(db) == {"su": 1}


def test_a_dry_run_lists_actions_and_stores_nothing(db):
    ingest_literals(db, [("kept", 1930, "su"), ("redated", 1930, "su"), ("changed", 1930, "su")])
    before = read_state(db)
    documents = [("kept", 1930, "su"), ("redated", 1940, "su"), ("changed", 1930, "ev")]
    preview = ingest_literals(db, [*documents, ("new", 1950, "bir iki")], dry_run=True).preview
    assert preview["action"].tolist() == ["keep", "correct", "refuse", "add"]
    assert preview["first_words"].iloc[-1] == "bir iki"
    ingest_literals(db, documents, corpus="other", dry_run=True)
    assert read_state(db) == before
    assert db.corpora() == ["c"]
