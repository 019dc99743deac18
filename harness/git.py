"""Asking git, with answers that do not depend on the user's settings."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path

from harness.errors import GolfError

_ENVIRONMENT = {"LC_ALL": "C", "GIT_LITERAL_PATHSPECS": "1", "GIT_NO_REPLACE_OBJECTS": "1"}
# A hook's environment names its own repository, and the other pathspec modes clash with ours.
_OVERRULED = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR"),
    *("GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"),
)


class GitError(GolfError):
    """Git is missing, or it refused."""


def git(root: Path, *arguments: str, stdin: bytes = b"", fetch: bool = True) -> bytes:
    """Without `fetch`, a partial clone fails rather than download what it lacks, file by file."""
    inherited = {name: value for name, value in os.environ.items() if name not in _OVERRULED}
    try:
        done = subprocess.run(
            ["git", "-C", root, *arguments],
            input=stdin,
            capture_output=True,
            env=inherited | _ENVIRONMENT | ({} if fetch else {"GIT_NO_LAZY_FETCH": "1"}),
            check=False,
        )
    except FileNotFoundError as error:
        raise GitError("git is not installed") from error
    if done.returncode:
        raise GitError(f"git {arguments[0]}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def read_blobs(
    root: Path, ids: Iterable[str], most_bytes: int, fetch: bool = True
) -> dict[str, bytes]:
    """Blobs by their ids, in two processes. Larger ones are left out.

    So are missing ones, but without `fetch` these are an error.
    """
    asked = "".join(f"{blob}\n" for blob in dict.fromkeys(ids))
    if not asked:
        return {}
    sizes = {}
    listing = git(root, "cat-file", "--batch-check", "--buffer", stdin=asked.encode(), fetch=fetch)
    for line in listing.decode().splitlines():
        blob, kind, *size = line.split()
        if kind == "missing" and not fetch:
            raise GitError(f"git cat-file: {blob} is missing")
        if kind == "blob" and int(size[0]) <= most_bytes:
            sizes[blob] = int(size[0])
    wanted = "".join(f"{blob}\n" for blob in sizes)
    stream = git(root, "cat-file", "--batch", "--buffer", stdin=wanted.encode())
    blobs, position = {}, 0
    for blob, length in sizes.items():
        start = stream.index(b"\n", position) + 1
        blobs[blob], position = stream[start : start + length], start + length + 1
    return blobs
