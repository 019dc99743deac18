"""`score` and `merge` share these flags, and this way to show a board and to end."""

from typing import Annotated, Any

import typer

from harness.board.board import Board
from harness.cli.board_view import show_board
from harness.cli.console import err, print_json
from harness.features.score.publishing import Publication
from harness.notices import log
from harness.pages import SCOREBOARD

StrictFlag = Annotated[bool, typer.Option("--strict", help="Exit 1 unless all entries pass.")]
CheckFlag = Annotated[
    bool, typer.Option("--check", help="Write nothing; exit 1 if the board is stale.")
]
RequireLanguagesFlag = Annotated[
    bool,
    typer.Option("--require-languages", help="Write nothing and exit 3 if an entry is skipped."),
]


def report(
    board: Board, document: dict[str, Any] | None, publication: Publication | None, strict: bool
) -> None:
    """Print the ranking, or a `document` instead. A part of a board has no publication."""
    if document:
        print_json(document)
    else:
        show_board(board, with_every_entry=publication is None)
    if publication:
        _report_publication(publication)
    if strict and not all(row.result.passed for row in board.rows):
        raise typer.Exit(1)


def _report_publication(publication: Publication) -> None:
    if publication.obstacle:
        raise publication.obstacle
    if publication.stale:
        log.warning(f"{publication.stale[0]} is stale; run this without --check to rewrite it.")
        raise typer.Exit(1)
    if publication.withheld:
        log.warning(f"{SCOREBOARD} is left as it is: {publication.withheld}.")
    elif publication.written:
        err.print(f"{SCOREBOARD} updated.", style="dim")
    else:
        err.print(f"{SCOREBOARD} is up to date.", style="dim")
