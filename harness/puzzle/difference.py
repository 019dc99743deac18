"""How a wrong answer differs from the right one, as one value for every page and screen to draw.

Where the rules allow many spellings, the right answer is spelt as the entry spelt its own.
So all that differs between the two is a fault.
"""

import json
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from itertools import zip_longest
from typing import Any, NamedTuple, TypeGuard

from msgspec import Struct

from harness.puzzle.compare import BLANKS, WORD, Compare, distance, numeral, parse_value
from harness.text import name_of, plural, visible

Grid = list[list[Any]]

_LOOK_ALIKES = ("―—─–‒−-━⎯", "|│¦ǀ∣", "'’‘`´", '"“”', "¯‾ˉ", "ツシッ")
_MOST_QUOTED = 40
_MOST_ON_ONE_LINE = 32
_SURROGATE = re.compile("\udced[\udca0-\udcbf][\udc80-\udcbf]")


class Given(Struct, frozen=True):
    """A case's input."""

    label: str
    text: str
    grid: Grid | None = None


class Line(NamedTuple):
    label: str
    """Its number, marked if the two differ."""
    expected: str
    actual: str


class Difference(Struct, frozen=True):
    expected: str
    actual: str
    message: str
    reason: str = "its output is wrong"
    """The message without what the entry printed."""
    headings: tuple[str, str] = ("expected", "actual")
    has_line_ends: bool = True
    """False where the lines are only a way to lay the answers out."""
    is_paired: bool = True
    """False for two lists whose lines have nothing to do with each other."""
    grids: tuple[Grid, Grid | None] | None = None
    """The same two answers, where a grid is expected."""

    def window(self, most_lines: int, most_columns: int) -> tuple[list[Line], int, int]:
        """The lines around the first difference, the column to start at, and how many follow."""
        line, column = _place(self.expected, self.actual.removesuffix("\n"))
        sides = self.expected + "\n" * self.actual.endswith("\n"), self.actual
        left, right = (re.findall(".*\n|.+", side) for side in sides)
        if not self.has_line_ends:
            left, right = (side.split("\n") if side else [] for side in sides)
        total = max(len(left), len(right), 1)
        top = max(0, min(line - most_lines // 2, total - most_lines))
        lines = []
        for at in range(top, min(total, top + most_lines)):
            wanted, got = "".join(left[at : at + 1]), "".join(right[at : at + 1])
            lines.append(Line(f"{'▶ ' * (wanted != got)}{at + 1}" * self.is_paired, wanted, got))
        start = 0 if column < most_columns or not self.is_paired else column - most_columns // 2
        return lines, start, total - top - len(lines)


def of_arguments(label: str, arguments: str) -> Given:
    try:
        [grid] = parse_value(arguments)
    except (ValueError, TypeError):
        grid = None
    return Given(label, arguments, grid if _is_grid(grid) else None)


def of_texts(expected: str, actual: str, compare: Compare) -> Difference:
    if compare.any_order:
        return _of_parts(expected, actual.removesuffix("\n"), compare)
    if compare.is_by_words:
        return _of_words(expected, actual.removesuffix("\n"), compare)
    if compare.whitespace == "trailing":
        [expected], [actual] = compare.parts(expected), compare.parts(actual)
    if compare.ignore_case:
        pairs = zip_longest(expected.split("\n"), actual.split("\n")[: expected.count("\n") + 1])
        expected = "\n".join(_in_case_of(got or "", wanted) for wanted, got in pairs)
    text = actual.removesuffix("\n")
    at = len(_shared_start(expected, text))
    line, column = _place(expected, text)
    got = _named(text[at : at + 1]) if actual else "no output"
    if pair := _SURROGATE.match(text, at):
        half = pair[0].encode(errors="surrogateescape").decode(errors="surrogatepass")
        got = f"the surrogate U+{ord(half):04X}, which is not a character"
    message = f"line {line}, column {column}: expected {_named(expected[at : at + 1])}, got {got}"
    if subtle := actual and _subtle_fault(expected, text):
        return Difference(expected, actual, f"{message}; {subtle}", subtle)
    return Difference(expected, actual, message)


def of_values(expected: str, actual: str, compare: Compare) -> Difference:
    reason = "its result is wrong"
    try:
        wanted, got = parse_value(expected), parse_value(actual.encode(errors="surrogateescape"))
        message, got = _value_fault("result", wanted, got, compare), _spelt(wanted, got, compare)
        texts = _laid_out(wanted, got)
    except (ValueError, RecursionError):
        message = "the result is not a JSON value that can be compared"
        return Difference(expected, actual, message, reason, has_line_ends=False)
    grids = (wanted, got if _is_rows(got) else None) if _is_grid(wanted) else None
    if isinstance(wanted, str) and isinstance(got, str) and "\n" in wanted + got:
        # Here a final newline is a difference, and the quotes let it show.
        return Difference(f'"{wanted}"', f'"{got}"', message, reason)
    return Difference(*texts, message, reason, has_line_ends=False, grids=grids)


def look_alike(one: str, other: str) -> bool:
    if any(one in family and other in family for family in _LOOK_ALIKES):
        return True
    return unicodedata.normalize("NFKC", one) == unicodedata.normalize("NFKC", other)


def is_cell(value: object) -> TypeGuard[int | float]:
    """Whether a grid can show it: a small whole number."""
    return isinstance(value, int | float) and abs(value) < 1000 and value == int(value)


def _place(expected: str, actual: str) -> tuple[int, int]:
    """The line and column at which two texts first part, both from 1."""
    same = _shared_start(expected, actual)
    return same.count("\n") + 1, len(same) - same.rfind("\n")


def _shared_start(one: str, other: str) -> str:
    return os.path.commonprefix([one, other])  # noqa: RUF071 (these are not paths)


def _named(char: str) -> str:
    names = {
        "": "the end of the output",
        "\n": "the end of the line",
        " ": "a space",
        "\t": "a tab",
        "\r": "a carriage return",
    }
    if char in names:
        return names[char]
    if "\udc80" <= char <= "\udcff":
        return f"the byte 0x{ord(char) & 0xFF:02X}, which is not UTF-8"
    return f"'{char}'" if char.isascii() and char.isprintable() else name_of(char)


def _clipped(text: str) -> str:
    return visible(text if len(text) <= _MOST_QUOTED else f"{text[:_MOST_QUOTED]}…")


def _subtle_fault(expected: str, actual: str) -> str | None:
    if expected.rstrip("\n") == actual.rstrip("\n"):
        extra = len(actual) - len(expected)
        wrong = f"{plural(abs(extra), 'final newline')} too {'many' if extra > 0 else 'few'}"
        return f"the only difference is {wrong}"
    if (actual + "\n").replace("\r\n", "\n") == expected + "\n":
        return "the only difference is CRLF line ends"
    left, right = ([x.rstrip(" \t") for x in text.split("\n")] for text in (expected, actual))
    if left == right:
        return "the only difference is trailing space"
    if len(expected) == len(actual):
        pairs = sorted({pair for pair in zip(expected, actual, strict=True) if pair[0] != pair[1]})
        if all(look_alike(*pair) for pair in pairs):
            swaps = ", ".join(f"{_named(got)} for {_named(wanted)}" for wanted, got in pairs[:3])
            return f"the only difference is a look-alike: {swaps}"
    if expected.casefold() == actual.casefold():
        return "the only difference is letter case"
    return None


def _in_case_of(model: str, line: str) -> str:
    if model.casefold() == line.casefold():
        return model
    pairs = zip_longest(line, model[: len(line)], fillvalue="")
    return "".join(other if other.casefold() == own.casefold() else own for own, other in pairs)


def _of_words(expected: str, actual: str, compare: Compare) -> Difference:
    """The right words, in the entry's own layout."""
    pieces: list[str] = []
    position, gap, message = 0, "", ""
    pairs = zip_longest(WORD.finditer(expected), WORD.finditer(actual))
    for number, (wanted, got) in enumerate(pairs, 1):
        is_same = wanted and got and compare.same_part(wanted[0], got[0])
        if not (is_same or message):
            one, other = (f"'{_clipped(x[0])}'" if x else _named("") for x in (wanted, got))
            off = _how_far(wanted[0], got[0], compare) if wanted and got else ""
            message = (
                f"word {number:,}: expected {one}, got {other if actual else 'no output'}{off}"
            )
        if not wanted:
            break
        if not got:
            pieces.append((gap or " " * bool(pieces)) + expected[wanted.start() :])
            break
        gap, position = actual[position : got.start()], got.end()
        pieces.append(gap + (got if is_same else wanted)[0])
    return Difference("".join(pieces), actual.rstrip(f"{BLANKS}\n"), message, has_line_ends=False)


def _how_far(expected: str, actual: str, compare: Compare) -> str:
    gap = distance(expected, actual) if compare.tolerance else None
    if gap is None:
        return ""
    return f", which is {gap:.4g} off; the tolerance is {compare.tolerance:g}"


def _of_parts(expected: str, actual: str, compare: Compare) -> Difference:
    wanted, got = compare.parts(expected), compare.parts(actual)
    missing, extra = list(_without(wanted, got, compare)), list(_without(got, wanted, compare))
    noun = "line" if compare.any_order == "\n" else "part"
    clauses = []
    for parts, others, fault in (missing, got, "missing"), (extra, wanted, "not expected"):
        if parts:
            is_repeat = compare.key(parts[0]) in map(compare.key, others)
            which = f"the {noun} '{_clipped(parts[0])}'" if parts[0] else f"an empty {noun}"
            which = f"one more of {which}" if is_repeat else which
            clauses.append(
                f"{which} is {fault}" + f" (and {len(parts) - 1:,} more)" * (parts[1:] != [])
            )
    sides = ("\n".join(part or "(empty)" for part in parts) for parts in (missing, extra))
    return Difference(
        next(sides),
        next(sides),
        "in any order: " + "; ".join(clauses),
        f"a {noun} is {'missing' if missing else 'not expected'}",
        ("missing", "not expected"),
        is_paired=False,
        has_line_ends=False,
    )


def _without(parts: list[str], others: list[str], compare: Compare) -> Iterator[str]:
    spare = Counter(map(compare.key, others))
    for part in parts:
        spare[key := compare.key(part)] -= 1
        if spare[key] < 0:
            yield part


def _value_fault(place: str, expected: Any, actual: Any, compare: Compare) -> str:
    if isinstance(expected, list) and isinstance(actual, list):
        if len(expected) != len(actual):
            return f"{place}: expected {plural(len(expected), 'item')}, got {len(actual):,}"
        expected, actual = dict(enumerate(expected)), dict(enumerate(actual))
    if isinstance(expected, dict) and isinstance(actual, dict) and expected.keys() == actual.keys():
        for key in expected:
            if not compare.same_value(expected[key], actual[key]):
                inner = f"{place}[{_clipped(_compact(key))}]"
                return _value_fault(inner, expected[key], actual[key], compare)
    wanted, got = _compact(expected), _compact(actual)
    same = len(_shared_start(wanted, got))
    start = same - _MOST_QUOTED // 2 if same >= _MOST_QUOTED else 0
    wanted, got = ("…" * bool(start) + _clipped(text[start:]) for text in (wanted, got))
    return f"{place}: expected {wanted}, got {got}" + _how_far(
        numeral(expected), numeral(actual), compare
    )


def _spelt(expected: Any, actual: Any, compare: Compare) -> Any:
    """`actual`, with the spelling and key order of `expected` wherever they agree."""
    if isinstance(expected, list) and isinstance(actual, list):
        shared = [_spelt(*pair, compare) for pair in zip(expected, actual, strict=False)]
        return shared + actual[len(expected) :]
    if isinstance(expected, dict) and isinstance(actual, dict):
        known = {
            key: _spelt(expected[key], actual[key], compare) for key in expected if key in actual
        }
        return known | {key: value for key, value in actual.items() if key not in known}
    return expected if compare.same_value(expected, actual) else actual


def _laid_out(expected: Any, actual: Any) -> tuple[str, str]:
    """On one line each if they are short, and otherwise with an item to a line."""
    flat = _compact(expected), _compact(actual)
    is_short = max(map(len, flat)) <= _MOST_ON_ONE_LINE
    if is_short or type(expected) is not type(actual):
        return flat
    return _itemised(expected), _itemised(actual)


def _itemised(value: Any) -> str:
    if isinstance(value, list) and value:
        return "\n".join(map(_compact, value))
    if isinstance(value, dict) and value:
        return "\n".join(f"{_compact(key)}:{_compact(item)}" for key, item in value.items())
    return _compact(value)


def _compact(value: Any) -> str:
    if isinstance(value, Decimal):
        return str(value)
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)


def _is_rows(value: object) -> TypeGuard[Grid]:
    """Whether it can be drawn as a grid, whatever its cells hold."""
    return isinstance(value, list) and bool(value) and all(isinstance(r, list) for r in value)


def _is_grid(value: object) -> TypeGuard[Grid]:
    """Whether it is meant as a grid: a rectangle of small whole numbers."""
    return (
        _is_rows(value)
        and bool(value[0])
        and all(len(row) == len(value[0]) and all(map(is_cell, row)) for row in value)
    )
