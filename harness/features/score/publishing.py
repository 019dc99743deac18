"""This module stores the board that `score` or `merge` has made, or compares it with the stored."""

from pathlib import Path

from msgspec import Struct

from harness.board.board import Board
from harness.errors import FileError, MachineError
from harness.features.score.completeness import flaw_of
from harness.features.score.disk import pages_of, stale_pages, write_pages
from harness.judge.cache import Cache


class Publication(Struct, frozen=True):
    """A publication tells what became of the stored board."""

    written: tuple[str, ...] = ()
    stale: tuple[str, ...] = ()
    """These files differ, and were not to be written."""
    withheld: str | None = None
    """This clause says why the board was left alone."""
    obstacle: FileError | None = None
    """This file is in the way. The ranking is worth showing before the error is."""


def publish(board: Board, root: Path, only_compare: bool, cache: Cache | None) -> Publication:
    flaw = flaw_of(board)
    if flaw and only_compare:
        raise MachineError(flaw)
    if flaw:
        return Publication(withheld=flaw)
    pages = pages_of(board, cache)
    if only_compare:
        return Publication(stale=tuple(stale_pages(root, pages)))
    try:
        return Publication(written=tuple(write_pages(root, pages)))
    except FileError as error:
        return Publication(obstacle=error)
