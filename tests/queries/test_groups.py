import pandas as pd
import pytest
from support.corpora import make_corpus
from support.known_tokens import generate_known_documents, ingest_shuffled

from corpusdb import CorpusError
from corpusdb.plots.charts import plot_freq
from corpusdb.plots.commands import plot_top
from corpusdb.progress import emit_notice, record_notices
from corpusdb.query import groups
from corpusdb.query.groups import compute_by_group, iter_groups
from corpusdb.query.top import list_top_terms

DOCUMENTS = [
    {"id": "a", "date": 1950, "text": "bir", "tags": ["y", "x", "y"], "volume": "10"},
    {"id": "b", "date": 1961, "text": "iki iki", "tags": ["y"], "volume": "9"},
    {"id": "c", "date": 1962, "text": "üç üç üç", "tags": None, "volume": "9"},
    {"id": "d", "date": 1963, "text": "42", "tags": ["z"], "volume": "9"},
]


def list_groups(corpus, key, period=None, where=None):
    with corpus.read(period, where) as selection:
        return [(value, group.token_count) for value, group in iter_groups(selection, key)]


def make_numbered_groups(db, count):
    rows = [
        {"date": year, "text": "su " * number + f"w{number}", "kind": f"k{number:02}"}
        for number in range(1, count + 1)
        for year in (1950, 1960)
    ]
    return make_corpus(db, rows, stemmer="none")


def test_each_group_has_the_result_of_its_condition(db):
    corpus = ingest_shuffled(db, generate_known_documents())
    with corpus.read("1931-1970", "year!=1944") as selection:
        table = compute_by_group(selection, "Kind", lambda g: list_top_terms(g, "word", 2, 1, 7))
    assert table.columns[0] == "group"
    assert table["group"].tolist() == ["law"] * 7 + ["news"] * 7
    for value, rows in table.groupby("group"):
        where = ["year!=1944", f"kind={value}"]
        expected = corpus.top(ngram=2, limit=7, period="1931-1970", where=where)
        pd.testing.assert_frame_equal(rows.drop(columns="group").reset_index(drop=True), expected)


def test_lists_missing_values_and_empty_groups_are_reported(sqlite_db):
    corpus = make_corpus(sqlite_db, DOCUMENTS, stemmer="none")
    with record_notices() as notices:
        assert list_groups(corpus, "tags") == [("x", 1), ("y", 3)]
    missing, shared, empty = notices
    assert "having no tags: 1 of 4" in missing
    assert shared.endswith("the group of each: 1 of 4.")
    assert empty.endswith("no words: 1.")
    with record_notices() as notices:
        assert list_groups(corpus, "volume") == [("9", 5), ("10", 1)]
        assert list_groups(corpus, "decade", where="volume=9") == [("1960", 5)]
        assert list_groups(corpus, "tags", period=1961) == [("y", 2)]
    assert not notices


def test_a_key_without_values_or_with_too_many_is_an_error(sqlite_db, monkeypatch):
    corpus = make_corpus(sqlite_db, DOCUMENTS, stemmer="none")
    with pytest.raises(CorpusError, match="Did you mean 'tags'"):
        list_groups(corpus, "tag")
    with pytest.raises(CorpusError, match="in c in 1962 has a value of 'tags'"):
        list_groups(corpus, "tags", period=1962)
    monkeypatch.setattr(groups, "MAX_GROUP_COUNT", 2)
    with pytest.raises(CorpusError, match="'name' has 3 values"):
        list_groups(corpus, "name")
    assert len(list_groups(corpus, "name", period="1960s")) == 2


def test_notices_are_limited_and_attrs_and_dtypes_are_kept(sqlite_db):
    def describe_group(group):
        emit_notice(f"In {group}.")
        emit_notice("In every group.")
        table = pd.DataFrame({"count": [group.token_count] * (group.token_count > 4)})
        table.attrs["unanswered"] = ["x"]
        return table

    with make_numbered_groups(sqlite_db, 9).read() as selection, record_notices() as notices:
        table = compute_by_group(selection, "kind", describe_group)
        assert "group" not in compute_by_group(selection, None, lambda group: group.documents)
    assert (table.attrs["unanswered"], table["count"].dtype) == (["x"], "int64")
    assert table.iloc[0].tolist() == ["k02", 6]
    assert (len(notices), notices.count("In every group.")) == (7, 1)
    assert notices[-1].endswith(": 4.")


def test_figures_draw_the_largest_groups_separately(sqlite_db):
    corpus = make_numbered_groups(sqlite_db, 14)
    names = [f"k{number:02}" for number in range(1, 15)]

    def concatenate_groups(function, *terms):
        tables = [function(*terms, where={"kind": name}).assign(group=name) for name in names]
        return pd.concat(tables, ignore_index=True)

    figure = plot_freq(concatenate_groups(corpus.freq, "su", "w14"))
    assert [text.get_text() for text in figure.legends[0].texts] == names[-8:]
    assert "of 14 groups" in figure.legends[0].get_title().get_text()
    assert [axes.get_title("left") for axes in figure.axes] == ["su", "w14"]
    rates = [line.get_ydata()[0] for line in figure.axes[0].lines]
    assert rates == pytest.approx([1e6 * number / (number + 1) for number in range(7, 15)])

    figure = plot_top(concatenate_groups(corpus.top))
    assert [axes.get_title("left") for axes in figure.axes] == names[-12:]
    assert [label.get_text() for label in figure.axes[0].get_yticklabels()] == ["su", "w3"]
