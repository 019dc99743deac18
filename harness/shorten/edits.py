"""This module changes a text at given places."""

from collections.abc import Iterable
from typing import AnyStr, Generic

from msgspec import Struct


class Edit(Struct, Generic[AnyStr], frozen=True, order=True):
    """An edit puts `text` in the place of what stands from `start` up to `end`."""

    start: int
    end: int
    text: AnyStr


def edited(text: AnyStr, edits: Iterable[Edit[AnyStr]]) -> AnyStr:
    """Apply edits that do not overlap."""
    pieces: list[AnyStr] = []
    position = 0
    for edit in sorted(edits):
        pieces += [text[position : edit.start], edit.text]
        position = edit.end
    pieces.append(text[position:])
    return text[:0].join(pieces)
