import datetime
import operator
import random

import lxml.html
import pytest
from support.corpora import make_corpus

from corpusdb import CorpusError, analysis, connect
from corpusdb.errors import UsageError
from corpusdb.progress import record_notices
from corpusdb.query.filters import emit_condition_notices, parse_where, where_options
from corpusdb.web.app import create_app

OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
FIELDS = {
    "a": {"date": "1949-12-31", "pages": "9", "tags": ["x", "y"], "held": "3 Mart 1926"},
    "b": {"date": "1950", "pages": "10", "tags": ["y"], "held": "1926", "note": "a<b"},
    "c": {"date": "1950-06", "pages": " 1e2", "held": "1927-01-01T10:30:00", "note": "x!=~y>"},
    "d": {"date": "1950-06-15", "pages": "n/a", "tags": ["Çağ"], "sizes": [1, 10]},
    "e": {"date": "1961-01-01", "age>65": "yes", "sizes": [4], "serial": 2**60 + 1},
}


def make_documents(db, fields=FIELDS):
    rows = [{"id": name, "text": name, **values} for name, values in fields.items()]
    return make_corpus(db, rows, stemmer="none")


def select_names(corpus, where):
    with corpus.read(None, where) as selection:
        return "".join(sorted(selection.documents["name"]))


def read_notices(corpus, where):
    with corpus.read() as selection, record_notices() as notices:
        emit_condition_notices(parse_where(where), selection.get_field)
    return notices


def test_each_operator_selects_the_expected_documents(db):
    corpus = make_documents(db)
    for where, expected in (
        ("date>=1950", "bcde"),
        ("date>1950", "e"),
        ("date <= 1950", "abcd"),
        ("date<1950", "a"),
        ("date<=1950s", "abcd"),
        ("date>1940'lar", "bcde"),
        ("date>=1950-06", "cde"),
        ("date>=1950-06-15", "de"),
        ("date>=15.6.1950", "de"),
        ("date>=15 Haziran 1950", "de"),
        ("date>=19500615", "de"),
        ("date<June 16, 1950", "ad"),
        ("date<9999-12-31", "abcde"),
        (["date>=1950-01-01", "date<=1950-12-31"], "bcd"),
        (["year>1949", "year>1950"], "e"),
        ("decade<1950", "a"),
        ("pages>9", "bc"),
        ("pages<=9.5", "a"),
        ("pages>-1", "abc"),
        ("pages<1000", "abc"),
        ("held<=1926", "ab"),
        ("held>=1926-03-04", "c"),
        ("sizes>5", "d"),
        ("sizes<5", "de"),
        ("tags!=x", "bcde"),
        (["tags!=x", "tags!=Çağ"], "bce"),
        ("tags!=", "abd"),
        (["tags=x", "tags=Çağ", "year>1949"], "d"),
        ("tags~^[xy]$", "ab"),
        ("tags~(?i)ça", "d"),
        ("tags~.*", "abd"),
        ("date~-06", "cd"),
        ("note=a<b", "b"),
        ("note=x!=~y>", "c"),
        ("note!=a<b", "acde"),
        ("note~!=", "c"),
        (r"age\>65=yes", "e"),
        ({"age>65": "yes"}, "e"),
    ):
        assert select_names(corpus, where) == expected, where


def test_large_integers_are_compared_exactly(sqlite_db):
    fields = {
        name: {"date": 1950, "serial": str(2**60 + index)} for index, name in enumerate("abc")
    }
    assert select_names(make_documents(sqlite_db, fields), f"serial>{2**60}") == "bc"


def test_one_date_does_not_make_a_key_of_numbers_a_key_of_dates(sqlite_db):
    sizes = {"a": "12", "b": "300", "c": "25000", "d": "1950-06"}
    fields = {name: {"date": 1950, "size": size} for name, size in sizes.items()}
    assert select_names(make_documents(sqlite_db, fields), "size<2000") == "ab"


