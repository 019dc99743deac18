"""How strong a puzzle's shared cases are: which damaged entries do they let through?"""

from collections.abc import Generator
from concurrent.futures import Future
from contextlib import closing
from functools import cached_property, partial
from itertools import cycle

from msgspec import Struct, field

from harness.entry.entry import Entry
from harness.hunt.suspect import Lead, Suspect
from harness.judge.batches import find_misses, outcomes
from harness.judge.compare import substitutions
from harness.judge.judge import Judge
from harness.judge.result import Failure, Result
from harness.judge.runner import Runner
from harness.notices import Progress
from harness.puzzle.cases import Case
from harness.puzzle.suite import Suite
from harness.run.facts import HASH_SEEDS
from harness.run.runtime import own_python
from harness.run.worker import Worker
from harness.verify.mutants import Deletion, deletions

INPUTS = 2000
"""Generated inputs against each shortened entry that the shared cases accept."""

_INPUTS_PER_RUN = 125
_MOST_SPANS = 3000
_MOST_SOURCE_BYTES = 16 << 10
# Without the fast engine, each run costs ten to a hundred times as much.
_SLOW_ENGINE_SHARE = 10
_SLOWDOWN, _GRACE_SECONDS = 5, 0.05
_SHRINK_SECONDS = 10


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
    entries = judge.repository.entries([suite.puzzle.name])
    with progress(f"Judging {suite.puzzle.name}", None):
        passing = [result for result in judge.judge_all(entries) if result.passed]
    test = _Test(judge, suite)
    for result in sorted(passing, key=lambda result: result.entry.path):
        test.try_deletions(result, progress)
    return test.strength


class _Test:
    def __init__(self, judge: Judge, suite: Suite) -> None:
        self.strength = Strength()
        self._judge, self._suite = judge, suite
        self._killers = list(suite.cases)
        """The shared cases, with those first that last stopped a mutant."""

    def try_deletions(self, result: Result, progress: Progress) -> None:
        entry, notes = result.entry, self.strength.notes
        if entry.packed or len(entry.source) > _MOST_SOURCE_BYTES:
            why = "packed" if entry.packed else f"over {_MOST_SOURCE_BYTES >> 10} KiB"
            return notes.append(f"{entry.path} is left out: it is {why}")
        runner = Suspect(self._judge, self._suite, result).runner
        share = 1 if runner.job.engine == "fast" else _SLOW_ENGINE_SHARE
        is_own_python = runner.job.runtime.build == own_python().build
        most = _MOST_SPANS // (1 if is_own_python else share)
        found, is_sample = deletions(entry.source, most, is_own_python)
        if is_sample:
            notes.append(f"{entry.path} has too many deletions: {most:,} were sampled")
        self.strength.entries += 1
        self.strength.deletions += len(found)
        # A mutant may loop for ever. One that is cut off is dropped, and so never a false hole.
        seconds = _SLOWDOWN * runner.run(self._suite.cases).most_seconds + _GRACE_SECONDS
        mutants = [self._judge.repository.entry_from(entry, each.source) for each in found]
        with progress(f"Shortening {entry.path}", len(found)) as advance:
            screens = [self._screen(runner.within(seconds), mutant) for mutant in mutants]
            for deletion, mutant, screen in zip(found, mutants, screens, strict=True):
                if screen.result():
                    self._examine(entry, deletion, mutant, INPUTS // share)
                advance(1)
        return None

    def _screen(self, runner: Runner, mutant: Entry) -> Future[bool]:
        """Whether a mutant gets through the shared cases, under any reading."""
        job, allow = runner.with_job(source=mutant.source).job, self._suite.puzzle.rules.allow
        is_text = not self._suite.is_call
        choices = substitutions(allow) if is_text else [()]

        def passes(worker: Worker, other_newline: bool) -> bool:
            cases = self._killers
            found = outcomes(worker, job, runner.form, cases, other_newline)
            misses = find_misses(found, cases, choices).values()
            if len(misses) < len(choices):
                return True
            last = max(misses, key=lambda miss: miss.position)
            self._killers = [last.case, *cases[: last.position], *cases[last.position + 1 :]]
            return False

        newlines = (False, True) if allow.input_newline and is_text else (False,)
        return runner.pool.submit(lambda worker: any(map(partial(passes, worker), newlines)))

    def _examine(self, entry: Entry, deletion: Deletion, mutant: Entry, inputs: int) -> None:
        result = self._judge.judge_on(mutant, self._suite, self._suite.cases)
        if not result.passed:
            return
        saving = (entry.score or 0) - (mutant.score or 0)
        suspect = Suspect(self._judge, self._suite, result)
        with closing(self._leads(suspect, inputs)) as leads:
            lead = next(filter(None, map(suspect.confirm, leads)), None)
        if lead is None:
            if saving > 0 and self._judge.judge(mutant, self._suite).passed:
                self.strength.savings.append(Survivor(entry, deletion, saving))
        elif not lead.cause and (run := suspect.shrunk(lead, _SHRINK_SECONDS)).miss:
            failure = suspect.runner.judgement(run.last, run.miss).failure
            self.strength.holes.append(Survivor(entry, deletion, saving, run.last, failure))

    def _leads(self, suspect: Suspect, inputs: int) -> Generator[Lead, None, None]:
        """Cases that close other holes come first, so that few cases close them all."""
        known = self.strength.closing_cases
        if known and (run := suspect.runner.run(known)).miss:
            yield Lead(run)
        cases, size = list(self._seed_of)[:inputs], suspect.runner.pool.size
        shares = [cases[at : at + _INPUTS_PER_RUN] for at in range(0, len(cases), _INPUTS_PER_RUN)]
        plans = list(zip(shares, cycle(HASH_SEEDS)))
        for at in range(0, len(plans), size):
            for future in [suspect.runner.start(*plan) for plan in plans[at : at + size]]:
                if (run := future.result()).miss:
                    yield Lead(run, self._seed_of[run.last])

    @cached_property
    def _seed_of(self) -> dict[Case, str]:
        """Fixed seeds, so that every run finds the same holes."""
        seeds = [f"strength:{number}" for number in range(INPUTS)]
        cases = self._judge.reference(self._suite).generate(seeds)
        distinct = {case.input: (case, seed) for case, seed in zip(cases, seeds, strict=True)}
        return dict(distinct.values())
