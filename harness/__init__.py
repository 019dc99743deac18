"""A judge, byte counter and scoreboard for code golf.

The names listed here are the public interface; docs/reference.md shows them in use.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "2.0.0"

if sys.platform == "win32":
    raise SystemExit("golf needs Linux or macOS. On Windows, use WSL: run `wsl --install`.")

if TYPE_CHECKING:
    from harness.board.board import Board, Position, Ranking, make_board
    from harness.board.history import History, PuzzleHistory, Record
    from harness.board.ranking import Past, Row, Standing, rank, standings
    from harness.entry.entry import Entry
    from harness.entry.receipt import Receipt, WideCharacter, count
    from harness.entry.round import Round, RoundStanding
    from harness.errors import FileError, GolfError, MachineError
    from harness.features.score.disk import write_board
    from harness.features.score.placing import judge_board
    from harness.judge.judge import Judge, Options
    from harness.judge.result import Failure, Fresh, Judgement, Reading, Result, Verdict
    from harness.language import Language
    from harness.pages.scoreboard import render
    from harness.puzzle.compare import Compare
    from harness.puzzle.config import Config
    from harness.puzzle.kinds import Case, Form, Kind
    from harness.puzzle.puzzle import Puzzle
    from harness.puzzle.rules import Allow, Count, Limits, Rules
    from harness.puzzle.suite import Suite
    from harness.repository import Repository

__all__ = [
    "Allow",
    "Board",
    "Case",
    "Compare",
    "Config",
    "Count",
    "Entry",
    "Failure",
    "FileError",
    "Form",
    "Fresh",
    "GolfError",
    "History",
    "Judge",
    "Judgement",
    "Kind",
    "Language",
    "Limits",
    "MachineError",
    "Options",
    "Past",
    "Position",
    "Puzzle",
    "PuzzleHistory",
    "Ranking",
    "Reading",
    "Receipt",
    "Record",
    "Repository",
    "Result",
    "Round",
    "RoundStanding",
    "Row",
    "Rules",
    "Standing",
    "Suite",
    "Verdict",
    "WideCharacter",
    "count",
    "judge_board",
    "make_board",
    "rank",
    "render",
    "standings",
    "write_board",
]

# A name is taken from the first of these that has it.
_HOMES = (
    "errors",
    "entry.receipt",
    "language",
    "puzzle.kinds",
    "puzzle.puzzle",
    "puzzle.rules",
    "puzzle.config",
    "puzzle.suite",
    "entry.entry",
    "entry.round",
    "repository",
    "judge.judge",
    "judge.result",
    "board.board",
    "board.history",
    "board.ranking",
    "features.score.placing",
    "features.score.disk",
    "pages.scoreboard",
)


def __getattr__(name: str) -> object:
    """Import on first use, so that the command is ready for Ctrl-C before the slow part."""
    for home in _HOMES if name in __all__ else ():
        if name in vars(module := import_module(f"harness.{home}")):
            return vars(module)[name]
    raise AttributeError(f"module 'harness' has no attribute '{name}'")


def __dir__() -> list[str]:
    return list(__all__)
