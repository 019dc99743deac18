"""This module tells whether an answer is the right one, under a puzzle's `[compare]`.

Nothing here takes more than linear time, so no output can stall the judge.
"""

import json
import re
import string
import unicodedata
from collections import Counter
from collections.abc import Iterator
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

Whitespace = Literal["exact", "trailing", "tokens"]
LetterCase = bool | Literal["ascii"]

BLANKS = " \t\r\f\v"
WORD = re.compile(r"\S+", re.ASCII)

_GAP = re.compile(r"\s+", re.ASCII)
_NUMBER = re.compile(r"[+-]?(?:\d++\.?\d*+|\.\d++)(?:[eE][+-]?\d{1,9})?", re.ASCII)
# The arithmetic is decimal, so that 1.1 is within 0.1 of 1.
_ARITHMETIC = Context(prec=60, Emax=MAX_EMAX, Emin=MIN_EMIN, traps=[])
_MOST_INT_DIGITS = 4000
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)

# Each setting frees all that those before it do.
_WHITESPACES: list[Whitespace] = ["exact", "trailing", "tokens"]
_LETTER_CASES: list[LetterCase] = [False, "ascii", True]


class Compare(Struct, frozen=True, forbid_unknown_fields=True):
    """These are the ways in which an answer may differ from the expected one."""

    whitespace: Whitespace = "exact"
    ignore_case: LetterCase = False
    any_order: str = ""
    """The parts between these separators may come in any order."""
    tolerance: Annotated[float, Meta(ge=0, le=1e308)] = 0.0

    def __post_init__(self) -> None:
        if self.any_order and self.tolerance:
            raise ValueError(
                'any_order does not go with tolerance; any_order = "" or tolerance = 0 '
                "switches one off"
            )

    @property
    def is_by_words(self) -> bool:
        return self.whitespace == "tokens" or bool(self.tolerance)

    def same_text(self, expected: str, actual: str) -> bool:
        if actual in (expected, expected + "\n"):
            return True
        actual = actual.removesuffix("\n")
        if not self.any_order:
            return self._same_in_order(expected, actual)
        # Freer spacing or letter case can move the places where a text is divided.
        # Whatever a stricter rule accepts must still pass.
        if any(rule._same_in_any_order(expected, actual) for rule in self._this_and_stricter()):
            return True
        return self._same_in_order(expected, actual)

    def same_part(self, expected: str, actual: str) -> bool:
        if expected == actual or self._is_near(expected, actual):
            return True
        return self.key(expected) == self.key(actual)

    def same_value(self, expected: Any, actual: Any) -> bool:
        """Compare two JSON values, where `true` and `1.0` are 1."""
        if expected == actual:
            return True
        if not self.tolerance:
            return False
        match expected, actual:
            case list(), list():
                return len(expected) == len(actual) and all(map(self.same_value, expected, actual))
            case dict(), dict() if expected.keys() == actual.keys():
                return all(self.same_value(expected[key], actual[key]) for key in expected)
        return self._is_near(numeral(expected), numeral(actual))

    def parts(self, expected: str, actual: str) -> tuple[list[str], list[str]]:
        """Divide both texts into the parts that may come in any order."""
        separator = self.any_order
        if not self.is_by_words:
            wanted, got = self.trimmed(expected), self.trimmed(actual)
            return self._split(wanted, separator), self._split(got, separator)
        if WORD.search(separator):
            separator = _GAP.sub(" ", separator)
            wanted, got = _single_spaced(expected), _single_spaced(actual)
            return self._split(wanted, separator), self._split(got, separator)
        return _parts_between_blanks(expected, actual, separator)

    def key(self, part: str) -> str:
        """Return one spelling for all the ways in which a part may be spelled."""
        if self.is_by_words:
            part = _single_spaced(part)
        return self.folded(part)

    def trimmed(self, text: str) -> str:
        """Return a text without its trailing space, if that is free."""
        if self.whitespace != "trailing":
            return text
        return "\n".join([line.rstrip(BLANKS) for line in text.split("\n")]).rstrip("\n")

    def folded(self, text: str) -> str:
        """Return a text in lower case, if letter case is free. Its length stays the same."""
        if not self.ignore_case:
            return text
        if text.isascii():
            return text.lower()
        if self.ignore_case == "ascii":
            return text.translate(_ASCII_LOWER)
        return text.translate({ord(char): _lower(char) for char in set(text)})

    def _same_in_order(self, expected: str, actual: str) -> bool:
        if not self.tolerance:
            return self.key(self.trimmed(expected)) == self.key(self.trimmed(actual))
        wanted, got = WORD.findall(expected), WORD.findall(actual)
        return len(wanted) == len(got) and all(map(self.same_part, wanted, got))

    def _same_in_any_order(self, expected: str, actual: str) -> bool:
        wanted, got = self.parts(expected, actual)
        if len(wanted) != len(got):
            return False
        return Counter(map(self.key, wanted)) == Counter(map(self.key, got))

    def _this_and_stricter(self) -> Iterator["Compare"]:
        whitespaces = _WHITESPACES[: _WHITESPACES.index(self.whitespace) + 1]
        letter_cases = _LETTER_CASES[: _LETTER_CASES.index(self.ignore_case) + 1]
        for whitespace in reversed(whitespaces):
            for letter_case in reversed(letter_cases):
                yield Compare(whitespace, letter_case, self.any_order)

    def _split(self, text: str, separator: str) -> list[str]:
        """Split a text at each separator, in any free letter case. The parts keep their own."""
        if not text:
            return []
        if not self.ignore_case:
            return text.split(separator)
        parts, start = [], 0
        for part in self.folded(text).split(self.folded(separator)):
            parts.append(text[start : start + len(part)])
            start += len(part) + len(separator)
        return parts

    def _is_near(self, expected: str, actual: str) -> bool:
        if not self.tolerance:
            return False
        gap = distance(expected, actual)
        if gap is None:
            return False
        scale = max(Decimal(1), Decimal(expected).copy_abs())
        return gap <= _ARITHMETIC.multiply(Decimal(str(self.tolerance)), scale)


