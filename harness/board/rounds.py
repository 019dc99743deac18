"""A round's own standings."""

from collections.abc import Iterable

from harness.board.ranking import rank, standings
from harness.entry.round import Placing
from harness.judge.result import Result
from harness.puzzle.config import Config


def placings(results: Iterable[Result], config: Config) -> list[Placing]:
    """From the results on a round's puzzles. Only sealed entries count, and git plays no part."""
    table = standings(rank(result for result in results if result.entry.sealed), config)
    table.sort(key=lambda each: (each.rank, each.golfer.casefold()))
    return [Placing(each.golfer, each.rank, each.points, each.solved) for each in table]
