"""This module works out what the home page shows of a board."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from urllib.parse import quote

from msgspec import Struct

from harness.board.board import Board, Position, Ranking
from harness.board.prospect import prospect
from harness.board.ranking import points
from harness.entry.round import Round, RoundStanding
from harness.features.site.answers import ShownEntry, answers_of, public_rows
from harness.features.site.statement import Statement
from harness.text import clip, plural, some, visible

_GAINS_SHOWN = 3
_MOST_SCORECARD_CELLS = 10_000
_MOST_PARTY_ANSWERS = 30
_MOST_PARTY_CHARACTERS = 100_000
_POINTS_RULES = {
    "relative": "A record earns 1,000 points, and a longer entry its share of them.",
    "championship": "Each puzzle earns 2,500 points, less the entry’s score.",
}


class Card(Struct, frozen=True):
    """A card introduces one puzzle in one language."""

    name: str
    number: int
    title: str
    blurb: str
    par: int | None
    record: int | None
    holder: str
    round: str | None
    """This is the name of the open round that the puzzle is in."""

    @property
    def href(self) -> str:
        return f"play/{quote(self.name, safe='')}/index.html"


class Stroke(Struct, frozen=True):
    score: int
    merit: str
    """It is `record`, `under` or `over`."""


class Party(Struct, frozen=True):
    """A party is a closed round's answers to one puzzle."""

    card: Card
    count: int
    answers: list[ShownEntry]


class RoundView(Struct, frozen=True):
    round: Round
    cards: list[Card]
    standings: Sequence[RoundStanding]
    parties: list[Party]

    @property
    def outcome(self) -> str:
        winners = [clip(each.golfer) for each in self.standings if each.rank == 1]
        if not winners:
            return "Closed, with no entry that passed."
        return f"Closed, and won by {some(winners, 3)}."


class Home:
    def __init__(self, board: Board, statements: Mapping[str, Statement]) -> None:
        self._board, self._statements = board, statements
        self._numbers = {puzzle.name: number for number, puzzle in enumerate(board.puzzles, 1)}
        self._open = {name: each for each in board.rounds if each.is_open for name in each.puzzles}
        self.cards = [self._card(rankings[0]) for rankings in board.by_puzzle.values()]
        self.columns = [self._card(ranking) for ranking in board.scoring]
        self.points_rule = _POINTS_RULES[board.config.points]

    @property
    def first(self) -> Card:
        """Return the puzzle to start with, which is in an open round if there is one."""
        return next((card for card in self.cards if card.round), self.cards[0])

    @property
    def tally(self) -> str:
        board = self._board
        counts = [
            plural(len(board.puzzles), "puzzle"),
            plural(len(board.standings), "golfer"),
            plural(sum(len(ranking.rows) for ranking in board.rankings), "entry"),
        ]
        return " · ".join(counts)

    @cached_property
    def scorecard(self) -> list[tuple[str, list[Stroke | None]]]:
        most_golfers = _MOST_SCORECARD_CELLS // max(len(self.columns), 1)
        golfers = [each.golfer for each in self._board.standings[:most_golfers]]
        return [(golfer, list(map(_stroke, self._board.card(golfer)))) for golfer in golfers]

    @cached_property
    def rounds(self) -> list[RoundView]:
        """Return the rounds, the latest first."""
        board = self._board
        cards = {card.name: card for card in self.cards}
        closed = sum(len(each.puzzles) for each in board.rounds if not each.is_open)
        characters = _MOST_PARTY_CHARACTERS // max(closed, 1)
        views = []
        for each in sorted(board.rounds, key=_lateness, reverse=True):
            played = [cards[name] for name in each.puzzles if name in cards]
            played.sort(key=lambda card: card.number)
            parties = list(self._parties(each, played, characters))
            views.append(RoundView(each, played, board.standings_of(each), parties))
        return views

    def data(self) -> dict[str, object]:
        """Return what the page's script needs, to show a golfer where they can gain most."""
        golfers = [each.golfer for each in self._board.standings]
        gains = [(golfer.lower(), self._gains(golfer)) for golfer in golfers]
        return {"gains": gains, "newcomer": self._gains("")}

    def _card(self, ranking: Ranking) -> Card:
        name = ranking.puzzle.name
        to_beat = prospect(self._board.target(ranking), 0)
        contest = self._open.get(name)
        return Card(
            name=name,
            number=self._numbers[name],
            title=self._board.title(ranking),
            blurb=self._statements[name].blurb,
            par=ranking.par,
            record=to_beat.record,
            holder=clip(ranking.holder or some(to_beat.holders, 2)),
            round=contest.name if contest else None,
        )

    def _parties(self, contest: Round, cards: list[Card], characters: int) -> Iterator[Party]:
        if contest.is_open:
            return
        golfers = {each.golfer.casefold() for each in contest.standings}
        for card in cards:
            rows = public_rows(self._board.by_puzzle[card.name])
            rows = [(ranking, row) for ranking, row in rows if row.entry.owner in golfers]
            # Closing labels each answer with its round. An earlier release did not.
            labelled = [each for each in rows if contest.label in each[1].entry.label.split(".")]
            rows = labelled or rows
            if rows:
                most = min(_MOST_PARTY_ANSWERS, max(2, characters // 200))
                yield Party(card, len(rows), answers_of(rows[:most], characters))

    def _gains(self, golfer: str) -> list[dict[str, str]]:
        """Return the puzzles on which matching the record would earn a golfer most."""
        rule = self._board.config.points
        chances = []
        for card, position in zip(self.columns, self._board.card(golfer), strict=True):
            goal = card.record or card.par or 0
            gain = points(goal, goal, rule)
            if position:
                gain -= points(position.score, goal, rule)
            if gain > 0:
                chances.append((gain, card, position))
        chances.sort(key=lambda chance: (-chance[0], chance[1].round is None))
        return [
            {
                "title": visible(clip(card.title)),
                "href": card.href,
                "points": f"+{gain:,}",
                "detail": _chance_in_words(card, position),
            }
            for gain, card, position in chances[:_GAINS_SHOWN]
        ]


def _lateness(contest: Round) -> tuple[float, str]:
    if contest.deadline is None:
        return 0, contest.name
    return contest.deadline.timestamp(), contest.name


def _stroke(position: Position | None) -> Stroke | None:
    if position is None:
        return None
    par = position.ranking.par
    if position.place == 1:
        return Stroke(position.score, "record")
    if par is not None and position.score <= par:
        return Stroke(position.score, "under")
    return Stroke(position.score, "over")


def _chance_in_words(card: Card, position: Position | None) -> str:
    if card.record is None:
        return "Nobody has played it yet"
    if position is None:
        return f"Not played yet; the record is {card.record:,}"
    return f"Your {position.score:,} is {position.behind:,} behind the record"
