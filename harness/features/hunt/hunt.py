"""This module hunts for an input that an entry gets wrong."""

import math
import secrets
import threading
import time
from collections.abc import Callable, Sequence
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
_FEWEST_INPUTS = 4
_MOST_INPUTS = 250
_TURN_SECONDS = 0.25
_SHARE_FOR_LUCK = 0.2


class Hunt(Struct, frozen=True, kw_only=True):
    judged: Result
    """The judge said this before the hunt."""
    result: Result
    """This includes what the hunt found."""
    inputs: int = 0
    seconds: float = 0
    reshuffles: int = 0
    """The shared cases ran this often in a new order, under a new hash seed."""
    found: Case | None = None
    """The entry always fails this generated case."""
    shrunk_from: int | None = None
    """The input that was found first had this length."""
    luck: Luck | None = None
    failing_call: int | None = None
    """A function that keeps state fails this call in one process, though it is right alone."""

    @property
    def failed_shared_case(self) -> str | None:
        failure = self.judged.failure
        if failure is None or failure.generated or self.judged.is_undecided:
            return None
        return failure.case

    @property
    def rate(self) -> int:
        if not self.seconds:
            return 0
        return round(self.inputs / self.seconds)


def hunt(judge: Judge, entry: Entry, seconds: float, progress: Progress) -> Hunt:
    puzzle_judge = judge.puzzle_judge(judge.repository.suite(entry.puzzle))
    suite, reference = puzzle_judge.suite, None
    if not suite.is_complete:
        reference = puzzle_judge.reference
    with progress("Judging", None):
        judged = judge.judge(entry, suite)
        if judged.is_undecided or (judged.failure and judged.failure.case is None):
            return Hunt(judged=judged, result=judged)  # No input is to blame.
        examiner = Examiner(puzzle_judge, judged)
        known = _judges_own_find(puzzle_judge, judged, examiner)
    search, find = _InputSearch(reference), known
    if judged.passed:
        search = _InputSearch(reference, suite.cases)
    # A shared case that always fails is no news, but a generated one may be simpler.
    is_no_news = known is not None and not known.cause and not known.seed
    if known is None or (is_no_news and reference is not None):
        with progress("Hunting", seconds) as advance:
            find = search.first_find(examiner, time.monotonic() + seconds, advance)
        if find is None or (known and not _is_steady(find)):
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
    return _followed_up(hunted, find, examiner, seconds, progress)


def _is_steady(find: Find) -> bool:
    """Tell whether the entry is wrong on the find's last case, whatever else changes."""
    miss = find.run.miss
    return not find.cause and miss is not None and not miss.is_undecided


def _followed_up(
    hunted: Hunt, find: Find, examiner: Examiner, seconds: float, progress: Progress
) -> Hunt:
    """Measure a find that hangs on luck, or shrink one that is steady."""
    run = find.run
    if find.cause:
        with progress("Measuring luck", None):
            budget = max(_FEWEST_LUCK_SECONDS, seconds - hunted.seconds)
            luck = examiner.measure(run, find.cause, budget)
        if find.cause == "order":
            hunted = replace(hunted, failing_call=len(run.cases))
        # A function that fails in every order is not lucky: it wears out.
        if find.cause != "order" or luck.passes:
            hunted = replace(hunted, luck=luck)
    elif find.seed and _is_steady(find):
        with progress("Shrinking", None):
            run = examiner.shrunk(find, max(_FEWEST_SHRINK_SECONDS, seconds))
        hunted = replace(hunted, found=run.last, shrunk_from=len(find.run.last.input))
    miss = run.miss
    if miss is None:
        return hunted
    if miss.case.generated:
        miss = replace(miss, case=replace(miss.case, name="generated"))
    return replace(hunted, result=Result(hunted.judged.entry, examiner.runner.judgement(miss)))


def _judges_own_find(puzzle_judge: PuzzleJudge, judged: Result, examiner: Examiner) -> Find | None:
    """Meet the judge's failure again, so that its hash seed and its order of cases are known."""
    if judged.failure is None:
        return None
    runner, cases, seed_of = examiner.runner, puzzle_judge.suite.cases, {}
    if judged.failure.generated:
        cases = puzzle_judge.surprise_cases(judged.entry)
        seed_of = dict(zip(cases, surprise_seeds(runner.job.source, len(cases)), strict=True))
    failed = puzzle_judge.case_of(judged) or cases[0]
    for batch in sorted(batches_for(runner, cases), key=lambda batch: failed not in batch.cases):
        run = runner.run(batch.cases, batch.hash_seed)
        if run.miss:
            return examiner.confirm(Find(run, seed_of.get(run.last)))
    # What failed before has just passed.
    return Find(Run([failed], HASH_SEEDS[0]), cause="random")


class _InputSearch:
    """A search throws fresh inputs at an entry, on every core."""

    def __init__(self, reference: Reference | None, shared: Sequence[Case] = ()) -> None:
        """The `shared` cases are run now and then, in a new order and under a new hash seed."""
        self.inputs = self.reshuffles = 0
        self.seconds = 0.0
        self._reference, self._shared = reference, shared
        self._seed_prefix, self._seed_numbers = secrets.token_hex(4), count()
        self._lock = threading.Lock()

    def first_find(
        self, examiner: Examiner, deadline: float, advance: Callable[[float], None]
    ) -> Find | None:
        while find := self._next_miss(examiner.runner, deadline, advance):
            confirmed = examiner.confirm(find)
            if confirmed or time.monotonic() > deadline:
                return confirmed
        return None

    def _next_miss(
        self, runner: Runner, deadline: float, advance: Callable[[float], None]
    ) -> Find | None:
        """Search until a miss. A case that runs at the deadline may finish: it may be the one."""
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
                    for thread in done:
                        if find := thread.result():
                            return find
            finally:
                stop.set()
        return None

    def _new_cases(self, size: int) -> dict[Case, str]:
        """Return cases that were just generated, each with its seed."""
        if self._reference is None:
            return {}
        seeds = [f"{self._seed_prefix}:{next(self._seed_numbers)}" for _ in range(size)]
        return dict(zip(self._reference.generate(seeds), seeds, strict=True))

    def _throw(self, runner: Runner, deadline: float) -> Find | None:
        """Run ever larger groups of new cases, and spend a share of the time on reshuffles."""
        size, owed_to_luck, quickest = _FEWEST_INPUTS, 0.0, math.inf
        with suppress(Stopped):
            for number in count():
                started = time.monotonic()
                seed_of = self._new_cases(size)
                cases = list(seed_of)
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
                    return Find(run, seed_of.get(run.last))
                if time.monotonic() > deadline:
                    break
                # Grow until the inputs, not the start of a process, are what takes the time.
                quickest = min(quickest, generating)
                if generating < max(_TURN_SECONDS, 3 * quickest):
                    size = min(2 * size, _MOST_INPUTS)
        return None
