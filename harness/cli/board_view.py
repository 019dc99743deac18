"""The ranking in a terminal."""

from collections import Counter
from collections.abc import Sequence

from rich.table import Table
from rich.text import Text

from harness.board.board import Board, Ranking
from harness.board.ranking import Row, Standing
from harness.cli.console import out, table, verdict_text
from harness.text import plural, visible

_SUMMARY_ROWS = 10
_WIDEST_GAPS = 3
_LAST_SCORES = 4


def show_board(board: Board) -> None:
    if not board.rows:
        out.print("No entries yet. Add one as solutions/<puzzle>/<your name>.py")
    elif board.is_large and board.puzzles[1:]:
        _show_summary(board)
    else:
        for ranking in board.rankings:
            if ranking.rows:
                _show_ranking(ranking)
        _show_unranked([*board.failing, *board.skipped])
        _show_standings(board.standings)


def _show_summary(board: Board) -> None:
    verdicts = Counter(row.result.verdict for row in board.rows).most_common()
    out.print(
        f"{plural(len(board.puzzles), 'puzzle')}, {plural(len(board.rows), 'entry', 'entries')}:",
        Text(", ").join(Text(f"{count:,} ") + verdict_text(verdict) for verdict, count in verdicts),
    )
    out.print("`golf score PUZZLE` shows one puzzle's ranking.\n", style="dim")
    _show_unranked([*board.failing, *board.skipped], _SUMMARY_ROWS)
    grid, gaps = table("golfer", ">behind", "most of all in"), board.gaps()
    for each in board.standings[:_SUMMARY_ROWS]:
        if lost := [gap for gap in gaps[each.golfer.casefold()] if gap.behind]:
            widest = (f"{board.title(gap.ranking)} +{gap.behind}" for gap in lost[:_WIDEST_GAPS])
            total = sum(gap.behind for gap in lost)
            grid.add_row(visible(each.golfer), str(total), visible(", ".join(widest)))
    if grid.rows:
        _show_table("Where the bytes are lost", grid)
        out.print()
    _show_standings(board.standings[:_SUMMARY_ROWS])
    _show_rest(len(board.standings) - _SUMMARY_ROWS)


def _show_ranking(ranking: Ranking) -> None:
    rows = ranking.rows
    has_history = any(row.history for row in rows)
    grid = table(">#", "entry", ">bytes", ">behind", "form", *["earlier"] * has_history)
    for row in rows:
        grid.add_row(
            str(row.rank),
            visible(row.file_name),
            str(row.score),
            f"+{row.score - rows[0].score}" if row.rank != 1 else "",
            row.form,
            *[_earlier(row.history)] * has_history,
            style="bold" if row.rank == 1 else None,
        )
    par = "" if ranking.par is None else f", par {ranking.par}"
    _show_table(f"{ranking.puzzle.title}, {ranking.language.title}{par}", grid)
    out.print()


def _earlier(scores: Sequence[int]) -> Text:
    shown = [Text.assemble((str(score), "strike")) for score in scores[-_LAST_SCORES:]]
    return Text(" ", "dim not bold").join([Text("…"), *shown] if scores[_LAST_SCORES:] else shown)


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


def _show_standings(golfers: Sequence[Standing]) -> None:
    grid = table(">#", "golfer", ">points", ">solved", ">leads")
    for each in golfers:
        cells = each.rank, visible(each.golfer), each.points, each.solved, each.leads
        grid.add_row(*map(str, cells), style="bold" if each.rank == 1 else None)
    if golfers:
        _show_table("Standings", grid)


def _show_rest(count: int) -> None:
    if count > 0:
        out.print(f"  … and {count:,} more", style="dim")


def _show_table(title: str, grid: Table) -> None:
    """Without the spaces that rich leaves at the ends of lines."""
    out.print(Text(visible(title), "bold"), soft_wrap=True)
    for segments in out.render_lines(grid, pad=False):
        line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        line.rstrip()
        out.print(line, soft_wrap=True)
