"""This module shows the ranking in a terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.text import Text

from harness.board.board import Board, Position, Ranking
from harness.board.ranking import Row, Standing
from harness.cli.console import out, verdict_text
from harness.cli.table_view import TableRow, number, show_table
from harness.entry.round import Round, RoundStanding
from harness.text import clip, plural, visible

_SUMMARY_ROWS = 10
_WIDEST_GAPS = 3
_LAST_SCORES = 4
_MOST_CARD_COLUMNS = 10
_MOST_MESSAGE = 500
_MEDAL_STYLES = {1: "black on gold1", 2: "black on grey74", 3: "black on light_salmon3"}


def show_board(board: Board, with_every_entry: bool = True) -> None:
    """Print a board. Without every entry, it has a line for each golfer, and so no label."""
    if not board.rows:
        out.print("No entries yet. Add one as solutions/<puzzle>/<your name>.py")
    elif board.is_large and len(board.puzzles) > 1:
        _show_summary(board)
    else:
        for ranking in board.rankings:
            is_on_card = _has_card(board) and ranking.language.name in board.config.standings
            if ranking.rows or is_on_card or ranking.puzzle.name in board.published:
                _show_ranking(board, ranking, with_every_entry)
        if not with_every_entry and any(row.entry.label for row in board.rows):
            hint = "`golf score PUZZLE` shows every entry. Their names may give tricks away.\n"
            out.print(hint, style="dim")
        _show_unranked(board.unranked)
        _show_standings(board, board.standings)
    shown = {puzzle.name for puzzle in board.puzzles}
    for contest in board.rounds:
        if contest.is_open and shown.issuperset(contest.puzzles):
            out.print()
            show_round(_round_title(board, contest), board.standings_of(contest))
    if not with_every_entry:
        _show_season(board)


def show_round(title: str, standings: Sequence[RoundStanding]) -> None:
    lines = [
        TableRow(
            [str(each.rank), each.golfer, str(each.points), str(each.solved)], _weight(each.rank)
        )
        for each in standings
    ]
    show_table(title, [">#", "golfer", ">points", ">solved"], lines)


def _round_title(board: Board, contest: Round) -> str:
    title = f"Round {contest.name}, open"
    if contest.deadline:
        title += f" until {contest.deadline_text}"
    if sealed := sum(row.entry.puzzle in contest.puzzles for row in board.unopened):
        title += f": {plural(sealed, 'entry is', 'entries are')} sealed"
    return title


def _show_season(board: Board) -> None:
    """Print the season last, where a terminal leaves it in sight."""
    lines = [
        TableRow(
            [str(each.rank), each.golfer, str(each.points), str(each.rounds)], _weight(each.rank)
        )
        for each in board.season[:_SUMMARY_ROWS]
    ]
    if lines:
        out.print()
        show_table("Season", [">#", "golfer", ">points", ">rounds"], lines)
        _show_rest(len(board.season) - _SUMMARY_ROWS)


def _show_summary(board: Board) -> None:
    verdicts = Counter(row.result.verdict for row in board.rows).most_common()
    out.print(
        f"{plural(len(board.puzzles), 'puzzle')}, {plural(len(board.rows), 'entry')}:",
        Text(", ").join(Text(f"{count:,} ") + verdict_text(verdict) for verdict, count in verdicts),
    )
    out.print("`golf score PUZZLE` shows one puzzle's ranking.\n", style="dim")
    _show_unranked(board.unranked, _SUMMARY_ROWS)
    lines = []
    for each in board.standings[:_SUMMARY_ROWS]:
        if gaps := board.gaps(each.golfer):
            total = sum(gap.behind for gap in gaps)
            widest = (
                f"{clip(board.title(gap.ranking))} +{gap.behind}" for gap in gaps[:_WIDEST_GAPS]
            )
            lines.append(TableRow([each.golfer, str(total), ", ".join(widest)]))
    if lines:
        show_table("Bytes to gain", ["golfer", ">behind", "most of all in"], lines)
        out.print()
    _show_standings(board, board.standings[:_SUMMARY_ROWS])
    _show_rest(len(board.standings) - _SUMMARY_ROWS)


def _show_ranking(board: Board, ranking: Ranking, with_every_entry: bool) -> None:
    lines: list[TableRow] = []
    for position in ranking.positions.values():
        lines += _golfer_lines(position, with_every_entry)
    for copy in ranking.copies:
        lines.append(_entry_line("–", _name(copy, with_every_entry), copy))
        lines += _copy_lines(ranking, copy)
    for each in board.published.get(ranking.puzzle.name, {}).get(ranking.language.name, []):
        lines.append(TableRow(["", each.golfer, str(each.score), "", "sealed", "", ""]))
    columns = [">#", "entry", f">{ranking.noun}s", ">behind", "form", "earlier", ""]
    show_table(_ranking_title(board, ranking), columns, lines)
    out.print()


def _ranking_title(board: Board, ranking: Ranking) -> str:
    title = f"{clip(ranking.puzzle.title)}, {clip(ranking.language.title)}"
    if ranking.par is not None:
        title += f", par {ranking.par}"
    if ranking.language.name not in board.config.standings:
        title += ", no points"
    elif _has_card(board):
        [column] = [number for number, each in enumerate(board.scoring, 1) if each is ranking]
        title = f"{column}. {title}"
    if any(row.entry.puzzle == ranking.puzzle.name for row in board.unopened):
        return f"{title}: its entries are sealed"
    if not ranking.rows:
        return f"{title}: no entry yet"
    return title


def _golfer_lines(position: Position, with_every_entry: bool) -> Iterator[TableRow]:
    """Yield the line of a golfer's best entry, and then those of the others, indented."""
    row, behind, notes = position.row, "", [position.tie]
    if position.behind:
        behind = f"+{position.behind}"
    if position.others and not with_every_entry:
        notes.append(plural(len(position.others), "more idea"))
    details = [row.form, _earlier(row.history)]
    if row.is_void:
        details = ["", ""]
        notes.insert(0, "an earlier version")
    cells = [position.place_text, _name(row, with_every_entry), str(position.score), behind]
    yield TableRow([*cells, *details, "; ".join(filter(None, notes))], _weight(position.place))
    if not row.is_void:
        yield from _copy_lines(position.ranking, row)
    if with_every_entry:
        for other in position.others:
            yield _entry_line("", f"  {other.file_name}", other)
            yield from _copy_lines(position.ranking, other)


