"""Making any text safe to show."""

import unicodedata

_CONTROL_PICTURES = 0x2400
_SURROGATE_ESCAPES = range(0xDC80, 0xDD00)
_EMOJI = range(0x1F000, 0x1FB00)
"""Each CPython knows a few more of them, but a page must be the same on all."""


def visible(text: str, keep: str = "") -> str:
    """Replace what a terminal or page would hide or obey by a visible sign, but for `keep`."""
    if text.isprintable():
        return text
    return "".join(char if _is_shown(char) or char in keep else _sign(char) for char in text)


def _is_shown(char: str) -> bool:
    return char.isprintable() or ord(char) in _EMOJI


def _sign(char: str) -> str:
    code = ord(char)
    if code < 0x20:
        return chr(_CONTROL_PICTURES + code)
    if code in _SURROGATE_ESCAPES:
        return f"\\x{code & 0xFF:02x}"
    return f"<U+{code:04X}>"


def name_of(char: str) -> str:
    """A character as `― (U+2015 HORIZONTAL BAR)`."""
    label = f"U+{ord(char):04X} {unicodedata.name(char, '')}".strip()
    return f"{visible(char)} ({label})"


def plural(count: int, noun: str, nouns: str = "") -> str:
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"
