"""This module lays a failure out for the page, with the parts and the order of the terminal."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from msgspec import Struct

from harness.judge.result import Failure
from harness.pages.answer_parts import Answer, Aside, Grids, Remark, answer_parts
from harness.pages.failure import marked
from harness.pages.grids import cell_label, differing, grid_heading
from harness.puzzle.difference import Difference, Grid
from harness.text import clip, every_blank_shown, plural, visible

Span = tuple[str, str]
"""A span is a piece of text, and the class that styles it."""

_LINES_SHOWN = 40
_COLUMNS_SHOWN = 80
_MOST_COLUMNS_OF_TEXT = 320
_MOST_GRID_SIDE = 64


class Excerpt(Struct, frozen=True, tag="excerpt"):
    label: str
    spans: list[Span]


class Sentence(Struct, frozen=True, tag="sentence"):
    text: str


class SideBySide(Struct, frozen=True, tag="side-by-side"):
    headings: tuple[str, str]
    rows: list[tuple[str, list[Span], list[Span]]]
    rest: str


class Picture(Struct, frozen=True):
    heading: str
    rows: list[list[tuple[str, bool]]]
    """A cell is a pair: its label, and whether it differs from the other picture's."""


class Pictures(Struct, frozen=True, tag="pictures"):
    pictures: list[Picture]
    note: str


Block = Excerpt | Sentence | SideBySide | Pictures


def blocks_of(
    failure: Failure, headings: tuple[str, str] | None = None, most_lines: int = _LINES_SHOWN
) -> list[Block]:
    cause: list[Block] = []
    if failure.message:
        cause.append(Sentence(visible(failure.message)))
    errors = standard_error(failure.error_lines(_LINES_SHOWN))
    answers = list(_answers(failure, headings, most_lines))
    if failure.crashed:  # A crash is the cause of whatever is missing.
        return [*cause, *errors, *_given(failure), *answers]
    return [*cause, *_given(failure), *answers, *errors]


def standard_error(lines: list[str], case: str | None = None) -> list[Block]:
    if not lines:
        return []
    label = "standard error"
    if case:
        label += f", on case {visible(clip(case))}"
    return [_as_printed(label, lines[-_LINES_SHOWN:])]


def _given(failure: Failure) -> Iterator[Block]:
    given = failure.given()
    if given is None:
        return
    if given.grid:
        yield _pictures({"input": given.grid})
    else:
        yield _excerpt(given.label, given.text)


def _answers(
    failure: Failure, headings: tuple[str, str] | None, most_lines: int
) -> Iterator[Block]:
    for part in answer_parts(failure, headings):
        match part:
            case Grids(grids):
                yield _pictures(grids)
            case Difference():
                yield _side_by_side(part, most_lines)
            case Answer(label, text):
                yield _excerpt(label, text)
            case Remark(text):
                yield Sentence(text)
            case Aside(label, text):
                yield _as_printed(label, text.split("\n"))


def _as_printed(label: str, lines: list[str]) -> Excerpt:
    shown = (every_blank_shown(clip(line, _MOST_COLUMNS_OF_TEXT)) for line in lines)
    return Excerpt(label, [("\n".join(shown), "")])


def _excerpt(label: str, text: str) -> Excerpt:
    """Show the start of a text, with its blanks made visible."""
    if not text:
        return Excerpt(label, [("(empty)", "faint")])
    lines = text.split("\n")
    spans: list[Span] = []
    for line in lines[:_LINES_SHOWN]:
        spans += [*_spans(marked(line, 0, _MOST_COLUMNS_OF_TEXT)), ("\n", "")]
    if len(lines) > _LINES_SHOWN:
        spans.append((f"… {plural(len(lines) - _LINES_SHOWN, 'more line')}", "faint"))
    return Excerpt(label, spans)


def _side_by_side(difference: Difference, most_lines: int) -> SideBySide:
    lines, start, more = difference.window(most_lines, _COLUMNS_SHOWN)
    rows: list[tuple[str, list[Span], list[Span]]] = []
    for label, wanted, got in lines:
        if difference.is_paired:
            left = _spans(marked(wanted, start, _COLUMNS_SHOWN, got), "wanted")
            right = _spans(marked(got, start, _COLUMNS_SHOWN, wanted), "unwanted")
        else:
            left = _spans(marked(wanted, 0, _COLUMNS_SHOWN))
            right = _spans(marked(got, 0, _COLUMNS_SHOWN))
        if not (difference.actual or rows):
            right = [("(nothing)", "faint")]
        rows.append((label, left, right))
    rest = ""
    if more:
        rest = f"… {plural(more, 'more line')}"
    return SideBySide(difference.headings, rows, rest)


def _spans(signs: Iterable[tuple[str, str]], differs: str = "") -> list[Span]:
    """Join neighbouring signs of one kind. `differs` is the class for those that differ."""
    classes = {"differs": differs, "quiet": "faint", "plain": ""}
    runs = groupby(signs, key=lambda each: each[1])
    return [("".join(sign for sign, _ in run), classes[kind]) for kind, run in runs]


def _pictures(grids: dict[str, Grid]) -> Pictures:
    wrong: set[tuple[int, int]] = set()
    notes = []
    if len(grids) == 2:
        wrong = differing(*grids.values())
    if wrong:
        notes.append(f"{plural(len(wrong), 'cell differs', 'cells differ')}, framed.")
    top, left = (max(0, at + 1 - _MOST_GRID_SIDE) for at in min(wrong, default=(0, 0)))
    pictures = []
    for name, grid in grids.items():
        rows = []
        for y, row in enumerate(grid[top : top + _MOST_GRID_SIDE], top):
            cells = enumerate(row[left : left + _MOST_GRID_SIDE], left)
            rows.append([(cell_label(cell), (y, x) in wrong) for x, cell in cells])
        pictures.append(Picture(grid_heading(name, grid), rows))
    if any(max(len(grid), *map(len, grid)) > _MOST_GRID_SIDE for grid in grids.values()):
        notes.append(f"At most {_MOST_GRID_SIDE} rows and columns are shown, from {top}, {left}.")
    return Pictures(pictures, " ".join(notes))