def distance(one: str, other: str) -> Decimal | None:
    """Return how far apart two numerals are, or None if either is none, like `nan` or `inf`."""
    if _NUMBER.fullmatch(one) and _NUMBER.fullmatch(other):
        return _ARITHMETIC.normalize(_ARITHMETIC.subtract(Decimal(one), Decimal(other))).copy_abs()
    return None


def numeral(value: object) -> str:
    """Return a JSON number as text, and an empty text for any other value."""
    if isinstance(value, bool):
        return str(int(value))
    if isinstance(value, int | float | Decimal):
        return str(value)
    return ""


def parse_value(text: str | bytes) -> Any:
    """Parse JSON, or raise ValueError. A huge integer becomes a Decimal, which is read quickly."""
    try:
        try:
            return msgspec.json.decode(text)
        except ValueError:  # msgspec takes neither huge integers nor surrogates.
            return json.loads(text, parse_int=_integer)
    except RecursionError as error:
        raise ValueError("it is nested too deeply") from error


def _integer(digits: str) -> int | Decimal:
    if len(digits) > _MOST_INT_DIGITS:
        return Decimal(digits)
    return int(digits)


def _lower(char: str) -> str:
    """Return a letter's lower case. Unlike `casefold`, this never takes `ﬀ` for `ff`."""
    if char == "ς":  # This is how Σ is written in lower case at the end of a word.
        return "σ"
    is_a_sign = unicodedata.normalize("NFC", char) != char  # The Kelvin sign is no capital k.
    if is_a_sign or len(char.lower()) > 1:
        return char
    return char.lower()


def _single_spaced(text: str) -> str:
    return " ".join(WORD.findall(text))


def _parts_between_blanks(
    expected: str, actual: str, separator: str
) -> tuple[list[str], list[str]]:
    """Divide two texts at a blank separator, where any white space is as good as any other."""
    if separator == " ":
        return WORD.findall(expected), WORD.findall(actual)
    wanted = list(filter(WORD.search, expected.split(separator)))
    got = list(filter(WORD.search, actual.split(separator)))
    sizes = {len(WORD.findall(part)) for part in wanted}
    words = WORD.findall(actual)
    if len(sizes) == 1:
        # Parts with equally many words can be told apart without their separator.
        [size] = sizes
        if len(words) == size * len(wanted):
            got = [" ".join(words[at : at + size]) for at in range(0, len(words), size)]
    return wanted, got
