"""What a pull request changes: on the board, and in the puzzles, the rules and the rounds."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from harness.board.board import Board, Position
from harness.board.document import entry_object
from harness.board.ranking import Row, Standing, ranked_rows
from harness.entry.entry import Entry
from harness.errors import FileError
from harness.features.review.findings import (
    Breakage,
    PuzzleChange,
    Recount,
    Revival,
    Rival,
    RoundChange,
    RuleChange,
    StandingChange,
    Submission,
)
from harness.features.review.pull_request import PullRequest, Sides


class Comparison:
    """The board before a pull request, set against the board after it."""

    def __init__(self, before: Board, after: Board) -> None:
        self._boards = before, after
        self._before = {row.entry.path: row for row in before.rows}
        self._after = {row.entry.path: row for row in after.rows}
        self._ranked_before, self._ranked_after = ranked_rows(before.rows), ranked_rows(after.rows)
        self._gone = [row for path, row in self._before.items() if path not in self._after]
        self._new = [row.entry for path, row in self._after.items() if path not in self._before]

    def submission(self, path: str) -> Submission:
        row = self._after[path]
        entry, old = row.entry, self._before.get(path) or self._renamed_from(row.entry)
        group = entry.puzzle, entry.language or ""
        field, ranked = self._ranked_before.get(group, []), self._ranked_after.get(group, [])
        were_ahead = {each.entry.path for each in field[: old.rank if old else None]}
        behind = ranked[row.rank :] if row.rank else []
        was, now = (_position(board, entry) for board in self._boards)
        return msgspec.structs.replace(
            msgspec.convert(entry_object(row), Submission),
            old_path=old.entry.path if old else None,
            old_score=old.entry.score if old else None,
            old_rank=old.rank if old else None,
            overtakes=tuple(_rival(each) for each in behind if each.entry.path in were_ahead),
            is_record=row.rank == 1 and (not field or row.score < field[0].score),
            old_record=_rival(field[0]) if field else None,
            next_ahead=_rival(ranked[row.rank - 2]) if row.rank and row.rank > 1 else None,
            place=now.place if now and now.row is row else None,
            old_place=was.place if was else None,
            identical_to=None if old and _is_same(old.entry, entry) else self._twin(entry),
        )

    def standings(self) -> Iterator[StandingChange]:
        """The golfers whose points or place would change, in their new order."""
        before, after = (
            {each.golfer.casefold(): each for each in board.standings} for board in self._boards
        )
        for golfer, latest in (after | {k: v for k, v in before.items() if k not in after}).items():
            (old_rank, old_points), (rank, points) = (
                _place(table.get(golfer)) for table in (before, after)
            )
            if (old_rank, old_points) != (rank, points):
                yield StandingChange(latest.golfer, old_rank, rank, old_points, points)

    def effects(self) -> tuple[list[Breakage], list[Revival], list[Recount]]:
        """What becomes of the entries on both boards, where only the rules differ."""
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

    def _twin(self, entry: Entry) -> str | None:
        """Another entry of the base with this source, if that stays after the merge."""
        before, after = (
            [
                path
                for path, row in rows.items()
                if path != entry.path and _is_same(row.entry, entry)
            ]
            for rows in (self._before, self._after)
        )
        return before[0] if before and after else None

    def _renamed_from(self, entry: Entry) -> Row | None:
        same = [row for row in self._gone if _is_same(row.entry, entry)]
        gone = [row for row in self._gone if _contestant(row.entry) == _contestant(entry)]
        if own := [row for row in same if row in gone]:
            return own[0]
        if same and sum(_is_same(new, entry) for new in self._new) == 1:
            return same[0]  # A maintainer gave it another golfer's name.
        is_only_one = (
            len(gone) == sum(_contestant(new) == _contestant(entry) for new in self._new) == 1
        )
        return gone[0] if is_only_one else None


def _position(board: Board, entry: Entry) -> Position | None:
    rankings = board.by_puzzle.get(entry.puzzle, [])
    ranking = next((each for each in rankings if each.language.name == entry.language), None)
    return ranking.positions.get(entry.owner) if ranking else None


def _is_same(one: Entry, other: Entry) -> bool:
    contents = {(each.puzzle, each.language, each.seal or each.source) for each in (one, other)}
    return len(contents) == 1 and bool(one.seal or one.receipt)


def _contestant(entry: Entry) -> tuple[str, str | None, str]:
    return entry.puzzle, entry.language, entry.owner


def _rival(row: Row) -> Rival:
    return Rival(row.entry.path, row.entry.golfer, row.score)


def _place(standing: Standing | None) -> tuple[int | None, int]:
    return (standing.rank, standing.points) if standing else (None, 0)


def puzzle_changes(pull: PullRequest, sides: Sides) -> Iterator[PuzzleChange]:
    for name in sorted(pull.new_puzzles):
        yield PuzzleChange(name, "added")
    for name in sorted(pull.changed_puzzles):
        change = PuzzleChange(name, "changed" if name in pull.puzzles_after else "removed")
        if sides.merged and sides.merged.has_puzzle(name):
            with suppress(FileError):  # A broken side has nothing to compare.
                old, new = sides.base.suite(name), sides.merged.suite(name)
                had, has = (
                    Counter((case.kind.name, case.identity, case.output) for case in suite.cases)
                    for suite in (old, new)
                )
                edits = {
                    "reference": old.reference != new.reference,
                    "checker": old.checker != new.checker,
                }
                programs = tuple(filter(edits.get, edits))
                counts = (has - had).total(), (had - has).total()
                change = PuzzleChange(name, "changed", *counts, programs)
        yield change


def rule_changes(pull: PullRequest, sides: Sides) -> Iterator[RuleChange]:
    pairs: dict[str | None, tuple[object, ...]] = {None: (sides.base.config, sides.merged_config)}
    for name in sorted(pull.changed_puzzles - sides.faults.keys()):
        if sides.merged and sides.merged.has_puzzle(name):
            pairs[name] = sides.base.rules(name), sides.merged.rules(name)
    for puzzle, pair in pairs.items():
        old, new = (dict(_settings(msgspec.to_builtins(each))) for each in pair)
        for key in new | old:
            if old.get(key) != new.get(key):
                yield RuleChange(puzzle, key, old.get(key, "null"), new.get(key, "null"))


def _settings(table: dict[str, Any], within: str = "") -> Iterator[tuple[str, str]]:
    """Each value as JSON, under the dotted key that a file would give it."""
    for key, value in table.items():
        if isinstance(value, dict) and not within:
            yield from _settings(value, "" if key == "defaults" else f"{key}.")
        else:
            yield within + key, msgspec.json.encode(value, order="sorted").decode()


def round_changes(sides: Sides) -> Iterator[RoundChange]:
    for name, (old, new) in sides.changed_rounds().items():
        if new is None:
            yield RoundChange(name, "removed")
        elif old and old.is_open and not new.is_open:
            yield RoundChange(name, "closed", new.standings)
        else:
            yield RoundChange(name, "changed" if old else "opened")
