"""This module tries a source on a few cases, to keep what is plainly wrong from a full trial."""

import random
import time
from collections.abc import Sequence

from harness.judge.runner import Runner
from harness.puzzle.kinds import Case
from harness.run.facts import HASH_SEEDS, Stop

_CLOSE_LOOK_SECONDS = 0.1
_CASES_AT_A_GLANCE = 3
_QUICK_SECONDS = 0.008
# A wrong rewrite may loop for ever, so a case gets only a few times what the original took.
_SLOWDOWN = 4
_SPARE_SECONDS = 0.04
_COMPILING_SECONDS = 0.2
"""A loop that `exec` writes out a thousand times takes this long to compile."""


class Screen:
    """`runner` is that of a source that passes. Several threads may use a screen at once."""

    def __init__(self, runner: Runner, cases: Sequence[Case]) -> None:
        self._runner = runner
        self.all_cases = random.Random(0).sample(cases, len(cases))
        runner.run(self.all_cases[:1])  # The first run pays for starting an interpreter.
        started = time.monotonic()
        run = runner.run(self.all_cases, deadline=started + _CLOSE_LOOK_SECONDS)
        self.seconds_per_case = (time.monotonic() - started) / len(run.cases)
        self.is_quick = run.most_seconds < _QUICK_SECONDS
        self._slowest = run.most_seconds
        self._cases = list(run.cases)
        """A close look takes these. The one that last caught a source comes first."""
        self._failed: set[int] = set()
        self._passed: set[tuple[int, bool]] = set()

    def run_until(self, stop: Stop | None) -> None:
        self._runner = self._runner.until(stop)

    def passes(self, source: str | bytes, closely: bool = True) -> bool:
        if isinstance(source, str):
            source = source.encode()
        key, passed = hash(source), self._passed
        if key in self._failed:
            return False
        if (key, True) in passed or (key, closely) in passed:
            return True
        if case := self._missed(source, closely):
            self._failed.add(key)
            self._put_first(case)
            return False
        passed.add((key, closely))
        return True

    def passes_more(self, text: str, deadline: float) -> bool:
        """Try a text on as many of all the cases as there is time for, on every core."""
        if not self.passes(text):
            return False
        runner, cases = self._runner.of(text.encode()), self.all_cases[::-1]
        cores = min(runner.engine.size, len(cases))
        runs = [runner.start(cases[at::cores], deadline=deadline) for at in range(cores)]
        for run in (started.result() for started in runs):
            if run.miss:
                self.learn(run.last)
        return self.passes(text)

    def learn(self, case: Case) -> bool:
        """Take up a case that some source missed. Return False if the original misses it too."""
        run = self._runner.run([case])
        self._slowest = max(self._slowest, run.most_seconds)
        self._put_first(case)
        self._passed = set()
        return not run.miss

    def _missed(self, source: bytes, closely: bool) -> Case | None:
        runner = self._runner.of(source).within(self._seconds_for(source))
        first_cases = self._cases[:_CASES_AT_A_GLANCE]
        runs = [(self._cases if closely else first_cases, HASH_SEEDS[0])]
        if closely and self.is_quick:  # The order of a set may have been lucky.
            runs += [(first_cases, seed) for seed in HASH_SEEDS[1:]]
        for cases, hash_seed in runs:
            run = runner.run(cases, hash_seed)
            if run.miss:
                return run.last
        return None

    def _seconds_for(self, source: bytes) -> float:
        seconds = _SLOWDOWN * self._slowest
        if b"exec(" in source:
            seconds += _COMPILING_SECONDS
        # No rewrite may bring an entry so near the limit that it passes only now and then.
        most = max(self._runner.job.limits.seconds / 2, 1.25 * self._slowest)
        return min(seconds, most) + _SPARE_SECONDS

    def _put_first(self, case: Case) -> None:
        self._cases = [case, *(each for each in self._cases if each is not case)]
