"""Injects a fault into a child process at a chosen step: a statement or a commit."""

import itertools
import os
import random
import threading

import sqlalchemy as sa

# The number of faults per operation; 0 selects the default of one or two, which is fast.
THOROUGH_FAULT_COUNT = int(os.environ.get("CORPUSDB_THOROUGH") or 0)


def print_steps():
    _listen_to_steps(lambda: print("<step>"))


def sample_fault_points(baseline, count, seed):
    """Return `count` (step, delay) pairs, spread over a `baseline` run with `print_steps`."""
    step_count, rng = baseline.output.count("<step>"), random.Random(seed)
    return [
        (int((number + rng.random()) * step_count / count), rng.choice([0, rng.random() / 300]))
        for number in range(count)
    ]


def schedule_fault(step, delay, action):
    """Return a hook that calls `action` `delay` seconds after `step`, possibly mid-statement."""
    steps = itertools.count()

    def count_step():
        if next(steps) == step:
            (threading.Timer(delay, action).start if delay else action)()

    return lambda: _listen_to_steps(count_step)


def _listen_to_steps(action):
    for event in ("before_cursor_execute", "commit"):
        sa.event.listen(sa.Engine, event, lambda *_: action())
