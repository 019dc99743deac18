"""The ranking in a terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.segment import Segment, Segments
from rich.style import Style
from rich.text import Text

from harness.board.board import Board, Position, Ranking
from harness.board.ranking import Row, Standing
from harness.cli.console import out, verdict_text
from harness.entry.round import RoundStanding
from harness.text import plural, visible

_SUMMARY_ROWS = 10
_WIDEST_GAPS = 3
_LAST_SCORES = 4
_MOST_HOLES = 10
_MEDAL_STYLES = {1: "black on gold1", 2: "black on grey74", 3: "black on light_salmon3"}

_Line = tuple[str, Sequence[str | Text]]
"""A row's style, and its cells. The last cell of a short row runs on to the right."""


def show_board(board: Board) -> None:
    if not board.rows:
        out.print("No entries yet. Add one as solutions/<puzzle>/<your name>.py")
    elif board.is_large and board.puzzles[1:]:
        _show_summary(board)
    else:
        for ranking in board.rankings:
            is_on_card = _has_card(board) and ranking.language.name in board.config.standings
            if ranking.rows or is_on_card:
                _show_ranking(board, ranking)
        _show_unranked([*board.failing, *board.skipped])
        _show_standings(board, board.standings)
    shown = {puzzle.name for puzzle in board.puzzles}
    for each in board.rounds:
        if each.is_open and shown.issuperset(each.puzzles):
            sealed = sum(row.entry.puzzle in each.puzzles for row in board.unopened)
            title = f"Round {each.name}, open"
            title += f" until {each.deadline_text}" if each.deadline else ""
            title += f": {plural(sealed, 'entry is', 'entries are')} sealed" * bool(sealed)
            out.print()
            show_round(title, board.standings_of(each))


def show_round(title: str, standings: Sequence[RoundStanding]) -> None:
    rows: list[_Line] = [
        ("bold" * (s.rank == 1), [str(s.rank), s.golfer, str(s.points), str(s.solved)])
        for s in standings
    ]
    _show_table(title, [">#", "golfer", ">points", ">solved"], rows)


def _show_summary(board: Board) -> None:
    verdicts = Counter(row.result.verdict for row in board.rows).most_common()
    out.print(
        f"{plural(len(board.puzzles), 'puzzle')}, {plural(len(board.rows), 'entry')}:",
        Text(", ").join(Text(f"{count:,} ") + verdict_text(verdict) for verdict, count in verdicts),
    )
    out.print("`golf score PUZZLE` shows one puzzle's ranking.\n", style="dim")
    _show_unranked([*board.failing, *board.skipped], _SUMMARY_ROWS)
    rows: list[_Line] = []
    for each in board.standings[:_SUMMARY_ROWS]:
        if gaps := board.gaps(each.golfer):
            widest = (f"{board.title(gap.ranking)} +{gap.behind}" for gap in gaps[:_WIDEST_GAPS])
            rows.append(("", [each.golfer, str(sum(g.behind for g in gaps)), ", ".join(widest)]))
    if rows:
        _show_table("Bytes to gain", ["golfer", ">behind", "most of all in"], rows)
        out.print()
    _show_standings(board, board.standings[:_SUMMARY_ROWS])
    _show_rest(len(board.standings) - _SUMMARY_ROWS)


def _show_ranking(board: Board, ranking: Ranking) -> None:
    rows = [line for position in ranking.positions.values() for line in _golfer_lines(position)]
    hole = next((f"{n}. " for n, each in enumerate(board.holes, 1) if each is ranking), "")
    par = "" if ranking.par is None else f", par {ranking.par}"
    title = f"{hole * _has_card(board)}{ranking.puzzle.title}, {ranking.language.title}{par}"
    is_sealed = any(row.entry.puzzle == ranking.puzzle.name for row in board.unopened)
    title += (": its entries are sealed" if is_sealed else ": no entry yet") * (not rows)
    _show_table(title, [">#", "entry", f">{ranking.noun}s", ">behind", "form", "earlier", ""], rows)
    out.print()


