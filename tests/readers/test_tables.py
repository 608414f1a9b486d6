import datetime
import json

import openpyxl
import pandas as pd
import pytest

from corpusdb.errors import CorpusError
from corpusdb.languages import get_language
from corpusdb.readers import read_columns

ROWS = [
    {"id": "007", "date": "1926-02-17", "law_no": 743, "text": 'Işık; "su",\nekmek'},
    {"id": "7", "date": "1935", "law_no": None, "text": "nan"},
]
EXPECTED = [
    ("007", "1926-02-17", {"law_no": "743"}, 'Işık; "su",\nekmek'),
    ("7", "1935", {}, "nan"),
]
CELL = '"Işık; ""su"",\nekmek"'
CLEAN = f"id,date,law_no,text\n007,1926-02-17,743,{CELL}\n7,1935,,nan\n"


def summarize_documents(results):
    assert not results.failures
    return [
        (
            document.name,
            document.date,
            {key: str(value) for key, value in document.metadata.items()},
            document.text,
        )
        for document in results.documents
    ]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        f"\ufeffLaws, 1926\r\n\r\nID;Date;Law No;TEXT\r\n;;;\r\n007;17.02.1926;743;{CELL}\r\n"
        "\r\n7;1935.0;;nan",
        f"sep=|\nid|TARİH|LAW_NO|Metin|\n007|17 Şubat 1926|743|{CELL}|\n7|1935||nan|\n",
        f"Text\ntext\tid\tdate\tlaw_no\r{CELL}\t007\tFeb 17, 1926\t743\rnan\t7\t1935\r",
        f"id, date, law_no, text\n007, 1926-02-17, 743, {CELL}\n7, 1935, , nan\n",
        f",id,date,law_no,text\n0,007,1926-02-17,743,{CELL}\n1,7,1935,,nan\n",
        CLEAN.replace("7,1935", "id,date,law_no,text\n7,1935"),
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "a.tsv"])
def test_delimited_file_variants(read, write, name, content):
    assert summarize_documents(read(write(name, content))) == EXPECTED


@pytest.mark.parametrize(
    "content",
    [
        "\n\n".join(map(json.dumps, ROWS)),
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2),
        json.dumps({"version": 1, "documents": ROWS}, indent=2),
        json.dumps({row["id"]: {k: v for k, v in row.items() if k != "id"} for row in ROWS}),
        "\n".join(map(json.dumps, pd.DataFrame(ROWS).to_dict("records"))),  # 743.0 and NaN
        json.dumps(pd.DataFrame(ROWS).to_dict("list")),
        pd.DataFrame(ROWS).to_json(),
    ],
)
def test_json_layouts(read, write, content):
    assert summarize_documents(read(write("a.json", content))) == EXPECTED


def test_json_file_of_one_document_is_named_like_a_text(read, write):
    document = read(write("1950.json", '{"text": ["su", "ev"], "tags": {"a": [1.5]}}')).document
    assert (document.name, document.text) == ("1950.json", "su\nev")
    assert document.metadata == {"tags": {"a": [1.5]}}


def test_dataframes_and_parquet(read, tmp_path):
    frame = pd.DataFrame(ROWS)
    frame.iloc[[0, 1]].set_index("id").to_parquet(tmp_path / "a.parquet")
    for source in (frame, frame.set_index("id"), frame.convert_dtypes(), tmp_path / "a.parquet"):
        assert summarize_documents(read(source)) == EXPECTED


def test_timestamp_keeps_the_date_as_written(read, tmp_path):
    frame = pd.DataFrame({"text": "su", "date": pd.to_datetime(["1999-12-31 23:30-05:00", None])})
    frame.to_parquet(tmp_path / "a.parquet")
    for source in (frame, tmp_path / "a.parquet"):
        results = read(source)
        assert (results.get_column("date"), results.failures[0].line) == (["1999-12-31"], 2)


def test_workbook(read, tmp_path):
    book = openpyxl.Workbook()
    for row in (["column", "meaning"], ["text", "the law"], ["date", "when"]):
        book.active.append(row)
    sheet = book.create_sheet("Laws")
    for row in (
        [],
        [None, "Laws"],
        [None, "ID", "Date", "Law No", "Text"],
        [None, "007", datetime.date(1926, 2, 17), 743, ROWS[0]["text"]],
        [],
        [None, 7, 1935, None, "nan"],
    ):
        sheet.append(row)
    book.create_sheet("Empty")
    book.save(tmp_path / "a.xlsx")
    results = read(tmp_path / "a.xlsx")
    assert (summarize_documents(results), results.get_column("line")) == (EXPECTED, [4, 6])
    assert "'Sheet'" in results.skipped[0].reason


