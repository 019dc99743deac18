"""This module divides cases into batches, which can run side by side."""

import math
import random
from collections.abc import Sequence
from itertools import cycle, islice

from msgspec import Struct

from harness.judge.runner import Runner
from harness.puzzle.kinds import Case, Form
from harness.run.facts import HASH_SEEDS

# A slow entry should spread over all cores, yet a batch should outweigh the fork that starts it.
_MOST_IN_A_BATCH = 80
# A function that wears out must be seen to, however few cases there are.
_FEWEST_CALLS = 16


class Batch(Struct, frozen=True):
    """The cases of a batch share a hash seed, and for a function a process."""

    cases: Sequence[Case]
    hash_seed: int = HASH_SEEDS[0]
    is_plain: bool = False
    """It runs on the plain engine, whichever the others use."""
    is_repeat: bool = False
    """Its cases are in another batch too."""


def batches_for(runner: Runner, cases: Sequence[Case]) -> list[Batch]:
    return divide(cases, runner.form, runner.job.source, runner.job.runtime.is_python)


def divide(cases: Sequence[Case], form: Form, source: bytes, is_seeded: bool = True) -> list[Batch]:
    """Make batches that hold every case, and meet every hash seed.

    The hash seed that a case meets, and the calls that come before it, follow from the inputs and
    the source alone. So a verdict is the same on any machine, and in any order of the cases.
    """
    if not cases:
        return []
    if form == "function":
        shuffled = _shuffled(cases, source)
        fewest = max(2, min(len(cases), _FEWEST_CALLS))
        if is_seeded:
            return _cut(shuffled, fewest)
        # Such a runtime has no hash seed to vary, and cannot be forked: one start must do.
        return [Batch(list(islice(cycle(shuffled), max(fewest, len(cases)))))]
    if cases[0].generated:
        return _cut(cases, 1)  # Nobody chose their order.
    # The shortest input that a program fails decides its verdict, so the short ones come first.
    batches = [
        Batch(sorted(batch.cases, key=by_length), batch.hash_seed)
        for batch in _cut(_shuffled(cases, source), 1)
    ]
    return sorted(batches, key=lambda batch: by_length(batch.cases[0]))


def by_length(case: Case) -> tuple[int, str, bool, str]:
    """Return a key that puts short inputs first, and owes nothing to the order in the files."""
    return len(case.input), case.input, case.has_no_line, case.output or ""


def _shuffled(cases: Sequence[Case], source: bytes) -> list[Case]:
    return random.Random(source).sample(sorted(cases, key=by_length), len(cases))


def _cut(cases: Sequence[Case], fewest: int) -> list[Batch]:
    """Cut cases into batches that take turns with the hash seeds. A short one is filled up."""
    count = max(len(HASH_SEEDS), math.ceil(len(cases) / _MOST_IN_A_BATCH))
    batches = []
    for number in range(count):
        start, end = len(cases) * number // count, len(cases) * (number + 1) // count
        part = cases[start:end]
        if len(part) < fewest:
            part = list(islice(cycle(cases), start, start + fewest))
        batches.append(Batch(part, HASH_SEEDS[number % len(HASH_SEEDS)]))
    return batches
