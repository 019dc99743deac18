"""Showing why an entry failed, with nothing left invisible."""

from collections.abc import Iterator

from msgspec.structs import replace
from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.padding import Padding
from rich.segment import Segment
from rich.table import Table
from rich.text import Text

from harness.cli.console import out
from harness.cli.grid_view import draw_grids
from harness.judge.result import ACTUAL_KEPT, Failure
from harness.puzzle.difference import Difference, Grid, look_alike
from harness.text import plural, visible

_LINES_SHOWN = 12
_INPUT_LINES_SHOWN = 32
_MOST_COLUMNS = 80
_INDENT = 2
_SIGNS = {" ": "·", "\t": "→", "\n": "↵"}


def failure_view(
    failure: Failure, headings: tuple[str, str] | None = None, most_lines: int = _LINES_SHOWN
) -> RenderableType:
    parts = _parts(failure, headings, most_lines)
    return _Trimmed(Padding(Group(*parts), (0, 0, 0, _INDENT), expand=False))


class _Trimmed:
    """Without the spaces that rich leaves at the ends of lines, which would be pasted along."""

    def __init__(self, body: RenderableType) -> None:
        self._body = body

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Segment]:
        for line in console.render_lines(self._body, options.reset_height(), pad=False):
            while line and not line[-1].text.strip():
                line.pop()
            yield from [*line[:-1], *(Segment(end.text.rstrip(), end.style) for end in line[-1:])]
            yield Segment.line()


def _parts(
    failure: Failure, headings: tuple[str, str] | None, most_lines: int
) -> Iterator[RenderableType]:
    if failure.case is not None:
        yield Text.assemble(("case   ", "dim"), visible(failure.case))
    if given := failure.given():
        grid = given.grid
        yield Group("", _grids(input=grid)) if grid else labelled(given.label, excerpt(given.text))
    answers = Group(*_answers(failure, headings, most_lines))
    errors = "\n".join(visible(line)[:300] for line in failure.error_lines(_LINES_SHOWN))
    sections = [
        Text(visible(failure.message), "bold") if failure.message else None,
        labelled("stderr", Text(errors, "dim")) if errors else None,
    ]
    # The cause comes first, and a crash is the cause of what is missing.
    for section in [*sections, answers] if failure.crashed else [answers, *sections]:
        if section and (section is not answers or answers.renderables):
            yield from [Text()] * (failure.input is not None or section is not sections[0])
            yield section


def _answers(
    failure: Failure, headings: tuple[str, str] | None, most_lines: int
) -> Iterator[RenderableType]:
    difference, actual = failure.difference(), failure.actual or ""
    if difference and difference.grids:
        wanted, got = difference.grids
        yield _grids(expected=wanted, actual=got) if got else _grids(expected=wanted)
        if not got:
            yield labelled("actual", excerpt(actual))
    elif difference and (difference.expected or difference.actual or not actual):
        is_usual = headings and difference.headings == ("expected", "actual")
        yield _side_by_side(
            replace(difference, headings=headings) if is_usual else difference, most_lines
        )
    elif failure.is_cut and (failure.expected or "").startswith(actual):
        yield Text(f"Only the first {ACTUAL_KEPT:,} characters are kept; those are right.", "dim")
    elif actual:
        yield labelled(failure.answer_label, excerpt(actual.removesuffix("\n")))
    elif failure.returned and failure.expected:
        yield labelled("expected", excerpt(failure.expected))
    for label, text in ("returned", failure.returned), ("printed", failure.printed):
        if text:
            yield from [Text()] * bool(actual)
            yield labelled(label, Text(visible(text.removesuffix("\n"), keep="\n")))


def _grids(**grids: Grid) -> Text:
    return draw_grids(grids, out.width - _INDENT, None if out.no_color else out.color_system)


def labelled(label: str, body: RenderableType) -> Table:
    grid = Table.grid(padding=(0, 1))
    grid.add_column(style="dim", min_width=6, no_wrap=True)
    grid.add_column(overflow="fold")
    grid.add_row(label, body)
    return grid


def excerpt(text: str) -> Text:
    """The start of a text, with its spaces shown."""
    lines = text.split("\n")
    shown = [_window(line, 0, 4 * _MOST_COLUMNS) for line in lines[:_INPUT_LINES_SHOWN]]
    if more := len(lines[_INPUT_LINES_SHOWN:]):
        shown.append(Text(f"… {plural(more, 'more line')}", "dim"))
    return Text("\n").join(shown) if text else Text("(empty)", "dim")


def _side_by_side(difference: Difference, most_lines: int) -> Table:
    width = max(8, min(_MOST_COLUMNS, (out.width - 16) // 2))
    lines, start, more = difference.window(most_lines, width)
    grid = Table(box=None, header_style="dim", padding=(0, 2, 0, 0))
    grid.add_column(justify="right", style="dim", no_wrap=True)
    for heading in difference.headings:
        grid.add_column(heading, overflow="fold")
    for at, (label, wanted, got) in enumerate(lines):
        if not difference.is_paired:
            cells = [_window(wanted, 0, width), _window(got, 0, width)]
        elif difference.actual or at:
            cells = [
                _window(wanted, start, width, got, "bold green"),
                _window(got, start, width, wanted, "bold reverse red"),
            ]
        else:
            cells = [_window(wanted, start, width, got, "bold green"), Text("(nothing)", "dim")]
        grid.add_row(label, *cells)
    if more:
        grid.add_row("…", Text(plural(more, "more line"), "dim"))
    return grid


def _window(line: str, start: int, width: int, other: str | None = None, style: str = "") -> Text:
    """Part of a line. What differs from the `other` line gets the style."""
    shown = Text()
    if start and line:
        shown.append("…", "dim")
    for column, char in enumerate(line[start : start + width], start):
        facing = char if other is None else other[column : column + 1]
        sign = _SIGNS.get(char) or visible(char)
        if char in _SIGNS.values() or (
            facing and facing != char and not char.isascii() and look_alike(char, facing)
        ):
            sign = f"<U+{ord(char):04X}>"
        shown.append(sign, style if facing != char else "dim" if char in _SIGNS else "")
    if line[start + width :]:
        shown.append("…", "dim")
    return shown
