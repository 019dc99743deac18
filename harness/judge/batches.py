"""Divides cases into batches, which can run side by side."""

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

    They depend on nothing but the cases and the source, so a verdict is the same on any machine.
    """
    if not cases:
        return []
    fewest = 1
    if form == "function":
        cases = random.Random(source).sample(sorted(cases, key=_by_input), len(cases))
        fewest = max(2, min(len(cases), _FEWEST_CALLS))
    if form == "function" and not is_seeded:
        # Such a runtime has no hash seed to vary, and cannot be forked: one start must do.
        return [Batch(list(islice(cycle(cases), max(fewest, len(cases)))))]
    count = max(len(HASH_SEEDS), math.ceil(len(cases) / _MOST_IN_A_BATCH))
    batches = []
    for number in range(count):
        start, end = len(cases) * number // count, len(cases) * (number + 1) // count
        part = cases[start:end]
        if len(part) < fewest:
            part = list(islice(cycle(cases), start, start + fewest))
        batches.append(Batch(part, HASH_SEEDS[number % len(HASH_SEEDS)]))
    return batches


def _by_input(case: Case) -> str:
    return case.input
