"""A puzzle's history tells who came first, the earlier scores, the records and the copies."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from msgspec import Struct

from harness.board.copies import Copies, ShapeFinder, find_copies, shapes_of
from harness.board.ranking import Claim, Past
from harness.board.timeline import (
    Contestant,
    Line,
    Timeline,
    Version,
    Work,
    contestant,
    failing_works,
    lines_of,
    work,
)
from harness.entry.entry import Entry
from harness.judge.result import Result


class Record(Struct, frozen=True):
    """A record is a passing score that was lower than all before it in its language."""

    language: str
    golfer: str
    score: int
    arrival: int


class PuzzleHistory(Struct, frozen=True):
    pasts: dict[str, Past] = {}
    """This maps the path of each of today's entries to its past."""
    records: tuple[Record, ...] = ()
    """The records come oldest first."""
    lack: str | None = None
    """This clause says why nothing is known, if that is so."""


History = dict[str, PuzzleHistory]
"""Each puzzle's history is the same whichever other puzzles were read with it."""


def history_of(
    timeline: Timeline,
    results: Iterable[Result],
    find_shapes: ShapeFinder = shapes_of,
    copies_count: bool = False,
) -> History:
    """Work out each puzzle's history. A version with no passing result has no score."""
    if timeline.lack:
        return {name: PuzzleHistory(lack=timeline.lack.cause) for name in timeline.versions}
    results = list(results)
    passing = {work(result.entry): result.score for result in results if result.passed}
    failing = failing_works(results)
    return {
        name: _Historian(versions, passing, failing, find_shapes, copies_count).history()
        for name, versions in timeline.versions.items()
    }


class _Historian:
    """A historian reads one puzzle's versions. `passing` has the score of each work that passes."""

    def __init__(
        self,
        versions: Sequence[Version],
        passing: Mapping[Work, int],
        failing: Container[Work],
        find_shapes: ShapeFinder,
        copies_count: bool,
    ) -> None:
        self._passing, self._copies_count = passing, copies_count
        self._lines = lines_of(versions)
        self._held = [(version.step, version.entry) for version in versions if version.entry]
        self._arrivals: dict[tuple[Contestant, bytes], int] = {}
        for step, entry in self._held:
            self._arrivals.setdefault((contestant(entry), entry.source), step)
        self._copies = Copies()
        if len({entry.owner for _, entry in self._held}) > 1:
            self._copies = find_copies(versions, self._lines, find_shapes, failing)

    def history(self) -> PuzzleHistory:
        pasts = {path: self._past(line) for path, line in sorted(self._lines.items())}
        return PuzzleHistory(pasts, tuple(self._records(pasts)))

    def _past(self, line: Line) -> Past:
        entry = line[-1]
        passed = (self._passing[key] for key in map(work, line) if key in self._passing)
        scores = [score for score, _ in groupby(passed)]
        if work(entry) in self._passing:
            scores.pop()
        original = self._copies.original_of(entry)
        if original is None:
            return Past(self._arrival(entry), tuple(scores))
        return Past(
            self._arrival(entry),
            tuple(scores),
            copy_of=original.path,
            is_copy_outdated=original.is_outdated,
            best_own=self._best_own(line),
        )

    def _arrival(self, entry: Entry) -> int:
        return self._arrivals[contestant(entry), entry.source]

    def _best_own(self, line: Line) -> Claim | None:
        """Return the best of a line's versions that pass and are no copies."""
        claims = [
            Claim(self._passing[work(entry)], self._arrival(entry))
            for entry in line
            if not self._copies.original_of(entry) and work(entry) in self._passing
        ]
        return min(claims, default=None)

    def _is_void(self, entry: Entry) -> bool:
        return not self._copies_count and self._copies.original_of(entry) is not None

    def _counted_today(self, pasts: Mapping[str, Past]) -> Iterator[tuple[Entry, int]]:
        """Yield each of today's entries that counts, with the score that it counts with."""
        for path, past in pasts.items():
            entry = self._lines[path][-1]
            if work(entry) not in self._passing:
                continue
            if self._copies_count or past.copy_of is None:
                yield entry, self._passing[work(entry)]
            elif past.best_own:
                yield entry, past.best_own.score

    def _records(self, pasts: Mapping[str, Past]) -> Iterator[Record]:
        """Yield the records, oldest first.

        A withdrawn entry keeps its record only if that was beaten, so the last is today's best.
        """
        best_today: dict[str, int] = {}
        held_today = set()
        for entry, score in self._counted_today(pasts):
            language = entry.language or ""
            best_today[language] = min(score, best_today.get(language, score))
            held_today.add((contestant(entry), score))
        passes = []
        for step, entry in self._held:
            if (passed := self._passing.get(work(entry))) is not None:
                passes.append((step, passed, entry))
        passes.sort(key=lambda each: (each[0], each[1], each[2].path))
        best: dict[str, int] = {}
        for step, score, entry in passes:
            language = entry.language or ""
            if language in best and best[language] <= score:
                continue
            is_beaten = language in best_today and best_today[language] < score
            is_held = (contestant(entry), score) in held_today
            if (is_beaten or is_held) and not self._is_void(entry):
                best[language] = score
                yield Record(language, entry.golfer, score, step)
