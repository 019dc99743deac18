"""This module says where a score would stand among the golfers of one ranking.

The terminal, the review and the web page all use it, so it takes and gives only plain data.
"""

from collections.abc import Sequence

from msgspec import Struct

from harness.text import clip, plural


class GolferScore(Struct, frozen=True):
    golfer: str
    score: int


class Target(Struct, frozen=True):
    """A target is what there is to beat in one puzzle and language."""

    scores: tuple[GolferScore, ...] = ()
    """These scores count on the board, in its order. A golfer may have several."""
    par: int | None = None
    noun: str = "byte"
    language: str = "Python"
    """This is the language's title."""
    earns_points: bool = True


class Prospect(Struct, frozen=True):
    """A prospect is where one score stands against a target. Its texts are not escaped."""

    target: Target
    score: int
    place: int
    """It counts golfers, and equal scores share one."""
    best_rivals: tuple[GolferScore, ...]
    """These other golfers have the lowest score."""
    level_with: tuple[str, ...]
    own_best: int | None
    """The golfer has this score on the board already."""

    @property
    def record(self) -> int | None:
        """Return the best score on the board, which may be the golfer's own."""
        return min((each.score for each in self.target.scores), default=None)

    @property
    def holders(self) -> list[str]:
        """Return the golfers who have the record's score."""
        record = self.record
        return [each.golfer for each in _bests(self.target.scores) if each.score == record]

    @property
    def gap(self) -> int | None:
        """Return how far the score is behind the best rival's. A lead is negative."""
        if not self.best_rivals:
            return None
        return self.score - self.best_rivals[0].score

    @property
    def sentence(self) -> str:
        """Return the place and the gap, as in `place 2, 13 behind house (53)`."""
        return f"place {self.place}, {self.gap_text}"

    @property
    def gap_text(self) -> str:
        """Return the gap alone, as in `13 behind house (53)`."""
        gap = self.gap
        if gap is None:
            return "with no rival yet"
        names = _names([each.golfer for each in self.best_rivals])
        rivals = f"{names} ({self.best_rivals[0].score})"
        if gap < 0:
            return f"{-gap:,} ahead of {rivals}"
        if gap == 0:
            return f"level with {rivals}"
        if self.level_with:
            return f"{gap:,} behind {rivals}, level with {_names(self.level_with)}"
        return f"{gap:,} behind {rivals}"

    @property
    def record_text(self) -> str:
        """Return a phrase such as `the record is 53, by house`, or nothing if there is none."""
        if self.record is None:
            return ""
        return f"the record is {self.record}, by {_names(self.holders)}"

    @property
    def par_text(self) -> str:
        """Return a phrase such as `6 bytes over par (60)`, or nothing if there is no par."""
        par = self.target.par
        if par is None:
            return ""
        if self.score < par:
            return f"{plural(par - self.score, self.target.noun)} under par ({par})"
        if self.score > par:
            return f"{plural(self.score - par, self.target.noun)} over par ({par})"
        return f"level with par ({par})"

    @property
    def own_text(self) -> str:
        """Return a phrase that says so if the golfer has a shorter entry, or else nothing."""
        if self.own_best is None or self.own_best >= self.score:
            return ""
        return f"your {self.own_best} is shorter, and counts instead"

    @property
    def points_text(self) -> str:
        """Return a phrase that says so if the language earns no points, or else nothing."""
        if self.target.earns_points:
            return ""
        return f"{self.target.language} is ranked apart, and earns no points"


def prospect(target: Target, score: int, golfer: str = "") -> Prospect:
    """Place a score among the other golfers. The golfer's own entries are no rivals."""
    rivals, own_best = [], None
    for each in _bests(target.scores):
        if each.golfer.casefold() == golfer.casefold():
            own_best = each.score
        else:
            rivals.append(each)
    ahead = [each for each in rivals if each.score < score]
    return Prospect(
        target=target,
        score=score,
        place=len(ahead) + 1,
        best_rivals=tuple(each for each in rivals if each.score == rivals[0].score),
        level_with=tuple(each.golfer for each in rivals if each.score == score),
        own_best=own_best,
    )


def _bests(scores: Sequence[GolferScore]) -> list[GolferScore]:
    """Return each golfer's best score, the lowest first."""
    bests: dict[str, GolferScore] = {}
    for each in sorted(scores, key=lambda each: each.score):
        bests.setdefault(each.golfer.casefold(), each)
    return list(bests.values())


def _names(golfers: Sequence[str]) -> str:
    if len(golfers) > 2:
        return f"{clip(golfers[0])} and {len(golfers) - 1:,} others"
    return " and ".join(map(clip, golfers))
