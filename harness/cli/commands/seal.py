from pathlib import Path
from typing import Annotated

import typer

from harness.cli.console import out
from harness.cli.failure_view import failure_view
from harness.cli.options import PuzzleFlag, judging, open_repository
from harness.cli.verdict_view import fact, headline
from harness.features.rounds.sealing import seal_file
from harness.judge.judge import Judge, Options
from harness.notices import log
from harness.text import every_blank_shown


@judging
def command(
    options: Options,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The plain entry.")],
    puzzle: PuzzleFlag = None,
    golfer: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Your GitHub name, if the file's name is not that."),
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace your seal though it scores better.")
    ] = False,
) -> None:
    """Judge an entry, and seal it for its puzzle's open round.

    Example: golf seal solutions/remind/you.py
    """
    with Judge(open_repository(file), options) as judge:
        result, path = seal_file(judge, file, puzzle, golfer, force)
    out.print(headline(result), soft_wrap=True)
    if result.failure:
        out.print(failure_view(result.failure))
    if path is None:
        log.warning("Only a passing entry is sealed; nothing was written.")
        raise typer.Exit(1)
    out.print(fact("sealed", every_blank_shown(path)), soft_wrap=True)
    out.print("Commit only the sealed file. Keep the plain one: you cannot open the seal.")
