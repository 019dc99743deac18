"""This module finds the shortest spelling of a number or a string."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

QUOTES = ('"', "'", '"""', "'''")

# A backslash joins with one of these. Before anything else it stands for itself.
_JOINS_BYTES = r"""\\'"abfnrtvx0-7\0\r\n\x80-\U0010ffff"""
_JOINS_TEXT = _JOINS_BYTES + "NuU{}"
_NAMED = {"\0": r"\0", "\r": r"\r", "\n": r"\n"}
# This is far past where hexadecimal wins, and short of CPython's limit on digits.
_MOST_DECIMAL_BITS = 2000


class Unprintable(Exception):
    """This tree has no spelling, as when an f-string runs out of kinds of quote."""


def size(text: str) -> int:
    return len(text.encode(errors="replace"))


def number(value: int | float | complex) -> str:
    """Spell a value that is not negative, as every literal's is."""
    if isinstance(value, complex):
        return number(value.imag).rstrip(".") + "j"
    if isinstance(value, float):
        return _float(value)
    if value.bit_length() > _MOST_DECIMAL_BITS:
        return hex(value)
    return min(str(value), hex(value), key=len)


def _float(value: float) -> str:
    if value == 0:
        return "0."
    if value == float("inf"):
        return "2e308"
    mantissa, _, exponent = repr(value).partition("e")
    whole, _, fraction = mantissa.partition(".")
    digits = (whole + fraction).strip("0")
    zeros = len(whole + fraction) - len((whole + fraction).rstrip("0"))
    power = int(exponent or 0) - len(fraction) + zeros
    point = len(digits) + power
    if power >= 0:
        plain = f"{digits}{'0' * power}."
    else:
        plain = f"{digits[: max(point, 0)]}.{'0' * -point}{digits[max(point, 0) :]}"
    return min(plain, f"{digits}e{power}", key=len)


def string(value: str | bytes, quotes: Sequence[str] = QUOTES) -> str:
    if not quotes:
        raise Unprintable
    return min(_spellings(value, quotes), key=size)


def _spellings(value: str | bytes, quotes: Sequence[str]) -> Iterator[str]:
    is_bytes = isinstance(value, bytes)
    if isinstance(value, bytes):
        prefix, text = "b", value.decode("latin-1")
    else:
        prefix, text = "", value
    for quote in quotes:
        yield f"{prefix}{quote}{escaped(text, quote, is_bytes)}{quote}"
        if "\\" in text and can_be_raw(text, quote, is_bytes):
            yield f"{prefix}r{quote}{text}{quote}"


def escaped(text: str, quote: str, is_bytes: bool = False) -> str:
    return _needs_escape(quote, is_bytes).sub(_escape, text)


def can_be_raw(text: str, quote: str, is_bytes: bool = False) -> bool:
    bare = re.sub(r"\\", "_", text)
    ends_in_escape = (len(text) - len(text.rstrip("\\"))) % 2 == 1
    return not ends_in_escape and not _needs_escape(quote, is_bytes).search(bare)


@cache
def _needs_escape(quote: str, is_bytes: bool) -> re.Pattern[str]:
    """Match what cannot stand raw in a literal. CPython refuses a NUL, and turns a CR into LF."""
    ends = rf"\n|{quote}"
    if len(quote) > 1:
        ends = rf"{quote[0]}(?={quote[1:]}|\Z)"
    joins, wide = _JOINS_TEXT, r"\ud800-\udfff"
    if is_bytes:
        joins, wide = _JOINS_BYTES, r"\x80-\xff"
    return re.compile(rf"\0[0-7]?|[\r{wide}]|\\(?=[{joins}]|\Z)|{ends}")


def _escape(found: re.Match[str]) -> str:
    if len(found[0]) > 1:
        return r"\000" + found[0][1:]  # A digit follows, which `\0` would take for its own.
    if not found[0].isascii():
        return ascii(found[0])[1:-1]
    return _NAMED.get(found[0], "\\" + found[0])
