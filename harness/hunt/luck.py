"""Telling a miss that always happens from one that is bad luck, and measuring the luck."""

import random
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Literal

from msgspec import Struct

from harness.judge.runner import Run, Runner
from harness.puzzle.cases import Case
from harness.run.facts import HASH_SEEDS

Cause = Literal["hash-seed", "random", "order"]
"""`random` stands for all that differs between two runs alike, the clock and `id` too."""
Plan = tuple[Sequence[Case], int]
"""Cases, and a hash seed."""

_REPEATS = 16
_SECONDS_PER_QUESTION = 2
_MOST_RUNS = 100
_MOST_CALLS_BEFORE = 20


class Luck(Struct, frozen=True):
    cause: Cause
    passes: int
    runs: int
    cases: int
    """How many a run must get right to pass: the shared ones, and those that showed the luck."""


def new_hash_seed() -> int:
    return random.randrange(max(HASH_SEEDS) + 1, 1 << 32)


def shuffled(cases: Sequence[Case]) -> list[Case]:
    return random.sample(cases, len(cases))


def cause_of(runner: Runner, run: Run, shared: Sequence[Case]) -> Cause | None:
    """What a run's miss hangs on. None if its case fails whatever else changes."""
    alone, seed = [run.last], run.hash_seed
    repeats = _ask(runner, [(alone, seed)] * _REPEATS)
    if not any(again.miss for again in repeats) and runner.form == "function":
        replays = _ask(runner, [(run.cases, seed)] * 3)
        is_same = all(again.miss and again.cases == run.cases for again in replays)
        return "order" if is_same else "random"
    if _first_pass(repeats):
        return "random"
    if runner.job.runtime.is_python:
        seeds = [*HASH_SEEDS, *(new_hash_seed() for _ in range(_REPEATS))]
        if lucky := _first_pass(_ask(runner, [(alone, other) for other in seeds])):
            fresh = runner.with_job(engine="plain")
            repeats = _ask(fresh, [(alone, lucky.hash_seed)] * _REPEATS)
            return "random" if any(again.miss for again in repeats) else "hash-seed"
    if runner.form == "function":
        leads = (shuffled(shared)[: random.randint(1, _MOST_CALLS_BEFORE)] for _ in range(_REPEATS))
        if _first_pass(_ask(runner, [(lead + alone, seed) for lead in leads])):
            return "order"
    return None


def measure(runner: Runner, run: Run, shared: Sequence[Case], cause: Cause, seconds: float) -> Luck:
    """How often an entry passes all its cases, when nothing changes but the cause."""
    witnesses = run.cases if cause == "order" else [run.last]
    cases = list(dict.fromkeys([*witnesses, *shared]))
    plans = (
        (
            shuffled(cases) if cause == "order" else cases,
            new_hash_seed() if cause == "hash-seed" else run.hash_seed,
        )
        for _ in range(_MOST_RUNS)
    )
    runs = list(_in_waves(runner, plans, seconds))
    return Luck(cause, sum(not each.miss for each in runs), len(runs), len(cases))


def _ask(runner: Runner, plans: Iterable[Plan]) -> list[Run]:
    return list(_in_waves(runner, plans, _SECONDS_PER_QUESTION))


def _in_waves(runner: Runner, plans: Iterable[Plan], seconds: float) -> Iterator[Run]:
    """No run is cut short when time is up: that would favour the quick ones, which fail."""
    deadline, waiting = time.monotonic() + seconds, iter(plans)
    while wave := [runner.start(*plan) for plan in islice(waiting, runner.pool.size)]:
        yield from (future.result() for future in wave)
        if time.monotonic() > deadline:
            return


def _first_pass(runs: Iterable[Run]) -> Run | None:
    return next((run for run in runs if not run.miss), None)
