"""This module asks git, from 2.30 up, in ways that no setting of the user's can change."""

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
# Only newer releases know the first; with the second, an older one can reach no remote.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_SYMLINK_MODE = "120000"


class GitError(GolfError):
    """Git is missing, or it refused."""


class GitMissing(GitError):
    """No git is installed."""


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
"""Its paths start at the folder that was asked about. One outside that starts with `/`."""


class Change(Struct, frozen=True, array_like=True):
    step: int
    """It counts the commits that changed the folder, in first-parent order."""
    path: str
    blob: str | None
    """It is None when the file was deleted, or is no longer a plain file."""


def git(root: Path, *arguments: str, stdin: bytes = b"", fetch: bool = True) -> bytes:
    """Run git. Without `fetch`, a partial clone fails rather than download what it lacks."""
    environment = {name: value for name, value in os.environ.items() if name not in _OVERRULED}
    environment |= _ENVIRONMENT
    if not fetch:
        environment |= _OFFLINE
    try:
        done = subprocess.run(
            ["git", "-C", root, *arguments],
            input=stdin,
            capture_output=True,
            env=environment,
            check=False,
        )
    except FileNotFoundError as error:
        raise GitMissing("git is not installed") from error
    if done.returncode:
        command = next(word for word in arguments if word != "-c" and "=" not in word)
        raise GitError(f"git {command}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def top_of(root: Path) -> Path:
    """Return the way up to the top of the working tree."""
    return Path(os.fsdecode(git(root, "rev-parse", "--show-cdup")).strip())


def is_modified(root: Path, *paths: str) -> bool:
    """Tell whether there is uncommitted work under these paths. A new file is such work."""
    everything = "--untracked-files=normal", "--ignore-submodules=none"
    try:
        return bool(git(root, "status", "--porcelain", *everything, "--", *paths))
    except GitError:
        return False  # A bare repository has no files to be uncommitted.


def is_tracked(file: Path) -> bool:
    return bool(git(file.parent, "ls-files", "--", file.name))


def would_add(file: Path) -> bool:
    """Tell whether the file is neither tracked nor ignored."""
    return bool(git(file.parent, "ls-files", "--others", "--exclude-standard", "--", file.name))


def ignored_files(root: Path, folders: Sequence[str]) -> set[str]:
    """Return the paths in these folders that git ignores and does not track."""
    listing = git(
        root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", *folders
    )
    return _paths_in(listing)


def exclude_file(root: Path) -> Path:
    """Return the file in which this clone alone lists what it ignores."""
    return root / os.fsdecode(git(root, "rev-parse", "--git-path", "info/exclude")[:-1])


def prefix_of(root: Path) -> str:
    """Return the way down from the top of the working tree."""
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
    """Return each remote's URL by its name."""
    lines = (line.split() for line in os.fsdecode(git(root, "remote", "--verbose")).splitlines())
    return {words[0]: words[1] for words in lines if words[2:3] == ["(fetch)"]}


def newest_pushed(root: Path, remote: str) -> str | None:
    """Return the newest commit up to HEAD that the remote had when it was last heard from."""
    branches = git(root, "for-each-ref", "--format=%(objectname)", f"refs/remotes/{remote}/")
    try:
        return git(root, "merge-base", "HEAD", *branches.decode().split()).decode().strip()
    except GitError:
        return None


def read_tree(root: Path, commit: str) -> Tree:
    prefix = prefix_of(root)
    asked = "ls-tree", "-r", "-z", "--full-tree"
    if remote := _promisor(root):  # The sizes are in the blobs.
        lines = git(root, *asked, commit).split(b"\0")[:-1]
        described = (line.partition(b"\t")[0].decode().split() for line in lines)
        _fetch_missing(root, remote, [blob for _, kind, blob in described if kind == "blob"])
    tree = {}
    for line in os.fsdecode(git(root, *asked, "--long", commit)).split("\0")[:-1]:
        facts, _, path = line.partition("\t")
        mode, _, blob, size = facts.split()
        if size == "-":  # It is a submodule.
            size = "0"
        if path.startswith(prefix):
            tree[path.removeprefix(prefix)] = File(mode, blob, int(size))
        else:
            tree[f"/{path}"] = File(mode, blob, int(size))
    return tree


def read_blobs(
    root: Path, ids: Iterable[str], most_bytes: int, fetch: bool = True
) -> dict[str, bytes]:
    """Return blobs by their ids, and leave out the larger ones. A missing one is an error.

    With `fetch`, a partial clone first gets those that it lacks.
    """
    asked = list(dict.fromkeys(ids))
    if not asked:
        return {}
    if fetch and (remote := _promisor(root)):
        _fetch_missing(root, remote, asked)
    sizes = {}
    listing = git(root, "cat-file", "--batch-check", "--buffer", stdin=_lines(asked), fetch=False)
    for line in listing.decode().splitlines():
        blob, kind, *size = line.split()
        if kind == "missing":
            raise GitError(f"git cat-file: {blob} is missing")
        if kind == "blob" and int(size[0]) <= most_bytes:
            sizes[blob] = int(size[0])
    stream = git(root, "cat-file", "--batch", "--buffer", stdin=_lines(sizes))
    blobs, position = {}, 0
    for blob, length in sizes.items():
        start = stream.index(b"\n", position) + 1
        blobs[blob] = stream[start : start + length]
        position = start + length + 1
    return blobs


def is_partial(root: Path) -> bool:
    """Tell whether the clone was made with `--filter`."""
    return _promisor(root) is not None


def _promisor(root: Path) -> str | None:
    """Return the remote from which a partial clone gets what it lacks."""
    keys = r"^(remote\..*\.promisor|extensions\.partialclone)$"
    try:
        settings = git(root, "config", "--local", "--get-regexp", keys)
    except GitError:
        return None  # None of them is set.
    for line in os.fsdecode(settings).splitlines():
        key, _, value = line.partition(" ")
        if key == "extensions.partialclone":
            return value
        if value != "false":
            return key.removeprefix("remote.").removesuffix(".promisor")
    return None


def _fetch_missing(root: Path, remote: str, blobs: Iterable[str]) -> None:
    """Fetch in one request the blobs for which git would make one request each."""
    everything = "--batch-all-objects", "--unordered", "--batch-check=%(objectname)"
    missing = set(blobs) - set(git(root, "cat-file", *everything).decode().split())
    if missing:
        git(
            root,
            *("-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet", "--stdin"),
            *("--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--no-auto-gc"),
            *("--filter=blob:none", "--", remote),
            stdin=_lines(sorted(missing)),
        )


def _lines(words: Iterable[str]) -> bytes:
    return "".join(f"{word}\n" for word in words).encode()


def _paths_in(listing: bytes) -> set[str]:
    return {files.printable_name(os.fsdecode(path)) for path in listing.split(b"\0")[:-1]}


def history_id(root: Path, revision: str) -> bytes | None:
    """Return what stands for all of a revision's history, or None in a shallow clone."""
    asked = "--is-shallow-repository", "--show-prefix", "--revs-only", "--end-of-options", revision
    answer = git(root, "rev-parse", *asked)
    if answer.startswith(b"true"):
        return None
    return answer


def read_changes(root: Path, revision: str, folder: str) -> list[Change]:
    """Return what each commit did in a folder, oldest first, in two processes.

    Only plumbing is used, since `git log` obeys many of the user's settings.
    """
    listing = ["rev-list", "--first-parent", "--reverse"]
    if revision == "HEAD":
        # A branch with no commit yet has an empty history, not a broken one.
        listing.append("--ignore-missing")
    commits = git(root, *listing, "--end-of-options", revision, "--").split()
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
    """Parse a report. After a commit's id, each file has `:mode mode blob blob status`, a path."""
    fields = iter(report.split(b"\0")[:-1])
    step = 0
    for field in fields:
        if not field.startswith(b":"):
            step += 1
            continue
        _, mode, _, blob, _ = field.decode().split()
        path = files.printable_name(os.fsdecode(next(fields)))
        if mode.startswith("100"):
            yield Change(step, path, blob)
        else:
            yield Change(step, path, None)


def paths_added(root: Path, base: str, head: str, folder: str) -> set[str]:
    """Return what any commit that only the head has put in a folder, even if it is gone again."""
    listing = git(
        root,
        # With `-c`, a merge shows the files that are as in none of its parents.
        *("diff-tree", "--stdin", "--root", "-c", "-r", "-z", "--no-commit-id", "--name-only"),
        *("--no-renames", "--diff-filter=AMT", "--", f"{folder}/"),
        stdin=git(root, "rev-list", head, f"^{base}", "--"),
    )
    prefix = files.printable_name(prefix_of(root))
    return {path.removeprefix(prefix) for path in _paths_in(listing)}


def fetch_branch(root: Path, branch: str) -> str:
    """Fetch a branch of `origin`, and return the commit at its tip."""
    git(
        root,
        "fetch",
        "--quiet",
        "--no-tags",
        "--recurse-submodules=no",
        "origin",
        f"refs/heads/{branch}",
    )
    return commit_of(root, "FETCH_HEAD")


def commit_paths(
    root: Path, parent: str, paths: Sequence[str], message: str, name: str, email: str
) -> bool:
    """Commit these paths as they are on disk, on top of `parent`. Tell whether that changed any."""
    git(root, "reset", "--quiet", parent)
    if known := [p for p in paths if os.path.lexists(root / p) or git(root, "ls-files", "--", p)]:
        git(root, "add", "--all", "--force", "--", *known)
    if not git(root, "diff-index", "--cached", "--name-only", "HEAD"):
        return False
    identity = "-c", f"user.name={name}", "-c", f"user.email={email}"
    git(root, *identity, "commit", "--quiet", "--no-gpg-sign", "--message", message)
    return True


def push_head(root: Path, branch: str) -> None:
    """Push the last commit to `origin`'s branch. If that fails, the commit is undone."""
    try:
        git(root, "push", "--quiet", "--no-follow-tags", "origin", f"HEAD:refs/heads/{branch}")
    except GitError:
        git(root, "reset", "--quiet", "--soft", "HEAD^")
        raise
