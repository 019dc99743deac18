"""This module chooses what a failure shows of its two answers, for the terminal and the site."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from harness.judge.result import ACTUAL_KEPT, Failure
from harness.puzzle.difference import Difference, Grid


class Grids(NamedTuple):
    by_name: dict[str, Grid]


class Answer(NamedTuple):
    """This answer stands alone, and its blanks matter."""

    label: str
    text: str


class Aside(NamedTuple):
    """A function returned or printed this, and it is not its answer."""

    label: str
    text: str


class Remark(NamedTuple):
    text: str


AnswerPart = Grids | Difference | Answer | Aside | Remark


def answer_parts(failure: Failure, headings: tuple[str, str] | None) -> Iterator[AnswerPart]:
    """Yield the parts in their order. `headings` replace those of two answers side by side."""
    difference, actual = failure.difference(), failure.actual or ""
    if difference and difference.grids:
        wanted, got = difference.grids
        if got:
            yield Grids({"expected": wanted, "actual": got})
        else:
            yield Grids({"expected": wanted})
            yield Answer("actual", actual)
    elif difference and (difference.expected or difference.actual or not actual):
        if headings and difference.is_paired:
            difference = replace(difference, headings=headings)
        yield difference
    elif failure.is_cut and (failure.expected or "").startswith(actual):
        yield Remark(f"Only the first {ACTUAL_KEPT:,} characters are kept; those are right.")
    elif actual:
        yield Answer(failure.answer_label, actual.removesuffix("\n"))
    elif failure.returned and failure.expected:
        yield Answer("expected", failure.expected)
    for label, text in ("returned", failure.returned), ("printed", failure.printed):
        if text:
            yield Aside(label, text.removesuffix("\n"))
