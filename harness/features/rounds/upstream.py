"""Seals are merged on GitHub, so the clone that closes a round may not have them all."""

from pathlib import Path

from harness.entry.round import Round
from harness.errors import FileError
from harness.git import GitError, git
from harness.notices import log
from harness.puzzle.config import CONFIG_FILE
from harness.repository import CASES, SOLUTIONS


def refuse_if_behind(root: Path, current: Round) -> None:
    """Fetch the branch's upstream, and refuse if it has anything for the round that we lack."""
    try:
        upstream = git(root, "rev-parse", "--abbrev-ref", "@{upstream}")
    except GitError:
        return
    name = upstream.decode(errors="replace").strip()
    try:
        git(root, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules")
    except GitError:
        log.warning(f"{name} cannot be fetched, so only what is known of it here is compared.")
    paths = [current.path, CONFIG_FILE]
    for puzzle in current.puzzles:
        paths += [f"{SOLUTIONS}/{puzzle}", f"{CASES}/{puzzle}"]
    if git(root, "rev-list", "--max-count=1", "HEAD..@{upstream}", "--", *paths):
        raise FileError(
            current.path,
            f"{name} has entries or other changes for this round that are not here, "
            "so nothing was written; run `git pull`, and close it again",
        )
