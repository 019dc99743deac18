"""This module words what is worth knowing beside a verdict, for the terminal and the web page."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from harness.judge.result import Result
from harness.text import plural

if TYPE_CHECKING:
    from harness.features.check.advice import Advice

_NEAR_THE_LIMIT = 0.5
"""A workflow's runner can be half as fast as a golfer's machine."""


class Note(NamedTuple):
    label: str
    text: str
    """It is not escaped."""
    is_warning: bool = False


def advice_notes(advice: "Advice", is_generated: bool) -> Iterator[Note]:
    if advice.cases > 1:
        failed, kind = f"{advice.failed:,}", "shared case"
        if advice.tried < advice.cases:
            failed = f"at least {failed}"
        if is_generated:
            kind = "surprise case"
        yield Note("fails", f"{failed} of {plural(advice.cases, kind)}")
    if advice.is_right_alone:
        yield Note("alone", "this case is right; does it keep state between calls?")
    if advice.setting:
        yield Note("rules", f"it would pass if the puzzle had {advice.setting}")


def pass_notes(result: Result, limit_seconds: float) -> Iterator[Note]:
    """Yield the time of a passing entry's slowest case, and the allowances that it uses."""
    seconds = result.judgement.slowest_seconds
    if seconds is not None:
        time = f"{_duration(seconds)} for its slowest case"
        if seconds < _NEAR_THE_LIMIT * limit_seconds:
            yield Note("time", f"{time}, of {limit_seconds:g} s")
        else:
            near = f"near the limit of {limit_seconds:g} s; a slower machine may time out"
            yield Note("time", f"{time}, {near}", is_warning=True)
    if uses := result.judgement.reading.uses(result.form):
        yield Note("uses", "; ".join(uses))


def _duration(seconds: float) -> str:
    if seconds < 0.01:
        return "under 0.01 s"
    return f"{seconds:.2f} s"
