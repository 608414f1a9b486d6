"""Identifies a run by its parameters and by the state of everything that it reads."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from corpusdb.errors import CorpusError, UsageError
from corpusdb.periods import Period
from corpusdb.query.selection import Selection
from corpusdb.query.terms import resolve_stem
from corpusdb.runs import storage
from corpusdb.store.digests import compute_digest
from corpusdb.text.tokenizer import find_words

_JSON_OPTIONS = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_PASSTHROUGH_DATACLASS


class RunKey(NamedTuple):
    """`request_digest` covers what was asked; `fingerprint` adds the version and the inputs."""

    parameters: Any
    inputs: list[storage.RunInput]
    file_digests: dict[str, str | None]
    query_stems: dict[str, str]
    request_digest: str
    fingerprint: str


def build_run_key(
    analysis: str,
    version: int,
    parameters: Mapping[str, object] | None,
    reads: Sequence[Selection],
    stems: bool,
    files: Sequence[str | os.PathLike[str]],
    words: Sequence[str],
) -> RunKey:
    """The arguments are those of `run_analysis`."""
    try:
        stored = orjson.loads(orjson.dumps(parameters, _encode_parameter, _JSON_OPTIONS))
    except orjson.JSONEncodeError as error:
        raise UsageError(f"An argument of {analysis} cannot be stored: {error}.") from error
    inputs = sorted({storage.describe_input(selection, stems) for selection in reads})
    paths = (str(Path(path).resolve()) for path in files)
    file_digests = {path: storage.hash_input_file(path) for path in paths}
    if unreadable := [path for path, file_digest in file_digests.items() if file_digest is None]:
        raise CorpusError(f"Cannot read the file {unreadable[0]}.")
    scopes = [(read.corpus.id, str(read.period), read.conditions) for read in reads]
    request_digest = compute_digest(analysis, stored, scopes).hex()
    # The stem that a query word means depends on the whole corpus, not only on the years read.
    text = " ".join(map(str, words)) if stems else ""
    query_words = [word.text for word in find_words(text, reads[0].corpus.language)] if text else []
    query_stems = {word: resolve_stem(reads[0], word) for word in query_words}
    ordered_stems = [query_stems[word] for word in query_words]
    fingerprint = compute_fingerprint(request_digest, version, inputs, file_digests, ordered_stems)
    return RunKey(stored, inputs, file_digests, query_stems, request_digest, fingerprint)


def compute_fingerprint(
    request_digest: str,
    version: int,
    inputs: Sequence[storage.RunInput],
    file_digests: Mapping[str, str | None],
    query_stems: Sequence[str],
) -> str:
    state = list(map(tuple, inputs)), file_digests, *query_stems
    return compute_digest(request_digest, version, *state).hex()


def _encode_parameter(value: object) -> str:
    if isinstance(value, Period | os.PathLike):
        return str(value)
    raise TypeError(f"{value!r} cannot be a run's parameter")
