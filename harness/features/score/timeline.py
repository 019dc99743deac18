"""This module reads the timeline of a repository's entries from git."""

import os
import sys
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from msgspec import structs

from harness import git
from harness.board.copies import Copies, Original, Shapes, find_copies, shapes_of
from harness.board.timeline import Lack, Timeline, Version, Work, failing_works, lines_of, work
from harness.entry.entry import Entry, most_file_bytes
from harness.entry.receipt import count
from harness.git import Change, GitError, GitMissing
from harness.judge.cache import Cache, cached
from harness.judge.keys import key_of
from harness.judge.result import Result
from harness.puzzle.rules import Count
from harness.repository import SOLUTIONS, Repository

_SHALLOW = Lack(
    "from a shallow clone",
    "run `git fetch --unshallow` (in a workflow, check out with `fetch-depth: 0`)",
)
_NO_HISTORY = "without git history"
_MOST_CACHED_BYTES = 1 << 19
"""Each commit caches the past files anew, so more would crowd the verdicts out."""

_Mark = tuple[str, bytes]
"""A file keeps its name and its source when its folder is renamed."""


def read_timeline(
    repository: Repository,
    entries: Iterable[Entry],
    cache: Cache | None = None,
    revision: str = "HEAD",
    checkout: str | os.PathLike[str] | None = None,
) -> Timeline:
    """Read the commits up to `revision`, and add `entries` as one more step.

    The entries are all those of some puzzles. A part of the history would put the wrong golfer
    first, so the timeline has all of it or none.
    """
    today = list(entries)
    by_puzzle = defaultdict(list)
    for entry in today:
        if _is_readable(entry) and repository.has_puzzle(entry.puzzle):
            by_puzzle[entry.puzzle].append(entry)
    checkout = Path(checkout or repository.root)
    past_files, lack = _PastFiles(repository, []), None
    try:
        if known_as := git.history_id(checkout, revision):
            whole = _PastFiles(repository, _changes(checkout, revision, known_as, cache))
            whole.load(checkout, list(by_puzzle), cache)
            past_files = whole
        else:
            lack = _SHALLOW
    except GitError as error:
        lack = Lack(_NO_HISTORY, _advice(checkout, error))
    versions = {name: past_files.versions(name, group) for name, group in by_puzzle.items()}
    held = (version.entry for group in versions.values() for version in group)
    earlier = {work(entry): entry for entry in held if entry}
    for group in by_puzzle.values():
        for entry in group:
            earlier.pop(work(entry), None)
    return Timeline(today, versions, list(earlier.values()), lack)


def cached_shapes(entries: Sequence[Entry], cache: Cache | None) -> Shapes:
    """Return `shapes_of` these entries.

    The cache gets only the numbers, since a fingerprint would confirm a guess at a sealed source.
    """
    distinct = {work(entry): entry for entry in entries}
    parts: list[bytes | str] = []
    for entry in distinct.values():
        parts += [entry.language or "", entry.seal or entry.source]
    key = key_of("shapes", sys.version, *parts, up_to="board")
    numbers = cached(cache, key, list[int], lambda: list(shapes_of(entries).values()))
    return dict(zip(distinct, numbers, strict=True))


def void_copies(
    repository: Repository,
    timeline: Timeline,
    puzzle: str,
    cache: Cache | None,
    failing: Container[Work] = (),
) -> Copies:
    """Find the copies that earn nothing among a puzzle's versions."""
    if repository.config.copies == "count" or timeline.lack:
        return Copies()
    versions = timeline.versions.get(puzzle, [])
    return find_copies(versions, lines_of(versions), partial(cached_shapes, cache=cache), failing)


def public_originals(
    repository: Repository, cache: Cache | None, results: Iterable[Result] = ()
) -> dict[str, list[Original]]:
    """Return, for each puzzle, the sources whose copies would earn nothing.

    The `results` tell which sources fail, and so are no originals.
    """
    failing = failing_works(results)
    timeline = read_timeline(repository, repository.entries(), cache)
    return {
        puzzle: list(void_copies(repository, timeline, puzzle, cache, failing).originals.values())
        for puzzle in repository.puzzle_names
    }


def _changes(checkout: Path, revision: str, known_as: bytes, cache: Cache | None) -> list[Change]:
    key = key_of("changes by commit", known_as)
    return cached(cache, key, list[Change], lambda: git.read_changes(checkout, revision, SOLUTIONS))


