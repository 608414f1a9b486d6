import datetime
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpusdb.errors import CorpusError, UsageError
from corpusdb.languages.reading import get_conventions
from corpusdb.readers.metadata.dates import DateParser
from corpusdb.readers.metadata.name_dates import NameDateParser

TURKISH = DateParser(get_conventions("tr"))
RUMI = DateParser(get_conventions("tr"), "rumi")
deterministic = settings(derandomize=True, max_examples=500, deadline=None, database=None)


@pytest.mark.parametrize(
    ("iso", "spellings"),
    {
        "1453-05-29": ["1453-05-29", "29 MAYIS 1453", "May 29th, 1453"],
        "1935": ["1935", 1935, 1935.0, "1935.0", "1935,0", " 1935 ", "c. 1935", "[1935?]", "1,935"],
        "1930": ["1930s", "1930-00-00"],
        "1950": ["03/04/1950", "03-04-1950"],
        "1950-04-03": ["03.04.1950", "3. 4. 1950", "1950/4/3"],
        "1926-02": ["1926-02", "02/1926", "Şubat 1926", "Feb. 1926", "192602"],
        "1926-02-17": [
            "17.02.1926", "17 Şubat 1926", "17 SUBAT 1926 Çarşamba", "Feb 17, 1926", "17-Feb-1926",
            "2/17/1926", "17/02/1926", 19260217, "17.II.1926", "the 17th of February, 1926",
            "1926-02-17T23:30:00-05:00", "1926-02-17 00:30:00.123+0300", "2/17/1926 11:30 PM",
            "Wed, 17 Feb 1926 23:30:00 GMT", "Wed Feb 17 20:19:24 +0000 1926", "１９２６-02-17",
            datetime.date(1926, 2, 17), datetime.datetime(1926, 2, 17, 23), -1384473600000,
        ],
        "1934-10-29": ["29 Teşrin-i evvel 1934", "29 Birinci Teşrin 1934"],
        "2017-07-14": [1500000000, "1500000000000"],
    }.items(),
)  # fmt: skip
def test_date_formats(iso, spellings):
    assert [TURKISH.parse_date(spelling) for spelling in spellings] == [iso] * len(spellings)


@pytest.mark.parametrize(
    ("raw_date", "cause"),
    [
        ("17.02.26", "ambiguous"),
        ("17 Feb 26", "ambiguous"),
        ("1914-1918", "1914 and 1918"),
        ("1914-01-01 - 1918-01-01", "1914 and 1918"),
        ("1914-18", "not a date"),
        ("31.02.1926", "not a date"),
        ("1926-17-02", "not a date"),
        ("before 1926", "not a date"),
        ("-1926", "not a date"),
        ("0000", "not a date"),
        ("9545", "day number"),
        ("18346", "day number"),
        ("16 Mart 1336", r"Rumi date \(1920\): give --calendar"),
    ],
)
def test_errors_include_the_value_and_the_cause(raw_date, cause):
    with pytest.raises(CorpusError, match=f"'{raw_date}'.*{cause}"):
        TURKISH.parse_date(raw_date)


@pytest.mark.parametrize("empty", [None, "", " ", float("nan"), "NA", "n.d."])
def test_empty_value_parses_to_none(empty):
    assert TURKISH.parse_date(empty) is None


@pytest.mark.parametrize(
    ("rumi", "gregorian"),
    [
        ("16 Mart 1336", "1920-03-16"),  # the occupation of Istanbul
        ("29 Teşrinievvel 1339", "1923-10-29"),  # the Republic
        ("20 Kânunusani 1337", "1921-01-20"),  # the constitution
        ("31 Mart 1325", "1909-04-13"),  # the 31 March incident
        ("10 Kânunusani 1328", "1913-01-23"),  # the raid on the Porte
        ("11 Kânunuevvel 1292", "1876-12-23"),  # the first constitution
        ("15 Şubat 1332", "1917-02-28"),  # the last Julian day
        ("1 Mart 1333", "1917-03-01"),
        ("29 Şubat 1315", "1900-03-13"),  # a leap day that only the Julian calendar has
        ("1336", "1920"),
        ("1926-02-17", "1926-02-17"),
    ],
)
def test_rumi_dates(rumi, gregorian):
    assert RUMI.parse_date(rumi) == gregorian


def test_rumi_calendar_check_applies_only_to_turkish():
    assert DateParser(get_conventions("tr"), "gregorian").parse_date("1336") == "1336"
    assert DateParser(get_conventions("en")).parse_date("1336") == "1336"
    with pytest.raises(UsageError, match="rumi, gregorian"):
        DateParser(get_conventions("tr"), "hijri")


@pytest.mark.parametrize(
    ("language", "raw_date"),
    [
        ("de", "1. März 1926"),
        ("nl", "1 maart 1926"),
        ("fr", "1er mars 1926"),
        ("ru", "1 марта 1926 г."),
    ],
)
def test_months_of_other_languages(language, raw_date):
    assert DateParser(get_conventions(language)).parse_date(raw_date) == "1926-03-01"


@deterministic
@given(
    st.dates(datetime.date(1400, 1, 1), datetime.date(2099, 12, 31)),
    st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%d %B %Y", "%a %b %d, %Y", "%Y%m%d", "%c"]),
)
def test_formatted_dates_round_trip(day, pattern):
    assert TURKISH.parse_date(day.strftime(pattern)) == day.isoformat()


PIECES = st.sampled_from(
    [*"0123456789-./:, T+_s²٣", "1926", "1336", "1315", "00", "02", "31", "Şubat", "feb", "xi"]
)


@deterministic
@given(st.one_of(st.text(), st.lists(PIECES, max_size=8).map("".join), st.integers(), st.floats()))
def test_any_value_gives_a_valid_date_or_a_corpus_error(value):
    for parse in (
        TURKISH.parse_date,
        RUMI.parse_date,
        lambda name: NameDateParser(RUMI).find_date([str(name)]),
    ):
        try:
            date = parse(value)
        except CorpusError:
            continue
        if date is not None:
            assert re.fullmatch(r"\d{4}(-\d\d){0,2}", date, re.ASCII)
            assert datetime.date.fromisoformat((date + "-01-01")[:10]).year <= 2099
