"""One import: puzzles, and a team's entries for them."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct, field

from harness.create.importers.arc import puzzle_name
from harness.create.importers.draft import Draft
from harness.create.importers.sources import read_sources
from harness.create.importers.staging import Staging
from harness.errors import FileError, GolfError
from harness.puzzle.suite import MOST_FILE_MIB

_GOLFER = re.compile(r"[^\W_][\w-]{0,63}(\.[\w-]{1,64})?")


class Report(Struct):
    puzzles: list[str] = field(default_factory=list)
    """Those that were written."""
    cases: int = 0
    left_out: Counter[str] = field(default_factory=Counter)
    entries: int = 0
    entry_bytes: int = 0
    unchanged_puzzles: list[str] = field(default_factory=list)
    unchanged_entries: int = 0
    strays: list[Path] = field(default_factory=list)
    """Entry files that are named after no puzzle."""


def add_puzzle(staging: Staging, report: Report, folder: Path, draft: Draft) -> None:
    if max(map(len, draft.files.values())) > MOST_FILE_MIB << 20:
        raise FileError(folder, f"would hold a file over the limit of {MOST_FILE_MIB} MiB")
    if staging.add_folder(folder, draft.files):
        report.puzzles.append(draft.name)
        report.cases += draft.cases
        report.left_out.update(draft.left_out)
    else:
        report.unchanged_puzzles.append(draft.name)


class Team(Struct, frozen=True):
    """A golfer's `<puzzle>.py` files, in a folder or an archive."""

    golfer: str
    path: Path

    def __post_init__(self) -> None:
        if not _GOLFER.fullmatch(self.golfer):
            raise GolfError(
                f"'{self.golfer}' cannot name a golfer: use letters, digits, _ and -, "
                "and then a .label if you like"
            )
        if not self.path.exists():
            raise FileError(self.path, "no such folder")


def add_entries(
    staging: Staging, report: Report, solutions: Path, team: Team, existing: Iterable[str]
) -> None:
    """Stage the entries for the `existing` puzzles and the imported ones, byte for byte."""
    puzzles = {name.lower(): name for name in (*existing, *report.puzzles)}
    seen: dict[str, Path] = {}
    for path, data in read_sources(team.path, ".py"):
        if (name := puzzles.get(puzzle_name(path))) is None or path.suffix.lower() != ".py":
            report.strays.append(path)
            continue
        if name in seen:
            raise FileError(path, f"is a second entry for {name}, after {seen[name]}")
        seen[name] = path
        if staging.add_file(solutions / name / f"{team.golfer}.py", data):
            report.entries += 1
            report.entry_bytes += len(data)
        else:
            report.unchanged_entries += 1
    if not seen:
        raise FileError(team.path, "holds no entry named after a puzzle, as task001.py is")
