"""Applies new stems to a corpus, writing only the forms, tokens and blocks that change."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa
from scipy.sparse import csr_array, vstack

from corpusdb.arrays import Flags, Integers
from corpusdb.progress import show_progress
from corpusdb.query.selection import Selection
from corpusdb.stemming.configuration import Stemming, StemOptions
from corpusdb.stemming.spellings import Spellings
from corpusdb.stemming.storing import Analyses, FormRows, build_forms, store_forms
from corpusdb.store import blocks, bulk
from corpusdb.store.counts import apply_sizes, count_periods, delete_counts, write_counts
from corpusdb.store.forms import FormCounts, Forms, count_by_row
from corpusdb.store.packing import encode_forms
from corpusdb.store.schema import document_records as records
from corpusdb.store.schema import forms
from corpusdb.store.tags import prune_tags
from corpusdb.store.terms import prune_terms
from corpusdb.store.tokens import PackedTokens, delete_tokens, write_tokens
from corpusdb.workers import Workers


class _BatchResult(NamedTuple):
    tokens: PackedTokens
    has_new_form_ids: bool
    counts: csr_array  # by document and option
    changed_count: int


def rewrite_stems(selection: Selection, stemming: Stemming, workers: Workers) -> int:
    """Return the number of tokens whose stem changed."""
    connection, corpus_id, old = selection.connection, selection.corpus.id, selection.all_forms
    values = selection.get_attribute("form")
    used, first_rows, old_indexes = np.unique(
        values.indexes, return_index=True, return_inverse=True
    )
    spellings = Spellings.from_texts(values.texts.take(used).to_pylist(), stemming.language)
    options = stemming.build_form_options(spellings, workers)
    word_ids = old.word_ids[first_rows][options.word_indexes]
    new = build_forms(
        connection, Analyses.from_stems(spellings, options.word_indexes, options.stems), word_ids
    )
    _assign_ids(connection, old, old_indexes, first_rows, new.forms, options.word_indexes)
    task = partial(
        _restem_batch, options, new.forms, old.map_ids(old_indexes), old.map_ids(old.stem_ids)
    )

    units, stored_keys = ["stem"] * (stemming.method != "none"), set[tuple[str, str, int]]()
    is_used, changed_count = np.zeros(len(new.roots), bool), 0
    old_blocks = [block for part in selection.index for block in part.blocks]
    with show_progress("Stemming", sum(block.position_count for block in old_blocks)) as advance:
        delete_counts(connection, corpus_id, ["stem"])
        for block in old_blocks:
            results = []
            for result in workers.map_tasks(
                task, blocks.read_block_tokens(connection, block.documents)
            ):
                if result.has_new_form_ids:
                    delete_tokens(connection, result.tokens.document_ids)
                    write_tokens(connection, result.tokens)
                results.append(result)
                changed_count += result.changed_count
                advance(len(result.tokens.values))
            if any(result.has_new_form_ids for result in results):
                blocks.delete_blocks(connection, [block.id])
                packed = blocks.pack_block([result.tokens for result in results])
                blocks.write_block(connection, corpus_id, *packed)
            counts = FormCounts(new.forms, vstack([r.counts for r in results], format="csr"))
            is_used[counts.matrix.indices] = True
            years, digests = _read_years_and_digests(connection, block.documents[:, 0])
            write_counts(connection, corpus_id, count_periods(years, counts, units), stored_keys)
            apply_sizes(connection, corpus_id, years, digests, counts, 1)
    _replace_forms(connection, corpus_id, old, new.select_rows(is_used))
    stem_ids = np.append(old.stem_ids, new.forms.stem_ids)
    prune_terms(connection, np.setdiff1d(stem_ids, new.forms.stem_ids[is_used]))
    tag_ids = np.append(old.tag_ids, new.forms.tag_ids)
    prune_tags(connection, np.setdiff1d(tag_ids, new.forms.tag_ids[is_used]))
    return changed_count


def _assign_ids(
    connection: sa.Connection,
    old: Forms,
    old_spellings: Integers,
    first_rows: Integers,
    new: Forms,
    new_spellings: Integers,
) -> None:
    """Set `new.ids`, reusing old ids where possible, to avoid rewriting tokens."""
    is_only_option = np.bincount(new_spellings)[new_spellings] == 1
    new.ids[is_only_option] = old.ids[first_rows][new_spellings[is_only_option]]
    _, indexes, old_indexes = np.intersect1d(
        new_spellings.astype(np.int64) << 32 | new.stem_ids,
        old_spellings.astype(np.int64) << 32 | old.stem_ids,
        return_indices=True,
    )
    new.ids[indexes] = old.ids[old_indexes]
    is_new = new.ids == 0
    new.ids[is_new] = bulk.get_next_id(connection, forms) + np.arange(is_new.sum())


def _restem_batch(
    options: StemOptions,
    new: Forms,
    form_to_spelling: Integers,
    form_to_stem: Integers,
    tokens: PackedTokens,
) -> _BatchResult:
    chosen = options.choose_options(form_to_spelling[tokens.form_ids], tokens.sentence_starts)
    values = encode_forms(new.ids, new.is_word)[chosen] | tokens.sentence_starts
    return _BatchResult(
        replace(tokens, values=values),
        not np.array_equal(values, tokens.values),
        count_by_row(chosen, tokens.bounds, len(new.ids)),
        int(np.count_nonzero(new.stem_ids[chosen] != form_to_stem[tokens.form_ids])),
    )


def _read_years_and_digests(connection: sa.Connection, ids: Integers) -> tuple[Integers, Integers]:
    query = sa.select(*records.c["id", "year", "digest"])
    stored_ids, years, digests = bulk.fetch_columns(
        connection, query.where(bulk.build_in_clause(records.c.id, ids))
    )
    order = np.argsort(stored_ids)
    return years[order], digests[order]


def _replace_forms(connection: sa.Connection, corpus_id: int, old: Forms, new: FormRows) -> None:
    query = sa.select(*forms.c["id", "root"]).filter_by(corpus_id=corpus_id)
    root_ids, roots = bulk.fetch_columns(connection, query.where(forms.c.root.is_not(None)))
    old_roots = np.full(len(old.ids), None, object)
    old_roots[np.searchsorted(old.ids, root_ids)] = roots
    _, old_rows, new_rows = np.intersect1d(old.ids, new.forms.ids, return_indices=True)
    is_equal: Flags = old_roots[old_rows] == new.roots[new_rows]
    for old_column, new_column in zip(old, new.forms, strict=True):
        is_equal &= old_column[old_rows] == new_column[new_rows]
    obsolete_ids = np.delete(old.ids, old_rows[is_equal])
    connection.execute(forms.delete().where(bulk.build_in_clause(forms.c.id, obsolete_ids)))
    added = np.delete(np.arange(len(new.roots)), new_rows[is_equal])
    store_forms(connection, corpus_id, new.select_rows(added[np.argsort(new.forms.ids[added])]))
