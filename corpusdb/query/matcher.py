"""Runs an automaton over tokens in one right-to-left pass.

A thread is a state from which the rest of the query matches, with the best end of such a match
and the constraint's registers. Threads with equal state and registers are merged, so the work per
token does not depend on the length of a match.
"""

from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Flags, Integers
from corpusdb.compiled import Kernel
from corpusdb.errors import CorpusError
from corpusdb.query.automaton import (
    ACCEPT,
    DOCUMENT_END,
    INITIAL_CONTEXTS,
    INSIDE_SENTENCE,
    LABEL_INDEX,
    PREDECESSOR_BITS,
    SENTENCE_BOUNDARY,
    TEST_BIT,
    Automaton,
)

# Only a constraint can exceed these limits. A step is one thread taking one transition.
MAX_THREAD_COUNT = 16_384
MAX_STEPS_PER_TOKEN = 256  # in addition to one per transition
MAX_EXTRA_STEPS = 30_000_000

_MIN_SIZE_TO_COMPILE = 2_000
_MAX_INTERPRETED_STEPS = 10_000

# The columns of a thread; its registers follow.
_END, _LABEL_POSITION, _STATE, _REGISTERS = range(4)
_UNSET = -(1 << 40)  # outside the range of attribute values


class Matches(NamedTuple):
    starts: Integers
    ends: Integers  # exclusive
    label_positions: Integers | None  # -1 where the output label matched no token


def find_matches(
    automaton: Automaton,
    masks: Integers,
    attribute_values: Integers,
    form_ids: Integers,
    sentence_starts: Flags,
    bounds: Integers,
    ends_document: Flags,
    longest: bool,
) -> Matches:
    """Find the shortest or `longest` match from each start, less those inside an earlier hit.

    Bit i of `masks[form_id]` is set if the form passes `automaton.tests[i]`, and
    `attribute_values[i, form_id]` identifies its value of `automaton.attributes[i]`.
    Excerpt k is `form_ids[bounds[k]:bounds[k + 1]]`; no hit crosses its bounds, and `</s>` holds
    at its end only if `ends_document[k]`. If a hit can place the output label on several tokens,
    the last one is reported.
    """
    label = automaton.output_label
    capacity = MAX_THREAD_COUNT if len(automaton.registers) else len(automaton.states)
    threads = np.empty((2 * capacity + 4, _REGISTERS + len(automaton.registers)), np.int64)
    hits = np.empty((len(form_ids), 3), np.int64)

    def run_kernel(is_interpreted: bool) -> int:
        scan = _scan_tokens.interpreted if is_interpreted else _scan_tokens
        return scan(
            automaton.states,
            automaton.predecessors,
            automaton.predecessor_bounds,
            automaton.registers,
            automaton.branches,
            -2 if label is None else automaton.labels.index(label),
            _freeze_array(masks, np.uint64).view(np.int64),
            _freeze_array(attribute_values if automaton.attributes else [[0]], np.int32),
            _freeze_array(form_ids, np.int32),
            _freeze_array(sentence_starts, np.bool_),
            _freeze_array(bounds, np.int64),
            _freeze_array(ends_document, np.bool_),
            1 if longest else -1,
            _MAX_INTERPRETED_STEPS if is_interpreted else MAX_EXTRA_STEPS,
            0 if is_interpreted else MAX_STEPS_PER_TOKEN + len(automaton.predecessors),
            threads,
            np.zeros(2 << capacity.bit_length(), np.int64),
            hits,
        )

    hit_count = run_kernel(is_interpreted=True) if len(form_ids) < _MIN_SIZE_TO_COMPILE else -1
    if hit_count < 0:
        hit_count = run_kernel(is_interpreted=False)
    if hit_count < 0:
        raise CorpusError(
            "The constraint after '::' has too many combinations of tokens to compare. Simplify "
            "the query: bound its gaps ([]{0,5} for []*), compare fewer labels, or remove "
            "'within document'."
        )
    starts, ends, label_positions = hits[:hit_count][::-1].T.copy()
    return Matches(starts, ends, None if label is None else label_positions)


def _freeze_array(values: object, dtype: type[np.generic]) -> np.ndarray:
    """Return a contiguous read-only view, so that Numba compiles one signature."""
    view = np.ascontiguousarray(values, dtype).view()
    view.flags.writeable = False
    return view


