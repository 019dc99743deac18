"""`init`, `new` and `import` add to a repository. They replace nothing unless asked to."""

import os
from collections.abc import Mapping
from pathlib import Path

from harness import files, writing
from harness.errors import FileError
from harness.features.create.draft import Draft
from harness.repository import CASES, SOLUTIONS

# Git keeps no empty folder, so a fresh clone would have nowhere to save an entry.
_PLACEHOLDER = ".gitkeep"


class ExistsError(FileError):
    """Something would be overwritten, and that was not asked for."""


class Adder:
    """An adder puts puzzles and entries into a transaction, and notes what they would replace."""

    def __init__(self, changes: writing.Transaction, overwrite: bool = False) -> None:
        self._changes = changes
        self._root = changes.root
        self._overwrite = overwrite
        self.replaced: dict[str, bytes] = {}
        """These are the files that will be lost, by their paths from the root."""

    def add_file(self, path: Path, data: bytes) -> bool:
        """Tell whether the file is written. It is not if the repository holds it already."""
        target = self._target(path)
        if _holds(self._root / target, data):
            return False
        self._make_way(target, {})
        self._changes.write(target, data)
        return True

    def holds_puzzle(self, draft: Draft) -> bool:
        """Tell whether the repository has this puzzle already.

        Files that the user added to it make no difference, unless it is to be overwritten.
        """
        folder = self._root / self._target(Path(CASES, draft.name))
        for extra in _files_in(folder).keys() - draft.files.keys():
            if self._overwrite or extra.partition("/")[0] in draft.own_folders:
                return False
        return all(_holds(folder / name, _as_bytes(each)) for name, each in draft.files.items())

    def add_puzzle(self, name: str, contents: Mapping[str, str | bytes]) -> Path:
        """Return where the puzzle waits. Its folder will hold exactly the `contents`."""
        data = {file: _as_bytes(content) for file, content in contents.items()}
        target = self._target(Path(CASES, name))
        self._make_way(target, data)
        waiting = self._changes.write_folder(target, data)
        self._add_folder_of_entries(target.name)
        return waiting

    def _add_folder_of_entries(self, puzzle: str) -> None:
        folder = self._root / SOLUTIONS / puzzle
        if not (folder.is_dir() and any(folder.iterdir())):
            self._changes.write(Path(SOLUTIONS, puzzle, _PLACEHOLDER), b"")

    def _target(self, path: Path) -> Path:
        there = find_in_any_case(self._root / path)
        if there is None:
            return path
        return path.with_name(there.name)

    def _make_way(self, target: Path, successors: Mapping[str, bytes]) -> None:
        there = self._root / target
        if not os.path.lexists(there):
            return
        if not self._overwrite:
            cause = "exists and differs, so nothing was written; --force replaces it"
            raise ExistsError(there, cause)
        if there.is_file():
            self.replaced[target.as_posix()] = there.read_bytes()
        for name, file in _files_in(there).items():
            if file.read_bytes() != successors.get(name):
                self.replaced[f"{target.as_posix()}/{name}"] = file.read_bytes()


def find_in_any_case(path: Path) -> Path | None:
    """Return what is there in any letter case, since macOS could not check out both names."""
    if not path.parent.is_dir():
        return None
    return files.find(path.parent, path.name)


def _as_bytes(content: str | bytes) -> bytes:
    if isinstance(content, str):
        return content.encode()
    return content


def _files_in(folder: Path) -> dict[str, Path]:
    found = {}
    for file in folder.rglob("*"):
        path = file.relative_to(folder)
        if file.is_file() and "__pycache__" not in path.parts and file.name != ".DS_Store":
            found[path.as_posix()] = file
    return found


def _holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data
