"""This module fetches, makes and pushes the gate's commits. It never touches the working tree."""

import hashlib
import os
import subprocess
import time
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path

import msgspec

from harness.errors import GolfError
from harness.features.github.api import BOT
from harness.features.github.offers import User
from harness.features.review.pull_request import is_generated, tree_at
from harness.git import File, commit_of, git
from harness.repository import SOLUTIONS

BOT_USER = User(BOT, 41898282)
MOST_COMMITS = 1000
MOST_NEW_NAMES_MIB = 4

_SCRATCH_REF = "refs/golf/gate"
# A job that runs entries keeps no credentials on disk, so `gh` hands git the step's token.
_WITH_TOKEN = "-c", "credential.helper=!gh auth git-credential"


def email_of(user: User) -> str:
    """Return the address by which GitHub credits a commit to a user."""
    return f"{user.id}+{user.login}@users.noreply.github.com"


def rules_digest(root: Path, commit: str) -> str:
    """Return a digest of all that entries are judged by: every file but entries and the board."""
    rules = [
        (os.fsencode(path), file)
        for path, file in tree_at(root, commit_of(root, commit)).items()
        if not (is_generated(path) or path.startswith(f"{SOLUTIONS}/"))
    ]
    return hashlib.sha256(msgspec.json.encode(rules)).hexdigest()


def fetch_commit(root: Path, commit: str) -> None:
    git(root, *_WITH_TOKEN, "fetch", "--quiet", "--no-tags", "--end-of-options", "origin", commit)


def push_commit(root: Path, commit: str, branch: str) -> None:
    """Move `origin`'s branch on to a commit. Git refuses if the branch has moved meanwhile."""
    git(root, "push", "--quiet", "origin", f"{commit}:refs/heads/{branch}")


def store_file(root: Path, data: bytes) -> File:
    blob = git(root, "hash-object", "-w", "--no-filters", "--stdin", stdin=data)
    return File("100644", blob.decode().strip(), len(data))


def make_commit(
    root: Path,
    parents: Sequence[str],
    changes: Mapping[str, File | None],
    message: str,
    author: User,
    written: datetime,
) -> str:
    """Return a new commit that differs from its first parent by exactly these changes.

    A real merge follows renames and joins lines, so it could write a file that nobody judged.
    """
    lines = [
        f"commit {_SCRATCH_REF}",
        "mark :1",
        f"author {author.login} <{email_of(author)}> {int(written.timestamp())} +0000",
        f"committer {BOT} <{email_of(BOT_USER)}> {int(time.time())} +0000",
        f"data {len(message.encode())}",
        message,
        f"from {parents[0]}",
        *(f"merge {parent}" for parent in parents[1:]),
    ]
    for path, file in changes.items():
        if file is None:
            lines.append(f"D {_quoted(path)}")
        else:
            lines.append(f"M {file.mode} {file.blob} {_quoted(path)}")
    script = "\n".join([*lines, "", "get-mark :1", ""])
    return git(root, "fast-import", "--quiet", "--force", stdin=script.encode()).decode().strip()


def check_extent(root: Path, base: str, head: str) -> None:
    """Raise if the head's commits hold too many files even to list them.

    A folder can be named many times over, so a few bytes of history can hold billions of files.
    """
    commits = git(root, "rev-list", f"--max-count={MOST_COMMITS + 1}", head, f"^{base}", "--")
    if len(commits.split()) > MOST_COMMITS:
        raise GolfError(f"it has more than the limit of {MOST_COMMITS:,} commits")
    usual = _bytes_of_names(root, base)
    room = MOST_NEW_NAMES_MIB << 20
    for commit in commits.decode().split():
        room -= max(0, _bytes_of_names(root, commit, usual + room + 1) - usual)
        if room < 0:
            raise GolfError(
                f"its commits add more than the limit of {MOST_NEW_NAMES_MIB} MiB of file names"
            )


def _bytes_of_names(root: Path, commit: str, most: int = -1) -> int:
    """Measure the list of a commit's files and folders, and read no more than `most` of it."""
    command = ["git", "-C", str(root), "ls-tree", "-r", "-t", "-z", "--name-only", commit]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as listing:
        assert listing.stdout is not None
        return len(listing.stdout.read(most))


def paths_between(root: Path, base: str, head: str) -> list[str]:
    """Return what any commit that only the head has changes, even if a later one undoes that."""
    listing = git(
        root,
        # With `-c`, a merge shows the files that are as in none of its parents.
        *("diff-tree", "--stdin", "--root", "-c", "-r", "-z", "--no-commit-id", "--name-only"),
        "--no-renames",
        stdin=git(root, "rev-list", head, f"^{base}", "--"),
    )
    return sorted(set(os.fsdecode(listing).split("\0")[:-1]))


def messages_between(root: Path, base: str, head: str) -> str:
    return git(root, "rev-list", "--format=%B", head, f"^{base}", "--").decode(errors="replace")


def bytes_between(root: Path, base: str, head: str) -> int:
    """Return the size of all that the head's history would add to every clone."""
    objects = git(root, "rev-list", "--objects", "--no-object-names", head, f"^{base}", "--")
    sizes = git(root, "cat-file", "--batch-check=%(objectsize)", stdin=objects)
    return sum(map(int, sizes.split()))


def _quoted(path: str) -> str:
    """Quote a path as C does, with every byte in octal, so that none can end the line."""
    return '"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(path)) + '"'
