"""Making a failing input one of a puzzle's shared cases."""

from collections.abc import Sequence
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


class Saved(Struct, frozen=True):
    file: Path | None
    """None when every case was there already."""
    broken: list[Result]
    """The entries that passed before, and no longer do."""


def save_cases(judge: Judge, puzzle: Puzzle, cases: Sequence[Case]) -> Saved:
    judged = judge.judge_all(judge.repository.entries([puzzle.name]))
    standing = [result.entry for result in judged if result.passed]
    written = [file for case in cases if (file := save_case(puzzle, case))]
    if not written:
        return Saved(None, [])
    broken = [result for result in judge.judge_all(standing) if not result.passed]
    return Saved(written[-1], sorted(broken, key=lambda result: result.entry.path))


def save_case(puzzle: Puzzle, case: Case) -> Path | None:
    """The file that now holds the case, or None if a shared case already has its input."""
    with writing.locked(puzzle.folder):  # Two hunts may end together.
        shared = Suite(puzzle).cases
        if case.identity in (each.identity for each in shared):
            return None
        taken = {each.name for each in shared}
        name = next(name for number in count(1) if (name := f"hunted #{number}") not in taken)
        return _append(puzzle.folder, replace(case, name=name))


def _append(folder: Path, case: Case, number: int = 1) -> Path:
    """Add a case to the first file of saved cases that can take it."""
    extension, text = case.kind.as_file(case)
    name = f"{_SAVED_STEM}-{number}{extension}" if number > 1 else _SAVED_STEM + extension
    found = files.find(folder, name)
    path = found or folder / name
    try:
        data = _joined(files.read_bytes(path, MOST_FILE_MIB), text) if found else text.encode()
        if len(data) > MOST_FILE_MIB << 20:
            raise FileError(path, f"would be larger than the limit of {MOST_FILE_MIB} MiB")
        PARSERS[extension](path, data)
    except FileError:
        if found:  # Its size or its style lets it take no more.
            return _append(folder, case, number + 1)
        raise
    files.replace(path, data)
    return path


def _joined(old: bytes, text: str) -> bytes:
    """A file with one more case, in its own line ends."""
    newline = b"\r\n" if b"\r\n" in old else b"\n"
    new, old = text.encode().replace(b"\n", newline), old.rstrip()
    if text.startswith("[[case]]"):
        return old + 2 * newline + new if old else new
    items = old.removesuffix(b"]").rstrip()
    return items + (b"" if items.endswith(b"[") else b"," + newline + b" ") + new[1:]
