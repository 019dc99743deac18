"""What each commit of a branch did under `solutions/`, in a fixed number of git processes."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from harness import files
from harness.git import git
from harness.judge.cache import Cache, key_of
from harness.repository import SOLUTIONS

SHALLOW = (
    "This clone is shallow, so ties, earlier scores and records may be wrong or missing; run "
    "`git fetch --unshallow` (in a workflow, check out with `fetch-depth: 0`)."
)


class Change(NamedTuple):
    step: int
    """Counts the commits that touch `solutions/`, in first-parent order."""
    path: str
    blob: str | None
    """None when the file was deleted, or is no longer a plain file."""


def read_changes(
    checkout: Path, revision: str, notify: Callable[[str], None], cache: Cache | None = None
) -> list[Change]:
    """Oldest first. Only plumbing is used, since `git log` obeys many of the user's settings."""
    place = git(checkout, "rev-parse", "--is-shallow-repository", "--show-prefix")
    if place.startswith(b"true"):
        notify(SHALLOW)
    # A branch with no commit yet has an empty history, not a broken one.
    unborn = ["--ignore-missing"] if revision == "HEAD" else []
    listing = "rev-list", "--first-parent", "--reverse", *unborn, "--end-of-options", revision, "--"
    commits = git(checkout, *listing)
    key = key_of("changes", place, commits)
    changes = cache.get(key, list[Change]) if cache else None
    if changes is None:
        changes = list(_parse(_differences(checkout, commits.split())))
        if cache:
            cache.put(key, changes)
    return changes


def _differences(checkout: Path, commits: list[bytes]) -> bytes:
    # Naming the parent makes a merge a change against its first parent, like any other commit.
    pairs = [*commits[:1], *map(b" ".join, zip(commits[1:], commits, strict=False))]
    return git(
        checkout,
        *("diff-tree", "--stdin", "--root", "-r", "-z", "--raw", "--no-abbrev", "--no-renames"),
        *("--relative", "--", f"{SOLUTIONS}/"),
        stdin=b"".join(pair + b"\n" for pair in pairs),
        fetch=False,
    )


def _parse(report: bytes) -> Iterator[Change]:
    """Each commit's id is followed by `:mode mode blob blob status` and a path, per file."""
    fields = iter(report.split(b"\0")[:-1])
    step = 0
    for field in fields:
        if not field.startswith(b":"):
            step += 1
            continue
        _, mode, _, blob, _ = field.decode().split()
        path = files.printable_name(os.fsdecode(next(fields)))
        yield Change(step, path, blob if mode.startswith("100") else None)
