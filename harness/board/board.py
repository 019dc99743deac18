"""A board holds the ranked entries of some puzzles, and answers what its views ask of them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from msgspec import Struct

from harness.board.history import History, PuzzleHistory, Record
from harness.board.prospect import GolferScore, Target
from harness.board.ranking import (
    Claim,
    Past,
    Row,
    SeasonStanding,
    Standing,
    best_claims,
    rank,
    ranked_rows,
    round_standings,
    season_standings,
    standings,
)
from harness.entry.round import Round, RoundStanding
from harness.judge.result import Result, Verdict
from harness.language import PYTHON, Language
from harness.puzzle.config import Config
from harness.puzzle.puzzle import Puzzle

MOST_PUZZLES_IN_FULL = 30
MOST_ENTRIES_IN_FULL = 300

_NO_FAULT_OF_THE_ENTRY = ("skipped", "sealed", "unjudged")

PublishedScores = dict[str, dict[str, list[GolferScore]]]
"""These are the scores of sealed entries, by puzzle and then by language."""


class Introduction(NamedTuple):
    statement: str | None = None
    """This is the name of the statement's file."""
    rules: str = ""
    """This line gives the puzzle's rules."""


class Ranking(Struct, frozen=True, dict=True):
    """A ranking is the contest for one puzzle in one language."""

    puzzle: Puzzle
    language: Language
    rows: list[Row]
    """These are the passing entries by rank. A copy among them may earn nothing."""
    records: list[Record]
    pasts: dict[str, Past]

    @property
    def par(self) -> int | None:
        return self.puzzle.rules.par.get(self.language.name)

    @property
    def noun(self) -> str:
        """Return the word for what its scores count."""
        return self.puzzle.rules.count.noun

    @cached_property
    def positions(self) -> dict[str, "Position"]:
        """Return the positions by `Entry.owner`, the leader's first."""
        earning = defaultdict(list)
        for row in self.rows:
            if not row.is_void:
                earning[row.entry.owner].append(row)
        bests = best_claims(self.rows)
        found: dict[str, Position] = {}
        for score, group in groupby(bests, key=lambda best: best[0].score):
            level, place = list(group), len(found) + 1
            first = _first_of(level)
            for _, row in level:
                found[row.entry.owner] = Position(
                    ranking=self,
                    row=row,
                    others=[other for other in earning[row.entry.owner] if other is not row],
                    score=score,
                    place=place,
                    behind=score - bests[0][0].score,
                    is_tied=len(level) > 1,
                    first=first,
                )
        return found

    @cached_property
    def leaders(self) -> list["Position"]:
        return [position for position in self.positions.values() if position.place == 1]

    @property
    def record(self) -> int | None:
        """Return the best score that counts."""
        if not self.leaders:
            return None
        return self.leaders[0].score

    @property
    def holder(self) -> str | None:
        """Return the golfer who has the record. Nobody has, if nobody was first among equals."""
        if len(self.leaders) == 1 or (self.leaders and self.leaders[0].first):
            return self.leaders[0].golfer
        return None

    @property
    def copies(self) -> list[Row]:
        """Return the copies that earn nothing."""
        return [row for row in self.rows if row.is_void]

    def copy_note(self, row: Row, name: Callable[[str, str], str] = lambda words, _: words) -> str:
        """Say what a row is a copy of, or nothing. `name` may link the words to the path."""
        if not row.copy_of:
            return ""
        golfer = row.copy_of.rpartition("/")[2].partition(".")[0]
        original = name(f"{golfer}'s entry", row.copy_of)
        if self.pasts[row.entry.path].is_copy_outdated:
            original = f"a past version of {original}"
        if row.is_void:
            return f"same as {original}, entered earlier, so it earns nothing"
        return f"same as {original}, entered earlier"


