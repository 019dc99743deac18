"""Hunting for an input that an entry gets wrong."""

import math
import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import count

from msgspec import Struct
from msgspec.structs import replace

from harness.entry.entry import Entry
from harness.features.hunt.examine import Examiner, Find, Luck, new_hash_seed, shuffled
from harness.judge.batches import batches_for
from harness.judge.judge import Judge
from harness.judge.puzzle_judge import PuzzleJudge
from harness.judge.reference import Reference, surprise_seeds
from harness.judge.result import Result
from harness.judge.runner import Run, Runner
from harness.notices import Progress
from harness.puzzle.kinds import Case
from harness.run.facts import HASH_SEEDS, Stop, Stopped

_FEWEST_SHRINK_SECONDS = 10
_FEWEST_LUCK_SECONDS = 2
_FEWEST_INPUTS, _MOST_INPUTS = 4, 250
_TURN_SECONDS = 0.25
_SHARE_FOR_LUCK = 0.2


class Hunt(Struct, frozen=True, kw_only=True):
    judged: Result
    """By the judge, before the hunt."""
    result: Result
    """With what the hunt found."""
    inputs: int = 0
    seconds: float = 0
    reshuffles: int = 0
    """Runs of the shared cases in a new order, under a new hash seed."""
    found: Case | None = None
    """A generated case that the entry always fails."""
    shrunk_from: int | None = None
    """The length of the input that was found first."""
    luck: Luck | None = None
    failing_call: int | None = None
    """Of a function that keeps state: which call in one process fails, though right alone."""

    @property
    def failed_shared_case(self) -> str | None:
        failure = self.judged.failure
        return failure.case if failure and not failure.generated else None

    @property
    def rate(self) -> int:
        return round(self.inputs / self.seconds) if self.seconds else 0


def hunt(judge: Judge, entry: Entry, seconds: float, progress: Progress) -> Hunt:
    puzzle_judge = judge.puzzle_judge(judge.repository.suite(entry.puzzle))
    suite = puzzle_judge.suite
    reference = puzzle_judge.reference if suite.kind.has_input else None
    with progress("Judging", None):
        judged = judge.judge(entry, suite)
        if judged.failure and judged.failure.case is None:
            return Hunt(judged=judged, result=judged)  # It did not get as far as an input.
        examiner = Examiner(puzzle_judge, judged)
        find = known = _judges_own_find(puzzle_judge, judged, examiner)
    search = _Search(reference, suite.cases if judged.passed else [])
    # A shared case that always fails is no news, but a generated one may be simpler.
    if not (known and (known.cause or known.seed or not reference)):
        with progress("Hunting", seconds) as advance:
            find = search.first_find(examiner, time.monotonic() + seconds, advance) or known
    if find and known and find.cause and not known.cause:
        find = known
    hunted = Hunt(
        judged=judged,
        result=judged,
        inputs=search.inputs,
        seconds=search.seconds,
        reshuffles=search.reshuffles,
    )
    if find is None:
        return hunted
    run = find.run
    if find.cause:
        with progress("Measuring luck", None):
            budget = max(_FEWEST_LUCK_SECONDS, seconds - search.seconds)
            luck = examiner.measure(run, find.cause, budget)
        # A function that fails in every order is not lucky: it wears out.
        call = len(run.cases) if find.cause == "order" else None
        hunted = replace(hunted, luck=None if call and not luck.passes else luck, failing_call=call)
    elif find.seed:
        with progress("Shrinking", None):
            run = examiner.shrunk(find, max(_FEWEST_SHRINK_SECONDS, seconds))
        hunted = replace(hunted, found=run.last, shrunk_from=len(find.run.last.input))
    if run.miss is None:
        return hunted
    case = replace(run.last, name="generated") if run.last.generated else run.last
    judgement = examiner.runner.judgement(replace(run.miss, case=case))
    return replace(hunted, result=Result(entry, judgement))


