"""Whether an answer is the right one, under a puzzle's `[compare]`.

Nothing here takes more than linear time, so no output can stall the judge.
"""

import json
import re
from collections import Counter
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

BLANKS = " \t\r\f\v"
WORD = re.compile(r"\S+", re.ASCII)

_NUMBER = re.compile(r"[+-]?(?:\d++\.?\d*+|\.\d++)(?:[eE][+-]?\d{1,9})?", re.ASCII)
# In decimal, so that 1.1 is within 0.1 of 1.
_ARITHMETIC = Context(prec=60, Emax=MAX_EMAX, Emin=MIN_EMIN, traps=[])
_MOST_INT_DIGITS = 4000


class Compare(Struct, frozen=True, forbid_unknown_fields=True):
    whitespace: Literal["exact", "trailing", "tokens"] = "exact"
    ignore_case: bool = False
    any_order: str = ""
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
        wanted, got = self.parts(expected), self.parts(actual.removesuffix("\n"))
        if self.any_order:
            return Counter(map(self.key, wanted)) == Counter(map(self.key, got))
        if self.tolerance:
            wanted, got = WORD.findall(wanted[0]), WORD.findall(got[0])
        return len(wanted) == len(got) and all(map(self.same_part, wanted, got))

    def parts(self, text: str) -> list[str]:
        """What may come in any order, or else the one whole, without any free trailing space."""
        if self.whitespace == "trailing":
            text = "\n".join(line.rstrip(BLANKS) for line in text.split("\n")).rstrip("\n")
        if not self.any_order:
            return [text]
        parts = text.split(self.any_order) if text else []
        is_spacing_free = self.is_by_words and not WORD.search(self.any_order)
        return list(filter(WORD.search, parts)) if is_spacing_free else parts

    def key(self, part: str) -> str:
        """The same for all the ways to spell a part."""
        part = " ".join(WORD.findall(part)) if self.is_by_words else part
        return part.casefold() if self.ignore_case else part

    def same_part(self, expected: str, actual: str) -> bool:
        if expected == actual or self._is_near(expected, actual):
            return True
        return self.key(expected) == self.key(actual)

    def same_value(self, expected: Any, actual: Any) -> bool:
        """Of two JSON values, where `true` and `1.0` are 1."""
        if expected == actual or not self.tolerance:
            return bool(expected == actual)
        match expected, actual:
            case list(), list():
                return len(expected) == len(actual) and all(map(self.same_value, expected, actual))
            case dict(), dict() if expected.keys() == actual.keys():
                return all(self.same_value(expected[key], actual[key]) for key in expected)
        return self._is_near(numeral(expected), numeral(actual))

    def _is_near(self, expected: str, actual: str) -> bool:
        gap = distance(expected, actual) if self.tolerance else None
        if gap is None:
            return False
        scale = max(Decimal(1), Decimal(expected).copy_abs())
        return gap <= _ARITHMETIC.multiply(Decimal(str(self.tolerance)), scale)


def distance(one: str, other: str) -> Decimal | None:
    """None unless both are numerals, which `nan` and `inf` are not."""
    if _NUMBER.fullmatch(one) and _NUMBER.fullmatch(other):
        return _ARITHMETIC.normalize(_ARITHMETIC.subtract(Decimal(one), Decimal(other))).copy_abs()
    return None


def numeral(value: object) -> str:
    """A JSON number as text; nothing for any other value."""
    if isinstance(value, bool):
        return str(int(value))
    return str(value) if isinstance(value, int | float | Decimal) else ""


def parse_value(text: str | bytes) -> Any:
    """Raises ValueError for what is not JSON. A huge integer is a Decimal, which reads quickly."""
    try:
        try:
            return msgspec.json.decode(text)
        except ValueError:  # It takes neither those integers nor surrogates.
            return json.loads(text, parse_int=_integer)
    except RecursionError as error:
        raise ValueError("it is nested too deeply") from error


def _integer(digits: str) -> int | Decimal:
    return int(digits) if len(digits) <= _MOST_INT_DIGITS else Decimal(digits)
