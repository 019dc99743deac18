"""The board's pages on disk. Nothing is read, written or removed through a symbolic link."""

import os
import re
import stat
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from harness import files
from harness.board.board import GUIDES, Board
from harness.entry.seal import KEYS_VARIABLE
from harness.errors import FileError, MachineError
from harness.judge.cache import Cache, cached, key_of
from harness.pages import FOLDER, MARK
from harness.puzzle.summary import rules_line

_PAGE_CODE = ("pages", "board", "entry", "pysource", "puzzle/rules.py", "text.py")
_SUBFOLDERS = tuple(f"{FOLDER}/{name}" for name in ("puzzles", "golfers", "charts"))
_OUR_NAMES = (
    rf"(?a){FOLDER}/((standings|unranked|more|index-\d+)(\.\d+)?\.md|\w+/[-\w.]+\.(md|svg))"
)


def introduced(board: Board, root: Path) -> Board:
    """Return the board with what its pages say of the repository's other files."""
    introductions: dict[str, tuple[str | None, str]] = {}
    for puzzle in board.puzzles:
        statement = puzzle.statement
        introductions[puzzle.name] = statement.name if statement else None, rules_line(puzzle)
    guides = tuple(path for path in GUIDES if (root / path).is_file())
    return msgspec.structs.replace(board, introductions=introductions, guides=guides)


def write_board(board: Board, root: str | os.PathLike[str]) -> list[str]:
    """Write `scoreboard.md` and the files beside it, and return the names of those that changed."""
    if board.unopened:
        raise MachineError(f"{board.unopened[0].entry.path}: {KEYS_VARIABLE} lacks its key")
    return write_pages(Path(root), pages_of(board))


def pages_of(board: Board, cache: Cache | None = None) -> dict[str, str]:
    """`render`, which a run with nothing changed does not even import."""
    content = msgspec.json.encode(board, enc_hook=os.fsencode)
    key = key_of("pages", sys.version, content, code=_PAGE_CODE)

    def rendered() -> dict[str, str]:
        from harness.pages.scoreboard import render

        return render(board)

    return cached(cache, key, dict[str, str], rendered)


def stale_pages(root: Path, pages: Mapping[str, str]) -> list[str]:
    """The files that do not hold what they should, then those left from an earlier board.

    `pages` are all of a board's. A CRLF checkout is not stale.
    """
    folders = _real_folders(root)
    changed = [
        name
        for name, text in pages.items()
        if os.path.dirname(name) not in ("", *folders) or _on_disk(root, name) != text.encode()
    ]
    return changed + list(_leftovers(root, folders, pages))


def write_pages(root: Path, pages: Mapping[str, str]) -> list[str]:
    """Replace or remove the stale files, each atomically, and return their names."""
    stale = stale_pages(root, pages)
    changed = [name for name in stale if name in pages]
    folders = sorted({folder for name in changed for folder in Path(name).parents[:-1]})
    _check_places([root / folder for folder in folders], [root / name for name in changed])
    try:
        for folder in folders:
            (root / folder).mkdir(exist_ok=True)
        # The front page goes last, so that it never links to a page that is not there yet.
        for name in sorted(changed, key=lambda name: "/" not in name):
            files.replace(root / name, pages[name].encode())
        for name in stale[len(changed) :]:
            (root / name).unlink(missing_ok=True)
            for folder in Path(name).parents[:-1]:
                with suppress(OSError):  # It is not empty.
                    (root / folder).rmdir()
    except OSError as error:
        raise MachineError(f"{error.filename}: cannot be written: {error.strerror}") from error
    return stale


def _check_places(folders: list[Path], pages: list[Path]) -> None:
    for folder in folders:
        if os.path.lexists(folder) and not _is_real_folder(folder):
            kind = "a symbolic link" if folder.is_symlink() else "a file"
            raise FileError(folder, f"is {kind}, but the board needs a folder here; move it away")
    for page in pages:
        if _is_real_folder(page):
            raise FileError(page, "is a folder, but the board needs a file here; move it away")


def _is_real_folder(path: Path) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _real_folders(root: Path) -> list[str]:
    if not _is_real_folder(root / FOLDER):
        return []
    return [FOLDER, *(name for name in _SUBFOLDERS if _is_real_folder(root / name))]


def _leftovers(root: Path, folders: list[str], pages: Mapping[str, str]) -> Iterator[str]:
    """A file is ours if it has both a name that we give and our mark."""
    for folder in folders:
        for item in files.listing(root / folder):
            name = f"{folder}/{item.name}"
            is_unwanted = name not in pages and re.fullmatch(_OUR_NAMES, name)
            if is_unwanted and (_on_disk(root, name) or b"").startswith(MARK.encode()):
                yield name


def _on_disk(root: Path, name: str) -> bytes | None:
    path = os.path.join(root, name)
    with suppress(OSError):
        if stat.S_ISREG(os.lstat(path).st_mode):
            with open(path, "rb") as file:
                return file.read().replace(b"\r\n", b"\n")
    return None
