"""This module sets the board before a pull request against the board after it."""

from collections.abc import Collection, Iterator

import msgspec
from msgspec.structs import replace

from harness.board.board import Board, Position, Ranking, target_of
from harness.board.document import entry_object
from harness.board.prospect import Target
from harness.board.ranking import Row, Standing
from harness.board.timeline import contestant
from harness.entry.entry import Entry
from harness.features.review.findings import (
    Breakage,
    Recount,
    Revival,
    Rival,
    Setback,
    StandingChange,
    Submission,
)


class Comparison:
    def __init__(self, before: Board, after: Board) -> None:
        self._old_board, self._new_board = before, after
        self._before = {row.entry.path: row for row in before.rows}
        self._after = {row.entry.path: row for row in after.rows}
        self._gone = [row for path, row in self._before.items() if path not in self._after]
        self._added = [row for path, row in self._after.items() if path not in self._before]

    def submission(self, path: str) -> Submission:
        """Tell what the entry at this path changes, if it is merged."""
        row = self._after[path]
        entry = row.entry
        found = replace(
            msgspec.convert(entry_object(row), Submission),
            earns_nothing=row.is_void,
            target=self._target(entry),
        )
        old = self._before.get(path) or self._renamed_from(entry)
        if old:
            found = replace(
                found, old_path=old.entry.path, old_score=old.entry.score, old_rank=old.rank
            )
        if old is None or not _is_same(old.entry, entry):
            found = replace(found, identical_to=self._twin(entry))
        was, now = _ranking(self._old_board, entry), _ranking(self._new_board, entry)
        if was and was.leaders:
            found = replace(found, old_record=_rival(was.leaders[0]))
        if was and entry.owner in was.positions:
            found = replace(found, old_place=was.positions[entry.owner].place)
        if now and row.rank and not row.is_void:
            found = _with_place(found, row, was, now)
        return found

    def standings(self) -> Iterator[StandingChange]:
        """Yield the golfers whose points or place would change, in their new order."""
        before, after = _by_owner(self._old_board), _by_owner(self._new_board)
        for owner, new in after.items():
            old = before.get(owner)
            if old is None:
                yield StandingChange(new.golfer, None, new.rank, 0, new.points)
            elif (old.rank, old.points) != (new.rank, new.points):
                yield StandingChange(new.golfer, old.rank, new.rank, old.points, new.points)
        for owner, old in before.items():
            if owner not in after:
                yield StandingChange(old.golfer, old.rank, None, old.points, 0)

    def setbacks(self, touched: Collection[str]) -> Iterator[Setback]:
        """Yield those of the touched entries that nothing as good takes the place of."""
        offered = [self._after[path] for path in touched if path in self._after]
        for path, old in self._before.items():
            worth = _worth(old)
            if path not in touched or worth is None:
                continue
            if path in self._after:
                heirs = [self._after[path]]
            else:
                heirs = [row for row in offered if contestant(row.entry) == contestant(old.entry)]
            if not old.is_void:
                heirs = [heir for heir in heirs if not heir.is_void]
            if not any(heir.counted is not None and heir.counted <= worth for heir in heirs):
                yield Setback(path, worth)

    def effects(self) -> tuple[list[Breakage], list[Revival], list[Recount]]:
        """Tell what becomes of the entries, where only the rules differ between the boards."""
        breaks, revives, recounts = [], [], []
        for path, old in self._before.items():
            new = self._after.get(path, old)
            if old.rank and not new.rank:
                breaks.append(Breakage(path, new.result.verdict, old.rank, new.result.failure))
            elif new.rank and not old.rank:
                revives.append(Revival(path, old.result.verdict, new.rank))
            elif new.rank and new.score != old.score:
                recounts.append(Recount(path, old.score, new.score))
        return breaks, revives, recounts

    def _target(self, entry: Entry) -> Target | None:
        board = self._new_board
        ranking = _ranking(board, entry)
        if ranking:
            return board.target(ranking)
        for puzzle in board.puzzles:
            if puzzle.name == entry.puzzle and entry.language:
                return target_of(board.config, puzzle, entry.language, [])
        return None

    def _twin(self, entry: Entry) -> str | None:
        """Return the base's other entry with this source, if the merge leaves such a one."""
        before = _twins(entry, self._before)
        if before and _twins(entry, self._after):
            return before[0]
        return None

    def _renamed_from(self, entry: Entry) -> Row | None:
        same = [row for row in self._gone if _is_same(row.entry, entry)]
        own = [row for row in self._gone if contestant(row.entry) == contestant(entry)]
        for row in same:
            if row in own:
                return row
        if same and sum(_is_same(row.entry, entry) for row in self._added) == 1:
            return same[0]  # A maintainer gave it another golfer's name.
        own_added = [row for row in self._added if contestant(row.entry) == contestant(entry)]
        if len(own) == len(own_added) == 1:
            return own[0]
        return None


def _with_place(found: Submission, row: Row, was: Ranking | None, now: Ranking) -> Submission:
    """Add where a passing entry stands among the entries that count."""
    counting = [each for each in now.rows if not each.is_void]
    index = counting.index(row)
    ahead, behind = counting[:index], counting[index + 1 :]
    if ahead:
        found = replace(found, next_ahead=_rival(ahead[-1]))
    if was:
        were_ahead = {each.entry.path for each in was.rows[: found.old_rank]}
        passed = [each for each in behind if each.entry.path in were_ahead]
        rivals = [each for each in passed if each.entry.owner != row.entry.owner]
        found = replace(found, overtakes=tuple(map(_rival, rivals)))
    position = now.positions[row.entry.owner]
    if position.row is not row:
        return found
    beats_record = found.old_record is None or row.score < found.old_record.score
    is_record = beats_record and position is now.leaders[0]
    return replace(found, place=position.place, is_record=is_record)


def _worth(row: Row) -> int | None:
    """Return the score that an entry counts with, or might once it can be judged."""
    if row.result.verdict in ("skipped", "unjudged"):
        return row.entry.score
    return row.counted


def _ranking(board: Board, entry: Entry) -> Ranking | None:
    for ranking in board.by_puzzle.get(entry.puzzle, []):
        if ranking.language.name == entry.language:
            return ranking
    return None


def _by_owner(board: Board) -> dict[str, Standing]:
    return {standing.golfer.casefold(): standing for standing in board.standings}


def _twins(entry: Entry, rows: dict[str, Row]) -> list[str]:
    return [path for path, row in rows.items() if path != entry.path and _is_same(row.entry, entry)]


def _is_same(one: Entry, other: Entry) -> bool:
    if (one.puzzle, one.language) != (other.puzzle, other.language):
        return False
    if one.seal or other.seal:
        return one.seal == other.seal
    return one.receipt is not None and one.source == other.source


def _rival(holder: Row | Position) -> Rival:
    if isinstance(holder, Position):
        return Rival(holder.row.entry.path, holder.golfer, holder.score)
    return Rival(holder.entry.path, holder.entry.golfer, holder.score)
