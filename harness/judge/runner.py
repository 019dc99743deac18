"""This module holds the one loop that runs a source on cases and compares its answers.

A trial is made of such runs. Hunting, verifying and packing start them too, on cases of their own.
"""

import math
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import Any, Self

from msgspec import Struct
from msgspec.structs import replace

from harness.errors import MachineError
from harness.judge.checker import Answer, Checker, is_accepted
from harness.judge.endless import enough_for, trimmed
from harness.judge.explain import explain
from harness.judge.miss import Miss
from harness.judge.result import Failure, Judgement, Reading, Substitutes
from harness.puzzle.kinds import Case, Form, Gives, Takes
from harness.puzzle.suite import Suite
from harness.run.engine import Engine, Pending
from harness.run.facts import HASH_SEEDS, Call, Calls, Input, Job, Outcome, Programs, Stop

# Warming an interpreter up for a new hash seed costs about as much as this many plain starts.
_WARMING_COST = 4


class Run(Struct, frozen=True):
    cases: Sequence[Case]
    """These were tried, in this order."""
    hash_seed: int
    misses: Sequence[Miss] = ()
    """Each choice of substitutes has its first miss here. A run to the end has them all."""
    miss: Miss | None = None
    """This miss ended the run, since no choice was left that fits every case."""
    outcome: Outcome = Outcome()
    """This is the outcome of the last case."""
    most_seconds: float = 0
    """The slowest case took this much CPU time."""
    stderr: Sequence[tuple[Case, bytes]] = ()
    """These cases made it write to standard error."""

    @property
    def last(self) -> Case:
        return self.cases[-1]


