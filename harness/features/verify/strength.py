"""How strong a puzzle's shared cases are: which damaged entries do they let through?"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from itertools import cycle

from msgspec import Struct, field

from harness.entry.entry import Entry
from harness.features.hunt.examine import Examiner, Find
from harness.features.verify.mutants import Deletion, deletions
from harness.judge.judge import Judge
from harness.judge.result import Failure, Result
from harness.judge.runner import Runner
from harness.notices import Progress
from harness.puzzle.kinds import Case
from harness.puzzle.suite import Suite
from harness.run.facts import HASH_SEEDS
from harness.run.runtime import own_python

INPUTS = 2000
"""Generated inputs against each shortened entry that the shared cases accept."""

_INPUTS_PER_RUN = 125
_MOST_SPANS = 3000
_MOST_SOURCE_BYTES = 16 << 10
# Without the fast engine, each run costs ten to a hundred times as much.
_SLOW_ENGINE_COST = 10
_SLOWDOWN, _GRACE_SECONDS = 5, 0.05
_SHRINK_SECONDS = 10
# A new puzzle can be all holes, and closing a few of them closes most.
_MOST_HOLES, _MOST_CLOSING_CASES = 40, 5


class Survivor(Struct, frozen=True):
    """A shortened entry that the shared cases accept."""

    entry: Entry
    deletion: Deletion
    saving: int
    case: Case | None = None
    """What would stop it. Without one, it may simply be a shorter entry."""
    failure: Failure | None = None


class Strength(Struct):
    entries: int = 0
    deletions: int = 0
    holes: list[Survivor] = field(default_factory=list)
    savings: list[Survivor] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def closing_cases(self) -> list[Case]:
        return list(dict.fromkeys(hole.case for hole in self.holes if hole.case))


def measure_strength(judge: Judge, suite: Suite, progress: Progress) -> Strength:
    entries = [e for e in judge.repository.entries([suite.puzzle.name]) if not e.sealed]
    with progress(f"Judging {suite.puzzle.name}", None):
        passing = [result for result in judge.judge_all(entries) if result.passed]
    search = _Search(judge, suite)
    for result in sorted(passing, key=lambda result: result.entry.path):
        search.try_deletions(result, progress)
        if search.has_enough:
            search.strength.notes.append("the search stopped there: close these, and verify again")
            break
    return search.strength


class _Search:
    def __init__(self, judge: Judge, suite: Suite) -> None:
        self.strength = Strength()
        self._judge, self._puzzle_judge = judge, judge.puzzle_judge(suite)
        self._suite = self._puzzle_judge.suite
        self._killers = list(self._suite.cases)
        """The shared cases, with those first that last stopped a mutant."""

    @property
    def has_enough(self) -> bool:
        found = self.strength
        return len(found.holes) >= _MOST_HOLES or len(found.closing_cases) >= _MOST_CLOSING_CASES

    def try_deletions(self, result: Result, progress: Progress) -> None:
        entry, notes = result.entry, self.strength.notes
        if entry.packed or len(entry.source) > _MOST_SOURCE_BYTES:
            why = "packed" if entry.packed else f"over {_MOST_SOURCE_BYTES >> 10} KiB"
            notes.append(f"{entry.path} is left out: it is {why}")
            return
        runner = self._puzzle_judge.runner(result)
        cost = 1 if runner.job.engine == "fast" else _SLOW_ENGINE_COST
        is_own_python = runner.job.runtime.build == own_python().build
        most = _MOST_SPANS // (1 if is_own_python else cost)
        found, is_sample = deletions(entry.source, most, is_own_python)
        if is_sample:
            notes.append(f"{entry.path} has too many deletions: {most:,} were sampled")
        self.strength.entries += 1
        # A mutant may loop for ever. One that is cut off is dropped, and so never a false hole.
        seconds = _SLOWDOWN * runner.run(self._suite.cases).most_seconds + _GRACE_SECONDS
        mutants = [self._judge.repository.entry_from(entry, each.source) for each in found]
        screen = partial(self._gets_through, runner.within(seconds))
        threads = ThreadPoolExecutor(2 * runner.engine.size, thread_name_prefix="screen")
        try:
            with progress(f"Shortening {entry.path}", len(found)) as advance:
                for at, gets_through in enumerate(threads.map(screen, mutants)):
                    if gets_through:
                        self._examine(result, found[at], mutants[at], INPUTS // cost)
                    self.strength.deletions += 1
                    advance(1)
                    if self.has_enough:
                        break
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def _gets_through(self, runner: Runner, mutant: Entry) -> bool:
        """Whether the shared cases accept a mutant, in the entry's shapes."""
        shapes = runner.reading.takes, runner.reading.gives
        for each in runner.of(mutant.source).readings():
            if (each.reading.takes, each.reading.gives) == shapes:
                cases = self._killers
                if not (miss := each.run(cases).miss):
                    return True
                self._killers = [miss.case, *cases[: miss.position], *cases[miss.position + 1 :]]
        return False

    def _examine(self, original: Result, deletion: Deletion, mutant: Entry, inputs: int) -> None:
        result = self._puzzle_judge.judge_on(mutant, self._suite.cases)
        if not result.passed:
            return
        entry, saving = original.entry, original.score - result.score
        examiner = Examiner(self._puzzle_judge, result)
        # Cases that close other holes come first, so that few cases close them all.
        known = self.strength.closing_cases
        if known and not self._puzzle_judge.judge_on(mutant, known).passed:
            run = examiner.runner.run(known)
            find = Find(run) if run.miss else None
        else:
            find = next(filter(None, map(examiner.confirm, self._finds(examiner, inputs))), None)
        if find is None:
            if saving > 0 and self._judge.judge(mutant, self._suite).passed:
                self.strength.savings.append(Survivor(entry, deletion, saving))
        elif not find.cause and (miss := examiner.shrunk(find, _SHRINK_SECONDS).miss):
            failure = examiner.runner.failure(miss)
            self.strength.holes.append(Survivor(entry, deletion, saving, miss.case, failure))

    def _finds(self, examiner: Examiner, inputs: int) -> Iterator[Find]:
        cases, size = list(self._seed_of)[:inputs], examiner.runner.engine.size
        groups = [cases[at : at + _INPUTS_PER_RUN] for at in range(0, len(cases), _INPUTS_PER_RUN)]
        plans = list(zip(groups, cycle(HASH_SEEDS)))
        for at in range(0, len(plans), size):
            for future in [examiner.runner.start(*plan) for plan in plans[at : at + size]]:
                if (run := future.result()).miss:
                    yield Find(run, self._seed_of[run.last])

    @cached_property
    def _seed_of(self) -> dict[Case, str]:
        """Fixed seeds, so that every run finds the same holes."""
        if not self._suite.kind.has_input:
            return {}
        seeds = [f"strength:{number}" for number in range(INPUTS)]
        cases = self._puzzle_judge.reference.generate(seeds)
        distinct = {case.input: (case, seed) for case, seed in zip(cases, seeds, strict=True)}
        return dict(distinct.values())
