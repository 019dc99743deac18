"""Commits as listings of files, and their puzzles as folders that are safe to read."""

import os
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from harness import files
from harness.errors import FileError, GolfError
from harness.git import GitError, git, read_blobs
from harness.puzzle.suite import MOST_FILE_MIB
from harness.repository import CASES, SOLUTIONS, find_root

CONFIG = "golf.toml"

_SYMLINK_MODE = "120000"
_NOWHERE = f"{os.devnull}/nowhere"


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
"""By path from the golf repository's root. A path outside that starts with `/`."""


def find_checkout() -> Path:
    """The golf repository around the current folder, whatever state its files are in."""
    root = find_root(Path())
    try:
        top = git(root or Path(), "rev-parse", "--show-cdup")
    except GitError as error:
        raise GolfError(f"{Path.cwd()}: this needs a git repository ({error})") from error
    return root or Path(os.fsdecode(top).strip())


def has_uncommitted_work(checkout: Path) -> bool:
    try:
        return bool(git(checkout, "status", "--porcelain", "--", CASES, SOLUTIONS))
    except GitError:
        return False  # A bare repository has no files to be uncommitted.


def commit_of(checkout: Path, ref: str) -> str:
    try:
        found = git(checkout, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    except GitError as error:
        raise GolfError(
            f"git knows no commit '{ref}' here; check the name, or run `git fetch`"
        ) from error
    return found.decode().strip()


def merge_base(checkout: Path, base: str, head: str) -> str:
    try:
        return git(checkout, "merge-base", base, head).decode().strip()
    except GitError as error:
        raise GolfError(
            "the base and the head have no commit in common; "
            "in a shallow clone, run `git fetch --unshallow`"
        ) from error


def read_tree(checkout: Path, commit: str) -> Tree:
    prefix = os.fsdecode(git(checkout, "rev-parse", "--show-prefix")).removesuffix("\n")
    listing = git(checkout, "ls-tree", "-r", "-z", "--long", "--full-tree", commit)
    tree = {}
    for line in os.fsdecode(listing).split("\0")[:-1]:
        facts, _, path = line.partition("\t")
        mode, _, blob, size = facts.split()
        path = path.removeprefix(prefix) if path.startswith(prefix) else f"/{path}"
        tree[path] = File(mode, blob, int(size) if size.isdecimal() else 0)
    return tree


def puzzle_of(path: str) -> str | None:
    """The puzzle whose folder holds this path."""
    top, *parts = path.split("/")
    if top == CASES and len(parts) > 1 and not files.is_clutter(parts[0]):
        return files.printable_name(parts[0])
    return None


def is_config(path: str) -> bool:
    return path.lower() == CONFIG


def by_puzzle(tree: Tree) -> dict[str, Tree]:
    grouped: dict[str, Tree] = {}
    for path, file in tree.items():
        if name := puzzle_of(path):
            grouped.setdefault(name, {})[path] = file
    return grouped


def export(checkout: Path, tree: Mapping[str, File], folder: Path) -> None:
    """Write files under a folder, as plain data that never replaces or leads to another file."""
    # A crafted tree can hold `..` and `.git`. Both count as clutter, which no puzzle reads.
    wanted = {
        path: file for path, file in tree.items() if not any(map(files.is_clutter, path.split("/")))
    }
    regular = (file.blob for file in wanted.values() if file.is_regular)
    blobs = read_blobs(checkout, regular, MOST_FILE_MIB << 20)
    for path, file in wanted.items():
        try:
            _write(folder / path, file, blobs.get(file.blob, b""))
        except (FileExistsError, NotADirectoryError) as error:
            raise FileError(path, "clashes with the name of another file") from error


def _write(place: Path, file: File, data: bytes) -> None:
    """What is not read keeps its kind and its size, and so gets the usual error."""
    place.parent.mkdir(parents=True, exist_ok=True)
    if not file.is_regular:
        place.symlink_to(_NOWHERE)
        return
    with place.open("xb") as written:
        written.write(data)
        written.truncate(file.size)
