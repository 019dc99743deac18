"""This module finds the seals that reached the branch after their round's deadline."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from harness.entry.entry import Entry
from harness.entry.round import Round, moment
from harness.git import GitError, git

# The gate may merge a punctual entry after the deadline, so it notes when GitHub received it.
_RECEIVED = re.compile(r"^Received: (\S+)$", re.MULTILINE)
_GATE = "github-actions[bot]"


def late_notices(root: Path, current: Round, sealed: Iterable[Entry]) -> Iterator[str]:
    if current.deadline is None or not current.is_past_deadline:
        return
    if _is_shallow(root):
        yield "This clone is shallow, so late entries cannot be told; run `git fetch --unshallow`."
        return
    for entry in sealed:
        arrival = _committed_at(root, entry.path) or _saved_at(root / entry.path)
        if arrival > current.deadline:
            yield (
                f"{entry.path} is late: it arrived at {arrival:%Y-%m-%dT%H:%M:%SZ}, after the "
                f"deadline {current.deadline_text}. It counts, since a maintainer let it in; "
                "to leave it out, close the round on a commit without it."
            )


def _is_shallow(root: Path) -> bool:
    try:
        return git(root, "rev-parse", "--is-shallow-repository").strip() == b"true"
    except GitError:
        return False


def _saved_at(file: Path) -> datetime:
    return datetime.fromtimestamp(file.stat().st_mtime, UTC)


def _committed_at(root: Path, path: str) -> datetime | None:
    """Return when a file reached this branch as it is now, or None if it is not committed.

    A golfer can date their own commit as they like, so the merge's date is the one that counts.
    """
    try:
        if git(root, "status", "--porcelain", "--untracked-files=all", "--", path):
            return None
        fields = "--format=%ct%n%P%n%cn%n%B"
        found = git(root, "rev-list", "--first-parent", "-1", fields, "HEAD", "--", path)
    except GitError:
        return None
    if not found:
        return None
    _, seconds, parents, committer, message = found.decode(errors="replace").split("\n", 4)
    is_by_maintainer = len(parents.split()) > 1 or committer == _GATE
    received = _RECEIVED.findall(message)
    if is_by_maintainer and received:
        with suppress(ValueError):
            return moment(datetime.fromisoformat(received[-1])).astimezone(UTC)
    return datetime.fromtimestamp(int(seconds), UTC)
