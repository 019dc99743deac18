"""This module makes the sources that one small deletion makes of a source."""

import random
import re
from itertools import accumulate, pairwise

from msgspec import Struct

from harness.pysource.syntax import shape

_MOST_CHARACTERS = 3
_MOST_TOKENS = 6
_TOKEN = re.compile(r"[A-Za-z_]\w*|\d+|.", re.DOTALL)
_STATEMENT = re.compile(r"[^;\n]+[;\n]?")


class Deletion(Struct, frozen=True):
    start: int
    """The deleted text starts at this character, counted from 0."""
    line: int
    column: int
    text: str
    source: bytes
    """This is what is left."""


def spans(source: bytes) -> list[tuple[int, int]]:
    """List runs of a few characters or tokens, and whole statements, the longest first."""
    text = _decoded(source)
    found = {match.span() for match in _STATEMENT.finditer(text)}
    lines = accumulate((len(line) + 1 for line in text.split("\n")), initial=0)
    found |= {(start, min(end, len(text))) for start, end in pairwise(lines) if start < len(text)}
    tokens = [0, *(match.end() for match in _TOKEN.finditer(text))]
    for edges, most in ((range(len(text) + 1), _MOST_CHARACTERS), (tokens, _MOST_TOKENS)):
        for size in range(1, most + 1):
            found.update(zip(edges, edges[size:], strict=False))
    return sorted(found, key=_longest_first)


def deletions(source: bytes, most: int, is_own_python: bool) -> tuple[list[Deletion], bool]:
    """Return the deletions that are worth running, and whether they are only a sample of `most`.

    A source in this interpreter's own Python is parsed, never run: that weeds out the
    deletions that break it, and all but the longest of those that mean the same.
    """
    text, chosen = _decoded(source), spans(source)
    is_sample = len(chosen) > most
    if is_sample:
        chosen = sorted(random.Random(source).sample(chosen, most), key=_longest_first)
    can_parse = is_own_python and shape(text) is not None
    found: dict[int, Deletion] = {}
    for start, end in chosen:
        left = text[:start] + text[end:]
        meaning: object = left
        if can_parse:
            meaning = shape(left)
        if meaning is not None and hash(meaning) not in found:
            line = text.count("\n", 0, start) + 1
            column = start - text.rfind("\n", 0, start)
            data = left.encode(errors="surrogateescape")
            found[hash(meaning)] = Deletion(start, line, column, text[start:end], data)
    return list(found.values()), is_sample


def _decoded(source: bytes) -> str:
    return source.decode(errors="surrogateescape")


def _longest_first(span: tuple[int, int]) -> tuple[int, int]:
    start, end = span
    return start - end, start
