"""Following up a miss: is it the entry's fault, is it luck, and what is its simplest form?"""

import time
from collections.abc import Sequence

from msgspec import Struct

from harness.hunt.luck import Cause, cause_of
from harness.hunt.shrink import shrink
from harness.judge.judge import Judge
from harness.judge.result import Result
from harness.judge.runner import Run, Runner
from harness.puzzle.cases import Case
from harness.puzzle.suite import Suite

# While a timeout is shrunk, this stands in for the limit. The result must then miss the real one.
_BRIEF_SECONDS = 0.1


class Lead(Struct, frozen=True):
    """A run that ended in a miss."""

    run: Run
    seed: str | None = None
    """From which its last case was generated."""
    cause: Cause | None = None
    """Once it is known to be luck."""


class Suspect:
    """An entry that the judge has run, and the reading to which it is held."""

    def __init__(self, judge: Judge, suite: Suite, result: Result) -> None:
        self.judge, self.suite, self.entry = judge, suite, result.entry
        job = judge.job(result.entry, suite)
        self.runner = Runner(judge.pool, job, result.form or "program", result.judgement.reading)
        self._cases = list(suite.cases)

    def confirm(self, lead: Lead) -> Lead | None:
        """The lead with any cause of luck. None if the judge would not count the miss."""
        run = lead.run
        if _is_timeout(run) and run.miss:
            # Asking more would cost the whole limit each time.
            if self.runner.run([run.last], run.hash_seed).miss:
                return None if self._is_excused(run.last) else lead
            if run.miss.limit == "wall":
                return None  # The machine was busy.
        if cause := cause_of(self.runner, run, self.suite.cases):
            return Lead(run, lead.seed, cause)
        return None if self._is_excused(run.last) else lead

    def shrunk(self, lead: Lead, seconds: float) -> Run:
        """The simplest steady miss to which a confirmed one leads."""
        run, reference = lead.run, self.judge.reference(self.suite)
        start = reference.record(lead.seed) if lead.seed else None
        if start is None or start.case.input != run.last.input:
            return run
        runner = self.runner.within(_BRIEF_SECONDS) if _is_timeout(run) else self.runner
        deadline = time.monotonic() + seconds

        def first_miss(cases: Sequence[Case]) -> Case | None:
            tried = runner.run(cases, run.hash_seed, deadline)
            return tried.last if tried.miss else None

        case = shrink(start, reference.replay, first_miss, deadline)
        if case.input == run.last.input:
            return run
        # A fresh interpreter also gives a program's whole traceback.
        small = self.runner.with_job(engine="plain").run([case], run.hash_seed)
        if not small.miss:
            return run
        return small if _is_timeout(small) or self.confirm(Lead(small)) == Lead(small) else run

    def _is_excused(self, case: Case) -> bool:
        """Whether the entry passes with this case too, read or run in another way.

        If so, it is held to that way from now on.
        """
        cases = [*self._cases, case]
        result = self.judge.trial(self.entry, self.suite, cases, first=case).decide()
        if result.verdict != "pass" or result.form is None:
            return False
        self._cases, old = cases, self.runner
        self.runner = Runner(old.pool, old.job, result.form, result.reading)
        if self.runner == old:
            self.runner = old.with_job(engine="plain")
        return True


def _is_timeout(run: Run) -> bool:
    return run.miss is not None and run.miss.limit in ("cpu", "wall")
