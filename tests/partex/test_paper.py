"""The values that Altintas, Can and Patton report, refitted from their tables."""

import io

import pandas as pd
import pytest

from corpusdb.analysis.partex.models import fit_anovas, fit_regressions
from corpusdb.analysis.partex.paired import compare_markers

# Tables 5, 6 and 9.
COLUMNS = [
    "work",
    "version",
    "word_types",
    "word_tokens",
    "word_ttr",
    "stem_types",
    "stem_ttr",
    "token_length",
    "token_stem_length",
    "token_suffix_length",
    "type_length",
    "type_stem_length",
    "type_suffix_length",
]
TEXTS = """\
BG old 4966 12511 39.69 1914 15.3 5.96 3.95 2.01 7.85 5.82 2.03
BG new 5305 13845 38.32 1631 11.78 6.04 3.78 2.26 8.01 5.39 2.62
D old 4607 9907 46.5 1634 16.5 6.2 3.88 2.32 8.0 5.31 2.69
D new 4617 9609 48.05 1537 16.0 6.32 3.82 2.5 8.08 5.16 2.92
DM old 13065 36398 35.9 4983 13.7 6.01 4.19 1.82 7.88 6.32 1.56
DM new 12077 33007 36.59 3857 11.69 6.07 4.09 1.98 7.97 5.8 2.17
H old 9411 25668 36.66 3709 14.46 5.96 4.24 1.72 7.85 6.53 1.32
H new 8571 25121 34.12 2728 10.87 5.73 3.92 1.81 7.72 5.55 2.17
M old 5946 14754 40.3 2067 14.02 5.84 3.95 1.89 7.6 5.31 2.29
M new 5630 14352 39.23 1704 11.88 5.91 3.88 2.03 7.71 5.07 2.64
UK old 4223 11911 35.46 1529 12.84 5.83 3.86 1.97 7.84 5.44 2.4
UK new 5062 12843 39.42 1490 11.61 6.11 3.76 2.35 8.01 5.2 2.81
YK old 5146 12526 41.08 2160 17.25 5.88 4.08 1.8 7.6 5.71 1.89
YK new 4587 12058 38.04 1661 13.78 5.62 3.82 1.8 7.31 5.08 2.23
"""
# Tables A2 and A3, lengths 1 to 12.
ODDS_RATIOS = """\
stem token BG 0.947 1.058 1.045 1.021 1.013 0.92 0.783 0.887 0.765 0.61 0.294 0.851
stem token D 0.924 1.026 1.025 1.054 1.008 0.887 0.96 0.958 0.525 1 1.191 0.239
stem token DM 0.924 0.968 1.006 1.094 1.045 0.999 0.981 0.95 0.657 0.585 0.537 0.464
stem token H 0.993 1.091 1.04 1.246 0.978 0.943 0.978 0.851 0.835 0.583 0.892 0.749
stem token M 0.826 1.002 1.067 1.011 1.005 0.979 0.94 0.807 0.872 0.71 0.838 0.377
stem token UK 0.869 0.883 1.135 1.123 0.986 0.781 0.829 0.744 0.749 0.741 0.549 0.814
stem token YK 1.005 1.036 1.153 1.035 0.889 0.92 0.937 0.774 0.754 0.95 0.809 0.72
stem type BG 1.123 1.131 1.035 1.037 0.981 0.825 0.756 0.494 0.633 0.47 0.284 0.813
stem type D 0.839 1.196 1.057 1.254 1.04 0.909 0.931 0.973 0.455 0.963 1.191 0.239
stem type DM 0.695 0.796 0.955 1.161 1.031 0.975 0.919 0.792 0.571 0.461 0.381 0.358
stem type H 0.754 1.064 1.066 1.124 1.028 0.802 0.809 0.339 0.366 0.52 0.492 0.3
stem type M 0.399 0.933 1.05 0.937 0.934 0.849 0.705 0.679 0.79 0.672 0.838 0.374
stem type UK 0.1 1.05 1.676 1.194 1.089 0.53 0.834 0.568 0.52 0.792 0.556 0.835
stem type YK 0.598 0.941 1.083 1.045 0.889 0.751 0.751 0.493 0.557 0.572 0.604 0.553
word token BG 0.941 1.081 1.045 0.998 0.955 0.934 1.081 0.995 1.023 1.042 1.048 1.107
word token D 0.905 0.989 0.977 1.003 0.924 1.032 1.004 0.928 1.027 1.064 1.255 1.124
word token DM 0.964 0.95 0.994 1.021 1.031 0.975 1.014 1.018 1.004 1.011 0.995 1.048
word token H 1.004 1.206 0.926 1.134 0.981 1.009 1.012 0.922 0.905 0.909 0.999 0.927
word token M 0.773 1.011 1.011 0.993 1.009 1.003 1.005 0.976 1.008 1.018 1.103 1.013
word token UK 0.879 0.703 0.977 1.001 0.95 0.995 1.077 1.142 1.078 1.086 1.422 1.129
word token YK 1.009 1.068 1.109 1.044 0.986 0.999 1.086 0.87 0.947 0.962 0.819 0.852
word type BG 0.943 1.308 0.983 0.98 0.931 0.931 1.011 0.992 1.025 1.06 1.066 1.104
word type D 0.937 0.988 1.041 1.048 0.95 1.068 1.042 0.94 1.031 1.055 1.188 1.139
word type DM 0.715 0.93 0.915 1.029 1.037 0.978 1.034 1.042 1 1.023 0.993 1.052
word type H 0.935 1.389 1.094 1.045 1.028 1.02 1.009 0.906 0.915 0.887 0.994 0.895
word type M 0.547 0.92 0.993 0.94 0.977 0.98 0.971 0.985 1.016 1.01 1.111 1.013
word type UK 0.54 0.71 1.13 1.041 1.06 1.041 1.122 1.142 1.221 1.288 1.375 1.178
word type YK 0.835 0.916 1.175 1.07 1.01 0.973 1.113 0.914 0.923 0.96 0.784 0.838
"""
AUTHORS = {
    "BG": "Dostoyevsky",
    "D": "Montaigne",
    "DM": "Daudet",
    "UK": "Dostoyevsky",
    "H": "Shakespeare",
    "M": "Shakespeare",
    "YK": "Shakespeare",
}