def _blobs(
    checkout: Path, ids: Sequence[str], most_bytes: int, cache: Cache | None
) -> dict[str, bytes]:
    """Read blobs. An id stands for its content, so a run with nothing changed need not ask git."""
    key = key_of("blobs", str(most_bytes), *ids)
    if cache and (blobs := cache.get(key, dict[str, bytes])):
        return blobs
    blobs = git.read_blobs(checkout, ids, most_bytes)
    if cache and sum(map(len, blobs.values())) <= _MOST_CACHED_BYTES:
        cache.put(key, blobs)
    return blobs


def _is_readable(entry: Entry) -> bool:
    return entry.fault is None and entry.receipt is not None


def _advice(checkout: Path, error: GitError) -> str:
    if isinstance(error, GitMissing):
        return "install git"
    if git.is_partial(checkout):
        return "this partial clone cannot get what it lacks; clone again without --filter"
    if any((place / ".git").exists() for place in [checkout, *checkout.resolve().parents]):
        return " ".join(str(error).split())
    return "use a git clone, or run `git init`"


class _PastFiles:
    """This holds the files of git's history, by their folder under `solutions/`."""

    def __init__(self, repository: Repository, changes: Sequence[Change]) -> None:
        self._repository = repository
        self._working_step = 1 + max((change.step for change in changes), default=0)
        self._changes: defaultdict[str, list[Change]] = defaultdict(list)
        for change in changes:
            _, *parts = change.path.split("/")
            if len(parts) == 2:
                self._changes[parts[0]].append(change)
        self._blobs: dict[str, bytes] = {}
        self._gone: defaultdict[_Mark, set[str]] = defaultdict(set)
        """These folders are no puzzle today. They are listed by the marks of what they held."""

    def load(self, checkout: Path, puzzles: Sequence[str], cache: Cache | None) -> None:
        """Read the files of these puzzles, and of any folder that may be a former name of one."""
        gone = [folder for folder in self._changes if not self._repository.has_puzzle(folder)]
        changes = (change for folder in [*puzzles, *gone] for change in self._changes[folder])
        limits = (most_file_bytes(self._repository.rules(name)) for name in puzzles)
        ids = [change.blob for change in changes if change.blob]
        self._blobs = _blobs(checkout, ids, max(limits, default=0), cache)
        for folder in gone:
            for mark in self._marks(folder):
                self._gone[mark].add(folder)

    def versions(self, puzzle: str, today: Sequence[Entry]) -> list[Version]:
        languages = {entry.language for entry in today}
        folders = self._folders(puzzle, today)
        changes = [change for folder in folders for change in self._changes[folder]]
        tree = {entry.path: entry for entry in today}
        paths = sorted({*tree, *(change.path for change in changes)})
        named = {path: tree.get(path) or self._name(puzzle, path, languages) for path in paths}
        versions = [
            Version(change.step, change.path, self._entry(named[change.path], change.blob))
            for change in sorted(changes, key=lambda change: (change.step, change.path))
        ]
        return versions + [Version(self._working_step, path, tree.get(path)) for path in paths]

    def _folders(self, puzzle: str, today: Sequence[Entry]) -> set[str]:
        """Return a puzzle's folder and its former names: gone folders that shared an entry."""
        folders = {puzzle}
        if self._gone:
            marks = [*self._marks(puzzle), *(_mark(entry.path, entry.source) for entry in today)]
            while marks:
                for folder in self._gone.get(marks.pop(), set()) - folders:
                    folders.add(folder)
                    marks += self._marks(folder)
        return folders

    def _marks(self, folder: str) -> Iterator[_Mark]:
        for change in self._changes[folder]:
            if data := self._blobs.get(change.blob or ""):
                yield _mark(change.path, data)

    def _entry(self, named: Entry | None, blob: str | None) -> Entry | None:
        data = self._blobs.get(blob or "")
        if named is None or data is None:
            return None
        if named.receipt and named.receipt.file_bytes == len(data) and named.source == data:
            return named  # It is today's file, as most are, and is counted already.
        # The user named the file as it is today, and does not answer for what it once held.
        entry = self._repository.entry_from(structs.replace(named, is_named=False), data)
        if not _is_readable(entry):
            return None
        return entry

    def _name(self, puzzle: str, path: str, languages: set[str | None]) -> Entry | None:
        """Name a past file. One in a language that nobody uses today has nothing to show."""
        top, _, name = path.split("/")
        named = self._repository.name_entry(f"{top}/{puzzle}/{name}")
        if named is None or named.language not in languages:
            return None
        return structs.replace(named, path=path)


def _mark(path: str, data: bytes) -> _Mark:
    source, _ = count(data, Count())
    return path.rpartition("/")[2], source
