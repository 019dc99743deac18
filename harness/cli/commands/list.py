from collections.abc import Sequence
from typing import Annotated

import typer

from harness.board.document import FORMAT
from harness.cli.console import out, print_json, progress
from harness.cli.options import JsonFlag, judging, open_repository
from harness.cli.table_view import TableRow, number, show_table
from harness.features.listing import Listed, listed_puzzles
from harness.features.score.placing import judge_board
from harness.features.score.published import with_published_scores
from harness.judge.judge import Judge, Options
from harness.text import clip, some

_MOST_TITLE = 24


@judging
def command(
    options: Options,
    golfer: Annotated[
        str, typer.Option(metavar="NAME", help="Also show this golfer's scores and gaps.")
    ] = "",
    as_json: JsonFlag = False,
) -> None:
    """List the puzzles in their order of play, with par and the record.

    Example: golf list --golfer you
    """
    repository = open_repository()
    with Judge(repository, options) as judge:
        board = with_published_scores(judge_board(judge, progress=progress), repository.root)
    puzzles = [*listed_puzzles(board, golfer)]
    if as_json:
        print_json({"format": FORMAT, "puzzles": puzzles})
    elif puzzles:
        _show(puzzles, golfer)
    else:
        out.print("No puzzles yet. `golf new NAME` starts one, and `golf import` brings some.")


def _show(puzzles: Sequence[Listed], golfer: str) -> None:
    columns = ["puzzle", "title", ">par", ">record", "holder", f">{golfer}", ">behind", ""]
    show_table("Puzzles", columns, [_line(each, golfer) for each in puzzles])
    out.print(f"\nThe first statement is in cases/{puzzles[0].name}/.", style="dim")


def _line(puzzle: Listed, golfer: str) -> TableRow:
    title = score = behind = ""
    if puzzle.title != puzzle.name:
        title = clip(puzzle.title, _MOST_TITLE)
    if golfer:
        score = number(puzzle.score) or puzzle.setback or "·"
    if puzzle.gap:
        behind = f"+{puzzle.gap}"
    notes = []
    if puzzle.noun != "byte":
        notes.append("in characters")
    if puzzle.round:
        notes.append(f"round {puzzle.round}")
    holder = puzzle.holder or some(puzzle.leaders, 2)
    record = "open"
    if puzzle.record is not None:
        record = str(puzzle.record)
    elif puzzle.sealed:
        record = "sealed"
    return TableRow(
        [puzzle.name, title, number(puzzle.par), record, holder, score, behind, ", ".join(notes)]
    )
