"""This module makes a failing input one of a puzzle's shared cases."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from harness import files, writing
from harness.errors import FileError
from harness.judge.judge import Judge
from harness.judge.result import Result
from harness.puzzle.cases import MOST_FILE_MIB, PARSERS
from harness.puzzle.kinds import Case
from harness.puzzle.puzzle import Puzzle
from harness.puzzle.suite import Suite

_SAVED_STEM = "hunted"


class SavedCases(Struct, frozen=True):
    file: Path | None
    """It is None when every case was there already."""
    broken: list[Result]
    """These entries passed before, and no longer do."""


def save_cases(judge: Judge, puzzle: Puzzle, cases: Sequence[Case]) -> SavedCases:
    """Save cases, and find out which entries they break."""
    judged = judge.judge_all(judge.repository.entries([puzzle.name]))
    passing = [result.entry for result in judged if result.passed]
    saved = [save_case(puzzle, case) for case in cases]
    written = [file for file in saved if file]
    if not written:
        return SavedCases(None, [])
    broken = [result for result in judge.judge_all(passing) if not result.passed]
    return SavedCases(written[-1], sorted(broken, key=lambda result: result.entry.path))


def save_case(puzzle: Puzzle, case: Case) -> Path | None:
    """Return the file that now holds the case, or None if a shared case already has its input."""
    with writing.locked(puzzle.folder):  # Two hunts may end together.
        shared = Suite(puzzle).cases
        if case.identity in (each.identity for each in shared):
            return None
        taken = {each.name for each in shared}
        names = (f"hunted #{number}" for number in count(1))
        name = next(name for name in names if name not in taken)
        return _append(puzzle.folder, replace(case, name=name))


def _append(folder: Path, case: Case) -> Path:
    """Add a case to the first file of saved cases that can take it."""
    extension, text = case.kind.as_file(case)
    name, number = _SAVED_STEM + extension, 1
    while path := files.find(folder, name):
        # Its size or its style may let it take no more.
        with suppress(FileError):
            old = files.read_bytes(path, MOST_FILE_MIB)
            return _write(path, _with_case_added(old, text))
        number += 1
        name = f"{_SAVED_STEM}-{number}{extension}"
    return _write(folder / name, text.encode())


def _write(path: Path, data: bytes) -> Path:
    """Write a case file, unless it could not be read again."""
    if len(data) > MOST_FILE_MIB << 20:
        raise FileError(path, f"would be larger than the limit of {MOST_FILE_MIB} MiB")
    PARSERS[path.suffix.lower()](path, data)
    files.replace(path, data)
    return path


def _with_case_added(old: bytes, text: str) -> bytes:
    """Join a case file and the text of a file of one case, in the former's line ends."""
    newline = b"\n"
    if b"\r\n" in old:
        newline = b"\r\n"
    old, new = old.rstrip(), text.encode().replace(b"\n", newline)
    if not old:
        return new
    if text.startswith("[[case]]"):
        return old + newline + newline + new
    # Both are JSON lists, which become one.
    items = old.removesuffix(b"]").rstrip()
    if not items.endswith(b"["):
        items += b"," + newline + b" "
    return items + new.removeprefix(b"[")
