"""A failure as Markdown: bounded, visible, and obeyed by nothing."""

from collections.abc import Iterable, Iterator

from harness.judge.result import Failure
from harness.pages import markdown as md
from harness.puzzle.difference import Line
from harness.text import RUNNER_COMMAND, clip, plural, visible

_LINES_SHOWN = 8
_COLUMNS_SHOWN = 90
_SIGNS = str.maketrans({" ": "·", "\t": "→", "·": "<U+00B7>", "→": "<U+2192>", "\n": None})


def failure_block(failure: Failure) -> str:
    """The input, and both answers with the lines that differ marked. Empty if nothing ran."""
    block = "\n".join(_lines(failure)).replace(RUNNER_COMMAND, "##<U+005B>")
    return md.code_block(block, "text") if block else ""


def _lines(failure: Failure) -> Iterator[str]:
    if given := failure.given():
        text = given.text.replace("],[", "],\n[") if given.grid else given.text
        yield from _quoted(given.label, text.translate(_SIGNS | {10: "\n"}).split("\n"))
    errors = _quoted("standard error", failure.error_lines(_LINES_SHOWN))
    if failure.crashed:
        yield from errors
    if difference := failure.difference():
        lines, start, more = difference.window(_LINES_SHOWN, _COLUMNS_SHOWN)
        for side, heading in enumerate(difference.headings):
            yield heading
            yield from list(_side(lines, side, start)) or ["      │ (nothing)"]
            yield from _rest(more)
    elif failure.actual:
        yield from _quoted("actual", failure.actual.removesuffix("\n").split("\n"))
    elif failure.returned:
        yield from _quoted("expected", (failure.expected or "").splitlines())
    yield from _quoted("returned", failure.returned.splitlines())
    yield from _quoted("printed", failure.printed.splitlines())
    yield from errors


def _side(lines: Iterable[Line], side: int, start: int) -> Iterator[str]:
    for label, *texts in lines:
        if texts[side]:
            part = "…" * bool(start) + clip(texts[side][start:], _COLUMNS_SHOWN)
            yield f"{label:>5} │ {visible(part.translate(_SIGNS))}"


def _quoted(heading: str, lines: list[str]) -> Iterator[str]:
    """The gutter keeps a line from starting as a workflow command does."""
    if lines:
        yield heading
        yield from (f"      │ {visible(clip(x, 2 * _COLUMNS_SHOWN))}" for x in lines[:_LINES_SHOWN])
        yield from _rest(len(lines[_LINES_SHOWN:]))


def _rest(more: int) -> list[str]:
    return [f"    … │ {plural(more, 'more line')}"] if more else []
