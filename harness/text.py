"""Text for people to read: safe to show, short enough, and in the right number."""

import json
import unicodedata
from collections.abc import Iterable

RUNNER_COMMAND = "##["
"""GitHub's runner obeys this anywhere in a line of its log, even in a code block."""

_CONTROL_PICTURES = 0x2400
_SURROGATE_ESCAPES = range(0xDC80, 0xDD00)


def visible(text: str, keep: str = "") -> str:
    """Replace what a terminal or page would hide or obey by a visible sign, but for `keep`."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() or char in keep else _sign(char) for char in text)


def for_a_log(text: str) -> str:
    return visible(text).replace(RUNNER_COMMAND, "## [")


def _sign(char: str) -> str:
    code = ord(char)
    if code < 0x20:
        return chr(_CONTROL_PICTURES + code)
    if code in _SURROGATE_ESCAPES:
        return f"\\x{code & 0xFF:02x}"
    return f"<U+{code:04X}>"


def quoted(text: str) -> str:
    """A string that is the same in TOML and JSON, with no invisible character left raw."""
    return "".join(
        char if char.isprintable() or ord(char) > 0xFFFF else f"\\u{ord(char):04x}"
        for char in json.dumps(text, ensure_ascii=False)
    )


def name_of(char: str) -> str:
    """A character as `― (U+2015 HORIZONTAL BAR)`."""
    label = f"U+{ord(char):04X} {unicodedata.name(char, '')}".strip()
    return f"{visible(char)} ({label})"


def clip(words: str, most: int = 80) -> str:
    return words if len(words) <= most else f"{words[: most - 1]}…"


def some(items: Iterable[str], most: int = 5) -> str:
    """`a, b and 7 more`."""
    listed = list(items)
    rest = len(listed) - most
    return ", ".join(listed[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def plural(count: int, noun: str, nouns: str = "") -> str:
    nouns = nouns or (f"{noun[:-1]}ies" if noun.endswith("ry") else f"{noun}s")
    return f"{count:,} {noun if count == 1 else nouns}"
