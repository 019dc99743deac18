from typing import Annotated

import typer

from harness.board.document import board_document
from harness.cli.console import out, progress
from harness.cli.options import JsonFlag, PuzzleNames, judging, open_repository
from harness.cli.publishing import CheckFlag, RequireLanguagesFlag, StrictFlag, report
from harness.errors import GolfError
from harness.features.labels import note_labels
from harness.features.score.completeness import refuse_skipped
from harness.features.score.placing import entered, judge_board
from harness.features.score.published import with_published_scores
from harness.features.score.publishing import publish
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
    if check and (names or part is not None):
        raise GolfError("--check compares the whole board, so it takes no puzzle names or --shard")
    if part is not None:
        if names:
            raise GolfError("--shard divides the whole repository, so it takes no puzzle names")
        _score_shard(options, part, strict, require_languages, as_json)
        return
    repository = open_repository()
    puzzles, entries = repository.puzzles(names or ()), entered(repository, names or ())
    note_labels(repository, entries)
    document = publication = None
    with Judge(repository, options) as judge:
        board = judge_board(judge, entries, puzzles, progress=progress)
        if require_languages:
            refuse_skipped(board)
        if not names:
            publication = publish(board, repository.root, check, judge.cache)
    if as_json:
        document = board_document(board, judge.sandbox, judge.runtimes.versions)
    report(with_published_scores(board, repository.root), document, publication, strict)


def _score_shard(
    options: Options, part: str, strict: bool, require_languages: bool, as_json: bool
) -> None:
    from harness.features.score import shards

    shard = shards.Shard.parse(part)
    repository = open_repository()
    if not as_json:
        log.warning(f"This is shard {shard} alone. With --json it makes a file for `golf merge`.")
    note_labels(repository, entered(repository))
    with Judge(repository, options) as judge:
        board, document = shards.judge_shard(judge, shard, progress)
    if require_languages:
        refuse_skipped(board)
    if as_json:
        report(board, document, None, strict)
    elif board.rows:
        report(board, None, None, strict)
    else:
        out.print("This shard holds no entries.")