def test_dates_of_any_precision_equal_a_comparison_of_all_their_days(sqlite_db):
    rng = random.Random(0)
    days = [str(datetime.date(1951, 1, 1) + datetime.timedelta(offset)) for offset in range(1096)]

    def generate_date():
        return rng.choice(days[::5])[: rng.choice([4, 7, 10])]

    dates = {chr(0x4E00 + index): generate_date() for index in range(60)}
    corpus = make_documents(sqlite_db, {name: {"date": date} for name, date in dates.items()})
    for bound in [*list(dates.values())[:15], "1952-02-29", "1952-02"]:
        for symbol, compare in OPERATORS.items():
            expected = [
                name
                for name, date in dates.items()
                if all(compare(day[: len(bound)], bound) for day in days if day.startswith(date))
            ]
            assert select_names(corpus, f"date{symbol}{bound}") == "".join(expected)


def test_documents_that_cannot_be_compared_are_reported(sqlite_db):
    corpus = make_documents(sqlite_db)
    (notice,) = read_notices(corpus, "date>=1950-06-15")
    assert notice.endswith("such as '1950': 2.")
    (notice,) = read_notices(corpus, "pages>9")
    assert notice.endswith("such as 'n/a': 1.")
    (notice,) = read_notices(corpus, r"tags~^\w+$")
    assert "only ASCII" in notice
    assert not read_notices(corpus, ["date>=1950", "sizes>5", "tags!=x", r"note~\w", "tags=y"])


@pytest.mark.parametrize(
    ("where", "error", "message"),
    [
        ("pages", UsageError, "key=value"),
        (">5", UsageError, "key=value"),
        ("pages>", UsageError, "write a number"),
        ("pages>ten", UsageError, "write a number"),
        ("pages>1,5", UsageError, "write a number"),
        ("date>50", UsageError, "a date such as"),
        ("date>1950-02-30", UsageError, "a date such as"),
        ("date>03/04/1950", UsageError, "a date such as"),
        ("tags~", UsageError, "regular expression"),
        ("tags~(?=x)", UsageError, "RE2"),
        ("tags~" + "x" * 6000, UsageError, "5,000 characters"),
        ("tags>5", CorpusError, "not numbers, but 'x', 'y'"),
        ("pages>1950-06", CorpusError, "not dates"),
        ("tags!=X", CorpusError, "Did you mean 'x'"),
        ("page>5", CorpusError, "Did you mean 'pages'"),
        ("year>2000", CorpusError, "no words in c with year>2000"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_invalid_condition_is_an_error(sqlite_db, where, error, message):
    with pytest.raises(error, match=message):
        make_documents(sqlite_db).top(where=where)


def test_formatted_conditions_parse_to_the_same_conditions():
    for where in (["b>=1", "a~x=y", "b<5", "a=<", "c!="], {"a<b": "1", "wow!": "=", "x=~": ""}):
        conditions = parse_where(where)
        assert parse_where(where_options(conditions)[::-1]) == conditions


def test_keywords_compares_a_comparison_with_the_rest_and_reuses_only_its_run(db):
    corpus = make_documents(db)
    run_ids = []
    for where, expected in (("pages>9", "bc"), ("pages>=9", "abc"), ("pages > 9", "bc")):
        table = analysis.keywords(corpus, target_where=where).set_index("term").sort_index()
        assert "".join(table.index[table["target_count"] > 0]) == expected
        assert (table["base_count"] + table["target_count"]).tolist() == [1] * 5
        run_ids.append(table.attrs["run_id"])
    assert run_ids[0] == run_ids[2] != run_ids[1]


def test_operators_work_in_a_terminal_a_plan_and_the_explorer(sqlite_db, tmp_path, cli):
    make_documents(sqlite_db)
    location = tmp_path / "corpus.db"
    options = "--where", "date>=1950-06", "--where", "tags!=Çağ", "--format", "json"
    assert [row["term"] for row in cli("top", "--db", location, *options).rows()] == ["c", "e"]

    step = 'command = "top"\nwhere = ["year>1949", "year<1961"]\noutput = "top.csv"'
    (tmp_path / "plan.toml").write_text(f'db = "corpus.db"\n[[step]]\n{step}\n')
    assert cli("run", tmp_path / "plan.toml").exit_code == 0
    assert [line[0] for line in (tmp_path / "top.csv").read_text().split()[1:]] == list("bcd")

    with connect(location, read_only=True) as database:
        client = create_app(database, render_timeout=120).test_client()
        page = lxml.html.fromstring(client.get("/corpus", query_string={"where": "year>1960"}).text)
    assert page.find_class("cloud")[0].text_content().split() == ["e"]
