"""The one loop that runs a source on cases and compares its answers.

A trial is made of such runs. Hunting, verifying and packing start them too, on cases of their own.
"""

import math
import re
import threading
import time
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing
from itertools import combinations
from typing import Any, Self

from msgspec import Struct
from msgspec.structs import replace

from harness.judge.checker import Checker, is_accepted
from harness.judge.explain import Miss, explain
from harness.judge.result import Failure, Judgement, Reading, Substitutes
from harness.puzzle.kinds import Case, Form
from harness.puzzle.suite import Suite
from harness.run.facts import HASH_SEEDS, Job, Outcome, Stopped
from harness.run.pool import Pool
from harness.run.worker import Worker

# Warming an interpreter up for a new hash seed costs about as much as this many plain starts.
_WARMING_COST = 4


class Run(Struct, frozen=True):
    cases: Sequence[Case]
    """Those that were tried, in order."""
    hash_seed: int
    misses: Sequence[Miss] = ()
    """The first of each choice of substitutes; of a run to the end, all."""
    miss: Miss | None = None
    """The last of them, if no choice is left that fits every case."""
    outcome: Outcome = Outcome()
    """Of the last case."""
    most_seconds: float = 0
    """The CPU time of its slowest case."""

    @property
    def last(self) -> Case:
        return self.cases[-1]


class Runner(Struct, frozen=True):
    """A source, held to one form and one reading of the rules."""

    pool: Pool
    job: Job
    suite: Suite
    checker: Checker | None
    form: Form = "program"
    reading: Reading = Reading()
    choices: Sequence[Substitutes] = ()
    """Substitutes to try in place of the reading's. They need no run of their own."""

    def with_job(self, **changes: Any) -> Self:
        return replace(self, job=replace(self.job, **changes))

    def of(self, source: bytes) -> Self:
        return self.with_job(source=source)

    def within(self, seconds: float) -> Self:
        """With at most this much CPU time per case."""
        limits = self.job.limits
        return self.with_job(limits=replace(limits, seconds=min(seconds, limits.seconds)))

    def readings(self) -> Iterator[Self]:
        """One for each way to feed it and to read its answer that is allowed, the usual first."""
        allow, kind, is_function = self.suite.rules.allow, self.suite.kind, self.form == "function"
        newlines = (False, True) if allow.input_newline and kind.is_stdin else (False,)
        takes = dict.fromkeys(shape for shape in allow.takes if is_function and shape in kind.takes)
        gives = [shape for shape in kind.gives if is_function and shape in allow.gives]
        pairs = list(allow.substitute.items()) if self.suite.allows_substitutes else []
        choices = [each for size in range(len(pairs) + 1) for each in combinations(pairs, size)]
        for taken in None, *takes:
            for other_newline in newlines if taken in (None, "bytes") else (False,):
                for given in None, *gives:
                    reading = Reading(other_newline, (), taken, given, self.reading.alternative)
                    yield replace(self, reading=reading, choices=choices)

    def start(
        self,
        cases: Sequence[Case],
        hash_seed: int = HASH_SEEDS[0],
        deadline: float = math.inf,
        *,
        alone: bool = False,
        to_the_end: bool = False,
    ) -> Future[Run]:
        """A run ends at its first miss, and starts no case after the deadline.

        A function gets all the cases in one process.
        """
        runner = self.with_job(hash_seed=hash_seed)
        is_brief = self.form == "function" or len(cases) <= _WARMING_COST
        if is_brief and hash_seed not in HASH_SEEDS:
            runner = runner.with_job(engine="plain")
        return self.pool.submit(lambda w: runner._run(w, cases, deadline, to_the_end), alone)

    def run(
        self, cases: Sequence[Case], hash_seed: int = HASH_SEEDS[0], deadline: float = math.inf
    ) -> Run:
        return self.start(cases, hash_seed, deadline).result()

    def judgement(self, miss: Miss, cases_passed: int = 0) -> Judgement:
        verdict, failure = explain(miss, self.suite.rules)
        reading = replace(self.reading, substitutes=miss.substitutes)
        return Judgement(verdict, self.form, failure, reading, cases_passed)

    def failure(self, miss: Miss) -> Failure:
        return explain(miss, self.suite.rules)[1]

    def _run(self, worker: Worker, cases: Sequence[Case], deadline: float, to_the_end: bool) -> Run:
        if self.job.stop and self.job.stop.is_set():
            raise Stopped
        choices = list(self.choices or [self.reading.substitutes])
        misses: list[Miss] = []
        gives = self.reading.gives
        tried, most_seconds, outcome = 0, 0.0, Outcome()
        with closing(self._outcomes(worker, cases)) as outcomes:
            answered = ((c, o, self._answer(c, o)) for c, o in zip(cases, outcomes, strict=False))
            if self.checker:
                checked = self.checker.check_all(worker, self.job, answered)
            else:
                checked = ((*each, None) for each in answered)
            for tried, (case, outcome, answer, check) in enumerate(checked, 1):
                most_seconds = max(most_seconds, outcome.cpu_seconds)
                for choice in choices[:]:
                    expected = substituted(case.output, choice)
                    if not self._is_right(case, expected, answer, check):
                        misses.append(
                            Miss(tried - 1, case, outcome, choice, expected, check, gives)
                        )
                        if not to_the_end:
                            choices.remove(choice)
                if not choices or time.monotonic() > deadline:
                    break
        miss = None if choices else next(m for m in misses if m.position == tried - 1)
        return Run(cases[:tried], self.job.hash_seed, misses, miss, outcome, most_seconds)

    def _outcomes(self, worker: Worker, cases: Sequence[Case]) -> Generator[Outcome, None, None]:
        kind, reading = self.suite.kind, self.reading
        if self.form == "program":
            for case in cases:
                stdin = kind.stdin(case.input, reading.other_newline)
                yield worker.run(self.job, stdin, kind.argv(case.input))
        else:
            requests = [kind.arguments(case.input, reading.other_newline) for case in cases]
            yield from worker.call(
                self.job,
                kind.task,
                requests,
                reading.takes,
                reading.gives,
                alternative=reading.alternative,
            )

    def _answer(self, case: Case, outcome: Outcome) -> str | None:
        """None for an outcome that is wrong whatever is expected."""
        lacks_shape = self.reading.gives is not None and outcome.returned is None
        if outcome.limit or outcome.process_ended or lacks_shape:
            return None
        return case.kind.answer(outcome.stdout, outcome.returned)

    def _is_right(
        self, case: Case, expected: str | None, answer: str | None, check: Outcome | None
    ) -> bool:
        if answer is None:
            return False
        if self.checker:
            return is_accepted(check)
        return expected is None or case.kind.matches(expected, answer, self.suite.rules.compare)


class Stop(threading.Event):
    """Ends the runs that hold it, and those that hold a stop made from it."""

    def __init__(self, parent: "Stop | None" = None) -> None:
        super().__init__()
        self._children: list[Stop] = []
        if parent:
            parent._children.append(self)
            if parent.is_set():
                self.set()

    def set(self) -> None:
        super().set()
        for child in self._children:
            child.set()


def substituted(output: str | None, substitutes: Substitutes) -> str | None:
    if not substitutes or output is None:
        return output
    table = dict(substitutes)
    pattern = "|".join(map(re.escape, sorted(table, key=len, reverse=True)))
    return re.sub(pattern, lambda found: table[found[0]], output)