def test_merged_cell_applies_to_each_of_its_rows(read, tmp_path):
    book = openpyxl.Workbook()
    for row in (["year", "text"], [1930, "su"], [None, "ev"], [None, "dağ"]):
        book.active.append([None, *row])
    book.active.merge_cells("B2:B3")
    book.save(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx", date=1950).get_column("year") == [1930, 1930, 1950]


def test_rows_without_ids_get_distinct_stable_names(read, write):
    path = write("texts/a.csv", "date,text\n1950,su\nbad,su\n1950,su\n")
    assert read(path).get_column("name") == ["a.csv#1", "a.csv#3"]
    assert read(path).get_column("source") == read(path.parent).get_column("source")


def test_dataframes_without_ids_get_distinct_stable_names(read):
    def read_names(text, year):
        return read(pd.DataFrame({"text": [text, text], "year": year})).get_column("name")

    assert read_names("su", 1950) == read_names("su", 1950)
    assert len({*read_names("su", 1950), *read_names("su", 1960), *read_names("ev", 1950)}) == 6


def test_words_that_look_like_missing_values_stay_text(read, write):
    assert read(write("1950.csv", "text\nnan\nnull\nNA\n")).get_column("text") == [
        "nan",
        "null",
        "NA",
    ]


def test_thousands_of_empty_columns(read, write):
    padding = "," * 5000
    path = write("a.csv", f"date{padding},text{padding}\n1950{padding},su{padding}\n")
    assert (read(path).document.text, read(path).document.metadata) == ("su", {})


def test_labels_are_normalized(read, write):
    raw_value = " go\u0308c\u0327\u00a0yolu "
    path = write(
        "1950.csv",
        f"id,title,work,author,text\n{raw_value},{raw_value},{raw_value},x,{raw_value}\n",
    )
    document = read(path).document
    assert (document.name, document.title, document.text) == ("göç yolu", "göç yolu", raw_value)
    assert list(document.metadata.items()) == [("author", "x"), ("work", "göç yolu")]


def test_long_cell(read, write):
    assert (
        len(read(write("1950.csv", "text\n" + "ekmek " * 50_000)).document.text.split()) == 50_000
    )


def test_unquoted_tsv_keeps_its_quotes_and_its_rows(read, write):
    texts = ['"Su" dedi', '"Açık kalan', "ev", 'kapanan"', '"son']
    path = write("a.tsv", "date\ttext\n" + "".join(f"1950\t{text}\n" for text in texts))
    results = read(path)
    assert (results.get_column("text"), results.get_column("line")) == (texts, [2, 3, 4, 5, 6])


def test_invalid_rows_are_reported_and_valid_rows_read(read, write):
    content = 'date,text\n1950,"a\nb"\n17.02.26,su\n1950,su, ev\n1950\n1950,ev\n1950,"su\n1951,ev\n'
    results = read(write("a.csv", content))
    assert results.get_column("text") == ["a\nb", "ev"]
    causes = {4: "ambiguous", 5: "3 cells under a header of 2", 6: "no value", 8: "up to 9"}
    assert [failure.line for failure in results.failures] == list(causes)
    assert all(causes[failure.line] in failure.cause for failure in results.failures)


def test_invalid_json_lines_are_reported_and_valid_lines_read(read, write):
    lines = [
        '{"note": 1}',
        '{"text": "su"}',
        '{"text": ',
        "[1]",
        '{"text": null}',
        '{"text": "ev"}',
    ]
    results = read(write("1950.jsonl", "\n".join(lines)))
    assert results.get_column("text") == ["su", "ev"]
    assert [failure.line for failure in results.failures] == [1, 3, 4, 5]


def test_columns_can_be_named(read, write):
    path = write("a.csv", "No;Enacted;Wording;genre\n5;1950;su;speech\n")
    assert (
        "among 'No', 'Enacted', 'Wording', 'genre': name it with --text-column" in read(path).cause
    )
    document = read(path, id_column="no", date_column="enacted", text_column="wording").document
    assert (document.name, document.date, document.text) == ("5", "1950", "su")
    assert "--date-column" in read(path, text_column="wording", date_column="when", date=1960).cause


def test_file_without_the_text_column_fails_once(read, write):
    assert "no 'text' column among 'a'" in read(write("1950.jsonl", '{"a": 1}\n' * 500)).cause
    with pytest.raises(CorpusError, match="no 'text' column among 'a'"):
        read(pd.DataFrame({"a": [1]}))


def test_year_column_is_the_fallback_for_an_empty_date(read, write):
    path = write("a.csv", "year,date,text\n1950,1950-03-04,su\n1960,,ev\n")
    assert read(path).get_column("date") == ["1950-03-04", "1960"]


def test_table_without_rows_is_skipped(read, write):
    assert len(read(write("a.csv", "date,text\n"), write("b.jsonl")).skipped) == 2


def test_read_columns(write):
    turkish = get_language("tr")
    path = write("pairs.txt", "Pairs\n\nNew;OLD;note\nekmek; nan\n;;\nsu;ab;x\n")
    assert list(read_columns(path, ["old", "new"], turkish)) == [
        (4, ["nan", "ekmek"]),
        (6, ["ab", "su"]),
    ]
    with pytest.raises(CorpusError, match=r"pairs\.txt: no 'stem' column"):
        list(read_columns(path, ["old", "stem"], turkish))
