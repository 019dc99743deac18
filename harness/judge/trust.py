"""This module says whose entries may run where nothing confines them."""

import os
import unicodedata
from functools import cached_property
from pathlib import Path

from harness.entry.entry import Entry
from harness.git import GitError, git
from harness.repository import CASES, SOLUTIONS, Repository

HOUSE = "house"
_SIGNS_OF_A_REPOSITORY = (".git", ".github", ".gitattributes", ".gitignore")
# A merge or a checkout can leave a stranger's file uncommitted on this branch, but not on all.
_ALL_COMMITS = (
    "--ignore-missing",
    "HEAD",
    "MERGE_HEAD",
    "FETCH_HEAD",
    "--exclude=refs/stash",
    "--all",
)
_EVERY_CHANGE = (
    *("--format=", "--raw", "-z", "-m", "--root", "--full-history", "--relative"),
    *("--no-abbrev", "--no-renames", "--no-follow", "--no-show-signature"),
)


class Trust:
    """A puzzle's own scripts always run. Like the Makefile, they come in through a maintainer."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._owners = {HOUSE, *(name.casefold() for name in repository.config.maintainers)}

    def covers(self, entry: Entry) -> bool:
        if entry.is_named or entry.owner in self._owners:
            return True
        return (entry.path, entry.source) in self._own_work

    @cached_property
    def _own_work(self) -> set[tuple[str, bytes]]:
        """Return the path and the source of each file that git has not committed.

        The source tells a file from its versions in history, and from what a later pull brings.
        """
        root = self._repository.root
        entries = [entry for entry in self._repository.entries() if not entry.fault]
        try:
            committed = _committed(root, [entry.path for entry in entries])
        except GitError:
            # In a download, or in a clone that git cannot read, any file may be a stranger's.
            if any(os.path.lexists(root / name) for name in _SIGNS_OF_A_REPOSITORY):
                return set()
            committed = set()
        return {(entry.path, entry.source) for entry in entries if entry.path not in committed}


def _committed(root: Path, paths: list[str]) -> set[str]:
    """Return the paths whose files hold what some commit holds under their name."""
    if not (root / ".git").exists():
        # The repository around it may be another one, such as the home folder's.
        git(root, "ls-files", "--error-unmatch", "--", CASES)
    # Any folder may hold entries: `solutions` may be a link, and on a Mac `Solutions` is the same.
    fields = git(root, "log", *_EVERY_CHANGE, *_ALL_COMMITS, "--").split(b"\0")
    stored = set()
    for change, name in zip(fields[0::2], fields[1::2], strict=False):
        *_, blob, _status = change.split()
        stored.add((_name_of(os.fsdecode(name)), blob))
    committed = {path for path in paths if _is_beyond_git(root, path)}
    paths = [path for path in paths if path not in committed]
    names = b"".join(os.fsencode((root / path).absolute()) + b"\n" for path in paths)
    # Git may have changed the line ends on the way in or out.
    for filters in "--filters", "--no-filters":
        blobs = git(root, "hash-object", filters, "--stdin-paths", stdin=names).split()
        for path, blob in zip(paths, blobs, strict=True):
            if (_name_of(path), blob) in stored:
                committed.add(path)
    return committed


def _is_beyond_git(root: Path, path: str) -> bool:
    """Tell whether git cannot be asked about a file, which may then be anybody's."""
    if not path.isprintable() or "\\" in path:
        return True  # Its name cannot be put to git on one line.
    folder = (root / path).parent
    if not folder.resolve().is_relative_to(root.resolve()):
        return True
    # A submodule has a history of its own.
    return (folder / ".git").exists() or (root / SOLUTIONS / ".git").exists()


def _name_of(path: str) -> str:
    """Return a file's name without its folder, which may be renamed, and as a Mac compares it."""
    return unicodedata.normalize("NFC", path.rpartition("/")[2]).casefold()
