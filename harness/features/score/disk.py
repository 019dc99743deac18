"""This module keeps the board's pages on disk, and never goes through a symbolic link."""

import codecs
import os
import re
import stat
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from harness import files
from harness.board.board import Board, Introduction
from harness.errors import FileError, MachineError
from harness.features.score.completeness import flaw_of
from harness.judge.cache import Cache, cached
from harness.judge.keys import key_of
from harness.pages import FOLDER, GUIDES, JSON_MARK, MARK, SCOREBOARD
from harness.puzzle.summary import rules_line

_SUBFOLDERS = tuple(f"{FOLDER}/{name}" for name in ("puzzles", "golfers", "charts"))
_OUR_NAMES = re.compile(
    rf"{FOLDER}/((standings|unranked|more|index-\d+)(\.\d+)?\.md|sealed\.json|\w+/[-\w.]+\.(md|svg))",
    re.ASCII,
)


def introduced(board: Board, root: Path) -> Board:
    """Return the board with what its pages say of the repository's other files."""
    introductions = {}
    for puzzle in board.puzzles:
        introductions[puzzle.name] = Introduction(rules=rules_line(puzzle))
        if statement := puzzle.statement:
            introductions[puzzle.name] = Introduction(statement.name, rules_line(puzzle))
    guides = tuple(path for path in GUIDES if (root / path).is_file())
    return msgspec.structs.replace(board, introductions=introductions, guides=guides)


def write_board(board: Board, root: str | os.PathLike[str]) -> list[str]:
    """Write `scoreboard.md` and the files beside it, and return the names of those that changed.

    A board that this machine could not judge as the repository wants is refused.
    """
    if flaw := flaw_of(board):
        raise MachineError(flaw)
    return write_pages(Path(root), pages_of(board))


def pages_of(board: Board, cache: Cache | None = None) -> dict[str, str]:
    """Render the board. A run with nothing changed does not even import the renderer."""
    content = msgspec.json.encode(board, enc_hook=os.fsencode)
    key = key_of("pages", sys.version, content, up_to="pages")

    def rendered() -> dict[str, str]:
        from harness.pages.scoreboard import render

        return render(board)

    return cached(cache, key, dict[str, str], rendered)


def stale_pages(root: Path, pages: Mapping[str, str]) -> list[str]:
    """Return the files that do not hold what they should, then those left from an earlier board.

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
    if not stale_pages(root, pages):
        return []
    from harness import writing  # A run with nothing changed needs no lock.

    with writing.locked(root):  # Two commands at once would mix the pages of two boards.
        return _write_stale(root, pages)


def _write_stale(root: Path, pages: Mapping[str, str]) -> list[str]:
    stale = stale_pages(root, pages)
    changed = [name for name in stale if name in pages]
    folders = sorted({folder for name in changed for folder in Path(name).parents[:-1]})
    for folder in folders:
        _check_folder(root / folder)
    for name in changed:
        _check_page(root, name)
    try:
        for folder in folders:
            (root / folder).mkdir(exist_ok=True)
        # The front page goes last, so that it never links to a page that is not there yet.
        for name in sorted(changed, key=lambda name: name == SCOREBOARD):
            files.replace(root / name, pages[name].encode())
        for name in stale[len(changed) :]:
            (root / name).unlink(missing_ok=True)
            for folder in Path(name).parents[:-1]:
                with suppress(OSError):  # It is not empty.
                    (root / folder).rmdir()
    except OSError as error:
        raise MachineError(f"{error.filename}: cannot be written: {error.strerror}") from error
    return stale


def _check_folder(folder: Path) -> None:
    if folder.is_symlink():
        raise FileError(folder, "is a symbolic link, but the board needs a folder; move it away")
    if folder.exists() and not folder.is_dir():
        raise FileError(folder, "is a file, but the board needs a folder here; move it away")


def _check_page(root: Path, name: str) -> None:
    """Refuse to replace what somebody else has put in a page's place. A link loses nothing."""
    page = root / name
    if _is_real_folder(page):
        raise FileError(page, "is a folder, but the board needs a file here; move it away")
    if page.is_symlink() or not page.is_file():
        return
    text = _on_disk(root, name)
    if text is None or (text.strip() and not _is_generated(text)):
        raise FileError(page, "was not written by `golf score`, so it is kept; move it away")


def _is_generated(text: bytes) -> bool:
    start = text.removeprefix(codecs.BOM_UTF8).lstrip()
    return start.startswith((MARK.encode(), JSON_MARK.encode()))


def _is_real_folder(path: Path) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _real_folders(root: Path) -> list[str]:
    if not _is_real_folder(root / FOLDER):
        return []
    return [FOLDER, *(name for name in _SUBFOLDERS if _is_real_folder(root / name))]


def _leftovers(root: Path, folders: list[str], pages: Mapping[str, str]) -> Iterator[str]:
    """Yield the files that are no longer pages, but have both a name that we give and our mark."""
    for folder in folders:
        for item in files.listing(root / folder):
            name = f"{folder}/{item.name}"
            is_unwanted = name not in pages and _OUR_NAMES.fullmatch(name)
            if is_unwanted and _is_generated(_on_disk(root, name) or b""):
                yield name


def _on_disk(root: Path, name: str) -> bytes | None:
    """Return a plain file's bytes with LF line ends, or None if there is none to read."""
    path = os.path.join(root, name)
    with suppress(OSError):
        if stat.S_ISREG(os.lstat(path).st_mode):
            with open(path, "rb") as file:
                return file.read().replace(b"\r\n", b"\n")
    return None
