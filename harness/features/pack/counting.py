"""This module reads an entry for `count`, by its puzzle's rules if it has a puzzle."""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from harness import files
from harness.entry.entry import UTF16, Entry, name_entry, with_file
from harness.entry.receipt import Receipt
from harness.errors import FileError
from harness.features.pack.coaching import Coaching, coach
from harness.notices import log
from harness.puzzle.config import Config
from harness.puzzle.rules import Rules
from harness.pysource.packed import CannotUnpack, unpack
from harness.repository import Repository


class Counted(Struct, frozen=True):
    entry: Entry
    receipt: Receipt
    inner: str | None
    """A packed entry holds this source."""
    coaching: Coaching


def count_file(repository: Repository | None, file: Path, puzzle: str | None) -> Counted:
    """Count a file. One that belongs to no puzzle is counted by the default rules."""
    if repository and (puzzle or repository.holds_entry(file)):
        entry = repository.entry_at(file, puzzle)
        if repository.open_round(entry.puzzle):
            from harness.features.rounds.ignoring import keep_out_of_git

            keep_out_of_git(repository, entry.puzzle, file)
        return _counted(repository, entry, file)
    config = _config_of(repository)
    named = name_entry(files.printable_name(str(file)), "", config.languages)
    return _counted(repository, with_file(named, file, config.defaults), file)


def count_unsaved(
    repository: Repository | None, read: Callable[[str, Rules], Entry], puzzle: str | None
) -> Counted:
    """Count a source that is in no file. `read` is given its puzzle's name and rules."""
    if repository and puzzle:
        found = repository.puzzle(puzzle)
        entry = read(found.name, found.rules)
    else:
        entry = read("", _config_of(repository).defaults)
    return _counted(repository, entry, Path(entry.path))


def _config_of(repository: Repository | None) -> Config:
    if repository is None:
        return Config()
    return repository.config


def _counted(repository: Repository | None, entry: Entry, file: Path) -> Counted:
    if entry.receipt is None or entry.fault == UTF16:
        raise FileError(file, entry.fault or "cannot be counted")
    if entry.fault:
        log.warning(f"{entry.path} would not be judged: {entry.fault}")
    if repository and repository.has_puzzle(entry.puzzle):
        suite = repository.suite(entry.puzzle)
        coaching = coach(entry, suite.rules, suite)
    else:
        coaching = coach(entry, _config_of(repository).defaults)
    return Counted(entry, entry.receipt, _inner(entry), coaching)


def _inner(entry: Entry) -> str | None:
    if not entry.packed:
        return None
    try:
        return unpack(entry.source)
    except CannotUnpack as error:
        log.warning(f"The inner source is not shown: {error}.")
        return None
