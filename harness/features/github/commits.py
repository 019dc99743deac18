"""This module fetches, makes and pushes the gate's commits. It never touches the working tree."""

import hashlib
import os
import time
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path

import msgspec

from harness.features.github.api import BOT
from harness.features.github.offers import User
from harness.features.review.pull_request import is_generated
from harness.git import File, git, read_tree
from harness.repository import SOLUTIONS

BOT_USER = User(BOT, 41898282)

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
        for path, file in read_tree(root, commit).items()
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
