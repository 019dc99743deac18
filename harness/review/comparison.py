"""The board before a pull request, set against the board after it."""

from collections.abc import Iterator, Sequence

import msgspec

from harness.board.document import entry_object
from harness.board.ranking import Row, Standing, ranked_rows, standings
from harness.entry.entry import Entry
from harness.puzzle.config import Config
from harness.review.report import Rival, StandingChange, Submission


class Comparison:
    def __init__(self, before: Sequence[Row], after: Sequence[Row]) -> None:
        self._before = {row.entry.path: row for row in before}
        self._after = {row.entry.path: row for row in after}
        self._ranked_before, self._ranked_after = ranked_rows(before), ranked_rows(after)
        self._gone = [row for path, row in self._before.items() if path not in self._after]
        self._new = [row.entry for path, row in self._after.items() if path not in self._before]

    def submission(self, path: str) -> Submission:
        row = self._after[path]
        entry, old = row.entry, self._before.get(path) or self._renamed_from(row.entry)
        contest = entry.puzzle, entry.language or ""
        field, ranked = self._ranked_before.get(contest, []), self._ranked_after.get(contest, [])
        were_ahead = {each.entry.path for each in field[: old.rank if old else None]}
        behind = ranked[row.rank :] if row.rank else []
        twins = (each.entry.path for each in field if each.entry.source == entry.source)
        return msgspec.structs.replace(
            msgspec.convert(entry_object(row), Submission),
            old_path=old.entry.path if old else None,
            old_score=old.entry.score if old else None,
            old_rank=old.rank if old else None,
            overtakes=tuple(_rival(each) for each in behind if each.entry.path in were_ahead),
            is_record=row.rank == 1 and (not field or row.score < field[0].score),
            old_record=_rival(field[0]) if field else None,
            next_ahead=_rival(ranked[row.rank - 2]) if row.rank and row.rank > 1 else None,
            identical_to=next((twin for twin in twins if not old or twin != old.entry.path), None),
        )

    def standings(self, config: Config) -> Iterator[StandingChange]:
        """The golfers whose points or place would change, in their new order."""
        before, after = (
            {each.golfer.casefold(): each for each in standings(rows.values(), config)}
            for rows in (self._before, self._after)
        )
        for golfer, latest in (after | {k: v for k, v in before.items() if k not in after}).items():
            (old_rank, old_points), (rank, points) = (
                _place(table.get(golfer)) for table in (before, after)
            )
            if (old_rank, old_points) != (rank, points):
                yield StandingChange(latest.golfer, old_rank, rank, old_points, points)

    def _renamed_from(self, entry: Entry) -> Row | None:
        gone = [row for row in self._gone if _owner(row.entry) == _owner(entry)]
        if same := [row for row in gone if row.entry.source == entry.source]:
            return same[0]
        is_only_one = len(gone) == sum(_owner(new) == _owner(entry) for new in self._new) == 1
        return gone[0] if is_only_one else None


def _owner(entry: Entry) -> tuple[str, str | None, str]:
    return entry.puzzle, entry.language, entry.golfer.casefold()


def _rival(row: Row) -> Rival:
    return Rival(row.entry.path, row.entry.golfer, row.score)


def _place(standing: Standing | None) -> tuple[int | None, int]:
    return (standing.rank, standing.points) if standing else (None, 0)
