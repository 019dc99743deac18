"""The shortest spelling of a number or a string."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from os.path import commonprefix

QUOTES = ('"', "'", '"""', "'''")

# What a backslash would join with. Before anything else it stands for itself.
_JOINS_BYTES = r"""\\'"abfnrtvx0-7\0\r\n\x80-\U0010ffff"""
_JOINS_TEXT = _JOINS_BYTES + "NuU{}"
_NAMED = {"\0": r"\0", "\r": r"\r", "\n": r"\n"}
_MOST_DECIMAL_BITS = 2000  # Far past where hexadecimal wins, and short of CPython's digit limit.


class Unprintable(Exception):
    """This tree has no spelling, as when an f-string runs out of kinds of quote."""


def size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode(errors="replace"))


def shared_ends(one: str, other: str) -> tuple[str, str]:
    """What two texts start with, and what the rest of them ends with."""
    start = commonprefix([one, other])  # noqa: RUF071 (they are no paths)
    end = commonprefix([one[len(start) :][::-1], other[len(start) :][::-1]])  # noqa: RUF071
    return start, end[::-1]


def number(value: int | float | complex) -> str:
    """For a value that is not negative, as every literal's is."""
    if isinstance(value, complex):
        return min(number(value.imag), number(value.imag).rstrip("."), key=len) + "j"
    if isinstance(value, int):
        is_huge = value.bit_length() > _MOST_DECIMAL_BITS
        return hex(value) if is_huge else min(str(value), hex(value), key=len)
    if value in (0, float("inf")):
        return "2e308" if value else "0."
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
    text = value.decode("latin-1") if isinstance(value, bytes) else value
    for quote in quotes:
        yield f"{'b' * is_bytes}{quote}{escaped(text, quote, is_bytes)}{quote}"
        if "\\" in text and can_be_raw(text, quote, is_bytes):
            yield f"{'b' * is_bytes}r{quote}{text}{quote}"


def escaped(text: str, quote: str, is_bytes: bool = False) -> str:
    return _needs_escape(quote, is_bytes).sub(_escape, text)


def can_be_raw(text: str, quote: str, is_bytes: bool = False) -> bool:
    bare = re.sub(r"\\", "_", text)
    ends_in_escape = (len(text) - len(text.rstrip("\\"))) % 2
    return not ends_in_escape and not _needs_escape(quote, is_bytes).search(bare)


@cache
def _needs_escape(quote: str, is_bytes: bool) -> re.Pattern[str]:
    """CPython refuses a NUL and turns a CR into LF. Any other character may stand raw."""
    ends = rf"\n|{quote}" if len(quote) == 1 else rf"{quote[0]}(?={quote[1:]}|\Z)"
    joins, wide = (_JOINS_BYTES, r"\x80-\xff") if is_bytes else (_JOINS_TEXT, r"\ud800-\udfff")
    return re.compile(rf"\0[0-7]?|[\r{wide}]|\\(?=[{joins}]|\Z)|{ends}")


def _escape(found: re.Match[str]) -> str:
    if found[0][1:]:
        return r"\000" + found[0][1:]  # A digit follows, which `\0` would take for its own.
    if not found[0].isascii():
        return ascii(found[0])[1:-1]
    return _NAMED.get(found[0], "\\" + found[0])