@Kernel
def _scan_tokens(
    states: Integers,
    predecessors: Integers,
    predecessor_bounds: Integers,
    registers: Integers,
    branches: Integers,
    output_label: int,
    masks: Integers,
    attribute_values: Integers,
    form_ids: Integers,
    sentence_starts: Flags,
    bounds: Integers,
    ends_document: Flags,
    end_sign: int,
    max_extra_steps: int,
    max_steps_per_token: int,
    threads: Integers,
    table: Integers,
    hits: Integers,
) -> int:
    """Write `hits` in descending order and return their count, or -1 if a limit is exceeded.

    The halves of `threads` alternate as sources and targets. `table` is a hash table of the
    targets' serial numbers; an entry below `first_serial` is free. `end * end_sign` is maximised.
    """
    final_state = len(states) - 1
    half_size, width = len(threads) // 2, threads.shape[1]
    table_mask = len(table) - 1
    # A match ends with a token in `single_bits`, or with `penultimate_bits` then `last_bits`.
    last_bits = states[final_state, PREDECESSOR_BITS]
    single_bits = penultimate_bits = 0
    for context in range(DOCUMENT_END + 1):
        row = context * len(states) + final_state
        for edge in range(predecessor_bounds[row], predecessor_bounds[row + 1]):
            penultimate_bits |= states[predecessors[edge], PREDECESSOR_BITS]
            if states[predecessors[edge], INITIAL_CONTEXTS]:
                single_bits |= states[predecessors[edge], TEST_BIT]

    hit_count = step_count = sources = 0
    first_serial = 1
    for excerpt in range(len(bounds) - 2, -1, -1):
        start, end = bounds[excerpt], bounds[excerpt + 1]
        position, source_count = end - 1, 0
        while position >= start:
            mask = masks[form_ids[position]]
            previous_mask = 0
            while position > start:
                previous_mask = masks[np.uint32(form_ids[np.uint64(position - 1)])]
                ends_pair = (mask & last_bits != 0) & (previous_mask & penultimate_bits != 0)
                if source_count | mask & single_bits | ends_pair:
                    break
                position, mask, previous_mask = position - 1, previous_mask, 0

            if position + 1 == end:
                context = DOCUMENT_END if ends_document[excerpt] else INSIDE_SENTENCE
            else:
                context = SENTENCE_BOUNDARY if sentence_starts[position + 1] else INSIDE_SENTENCE
            start_context = SENTENCE_BOUNDARY if sentence_starts[position] else INSIDE_SENTENCE
            if mask & last_bits:
                seed = sources + source_count
                threads[seed, _END] = position + 1
                threads[seed, _LABEL_POSITION] = -1
                threads[seed, _STATE] = final_state
                for column in range(_REGISTERS, width):
                    threads[seed, column] = _UNSET
                source_count += 1

            targets, target_count = half_size - sources, 0
            hit_end = hit_label_position = -1
            for source in range(sources, sources + source_count):
                row = context * len(states) + threads[source, _STATE]
                match_end = threads[source, _END]
                for edge in range(predecessor_bounds[row], predecessor_bounds[row + 1]):
                    step_count += 1
                    state = predecessors[edge]
                    if not mask & states[state, TEST_BIT]:
                        continue
                    label, label_position = (
                        states[state, LABEL_INDEX],
                        threads[source, _LABEL_POSITION],
                    )
                    if label == output_label and label_position < 0:
                        label_position = position

                    # A register keeps its first value, which is the label's last token.
                    target, bucket = targets + target_count, state
                    for register in range(len(registers)):
                        value = threads[source, _REGISTERS + register]
                        if value == _UNSET and registers[register, 0] == label:
                            if registers[register, 1] < 0:
                                value = mask >> registers[register, 2] & 1
                            else:
                                value = attribute_values[registers[register, 1], form_ids[position]]
                        threads[target, _REGISTERS + register] = value
                        bucket = (bucket * 1_000_003 + value) * 40_503 >> 4 & table_mask

                    if states[state, INITIAL_CONTEXTS] >> start_context & 1:
                        branch = len(branches) - 1  # ACCEPT if there is no constraint
                        while branch >= 0:
                            left, right = threads[target, _REGISTERS + branches[branch, 0]], 1
                            if branches[branch, 1] >= 0:
                                right = threads[target, _REGISTERS + branches[branch, 1]]
                            is_set = left != _UNSET and right != _UNSET
                            holds = is_set and (left == right) == (branches[branch, 2] == 1)
                            branch = branches[branch, 3 if holds else 4]
                        if branch == ACCEPT:
                            if hit_end < 0 or (match_end - hit_end) * end_sign > 0:
                                hit_end, hit_label_position = match_end, label_position
                            elif match_end == hit_end and label_position > hit_label_position:
                                hit_label_position = label_position
                    if not previous_mask & states[state, PREDECESSOR_BITS]:
                        continue

                    threads[target, _STATE] = state
                    existing = -1
                    while existing < 0 and table[bucket] >= first_serial:
                        existing = targets + table[bucket] - first_serial
                        for column in range(_STATE, width):
                            if threads[existing, column] != threads[target, column]:
                                existing, bucket = -1, (bucket + 1) & table_mask
                                break
                    if existing < 0:
                        table[bucket] = first_serial + target_count
                        target_count += 1
                        if target_count > half_size - 2:
                            return -1
                    else:
                        target = existing
                        gain = (match_end - threads[target, _END]) * end_sign
                        if gain < 0 or (
                            gain == 0 and label_position < threads[target, _LABEL_POSITION]
                        ):
                            continue
                    threads[target, _END] = match_end
                    threads[target, _LABEL_POSITION] = label_position

            if hit_end >= 0:
                while hit_count and hits[hit_count - 1, 1] <= hit_end:
                    hit_count -= 1
                hits[hit_count, 0] = position
                hits[hit_count, 1] = hit_end
                hits[hit_count, 2] = hit_label_position
                hit_count += 1
            if step_count > max_extra_steps + max_steps_per_token * (len(form_ids) - position):
                return -1
            first_serial += target_count
            position, sources, source_count = position - 1, targets, target_count
    return hit_count