def _first_of(level: Sequence[tuple[Claim, Row]]) -> Row | None:
    """Return the row of a tie that arrived before all the others, if one did."""
    if len(level) < 2:
        return None
    (earliest, row), (following, _) = level[:2]
    if earliest == following:
        return None
    return row


class Position(Struct, frozen=True):
    """A position is one golfer's place in one ranking. Equal scores share a place."""

    ranking: Ranking
    row: Row
    """This entry holds the place. If it is void, one of its earlier versions does."""
    others: list[Row]
    """These are the golfer's other passing entries, but for copies that earn nothing."""
    score: int
    place: int
    behind: int
    is_tied: bool
    first: Row | None
    """In a tie, this entry came before all the rest, if git can tell."""

    @property
    def golfer(self) -> str:
        return self.row.entry.golfer

    @property
    def place_text(self) -> str:
        """Return the place, as `=2` if it is shared."""
        if self.is_tied:
            return f"={self.place}"
        return str(self.place)

    @property
    def tie(self) -> str:
        """Say that the place is shared, and who was first, or nothing."""
        if not self.is_tied:
            return ""
        if self.first is None:
            return "tied"
        if self.first is self.row:
            return "tied, and was first"
        return f"tied, {self.first.entry.golfer} was first"


class Board(Struct, frozen=True, dict=True):
    config: Config
    puzzles: list[Puzzle]
    rows: list[Row]
    history: History = {}
    rounds: tuple[Round, ...] = ()
    introductions: dict[str, Introduction] = {}
    """This maps each puzzle's name to its introduction."""
    guides: tuple[str, ...] = ()
    """The repository has these pages for golfers."""
    published: PublishedScores = {}
    """An earlier board gave these scores to the seals that cannot be opened here."""
    flaw: str | None = None
    """This clause says how the machine kept the entries from being judged as they should be."""

    @property
    def is_large(self) -> bool:
        return len(self.puzzles) > MOST_PUZZLES_IN_FULL or len(self.rows) > MOST_ENTRIES_IN_FULL

    @cached_property
    def standings(self) -> list[Standing]:
        return standings(self.rows, self.config)

    @cached_property
    def season(self) -> list[SeasonStanding]:
        return season_standings(self.rounds)

    @cached_property
    def failing(self) -> list[Row]:
        rows = [row for row in self.rows if not row.rank]
        return [row for row in rows if row.result.verdict not in _NO_FAULT_OF_THE_ENTRY]

    @property
    def unranked(self) -> list[Row]:
        """Return the rows without a rank, but for the seals that could not be opened."""
        return [*self.failing, *self.unjudged, *self.skipped]

    @cached_property
    def unopened(self) -> list[Row]:
        """Return the sealed entries whose key is missing."""
        return self._rows_with("sealed")

    @cached_property
    def skipped(self) -> list[Row]:
        return self._rows_with("skipped")

    @property
    def missing_languages(self) -> list[Language]:
        """Return the languages that have entries, but were not installed."""
        lacking = [row for row in self.skipped if row.result.judgement.obstacle == "runtime"]
        names = sorted({row.entry.language or PYTHON for row in lacking})
        return [self.config.languages[name] for name in names]

    @cached_property
    def unjudged(self) -> list[Row]:
        """Return the entries on which their puzzle's checker could not decide."""
        return self._rows_with("unjudged")

    @property
    def history_lack(self) -> str | None:
        """Say why the board knows no history, if that is so."""
        for each in self.history.values():
            if each.lack:
                return (
                    f"This board was made {each.lack}, so nobody is first among equals, and it"
                    " knows no earlier scores and no copies."
                )
        return None

    @cached_property
    def by_puzzle(self) -> dict[str, list[Ranking]]:
        ranked = ranked_rows(self.rows)
        return {puzzle.name: list(self._rankings(puzzle, ranked)) for puzzle in self.puzzles}

    @cached_property
    def rankings(self) -> list[Ranking]:
        return [ranking for group in self.by_puzzle.values() for ranking in group]

    @cached_property
    def scoring(self) -> list[Ranking]:
        """Return the rankings that earn points."""
        return [each for each in self.rankings if each.language.name in self.config.standings]

    def standings_of(self, contest: Round) -> Sequence[RoundStanding]:
        if not contest.is_open:
            return contest.standings
        puzzles = set(contest.puzzles)
        results = [row.result for row in self.rows if row.entry.puzzle in puzzles]
        return round_standings(results, self.config)

    def title(self, ranking: Ranking) -> str:
        """Return the puzzle's title, with the language unless that alone earns points."""
        if self.config.standings == (ranking.language.name,):
            return ranking.puzzle.title
        return f"{ranking.puzzle.title} ({ranking.language.title})"

    def target(self, ranking: Ranking) -> Target:
        """Return what there is to beat in a ranking."""
        scores = [GolferScore(each.golfer, each.score) for each in ranking.positions.values()]
        scores += self.published.get(ranking.puzzle.name, {}).get(ranking.language.name, [])
        return target_of(self.config, ranking.puzzle, ranking.language.name, scores)

    def card(self, golfer: str) -> list[Position | None]:
        """Return a golfer's position in each ranking that earns points, or None if unplayed."""
        return [ranking.positions.get(golfer.casefold()) for ranking in self.scoring]

    def gaps(self, golfer: str) -> list[Position]:
        """Return the positions in which a golfer is behind, the widest gap first."""
        behind = [each for each in self.card(golfer) if each and each.behind]
        return sorted(behind, key=lambda each: -each.behind)

    def place_text(self, standing: Standing) -> str:
        """Return the place in the standings, as `=2` if it is shared."""
        # The first golfer of rank 2 is at index 1, so a second one would be at index 2.
        following = self.standings[standing.rank : standing.rank + 1]
        if following and following[0].rank == standing.rank:
            return f"={standing.rank}"
        return str(standing.rank)

    def _rows_with(self, verdict: Verdict) -> list[Row]:
        return [row for row in self.rows if row.result.verdict == verdict]

    def _rankings(
        self, puzzle: Puzzle, ranked: dict[tuple[str, str], list[Row]]
    ) -> Iterator[Ranking]:
        """Yield one for the board's main language, and for any other with an entry or a par."""
        config = self.config
        history = self.history.get(puzzle.name, PuzzleHistory())
        main = next(iter(config.standings), PYTHON)
        published = self.published.get(puzzle.name, {})
        for name in sorted(config.languages, key=lambda name: name not in config.standings):
            rows = ranked.get((puzzle.name, name), [])
            if rows or name == main or name in puzzle.rules.par or name in published:
                records = [record for record in history.records if record.language == name]
                yield Ranking(puzzle, config.languages[name], rows, records, history.pasts)


def target_of(
    config: Config, puzzle: Puzzle, language: str, scores: Iterable[GolferScore]
) -> Target:
    return Target(
        scores=tuple(scores),
        par=puzzle.rules.par.get(language),
        noun=puzzle.rules.count.noun,
        language=config.languages[language].title,
        earns_points=language in config.standings,
    )


def make_board(
    config: Config,
    puzzles: list[Puzzle],
    results: Iterable[Result],
    history: History | None = None,
    rounds: Iterable[Round] = (),
) -> Board:
    """Rank the results. The board holds no sealed source, so that it can show none."""
    history = dict(sorted((history or {}).items()))
    pasts = {path: past for each in history.values() for path, past in each.pasts.items()}
    rows = rank(map(_public, results), pasts, config.copies == "count")
    return Board(config, puzzles, rows, history, tuple(rounds))


def _public(result: Result) -> Result:
    entry, receipt = result.entry, result.entry.receipt
    if not entry.sealed or receipt is None:
        return result
    return Result(entry.with_only(receipt.score, receipt.noun), result.judgement)
