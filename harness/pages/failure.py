"""This module shows a failure as Markdown that is bounded, and that nothing obeys."""

from collections.abc import Iterable, Iterator

from harness.judge.result import Failure
from harness.pages import markdown as md
from harness.pages.workflow_log import disarmed
from harness.puzzle.difference import look_alike
from harness.text import clip, every_blank_shown, plural

_LINES_SHOWN = 8
_COLUMNS_SHOWN = 90
_BLANKS = {" ": "·", "\t": "→", "\n": "↵"}
_SIGNS = str.maketrans({" ": "·", "\t": "→", "·": "<U+00B7>", "→": "<U+2192>"})


def marked(
    line: str, start: int, width: int, other: str | None = None
) -> Iterator[tuple[str, str]]:
    """Yield the sign for each character in a part of a line, and the kind of that sign.

    The kind is `differs` where the `other` line has something else, `quiet` for a blank or an
    ellipsis, and otherwise `plain`.
    """
    if start and line:
        yield "…", "quiet"
    if other is None:
        other = line
    for column, char in enumerate(line[start : start + width], start):
        facing = other[column : column + 1]
        if facing != char:
            yield _sign(char, facing), "differs"
        elif char in _BLANKS:
            yield _sign(char, facing), "quiet"
        else:
            yield _sign(char, facing), "plain"
    if len(line) > start + width:
        yield "…", "quiet"


def _sign(char: str, facing: str) -> str:
    """Spell out a character that looks like a blank's sign, or like the one that faces it."""
    is_disguised = facing not in ("", char) and not char.isascii() and look_alike(char, facing)
    if is_disguised or char in _BLANKS.values():
        return f"<U+{ord(char):04X}>"
    return _BLANKS.get(char) or every_blank_shown(char)


def failure_block(failure: Failure) -> str:
    """Show the input and both answers, with the lines that differ marked. Nothing may have run."""
    block = "\n".join(_lines(failure))
    if not block:
        return ""
    return md.code_block(disarmed(block), "text")


def _lines(failure: Failure) -> Iterator[str]:
    if given := failure.given():
        text = given.text
        if given.grid:
            text = text.replace("],[", "],\n[")
        yield from _quoted(given.label, text.translate(_SIGNS).split("\n"))
    errors = _quoted("standard error", failure.error_lines(_LINES_SHOWN))
    if failure.crashed:  # The cause comes first.
        yield from errors
        yield from _answers(failure)
    else:
        yield from _answers(failure)
        yield from errors


def _answers(failure: Failure) -> Iterator[str]:
    if difference := failure.difference():
        lines, start, more = difference.window(_LINES_SHOWN, _COLUMNS_SHOWN)
        expected = [(label, wanted) for label, wanted, _ in lines if wanted]
        actual = [(label, got) for label, _, got in lines if got]
        for heading, side in zip(difference.headings, (expected, actual), strict=True):
            yield heading
            if not side:
                yield "      │ (nothing)"
            yield from _numbered(side, start)
            yield from _rest(more)
    elif failure.actual:
        yield from _quoted("actual", failure.actual.removesuffix("\n").split("\n"))
    elif failure.returned:
        yield from _quoted("expected", (failure.expected or "").splitlines())
    yield from _quoted("returned", failure.returned.splitlines())
    yield from _quoted("printed", failure.printed.splitlines())


def _numbered(lines: Iterable[tuple[str, str]], start: int) -> Iterator[str]:
    for label, text in lines:
        part = clip(text[start:], _COLUMNS_SHOWN).replace("\n", "")
        if start:
            part = f"…{part}"
        yield f"{label:>5} │ {every_blank_shown(part.translate(_SIGNS))}"


def _quoted(heading: str, lines: list[str]) -> Iterator[str]:
    if not lines:
        return
    yield heading
    for line in lines[:_LINES_SHOWN]:
        yield f"      │ {every_blank_shown(clip(line, 2 * _COLUMNS_SHOWN))}"
    yield from _rest(len(lines) - _LINES_SHOWN)


def _rest(more: int) -> Iterator[str]:
    if more > 0:
        yield f"    … │ {plural(more, 'more line')}"
