"""This package judges, counts and ranks code golf entries.

The names listed here are its public interface, and docs/reference.md shows them in use.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "2.0.0"

if sys.platform == "win32":
    raise SystemExit("golf needs Linux or macOS. On Windows, use WSL: run `wsl --install`.")

if TYPE_CHECKING:
    from harness.board.board import Board
    from harness.board.ranking import Row
    from harness.entry.entry import Entry
    from harness.errors import FileError, GolfError, MachineError
    from harness.features.score.disk import write_board
    from harness.features.score.placing import judge_board
    from harness.judge.judge import Judge, Options
    from harness.judge.result import Result, Verdict
    from harness.puzzle.puzzle import Puzzle
    from harness.repository import Repository

__all__ = [
    "Board",
    "Entry",
    "FileError",
    "GolfError",
    "Judge",
    "MachineError",
    "Options",
    "Puzzle",
    "Repository",
    "Result",
    "Row",
    "Verdict",
    "judge_board",
    "write_board",
]

_HOMES = {
    "Board": "board.board",
    "Entry": "entry.entry",
    "FileError": "errors",
    "GolfError": "errors",
    "Judge": "judge.judge",
    "MachineError": "errors",
    "Options": "judge.judge",
    "Puzzle": "puzzle.puzzle",
    "Repository": "repository",
    "Result": "judge.result",
    "Row": "board.ranking",
    "Verdict": "judge.result",
    "judge_board": "features.score.placing",
    "write_board": "features.score.disk",
}


def __getattr__(name: str) -> object:
    """Import a name on first use, so that the command is ready for Ctrl-C before the slow part."""
    if name not in _HOMES:
        raise AttributeError(f"module 'harness' has no attribute '{name}'")
    return getattr(import_module(f"harness.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