def approx_rounded(value):
    """Return a matcher for any number that rounds to the decimal string `value`."""
    return pytest.approx(float(value), abs=0.5001 * 10 ** -len(value.partition(".")[2]))


@pytest.fixture(scope="module")
def markers():
    return compare_markers(pd.read_csv(io.StringIO(TEXTS), sep=" ", names=COLUMNS)).set_index(
        "marker"
    )


@pytest.fixture(scope="module")
def odds_ratios():
    keys = ["measure", "unit", "work"]
    wide = pd.read_csv(io.StringIO(ODDS_RATIOS), sep=" ", names=[*keys, *range(1, 13)])
    long = wide.melt(keys, var_name="length", value_name="odds_ratio").astype({"length": int})
    return long.assign(author=long["work"].map(AUTHORS))


@pytest.mark.parametrize(
    ("marker", "old", "new", "anova", "paired"),
    [
        ("stem_ttr", "14.867", "12.516", "0.022", "0.0023"),
        ("type_suffix_length", "2.026", "2.509", "0.046", "0.0009"),
    ],
)
def test_one_way_anovas_and_their_paired_tests(markers, marker, old, new, anova, paired):
    actual = markers.loc[marker, ["old_mean", "new_mean", "anova_p_value", "p_value"]]
    assert actual.tolist() == list(map(approx_rounded, (old, new, anova, paired)))


def test_token_counts_and_token_suffixes_did_not_change(markers):
    assert markers.loc["word_tokens", "p_value"] == approx_rounded("0.505")
    suffixes = markers.loc["token_suffix_length"]
    assert [suffixes.old_mean, suffixes.new_mean] == [
        approx_rounded("1.933"),
        approx_rounded("2.104"),
    ]
    assert suffixes.anova_p_value > 0.05


@pytest.mark.parametrize(
    "line",
    [
        "token Daudet -0.029 0.005 10 5.91 0.0354 0.371",
        "token Dostoyevsky -0.123 0.022 22 15.14 0.0008 0.408",
        "token Montaigne -0.104 0.018 10 11.19 0.0074 0.528",
        "token Shakespeare 0.033 -0.007 34 3.11 0.0867 0.084",  # misprinted as -0.033
        "type Daudet -0.152 0.019 10 7.43 0.0213 0.426",
        "type Dostoyevsky -0.167 0.031 22 9.84 0.0048 0.309",
        "type Montaigne -0.053 0.013 10 7.35 0.0219 0.424",  # -0.05298 is printed as -0.052
        "type Shakespeare -0.030 -0.001 34 0.01 0.9077 0.0004",
    ],
)
def test_tables_7_and_8(odds_ratios, line):
    unit, author, *values = line.split()
    actual = fit_regressions(odds_ratios).set_index(["measure", "unit", "author"])
    columns = ["intercept", "slope", "residual_df", "f", "p_value", "r_squared"]
    assert actual.loc[("word", unit, author), columns].tolist() == list(map(approx_rounded, values))


@pytest.mark.parametrize(
    ("unit", "f", "p_values"),
    [
        ("token", "11.03 4.51 8.70", "0.0014 0.0058 0.0000"),  # "P < 0.0001"
        ("type", "10.59 1.33 3.17", "0.0017 0.2707 0.0292"),  # 3.17 is misprinted as 0.0292
    ],
)
def test_anova_of_length_and_author(odds_ratios, unit, f, p_values):
    actual = fit_anovas(odds_ratios).query("measure == 'word' and unit == @unit")
    assert actual["effect"].tolist() == ["length", "author", "interaction"]
    assert actual["f"].tolist() == list(map(approx_rounded, f.split()))
    assert actual["p_value"].tolist() == list(map(approx_rounded, p_values.split()))
    assert actual["df"].tolist() == [1, 3, 3]
    assert set(actual["residual_df"]) == {76}  # misprinted as 83


@pytest.mark.parametrize(
    ("unit", "values"),
    [
        ("token", "-0.129 0.08928 -0.01208 2 53 22.99 0.4645"),  # misprinted as -0.1208
        ("type", "-0.850 0.4353 -0.05031 2 53 13.27 0.3336"),
    ],
)
def test_quadratic_stem_model(odds_ratios, unit, values):
    ((_, actual),) = (
        fit_regressions(odds_ratios).query("measure == 'stem' and unit == @unit").iterrows()
    )
    columns = ["intercept", "slope", "quadratic", "df", "residual_df", "f", "r_squared"]
    assert actual[columns].tolist() == list(map(approx_rounded, values.split()))
    assert actual["p_value"] < 0.0001


def test_stem_lengths_have_no_author_effect(odds_ratios):
    actual = fit_anovas(odds_ratios).query("measure == 'stem' and effect != 'length'")
    assert len(actual) == 4
    assert (actual["p_value"] > 0.05).all()
