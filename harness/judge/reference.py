"""A puzzle's `reference.py`, run under the same confinement as an entry."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import closing
from copy import copy
from functools import partial
from typing import Any, Self

import msgspec
from msgspec import Raw, Struct

from harness.errors import FileError
from harness.judge.explain import past_limit, script_crash
from harness.puzzle.kinds import Case
from harness.puzzle.puzzle import REFERENCE_FILE
from harness.puzzle.suite import Suite
from harness.run.facts import Job, Outcome
from harness.run.pool import Pool
from harness.run.worker import Worker

Draws = tuple[tuple[int, int], ...]
"""A generator's random draws in order: the site in its code that drew, and the value."""

_MOST_PER_PROCESS = 250


class _Reply(Struct, frozen=True):
    arguments: Raw
    result: Raw = Raw()
    """Empty where a checker lets the reference do without `solve`."""
    draws: Draws = ()


_REPLY = msgspec.json.Decoder(_Reply)


class NoGenerator(FileError):
    """A fault only where inputs are needed: a puzzle without surprise cases may just solve."""


class Drawn(Struct, frozen=True):
    """A generated case, and the draws that made it."""

    case: Case
    draws: Draws


def surprise_seeds(source: bytes, count: int) -> list[str]:
    digest = hashlib.sha256(source).hexdigest()
    return [f"{digest}:{number}" for number in range(count)]


class Reference:
    """Every fault in here is the puzzle's, and raises FileError."""

    def __init__(self, pool: Pool, suite: Suite, job: Job) -> None:
        self._pool, self._suite, self._job = pool, suite, job
        self._path = suite.scripts[REFERENCE_FILE][0]

    def with_job(self, **changes: Any) -> Self:
        other = copy(self)
        other._job = msgspec.structs.replace(self._job, **changes)
        return other

    def generate(self, seeds: Sequence[str], label: str = "generated") -> list[Case]:
        """A case for each seed, made by `generate(random.Random(seed))`; none without input."""
        if not self._suite.kind.has_input:
            return []
        replies = self._ask([("generate", seed) for seed in seeds])
        if replies and replies[0].stderr.rstrip().endswith(b"has no attribute 'generate'"):
            raise NoGenerator(self._path, "defines no generate(rng), so it cannot make new inputs")
        cases = [
            self._case(f"{label} #{number}", outcome, f"the seed {seed!r}")
            for number, (seed, outcome) in enumerate(zip(seeds, replies, strict=False), 1)
        ]
        if not all(map(self._suite.fits, cases)):
            most = self._suite.rules.limits.output_kib
            cause = f"generates a case whose output is over the {most} KiB limit"
            raise FileError(self._path, cause)
        return cases

    def fresh(self, seed: str, count: int) -> list[Case]:
        """Cases that no entry was tuned to; none if the puzzle does without a generator."""
        try:
            return self.generate([f"{seed}:{number}" for number in range(count)], "fresh")
        except NoGenerator:
            if self._suite.rules.surprise_cases:
                raise
            return []

    def record(self, seed: str) -> Drawn | None:
        """A seed's case with the draws that made it, if they can be replayed."""
        return self._drawn(self._ask([("record", seed)])[0])

    def replay(self, tapes: Sequence[Draws]) -> list[Drawn | None]:
        """The case that the generator makes from each tape of draws, if it makes one."""
        drawn = list(map(self._drawn, self._ask([("replay", tape) for tape in tapes])))
        return drawn + [None] * (len(tapes) - len(drawn))

    def solve(self, cases: Sequence[Case]) -> list[Case]:
        """The same inputs, with the reference's answers."""
        requests = [("solve", Raw(case.kind.arguments(case.input))) for case in cases]
        return [
            self._case(case.name, outcome, f"case '{case.name}'")
            for case, outcome in zip(cases, self._ask(requests), strict=False)
        ]

    def disagreements(self) -> Iterator[FileError]:
        """A fault for each shared case that the reference answers otherwise.

        Where a checker decides, another answer is no fault.
        """
        suite = self._suite
        solved = iter(suite.cases if suite.checker is not None else self.solve(suite.cases))
        for path, cases in suite.cases_by_file.items():
            for case, answer in zip(cases, solved, strict=False):
                both = case.output or "", answer.output or "", suite.rules.compare
                if not case.kind.matches(*both):
                    why = "; ".join(filter(None, [case.kind.difference(*both).message, case.note]))
                    yield FileError(
                        self._path, f"disagrees with case '{case.name}' in {path}: {why}"
                    )

    def check_agreement(self) -> None:
        for fault in self.disagreements():
            raise fault
        if self._suite.rules.surprise_cases:
            self.generate(["a first try"])

    def _ask(self, requests: Sequence[tuple[str, object]]) -> list[Outcome]:
        """One outcome per request; `harness.run.inside.reference` lists what can be asked.

        They end early when a process does; the last one then says why.
        """
        lines = [msgspec.json.encode(request).decode() for request in requests]
        starts = range(0, len(lines), _MOST_PER_PROCESS)
        tasks = [partial(self._call, lines[at : at + _MOST_PER_PROCESS]) for at in starts]
        outcomes: list[Outcome] = []
        for task, future in [(task, self._pool.submit(task)) for task in tasks]:
            found = future.result()
            if found[-1].limit == "wall":
                found = self._pool.submit(task, alone=True).result()
            outcomes += found
            if found[-1].limit or found[-1].process_ended:
                break
        return outcomes

    def _call(self, lines: list[str], worker: Worker) -> list[Outcome]:
        kind = self._suite.kind
        replies = worker.call(
            self._job,
            "reference",
            lines,
            generates_text=kind.is_stdin,
            solves_to_text=kind.task == "text",
            must_solve=self._suite.checker is None,
        )
        with closing(replies):
            return list(replies)

    def _case(self, name: str, outcome: Outcome, subject: str) -> Case:
        if outcome.limit:
            cause = f"fails on {subject}: {past_limit(outcome.limit, self._job.limits)[1]}"
        elif outcome.returned is None:
            when = "" if outcome.process_ended else f" on {subject}"
            cause = script_crash(outcome, REFERENCE_FILE, when)
        else:
            try:
                return self._read(name, outcome.returned).case
            except UnicodeError:
                cause = f"gives text that is not Unicode for {subject}"
            except (ValueError, RecursionError) as error:
                cause = f"gives no valid case for {subject}: {error}"
        raise FileError(self._path, cause)

    def _drawn(self, outcome: Outcome) -> Drawn | None:
        try:
            drawn = self._read("generated", outcome.returned or b"")
        except (ValueError, RecursionError):
            return None
        return drawn if self._suite.fits(drawn.case) and not outcome.limit else None

    def _read(self, name: str, returned: bytes) -> Drawn:
        reply, kind = _REPLY.decode(returned), self._suite.kind
        answer = kind.generated_answer(reply.result) if reply.result else None
        case = Case(name, kind.generated_input(reply.arguments), answer, kind, generated=True)
        return Drawn(case, reply.draws)
