"""What a puzzle's versions amount to: who came first, earlier scores, records, copies."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from msgspec import Struct, field, structs

from harness.board.ranking import Past
from harness.board.timeline import Contestant, Timeline, Version, Work, contestant, work
from harness.entry.entry import Entry
from harness.judge.result import Result


class Record(Struct, frozen=True):
    """A passing score lower than all before it in its language."""

    language: str
    golfer: str
    score: int
    arrival: int


class PuzzleHistory(Struct, frozen=True):
    pasts: dict[str, Past] = field(default_factory=dict)
    """Of today's entries, by path."""
    records: tuple[Record, ...] = ()
    """Oldest first."""


History = dict[str, PuzzleHistory]
"""By puzzle. Each is the same whichever other puzzles were read with it."""

Shapes = Callable[[Iterable[Entry]], dict[Work, int]]
_Line = tuple[Entry, ...]
"""The versions of one entry, oldest first."""


def history_of(
    timeline: Timeline, results: Iterable[Result], shapes_of: Shapes, with_copies: bool = True
) -> History:
    """A version with no passing result among these counts as failing."""
    passing = {work(result.entry): result.score for result in results if result.passed}
    history = {}
    for name, versions in timeline.versions.items():
        lines = _lines(versions)
        history[name] = past = _recount(versions, lines, passing)
        for path, original, is_outdated in (
            _copies(versions, lines, shapes_of) if with_copies else ()
        ):
            past.pasts[path] = structs.replace(
                past.pasts[path], copy_of=original, is_copy_outdated=is_outdated
            )
    return history


def _recount(
    versions: Sequence[Version], lines: dict[str, _Line], passing: Mapping[Work, int]
) -> PuzzleHistory:
    """One puzzle's history. `passing` holds the scores of the versions that pass today."""
    arrivals: dict[tuple[Contestant, bytes], int] = {}
    passes = []
    for version in versions:
        if entry := version.entry:
            arrivals.setdefault((contestant(entry), entry.source), version.step)
            if (score := passing.get(work(entry))) is not None:
                passes.append((version.step, score, entry))
    pasts, standing = {}, []
    for path, line in lines.items():
        entry = line[-1]
        scores = [
            score for score, _ in groupby(passing[w] for w in map(work, line) if w in passing)
        ]
        if work(entry) in passing:
            standing.append((scores.pop(), entry))
        pasts[path] = Past(arrivals[contestant(entry), entry.source], tuple(scores))
    return PuzzleHistory(dict(sorted(pasts.items())), tuple(_records(passes, standing)))


def _lines(versions: Sequence[Version]) -> dict[str, _Line]:
    """Today's entries with their versions, followed through renames within a golfer's name."""
    live: dict[str, _Line] = {}
    by_path: dict[str, _Line] = {}
    by_source: dict[tuple[Contestant, bytes], _Line] = {}
    for _, commit in groupby(versions, key=lambda version: version.step):
        changes = {v.path: v.entry for v in commit if not _is_unchanged(v, live.get(v.path))}
        before = {path: live.pop(path) for path in changes if path in live}
        moved = _moves(before, changes) if len(changes) > 1 else {}
        for path, entry in changes.items():
            if entry:
                known = by_source.get((contestant(entry), entry.source), ())
                live[path] = (*(moved.get(path) or by_path.get(path) or known), entry)
                by_path[path] = by_source[contestant(entry), entry.source] = live[path]
    return live


def _is_unchanged(version: Version, line: _Line | None) -> bool:
    return bool(line and version.entry and version.entry.source == line[-1].source)


def _moves(before: dict[str, _Line], changes: dict[str, Entry | None]) -> dict[str, _Line]:
    """The lines that one commit took to another path, by that path."""
    left = {(contestant(line[-1]), line[-1].source): path for path, line in before.items()}
    origins, added, deleted = {}, defaultdict(list), defaultdict(list)
    for path, entry in changes.items():
        if entry and (origin := left.get((contestant(entry), entry.source))):
            origins[path] = origin
        elif entry and path not in before:
            added[contestant(entry)].append(path)
    for path, line in before.items():
        if not changes[path] and path not in origins.values():
            deleted[contestant(line[-1])].append(path)
    # Golfing leaves little of a source, so likeness cannot tell a rename that came with an edit.
    for owner, paths in added.items():
        if len(paths) == len(deleted[owner]) == 1:
            origins[paths[0]] = deleted[owner][0]
    return {path: before[origin] for path, origin in origins.items()}


def _records(
    passes: Iterable[tuple[int, int, Entry]], standing: Sequence[tuple[int, Entry]]
) -> Iterator[Record]:
    """A withdrawn entry keeps its record only if that was beaten, so the last is today's best."""
    today: dict[str | None, int] = {}
    for score, entry in standing:
        today[entry.language] = min(score, today.get(entry.language, score))
    held = {(contestant(entry), score) for score, entry in standing}
    best: dict[str, int] = {}
    for step, score, entry in sorted(passes, key=lambda each: (each[0], each[1], each[2].path)):
        language = entry.language or ""
        counts = score > today.get(language, score) or (contestant(entry), score) in held
        if counts and score < best.get(language, score + 1):
            best[language] = score
            yield Record(language, entry.golfer, score, step)


def _copies(
    versions: Sequence[Version], lines: dict[str, _Line], shapes_of: Shapes
) -> Iterator[tuple[str, str, bool]]:
    """Each copy's path, its original's, and whether the original has changed since.

    Any version counts, so an original stays one when it is tidied or golfed on. An entry that
    was sealed could not be read, so it counts from when its golfer had it, but as an original
    only from when it was opened.
    """
    plain = {path: line for path, line in lines.items() if not line[-1].sealed}
    if len({contestant(line[-1]) for line in plain.values()}) < 2:
        return
    held = [(version.step, version.entry) for version in versions if version.entry]
    shapes = shapes_of([entry for _, entry in held])
    first: dict[tuple[Contestant, int], int] = {}
    public: dict[tuple[Contestant, int], int] = {}
    at_path: dict[tuple[str, int], int] = {}
    for step, entry in held:
        key = contestant(entry), shapes[work(entry)]
        first.setdefault(key, step)
        at_path.setdefault((entry.path, key[1]), step)
        if not entry.sealed:
            public.setdefault(key, step)
    originals: dict[int, tuple[int, bool, int, str]] = {}
    for path, line in plain.items():
        owner, latest = contestant(line[-1]), shapes[work(line[-1])]
        for entry in (entry for entry in line if not entry.sealed):
            shape = shapes[work(entry)]
            claim = public[owner, shape], shape != latest, at_path[entry.path, shape], path
            originals[shape] = min(claim, originals.get(shape, claim))
    for path, line in plain.items():
        shape = shapes[work(line[-1])]
        step, is_outdated, _, original = originals[shape]
        if step < first[contestant(line[-1]), shape]:
            yield path, original, is_outdated
