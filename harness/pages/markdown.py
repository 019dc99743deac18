"""This module writes Markdown in which users' text stays text."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from harness.text import clip, every_blank_shown, visible

# This finds Markdown and HTML, and GitHub's mentions, references, emoji codes, maths and bare
# links. A space at either end would undo any emphasis around the text.
_ALIVE = re.compile(r"[][\\`*_<>&|~#@$!]|:(?=\S)|(?<=www)\.|(?<=gh)-(?=\d)|^\s|\s$", re.IGNORECASE)
_ZERO_WIDTH_SPACE = "&#8203;"
_LONG_WORD = re.compile(r"[^\s\-\u0300-\u036f\u0590-\U0010ffff]{17,}")
"""Accents, emoji and the later scripts are left out, since a cut could part what is joined."""
_WORD_PART = 12


def text(words: str) -> str:
    """Escape words for a heading, a cell, a link's label, or a sentence after its first word."""
    return _ALIVE.sub(_defuse, visible(words))


@lru_cache(maxsize=1 << 14)
def name(words: str) -> str:
    """Escape a name or a title, which may neither take over a table nor widen a phone's."""
    short = clip(words)
    cuts = [
        cut
        for word in _LONG_WORD.finditer(short)
        for cut in range(word.start() + _WORD_PART, word.end(), _WORD_PART)
    ]
    return "<wbr>".join(text(short[start:end]) for start, end in pairwise([0, *cuts, None]))


def heading(level: int, words: str) -> str:
    return f"{'#' * level} {text(clip(words, 200))}"


def _defuse(found: re.Match[str]) -> str:
    char = found[0]
    if char in "@#:.-":
        # GitHub looks for these after it has resolved escapes, so they need parting from the rest.
        return f"&#{ord(char)};{_ZERO_WIDTH_SPACE}"
    return f"&#{ord(char)};"


def number(value: int | None) -> str:
    """Return a cell for a number that may be missing."""
    if value is None:
        return ""
    return str(value)


def code_block(source: str, language: str = "", keep: str = "\n\t") -> str:
    source = every_blank_shown(source, keep)
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", source)), default=0))
    return f"{fence}{language}\n{source}\n{fence}"


def small(*notes: str, tag: str = "sub") -> str:
    if not any(notes):
        return ""
    return f"<{tag}>{' · '.join(filter(None, notes))}</{tag}>"


def below(*notes: str) -> str:
    """Put small print on a line of its own, close under what it is about."""
    if not any(notes):
        return ""
    return "<br>" + small(*notes, tag="sup")


def folded(summary: str, body: str) -> str:
    """Fold blocks away. `summary` is HTML, which the output of `text` also is."""
    return folded_in_cell(summary, f"\n\n{body}\n\n")


def folded_in_cell(summary: str, body: str) -> str:
    return f"<details><summary>{summary}</summary>{body}</details>"


def without_empty_columns(
    columns: Sequence[str], rows: Sequence[Sequence[str]]
) -> tuple[list[str], list[list[str]]]:
    kept = [index for index in range(len(columns)) if any(row[index] for row in rows)]
    return [columns[index] for index in kept], [[row[index] for index in kept] for row in rows]


def table(columns: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Lay out cells that are Markdown already. A heading that starts with `>` aligns right."""
    from tabulate import DataRow, Line, TableFormat, tabulate

    # No cell is padded: padding differs where wcwidth is installed, and lets one long cell
    # rewrite every line in a diff.
    rule = "".join(map(_alignment, columns)) + "|"
    row = DataRow("| ", " | ", " |")
    style = TableFormat(None, Line(rule, "", "", ""), None, None, row, row, 0, None)
    headings = [column.removeprefix(">") for column in columns]
    return tabulate(rows, headings, style, stralign=None, disable_numparse=True)


def _alignment(column: str) -> str:
    if column.startswith(">"):
        return "|---:"
    return "|:---"
