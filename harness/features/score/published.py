"""This module reads the scores that the last board gave to the seals of an open round."""

from pathlib import Path

from msgspec import Struct, structs

from harness import files
from harness.board.board import Board, PublishedScores
from harness.errors import FileError
from harness.notices import log
from harness.pages import SEALED_SCORES
from harness.puzzle.documents import parse_json

_MOST_MIB = 32


class _File(Struct, frozen=True):
    scores: PublishedScores


def published_scores(root: Path) -> PublishedScores:
    """Return the public scores. They are only a target, so a damaged file stops nothing."""
    path = root / SEALED_SCORES
    if not path.exists():
        return {}
    try:
        return parse_json(path, files.read_bytes(path, _MOST_MIB), _File).scores
    except FileError as error:
        log.warning(f"{error}. The round's scores are not known here.")
        return {}


def with_published_scores(board: Board, root: Path) -> Board:
    """Return the board with the public scores of the seals that it could not open."""
    sealed = {row.entry.puzzle for row in board.unopened}
    if not sealed:
        return board
    published = {name: each for name, each in published_scores(root).items() if name in sealed}
    return structs.replace(board, published=published)
