"""Every version of the entries, from the first commit to the working tree."""

import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec import structs

from harness.board.timeline import Timeline, Version, Work, work
from harness.entry.entry import Entry, most_file_bytes
from harness.entry.receipt import count
from harness.git import Change, GitError, history_id, read_blobs, read_changes
from harness.judge.cache import Cache, cached, key_of
from harness.puzzle.rules import Count
from harness.repository import SOLUTIONS, Repository

_SHALLOW = (
    "This clone is shallow, so ties, earlier scores and records may be wrong or missing; run "
    "`git fetch --unshallow` (in a workflow, check out with `fetch-depth: 0`)."
)
_ADVICE = {
    "not a git repository": "use a git clone, or run `git init`",
    "git is not installed": "install git",
    "promisor": "this clone is partial; clone again without --filter",
    "is missing": "this clone is partial or damaged; clone again without --filter",
}


def read_timeline(
    repository: Repository,
    entries: Iterable[Entry],
    cache: Cache | None = None,
    revision: str = "HEAD",
    checkout: str | os.PathLike[str] | None = None,
) -> Timeline:
    """The commits up to `revision`, then `entries`, all those of some puzzles, as one more."""
    today = list(entries)
    by_puzzle = defaultdict(list)
    for entry in today:
        if _is_readable(entry) and repository.has_puzzle(entry.puzzle):
            by_puzzle[entry.puzzle].append(entry)
    checkout = Path(checkout or repository.root)
    try:
        known_as = history_id(checkout, revision)
        lack = None if known_as else _SHALLOW
        archive = _Archive(repository, _changes(checkout, revision, known_as, cache))
        archive.load(checkout, list(by_puzzle))
    except GitError as error:
        archive, lack = _Archive(repository, []), _explain(error)
    versions = {name: archive.versions(name, group) for name, group in by_puzzle.items()}
    earlier = {
        work(version.entry): version.entry
        for group in versions.values()
        for version in group
        if version.entry
    }
    for group in by_puzzle.values():
        for entry in group:
            earlier.pop(work(entry), None)
    return Timeline(today, versions, list(earlier.values()), lack)


def _changes(
    checkout: Path, revision: str, known_as: bytes | None, cache: Cache | None
) -> list[Change]:
    if known_as is None:
        return read_changes(checkout, revision, SOLUTIONS)
    key = key_of("changes by commit", known_as, code=("git.py",))
    return cached(cache, key, list[Change], lambda: read_changes(checkout, revision, SOLUTIONS))


def _is_readable(entry: Entry) -> bool:
    return entry.fault is None and entry.receipt is not None


def _explain(error: GitError) -> str:
    cause = " ".join(str(error).split())
    advice = next((advice for sign, advice in _ADVICE.items() if sign in cause), cause)
    return f"No git history, so no earlier scores and ties go by path: {advice}"


class _Archive:
    """The files that git holds, by the folder under `solutions/` that they were in."""

    def __init__(self, repository: Repository, changes: Sequence[Change]) -> None:
        self._repository = repository
        self._last_step = changes[-1].step + 1 if changes else 1
        self._changes: defaultdict[str, list[Change]] = defaultdict(list)
        for change in changes:
            _, *parts = change.path.split("/")
            if len(parts) == 2:
                self._changes[parts[0]].append(change)
        self._blobs: dict[str, bytes] = {}
        self._gone: defaultdict[tuple[str, bytes], set[str]] = defaultdict(set)
        """The folders that are no puzzle today, by the marks of what they held."""

    def load(self, checkout: Path, puzzles: Sequence[str]) -> None:
        gone = [folder for folder in self._changes if not self._repository.has_puzzle(folder)]
        self._blobs = read_blobs(
            checkout,
            (c.blob for folder in (*puzzles, *gone) for c in self._changes[folder] if c.blob),
            max((most_file_bytes(self._repository.rules(name)) for name in puzzles), default=0),
            fetch=False,
        )
        for folder in gone:
            for mark in self._marks(folder):
                self._gone[mark].add(folder)

    def versions(self, puzzle: str, today: Sequence[Entry]) -> list[Version]:
        languages = {entry.language for entry in today}
        changes = [c for folder in self._folders(puzzle, today) for c in self._changes[folder]]
        tree = {entry.path: entry for entry in today}
        paths = sorted({*tree, *(change.path for change in changes)})
        named = {path: tree.get(path) or self._name(puzzle, path, languages) for path in paths}
        versions = [
            Version(change.step, change.path, self._entry(named[change.path], change.blob))
            for change in sorted(changes, key=lambda change: (change.step, change.path))
        ]
        return versions + [Version(self._last_step, path, tree.get(path)) for path in paths]

    def _folders(self, puzzle: str, today: Sequence[Entry]) -> set[str]:
        """A puzzle's folder and its former names: gone folders that shared an entry with it."""
        folders = {puzzle}
        if self._gone:
            marks = [*self._marks(puzzle), *(_mark(entry.path, entry.source) for entry in today)]
            while marks:
                for folder in self._gone.get(marks.pop(), set()) - folders:
                    folders.add(folder)
                    marks += self._marks(folder)
        return folders

    def _marks(self, folder: str) -> Iterator[tuple[str, bytes]]:
        for change in self._changes[folder]:
            if data := self._blobs.get(change.blob or ""):
                yield _mark(change.path, data)

    def _entry(self, named: Entry | None, blob: str | None) -> Entry | None:
        data = self._blobs.get(blob or "")
        if named is None or data is None:
            return None
        if named.receipt and named.receipt.file_bytes == len(data) and named.source == data:
            return named  # Today's file, as most are, and counted already.
        entry = self._repository.entry_from(named, data)
        return entry if _is_readable(entry) else None

    def _name(self, puzzle: str, path: str, languages: set[str | None]) -> Entry | None:
        """A language that nobody uses today has nothing to show, and may not be installed."""
        top, _, name = path.split("/")
        named = self._repository.name_entry(f"{top}/{puzzle}/{name}")
        return structs.replace(named, path=path) if named and named.language in languages else None


def _mark(path: str, data: bytes) -> tuple[str, bytes]:
    """What a file keeps when its folder is renamed."""
    return path.rpartition("/")[2], count(data, Count())[0]


def cached_shapes(entries: Iterable[Entry], cache: Cache | None) -> dict[Work, int]:
    """By `work`, a number that sources share if they differ only in names and layout.

    The cache gets these numbers, since a fingerprint would confirm a guess at a sealed source.
    """
    distinct = {work(entry): entry for entry in entries}
    sources = (part for e in distinct.values() for part in (e.language or "", e.seal or e.source))
    key = key_of(
        "shapes", sys.version, *sources, code=("board/fingerprint.py", "entry", "pysource")
    )

    def numbered() -> list[int]:
        from harness.board.fingerprint import fingerprint

        numbers: dict[bytes, int] = {}
        return [numbers.setdefault(fingerprint(e), len(numbers)) for e in distinct.values()]

    return dict(zip(distinct, cached(cache, key, list[int], numbered), strict=True))
