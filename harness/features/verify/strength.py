"""A puzzle's shared cases are strong if they accept no damaged entry. This module tries them."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from itertools import cycle

from msgspec import Struct, field
from msgspec.structs import replace

from harness.entry.entry import Entry
from harness.errors import FileError
from harness.features.hunt.examine import Examiner, Find
from harness.features.verify.mutants import Deletion, deletions
from harness.judge.judge import Judge
from harness.judge.result import Failure, Result
from harness.judge.runner import Runner
from harness.notices import Progress
from harness.puzzle.kinds import Case
from harness.puzzle.puzzle import CHECKER_FILE
from harness.puzzle.suite import Suite
from harness.run.facts import HASH_SEEDS
from harness.run.runtime import own_python

INPUTS = 2000
"""A shortened entry that the shared cases accept faces this many generated inputs."""

_INPUTS_PER_RUN = 125
_MOST_SPANS = 3000
_MOST_SOURCE_BYTES = 16 << 10
# Without the fast engine, each run costs ten to a hundred times as much.
_SLOW_ENGINE_COST = 10
_SLOWDOWN = 5
_GRACE_SECONDS = 0.05
_SHRINK_SECONDS = 10
# A new puzzle can be all holes, and closing a few of them closes most.
_MOST_HOLES = 40
_MOST_CLOSING_CASES = 5


class Survivor(Struct, frozen=True):
    """A survivor is a shortened entry that the shared cases accept."""

    entry: Entry
    deletion: Deletion
    saving: int
    case: Case | None = None
    """This case would stop it. Without one, it may simply be a shorter entry."""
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
    entries = [each for each in judge.repository.entries([suite.puzzle.name]) if not each.sealed]
    with progress(f"Judging {suite.puzzle.name}", None):
        passing = [result for result in judge.judge_all(entries) if result.passed]
    search = _HoleSearch(judge, suite)
    for result in sorted(passing, key=lambda result: result.entry.path):
        search.try_deletions(result, progress)
        if search.has_enough:
            search.strength.notes.append("the search stopped there: close these, and verify again")
            break
    return search.strength


class _HoleSearch:
    def __init__(self, judge: Judge, suite: Suite) -> None:
        self.strength = Strength()
        self._judge, self._puzzle_judge = judge, judge.puzzle_judge(suite)
        self._suite = self._puzzle_judge.suite
        self._killers = list(self._suite.cases)
        """These are the shared cases. The one that last stopped a mutant comes first."""

    @property
    def has_enough(self) -> bool:
        found = self.strength
        return len(found.holes) >= _MOST_HOLES or len(found.closing_cases) >= _MOST_CLOSING_CASES

    def try_deletions(self, result: Result, progress: Progress) -> None:
        entry, notes = result.entry, self.strength.notes
        if entry.packed:
            notes.append(f"{entry.path} is left out: it is packed")
            return
        if len(entry.source) > _MOST_SOURCE_BYTES:
            notes.append(f"{entry.path} is left out: it is over {_MOST_SOURCE_BYTES >> 10} KiB")
            return
        runner = self._puzzle_judge.runner(result)
        is_own_python = runner.job.runtime.build == own_python().build
        most, inputs = _MOST_SPANS, INPUTS
        if runner.job.engine != "fast":
            inputs //= _SLOW_ENGINE_COST
            if not is_own_python:  # Then no parser weeds the broken deletions out.
                most //= _SLOW_ENGINE_COST
        found, is_sample = deletions(entry.source, most, is_own_python)
        if is_sample:
            notes.append(f"{entry.path} has too many deletions: {most:,} were sampled")
        self.strength.entries += 1
        # A mutant may loop for ever. One that is cut off is dropped, and so never a false hole.
        seconds = _SLOWDOWN * runner.run(self._suite.cases).most_seconds + _GRACE_SECONDS
        # The entry was allowed to run here, and so is what is left of it.
        allowed = replace(entry, is_named=True)
        mutants = [self._judge.repository.entry_from(allowed, each.source) for each in found]
        screen = partial(self._gets_through, runner.within(seconds))
        threads = ThreadPoolExecutor(2 * runner.engine.size, thread_name_prefix="screen")
        try:
            with progress(f"Shortening {entry.path}", len(found)) as advance:
                for at, gets_through in enumerate(threads.map(screen, mutants)):
                    if gets_through:
                        self._examine(result, found[at], mutants[at], inputs)
                    self.strength.deletions += 1
                    advance(1)
                    if self.has_enough:
                        break
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def _gets_through(self, runner: Runner, mutant: Entry) -> bool:
        """Tell whether the shared cases accept a mutant, in the entry's shapes."""
        shapes = runner.reading.takes, runner.reading.gives
        for each in runner.of(mutant.source).readings():
            if (each.reading.takes, each.reading.gives) != shapes:
                continue
            cases = self._killers
            miss = each.run(cases).miss
            if miss is None:
                return True
            self._killers = [miss.case, *cases[: miss.position], *cases[miss.position + 1 :]]
        return False

    def _examine(self, original: Result, deletion: Deletion, mutant: Entry, inputs: int) -> None:
        result = self._puzzle_judge.judge_on(mutant, self._suite.cases)
        if not result.passed:
            return
        entry, saving = original.entry, original.score - result.score
        examiner = Examiner(self._puzzle_judge, result)
        find = self._refutation(examiner, mutant, inputs)
        if find is None:
            if saving > 0 and self._judge.judge(mutant, self._suite).passed:
                self.strength.savings.append(Survivor(entry, deletion, saving))
            return
        if find.cause:
            return
        miss = examiner.shrunk(find, _SHRINK_SECONDS).miss
        if miss is None:
            return
        failure = examiner.runner.failure(miss)
        if miss.is_undecided:
            cause = f"gives no opinion on a shortened {entry.path}: {failure.message}"
            raise FileError(self._suite.script_path(CHECKER_FILE), cause)
        self.strength.holes.append(Survivor(entry, deletion, saving, miss.case, failure))

    def _refutation(self, examiner: Examiner, mutant: Entry, inputs: int) -> Find | None:
        # Cases that close other holes come first, so that few cases close them all.
        known = self.strength.closing_cases
        if known and not self._puzzle_judge.judge_on(mutant, known).passed:
            run = examiner.runner.run(known)
            if run.miss:
                return Find(run)
            return None
        for find in self._finds(examiner.runner, inputs):
            if confirmed := examiner.confirm(find):
                return confirmed
        return None

    def _finds(self, runner: Runner, inputs: int) -> Iterator[Find]:
        cases, size = list(self._seed_of)[:inputs], runner.engine.size
        groups = [cases[at : at + _INPUTS_PER_RUN] for at in range(0, len(cases), _INPUTS_PER_RUN)]
        plans = list(zip(groups, cycle(HASH_SEEDS)))
        for at in range(0, len(plans), size):
            started = [runner.start(group, seed) for group, seed in plans[at : at + size]]
            for pending in started:
                run = pending.result()
                if run.miss:
                    yield Find(run, self._seed_of[run.last])

    @cached_property
    def _seed_of(self) -> dict[Case, str]:
        """Return generated cases with their seeds, which are fixed so that all runs agree."""
        if self._suite.is_complete:
            return {}
        seeds = [f"strength:{number}" for number in range(INPUTS)]
        cases = self._puzzle_judge.reference.generate(seeds)
        distinct = {case.input: (case, seed) for case, seed in zip(cases, seeds, strict=True)}
        return dict(distinct.values())
