"""This module gets a board, by judging or from shards, and has the site built from it."""

from collections.abc import Sequence
from pathlib import Path

from harness.board.board import Board
from harness.extra import need
from harness.features.score.completeness import flaw_of
from harness.features.score.placing import judge_board
from harness.features.score.published import with_published_scores
from harness.features.score.shards import join
from harness.features.score.timeline import public_originals
from harness.features.site.address import address_of
from harness.features.site.assets import check_node
from harness.features.site.folder import DEFAULT_FOLDER, check_folder
from harness.judge.judge import Judge, Options
from harness.judge.result import Result
from harness.notices import Progress, log, no_progress
from harness.repository import Repository


def make_site(
    repository: Repository,
    options: Options,
    folder: Path | None = None,
    shards: Sequence[Path] = (),
    progress: Progress = no_progress,
) -> Path:
    """Write the site, and return its folder. With shards, no entry is run."""
    folder = folder or repository.root / DEFAULT_FOLDER
    _check_can_build(repository, folder)
    if shards:
        board, _, _ = join(repository, shards)
        originals = public_originals(repository, None, _results_of(board))
    else:
        with Judge(repository, options) as judge:
            board = judge_board(judge, progress=progress)
            originals = public_originals(repository, judge.cache, _results_of(board))
    board = with_published_scores(board, repository.root)

    # It imports the libraries of the `tools` extra, which the other commands do without.
    from harness.features.site.build import build_site

    build_site(repository, board, folder, originals, _notices(board), progress)
    return folder


def _results_of(board: Board) -> list[Result]:
    return [row.result for row in board.rows]


def _check_can_build(repository: Repository, folder: Path) -> None:
    """Raise whatever would stop the build, before the time is spent on judging."""
    check_folder(folder)
    address_of(repository)
    check_node()
    for library in "jinja2", "markdown_it", "nh3":
        need(library)


def _notices(board: Board) -> list[str]:
    """Return what the pages must say of a board that is not the whole truth."""
    notices = []
    if flaw := flaw_of(board):
        log.warning(f"The site says that its board is not the repository's: {flaw}.")
        # The flaw itself may name an entry's label, which is a spoiler.
        notices.append(
            "This site was built where not every entry could be judged as the repository judges"
            " it. The standings that count are in scoreboard.md."
        )
    if board.history_lack:
        notices.append(board.history_lack)
    return notices
