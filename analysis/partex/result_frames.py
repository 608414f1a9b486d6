"""Builds the paper's tables from the works' tokens."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import product

import numpy as np
import pandas as pd
import sqlalchemy as sa

from corpusdb.analysis.partex import tables
from corpusdb.analysis.partex.discriminant import cross_validate, fit_discriminant
from corpusdb.analysis.partex.markers import MAX_LENGTH, Terms, compute_markers, count_lengths
from corpusdb.analysis.partex.models import fit_anovas, fit_regressions
from corpusdb.analysis.partex.odds import estimate_odds_ratio
from corpusdb.analysis.partex.paired import compare_markers
from corpusdb.analysis.partex.summary import summarise_results
from corpusdb.analysis.partex.works import VERSIONS, Work
from corpusdb.arrays import Flags, Integers
from corpusdb.progress import emit_notice

_MAX_REGRESSED_LENGTH = {"word": 17, "stem": 12}  # as in Tables A2 and A3
_MIN_BLOCK_COUNT = 2
type Frames = Iterator[tuple[sa.Table, pd.DataFrame]]


def build_result_frames(
    works: Iterable[tuple[Work, Mapping[str, Terms]]], block_size: int
) -> dict[sa.Table, pd.DataFrame]:
    """Return the result frames of `works`, each paired with its "word" and "stem" terms."""
    parts = defaultdict(list)
    for work, terms in works:
        for table, frame in _iter_work_frames(work, terms, block_size):
            labels = {"work": work.name, "author": work.author}
            parts[table].append(frame.assign(**{k: labels[k] for k in labels if k in table.c}))
    frames = defaultdict(
        pd.DataFrame, {table: pd.concat(parts[table], ignore_index=True) for table in parts}
    )
    odds_ratios = frames[tables.PARTEX_ODDS_RATIOS]
    tests = frames[tables.PARTEX_TESTS] = compare_markers(frames[tables.PARTEX_TEXTS])
    anovas = frames[tables.PARTEX_ANOVA] = fit_anovas(odds_ratios)
    regressions = frames[tables.PARTEX_REGRESSIONS] = fit_regressions(odds_ratios)
    sentences = summarise_results(tests, frames[tables.PARTEX_DISCRIMINANTS])
    frames[tables.PARTEX_SUMMARY] = pd.DataFrame({"sentence": sentences})
    if len(odds_ratios):
        _report_limitations(odds_ratios, anovas, regressions)
    return frames


def _iter_work_frames(work: Work, terms: Mapping[str, Terms], block_size: int) -> Frames:
    blocks = [len(version) // block_size for version in terms["word"].versions]
    description = {
        "version": VERSIONS,
        "date": [version["date"].iloc[0] for version in work.versions],
        "document_count": [len(version) for version in work.versions],
        "blocks": blocks,
    }
    markers = compute_markers(terms["word"], terms["stem"])
    yield tables.PARTEX_TEXTS, pd.DataFrame({**description, **markers})
    if min(blocks) < _MIN_BLOCK_COUNT:
        emit_notice(
            f"The work {work.name!r} has no discriminant analysis or odds ratios: each version "
            f"needs {_MIN_BLOCK_COUNT} blocks of {block_size:,} tokens. Try a smaller --block-size."
        )
    is_new = np.repeat([False, True], blocks)
    for measure, unit in product(terms, ("token", "type")):
        versions, lengths = terms[measure]
        counts = np.vstack([count_lengths(ids, lengths, block_size, unit) for ids in versions])
        frames = [(tables.PARTEX_BLOCKS, _build_block_frame(counts, is_new))]
        if min(blocks) >= _MIN_BLOCK_COUNT:
            frames += _iter_discriminant_frames(counts, is_new)
            frames.append((tables.PARTEX_ODDS_RATIOS, _build_odds_frame(counts, is_new, measure)))
        for table, frame in frames:
            yield table, frame.assign(measure=measure, unit=unit)


def _build_block_frame(counts: Integers, is_new: Flags) -> pd.DataFrame:
    """Return the non-zero `counts` in long format."""
    rows, lengths = np.nonzero(counts)
    versions = np.array(VERSIONS)[is_new[rows].astype(int)]
    blocks = rows + 1 - is_new[rows] * (~is_new).sum()
    columns = {"version": versions, "block": blocks, "length": lengths}
    return pd.DataFrame(columns | {"count": counts[rows, lengths]})


def _iter_discriminant_frames(counts: Integers, is_new: Flags) -> Frames:
    blocks = counts[:, 1 : MAX_LENGTH + 1].astype(float)
    model = fit_discriminant(blocks, is_new)
    row = {
        "blocks": len(blocks),
        "lengths": " ".join(str(variable + 1) for variable in model.variables),
        "wilks_lambda": model.wilks_lambda,
        "rate": model.count_correct(blocks, is_new) / len(blocks),
        "cross_validated_rate": cross_validate(blocks, is_new),
    }
    yield tables.PARTEX_DISCRIMINANTS, pd.DataFrame([row])
    if model.steps:
        steps = pd.DataFrame(model.steps)
        lengths = steps.pop("variable") + 1
        yield tables.PARTEX_STEPS, steps.assign(step=steps.index + 1, length=lengths)


def _build_odds_frame(counts: Integers, is_new: Flags, measure: str) -> pd.DataFrame:
    lengths = np.arange(1, _MAX_REGRESSED_LENGTH[measure] + 1)
    frame = pd.DataFrame([estimate_odds_ratio(counts[:, length], is_new) for length in lengths])
    old_means, new_means = (counts[mask].mean(0)[lengths] for mask in (~is_new, is_new))
    return frame.assign(length=lengths, old_mean=old_means, new_mean=new_means)


def _report_limitations(
    odds_ratios: pd.DataFrame, anovas: pd.DataFrame, regressions: pd.DataFrame
) -> None:
    if odds_ratios["author"].nunique(dropna=False) < 2:
        emit_notice("The ANOVA of author and length was not run: it needs works of two `author`s.")
    elif len(anovas) < 12:
        emit_notice(
            "Too few lengths vary between blocks for some of the ANOVAs of author and length."
        )
    if regressions.empty or regressions.groupby(["measure", "unit"]).ngroups < 4:
        emit_notice("Too few lengths vary between blocks for some of the regressions on length.")
    if penalised := int(odds_ratios["penalised"].sum()):
        emit_notice(
            f"In {penalised} of {len(odds_ratios)} logistic regressions a length separates the "
            "versions perfectly; their odds ratios are Firth's, and marked `penalised`."
        )
