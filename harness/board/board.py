"""The board: every entry of some puzzles, judged and ranked, and what there is to tell of it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from msgspec import Struct, field

from harness.board.history import History, Record
from harness.board.ranking import Row, Standing, best_rows, rank, ranked_rows, standings
from harness.board.rounds import placings
from harness.entry.round import Placing, Round
from harness.judge.result import Result
from harness.language import Language
from harness.puzzle.config import Config
from harness.puzzle.puzzle import Puzzle

MOST_PUZZLES_IN_FULL = 30
MOST_ENTRIES_IN_FULL = 300


class Ranking(Struct, frozen=True):
    """One puzzle in one language."""

    puzzle: Puzzle
    language: Language
    rows: list[Row]
    """The ranked ones, leader first."""
    records: list[Record]

    @property
    def par(self) -> int | None:
        return self.puzzle.rules.par.get(self.language.name)


class Gap(Struct, frozen=True):
    """How far a golfer's best entry is behind the leader."""

    ranking: Ranking
    row: Row
    behind: int


class News(Struct, frozen=True):
    ranking: Ranking
    record: Record
    beaten: Record


class Board(Struct, frozen=True, dict=True):
    config: Config
    puzzles: list[Puzzle]
    rows: list[Row]
    history: History = field(default_factory=dict)
    rounds: tuple[Round, ...] = ()

    @property
    def is_large(self) -> bool:
        return len(self.puzzles) > MOST_PUZZLES_IN_FULL or len(self.rows) > MOST_ENTRIES_IN_FULL

    @cached_property
    def standings(self) -> list[Standing]:
        return standings(self.rows, self.config)

    @cached_property
    def failing(self) -> list[Row]:
        unranked = (row for row in self.rows if not row.rank)
        return [row for row in unranked if row.result.verdict not in ("skipped", "sealed")]

    @cached_property
    def unopened(self) -> list[Row]:
        """Sealed entries whose key is missing. With any of these, a board is not to be written."""
        return [row for row in self.rows if row.result.verdict == "sealed"]

    @cached_property
    def skipped(self) -> list[Row]:
        return [row for row in self.rows if row.result.verdict == "skipped"]

    @cached_property
    def by_puzzle(self) -> dict[str, list[Ranking]]:
        ranked = ranked_rows(self.rows)
        return {puzzle.name: list(self._rankings(puzzle, ranked)) for puzzle in self.puzzles}

    @cached_property
    def rankings(self) -> list[Ranking]:
        return [ranking for group in self.by_puzzle.values() for ranking in group]

    @cached_property
    def counted(self) -> list[Ranking]:
        """The rankings that earn points."""
        return [r for r in self.rankings if r.rows and r.language.name in self.config.standings]

    def standings_of(self, contest: Round) -> Sequence[Placing]:
        if not contest.is_open:
            return contest.standings
        puzzles = set(contest.puzzles)
        return placings((r.result for r in self.rows if r.entry.puzzle in puzzles), self.config)

    def title(self, ranking: Ranking) -> str:
        """The language is named unless the board has only the one."""
        is_alone = self.config.standings == (ranking.language.name,)
        return ranking.puzzle.title + ("" if is_alone else f" ({ranking.language.title})")

    def gaps(self) -> defaultdict[str, list[Gap]]:
        """By golfer, without letter case: one for each ranking solved, the widest first."""
        found = defaultdict(list)
        for ranking in self.counted:
            for golfer, row in best_rows(ranking.rows).items():
                found[golfer].append(Gap(ranking, row, row.score - ranking.rows[0].score))
        for gaps in found.values():
            gaps.sort(key=lambda gap: -gap.behind)
        return found

    def news(self) -> list[News]:
        """The records that beat an earlier one, newest first."""
        every = (
            News(ranking, record, beaten)
            for ranking in self.rankings
            for beaten, record in pairwise(ranking.records)
        )
        return sorted(every, key=lambda each: -each.record.arrival)

    def _rankings(
        self, puzzle: Puzzle, ranked: dict[tuple[str, str], list[Row]]
    ) -> Iterator[Ranking]:
        """Those with a ranked entry or a par, the languages that earn points first."""
        config, history = self.config, self.history.get(puzzle.name)
        for name in sorted(config.languages, key=lambda name: name not in config.standings):
            rows = ranked.get((puzzle.name, name), [])
            if rows or name in puzzle.rules.par:
                records = [r for r in history.records if r.language == name] if history else []
                yield Ranking(puzzle, config.languages[name], rows, records)


def make_board(
    config: Config,
    puzzles: list[Puzzle],
    results: Iterable[Result],
    history: History | None = None,
    rounds: Iterable[Round] = (),
) -> Board:
    """Without a history, ties go by path. A board holds no sealed source, so it can show none."""
    results = (
        Result(each.entry.with_only(each.entry.score), each.judgement)
        if each.entry.sealed
        else each
        for each in results
    )
    history = dict(sorted((history or {}).items()))
    pasts = {path: past for each in history.values() for path, past in each.pasts.items()}
    return Board(config, puzzles, rank(results, pasts), history, tuple(rounds))
