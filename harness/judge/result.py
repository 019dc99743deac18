"""Verdicts, and what is known about them."""

from typing import Literal

from msgspec import Struct

from harness.entry.entry import Entry
from harness.puzzle.rules import Form

Verdict = Literal[
    "pass", "wrong", "error", "timeout", "memory", "output-limit", "invalid", "skipped", "sealed"
]

ACTUAL_KEPT = 65_536
"""Characters of a failure's `actual`."""


class Failure(Struct, frozen=True, kw_only=True):
    """Why an entry does not pass. Without a case, it did not get as far as one."""

    case: str | None = None
    input: str | None = None
    expected: str | None = None
    actual: str | None = None
    stderr: str = ""
    message: str
    reason: str
    """The message without what the entry printed, so the same on every run."""
    is_call: bool = False
    """Input, expected and actual are JSON texts."""
    generated: bool = False
    """The case came from the puzzle's generator."""


class Reading(Struct, frozen=True):
    """One way to read a puzzle's `[allow]`."""

    other_newline: bool = False
    """A program gets no final newline, or a function gets one."""
    substitutes: tuple[tuple[str, str], ...] = ()


class Judgement(Struct, frozen=True):
    """What running a source showed. It does not depend on whose the source is."""

    verdict: Verdict
    form: Form | None = None
    failure: Failure | None = None
    reading: Reading = Reading()
    cases_passed: int = 0
    is_doubtful: bool = False
    """The machine may be to blame, so this is not to be kept."""


class Result(Struct, frozen=True):
    entry: Entry
    judgement: Judgement

    @property
    def verdict(self) -> Verdict:
        return self.judgement.verdict

    @property
    def form(self) -> Form | None:
        return self.judgement.form

    @property
    def failure(self) -> Failure | None:
        return self.judgement.failure

    @property
    def score(self) -> int:
        """Of an entry that was counted, as every one that passes was."""
        if self.entry.score is None:
            raise ValueError(f"{self.entry.path} was not counted")
        return self.entry.score

    @property
    def passed(self) -> bool:
        return self.judgement.verdict == "pass"


def not_run(verdict: Verdict, cause: str, form: Form | None = None) -> Judgement:
    return Judgement(verdict, form, Failure(message=cause, reason=cause))
