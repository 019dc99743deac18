"""Making any text safe to show."""

import unicodedata

_CONTROL_PICTURES = 0x2400
_SURROGATE_ESCAPES = range(0xDC80, 0xDD00)


def visible(text: str, keep: str = "") -> str:
    """Replace what a terminal or page would hide or obey by a visible sign, but for `keep`."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() or char in keep else _sign(char) for char in text)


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
