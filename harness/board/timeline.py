"""A timeline holds every version of the entries, from the first commit to the working tree."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from msgspec import Struct

from harness.entry.entry import Entry
from harness.judge.result import Result

Contestant = tuple[str, str | None, str]
"""A contestant is one golfer in one puzzle and language."""
Work = tuple[str, str | None, bytes]
"""A work is a puzzle, a language and a source. Entries with one work pass or fail together."""
Line = tuple[Entry, ...]
"""A line holds the versions of one entry, oldest first."""


class Version(Struct, frozen=True):
    step: int
    """It counts the commits that changed an entry, in first-parent order."""
    path: str
    entry: Entry | None
    """It is None when the path stopped holding an entry that can be read."""


class Lack(Struct, frozen=True):
    """A lack says why git could not tell the history."""

    cause: str
    """This clause goes on the board, so it is the same on every machine."""
    advice: str


class Timeline(Struct, frozen=True):
    today: list[Entry]
    versions: dict[str, list[Version]]
    """Each puzzle's versions come oldest first. The working tree is the last step."""
    earlier: list[Entry]
    """It has one entry for each source that is no longer among today's."""
    lack: Lack | None = None


def work(entry: Entry) -> Work:
    return entry.puzzle, entry.language, entry.source


def failing_works(results: Iterable[Result]) -> set[Work]:
    """Return the works that ran, and are known to fail."""
    judged = (each for each in results if each.entry.fault is None and not each.is_undecided)
    return {work(each.entry) for each in judged if not each.passed}


def contestant(entry: Entry) -> Contestant:
    return entry.puzzle, entry.language, entry.owner


def lines_of(versions: Sequence[Version]) -> dict[str, Line]:
    """Return the lines of today's entries by path. A line follows its golfer's renames."""
    live: dict[str, Line] = {}
    by_path: dict[str, Line] = {}
    by_source: dict[tuple[Contestant, bytes], Line] = {}
    for _, commit in groupby(versions, key=lambda version: version.step):
        changes = {each.path: each.entry for each in commit if _is_change(each, live)}
        before = {path: live.pop(path) for path in changes if path in live}
        moved = _moved_lines(before, changes)
        for path, entry in changes.items():
            if entry is None:
                continue
            source = contestant(entry), entry.source
            earlier = moved.get(path) or by_path.get(path) or by_source.get(source, ())
            live[path] = by_path[path] = by_source[source] = (*earlier, entry)
    return live


def _is_change(version: Version, live: Mapping[str, Line]) -> bool:
    if version.entry is None or version.path not in live:
        return True
    return version.entry.source != live[version.path][-1].source


def _moved_lines(
    before: Mapping[str, Line], changes: Mapping[str, Entry | None]
) -> dict[str, Line]:
    """Return the lines that one commit took to another path, by the new path."""
    if len(changes) < 2:
        return {}
    old_paths = {(contestant(line[-1]), line[-1].source): path for path, line in before.items()}
    origins, added, deleted = {}, defaultdict(list), defaultdict(list)
    for path, entry in changes.items():
        if entry is None:
            continue
        if origin := old_paths.get((contestant(entry), entry.source)):
            origins[path] = origin
        elif path not in before:
            added[contestant(entry)].append(path)
    for path, line in before.items():
        if changes[path] is None and path not in origins.values():
            deleted[contestant(line[-1])].append(path)
    # Golfing leaves little of a source, so likeness cannot tell a rename that came with an edit.
    for owner, paths in added.items():
        if len(paths) == len(deleted[owner]) == 1:
            origins[paths[0]] = deleted[owner][0]
    return {path: before[origin] for path, origin in origins.items()}
