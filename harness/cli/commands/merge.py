from pathlib import Path
from typing import Annotated

import typer

from harness.board.document import board_document
from harness.cli.options import JsonFlag, open_repository
from harness.cli.publishing import CheckFlag, RequireLanguagesFlag, StrictFlag, report
from harness.features.score.completeness import refuse_skipped
from harness.features.score.publishing import publish
from harness.features.score.shards import join


def command(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="What each `score --shard I/N --json` printed."),
    ],
    strict: StrictFlag = False,
    check: CheckFlag = False,
    require_languages: RequireLanguagesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Join the shards of several machines into the board.

    Run it on the same files that the shards were made from. It runs no entry and needs no git.

    Example: golf merge shard-*.json
    """
    repository = open_repository()
    board, sandbox, runtimes = join(repository, files)
    if require_languages:
        refuse_skipped(board)
    document = None
    if as_json:
        document = board_document(board, sandbox, runtimes)
    report(board, document, publish(board, repository.root, check, cache=None), strict)