def _entry_line(place: str, name: str, row: Row) -> TableRow:
    return TableRow([place, name, str(row.score), "", row.form, _earlier(row.history), ""], "dim")


def _copy_lines(ranking: Ranking, row: Row) -> Iterator[TableRow]:
    if note := ranking.copy_note(row):
        yield TableRow(["", f"    {note}"], "dim")


def _name(row: Row, may_spoil: bool) -> str:
    if row.entry.label and not may_spoil:
        return row.entry.golfer
    return row.file_name


def _earlier(scores: Sequence[int]) -> str | Text:
    if not scores:
        return ""  # A `Text` is slow to make.
    shown = [Text.assemble((str(score), "strike dim not bold")) for score in scores[-_LAST_SCORES:]]
    if len(scores) > _LAST_SCORES:
        shown.insert(0, Text("…"))
    return Text(" ").join(shown)


def _show_unranked(rows: Sequence[Row], most: int | None = None) -> None:
    if not rows:
        return
    out.print(Text("Not ranked", "bold"))
    for row in rows[:most]:
        verdict = verdict_text(row.result.verdict)
        out.print(Text.assemble("  ", verdict, "  ", visible(row.entry.path)), soft_wrap=True)
        if failure := row.result.failure:
            why = clip(failure.message, _MOST_MESSAGE)
            if failure.case is not None:
                why = f"case '{clip(failure.case)}': {why}"
            out.print(Text(f"    {visible(why)}", "dim"), soft_wrap=True)
    _show_rest(len(rows) - len(rows[:most]))
    out.print("  `golf check FILE` explains a failure in full.\n", style="dim")


def _has_card(board: Board) -> bool:
    """Tell whether the standings have room for a column for each ranking."""
    return 1 < len(board.scoring) <= _MOST_CARD_COLUMNS and not board.is_large


def _show_standings(board: Board, golfers: Sequence[Standing]) -> None:
    if not golfers:
        return
    columns, lines = [">solved", ">leads"], []
    if _has_card(board):
        columns = [f">{column}" for column in range(1, len(board.scoring) + 1)]
        pars = [number(ranking.par) for ranking in board.scoring]
        if any(pars):
            lines.append(TableRow(["", "par", "", *pars], "dim"))
    for each in golfers:
        cells = [board.place_text(each), each.golfer, str(each.points), *_tally(board, each)]
        lines.append(TableRow(cells, _weight(each.rank)))
    show_table("Standings", [">#", "golfer", ">points", *columns], lines)


def _tally(board: Board, standing: Standing) -> Sequence[str | Text]:
    if _has_card(board):
        return [_card_cell(position) for position in board.card(standing.golfer)]
    return [str(standing.solved), str(standing.leads)]


def _card_cell(position: Position | None) -> Text:
    if position is None:
        return Text.assemble(("·", "dim"))
    return Text.assemble((str(position.score), _MEDAL_STYLES.get(position.place, "")))


def _weight(place: int) -> str:
    if place == 1:
        return "bold"
    return ""


def _show_rest(count: int) -> None:
    if count > 0:
        out.print(f"  … and {count:,} more", style="dim")
