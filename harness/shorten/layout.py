"""What stands between a Python source's tokens, and could perhaps go. Nothing here is proven."""

import io
import re
import tokenize
import warnings
from collections.abc import Iterator
from itertools import accumulate
from typing import Literal, NamedTuple

from msgspec import Struct

Kind = Literal[
    "space",
    "trailing-space",
    "comment",
    "blank-line",
    "line-break",
    "indentation",
    "semicolon",
    "look-alike",
    "past-discount",
]

_CODING = re.compile(r"#.*?coding[:=]")
_LINE = re.compile(r".*\n")
_NOT_CODE = (tokenize.COMMENT, tokenize.NL, tokenize.ENDMARKER)


class Edit(Struct, frozen=True):
    """Put `text` in the place of the counted source's characters from `start` up to `end`."""

    start: int
    end: int
    text: str = ""


class Slack(NamedTuple):
    kind: Kind
    choices: list[tuple[Edit, ...]]
    """Ways to take it in, the shortest first."""


class _Token(NamedTuple):
    start: int
    end: int
    type: int
    depth: int | None
    """Its block's depth, if it starts a statement's line."""


def edited(text: str, edits: list[Edit]) -> str:
    pieces, position = [], 0
    for edit in sorted(edits, key=lambda edit: edit.start):
        pieces += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join(pieces) + text[position:]


def slack(text: str, encoding: str) -> Iterator[Slack]:
    """Each piece of slack in a source that parses. No two overlap."""
    # CPython ends a line at a lone CR. Both changes keep every character in its place.
    text = re.sub(r"^\ufeff", "\f", re.sub(r"\r(?!\n)", "\n", text))
    try:
        tokens = list(_tokens(text))
    except (SyntaxError, ValueError, tokenize.TokenError):
        return
    if not tokens:
        return
    # Removing a line could lift a later coding comment to where it takes effect.
    may_lift = len(_CODING.findall(text)) > len(_CODING.findall(_head(text, tokens[0])))
    needs_coding = encoding != "utf-8" and not text.isascii()
    if not may_lift:
        yield from _whole_lines(text, 0, tokens[0].start, keep_coding=needs_coding)
    indents = []
    for left, right in zip(tokens, [*tokens[1:], None], strict=True):
        gap = text[left.end : right.start if right else None]
        if text[left.start : left.end] == ";" and (right is None or right.depth is not None):
            yield _removal("semicolon", left.start, left.end)
        if right is None:
            if gap:
                yield _removal(_kind_of(gap, "trailing-space"), left.end, len(text))
        elif right.depth is None:
            yield from _within_statement(text, left, right)
        elif "\n" in gap and "\\" not in re.sub("#.*", "", gap):
            rest, indent = gap.partition("\n")[0], gap.rpartition("\n")[2]
            if rest:
                yield _removal(_kind_of(rest, "trailing-space"), left.end, left.end + len(rest))
            if not may_lift:
                yield from _whole_lines(text, left.end + len(rest) + 1, right.start)
            if indent != " " * right.depth:
                indents.append(Edit(right.start - len(indent), right.start, " " * right.depth))
    if indents:
        yield Slack("indentation", [tuple(indents)])


def _head(text: str, first: _Token) -> str:
    """The line that declares the encoding, if one does."""
    return next(filter(_CODING.search, text[: first.start].split("\n")[:2]), "")


def _whole_lines(text: str, start: int, end: int, keep_coding: bool = False) -> Iterator[Slack]:
    for line in _LINE.finditer(text, start, end):
        if not (keep_coding and _CODING.search(line[0])):
            yield _removal(_kind_of(line[0], "blank-line"), *line.span())


def _within_statement(text: str, left: _Token, right: _Token) -> Iterator[Slack]:
    gap = text[left.end : right.start]
    words_meet = left.type == tokenize.NAME and text[right.start].isalnum()
    fillers = [fill for fill in ("", " ")[words_meet:] if len(fill) < len(gap)]
    if fillers:
        kind = _kind_of(gap, "line-break" if "\n" in gap else "space")
        yield Slack(kind, [(Edit(left.end, right.start, fill),) for fill in fillers])


def _kind_of(gap: str, otherwise: Kind) -> Kind:
    return "comment" if "#" in gap else otherwise


def _removal(kind: Kind, start: int, end: int) -> Slack:
    return Slack(kind, [(Edit(start, end),)])


def _tokens(text: str) -> Iterator[_Token]:
    """An f-string is one token, as it is before 3.12: what may go inside it varies by version."""
    starts = [0, 0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    with warnings.catch_warnings(action="ignore"):
        found = list(tokenize.generate_tokens(io.StringIO(text, newline="\n").readline))
    depth = open_strings = start = 0
    is_line_start = True
    for token in found:
        name = tokenize.tok_name[token.type]
        if not open_strings:
            start = starts[token.start[0]] + token.start[1]
        open_strings += name.endswith("STRING_START") - name.endswith("STRING_END")
        depth += (name == "INDENT") - (name == "DEDENT")
        is_line_start |= name == "NEWLINE"
        if not open_strings and token.type not in _NOT_CODE and token.string.strip():
            end = starts[token.end[0]] + token.end[1]
            yield _Token(start, end, token.type, depth if is_line_start else None)
            is_line_start = False
