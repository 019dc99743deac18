from typing import Annotated

import typer

from harness.board.document import board_document
from harness.cli.console import out, progress
from harness.cli.options import (
    JsonFlag,
    PuzzleNames,
    judging,
    note_labels,
    open_repository,
)
from harness.cli.publishing import (
    CheckFlag,
    RequireLanguagesFlag,
    StrictFlag,
    publish,
    refuse_skipped,
)
from harness.errors import GolfError
from harness.features.score.placing import judge_board
from harness.judge.judge import Judge, Options
from harness.notices import log


@judging
def command(
    options: Options,
    names: PuzzleNames = None,
    strict: StrictFlag = False,
    check: CheckFlag = False,
    require_languages: RequireLanguagesFlag = False,
    part: Annotated[
        str | None,
        typer.Option("--shard", metavar="I/N", help="Judge shard I of N, for `golf merge`."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Judge the entries, print the ranking and write scoreboard.md.

    The board is written only by a run over all puzzles.

    Example: golf score remind
    """
    shard = None
    if part is not None:
        from harness.features.score import shards

        shard = shards.Shard.parse(part)
    if check and (names or shard):
        raise GolfError("--check compares the whole board, so it takes no puzzle names or --shard")
    if shard and names:
        raise GolfError("--shard divides the whole repository, so it takes no puzzle names")
    repository = open_repository()
    puzzles, entries = repository.puzzles(names or ()), repository.entries(names or ())
    note_labels(repository, entries)
    if shard:
        origin = shards.origin_of(repository, entries)
        puzzles, entries = shards.take_shard(shard, puzzles, entries)
        if not as_json:
            log.warning(
                f"This is shard {shard} alone. With --json it makes a file for `golf merge`."
            )
    with Judge(repository, options) as judge:
        board = judge_board(judge, entries, puzzles, progress=progress)
        if require_languages:
            refuse_skipped(board)
        printed = board_document(board, judge.sandbox, judge.runtimes.versions) if as_json else None
        if shard and printed:
            printed = shards.stamp(printed, shard, origin, board)
        elif shard and not entries:
            out.print("This shard holds no entries.")
            return
        root = None if names or shard else repository.root
        publish(board, root, printed, check=check, strict=strict, cache=judge.cache)
