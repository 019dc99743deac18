"""This module defines the verdicts, and what is known about one."""

import re
from typing import Literal

from msgspec import Struct

from harness.entry.entry import Entry
from harness.puzzle.compare import Compare
from harness.puzzle.difference import Difference, Given
from harness.puzzle.kinds import KINDS, TEXT, Case, Form, Gives, Kind, Takes, shape_name

Verdict = Literal[
    "pass",
    "wrong",
    "error",
    "timeout",
    "memory",
    "output-limit",
    "invalid",
    "skipped",
    "sealed",
    "unjudged",
]

Obstacle = Literal["runtime", "confinement", "shell"]
"""The language is not installed, nothing confines the entry, or the shell's limits are too low."""

Substitutes = tuple[tuple[str, str], ...]
"""Each pair is a text of the expected output, and what the entry prints in its place."""

FRESH_INPUTS = 2000

ACTUAL_KEPT = 65_536
"""A failure keeps this many characters of the entry's answer."""

_NODES_OWN = re.compile(r" +at (.* \()?node:|Node\.js v")


class Failure(Struct, frozen=True, kw_only=True):
    """A failure says why an entry does not pass. Without a case, it did not get as far as one."""

    case: str | None = None
    input: str | None = None
    expected: str | None = None
    actual: str | None = None
    stderr: str = ""
    message: str
    reason: str
    """The reason is the message without what the entry printed, so it is the same on every run."""
    is_call: bool = False
    """The input and both answers are JSON texts."""
    generated: bool = False
    """The case came from the puzzle's generator."""
    kind: str | None = None
    """The case's kind is `input`, `argv`, `args` or `none`."""
    compare: Compare | None = Compare()
    """It is None where nothing was compared, since a checker or a limit decided."""
    crashed: bool = False
    printed: str = ""
    """This is the end of what a function printed, where that is not its answer."""
    returned: str = ""
    """A function returned this, which is no answer."""

    def given(self) -> Given | None:
        if self.input is None:
            return None
        return self._kind.given(self.input)

    def difference(self) -> Difference | None:
        """Set the two answers side by side, if there are two and that shows the fault."""
        expected, actual, compare = self.expected, self.actual, self.compare
        if expected is None or actual is None or compare is None:
            return None
        if (self.is_cut or not actual) and not self._kind.can_show_a_part:
            return None
        if not actual and (self.crashed or self.returned):
            return None
        if self.is_cut and (expected.startswith(actual) or compare != Compare()):
            return None
        return self._kind.difference(expected, actual, compare)

    def error_lines(self, most: int) -> list[str]:
        """Return the end of standard error, without the frames of Node's own that crowd it."""
        if not self.stderr.strip():
            return []
        lines = self.stderr.strip("\n").split("\n")
        return [line for line in lines if not _NODES_OWN.match(line)][-most:]

    @property
    def answer_label(self) -> str:
        return self._kind.answer_label

    @property
    def is_cut(self) -> bool:
        return len(self.actual or "") >= ACTUAL_KEPT

    @property
    def _kind(self) -> Kind:
        return KINDS.get(self.kind or "", TEXT)


class Reading(Struct, frozen=True):
    """A reading is one way to use what a puzzle's `[allow]` offers."""

    other_newline: bool = False
    """A program gets no final newline, or a function gets one."""
    substitutes: Substitutes = ()
    takes: Takes | None = None
    gives: Gives | None = None
    alternative: int = 0
    """This picks the function, where the source leaves that in doubt. The likeliest is 0."""

    def uses(self, form: Form | None) -> list[str]:
        """List its allowances as phrases."""
        uses = [f"{printed or 'nothing'} for {usual}" for usual, printed in self.substitutes]
        if self.other_newline and form == "program":
            uses.append("input without a final newline")
        elif self.other_newline:
            uses.append("input with a final newline")
        if self.takes:
            uses.append(f"takes {shape_name(self.takes)}")
        if self.gives:
            uses.append(f"gives {shape_name(self.gives)}")
        return uses


class Judgement(Struct, frozen=True):
    """A judgement is a verdict with its details. It does not depend on whose the source is."""

    verdict: Verdict
    form: Form | None = None
    failure: Failure | None = None
    reading: Reading = Reading()
    cases_passed: int = 0
    is_doubtful: bool = False
    """The machine may be to blame, so this is not to be kept."""
    ran_out_of_time: bool = False
    """It failed, and some form or reading of it was stopped at the time limit."""
    obstacle: Obstacle | None = None
    """This is why it was skipped."""
    slowest_seconds: float | None = None
    """Its slowest case took this much CPU time. It is None if no case ran, or if it is sealed."""
    stderr: str = ""
    """A source that passed wrote this to standard error. A failure holds its own."""
    stderr_case: str | None = None
    """This names the case in which it wrote `stderr`. None means while it was loaded."""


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
        """Return the score of an entry that was counted, as every one that passes was."""
        if self.entry.score is None:
            raise ValueError(f"{self.entry.path} was not counted")
        return self.entry.score

    @property
    def passed(self) -> bool:
        return self.judgement.verdict == "pass"

    @property
    def is_undecided(self) -> bool:
        """Tell whether the entry may be right, although it did not pass here."""
        return self.judgement.verdict in ("skipped", "sealed", "unjudged")


class Fresh(Struct, frozen=True):
    """This is the result of a trial that went on to fresh inputs."""

    result: Result
    inputs: int = 0
    """This counts the fresh inputs: none without a generator, or after an earlier failure."""
    case: Case | None = None
    """The entry failed this generated case."""


def not_run(
    verdict: Verdict, cause: str, form: Form | None = None, obstacle: Obstacle | None = None
) -> Judgement:
    return Judgement(verdict, form, Failure(message=cause, reason=cause), obstacle=obstacle)
