"""This module commits the files that a workflow wrote, to a branch that may have moved on."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from harness.errors import MachineError
from harness.features.github.api import BOT
from harness.features.github.commits import BOT_USER, email_of
from harness.features.review.pull_request import is_generated
from harness.git import GitError, Tree, commit_paths, fetch_branch, push_head, read_tree
from harness.pages import FOLDER, SCOREBOARD

Publication = Literal["published", "unchanged", "superseded"]

BOARD_WORKFLOW = "board.yml"
GATE_WORKFLOW = "gate.yml"
ATTEMPTS = 5
IF_PROTECTED = (
    "If the branch is protected, let a deploy key bypass that, and store it as the secret "
    "BOARD_DEPLOY_KEY."
)


def publish_board(root: Path, branch: str) -> Publication:
    return publish(root, branch, (SCOREBOARD, FOLDER), "Update the scoreboard")


def publish(root: Path, branch: str, paths: Sequence[str], message: str) -> Publication:
    """Push these paths as they are on disk, as one commit on `origin`'s branch.

    They were made from HEAD, so they are superseded once the branch has more than a new board.
    """
    made_from = _sources(root, "HEAD")
    tip = fetch_branch(root, branch)
    for _ in range(ATTEMPTS):
        if _sources(root, tip) != made_from:
            return "superseded"
        if not commit_paths(root, tip, paths, message, BOT, email_of(BOT_USER)):
            return "unchanged"
        try:
            push_head(root, branch)
        except GitError as error:
            tried, tip = tip, fetch_branch(root, branch)
            if tip == tried:
                raise MachineError(
                    f"nothing can be pushed to {branch}. {IF_PROTECTED} {error}"
                ) from error
        else:
            return "published"
    raise MachineError(f"nothing can be pushed, because {branch} keeps moving; run this again")


def _sources(root: Path, commit: str) -> Tree:
    return {path: file for path, file in read_tree(root, commit).items() if not is_generated(path)}
