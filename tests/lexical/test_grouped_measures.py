import lxml.html
import numpy as np
import pandas as pd
import pytest
from support.corpora import generate_documents, make_corpus

from corpusdb import analysis
from corpusdb.analysis.lexical.plots import plot_richness


def make_tagged_corpus(db):
    """Every `long` document is also in `all`; the `short` ones are a third as long."""
    documents = [
        {**document, "tags": tags}
        for length, tags in ((300, ["long", "all"]), (100, ["short", "all"]))
        for document in generate_documents(20, seed=length, length=length, prefix=tags[0])
    ]
    return make_corpus(db, documents, stemmer="none")


@pytest.mark.parametrize("by", ["decade", "document"])
@pytest.mark.parametrize("name", ["richness", "lengths"])
def test_each_group_equals_its_condition_at_one_equal_size(db, name, by):
    corpus, measure = make_tagged_corpus(db), getattr(analysis, name)
    table = measure(corpus, by=by, group_by="tags")
    pd.testing.assert_frame_equal(measure(corpus, by=by, group_by="tags"), table)
    assert table.columns[0] == "group"
    assert table["group"].unique().tolist() == ["all", "long", "short"]
    (size,) = table["equal_size"].unique()
    assert size < measure(corpus, by=by, where="tags=long")["equal_size"][0]
    for value, rows in table.groupby("group"):
        expected = measure(corpus, by=by, where={"tags": value}, size=size)
        pd.testing.assert_frame_equal(rows.drop(columns="group").reset_index(drop=True), expected)


def test_figures_and_reports_show_the_groups(sqlite_db, tmp_path, cli):
    table = analysis.richness(make_tagged_corpus(sqlite_db), group_by="tags")
    figure = plot_richness(table)
    assert [text.get_text() for text in figure.legends[0].texts] == ["all", "long", "short"]
    for line, (_, rows) in zip(figure.axes[0].lines, table.groupby("group"), strict=True):
        np.testing.assert_array_equal(line.get_ydata(), rows["mattr"])

    database = "--db", tmp_path / "corpus.db"
    options = "--group-by", "tags", "--by", "document", "--plot", tmp_path / "lengths.png"
    assert cli("lengths", *database, *options).exit_code == 0
    assert cli("report", tmp_path / "report.html", *database).exit_code == 0
    page = lxml.html.parse(tmp_path / "report.html").getroot()
    assert "Richness of the vocabulary, by tags and decade" in page.text_content()
    assert len(page.xpath("//th[normalize-space()='group']")) == 2
