"""This module asks a puzzle's `reference.py`, which runs under the same confinement as an entry."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from harness.errors import FileError
from harness.judge.explain import past_limit, script_crash
from harness.puzzle.kinds import Case
from harness.puzzle.puzzle import REFERENCE_FILE
from harness.puzzle.suite import Suite
from harness.run.engine import Engine, Pending
from harness.run.facts import Job, Outcome, Questions, Stop

Draws = tuple[tuple[int, int], ...]
"""A generator's random draws are kept in order, each as its site in the code and its value."""

_MOST_PER_PROCESS = 250
_NO_GENERATOR = (
    "defines no generate(rng), so it cannot make new inputs; write one, or say complete = true "
    "in puzzle.toml if the shared cases are the whole task"
)


class _Solved(Struct, frozen=True):
    arguments: Raw
    result: Raw = Raw()
    """It is empty where a checker lets the reference do without `solve`."""
    draws: Draws = ()


_SOLVED = msgspec.json.Decoder(_Solved)


class NoGenerator(FileError):
    """This is a fault only where inputs are needed. Without surprise cases, `solve` is enough."""


class Drawn(Struct, frozen=True):
    """A generated case comes with the draws that made it."""

    case: Case
    draws: Draws


def surprise_seeds(source: bytes, count: int) -> list[str]:
    digest = hashlib.sha256(source).hexdigest()
    return [f"{digest}:{number}" for number in range(count)]


class Reference(Struct, frozen=True):
    """Every fault in here is the puzzle's, and raises FileError."""

    engine: Engine
    suite: Suite
    job: Job
    stop: Stop | None = None

    @property
    def path(self) -> Path:
        return self.suite.script_path(REFERENCE_FILE)

    def with_job(self, **changes: Any) -> Self:
        return replace(self, job=replace(self.job, **changes))

    def until(self, stop: Stop | None) -> Self:
        """Return a reference whose runs end with `Stopped` once `stop` is set."""
        return replace(self, stop=stop)

    def generate(
        self, seeds: Sequence[str], label: str = "generated", first: int = 1
    ) -> list[Case]:
        """Make a case for each seed by `generate(random.Random(seed))`, numbered from `first`.

        A puzzle without input gets none.
        """
        if not self.suite.kind.has_input:
            return []
        replies = self._ask([("generate", seed) for seed in seeds])
        if replies and replies[0].unusable == "no generate":
            raise NoGenerator(self.path, _NO_GENERATOR)
        cases = [
            self._case(f"{label} #{number}", outcome, f"the seed {seed!r}")
            for number, (seed, outcome) in enumerate(zip(seeds, replies, strict=False), first)
        ]
        self._insist_on_fit(cases, "generates a case")
        return cases

    def record(self, seed: str) -> Drawn | None:
        """Return a seed's case with the draws that made it, if they can be replayed."""
        [outcome] = self._ask([("record", seed)])
        return self._drawn(outcome)

    def replay(self, tapes: Sequence[Draws]) -> list[Drawn | None]:
        """Return the case that the generator makes from each tape of draws, if it makes one."""
        drawn = [self._drawn(each) for each in self._ask([("replay", tape) for tape in tapes])]
        return drawn + [None] * (len(tapes) - len(drawn))

    def solve(self, cases: Sequence[Case]) -> list[Case]:
        """Return cases with the same inputs, and with the reference's answers."""
        requests = [("solve", Raw(case.arguments())) for case in cases]
        return [
            self._case(case.name, outcome, f"case '{case.name}'")
            for case, outcome in zip(cases, self._ask(requests), strict=False)
        ]

    def missing_answers(self) -> dict[str, str | None]:
        """Solve the shared cases that were written without an answer. The key is the input."""
        unanswered = [case for case in self.suite.cases if case.output is None]
        solved = self.solve(unanswered)
        self._insist_on_fit(solved, "gives an answer")
        return {case.input: answer.output for case, answer in zip(unanswered, solved, strict=True)}

    def disagreements(self) -> Iterator[FileError]:
        """Yield a fault for each written answer that differs from the reference's.

        Where a checker decides, another answer is no fault.
        """
        if self.suite.checker is not None:
            return
        written = [
            (path, case)
            for path, cases in self.suite.cases_by_file.items()
            for case in cases
            if case.output is not None
        ]
        solved = self.solve([case for _, case in written])
        compare = self.suite.rules.compare
        for (path, case), answer in zip(written, solved, strict=True):
            expected, actual = case.output or "", answer.output or ""
            if not case.kind.matches(expected, actual, compare):
                why = case.with_note(case.kind.difference(expected, actual, compare).message)
                yield FileError(self.path, f"disagrees with case '{case.name}' in {path}: {why}")

    def _insist_on_fit(self, cases: Sequence[Case], deed: str) -> None:
        if not all(map(self.suite.fits, cases)):
            most = self.suite.rules.limits.output_kib
            raise FileError(self.path, f"{deed} whose output is over the {most} KiB limit")

    def _ask(self, requests: Sequence[tuple[str, object]]) -> list[Outcome]:
        """Return an outcome for each request. `harness.run.inside.reference` lists the requests.

        The outcomes end early when a process does, and the last one then says why.
        """
        lines = [msgspec.json.encode(request).decode() for request in requests]
        starts = range(0, len(lines), _MOST_PER_PROCESS)
        groups = [lines[start : start + _MOST_PER_PROCESS] for start in starts]
        started = [self._start(group, alone=False) for group in groups]
        outcomes: list[Outcome] = []
        for group, pending in zip(groups, started, strict=True):
            found = pending.result()
            if found[-1].may_be_the_machine:
                found = self._start(group, alone=True).result()
            outcomes += found
            if found[-1].limit or found[-1].process_ended:
                break
        return outcomes

    def _start(self, requests: list[str], alone: bool) -> Pending[list[Outcome]]:
        questions = Questions(
            self.job,
            requests,
            generates_text=self.suite.kind.is_stdin,
            solves_to_text=self.suite.kind.task == "text",
            must_solve=self.suite.checker is None,
        )
        return self.engine.start(questions, list, stop=self.stop, alone=alone)

    def _case(self, name: str, outcome: Outcome, subject: str) -> Case:
        if outcome.limit:
            _, reason = past_limit(outcome.limit, self.job.limits)
            raise FileError(self.path, f"fails on {subject}: {reason}")
        if outcome.process_ended:
            raise FileError(self.path, script_crash(outcome, REFERENCE_FILE))
        if outcome.returned is None:
            raise FileError(self.path, script_crash(outcome, REFERENCE_FILE, f" on {subject}"))
        try:
            return self._read(name, outcome.returned).case
        except UnicodeError:
            cause = f"gives text that is not Unicode for {subject}"
        except (ValueError, RecursionError) as error:
            cause = f"gives no valid case for {subject}: {error}"
        raise FileError(self.path, cause)

    def _drawn(self, outcome: Outcome) -> Drawn | None:
        try:
            drawn = self._read("generated", outcome.returned or b"")
        except (ValueError, RecursionError):
            return None
        if outcome.limit or not self.suite.fits(drawn.case):
            return None
        return drawn

    def _read(self, name: str, returned: bytes) -> Drawn:
        reply, kind = _SOLVED.decode(returned), self.suite.kind
        answer = None
        if reply.result:
            answer = kind.generated_answer(reply.result)
        case = Case(name, kind.generated_input(reply.arguments), answer, kind, generated=True)
        return Drawn(case, reply.draws)
