"""This module makes text that is safe to show, short enough, and in the right number."""

import re
import unicodedata
from collections.abc import Iterable

RUNNER_COMMAND = "##["
"""GitHub's runner obeys this anywhere in a line of its log, even in a code block."""

_CONTROL_PICTURES = 0x2400
_SURROGATE_ESCAPES = range(0xDC80, 0xDD00)

# Python calls all these unprintable, yet people type them, and they hide nothing.
# It is compiled on first use, since most commands never meet such text.
_ORDINARY = r"""(?x)
    [\xa0\u1680\u2000-\u200a\u202f\u205f\u3000]        # Spaces of other widths.
    | [\u0600-\u0605\u06dd\u070f\u08e2]                # Signs that span the digits after them.
    | [\U0001f000-\U0001fbff\U00020000-\U0003fffd]     # Emoji and ideographs of a newer Unicode.
    | (?<=[^\x00-\xff\u061c\u180e\u200b-\u200f])       # Within another script, or within an emoji,
      [\u061c\u180e\u200c-\u200f]                      # one joiner or one mark of direction.
    | (?<=\U0001f3f4)[\U000e0030-\U000e007a]{3,7}\U000e007f  # The tags of a region's flag.
"""


def visible(text: str, keep: str = "") -> str:
    """Spell out what a terminal or a page would hide or obey, and leave ordinary text as typed.

    The characters in `keep` stay too.
    """
    if text.isprintable():
        return text
    pieces, position = [], 0
    for ordinary in re.finditer(_ORDINARY, text):
        pieces.append(every_blank_shown(text[position : ordinary.start()], keep))
        pieces.append(ordinary[0])
        position = ordinary.end()
    pieces.append(every_blank_shown(text[position:], keep))
    return "".join(pieces)


def every_blank_shown(text: str, keep: str = "") -> str:
    """Spell out every character without a shape, but for the space and those in `keep`.

    This is for sources and outputs, where a no-break space is not as good as a space.
    """
    if text.isprintable():
        return text
    return "".join(_sign(char, keep) for char in text)


def for_a_log(text: str) -> str:
    return visible(text).replace(RUNNER_COMMAND, "## [")


def _sign(char: str, keep: str) -> str:
    code = ord(char)
    if char.isprintable() or char in keep:
        return char
    if code < 0x20:
        return chr(_CONTROL_PICTURES + code)
    if code in _SURROGATE_ESCAPES:
        return f"\\x{code & 0xFF:02x}"
    return f"<U+{code:04X}>"


def name_of(char: str) -> str:
    """Name a character, as in `― (U+2015 HORIZONTAL BAR)`."""
    label = f"U+{ord(char):04X} {unicodedata.name(char, '')}".strip()
    return f"{every_blank_shown(char)} ({label})"


def clip(words: str, most: int = 80) -> str:
    if len(words) <= most:
        return words
    return f"{words[: most - 1]}…"


def shared_start(one: str, other: str) -> str:
    """Return the longest text with which both begin."""
    for at, (own, facing) in enumerate(zip(one, other, strict=False)):
        if own != facing:
            return one[:at]
    return one[: len(other)]


def some(items: Iterable[str], most: int = 5) -> str:
    """List the first few items, as in `a, b and 7 more`."""
    listed = list(items)
    first = ", ".join(listed[:most])
    if len(listed) <= most:
        return first
    return f"{first} and {len(listed) - most:,} more"


def plural(count: int, noun: str, nouns: str = "") -> str:
    """Give a count with its noun, as in `2 entries`. `nouns` is for an irregular plural."""
    if count == 1:
        return f"1 {noun}"
    if nouns:
        return f"{count:,} {nouns}"
    if noun.endswith("ry"):
        return f"{count:,} {noun[:-1]}ies"
    return f"{count:,} {noun}s"
