"""Where entries rank: on a whole board, among their rivals, or at once by what is known.

These differ only in how much they judge first. `_board` ranks for them all.
"""

import os
from collections.abc import Iterable, Sequence
from functools import partial

from msgspec import Struct

from harness.board.board import Board, Position, make_board
from harness.board.history import history_of
from harness.board.ranking import Row
from harness.board.timeline import Timeline, work
from harness.entry.entry import Entry
from harness.features.score.disk import introduced
from harness.features.score.timeline import cached_shapes, read_timeline
from harness.judge.cache import Cache
from harness.judge.judge import Judge
from harness.judge.result import Judgement, Result
from harness.notices import Progress, collected, log, no_progress
from harness.puzzle.puzzle import Puzzle
from harness.repository import Repository


class Place(Struct, frozen=True):
    """The place that an entry takes, or would take if it passed."""

    rank: int
    ahead: Entry | None
    """The passing entry just above it."""
    unjudged: int
    """Rivals with no verdict yet that may come before it."""
    sealed: int = 0
    """Rivals whose scores only the published board knows."""
    position: Position | None = None
    """Its golfer's on the board, which ranks golfers where `rank` counts entries."""


def judge_board(
    judge: Judge,
    entries: Iterable[Entry] | None = None,
    puzzles: Iterable[Puzzle] | None = None,
    *,
    revision: str = "HEAD",
    checkout: str | os.PathLike[str] | None = None,
    progress: Progress = no_progress,
) -> Board:
    """Judge and rank all the entries of some puzzles, or of the whole repository.

    They count as one more commit after `revision`. `checkout` is the repository's folder in
    git's working tree, for a judge whose repository is a copy of it elsewhere.
    """
    repository = judge.repository
    shown = repository.puzzles() if puzzles is None else list(puzzles)
    today = repository.entries() if entries is None else entries
    timeline = read_timeline(repository, today, judge.cache, revision, checkout)
    # One pass judges today's and the earlier versions, so that a puzzle is read once.
    results = _judged(judge, timeline, [*timeline.today, *timeline.earlier], progress, shown)
    return introduced(_board(repository, timeline, results, judge.cache, shown), repository.root)


def rows_of(
    judge: Judge,
    results: Sequence[Result],
    progress: Progress = no_progress,
    with_rank: bool = True,
) -> list[Row]:
    """The results as rows of the board. Only what can change those rows is judged."""
    entries = [result.entry for result in results]
    timeline = read_timeline(judge.repository, with_rivals(judge.repository, entries), judge.cache)
    paths, golfers = {e.path for e in entries}, {e.owner for e in entries}
    ranked = [result.entry for result in results if result.passed and with_rank]
    rivals = [
        rival
        for rival in timeline.today
        if rival.path not in paths and any(may_precede(rival, entry) for entry in ranked)
    ]
    own = {
        work(version.entry): version.entry
        for versions in timeline.versions.values()
        for version in versions
        if version.entry
        and version.entry.owner in golfers
        and (version.path in paths or version.step < versions[-1].step)
    }
    for entry in *entries, *rivals:
        own.pop(work(entry), None)
    others = _judged(judge, timeline, [*rivals, *own.values()], progress)
    board = _board(judge.repository, timeline, [*results, *others], judge.cache)
    rows = {row.entry.path: row for row in board.rows}
    return [rows[entry.path] for entry in entries]


def place_of(
    repository: Repository,
    entry: Entry,
    rivals: Iterable[tuple[Entry, Result | None]],
    cache: Cache | None,
) -> Place:
    """By the rivals' results so far. It judges nothing, and asks git only to break a tie."""
    known = [
        (r, result) for r, result in rivals if r.puzzle == entry.puzzle and r.path != entry.path
    ]
    near = [result for rival, result in known if may_precede(rival, entry)]
    passing = [result for result in near if result and result.passed]
    today = [entry, *(rival for rival, _ in known)]
    is_tied = any(result.entry.score == entry.score for result in passing)
    timeline = read_timeline(repository, today, cache) if is_tied else Timeline(today, {}, [])
    results = [Result(entry, Judgement("pass")), *passing]
    puzzles = [repository.puzzle(entry.puzzle)]
    board = _board(repository, timeline, results, cache, puzzles, with_copies=False)
    order = [row.entry for row in board.rows]
    above = order[: [each.path for each in order].index(entry.path)]
    sealed = sum(bool(result and result.verdict == "sealed") for result in near)
    position = next(r.positions[entry.owner] for r in board.rankings if r.rows)
    return Place(len(above) + 1, above[-1] if above else None, near.count(None), sealed, position)


def with_rivals(repository: Repository, entries: Sequence[Entry]) -> list[Entry]:
    """These entries, and all others for their puzzles."""
    others = repository.entries({entry.puzzle for entry in entries})
    return list({entry.path: entry for entry in [*others, *entries]}.values())


def may_precede(rival: Entry, entry: Entry) -> bool:
    return (
        (rival.puzzle, rival.language) == (entry.puzzle, entry.language)
        and rival.path != entry.path
        and rival.fault is None
        and (rival.score is None or entry.score is None or rival.score <= entry.score)
    )


def _judged(
    judge: Judge,
    timeline: Timeline,
    entries: Sequence[Entry],
    progress: Progress,
    puzzles: Iterable[Puzzle] = (),
) -> list[Result]:
    results = collected(judge.judge_all(entries, puzzles), progress, "Judging", len(entries))
    if timeline.lack:  # Only now, so that a broken puzzle's message stands alone.
        log.warning(timeline.lack)
    return results


def _board(
    repository: Repository,
    timeline: Timeline,
    results: Sequence[Result],
    cache: Cache | None,
    puzzles: Iterable[Puzzle] = (),
    with_copies: bool = True,
) -> Board:
    """Those of today's entries that have a result get a row; the other results are history."""
    today = {entry.path: entry for entry in timeline.today}
    current = [result for result in results if today.get(result.entry.path) == result.entry]
    history = history_of(timeline, results, partial(cached_shapes, cache=cache), with_copies)
    return make_board(repository.config, list(puzzles), current, history, repository.rounds)
