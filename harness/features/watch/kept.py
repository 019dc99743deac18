"""This module keeps the shortest versions of a watched file outside the repository."""

import hashlib
import math
import os
from pathlib import Path

from harness import files, writing
from harness.entry.entry import Entry
from harness.errors import MachineError
from harness.judge.judge import Judge
from harness.judge.result import Result
from harness.puzzle.suite import Suite
from harness.repository import Repository
from harness.run.facts import Stop


class Kept:
    """The versions are plain files. Whether one passes is the judge's to say, as puzzles change."""

    def __init__(self, file: Path, puzzle: str) -> None:
        place = os.fsencode(file.parent.resolve() / file.name)
        self._file = file
        self._folder = writing.kept_folder() / f"{puzzle}-{_digest(place)}"

    def path_of(self, entry: Entry) -> Path:
        return self._folder / f"{entry.score}-{_digest(entry.source)}{self._file.suffix}"

    def add(self, entry: Entry) -> None:
        self._write(self.path_of(entry), entry.source)

    def discard(self, entry: Entry) -> None:
        self.path_of(entry).unlink(missing_ok=True)

    def versions(self, repository: Repository, named: Entry) -> list[Entry]:
        """List the kept versions, the shortest first."""
        named = Entry(named.path, named.puzzle, named.golfer, named.language, is_named=True)
        kept = sorted(self._folder.glob("[0-9]*"))
        versions = [repository.entry_from(named, path.read_bytes()) for path in kept]
        return sorted(versions, key=by_score)

    def put_back(self, entry: Entry) -> Path | None:
        """Write a version over the file, and return where what the file held has gone."""
        aside = None
        if self._file.is_file():
            data = self._file.read_bytes()
            aside = self._folder / f"replaced-{_digest(data)}{self._file.suffix}"
            self._write(aside, data)
        files.replace(self._file, entry.source)
        return aside

    def _write(self, path: Path, data: bytes) -> None:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise MachineError(f"{self._folder}: cannot be made: {error.strerror}") from error
        if not path.exists():
            files.replace(path, data)


def first_passing(
    judge: Judge, versions: list[Entry], suite: Suite | None = None, stop: Stop | None = None
) -> Result | None:
    results = (judge.judge(version, suite, stop=stop) for version in versions)
    return next((result for result in results if result.passed), None)


def by_score(entry: Entry) -> float:
    if entry.score is None:
        return math.inf
    return entry.score


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:10]
