"""This module ranks entries, and adds up each golfer's points."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct

from harness.entry.entry import Entry
from harness.entry.round import Round, RoundStanding
from harness.judge.result import Result
from harness.puzzle.config import Config, Points

UNKNOWN_ARRIVAL = sys.maxsize
"""An entry of which git knows nothing counts as the latest to arrive."""


class Claim(Struct, frozen=True, order=True):
    """A claim is what an entry competes with. The lowest one holds the record."""

    score: int
    arrival: int


class Past(Struct, frozen=True):
    """A past is what git knows of an entry."""

    arrival: int
    """Its source reached the branch at this step of the timeline."""
    scores: tuple[int, ...] = ()
    """These are its earlier passing scores, oldest first."""
    copy_of: str | None = None
    """Another golfer's entry at this path was public first, and differs in names and layout."""
    is_copy_outdated: bool = False
    """That entry has changed since."""
    best_own: Claim | None = None
    """For a copy, this is its best earlier version that was no copy."""


class Row(Struct, frozen=True):
    result: Result
    rank: int | None = None
    """It counts the passing entries, and not their golfers."""
    history: tuple[int, ...] = ()
    copy_of: str | None = None
    is_void: bool = False
    """It is a passing copy, and earns nothing."""
    claim: Claim | None = None
    """This is its own if it passes, but an earlier version's or None if it is void."""

    @property
    def entry(self) -> Entry:
        return self.result.entry

    @property
    def score(self) -> int:
        """Return the score of a row that has one, as every ranked row does."""
        return self.result.score

    @property
    def counted(self) -> int | None:
        """Return the score that the row competes with."""
        if self.claim is None:
            return None
        return self.claim.score

    @property
    def file_name(self) -> str:
        return self.entry.file_name

    @property
    def form(self) -> str:
        """Return the form in the board's words."""
        if self.entry.sealed:
            return "sealed"
        if self.entry.packed:
            return f"{self.result.form}, packed"
        return str(self.result.form)


class Standing(Struct, frozen=True):
    rank: int
    golfer: str
    points: int
    solved: int
    leads: int


class SeasonStanding(Struct, frozen=True):
    """This is one golfer's sum over the closed rounds."""

    golfer: str
    rank: int
    points: int
    rounds: int


def rank(
    results: Iterable[Result], pasts: Mapping[str, Past] | None = None, copies_count: bool = False
) -> list[Row]:
    """Return rows by puzzle and language: the ranked ones in order, then the others by path.

    `pasts` is by path. Equal scores share a rank where git knows of neither entry.
    """
    groups = defaultdict(list)
    for result in sorted(results, key=lambda result: result.entry.path):
        groups[result.entry.puzzle, result.entry.language or ""].append(result)
    rows = []
    for _, group in sorted(groups.items()):
        rows += _rank_group(group, pasts or {}, copies_count)
    return rows


def _rank_group(
    results: Sequence[Result], pasts: Mapping[str, Past], copies_count: bool
) -> list[Row]:
    unknown = Past(UNKNOWN_ARRIVAL)
    passing, failing = [], []
    for result in results:
        past = pasts.get(result.entry.path, unknown)
        if result.passed:
            passing.append((Claim(result.score, past.arrival), result, past))
        else:
            failing.append(Row(result, None, past.scores, past.copy_of))
    passing.sort(key=lambda each: each[0])
    rows = []
    shared_ranks: dict[int, int] = {}
    for number, (claim, result, past) in enumerate(passing, 1):
        if past is unknown:
            number = shared_ranks.setdefault(claim.score, number)
        if past.copy_of and not copies_count:
            rows.append(Row(result, number, past.scores, past.copy_of, True, past.best_own))
        else:
            rows.append(Row(result, number, past.scores, past.copy_of, False, claim))
    return rows + failing


def ranked_rows(rows: Iterable[Row]) -> dict[tuple[str, str], list[Row]]:
    """Return the ranked rows of each puzzle and language, in their order."""
    grouped = defaultdict(list)
    for row in rows:
        if row.rank and row.entry.language:
            grouped[row.entry.puzzle, row.entry.language].append(row)
    return dict(grouped)


def best_claims(ranked: Iterable[Row]) -> list[tuple[Claim, Row]]:
    """Return each golfer's best claim in one ranking with its row, the leader's first."""
    claims = [(row.claim, row) for row in ranked if row.claim]
    bests: dict[str, tuple[Claim, Row]] = {}
    for claim, row in sorted(claims, key=lambda each: each[0]):
        bests.setdefault(row.entry.owner, (claim, row))
    return list(bests.values())


def points(score: int, best: int, rule: Points = "relative") -> int:
    if rule == "championship":
        return max(1, 2500 - score)
    if score == 0:
        return 1000
    return (2000 * best + score) // (2 * score)  # This rounds a half up.


def standings(rows: Iterable[Row], config: Config) -> list[Standing]:
    """Order the golfers by their points. Equal points share a rank."""
    names: dict[str, str] = {}
    earned: defaultdict[str, list[int]] = defaultdict(list)
    leads: defaultdict[str, int] = defaultdict(int)
    for (_, language), ranked in ranked_rows(rows).items():
        bests = best_claims(ranked)
        if language not in config.standings or not bests:
            continue
        record, _ = bests[0]
        for claim, row in bests:
            owner = row.entry.owner
            names.setdefault(owner, row.entry.golfer)
            earned[owner].append(points(claim.score, record.score, config.points))
            if claim == record:
                leads[owner] += 1
    totals = {owner: sum(wins) for owner, wins in earned.items()}
    ranks = _ranks(totals)
    return [
        Standing(ranks[owner], names[owner], totals[owner], len(earned[owner]), leads[owner])
        for owner in sorted(totals, key=lambda owner: (ranks[owner], -leads[owner], owner))
    ]


def round_standings(results: Iterable[Result], config: Config) -> list[RoundStanding]:
    """Rank the results on a round's puzzles. Only sealed entries count, and git plays no part."""
    table = standings(rank(result for result in results if result.entry.sealed), config)
    table.sort(key=lambda each: (each.rank, each.golfer.casefold()))
    return [RoundStanding(each.golfer, each.rank, each.points, each.solved) for each in table]


def season_standings(rounds: Iterable[Round]) -> list[SeasonStanding]:
    """Add up the final standings of the closed rounds, which no later entry can change."""
    played = defaultdict(list)
    for contest in rounds:
        for standing in contest.standings:
            played[standing.golfer.casefold()].append(standing)
    totals = {owner: sum(each.points for each in own) for owner, own in played.items()}
    ranks = _ranks(totals)
    return [
        SeasonStanding(played[owner][0].golfer, ranks[owner], totals[owner], len(played[owner]))
        for owner in sorted(totals, key=lambda owner: (ranks[owner], owner))
    ]


def _ranks(totals: Mapping[str, int]) -> dict[str, int]:
    """Rank golfers by their points, so that two in first place are followed by a third."""
    rank_of_total: dict[int, int] = {}
    for number, total in enumerate(sorted(totals.values(), reverse=True), 1):
        rank_of_total.setdefault(total, number)
    return {owner: rank_of_total[total] for owner, total in totals.items()}
