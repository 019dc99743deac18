"""The board: every entry of some puzzles, judged and ranked, and what there is to tell of it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby

from msgspec import Struct, field

from harness.board.history import History, PuzzleHistory, Record
from harness.board.prospect import GolferScore, Target
from harness.board.ranking import (
    Past,
    Row,
    Standing,
    by_golfer,
    rank,
    ranked_rows,
    round_standings,
    standings,
)
from harness.entry.round import Round, RoundStanding
from harness.judge.result import Result
from harness.language import PYTHON, Language
from harness.puzzle.config import Config
from harness.puzzle.puzzle import Puzzle

MOST_PUZZLES_IN_FULL = 30
MOST_ENTRIES_IN_FULL = 300
GUIDES = ("docs/rules.md", "CONTRIBUTING.md", "README.md")


class Ranking(Struct, frozen=True, dict=True):
    """One puzzle in one language."""

    puzzle: Puzzle
    language: Language
    rows: list[Row]
    """The ranked ones, leader first."""
    records: list[Record]
    pasts: dict[str, Past]

    @property
    def par(self) -> int | None:
        return self.puzzle.rules.par.get(self.language.name)

    @property
    def noun(self) -> str:
        """What its scores count."""
        return self.puzzle.rules.count.noun

    @cached_property
    def positions(self) -> dict[str, "Position"]:
        """By golfer, without letter case, leader first."""
        found: dict[str, Position] = {}
        for _, group in groupby(by_golfer(self.rows).items(), key=lambda each: each[1][0].score):
            level, place = dict(group), len(found) + 1
            first = self._first_of([rows[0] for rows in level.values()])
            for golfer, (row, *others) in level.items():
                behind = row.score - self.rows[0].score
                found[golfer] = Position(self, row, others, place, behind, len(level) > 1, first)
        return found

    def copy_note(self, row: Row, name: Callable[[str, str], str] = lambda file, _: file) -> str:
        """Empty unless the row is a copy. `name` gets the original's file name and path."""
        if not row.copy_of:
            return ""
        past = "a past version of " * self.pasts[row.entry.path].is_copy_outdated
        return f"same as {past}{name(row.copy_of.rpartition('/')[2], row.copy_of)}, entered earlier"

    def _first_of(self, level: list[Row]) -> Row | None:
        pasts = [self.pasts.get(row.entry.path) for row in level[:2]]
        arrivals = {past.arrival for past in pasts if past}
        return level[0] if len(arrivals) > 1 else None


class Position(Struct, frozen=True):
    """A golfer in one ranking. Their best entry holds the place, and equal scores share it."""

    ranking: Ranking
    row: Row
    others: list[Row]
    place: int
    behind: int
    is_tied: bool
    first: Row | None
    """Of a tie, the entry that came before all the rest, if git can tell."""

    @property
    def place_text(self) -> str:
        """`=2` for a place that is shared."""
        return "=" * self.is_tied + str(self.place)

    @property
    def tie(self) -> str:
        """In words."""
        if self.first is None:
            return "tied" if self.is_tied else ""
        return f"tied, {'and' if self.first is self.row else self.first.entry.golfer} was first"


class Board(Struct, frozen=True, dict=True):
    config: Config
    puzzles: list[Puzzle]
    rows: list[Row]
    history: History = field(default_factory=dict)
    rounds: tuple[Round, ...] = ()
    introductions: dict[str, tuple[str | None, str]] = field(default_factory=dict)
    guides: tuple[str, ...] = ()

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
    def holes(self) -> list[Ranking]:
        """The rankings that earn points."""
        return [each for each in self.rankings if each.language.name in self.config.standings]

    def standings_of(self, contest: Round) -> Sequence[RoundStanding]:
        if not contest.is_open:
            return contest.standings
        puzzles = set(contest.puzzles)
        return round_standings(
            (r.result for r in self.rows if r.entry.puzzle in puzzles), self.config
        )

    def title(self, ranking: Ranking) -> str:
        """The language is named unless the board has only the one."""
        is_alone = self.config.standings == (ranking.language.name,)
        return ranking.puzzle.title + ("" if is_alone else f" ({ranking.language.title})")

    def target(self, ranking: Ranking) -> Target:
        """Return what there is to beat in a ranking."""
        positions = ranking.positions.values()
        return Target(
            scores=tuple(GolferScore(each.row.entry.golfer, each.row.score) for each in positions),
            par=ranking.par,
            noun=ranking.noun,
            language=ranking.language.title,
            earns_points=ranking.language.name in self.config.standings,
        )

    def card(self, golfer: str) -> list[Position | None]:
        """A golfer's position in each hole; None where they have not played."""
        return [hole.positions.get(golfer.casefold()) for hole in self.holes]

    def gaps(self, golfer: str) -> list[Position]:
        """Where a golfer is behind, the widest gap first."""
        behind = (each for each in self.card(golfer) if each and each.behind)
        return sorted(behind, key=lambda each: -each.behind)

    def place_text(self, standing: Standing) -> str:
        """`=2` for a place that is shared."""
        neighbours = self.standings[standing.rank : standing.rank + 1]
        return "=" * any(each.rank == standing.rank for each in neighbours) + str(standing.rank)

    def _rankings(
        self, puzzle: Puzzle, ranked: dict[tuple[str, str], list[Row]]
    ) -> Iterator[Ranking]:
        """The board's main language, then any other with a ranked entry or a par."""
        config, history = self.config, self.history.get(puzzle.name) or PuzzleHistory()
        main = next(iter(config.standings), PYTHON)
        for name in sorted(config.languages, key=lambda name: name not in config.standings):
            rows = ranked.get((puzzle.name, name), [])
            if rows or name == main or name in puzzle.rules.par:
                records = [record for record in history.records if record.language == name]
                yield Ranking(puzzle, config.languages[name], rows, records, history.pasts)


def make_board(
    config: Config,
    puzzles: list[Puzzle],
    results: Iterable[Result],
    history: History | None = None,
    rounds: Iterable[Round] = (),
) -> Board:
    """Without a history, ties go by path. A board holds no sealed source, so it can show none."""
    history = dict(sorted((history or {}).items()))
    pasts = {path: past for each in history.values() for path, past in each.pasts.items()}
    return Board(config, puzzles, rank(map(_public, results), pasts), history, tuple(rounds))


def _public(result: Result) -> Result:
    entry, receipt = result.entry, result.entry.receipt
    if not (entry.sealed and receipt):
        return result
    return Result(entry.with_only(receipt.score, receipt.noun), result.judgement)
