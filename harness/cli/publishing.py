"""What `score` and `merge` do with a board once they have it."""

from pathlib import Path
from typing import Annotated, Any

import typer

from harness.board.board import Board
from harness.cli.board_view import show_board
from harness.cli.console import err, print_json
from harness.entry.seal import KEYS_VARIABLE
from harness.errors import MachineError
from harness.features.score.disk import pages_of, stale_pages, write_pages
from harness.judge.cache import Cache
from harness.notices import log
from harness.pages import SCOREBOARD
from harness.text import plural

StrictFlag = Annotated[bool, typer.Option("--strict", help="Exit 1 unless all entries pass.")]
CheckFlag = Annotated[
    bool, typer.Option("--check", help="Write nothing; exit 1 if the board is stale.")
]
RequireLanguagesFlag = Annotated[
    bool,
    typer.Option("--require-languages", help="Write nothing and exit 3 if an entry is skipped."),
]


def refuse_skipped(board: Board) -> None:
    if board.unopened:
        raise MachineError(_no_key(board))
    if skipped := [row.entry for row in board.skipped]:
        titles = {board.config.languages[entry.language or ""].title for entry in skipped}
        raise MachineError(
            f"the board would leave out {plural(len(skipped), 'skipped entry')}"
            f", such as {skipped[0].path}; install {' and '.join(sorted(titles))} and judge again"
        )


def _no_key(board: Board) -> str:
    puzzles = {row.entry.puzzle for row in board.unopened}
    names = [r.name for r in board.rounds if r.is_open and puzzles.intersection(r.puzzles)]
    return (
        f"{KEYS_VARIABLE} does not hold the key of the round {' or '.join(names)}, so the board "
        f"would leave out {plural(len(board.unopened), 'sealed entry')}"
    )


def publish(
    board: Board,
    root: Path | None,
    document: dict[str, Any] | None,
    *,
    check: bool,
    strict: bool,
    cache: Cache | None = None,
) -> None:
    """Write the pages and print the ranking, or a `document`. A part of a board has no `root`."""
    if board.unopened:
        if check:
            raise MachineError(_no_key(board))
        root = None
    stale = (stale_pages if check else write_pages)(root, pages_of(board, cache)) if root else []
    if document:
        print_json(document)
    else:
        show_board(board)
    if board.unopened:
        log.warning(f"{_no_key(board)}. {SCOREBOARD} is left as it is; it has their scores.")
    elif check and stale:
        log.warning(f"{stale[0]} is stale; run this without --check to rewrite it.")
    elif root:
        err.print(f"{SCOREBOARD} {'updated' if stale else 'is up to date'}.", style="dim")
    if (check and stale) or (strict and not all(row.rank for row in board.rows)):
        raise typer.Exit(1)
