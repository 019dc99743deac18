"""All that the harness asks of git, with answers that do not depend on the user's settings."""

import os
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from harness import files
from harness.errors import GolfError

_ENVIRONMENT = {
    "LC_ALL": "C",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_FLUSH": "0",
}
# A hook's environment names its own repository, and the other pathspec modes clash with ours.
_OVERRULED = (
    "GOLF_ROUND_KEYS",  # No hook or filter needs to see them.
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR"),
    *("GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"),
)
_SYMLINK_MODE = "120000"


class GitError(GolfError):
    """Git is missing, or it refused."""


class File(Struct, frozen=True):
    mode: str
    blob: str
    size: int

    @property
    def is_regular(self) -> bool:
        return self.mode.startswith("100")

    @property
    def is_symlink(self) -> bool:
        return self.mode == _SYMLINK_MODE


Tree = dict[str, File]
"""By path from the folder that was asked about. A path outside that starts with `/`."""


class Change(Struct, frozen=True, array_like=True):
    step: int
    """Counts the commits that changed the folder, in first-parent order."""
    path: str
    blob: str | None
    """None when the file was deleted, or is no longer a plain file."""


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


def top_of(root: Path) -> Path:
    """The way up to the top of the working tree."""
    return Path(os.fsdecode(git(root, "rev-parse", "--show-cdup")).strip())


def is_modified(root: Path, *paths: str) -> bool:
    """Whether there is uncommitted work under these paths."""
    try:
        return bool(git(root, "status", "--porcelain", "--", *paths))
    except GitError:
        return False  # A bare repository has no files to be uncommitted.


def is_tracked(file: Path) -> bool:
    return bool(git(file.parent, "ls-files", "--", file.name))


def would_add(file: Path) -> bool:
    """Whether the file is neither tracked nor ignored."""
    return bool(git(file.parent, "ls-files", "--others", "--exclude-standard", "--", file.name))


def exclude_file(root: Path) -> Path:
    """Where this clone alone lists what it ignores."""
    return root / os.fsdecode(git(root, "rev-parse", "--git-path", "info/exclude")[:-1])


def prefix_of(root: Path) -> str:
    """The way down from the top of the working tree."""
    return os.fsdecode(git(root, "rev-parse", "--show-prefix")).removesuffix("\n")


def commit_of(root: Path, ref: str) -> str:
    try:
        found = git(root, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    except GitError as error:
        raise GolfError(
            f"git knows no commit '{ref}' here; check the name, or run `git fetch`"
        ) from error
    return found.decode().strip()


def merge_base(root: Path, base: str, head: str) -> str:
    try:
        return git(root, "merge-base", base, head).decode().strip()
    except GitError as error:
        raise GolfError(
            "the base and the head have no commit in common; "
            "in a shallow clone, run `git fetch --unshallow`"
        ) from error


def remotes(root: Path) -> dict[str, str]:
    """Each remote's URL, by its name."""
    lines = (line.split() for line in os.fsdecode(git(root, "remote", "--verbose")).splitlines())
    return {words[0]: words[1] for words in lines if words[2:3] == ["(fetch)"]}


def newest_pushed(root: Path, remote: str) -> str | None:
    """The newest commit up to HEAD that the remote had when it was last heard from."""
    branches = git(root, "for-each-ref", "--format=%(objectname)", f"refs/remotes/{remote}/")
    try:
        return git(root, "merge-base", "HEAD", *branches.decode().split()).decode().strip()
    except GitError:
        return None


def read_tree(root: Path, commit: str) -> Tree:
    prefix = prefix_of(root)
    listing = git(root, "ls-tree", "-r", "-z", "--long", "--full-tree", commit)
    tree = {}
    for line in os.fsdecode(listing).split("\0")[:-1]:
        facts, _, path = line.partition("\t")
        mode, _, blob, size = facts.split()
        path = path.removeprefix(prefix) if path.startswith(prefix) else f"/{path}"
        tree[path] = File(mode, blob, int(size) if size.isdecimal() else 0)
    return tree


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


def history_id(root: Path, revision: str) -> bytes | None:
    """What stands for all of a revision's history; None in a shallow clone, which can deepen."""
    asked = "--is-shallow-repository", "--show-prefix", "--revs-only", "--end-of-options", revision
    answer = git(root, "rev-parse", *asked)
    return None if answer.startswith(b"true") else answer


def read_changes(root: Path, revision: str, folder: str) -> list[Change]:
    """What each commit did in a folder, oldest first, in two processes.

    Only plumbing is used, since `git log` obeys many of the user's settings.
    """
    # A branch with no commit yet has an empty history, not a broken one.
    unborn = ["--ignore-missing"] if revision == "HEAD" else []
    listing = "rev-list", "--first-parent", "--reverse", *unborn, "--end-of-options", revision, "--"
    commits = git(root, *listing).split()
    # Naming the parent makes a merge a change against its first parent, like any other commit.
    pairs = [*commits[:1], *map(b" ".join, zip(commits[1:], commits, strict=False))]
    report = git(
        root,
        *("diff-tree", "--stdin", "--root", "-r", "-z", "--raw", "--no-abbrev", "--no-renames"),
        *("--relative", "--", f"{folder}/"),
        stdin=b"".join(pair + b"\n" for pair in pairs),
        fetch=False,
    )
    return list(_changes_in(report))


def _changes_in(report: bytes) -> Iterator[Change]:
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


def paths_added(root: Path, base: str, head: str, folder: str) -> set[str]:
    """What any commit of the head that the base lacks put in a folder, even if it is gone again."""
    listing = git(
        root,
        *("diff-tree", "--stdin", "-r", "-z", "--no-commit-id", "--name-only", "--no-renames"),
        *("--diff-filter=AM", "--relative", "--", f"{folder}/"),
        stdin=git(root, "rev-list", head, f"^{base}", "--"),
    )
    return {files.printable_name(os.fsdecode(path)) for path in listing.split(b"\0")[:-1]}


def fetch_branch(root: Path, branch: str) -> str:
    """The commit at the tip of `origin`'s branch."""
    git(root, "fetch", "--quiet", "origin", f"refs/heads/{branch}")
    return commit_of(root, "FETCH_HEAD")


def commit_paths(
    root: Path, parent: str, paths: Sequence[str], message: str, name: str, email: str
) -> bool:
    """Make HEAD a child of `parent` that has these paths as on disk. False if they are alike."""
    git(root, "reset", "--quiet", parent)
    if known := [p for p in paths if os.path.lexists(root / p) or git(root, "ls-files", "--", p)]:
        git(root, "add", "--all", "--force", "--", *known)
    if not git(root, "diff", "--cached", "--name-only"):
        return False
    identity = "-c", f"user.name={name}", "-c", f"user.email={email}"
    git(root, *identity, "commit", "--quiet", "--message", message)
    return True


def push_head(root: Path, branch: str) -> None:
    """Push the last commit to `origin`'s branch. If that fails, the commit is undone."""
    try:
        git(root, "push", "--quiet", "origin", f"HEAD:refs/heads/{branch}")
    except GitError:
        git(root, "reset", "--quiet", "--soft", "HEAD^")
        raise
