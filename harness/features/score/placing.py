"""This module judges and ranks entries: a whole board, or a few among their rivals."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial

from msgspec import structs

from harness.board.board import Board, make_board
from harness.board.history import history_of
from harness.board.ranking import Row
from harness.board.timeline import Timeline, work
from harness.entry.entry import Entry
from harness.features.score.completeness import flaw_in_judging
from harness.features.score.disk import introduced
from harness.features.score.timeline import cached_shapes, read_timeline, void_copies
from harness.git import GitError, ignored_files
from harness.judge.cache import Cache
from harness.judge.judge import Judge
from harness.judge.result import Result
from harness.notices import Progress, collected, log, no_progress
from harness.puzzle.puzzle import Puzzle
from harness.repository import SOLUTIONS, Repository


def entered(repository: Repository, puzzles: Iterable[str] = ()) -> list[Entry]:
    """Return the entries of the named puzzles, or of all, that belong on the board.

    A golfer keeps the plain file of a seal beside it. Git ignores that, and so does the board.
    """
    entries = repository.entries(puzzles)
    plain = [each for each in entries if not each.sealed and repository.open_round(each.puzzle)]
    private: set[str] = set()
    if plain:
        with suppress(GitError):
            private = ignored_files(repository.root, [SOLUTIONS]) & {each.path for each in plain}
    return [entry for entry in entries if entry.path not in private]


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
    if puzzles is None:
        puzzles = repository.puzzles()
    if entries is None:
        entries = entered(repository)
    shown = list(puzzles)
    timeline = read_timeline(repository, entries, judge.cache, revision, checkout)
    # One pass judges today's and the earlier versions, so that a puzzle is read once.
    results = _judged(judge, timeline, [*timeline.today, *timeline.earlier], progress, shown)
    board = introduced(_board(repository, timeline, results, judge.cache, shown), repository.root)
    return structs.replace(board, flaw=flaw_in_judging(judge, results))


def rows_of(
    judge: Judge,
    results: Sequence[Result],
    progress: Progress = no_progress,
    with_rank: bool = True,
) -> list[Row]:
    """Return the results as rows of the board. Only what can change those rows is judged."""
    entries = [result.entry for result in results]
    timeline = read_timeline(judge.repository, with_rivals(judge.repository, entries), judge.cache)
    paths = {entry.path for entry in entries}
    ranked = [result.entry for result in results if result.passed and with_rank]
    rivals = [
        rival
        for rival in timeline.today
        if rival.path not in paths and any(_may_precede(rival, entry) for entry in ranked)
    ]
    known = {work(entry) for entry in [*entries, *rivals]}
    wanted = [*_own_versions(timeline, entries), *_doubtful_originals(judge, timeline, entries)]
    earlier = [each for each in wanted if work(each) not in known]
    others = _judged(judge, timeline, [*rivals, *earlier], progress)
    board = _board(judge.repository, timeline, [*results, *others], judge.cache)
    rows = {row.entry.path: row for row in board.rows}
    return [rows[entry.path] for entry in entries]


def row_among(repository: Repository, result: Result, others: Iterable[Result]) -> Row:
    """Return a result's row among results that are known already. It judges nothing."""
    timeline = read_timeline(repository, with_rivals(repository, [result.entry]))
    board = _board(repository, timeline, [result, *others], None)
    return next(row for row in board.rows if row.entry.path == result.entry.path)


def with_rivals(repository: Repository, entries: Sequence[Entry]) -> list[Entry]:
    """Return these entries, and all others for their puzzles."""
    others = repository.entries({entry.puzzle for entry in entries})
    return list({entry.path: entry for entry in [*others, *entries]}.values())


def _may_precede(rival: Entry, entry: Entry) -> bool:
    if (rival.puzzle, rival.language) != (entry.puzzle, entry.language) or rival.fault:
        return False
    return rival.score is None or entry.score is None or rival.score <= entry.score


def _own_versions(timeline: Timeline, entries: Sequence[Entry]) -> list[Entry]:
    """Return each source that may be in the history of these entries: their golfers' past ones."""
    paths = {entry.path for entry in entries}
    owners = {entry.owner for entry in entries}
    found = {}
    for versions in timeline.versions.values():
        for version in versions:
            is_another_file_today = version.step == versions[-1].step and version.path not in paths
            if version.entry and version.entry.owner in owners and not is_another_file_today:
                found[work(version.entry)] = version.entry
    return list(found.values())


def _doubtful_originals(judge: Judge, timeline: Timeline, entries: Sequence[Entry]) -> list[Entry]:
    """Return the sources whose verdicts decide whether these entries are copies."""
    doubtful = []
    for puzzle in sorted({entry.puzzle for entry in entries}):
        copies = void_copies(judge.repository, timeline, puzzle, judge.cache)
        doubtful += copies.doubtful_originals(entries)
    return doubtful


def _judged(
    judge: Judge,
    timeline: Timeline,
    entries: Sequence[Entry],
    progress: Progress,
    puzzles: Iterable[Puzzle] = (),
) -> list[Result]:
    results = collected(judge.judge_all(entries, puzzles), progress, "Judging", len(entries))
    # The notice comes only now, so that a broken puzzle's message stands alone.
    if lack := timeline.lack:
        log.warning(
            f"Judged {lack.cause}, so nobody is first among equals, and earlier scores and copies"
            f" are not known; {lack.advice}."
        )
    return results


def _board(
    repository: Repository,
    timeline: Timeline,
    results: Sequence[Result],
    cache: Cache | None,
    puzzles: Iterable[Puzzle] = (),
) -> Board:
    """Give a row to each of today's entries that has a result. The other results are history."""
    config = repository.config
    today = {entry.path: entry for entry in timeline.today}
    current = [result for result in results if today.get(result.entry.path) == result.entry]
    find_shapes = partial(cached_shapes, cache=cache)
    history = history_of(timeline, results, find_shapes, config.copies == "count")
    return make_board(config, list(puzzles), current, history, repository.rounds)
