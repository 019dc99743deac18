"""Markdown in which users' text stays text."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from harness.text import clip, visible

# Besides Markdown and HTML: GitHub's mentions, references, emoji codes, maths and bare links.
# A space at either end would undo any emphasis around the text.
_ALIVE = re.compile(r"[][\\`*_<>&|~#@$!]|:(?=\S)|(?<=www)\.|(?<=gh)-(?=\d)|^ | $", re.IGNORECASE)
_ZERO_WIDTH_SPACE = "&#8203;"
_LONG_WORD, _WORD_PART = re.compile(r"[^\s-]{17,}"), 12


def text(words: str) -> str:
    """For a heading, a table cell, a link's label, or a sentence after its first word."""
    return _ALIVE.sub(_defuse, visible(words))


@lru_cache(maxsize=1 << 14)
def name(words: str) -> str:
    """`text` for a name or a title, which may neither take over a table nor widen a phone's."""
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
    # GitHub looks for these after it has resolved escapes, so they need parting from the rest.
    parting = _ZERO_WIDTH_SPACE if char in "@#:.-" else ""
    return f"&#{ord(char)};{parting}"


def code_block(source: str, language: str = "", keep: str = "\n\t") -> str:
    source = visible(source, keep)
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", source)), default=0))
    return f"{fence}{language}\n{source}\n{fence}"


def small(*notes: str, tag: str = "sub") -> str:
    return f"<{tag}>{' · '.join(filter(None, notes))}</{tag}>" if any(notes) else ""


def below(*notes: str) -> str:
    """Small print on a line of its own, close under what it is about."""
    return "<br>" + small(*notes, tag="sup") if any(notes) else ""


def folded(summary: str, body: str) -> str:
    """`summary` is HTML, which the output of `text` also is."""
    return f"<details><summary>{summary}</summary>\n\n{body}\n\n</details>"


def used(
    columns: Sequence[str], rows: Sequence[Sequence[str]]
) -> tuple[list[str], list[list[str]]]:
    """A table without the columns that are empty throughout."""
    kept = [index for index in range(len(columns)) if any(row[index] for row in rows)]
    return [columns[index] for index in kept], [[row[index] for index in kept] for row in rows]


def table(columns: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """A column whose heading starts with `>` is aligned right. Cells are Markdown already."""
    from tabulate import DataRow, Line, TableFormat, tabulate

    # No cell is padded: padding differs where wcwidth is installed, and lets one long cell
    # rewrite every line in a diff.
    rule = "".join("|---:" if column.startswith(">") else "|:---" for column in columns) + "|"
    row = DataRow("| ", " | ", " |")
    style = TableFormat(None, Line(rule, "", "", ""), None, None, row, row, 0, None)
    headings = [column.removeprefix(">") for column in columns]
    return tabulate(rows, headings, style, stralign=None, disable_numparse=True)
