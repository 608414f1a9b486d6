"""Log odds ratios against length: the ANOVAs, Tables 7 and 8, and the quadratic stem model."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.regression.linear_model import OLS

from corpusdb.arrays import Floats

# Longer words and stems are too rare (sections 6.2.2 and 6.3.2).
MAX_MODELLED_LENGTH = {"word": 12, "stem": 8}
NO_AUTHOR = "(no author)"
type Row = dict[str, object]


def fit_anovas(odds_ratios: pd.DataFrame) -> pd.DataFrame:
    """Return type III tests of length, author and their interaction; authors are sum-coded."""
    rows = []
    for series, points in _iter_series(odds_ratios):
        authors = pd.get_dummies(points["author"].fillna(NO_AUTHOR)).to_numpy(float)
        contrasts, length = authors[:, :-1] - authors[:, -1:], points[["length"]].to_numpy(float)
        effects = {"length": length, "author": contrasts, "interaction": contrasts * length}
        fit = _fit_ols(points, np.hstack(list(effects.values())))
        if fit is None or not contrasts.size:
            continue
        labels = np.repeat(["", *effects], [1, *(part.shape[1] for part in effects.values())])
        for effect in effects:
            test = fit.f_test(np.eye(len(labels))[labels == effect])
            row = {"effect": effect, "df": int(test.df_num), "residual_df": int(test.df_denom)}
            rows.append(series | row | {"f": float(test.fvalue), "p_value": float(test.pvalue)})
    return pd.DataFrame(rows)


def fit_regressions(odds_ratios: pd.DataFrame) -> pd.DataFrame:
    """Fit a line per author for words, and a parabola for stems. A null author means all."""
    rows = []
    for series, points in _iter_series(odds_ratios):
        groups, degree = [(None, points)], 2
        if series["measure"] == "word":
            degree = 1
            if points["author"].notna().any():
                groups = list(points.groupby(points["author"].fillna(NO_AUTHOR)))
        for author, group in groups:
            if fitted := _fit_polynomial(group, degree):
                rows.append(series | {"author": author} | fitted)
    return pd.DataFrame(rows)


def _fit_polynomial(points: pd.DataFrame, degree: int) -> Row | None:
    fit = _fit_ols(points, points[["length"]].to_numpy(float) ** np.arange(1, degree + 1))
    if fit is None:
        return None
    return {
        "longest": points["length"].max(),
        **dict(zip(("intercept", "slope", "quadratic"), fit.params, strict=False)),
        **dict(zip(("slope_p_value", "quadratic_p_value"), fit.pvalues[1:], strict=False)),
        "df": int(fit.df_model),
        "residual_df": int(fit.df_resid),
        "f": fit.fvalue,
        "p_value": fit.f_pvalue,
        "r_squared": fit.rsquared,
    }


def _fit_ols(points: pd.DataFrame, predictors: Floats) -> Any:
    """Fit the log odds ratios; return None if the design is singular or the fit is exact."""
    design = np.column_stack([np.ones(len(points)), predictors])
    if len(design) <= design.shape[1] or np.linalg.matrix_rank(design) < design.shape[1]:
        return None
    fit = OLS(np.log(points["odds_ratio"].to_numpy(float)), design).fit()
    return fit if fit.ssr > 1e-12 else None


def _iter_series(odds_ratios: pd.DataFrame) -> Iterator[tuple[Row, pd.DataFrame]]:
    if odds_ratios.empty:
        return
    modelled = odds_ratios["length"] <= odds_ratios["measure"].map(MAX_MODELLED_LENGTH)
    usable = odds_ratios[modelled & odds_ratios["odds_ratio"].notna()]
    for (measure, unit), points in usable.groupby(["measure", "unit"], sort=False):
        yield {"measure": measure, "unit": unit}, points
