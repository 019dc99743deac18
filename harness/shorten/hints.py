"""This module finds the free bytes in a source's layout, and proves each by parsing again."""

import re
from collections.abc import Callable
from typing import NamedTuple

from msgspec import Struct

from harness.pysource.syntax import shape
from harness.shorten.edits import Edit, edited
from harness.shorten.layout import slack

Score = Callable[[str], int]

# Each proof parses the whole source, so a long one gets fewer.
_MOST_CHARACTERS_PARSED = 400_000
_MESSAGES = {
    "space": "space that Python does not need",
    "trailing-space": "space at the end of the line",
    "comment": "a comment",
    "blank-line": "a blank line",
    "line-break": "a line break inside a statement",
    "indentation": "indent by one space per level, all through",
    "semicolon": "a semicolon that ends the line",
}


class Hint(Struct, frozen=True):
    """A hint points at a place in a source. Its line and column count characters, from 1."""

    kind: str
    line: int
    column: int
    saving: int
    message: str
    proven: bool
    """Its edits leave the parsed program the same. Otherwise it is advice, and has none."""
    edits: tuple[Edit[str], ...] = ()


class LayoutHints(NamedTuple):
    hints: list[Hint]
    tidied: str
    """This is the source with every hint followed."""
    saving: int
    is_partial: bool
    """The source is so long that only its start was searched."""


def layout_hints(text: str, score: Score, keep_coding: bool = False) -> LayoutHints:
    """Find the hints that hold both alone and on top of all those before them.

    `keep_coding` says that the source needs the comment that declares its encoding.
    """
    original, whole_score = shape(text), score(text)
    hints: list[Hint] = []
    accepted: list[Edit[str]] = []
    is_partial = False
    for tried, (kind, choices) in enumerate(slack(text, keep_coding)):
        if tried * len(text) > _MOST_CHARACTERS_PARSED:
            is_partial = True
            break
        for edits in choices:
            alone, together = edited(text, edits), edited(text, [*accepted, *edits])
            saving = whole_score - score(alone)
            if saving > 0 and all(shape(each) == original for each in {alone, together}):
                message = _MESSAGES[kind]
                if kind != "indentation" and edits[0].text:
                    message += "; keep one space"
                line, column = place(text, edits[0].start)
                hints.append(Hint(kind, line, column, saving, message, proven=True, edits=edits))
                accepted += edits
                break
    tidied = edited(text, accepted)
    return LayoutHints(hints, tidied, whole_score - score(tidied), is_partial)


def place(text: str, offset: int) -> tuple[int, int]:
    """Return the line and the column of an offset, both from 1."""
    lines = re.split(r"\r\n?|\n", text[:offset])
    return len(lines), len(lines[-1]) + 1
