"""This module shows why an entry failed, and leaves nothing invisible."""

from collections.abc import Iterator
from typing import NamedTuple

from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.padding import Padding
from rich.segment import Segment
from rich.table import Table
from rich.text import Text

from harness.cli.console import out
from harness.cli.grid_view import draw_grids
from harness.judge.result import Failure
from harness.pages.answer_parts import Answer, Aside, Grids, Remark, answer_parts
from harness.pages.failure import marked
from harness.puzzle.difference import Difference, Grid
from harness.text import clip, every_blank_shown, plural, visible

_MOST_COLUMNS = 80
_MOST_MESSAGE = 2000
_MOST_ERROR_COLUMNS = 300
_EXCERPT_LINES = 32
_INDENT = 2


class Room(NamedTuple):
    """A room gives the most lines that each part of a failure may take."""

    input: int = _EXCERPT_LINES
    answer: int = 12
    grid: int = 40
    errors: int = 12


FULL_ROOM = Room()


def failure_view(
    failure: Failure, headings: tuple[str, str] | None = None, room: Room = FULL_ROOM
) -> RenderableType:
    parts = _parts(failure, headings, room)
    return _Trimmed(Padding(Group(*parts), (0, 0, 0, _INDENT), expand=False))


def printed_view(label: str, lines: list[str]) -> RenderableType:
    """Show lines that an entry printed beside its answer, indented as a fact is."""
    return _Trimmed(Padding(_printed(label, lines), (0, 0, 0, _INDENT), expand=False))


class _Trimmed:
    """This drops the spaces that rich leaves at the ends of lines, which would be pasted along."""

    def __init__(self, body: RenderableType) -> None:
        self._body = body

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Segment]:
        for line in console.render_lines(self._body, options.reset_height(), pad=False):
            while line and not line[-1].text.strip():
                line.pop()
            if line:
                line[-1] = Segment(line[-1].text.rstrip(), line[-1].style)
            yield from line
            yield Segment.line()


def _parts(
    failure: Failure, headings: tuple[str, str] | None, room: Room
) -> Iterator[RenderableType]:
    if failure.case is not None:
        yield Text.assemble(("case   ", "dim"), visible(clip(failure.case, 2 * _MOST_COLUMNS)))
    given = failure.given()
    if given and room.input and given.grid:
        yield Group("", _grids({"input": given.grid}, min(room.grid, 2 * room.input)))
    elif given and room.input:
        yield labelled(given.label, excerpt(given.text, room.input))
    message = Text(visible(clip(failure.message, _MOST_MESSAGE)), "bold")
    for section in _sections(failure, message, list(_answers(failure, headings, room)), room):
        if failure.input is not None or section is not message:
            yield Text()
        yield section


def _sections(
    failure: Failure, message: Text, answers: list[RenderableType], room: Room
) -> Iterator[RenderableType]:
    """Yield the cause first. A crash is the cause of what is missing in the answer."""
    if answers and not failure.crashed:
        yield Group(*answers)
    if failure.message:
        yield message
    if errors := failure.error_lines(room.errors):
        yield _printed("stderr", errors)
    if answers and failure.crashed:
        yield Group(*answers)


def _printed(label: str, lines: list[str]) -> Table:
    shown = (every_blank_shown(clip(line, _MOST_ERROR_COLUMNS)) for line in lines)
    return labelled(label, Text("\n".join(shown), "dim"))


def _answers(
    failure: Failure, headings: tuple[str, str] | None, room: Room
) -> Iterator[RenderableType]:
    for part in answer_parts(failure, headings):
        match part:
            case Grids(grids):
                yield _grids(grids, room.grid)
            case Difference():
                yield _side_by_side(part, room.answer)
            case Answer(label, text):
                yield labelled(label, excerpt(text, room.grid))
            case Remark(text):
                yield Text(text, "dim")
            case Aside(label, text):
                if failure.actual:
                    yield Text()
                yield labelled(label, Text(every_blank_shown(text, keep="\n")))


def _grids(grids: dict[str, Grid], most_rows: int) -> Text:
    colours = out.color_system
    if out.no_color:
        colours = None
    return draw_grids(grids, out.width - _INDENT, colours, most_rows)


def labelled(label: str, body: RenderableType) -> Table:
    grid = Table.grid(padding=(0, 1))
    grid.add_column(style="dim", min_width=6, no_wrap=True)
    grid.add_column(overflow="fold")
    grid.add_row(label, body)
    return grid


def excerpt(text: str, most_lines: int = _EXCERPT_LINES) -> Text:
    """Show the start of a text, with its spaces made visible."""
    if not text:
        return Text("(empty)", "dim")
    lines, most_lines = text.split("\n"), min(most_lines, _EXCERPT_LINES)
    shown = [_window(line, 0, 4 * _MOST_COLUMNS) for line in lines[:most_lines]]
    if len(lines) > most_lines:
        shown.append(Text(f"… {plural(len(lines) - most_lines, 'more line')}", "dim"))
    return Text("\n").join(shown)


def _side_by_side(difference: Difference, most_lines: int) -> Table:
    width = max(8, min(_MOST_COLUMNS, (out.width - 16) // 2))
    lines, start, more = difference.window(most_lines, width)
    grid = Table(box=None, header_style="dim", padding=(0, 2, 0, 0))
    grid.add_column(justify="right", style="dim", no_wrap=True)
    for heading in difference.headings:
        grid.add_column(heading, overflow="fold")
    for index, (label, wanted, got) in enumerate(lines):
        if not difference.is_paired:
            grid.add_row(label, _window(wanted, 0, width), _window(got, 0, width))
            continue
        right = _window(got, start, width, wanted, "bold reverse red")
        if index == 0 and not difference.actual:
            right = Text("(nothing)", "dim")
        grid.add_row(label, _window(wanted, start, width, got, "bold green"), right)
    if more:
        grid.add_row("…", Text(plural(more, "more line"), "dim"))
    return grid


def _window(line: str, start: int, width: int, other: str | None = None, style: str = "") -> Text:
    """Show a part of a line. What differs from the `other` line gets the style."""
    styles = {"differs": style, "quiet": "dim", "plain": ""}
    return Text.assemble(
        *((sign, styles[kind]) for sign, kind in marked(line, start, width, other))
    )
