"""This module picks out what a golfer should see of a text before and after a step."""

import re

from harness.text import shared_start

_WHOLE_UP_TO = 48
_CONTEXT = 10
_LONGEST_SHOWN = 160
_MOST_WORDS = 6


def shared_ends(one: str, other: str) -> tuple[int, int]:
    """Count the characters that two texts start with alike, and that the rest ends with alike."""
    start = len(shared_start(one, other))
    return start, len(shared_start(one[start:][::-1], other[start:][::-1]))


def differing_parts(before: str, after: str) -> tuple[str, str]:
    """Return two texts from where they first differ to where they last do, or whole if short."""
    if max(len(before), len(after)) <= _WHOLE_UP_TO:
        return before, after
    start, left_off = (max(0, shared - _CONTEXT) for shared in shared_ends(before, after))

    def cut(text: str) -> str:
        return _excerpt(text, start, min(len(text) - left_off, start + _LONGEST_SHOWN))

    return cut(before), cut(after)


def first_change(before: str, after: str) -> tuple[str, str]:
    """Return the line on which two texts first differ by more than quotes or line ends."""
    at = len(shared_start(_levelled(before), _levelled(after)))
    line_start = before.rfind("\n", 0, at) + 1
    column = at - line_start

    def cut(text: str) -> str:
        line_end = (text + "\n").index("\n", min(at + 1, len(text)))
        line = text[line_start:line_end]
        return _excerpt(line, max(0, column - 2 * _CONTEXT), column + 3 * _CONTEXT)

    return cut(before), cut(after)


def changed_words(before: str, after: str) -> tuple[str, str]:
    """Return the first few words that a renaming has changed, and what they have become."""
    pairs = zip(re.findall(r"\w+", before), re.findall(r"\w+", after), strict=False)
    changed = list(dict.fromkeys((old, new) for old, new in pairs if old != new))[:_MOST_WORDS]
    return ", ".join(old for old, _ in changed), ", ".join(new for _, new in changed)


def _levelled(text: str) -> str:
    return re.sub("\n(?![ \t])", ";", text.replace("'", '"'))


def _excerpt(text: str, start: int, stop: int) -> str:
    part = text[start:stop]
    if start > 0:
        part = f"…{part}"
    if stop < len(text):
        part = f"{part}…"
    return part
