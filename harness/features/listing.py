"""This feature lists the puzzles with what there is to beat, for `golf list`."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from harness.board.board import Board, Ranking
from harness.board.prospect import prospect
from harness.board.timeline import contestant


class Listed(Struct, frozen=True):
    """This is one puzzle in the board's main language."""

    name: str
    title: str
    par: int | None
    record: int | None
    holder: str | None
    """It is None if there is no record, and if nobody was first among equals."""
    leaders: list[str]
    """These golfers have the record's score."""
    noun: str
    round: str | None
    """The puzzle is in this open round."""
    sealed: int
    """This many of its entries are seals that cannot be opened here."""
    score: int | None
    """This is the best score of the golfer who asked, as are the place and the gap."""
    place: int | None = None
    gap: int | None = None
    """It is this much above the record."""
    setback: Literal["copy", "fails"] | None = None
    """This says why that golfer has no score, although they have entered."""


def listed_puzzles(board: Board, golfer: str = "") -> Iterator[Listed]:
    for puzzle in board.puzzles:
        main, *_ = board.by_puzzle[puzzle.name]
        yield _listed(board, main, golfer)


def _listed(board: Board, ranking: Ranking, golfer: str) -> Listed:
    puzzle, target = ranking.puzzle, board.target(ranking)
    field = prospect(target, 0, golfer)
    holder = ranking.holder
    if len(field.holders) == 1:  # A published score has no position.
        [holder] = field.holders
    rounds = (each.name for each in board.rounds if each.is_open and puzzle.name in each.puzzles)
    place = gap = None
    if field.own_best is not None and field.record is not None:
        place = prospect(target, field.own_best, golfer).place
        gap = field.own_best - field.record
    return Listed(
        name=puzzle.name,
        title=puzzle.title,
        par=ranking.par,
        record=field.record,
        holder=holder,
        leaders=field.holders,
        noun=ranking.noun,
        round=next(rounds, None),
        sealed=sum(row.entry.puzzle == puzzle.name for row in board.unopened),
        score=field.own_best,
        place=place,
        gap=gap,
        setback=_setback(board, ranking, golfer),
    )


def _setback(board: Board, ranking: Ranking, golfer: str) -> Literal["copy", "fails"] | None:
    owner = golfer.casefold()
    if not owner or owner in ranking.positions:
        return None
    if any(row.entry.owner == owner for row in ranking.copies):
        return "copy"
    own = ranking.puzzle.name, ranking.language.name, owner
    if any(contestant(row.entry) == own for row in board.failing):
        return "fails"
    return None
