"""How a record fell, as an SVG image: one bar for each holder, oldest first."""

from collections.abc import Iterator, Sequence
from html import escape
from unicodedata import east_asian_width

from harness.board.history import Record
from harness.pages.layout import MARK
from harness.pages.markdown import clip
from harness.text import plural, visible

# An image is told the system's theme, which need not be GitHub's. These read well on both.
_INK, _BEATEN, _STANDING = "#737d89", "#6ea0e6", "#2a9147"
_FONT = "-apple-system, 'Segoe UI', Helvetica, Arial, sans-serif"
_MOST_ROWS = 16
_MOST_NAME = 24
_ROW, _LONGEST_BAR, _LETTER, _SCORE_ROOM = 22, 420, 8, 110


def chart(records: Sequence[Record], par: int | None) -> str:
    """Of a long run of records, the first and the latest are drawn."""
    hidden = len(records) - _MOST_ROWS + 1 if len(records) > _MOST_ROWS else 0
    drawn = [0, *range(1 + hidden, len(records))]
    names = {index: visible(clip(records[index].golfer, _MOST_NAME)) for index in drawn}
    left = 16 + _LETTER * max(map(_width, names.values()))
    scale = _LONGEST_BAR / max(records[0].score, par or 0, 1)
    scores_at = left + _LONGEST_BAR + 10
    shapes = [_text(left, 0, "How the record fell", 'font-weight="600"')]
    row = 0
    for index in drawn:
        row += 1
        score, is_last = records[index].score, index == len(records) - 1
        style = f'fill="{_STANDING}" font-weight="600"' if is_last else ""
        fall = f" (−{records[index - 1].score - score})" if index else ""
        shapes += [
            _text(left - 8, row, names[index], f'text-anchor="end" {style}'),
            f'<rect x="{left}" y="{row * _ROW + 4}" width="{max(1, round(score * scale))}"'
            f' height="14" rx="2" fill="{_STANDING if is_last else _BEATEN}"/>',
            _text(scores_at, row, f"{score}{fall}", style),
        ]
        if hidden and not index:
            row += 1
            shapes.append(_text(left, row, f"… {plural(hidden, 'more record')} …"))
    if par is not None:
        row += 1
        shapes += _par_line(left + round(par * scale), row, par)
    width, height = scores_at + _SCORE_ROOM, (row + 1) * _ROW
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' viewBox="0 0 {width} {height}" font-family="{_FONT}" font-size="13" fill="{_INK}">'
    )
    return "\n".join([MARK, opening, *shapes, "</svg>\n"])


def _par_line(x: int, row: int, par: int) -> Iterator[str]:
    yield f'<path d="M{x} {_ROW}V{row * _ROW + 2}" stroke="{_INK}" stroke-dasharray="3"/>'
    yield _text(x, row, f"par {par}", 'text-anchor="middle"')


def _text(x: int, row: int, words: str, style: str = "") -> str:
    attributes = f'x="{x}" y="{row * _ROW + 15}" {style}'.strip()
    return f"<text {attributes}>{escape(words)}</text>"


def _width(name: str) -> int:
    """In letters, on the generous side, since the reader's font is unknown."""
    return len(name) + sum(c.isupper() or c in "mw" or east_asian_width(c) == "W" for c in name)
