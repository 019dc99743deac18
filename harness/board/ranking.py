"""Ranks, points and standings."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec import Struct

from harness.entry.entry import Entry
from harness.entry.round import RoundStanding
from harness.judge.result import Result
from harness.puzzle.config import Config, Points


class Past(Struct, frozen=True):
    """What git knows of an entry."""

    arrival: int
    """When its counted source reached the branch, as a position in first-parent order."""
    scores: tuple[int, ...] = ()
    """Its earlier passing scores, oldest first."""
    copy_of: str | None = None
    """Another golfer's entry that was public first, and the same but for names and layout."""
    is_copy_outdated: bool = False
    """That entry has changed since."""


class Row(Struct, frozen=True):
    result: Result
    rank: int | None = None
    history: tuple[int, ...] = ()
    copy_of: str | None = None

    @property
    def entry(self) -> Entry:
        return self.result.entry

    @property
    def score(self) -> int:
        """For ranked rows, which always have one."""
        return self.result.score

    @property
    def file_name(self) -> str:
        return self.entry.file_name

    @property
    def form(self) -> str:
        """As the board shows it."""
        if self.entry.sealed:
            return "sealed"
        return f"{self.result.form}{', packed' if self.entry.packed else ''}"


class Standing(Struct, frozen=True):
    rank: int
    golfer: str
    points: int
    solved: int
    leads: int


def rank(results: Iterable[Result], pasts: Mapping[str, Past] | None = None) -> list[Row]:
    """Rows by puzzle and language: the ranked ones in order, then the others by path.

    `pasts` is by path. An entry without one counts as the latest to arrive.
    """
    known, nothing = pasts or {}, Past(0)

    def order(result: Result) -> tuple[object, ...]:
        entry, past = result.entry, known.get(result.entry.path)
        merit = (entry.score, past is None, past.arrival if past else 0) if result.passed else ()
        return entry.puzzle, entry.language or "", not result.passed, merit, entry.path

    rows = []
    places: defaultdict[tuple[str, str | None], int] = defaultdict(int)
    for result in sorted(results, key=order):
        group = result.entry.puzzle, result.entry.language
        places[group] += 1
        past = known.get(result.entry.path, nothing)
        rows.append(
            Row(result, places[group] if result.passed else None, past.scores, past.copy_of)
        )
    return rows


def ranked_rows(rows: Iterable[Row]) -> dict[tuple[str, str], list[Row]]:
    """The ranked rows of each puzzle and language, leader first."""
    grouped = defaultdict(list)
    for row in rows:
        if row.rank and row.entry.language:
            grouped[row.entry.puzzle, row.entry.language].append(row)
    return dict(grouped)


def by_golfer(ranked: Iterable[Row]) -> dict[str, list[Row]]:
    """Each golfer's rows in one ranking, best first."""
    grouped: dict[str, list[Row]] = {}
    for row in ranked:
        grouped.setdefault(row.entry.owner, []).append(row)
    return grouped


def points(score: int, best: int, rule: Points = "relative") -> int:
    if rule == "championship":
        return max(1, 2500 - score)
    return (2000 * best + score) // (2 * score) if score else 1000  # Rounded half up.


def standings(rows: Iterable[Row], config: Config) -> list[Standing]:
    """Golfers by their points. Equal points share a rank."""
    earned: defaultdict[str, list[tuple[Row, int]]] = defaultdict(list)
    for (_, language), ranked in ranked_rows(rows).items():
        if language in config.standings:
            for golfer, (row, *_) in by_golfer(ranked).items():
                earned[golfer].append((row, points(row.score, ranked[0].score, config.points)))
    totals = {golfer: sum(worth for _, worth in wins) for golfer, wins in earned.items()}
    leads = {golfer: sum(row.rank == 1 for row, _ in wins) for golfer, wins in earned.items()}
    table: list[Standing] = []
    for golfer in sorted(earned, key=lambda name: (-totals[name], -leads[name], name)):
        is_tied = table and table[-1].points == totals[golfer]
        place = table[-1].rank if is_tied else len(table) + 1
        name = earned[golfer][0][0].entry.golfer
        table.append(Standing(place, name, totals[golfer], len(earned[golfer]), leads[golfer]))
    return table


def round_standings(results: Iterable[Result], config: Config) -> list[RoundStanding]:
    """From the results on a round's puzzles. Only sealed entries count, and git plays no part."""
    table = standings(rank(result for result in results if result.entry.sealed), config)
    table.sort(key=lambda each: (each.rank, each.golfer.casefold()))
    return [RoundStanding(each.golfer, each.rank, each.points, each.solved) for each in table]
