"""This module gives advice on the characters that a puzzle discounts."""

from collections.abc import Container, Iterator

from harness.puzzle.difference import look_alike
from harness.puzzle.rules import Count
from harness.puzzle.suite import Suite
from harness.shorten.hints import Hint, place
from harness.text import name_of

_MOST_LOOK_ALIKES = 50


def character_hints(text: str, rule: Count, suite: Suite | None) -> Iterator[Hint]:
    """Point at each use past a discount, and at characters that only look like discounted ones."""
    if rule.unit != "bytes":
        return
    wide = {char for char in set(text) if not char.isascii() and char not in rule.discount}
    for char, most in rule.discount.items():
        width, offsets = len(char.encode()), _offsets_of(text, {char})
        if width > 1 and 0 < most < len(offsets):
            message = (
                f"{char} number {most + 1} of {len(offsets)}: past the first {most}, each costs "
                f"{width} bytes; reuse an earlier one, by a name or with *"
            )
            saving = (len(offsets) - most) * (width - 1)
            yield Hint("past-discount", *place(text, offsets[most]), saving, message, proven=False)
        twins = {twin for twin in wide if look_alike(twin, char) and not _is_used(twin, suite)}
        for uses, at in enumerate(_offsets_of(text, twins)[:_MOST_LOOK_ALIKES], len(offsets) + 1):
            cost = 1 if uses <= most else width
            message = (
                f"{name_of(text[at])} only looks like {char}; "
                f"swap it if you meant {char}, which changes what is printed"
            )
            saving = max(0, len(text[at].encode()) - cost)
            yield Hint("look-alike", *place(text, at), saving, message, proven=False)


def _is_used(char: str, suite: Suite | None) -> bool:
    """A character that the puzzle itself uses is no slip."""
    if suite is None:
        return False
    return any(char in case.input or char in (case.output or "") for case in suite.cases)


def _offsets_of(text: str, chars: Container[str]) -> list[int]:
    return [at for at, char in enumerate(text) if char in chars]
