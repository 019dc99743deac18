"""This module finds the repository's address on GitHub, to which the site sends entries."""

import os
import re

from harness import git
from harness.errors import FileError
from harness.puzzle.config import CONFIG_FILE
from harness.repository import Repository

_NAME = r"(?P<name>[\w.-]+/[\w.-]+?)(?:\.git)?/?"
_WEB_ADDRESS = re.compile(rf"(?a)(?P<server>https?://[\w.-]+(?::\d+)?)/{_NAME}")
_REMOTE = re.compile(
    rf"(?ai)(?:\w+://)?(?:[^/]*@)?(?:ssh\.|www\.)?github\.com(?::\d+/|[:/]){_NAME}"
)


def address_of(repository: Repository) -> str | None:
    """Return the address that `golf.toml` states, or else the workflow's, or else git's."""
    stated = repository.config.repository
    if stated is not None:
        address = _web_address(stated.strip())
        if address is None:
            cause = 'repository: write it as "https://github.com/owner/name"'
            raise FileError(repository.root / CONFIG_FILE, cause)
        return address
    if name := os.environ.get("GITHUB_REPOSITORY"):
        return _web_address(f"{os.environ.get('GITHUB_SERVER_URL', 'https://github.com')}/{name}")
    return _remote_address(repository)


def _web_address(text: str) -> str | None:
    if found := _WEB_ADDRESS.fullmatch(text):
        return f"{found['server']}/{found['name']}"
    return None


def _remote_address(repository: Repository) -> str | None:
    """Take only the name from a remote's URL, since the rest may hold a token."""
    try:
        remotes = git.remotes(repository.root)
    except git.GitError:
        return None
    # In a golfer's fork, `upstream` is the contest.
    for remote in ["upstream", "origin", *remotes]:
        if found := _REMOTE.fullmatch(remotes.get(remote, "")):
            return f"https://github.com/{found['name']}"
    return None
