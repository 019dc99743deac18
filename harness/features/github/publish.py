"""Committing the generated board to a branch that may have moved on."""

from pathlib import Path
from typing import Literal

from harness.errors import MachineError
from harness.features.github.comment import BOT
from harness.features.review.pull_request import is_generated
from harness.git import GitError, commit_paths, fetch_branch, push_head, read_tree
from harness.pages import FOLDER, SCOREBOARD

Outcome = Literal["published", "unchanged", "superseded"]

_ATTEMPTS = 5
_EMAIL = f"41898282+{BOT}@users.noreply.github.com"


def publish(root: Path, branch: str) -> Outcome:
    """Push the board files on disk, which were scored at HEAD, as one commit on `origin`'s branch.

    Once the branch holds other changes, this board is out of date, and their run replaces it.
    """
    scored = _sources(root, "HEAD")
    tip = fetch_branch(root, branch)
    for _ in range(_ATTEMPTS):
        if _sources(root, tip) != scored:
            return "superseded"
        if not commit_paths(root, tip, (SCOREBOARD, FOLDER), "Update the scoreboard", BOT, _EMAIL):
            return "unchanged"
        try:
            push_head(root, branch)
        except GitError as error:
            tried, tip = tip, fetch_branch(root, branch)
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
