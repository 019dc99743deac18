"""Committing the generated board to a branch that may have moved on."""

import os
from pathlib import Path
from typing import Literal

from harness.errors import MachineError
from harness.git import GitError, git
from harness.github.comment import BOT
from harness.pages.layout import FOLDER, SCOREBOARD
from harness.review.policy import is_generated
from harness.review.trees import commit_of, read_tree

Outcome = Literal["published", "unchanged", "superseded"]

_ATTEMPTS = 5
_IDENTITY = ("-c", f"user.name={BOT}", "-c", f"user.email=41898282+{BOT}@users.noreply.github.com")


def publish(root: Path, branch: str) -> Outcome:
    """Push the board files on disk, which were scored at HEAD, as one commit on `origin`'s branch.

    Once the branch holds other changes, this board is out of date, and their run replaces it.
    """
    scored = _sources(root, "HEAD")
    tip = _fetch(root, branch)
    for _ in range(_ATTEMPTS):
        if _sources(root, tip) != scored:
            return "superseded"
        if not _commit_board(root, tip):
            return "unchanged"
        try:
            git(root, "push", "--quiet", "origin", f"HEAD:refs/heads/{branch}")
        except GitError as error:
            git(root, "reset", "--quiet", "--soft", tip)
            tried, tip = tip, _fetch(root, branch)
            if tip == tried:
                raise MachineError(
                    f"the board cannot be pushed to {branch}. If the branch is protected, let a "
                    f"deploy key bypass that, and store it as the secret BOARD_DEPLOY_KEY. {error}"
                ) from error
        else:
            return "published"
    raise MachineError(f"the board cannot be pushed, because {branch} keeps moving; run this again")


def _sources(root: Path, commit: str) -> dict[str, object]:
    return {path: file for path, file in read_tree(root, commit).items() if not is_generated(path)}


def _fetch(root: Path, branch: str) -> str:
    git(root, "fetch", "--quiet", "origin", f"refs/heads/{branch}")
    return commit_of(root, "FETCH_HEAD")


def _commit_board(root: Path, parent: str) -> bool:
    git(root, "reset", "--quiet", parent)
    board = [path for path in (SCOREBOARD, FOLDER) if _is_known(root, path)]
    if board:
        git(root, "add", "--all", "--force", "--", *board)
    if not git(root, "diff", "--cached", "--name-only"):
        return False
    git(root, *_IDENTITY, "commit", "--quiet", "--message", "Update the scoreboard")
    return True


def _is_known(root: Path, path: str) -> bool:
    return os.path.lexists(root / path) or bool(git(root, "ls-files", "--", path))
