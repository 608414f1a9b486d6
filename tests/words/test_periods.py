import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpusdb.errors import UsageError
from corpusdb.periods import Period, parse_step_years

YEARS = st.integers(0, 9999)


@pytest.mark.parametrize(
    ("value", "years"),
    [
        ("1930s", (1930, 1939)),
        (" 1930'S ", (1930, 1939)),
        ("1930'lar", (1930, 1939)),
        ("1900s", (1900, 1909)),
        (1950, (1950, 1950)),
        ("1920-1959", (1920, 1959)),
        ("1920 – 1959", (1920, 1959)),
        ("1920-59", (1920, 1959)),
        ("1920s-1950s", (1920, 1959)),
        ("1930'lu yıllar", (1930, 1939)),
    ],
)
def test_parse_accepts_each_notation(value, years):
    assert Period.from_value(value) == Period(*years)


@pytest.mark.parametrize(
    "value", ["", "30s", "1935s", "1959-1920", "2005-06", "1990-20", "19500", "-5", None]
)
def test_parse_error_includes_the_value(value):
    with pytest.raises(UsageError, match=repr(value)):
        Period.from_value(value)


@given(YEARS, YEARS)
def test_period_round_trips_through_str(year, other_year):
    for period in (Period(*sorted((year, other_year))), Period.get_decade(year)):
        assert Period.from_value(str(period)) == period


@given(st.text("0123456789s'-– l²٣\n", max_size=12) | st.text(max_size=8))
def test_any_text_gives_a_valid_value_or_a_usage_error(text):
    for parse, is_valid in (
        (Period.from_value, lambda period: 0 <= period.first <= period.last <= 9999),
        (parse_step_years, lambda step: 0 < step <= 9999),
    ):
        try:
            value = parse(text)
        except UsageError as error:
            assert repr(text) in str(error)
        else:
            assert is_valid(value)
