"""A quick look at a source on a few cases, to keep what is plainly wrong from the full judging."""

import random
import time
from collections.abc import Sequence
from itertools import starmap

from harness.judge.runner import Runner
from harness.puzzle.kinds import Case
from harness.run.facts import HASH_SEEDS

_SECONDS = 0.1
"""About how long a close look takes."""
_GLANCE = 3
_QUICK_SECONDS = 0.008
# A wrong rewrite may loop for ever, so a case gets only a few times what the original took.
_SLOWDOWN, _SPARE_SECONDS = 4, 0.04
_COMPILING_SECONDS = 0.2
"""For a loop that is written out a thousand times."""


class Screen:
    """Its methods may be called from several threads at once."""

    def __init__(self, runner: Runner, cases: Sequence[Case]) -> None:
        """`runner` is that of a source that passes."""
        cases = random.Random(0).sample(cases, len(cases))
        runner.run(cases[:1])  # The first run pays for starting an interpreter.
        started = time.monotonic()
        run = runner.run(cases, deadline=started + _SECONDS)
        self.seconds_per_case = (time.monotonic() - started) / len(run.cases)
        self.is_quick = run.most_seconds < _QUICK_SECONDS
        self._runner, self._slowest = runner, run.most_seconds
        self._all_cases, self._cases = cases, list(run.cases)
        """Of the second, the one that last caught a source comes first."""
        self._failed: set[int] = set()
        self._passed: set[tuple[int, bool]] = set()

    def passes(self, source: str | bytes, closely: bool = True) -> bool:
        source = source.encode() if isinstance(source, str) else source
        key, passed = hash(source), self._passed
        if key not in self._failed and passed.isdisjoint([(key, True), (key, closely)]):
            if case := self._missed(source, closely):
                self._failed.add(key)
                self._put_first(case)
            else:
                passed.add((key, closely))
        return key not in self._failed

    def _missed(self, source: bytes, closely: bool) -> Case | None:
        # Nor may a rewrite bring an entry so near the limit that it passes only now and then.
        most = max(self._runner.job.limits.seconds / 2, 1.25 * self._slowest)
        seconds = _SLOWDOWN * self._slowest + _COMPILING_SECONDS * (b"exec(" in source)
        seconds = min(seconds, most) + _SPARE_SECONDS
        runner = self._runner.of(source).within(seconds)
        cases = self._cases
        runs = [(cases if closely else cases[:_GLANCE], HASH_SEEDS[0])]
        if closely and self.is_quick:  # The order of a set may have been lucky.
            runs += [(cases[:_GLANCE], seed) for seed in HASH_SEEDS[1:]]
        return next((run.last for run in starmap(runner.run, runs) if run.miss), None)

    def passes_more(self, text: str, cores: int, deadline: float) -> bool:
        """On as many of all the cases as there is time for."""
        runner, cases = self._runner.of(text.encode()), self._all_cases[::-1]
        shares = filter(None, (cases[at::cores] for at in range(cores)))
        for started in [runner.start(share, deadline=deadline) for share in shares]:
            if (run := started.result()).miss:
                self.learn(run.last)
        return self.passes(text)

    def learn(self, case: Case) -> bool:
        """Take up a case that a finalist missed. False if the original misses it too."""
        run = self._runner.run([case])
        self._slowest = max(self._slowest, run.most_seconds)
        self._put_first(case)
        self._passed = set()
        return not run.miss

    def _put_first(self, case: Case) -> None:
        self._cases = [case, *(each for each in self._cases if each is not case)]
