"""This module tells how a wrong answer differs from the right one, for any view to draw.

Where the rules allow many spellings, the right answer is spelt as the entry spelt its own.
So all that differs between the two is a fault.
"""

import json
import re
import unicodedata
from collections import Counter
from decimal import Decimal
from itertools import zip_longest
from typing import Any, NamedTuple, TypeGuard

from msgspec import Struct

from harness.puzzle.compare import BLANKS, WORD, Compare, distance, numeral, parse_value
from harness.text import every_blank_shown, name_of, plural, shared_start

Grid = list[list[Any]]

_LOOK_ALIKES = ("―—─–‒−-━⎯", "|│¦ǀ∣", "'’‘`´", '"“”', "¯‾ˉ", "ツシッ")
_MOST_QUOTED = 40
_MOST_ON_ONE_LINE = 32
_SURROGATE = re.compile("\udced[\udca0-\udcbf][\udc80-\udcbf]")


class Given(Struct, frozen=True):
    """This is a case's input, ready to be shown."""

    label: str
    text: str
    grid: Grid | None = None


class ComparedLine(NamedTuple):
    label: str
    """This is the line's number, with a mark if the two sides differ."""
    expected: str
    actual: str


class Difference(Struct, frozen=True):
    expected: str
    actual: str
    message: str
    reason: str = "its output is wrong"
    """This is the message without anything that the entry printed."""
    headings: tuple[str, str] = ("expected", "actual")
    has_line_ends: bool = True
    """This is false where the lines are only a way to lay the answers out."""
    is_paired: bool = True
    """This is false for two lists whose lines have nothing to do with each other."""
    grids: tuple[Grid, Grid | None] | None = None
    """These are the same two answers, where a grid is expected."""

    def window(self, most_lines: int, most_columns: int) -> tuple[list[ComparedLine], int, int]:
        """Return the lines around the first difference, the first column, and how many follow."""
        line, column = _place(self.expected, self.actual.removesuffix("\n"))
        pairs = self._paired_lines()
        top = max(0, min(line - most_lines // 2, len(pairs) - most_lines))
        lines = []
        for number, (wanted, got) in enumerate(pairs[top : top + most_lines], top + 1):
            lines.append(ComparedLine(self._label(number, wanted, got), wanted, got))
        start = 0
        if self.is_paired and column >= most_columns:
            start = column - most_columns // 2
        return lines, start, len(pairs) - top - len(lines)

    def _paired_lines(self) -> list[tuple[str, str]]:
        expected = self.expected
        if self.actual.endswith("\n"):
            expected += "\n"  # A final newline is free, so it must not show as a difference.
        pairs = list(zip_longest(self._lines(expected), self._lines(self.actual), fillvalue=""))
        return pairs or [("", "")]

    def _lines(self, text: str) -> list[str]:
        if self.has_line_ends:
            return re.findall(".*\n|.+", text)
        if not text:
            return []
        return text.split("\n")

    def _label(self, number: int, wanted: str, got: str) -> str:
        if not self.is_paired:
            return ""
        if wanted != got:
            return f"▶ {number}"
        return str(number)


def of_arguments(label: str, arguments: str) -> Given:
    """Describe a call's JSON arguments. One that is a grid can be drawn."""
    try:
        [grid] = parse_value(arguments)
    except (ValueError, TypeError):
        return Given(label, arguments)
    if _is_grid(grid):
        return Given(label, arguments, grid)
    return Given(label, arguments)


def of_texts(expected: str, actual: str, compare: Compare) -> Difference:
    """Tell how a wrong output differs from the expected text."""
    if compare.any_order:
        return _of_parts(expected, actual.removesuffix("\n"), compare)
    if compare.is_by_words:
        return _of_words(expected, actual.removesuffix("\n"), compare)
    expected, actual = compare.trimmed(expected), compare.trimmed(actual)
    if compare.ignore_case:
        expected = _in_case_of(actual, expected, compare)
    if not actual:
        message = f"line 1, column 1: expected {_named(expected[:1])}, got no output"
        return Difference(expected, actual, message)
    text = actual.removesuffix("\n")
    message = _first_fault(expected, text)
    if subtle := _subtle_fault(expected, text):
        return Difference(expected, actual, f"{message}; {subtle}", subtle)
    return Difference(expected, actual, message)


def of_values(expected: str, actual: str, compare: Compare) -> Difference:
    """Tell how a wrong result differs from the expected one. Both are JSON texts."""
    reason = "its result is wrong"
    try:
        wanted, got = parse_value(expected), parse_value(actual.encode(errors="surrogateescape"))
        message = _value_fault("result", wanted, got, compare)
        got = _spelt(wanted, got, compare)
        texts = _laid_out(wanted, got)
    except (ValueError, RecursionError):
        message = "the result is not a JSON value that can be compared"
        return Difference(expected, actual, message, reason, has_line_ends=False)
    if isinstance(wanted, str) and isinstance(got, str) and "\n" in wanted + got:
        # Here a final newline is a difference, and the quotes let it show.
        return Difference(f'"{wanted}"', f'"{got}"', message, reason)
    return Difference(*texts, message, reason, has_line_ends=False, grids=_grids(wanted, got))


def look_alike(one: str, other: str) -> bool:
    if any(one in family and other in family for family in _LOOK_ALIKES):
        return True
    return unicodedata.normalize("NFKC", one) == unicodedata.normalize("NFKC", other)


def is_cell(value: object) -> TypeGuard[int | float]:
    """Tell whether a grid can show a value, which must be a small whole number."""
    return isinstance(value, int | float) and abs(value) < 1000 and value == int(value)


def _place(expected: str, actual: str) -> tuple[int, int]:
    """Return the line and the column at which two texts first part, both from 1."""
    same = shared_start(expected, actual)
    return same.count("\n") + 1, len(same) - same.rfind("\n")


def _first_fault(expected: str, actual: str) -> str:
    """Say where two texts first part, and what each has there."""
    at = len(shared_start(expected, actual))
    line, column = _place(expected, actual)
    wanted, got = expected[at : at + 1], actual[at : at + 1]
    if (wanted, got) == ("", "\n"):
        return f"line {line + 1}: expected the end of the output, got {_line_after(actual, at)}"
    if (wanted, got) == ("\n", ""):
        return f"line {line + 1}: expected {_line_after(expected, at)}, got the end of the output"
    return f"line {line}, column {column}: expected {_named(wanted)}, got {_named_at(actual, at)}"


def _line_after(text: str, line_end: int) -> str:
    line = text[line_end + 1 :].partition("\n")[0]
    if not line:
        return "an empty line"
    return f"the line '{_clipped(line)}'"


def _named_at(output: str, at: int) -> str:
    if encoded := _SURROGATE.match(output, at):
        half = encoded[0].encode(errors="surrogateescape").decode(errors="surrogatepass")
        return f"the surrogate U+{ord(half):04X}, which is not a character"
    return _named(output[at : at + 1])


def _named(char: str) -> str:
    names = {
        "": "the end of the output",
        "\n": "the end of the line",
        " ": "a space",
        "'": "an apostrophe",
        "\t": "a tab",
        "\r": "a carriage return",
    }
    if char in names:
        return names[char]
    if "\udc80" <= char <= "\udcff":
        return f"the byte 0x{ord(char) & 0xFF:02X}, which is not UTF-8"
    if char.isascii() and char.isprintable():
        return f"'{char}'"
    return name_of(char)


def _clipped(text: str) -> str:
    if len(text) > _MOST_QUOTED:
        text = f"{text[:_MOST_QUOTED]}…"
    return every_blank_shown(text)


def _subtle_fault(expected: str, actual: str) -> str | None:
    """Name a difference that is easy to overlook, if it is the only one."""
    if expected.rstrip("\n") == actual.rstrip("\n"):
        newlines = plural(abs(len(actual) - len(expected)), "final newline")
        if len(actual) > len(expected):
            return f"the only difference is {newlines} too many"
        return f"the only difference is {newlines} too few"
    if (actual + "\n").replace("\r\n", "\n") == expected + "\n":
        return "the only difference is CRLF line ends"
    if _without_trailing_space(expected) == _without_trailing_space(actual):
        return "the only difference is trailing space"
    if len(expected) == len(actual):
        pairs = sorted({pair for pair in zip(expected, actual, strict=True) if pair[0] != pair[1]})
        if all(look_alike(*pair) for pair in pairs):
            swaps = ", ".join(f"{_named(got)} for {_named(wanted)}" for wanted, got in pairs[:3])
            return f"the only difference is a look-alike: {swaps}"
    if Compare(ignore_case=True).same_part(expected, actual):
        return "the only difference is letter case"
    return None


def _without_trailing_space(text: str) -> list[str]:
    return [line.rstrip(" \t") for line in text.split("\n")]


def _in_case_of(model: str, text: str, compare: Compare) -> str:
    """Give each letter of a text the case that it has at the same place in the model."""
    lines = text.split("\n")
    for number, (line, facing) in enumerate(zip(lines, model.split("\n"), strict=False)):
        letters = list(line)
        pairs = zip(compare.folded(line), compare.folded(facing), strict=False)
        for column, (own, other) in enumerate(pairs):
            if own == other:
                letters[column] = facing[column]
        lines[number] = "".join(letters)
    return "\n".join(lines)


def _of_words(expected: str, actual: str, compare: Compare) -> Difference:
    message = _word_fault(expected, actual, compare)
    expected = _in_layout_of(actual, expected, compare)
    return Difference(expected, actual.rstrip(f"{BLANKS}\n"), message, has_line_ends=False)


def _word_fault(expected: str, actual: str, compare: Compare) -> str:
    """Say which word is the first to differ."""
    pairs = zip_longest(WORD.findall(expected), WORD.findall(actual), fillvalue="")
    for number, (wanted, got) in enumerate(pairs, 1):
        if compare.same_part(wanted, got):
            continue
        start = f"word {number:,}: expected {_named_word(wanted)}"
        if not actual:
            return f"{start}, got no output"
        return f"{start}, got {_named_word(got)}{_how_far(wanted, got, compare)}"
    return ""


def _named_word(word: str) -> str:
    if not word:
        return "the end of the output"
    return f"'{_clipped(word)}'"


def _in_layout_of(model: str, text: str, compare: Compare) -> str:
    """Give a text's words the model's spacing, and its spelling wherever that is right."""
    pieces: list[str] = []
    position, gap = 0, ""
    facing_words = WORD.finditer(model)
    for word in WORD.finditer(text):
        facing = next(facing_words, None)
        if facing is None:
            if pieces:
                pieces.append(gap or " ")
            pieces.append(text[word.start() :])
            break
        gap, position = model[position : facing.start()], facing.end()
        if compare.same_part(word[0], facing[0]):
            pieces.append(gap + facing[0])
        else:
            pieces.append(gap + word[0])
    return "".join(pieces)


def _how_far(expected: str, actual: str, compare: Compare) -> str:
    gap = distance(expected, actual)
    if gap is None or not compare.tolerance:
        return ""
    return f", which is {gap:.4g} off; the tolerance is {compare.tolerance:g}"


def _of_parts(expected: str, actual: str, compare: Compare) -> Difference:
    wanted, got = compare.parts(expected, actual)
    missing, extra = _without(wanted, got, compare), _without(got, wanted, compare)
    clauses = []
    if missing:
        clauses.append(_parts_clause(missing, got, "missing", compare))
    if extra:
        clauses.append(_parts_clause(extra, wanted, "not expected", compare))
    fault = "missing" if missing else "not expected"
    return Difference(
        expected="\n".join(part or "(empty)" for part in missing),
        actual="\n".join(part or "(empty)" for part in extra),
        message="in any order: " + "; ".join(clauses),
        reason=f"a {_noun_of_a_part(compare)} is {fault}",
        headings=("missing", "not expected"),
        is_paired=False,
        has_line_ends=False,
    )


def _parts_clause(parts: list[str], others: list[str], fault: str, compare: Compare) -> str:
    """Say that the first of these parts is missing, or is not expected."""
    which = f"an empty {_noun_of_a_part(compare)}"
    if parts[0]:
        which = f"the {_noun_of_a_part(compare)} '{_clipped(parts[0])}'"
    if compare.key(parts[0]) in map(compare.key, others):
        which = f"one more of {which}"
    if len(parts) == 1:
        return f"{which} is {fault}"
    return f"{which} is {fault} (and {len(parts) - 1:,} more)"


def _noun_of_a_part(compare: Compare) -> str:
    if compare.any_order == "\n":
        return "line"
    return "part"


def _without(parts: list[str], others: list[str], compare: Compare) -> list[str]:
    """Return the parts that are left when each of the others has taken away one of its like."""
    spare = Counter(map(compare.key, others))
    left = []
    for part in parts:
        key = compare.key(part)
        spare[key] -= 1
        if spare[key] < 0:
            left.append(part)
    return left


def _value_fault(place: str, expected: Any, actual: Any, compare: Compare) -> str:
    """Say what differs at the innermost place where two values first part."""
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
    same = len(shared_start(wanted, got))
    if same >= _MOST_QUOTED:
        start = same - _MOST_QUOTED // 2
        wanted, got = f"…{wanted[start:]}", f"…{got[start:]}"
    how_far = _how_far(numeral(expected), numeral(actual), compare)
    return f"{place}: expected {_clipped(wanted)}, got {_clipped(got)}{how_far}"


def _spelt(expected: Any, actual: Any, compare: Compare) -> Any:
    """Return `actual` with the spelling and key order of `expected` wherever they agree."""
    if isinstance(expected, list) and isinstance(actual, list):
        shared = [_spelt(*pair, compare) for pair in zip(expected, actual, strict=False)]
        return shared + actual[len(expected) :]
    if isinstance(expected, dict) and isinstance(actual, dict):
        known = {
            key: _spelt(expected[key], actual[key], compare) for key in expected if key in actual
        }
        return known | {key: value for key, value in actual.items() if key not in known}
    if compare.same_value(expected, actual):
        return expected
    return actual


def _laid_out(expected: Any, actual: Any) -> tuple[str, str]:
    """Write two values on one line each if they are short, or else with an item to a line."""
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


def _grids(expected: object, actual: object) -> tuple[Grid, Grid | None] | None:
    if not _is_grid(expected):
        return None
    if not _is_rows(actual):
        return expected, None
    return expected, actual


def _is_rows(value: object) -> TypeGuard[Grid]:
    """Tell whether a value can be drawn as a grid, whatever its cells hold."""
    return isinstance(value, list) and bool(value) and all(isinstance(r, list) for r in value)


def _is_grid(value: object) -> TypeGuard[Grid]:
    """Tell whether a value is meant as a grid: a rectangle of small whole numbers."""
    return (
        _is_rows(value)
        and bool(value[0])
        and all(len(row) == len(value[0]) and all(map(is_cell, row)) for row in value)
    )
