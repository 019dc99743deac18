"""This module puts back the shortest version of a file that a watch has kept."""

from pathlib import Path

from msgspec import Struct

from harness.entry.entry import Entry, name_entry
from harness.errors import FileError
from harness.features.watch.kept import Kept, by_score, first_passing
from harness.judge.judge import Judge


class Restoration(Struct, frozen=True):
    shortest: Entry
    is_put_back: bool
    aside: Path | None = None
    """What the file held before is kept here."""


def restore(judge: Judge, file: Path, puzzle: str | None) -> Restoration:
    """Put the shortest passing version back, unless the file passes and is at least as short."""
    repository = judge.repository
    if file.exists():
        entry = repository.entry_at(file, puzzle)
    else:
        name = repository.puzzle(puzzle or file.absolute().parent.name).name
        entry = name_entry(str(file), name, repository.config.languages)
    kept = Kept(file, entry.puzzle)
    shortest = first_passing(judge, kept.versions(repository, entry))
    if shortest is None:
        raise FileError(file, "has no kept version that passes; `check --watch` keeps them")
    if by_score(entry) <= shortest.score and judge.judge(entry).passed:
        return Restoration(shortest.entry, is_put_back=False)
    return Restoration(shortest.entry, is_put_back=True, aside=kept.put_back(shortest.entry))
