"""Adding found cases to a puzzle, and seeing what that does to its entries."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from harness.judge.judge import Judge
from harness.judge.result import Result
from harness.puzzle.cases import Case
from harness.puzzle.puzzle import Puzzle
from harness.puzzle.saving import save_case


class Kept(Struct, frozen=True):
    file: Path | None
    """None when every case was there already."""
    broken: list[Result]
    """The entries that passed before, and no longer do."""


def keep(judge: Judge, puzzle: Puzzle, cases: Sequence[Case]) -> Kept:
    judged = judge.judge_all(judge.repository.entries([puzzle.name]))
    standing = [result.entry for result in judged if result.passed]
    files = [file for case in cases if (file := save_case(puzzle, case))]
    if not files:
        return Kept(None, [])
    broken = [result for result in judge.judge_all(standing) if not result.passed]
    return Kept(files[-1], sorted(broken, key=lambda result: result.entry.path))
