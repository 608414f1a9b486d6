"""Compiles the lexicon and the grammar into the analyser's tables."""

from collections.abc import Iterator, Sequence

import numpy as np

from corpusdb.arrays import Bytes, compute_bounds
from corpusdb.languages.tr.allomorphs import Allomorph, iter_allomorphs
from corpusdb.languages.tr.analyser import IMPLICIT_SUFFIXES, SOURCES, SUFFIXES, Analyser, Tables
from corpusdb.languages.tr.automaton import LETTER_COUNT, Automaton, encode_to_array
from corpusdb.languages.tr.grammar import NARROWING_STATES, STATES, Suffix, expand_state
from corpusdb.languages.tr.lexicon import PARTS_OF_SPEECH, Root
from corpusdb.languages.tr.sounds import Sound, narrow_final, spell_suffix
from corpusdb.text.folding import fold_circumflexes

_Node = tuple[str, Sound]
_Arc = tuple[int, str, Suffix, int]  # source node, spelling, suffix, target node
_ENDING_NODES = [
    (state, Sound(harmony, ending))
    for state, endings in (("number", "dti"), ("cases with n", "i"))
    for ending in endings
    for harmony in "ıiuü"
]


def compile_analyser(roots: Sequence[Root]) -> Analyser:
    stems = sorted({root.stem for root in roots})
    stem_ids = {stem: index for index, stem in enumerate(stems)}
    pairs = _list_allomorphs(roots)
    order = np.argsort(encode_to_array([form.text for form, _ in pairs]), kind="stable").tolist()
    forms, form_roots = zip(*(pairs[index] for index in order), strict=True)

    starts = list(dict.fromkeys([*((form.state, form.sound) for form in forms), *_ENDING_NODES]))
    nodes, arcs = _build_graph(starts)
    sources, texts, suffixes, targets = zip(*arcs, strict=True)
    arc_letters = _encode_rows(texts)
    slots = np.array(sources) * LETTER_COUNT + arc_letters[:, 0]
    arc_counts = np.bincount(slots, minlength=len(nodes) * LETTER_COUNT)
    arc_order = np.argsort(slots, kind="stable")
    suffix_ids = {suffix: index for index, suffix in enumerate(SUFFIXES)}
    automaton = Automaton(
        root_letters=np.ascontiguousarray(_encode_rows([form.text for form in forms]).T),
        root_nodes=np.array([nodes[form.state, form.sound] for form in forms], np.int32),
        node_is_final=np.array(
            [sound.can_end_word and "end" in expand_state(state) for state, sound in nodes]
        ),
        arc_bounds=compute_bounds(arc_counts).astype(np.int32),
        arc_letters=arc_letters[arc_order],
        arc_targets=np.array(targets, np.int32)[arc_order],
    )
    circumflex_rules = {stem: 1 for stem in stems if fold_circumflexes(stem) != stem}
    circumflex_rules |= {fold_circumflexes(stem): -1 for stem in circumflex_rules}
    tables = Tables(
        stem_list=np.frombuffer("\n".join(stems).encode(), np.uint8),
        stems=np.array([stem_ids[root.stem] for root in form_roots], np.int32),
        parts_of_speech=np.array(
            [PARTS_OF_SPEECH.index(root.part_of_speech) for root in form_roots], np.uint8
        ),
        sources=np.array([SOURCES.index(root.source) for root in form_roots], np.uint8),
        is_old=np.array([form.old for form in forms]),
        circumflex=np.array([circumflex_rules.get(root.stem, 0) for root in form_roots], np.int8),
        lengths=np.array([len(form.text) for form in forms], np.uint8),
        implicit_suffixes=np.array(
            [IMPLICIT_SUFFIXES.index(form.implicit_suffix) for form in forms], np.uint8
        ),
        ending_nodes=np.array([nodes[node] for node in _ENDING_NODES], np.int32),
        arc_suffixes=np.array([suffix_ids[suffix] for suffix in suffixes], np.int32)[arc_order],
    )
    return Analyser(automaton, tables)


def _list_allomorphs(roots: Sequence[Root]) -> list[tuple[Allomorph, Root]]:
    pairs: dict[tuple[object, ...], tuple[Allomorph, Root]] = {}
    for root in roots:
        for form in iter_allomorphs(root):
            pairs.setdefault((form, root.stem, root.part_of_speech), (form, root))
    return list(pairs.values())


def _build_graph(starts: list[_Node]) -> tuple[dict[_Node, int], list[_Arc]]:
    """Return the index of each node reachable from `starts`, and the arcs between them."""
    queue, arcs = list(starts), []
    nodes = {node: index for index, node in enumerate(queue)}
    for source, node in enumerate(queue):
        for text, suffix, sound in _iter_transitions(*node):
            target = suffix.next_state, sound
            if target not in nodes:
                nodes[target] = len(queue)
                queue.append(target)
            arcs.append((source, text, suffix, nodes[target]))
    return nodes, arcs


def _iter_transitions(state: str, before: Sound) -> Iterator[tuple[str, Suffix, Sound]]:
    for suffix in (suffix for name in expand_state(state) for suffix in STATES[name].suffixes):
        if before.ending in suffix.after:
            for text, sound in spell_suffix(suffix.template, before):
                yield text, suffix, sound
                if suffix.next_state in NARROWING_STATES and text[-1] in "ae":
                    for narrow, after in narrow_final(text, before.harmony):
                        yield narrow, suffix, after


def _encode_rows(texts: Sequence[str]) -> Bytes:
    encoded = encode_to_array(texts)
    return encoded.astype(f"S{encoded.itemsize + 1}").view(np.uint8).reshape(len(texts), -1)
