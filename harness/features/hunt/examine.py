"""This module follows a miss up: is it the entry's fault, is it luck, and can it be simpler?"""

import random
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from harness.features.hunt.shrink import shrink
from harness.judge.puzzle_judge import PuzzleJudge
from harness.judge.result import Result
from harness.judge.runner import Run, Runner
from harness.puzzle.kinds import Case
from harness.run.facts import HASH_SEEDS

Cause = Literal["hash-seed", "random", "order"]
"""`random` stands for all that differs between two runs alike, the clock and `id` too."""
_Plan = tuple[Sequence[Case], int]
"""A run is planned by its cases and its hash seed."""

_REPEATS = 16
_SECONDS_PER_QUESTION = 2
_MOST_RUNS = 100
_MOST_CALLS_BEFORE = 20
# While a timeout is shrunk, this stands in for the limit. The result must then miss the real one.
_BRIEF_SECONDS = 0.1


class Find(Struct, frozen=True):
    """A find is a run that ended in a miss."""

    run: Run
    seed: str | None = None
    """Its last case was generated from this seed."""
    cause: Cause | None = None
    """This is set once the miss is known to hang on more than its input."""


class Luck(Struct, frozen=True):
    cause: Cause
    passes: int
    runs: int
    cases: int
    """A run must get this many right to pass: the shared ones, and those that showed the luck."""


class Examiner:
    """An examiner questions one entry that has a verdict, in the reading of its `runner`."""

    def __init__(self, puzzle_judge: PuzzleJudge, result: Result) -> None:
        self._puzzle_judge, self._entry = puzzle_judge, result.entry
        self._suite = puzzle_judge.suite
        self._cases = list(self._suite.cases)
        self.runner = puzzle_judge.runner(result)

    def confirm(self, find: Find) -> Find | None:
        """Add any cause beyond the input. Return None if the judge would not count the miss."""
        run = find.run
        if run.miss and run.miss.is_undecided:
            return find  # The checker is at fault, so there is nothing to ask of the entry.
        if run.miss and run.miss.ran_out_of_time:
            # Asking more would cost the whole limit each time.
            if self.runner.run([run.last], run.hash_seed).miss:
                return self._unless_excused(find)
            if run.miss.outcome.limit == "wall":
                return None  # The machine was busy.
        if cause := self._cause(run):
            return replace(find, cause=cause)
        return self._unless_excused(find)

    def measure(self, run: Run, cause: Cause, seconds: float) -> Luck:
        """Count how often the entry passes all its cases, when nothing changes but the cause."""
        witnesses: Sequence[Case] = [run.last]
        if cause == "order":
            witnesses = run.cases
        cases = [*witnesses, *(case for case in self._suite.cases if case not in witnesses)]

        def plan() -> _Plan:
            if cause == "order":
                return shuffled(cases), run.hash_seed
            if cause == "hash-seed":
                return cases, new_hash_seed()
            return cases, run.hash_seed

        runs = list(_runs(self.runner, (plan() for _ in range(_MOST_RUNS)), seconds))
        passes = [each for each in runs if not each.miss]
        return Luck(cause, len(passes), len(runs), len(cases))

    def shrunk(self, find: Find, seconds: float) -> Run:
        """Return the simplest steady miss to which a confirmed one leads."""
        run = find.run
        if find.seed is None or (run.miss and run.miss.is_undecided):
            return run
        reference = self._puzzle_judge.reference
        start = reference.record(find.seed)
        if start is None or start.case.input != run.last.input:
            return run
        runner = self.runner
        if _is_timeout(run):
            runner = runner.within(_BRIEF_SECONDS)
        deadline = time.monotonic() + seconds

        def first_miss(cases: Sequence[Case]) -> Case | None:
            miss = runner.run(cases, run.hash_seed, deadline).miss
            if miss is None or miss.is_undecided:
                return None
            return miss.case

        case = shrink(start, reference.replay, first_miss, deadline)
        if case.input == run.last.input:
            return run
        # A fresh interpreter also gives a program's whole traceback.
        small = self.runner.with_job(engine="plain").run([case], run.hash_seed)
        if small.miss is None or small.miss.is_undecided:
            return run
        if _is_timeout(small) or self.confirm(Find(small)) == Find(small):
            return small
        return run

    def _cause(self, run: Run) -> Cause | None:
        """Tell what a run's miss hangs on, or None if its case fails whatever else changes."""
        runner, alone, seed = self.runner, [run.last], run.hash_seed
        repeats = list(_runs(runner, [(alone, seed)] * _REPEATS))
        if not any(again.miss for again in repeats) and runner.form == "function":
            replays = _runs(runner, [(run.cases, seed)] * 3)
            if all(again.miss and again.cases == run.cases for again in replays):
                return "order"
            return "random"
        if _first_pass(repeats):
            return "random"
        if runner.job.runtime.is_python:
            seeds = [*HASH_SEEDS, *(new_hash_seed() for _ in range(_REPEATS))]
            if lucky := _first_pass(_runs(runner, [(alone, other) for other in seeds])):
                plain = runner.with_job(engine="plain")
                if any(again.miss for again in _runs(plain, [(alone, lucky.hash_seed)] * _REPEATS)):
                    return "random"
                return "hash-seed"
        if runner.form == "function":
            sizes = (random.randint(1, _MOST_CALLS_BEFORE) for _ in range(_REPEATS))
            plans = [(shuffled(self._suite.cases)[:size] + alone, seed) for size in sizes]
            if _first_pass(_runs(runner, plans)):
                return "order"
        return None

    def _unless_excused(self, find: Find) -> Find | None:
        if self._is_excused(find.run.last):
            return None
        return find

    def _is_excused(self, case: Case) -> bool:
        """Tell whether the entry passes with this case too, read or run in another way.

        If so, it is held to that way from now on.
        """
        cases = [*self._cases, case]
        result = self._puzzle_judge.judge_on(self._entry, cases, first=case).judgement
        if result.verdict != "pass" or result.form is None:
            return False
        self._cases, old = cases, self.runner
        self.runner = replace(old, form=result.form, reading=result.reading)
        if self.runner == old:
            self.runner = old.with_job(engine="plain")
        return True


def new_hash_seed() -> int:
    return random.randrange(max(HASH_SEEDS) + 1, 1 << 32)


def shuffled(cases: Sequence[Case]) -> list[Case]:
    return random.sample(cases, len(cases))


def _runs(
    runner: Runner, plans: Iterable[_Plan], seconds: float = _SECONDS_PER_QUESTION
) -> Iterator[Run]:
    """Run plans until time is up. None is cut short: that would favour the quick, which fail."""
    deadline, waiting = time.monotonic() + seconds, iter(plans)
    while wave := [runner.start(*plan) for plan in islice(waiting, runner.engine.size)]:
        yield from (pending.result() for pending in wave)
        if time.monotonic() > deadline:
            return


def _first_pass(runs: Iterable[Run]) -> Run | None:
    return next((run for run in runs if not run.miss), None)


def _is_timeout(run: Run) -> bool:
    return run.miss is not None and run.miss.ran_out_of_time
