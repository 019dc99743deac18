"""This module decides whether a board is right enough to replace the one that is stored."""

from collections.abc import Iterable

from harness.board.board import Board
from harness.entry.seal import KEYS_VARIABLE
from harness.errors import MachineError
from harness.judge.judge import Judge
from harness.judge.result import Result
from harness.text import plural


def flaw_of(board: Board) -> str | None:
    """Say why a board must not be stored, or return None if it may be.

    It may lack a language that earns no points, since it says so and its standings are right.
    """
    if board.unopened:
        return _missing_key(board)
    if any(language.name in board.config.standings for language in board.missing_languages):
        return _missing_languages(board)
    return board.flaw


def flaw_in_judging(judge: Judge, results: Iterable[Result]) -> str | None:
    """Say what kept a judge from judging today's entries, or their past, as it should."""
    if held_back := sum(result.judgement.obstacle == "confinement" for result in results):
        sources = plural(held_back, "source was", "sources were")
        return f"{sources} not run, for want of confinement"
    return judge.stand_in


def refuse_skipped(board: Board) -> None:
    """Raise unless the board may be stored, and lacks no language at all."""
    if flaw := flaw_of(board):
        raise MachineError(flaw)
    if board.missing_languages:
        raise MachineError(_missing_languages(board))


def _missing_languages(board: Board) -> str:
    skipped = [row.entry for row in board.skipped if row.result.judgement.obstacle == "runtime"]
    titles = " and ".join(language.title for language in board.missing_languages)
    return (
        f"the board would leave out {plural(len(skipped), 'skipped entry')}, such as "
        f"{skipped[0].path}; install {titles} and judge again"
    )


def _missing_key(board: Board) -> str:
    puzzles = {row.entry.puzzle for row in board.unopened}
    names = [each.name for each in board.rounds if each.is_open and puzzles & set(each.puzzles)]
    return (
        f"{KEYS_VARIABLE} does not hold the key of the round {' or '.join(names)}, so the board "
        f"would leave out {plural(len(board.unopened), 'sealed entry')}"
    )
