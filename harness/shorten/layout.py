"""This module finds what stands between a source's tokens, and could perhaps go."""

import io
import re
import tokenize
import warnings
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from harness.shorten.edits import Edit

_CODING = re.compile(r"#.*?coding[:=]")
_LINE = re.compile(r".*\n")
_NOT_CODE = (tokenize.COMMENT, tokenize.NL, tokenize.ENDMARKER)


class Slack(NamedTuple):
    kind: str
    choices: list[tuple[Edit[str], ...]]
    """These are the ways to take it in, the shortest first. None of them is proven."""


class _Token(NamedTuple):
    start: int
    end: int
    type: int
    depth: int
    starts_line: bool
    """It is the first token of a statement's line."""


def slack(text: str, keep_coding: bool) -> Iterator[Slack]:
    """Yield each piece of slack in a source that parses. No two overlap."""
    # CPython ends a line at a lone CR. Both changes keep every character in its place.
    text = re.sub(r"^\ufeff", "\f", re.sub(r"\r(?!\n)", "\n", text))
    try:
        tokens = list(_tokens(text))
    except (SyntaxError, ValueError, tokenize.TokenError):
        return
    if not tokens:
        return
    # Removing a line could lift a later coding comment to where it takes effect.
    may_lift = len(_CODING.findall(text)) > len(_CODING.findall(_declaration(text, tokens[0])))
    if not may_lift:
        yield from _whole_lines(text, 0, tokens[0].start, keep_coding)
    indents = []
    for left, right in pairwise(tokens):
        if not right.starts_line:
            yield from _within_statement(text, left, right)
            continue
        yield from _final_semicolon(text, left)
        gap = text[left.end : right.start]
        if "\n" not in gap or "\\" in re.sub("#.*", "", gap):
            continue
        line_end = text.index("\n", left.end)
        yield from _rest_of_line(text, left.end, line_end)
        if not may_lift:
            yield from _whole_lines(text, line_end + 1, right.start)
        indent = gap.rpartition("\n")[2]
        if indent != " " * right.depth:
            indents.append(Edit(right.start - len(indent), right.start, " " * right.depth))
    yield from _final_semicolon(text, tokens[-1])
    yield from _rest_of_line(text, tokens[-1].end, len(text))
    if indents:
        yield Slack("indentation", [tuple(indents)])


def _declaration(text: str, first: _Token) -> str:
    """Return the line that declares the encoding, if one does."""
    return next(filter(_CODING.search, text[: first.start].split("\n")[:2]), "")


def _final_semicolon(text: str, last: _Token) -> Iterator[Slack]:
    if text[last.start : last.end] == ";":
        yield _removal("semicolon", last.start, last.end)


def _rest_of_line(text: str, start: int, end: int) -> Iterator[Slack]:
    if start < end:
        yield _removal(_kind_of(text[start:end], "trailing-space"), start, end)


def _whole_lines(text: str, start: int, end: int, keep_coding: bool = False) -> Iterator[Slack]:
    for line in _LINE.finditer(text, start, end):
        if not (keep_coding and _CODING.search(line[0])):
            yield _removal(_kind_of(line[0], "blank-line"), *line.span())


def _within_statement(text: str, left: _Token, right: _Token) -> Iterator[Slack]:
    gap = text[left.end : right.start]
    words_meet = left.type == tokenize.NAME and text[right.start].isalnum()
    choices: list[tuple[Edit[str], ...]] = []
    if gap and not words_meet:
        choices.append((Edit(left.end, right.start, ""),))
    if len(gap) > 1:
        choices.append((Edit(left.end, right.start, " "),))
    if choices and "\n" in gap:
        yield Slack(_kind_of(gap, "line-break"), choices)
    elif choices:
        yield Slack("space", choices)


def _kind_of(gap: str, otherwise: str) -> str:
    if "#" in gap:
        return "comment"
    return otherwise


def _removal(kind: str, start: int, end: int) -> Slack:
    return Slack(kind, [(Edit(start, end, ""),)])


def _tokens(text: str) -> Iterator[_Token]:
    """Yield the tokens of code. An f-string is one, since what may go in it varies by version."""
    line_starts = [0, 0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    with warnings.catch_warnings(action="ignore"):
        found = list(tokenize.generate_tokens(io.StringIO(text, newline="\n").readline))
    depth = open_strings = start = 0
    starts_line = True
    for token in found:
        if not open_strings:
            start = line_starts[token.start[0]] + token.start[1]
        match tokenize.tok_name[token.type]:
            case "FSTRING_START" | "TSTRING_START":
                open_strings += 1
            case "FSTRING_END" | "TSTRING_END":
                open_strings -= 1
            case "INDENT":
                depth += 1
            case "DEDENT":
                depth -= 1
            case "NEWLINE":
                starts_line = True
        if not open_strings and token.type not in _NOT_CODE and token.string.strip():
            end = line_starts[token.end[0]] + token.end[1]
            yield _Token(start, end, token.type, depth, starts_line)
            starts_line = False