def _golfer_lines(position: Position) -> Iterator[_Line]:
    """Their best entry, then the others indented. A copy's note has a line of its own."""
    for row in position.row, *position.others:
        score, rest = str(row.score), [row.form, _earlier(row.history)]
        if row is position.row:
            behind = f"+{position.behind}" if position.behind else ""
            cells = [position.place_text, row.file_name, score, behind, *rest, position.tie]
            yield "bold" * (position.place == 1), cells
        else:
            yield "dim", ["", f"  {row.file_name}", score, "", *rest, ""]
        if note := position.ranking.copy_note(row):
            yield "dim", ["", f"    {note}"]


def _earlier(scores: Sequence[int]) -> str | Text:
    shown = [Text.assemble((str(score), "strike dim not bold")) for score in scores[-_LAST_SCORES:]]
    return Text(" ").join([Text("…"), *shown] if scores[_LAST_SCORES:] else shown) if shown else ""


def _show_unranked(rows: Sequence[Row], most: int | None = None) -> None:
    if not rows:
        return
    out.print(Text("Not ranked", "bold"))
    for row in rows[:most]:
        out.print(
            Text.assemble("  ", verdict_text(row.result.verdict), "  ", visible(row.entry.path)),
            soft_wrap=True,
        )
        if failure := row.result.failure:
            case = f"case '{failure.case}': " if failure.case is not None else ""
            out.print(Text(f"    {visible(case + failure.message)}", "dim"), soft_wrap=True)
    _show_rest(len(rows) - len(rows[:most]))
    out.print("  `golf check FILE` explains a failure in full.\n", style="dim")


def _has_card(board: Board) -> bool:
    return 1 < len(board.holes) <= _MOST_HOLES and not board.is_large


def _show_standings(board: Board, golfers: Sequence[Standing]) -> None:
    """With a column for each hole, as numbered above, if they are few enough."""
    holes = [f">{number}" for number in range(1, len(board.holes) + 1)] * _has_card(board)
    pars = ["" if hole.par is None else str(hole.par) for hole in board.holes]
    rows: list[_Line] = [("dim", ["", "par", "", *pars])] if holes and any(pars) else []
    for each in golfers:
        card = map(_hole_cell, board.card(each.golfer))
        cells = board.place_text(each), each.golfer, str(each.points)
        tally = card if holes else [str(each.solved), str(each.leads)]
        rows.append(("bold" * (each.rank == 1), [*cells, *tally]))
    if golfers:
        _show_table(
            "Standings", [">#", "golfer", ">points", *(holes or [">solved", ">leads"])], rows
        )


def _hole_cell(position: Position | None) -> Text:
    if position is None:
        return Text.assemble(("·", "dim"))
    return Text.assemble((str(position.row.score), _MEDAL_STYLES.get(position.place, "")))


def _show_rest(count: int) -> None:
    if count > 0:
        out.print(f"  … and {count:,} more", style="dim")


def _show_table(title: str, columns: Sequence[str], rows: Sequence[_Line]) -> None:
    """Without empty columns. A `rich.table` would take a tenth of a run with nothing changed."""
    lines = [("dim", [column.removeprefix(">") for column in columns]), *rows] if rows else []
    texts = [[c.plain if isinstance(c, Text) else visible(c) for c in cells] for _, cells in lines]
    full = [cells for cells in texts if len(cells) == len(columns)]
    widths = [max(map(cell_len, cells)) * any(cells[1:]) for cells in zip(*full, strict=True)]
    drawn = [Segment(visible(title), Style(bold=True)), Segment.line()]
    for (style, cells), words in zip(lines, texts, strict=True):
        gap, base = 0, Style.parse(style)
        for column, width, cell, text in zip(columns, widths, cells, words, strict=False):
            gap += width + 2 * bool(width)
            if width and text:
                after = 0 if column.startswith(">") else width - cell_len(text)
                parts = cell.render(out) if isinstance(cell, Text) else [Segment(text)]
                drawn += [
                    Segment(" " * (gap - after - cell_len(text))),
                    *Segment.apply_style(parts, base),
                ]
                gap = after
        drawn.append(Segment.line())
    out.print(Segments(drawn), crop=False)
