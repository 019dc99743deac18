"""This module defines what the builder hands to the judge in the page, and reads it there."""

from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct

from harness.board.copies import Original
from harness.board.prospect import Target
from harness.entry.entry import Entry
from harness.language import PYTHON
from harness.puzzle.suite import Suite
from harness.repository import SOLUTIONS, Repository

ROOT = Path("/repo")
"""The page unpacks its puzzle's archive here."""
CONTEST_FILE = "contest.json"


class Contest(Struct, frozen=True):
    """This is what the page knows of the contest on its puzzle."""

    puzzle: str
    target: Target
    originals: list[Original]
    python: tuple[int, int]
    """The repository judges on this version."""


class Setting:
    def __init__(self, root: Path) -> None:
        self.contest = msgspec.json.decode((root / CONTEST_FILE).read_bytes(), type=Contest)
        self._repository = Repository(root, keys="")
        self.suite: Suite = self._repository.suite(self.contest.puzzle)

    def entry(self, file: bytes, golfer: str = "") -> Entry:
        puzzle = self.contest.puzzle
        named = Entry(f"{SOLUTIONS}/{puzzle}/{golfer}.py", puzzle, golfer, PYTHON)
        return self._repository.entry_from(named, file)


@cache
def setting_at(root: Path) -> Setting:
    return Setting(root)


def setting() -> Setting:
    return setting_at(ROOT)