def _judges_own_find(puzzle_judge: PuzzleJudge, judged: Result, examiner: Examiner) -> Find | None:
    """The judge's failure, met again so that its hash seed and order are known."""
    if judged.failure is None:
        return None
    runner, cases, seed_of = examiner.runner, puzzle_judge.suite.cases, {}
    if judged.failure.generated:
        cases = puzzle_judge.surprise_cases(judged.entry)
        seed_of = dict(zip(cases, surprise_seeds(runner.job.source, len(cases)), strict=True))
    for batch in batches_for(runner, cases):
        if (run := runner.run(batch.cases, batch.hash_seed)).miss:
            return examiner.confirm(Find(run, seed_of.get(run.last)))
    # What failed before has just passed.
    return Find(Run([puzzle_judge.case_of(judged) or cases[0]], HASH_SEEDS[0]), cause="random")


class _Search:
    """Throws fresh inputs at an entry, on every core."""

    def __init__(self, reference: Reference | None, shared: list[Case]) -> None:
        """The `shared` cases are run now and then, in a new order and under a new hash seed."""
        self.inputs = self.reshuffles = 0
        self.seconds = 0.0
        self._reference, self._shared = reference, shared
        self._seeds = map(f"{secrets.token_hex(4)}:{{}}".format, count())
        self._lock = threading.Lock()

    def first_find(
        self, examiner: Examiner, deadline: float, advance: Callable[[float], None]
    ) -> Find | None:
        while find := self._next_miss(examiner.runner, deadline, advance):
            if (confirmed := examiner.confirm(find)) or time.monotonic() > deadline:
                return confirmed
        return None

    def _next_miss(
        self, runner: Runner, deadline: float, advance: Callable[[float], None]
    ) -> Find | None:
        """A case that is running at the deadline may finish: it may be the one."""
        stop, size = Stop(), runner.engine.size
        runner, last = runner.until(stop), time.monotonic()
        with ThreadPoolExecutor(size, thread_name_prefix="hunt") as threads:
            try:
                running = {threads.submit(self._throw, runner, deadline) for _ in range(size)}
                while running:
                    done, running = wait(running, _TURN_SECONDS, FIRST_COMPLETED)
                    spent = time.monotonic() - last
                    self.seconds, last = self.seconds + spent, last + spent
                    advance(spent)
                    if find := next(filter(None, (each.result() for each in done)), None):
                        return find
            finally:
                stop.set()
        return None

    def _throw(self, runner: Runner, deadline: float) -> Find | None:
        size, owed_to_luck, quickest = _FEWEST_INPUTS, 0.0, math.inf
        with suppress(Stopped):
            for number in count():
                started = time.monotonic()
                seeds = [next(self._seeds) for _ in range(size)]
                cases = self._reference.generate(seeds) if self._reference else []
                generating = time.monotonic() - started
                if cases:
                    run = runner.run(cases, HASH_SEEDS[number % len(HASH_SEEDS)], deadline)
                    with self._lock:
                        self.inputs += len(run.cases)
                ended = time.monotonic()
                owed_to_luck += (ended - started) * _SHARE_FOR_LUCK
                if not cases or (self._shared and owed_to_luck > 0 and not run.miss):
                    mixed = shuffled([*self._shared, *cases[:_FEWEST_INPUTS]])
                    run = runner.run(mixed, new_hash_seed(), min(deadline, ended + _TURN_SECONDS))
                    owed_to_luck -= time.monotonic() - ended
                    with self._lock:
                        self.reshuffles += 1
                if run.miss:
                    return Find(run, dict(zip(cases, seeds, strict=False)).get(run.last))
                if time.monotonic() > deadline:
                    break
                # Grow until the inputs, not the start of a process, are what takes the time.
                quickest = min(quickest, generating)
                if generating < max(_TURN_SECONDS, 3 * quickest):
                    size = min(2 * size, _MOST_INPUTS)
        return None