class Runner(Struct, frozen=True):
    """A runner holds a source to one form and one reading of the rules."""

    engine: Engine
    job: Job
    suite: Suite
    checker: Checker | None
    form: Form = "program"
    reading: Reading = Reading()
    choices: Sequence[Substitutes] = ()
    """These substitutes are tried in place of the reading's. They need no run of their own."""
    stop: Stop | None = None

    def with_job(self, **changes: Any) -> Self:
        return replace(self, job=replace(self.job, **changes))

    def of(self, source: bytes) -> Self:
        """Return a runner that treats another source in the same way."""
        return self.with_job(source=source)

    def until(self, stop: Stop | None) -> Self:
        """Return a runner whose runs end with `Stopped` once `stop` is set."""
        return replace(self, stop=stop)

    def within(self, seconds: float) -> Self:
        """Return a runner that gives a case at most this much CPU time."""
        limits = self.job.limits
        return self.with_job(limits=replace(limits, seconds=min(seconds, limits.seconds)))

    def readings(self) -> Iterator[Self]:
        """Yield a runner for each allowed way to feed it and read its answer, the usual first."""
        choices = self.allowed_substitutes()
        for takes, other_newline in self._ways_to_feed():
            for gives in self._ways_to_read():
                reading = Reading(other_newline, (), takes, gives, self.reading.alternative)
                yield replace(self, reading=reading, choices=choices)

    def allowed_substitutes(self) -> list[Substitutes]:
        """List each set of the puzzle's substitutes, the smallest first."""
        if not self.suite.allows_substitutes:
            return [()]
        pairs = list(self.suite.rules.allow.substitute.items())
        return [each for size in range(len(pairs) + 1) for each in combinations(pairs, size)]

    def start(
        self,
        cases: Sequence[Case],
        hash_seed: int = HASH_SEEDS[0],
        deadline: float = math.inf,
        *,
        alone: bool = False,
        to_the_end: bool = False,
    ) -> Pending[Run]:
        """Start a run, which ends at its first miss and starts no case after the deadline.

        A function gets all the cases in one process. The deadline is by the engine's clock.
        """
        runner = self.with_job(hash_seed=hash_seed)
        is_brief = self.form == "function" or len(cases) <= _WARMING_COST
        if is_brief and hash_seed not in HASH_SEEDS:
            runner = runner.with_job(engine="plain")
        read = partial(runner._read, cases, deadline, to_the_end)
        return self.engine.start(runner._order(cases), read, stop=self.stop, alone=alone)

    def run(
        self, cases: Sequence[Case], hash_seed: int = HASH_SEEDS[0], deadline: float = math.inf
    ) -> Run:
        return self.start(cases, hash_seed, deadline).result()

    def judgement(self, miss: Miss, cases_passed: int = 0) -> Judgement:
        verdict, failure = explain(miss, self.suite.rules, self.job.runtime)
        reading = replace(self.reading, substitutes=miss.substitutes)
        return Judgement(verdict, self.form, failure, reading, cases_passed)

    def failure(self, miss: Miss) -> Failure:
        _, failure = explain(miss, self.suite.rules, self.job.runtime)
        return failure

    def input_for(self, case: Case) -> Input:
        """Return what a program is given for a case."""
        stdin = case.stdin(self.reading.other_newline)
        return Input(stdin, case.kind.argv(case.input), enough_for(case, self.suite.rules))

    def _ways_to_feed(self) -> Iterator[tuple[Takes | None, bool]]:
        """Yield each shape of the input, without and then with the other final newline."""
        allow, kind = self.suite.rules.allow, self.suite.kind
        shapes: list[Takes | None] = [None]
        if self.form == "function":
            shapes += [shape for shape in dict.fromkeys(allow.takes) if shape in kind.takes]
        for shape in shapes:
            yield shape, False
            if allow.input_newline and kind.is_stdin and shape in (None, "bytes"):
                yield shape, True

    def _ways_to_read(self) -> list[Gives | None]:
        if self.form == "program":
            return [None]
        allowed = self.suite.rules.allow.gives
        return [None, *(shape for shape in self.suite.kind.gives if shape in allowed)]

    def _shape_for(self, case: Case) -> Gives | None:
        """Return the shape of a case's result. Only true and false can be given as truthy."""
        if self.reading.gives != "truthy" or case.expects_a_truth_value:
            return self.reading.gives
        if "iterator" in self.suite.rules.allow.gives:
            return "iterator"
        return None

    def _order(self, cases: Sequence[Case]) -> Programs | Calls:
        if self.form == "program":
            return Programs(self.job, [self.input_for(case) for case in cases])
        reading, calls = self.reading, []
        for case in cases:
            arguments = case.arguments(reading.other_newline)
            calls.append(Call(arguments, self._shape_for(case), enough_for(case, self.suite.rules)))
        return Calls(self.job, self.suite.kind.task, calls, reading.takes, reading.alternative)

    def _read(
        self, cases: Sequence[Case], deadline: float, to_the_end: bool, outcomes: Iterator[Outcome]
    ) -> Run:
        answers: Iterator[Answer] = map(self._answer, cases, outcomes)
        if self.checker:
            answers = self.checker.check_all(self.job.source, answers, self.stop)
        choices = list(self.choices or [self.reading.substitutes])
        misses: list[Miss] = []
        stderr: list[tuple[Case, bytes]] = []
        tried, most_seconds, outcome, last_miss = 0, 0.0, Outcome(), None
        for answer in answers:
            outcome = answer.outcome
            most_seconds = max(most_seconds, outcome.cpu_seconds)
            if outcome.stderr:
                stderr.append((answer.case, outcome.stderr))
            missed = self._misses(tried, answer, choices)
            if missed and outcome.shortage:
                raise MachineError(outcome.shortage)
            misses += missed
            tried += 1
            if missed and not to_the_end:
                for miss in missed:
                    choices.remove(miss.substitutes)
                if not choices:
                    last_miss = missed[0]
            if last_miss or self.engine.now() > deadline:
                break
        seed = self.job.hash_seed
        return Run(cases[:tried], seed, misses, last_miss, outcome, most_seconds, stderr)

    def _answer(self, case: Case, outcome: Outcome) -> Answer:
        outcome = trimmed(outcome, enough_for(case, self.suite.rules))
        lacks_shape = self.reading.gives is not None and outcome.returned is None
        if outcome.limit or outcome.process_ended or lacks_shape:
            return Answer(case, outcome, None)
        return Answer(case, outcome, case.kind.answer(outcome.stdout, outcome.returned))

    def _misses(self, position: int, answer: Answer, choices: list[Substitutes]) -> list[Miss]:
        """List a miss for each choice of substitutes under which the answer is not right."""
        case, misses = answer.case, []
        for choice in choices:
            expected = substituted(case.output, choice)
            if not self._is_right(answer, expected):
                gives = self._shape_for(case)
                miss = Miss(position, case, answer.outcome, choice, expected, answer.check, gives)
                misses.append(miss)
        return misses

    def _is_right(self, answer: Answer, expected: str | None) -> bool:
        if answer.text is None:
            return False
        if self.checker:
            return is_accepted(answer.check)
        if expected is None:
            return True  # The user typed this input, and nobody knows its answer.
        return answer.case.kind.matches(expected, answer.text, self.suite.rules.compare)


def substituted(output: str | None, substitutes: Substitutes) -> str | None:
    if not substitutes or output is None:
        return output
    table = dict(substitutes)
    pattern = "|".join(map(re.escape, sorted(table, key=len, reverse=True)))
    return re.sub(pattern, lambda found: table[found[0]], output)
