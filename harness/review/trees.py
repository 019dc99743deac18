"""Commits as listings of files, and their puzzles as folders that are safe to read."""

import os
from collections.abc import Mapping
from pathlib import Path

from harness import files
from harness.errors import FileError, GolfError
from harness.git import File, GitError, Tree, read_blobs, top_of
from harness.puzzle.cases import MOST_FILE_MIB
from harness.repository import CASES, find_root

CONFIG = "golf.toml"

_NOWHERE = f"{os.devnull}/nowhere"


def find_checkout() -> Path:
    """The golf repository around the current folder, whatever state its files are in."""
    root = find_root(Path())
    try:
        top = top_of(root or Path())
    except GitError as error:
        raise GolfError(f"{Path.cwd()}: this needs a git repository ({error})") from error
    return root or top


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
