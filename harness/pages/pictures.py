"""This module draws the board's SVG images: the scorecard, and how a record fell."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from html import escape

from harness.board.board import Board, Position
from harness.board.history import Record
from harness.board.ranking import Standing
from harness.pages import MARK
from harness.text import clip, plural, visible

# Some browsers tell an image the system's theme and not GitHub's, so it brings its own ground.
_STYLE = """\
svg{font:13px -apple-system,'Segoe UI',Helvetica,Arial,sans-serif;fill:var(--ink)}
:root{--ink:#1f2328;--dim:#59636e;--ground:#fff;--line:#d1d9e0;--plain:#eaeef2;\
--beaten:#9cc3f5;--record:#1a7f37}
@media(prefers-color-scheme:dark){:root{--ink:#f0f6fc;--dim:#9198a1;--ground:#0d1117;\
--line:#3d444d;--plain:#212830;--beaten:#2f5d9e;--record:#3fb950}}
.ground{fill:var(--ground);stroke:var(--line)}.dim{fill:var(--dim)}.bold{font-weight:600}
.end{text-anchor:end}.mid{text-anchor:middle}.rule{stroke:var(--line)}
.beaten{fill:var(--beaten)}.record{fill:var(--record)}.par{stroke:var(--dim);stroke-dasharray:3}
.gold{fill:#f5c842}.silver{fill:#b8c4d1}.bronze{fill:#e3a173}.played{fill:var(--plain)}
.unplayed{fill:none;stroke:var(--line);stroke-dasharray:2}.medal{fill:#1f2328}.narrow{display:none}"""

_ROW = 26
_MARGIN = 12
_PHONE = 326
"""GitHub leaves an image this many pixels on a screen of 390."""

_NARROW = 0.9
"""Below this share of its full width, the scorecard takes smaller type."""

_FIRST_WIDE = "\u2e80"
_MEDALS = {1: "gold", 2: "silver", 3: "bronze"}
_INKS = {"played": "", "unplayed": "dim"}
_MOST_COLUMNS = 18
_MOST_GOLFERS = 30
_MOST_RECORDS = 12


def _image(width: str, height: int, shapes: Iterable[str], style: str = "") -> str:
    box = ""
    if not width.endswith("%"):
        box = f' viewBox="0 0 {width} {height}"'
    return "\n".join(
        [
            MARK,
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"{box}>',
            f"<style>{_STYLE}{style}</style>",
            '<rect class="ground" width="100%" height="100%" rx="6"/>',
            *shapes,
            "</svg>\n",
        ]
    )


def _text(x: object, top: int, words: object, kind: str = "") -> str:
    return f'<text x="{x}" y="{top + 17}" class="{kind}">{escape(visible(str(words)))}</text>'


def _fitted(words: str, letters: int) -> str:
    """Cut words to about the width of so many small letters, since the reader's font is unknown."""
    words = clip(visible(words), max(letters, 4))
    while _width(words) > max(letters, 4) + 1:
        words = clip(words, len(words) - 1)
    return words


def _width(words: str) -> float:
    return sum(map(_letter_width, words))


def _letter_width(char: str) -> float:
    if char >= _FIRST_WIDE:
        return 2
    if char.isupper() or char in "mw":
        return 1.5
    return 1


class Scorecard:
    """A scorecard has a row for each golfer, and a column for each ranking that earns points.

    Its columns are in per cent, so it fills any width at one size of type. With too many to tell
    apart, a golfer's row is sorted into medals, played and not played.
    """

    def __init__(self, board: Board) -> None:
        self._board, self._rankings = board, board.scoring
        columns = len(self._rankings)
        self._is_sorted = columns > _MOST_COLUMNS
        # The image is at most `width` pixels wide, and its first `_left` per cent hold the names.
        if self._is_sorted:
            self.width, self._left = 680, 48
        elif columns < 5:
            self.width, self._left = 320 + 36 * columns, 56
        elif columns < 13:
            self.width, self._left = 320 + 36 * columns, 42
        else:
            self.width, self._left = min(880, 320 + 36 * columns), 32
        self._pitch = (98.5 - self._left) / max(1, columns)
        self._digits = len(str(max((each.record or 0 for each in self._rankings), default=0)))

    def image(self) -> str:
        titles = []
        if not self._is_sorted:
            titles = [_fitted(self._board.title(ranking), 16) for ranking in self._rankings]
        top = max(4, round(5.4 * max(map(_width, titles), default=0)) - 2)
        shapes = list(self._heading(titles, top))
        top += _ROW + 4
        if titles and any(ranking.par is not None for ranking in self._rankings):
            shapes += self._pars(top)
            top += _ROW
        for standing in self._board.standings[:_MOST_GOLFERS]:
            shapes += self._golfer(standing, top)
            shapes += self._chips(self._board.card(standing.golfer), top)
            top += _ROW
        rest = len(self._board.standings) - _MOST_GOLFERS
        if rest > 0:
            shapes.append(_text("9%", top, f"and {rest:,} more", "dim"))
            top += _ROW
        return _image("100%", top + 8, shapes, self._when_narrow())

    def _pars(self, top: int) -> Iterator[str]:
        yield _text(f"{self._left - 2}%", top, "Par", "dim end")
        for index, ranking in enumerate(self._rankings):
            if ranking.par is not None:
                yield self._number(index, 1, top, ranking.par, "dim")

    def _golfer(self, standing: Standing, top: int) -> Iterator[str]:
        """Yield the place, the points, and the name as it fits a wide and a narrow screen."""
        weight, points = "", f"{standing.points:,}"
        if standing.rank == 1:
            weight = "bold"
        yield _text("7%", top, self._board.place_text(standing), "dim end")
        for screen, width in ("wide", self.width * _NARROW), ("narrow", _PHONE * 1.15):
            letters = round((self._left - 11) * width / 750) - len(points)
            yield _text("9%", top, _fitted(standing.golfer, letters), f"{screen} {weight}")
        yield _text(f"{self._left - 2}%", top, points, f"end {weight}")

    def _heading(self, titles: Sequence[str], top: int) -> Iterator[str]:
        yield _text("9%", top, "Golfer", "dim")
        yield _text(f"{self._left - 2}%", top, "Points", "dim end")
        if self._is_sorted:
            yield _text("98%", top, plural(len(self._rankings), "puzzle"), "dim end")
        for index, title in enumerate(titles):
            yield (
                f'<svg x="{self._x(index + 0.6)}" y="{top + 16}" overflow="visible"><text'
                f' class="dim end" transform="rotate(55)" x="2" y="1">{escape(title)}</text></svg>'
            )
        yield f'<line class="rule" x2="100%" y1="{top + _ROW}.5" y2="{top + _ROW}.5"/>'

    def _chips(self, card: Sequence[Position | None], top: int) -> Iterator[str]:
        start = 0
        for kind, span, number in self._spans(card):
            gap = min(0.3, span * self._pitch / 3)
            yield (
                f'<rect class="{kind}" x="{self._x(start)}" y="{top + 2}"'
                f' width="{span * self._pitch - gap:.2f}%" height="{_ROW - 4}" rx="3"/>'
            )
            if number is not None:
                yield self._number(start, span, top, number, _INKS.get(kind, "medal"))
            start += span

    def _spans(self, card: Sequence[Position | None]) -> Iterator[tuple[str, int, int | None]]:
        """Yield each chip's kind, its width in columns, and the number on it."""
        if self._is_sorted:
            counts = Counter(map(_kind, card))
            for kind in *_MEDALS.values(), "played", "unplayed":
                if counts[kind]:
                    yield kind, counts[kind], counts[kind]
            return
        for position in card:
            if position:
                yield _kind(position), 1, position.score
            else:
                yield _kind(position), 1, None

    def _number(self, start: int, span: int, top: int, number: int, ink: str) -> str:
        """Draw a number, which is left out at the widths where it does not fit."""
        digits = len(str(number))
        if not self._is_sorted:
            digits = max(digits, self._digits)
        room = span * self._pitch / 100 / digits
        if room * self.width < 7 + 4 / digits:
            return ""
        if room * _PHONE > 6.5:
            size = ""
        elif room * _PHONE > 4.9:
            size = "tiny"
        else:
            size = "wide"
        return _text(
            self._x(start + span / 2 - 0.15 / self._pitch), top, number, f"n mid {ink} {size}"
        )

    def _x(self, columns: float) -> str:
        return f"{self._left + columns * self._pitch:.2f}%"

    def _when_narrow(self) -> str:
        return (
            f"\n.n{{font-size:12px}}@media(max-width:{round(self.width * _NARROW)}px)"
            "{svg{font-size:11px}.n{font-size:10px;letter-spacing:-.3px}.tiny{font-size:8px}"
            ".wide{display:none}.narrow{display:inline}}"
        )


def _kind(position: Position | None) -> str:
    if position is None:
        return "unplayed"
    return _MEDALS.get(position.place, "played")


def chart(records: Sequence[Record], par: int | None) -> str:
    """Draw a bar for each record, oldest first. A long run keeps its first and its latest."""
    hidden = 0
    if len(records) > _MOST_RECORDS:
        hidden = len(records) - _MOST_RECORDS + 1
    drawn = [0, *range(1 + hidden, len(records))]
    names = {index: _fitted(records[index].golfer, 14) for index in drawn}
    width = 380
    left = 2 * _MARGIN + round(7 * max(map(_width, names.values())))
    scale = (width - left - 100) / max(records[0].score, par or 0, 1)
    shapes, top = [_text(_MARGIN, 6, "How the record fell", "bold")], 6
    for index in drawn:
        top += _ROW - 4
        score, bar, ink, fall = records[index].score, "beaten", "", ""
        if index == len(records) - 1:
            bar, ink = "record", "record bold"
        if index > 0:
            fall = f"−{records[index - 1].score - score}"
        shapes += [
            _text(_MARGIN, top + 2, names[index], ink),
            f'<rect class="{bar}" x="{left}" y="{top + 7}" width="{max(1, round(score * scale))}"'
            ' height="15" rx="3"/>',
            _text(width - 56, top + 2, score, f"end {ink}"),
            _text(width - _MARGIN, top + 2, fall, "end dim"),
        ]
        if hidden and index == 0:
            top += _ROW - 4
            shapes.append(_text(left, top + 2, f"… {plural(hidden, 'more record')} …", "dim"))
    if par is not None:
        top += _ROW - 4
        x = left + round(par * scale)
        shapes += [f'<path class="par" d="M{x}.5 32V{top + 6}"/>']
        shapes += [_text(x, top + 2, f"par {par}", "mid dim")]
    return _image(str(width), top + _ROW + 6, shapes)
