"""This module shrinks a failing case by shrinking the draws that made it.

Every candidate comes out of the puzzle's own generator, so each is a legal input.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from harness.judge.reference import Drawn, Draws
from harness.puzzle.kinds import Case

Replay = Callable[[Sequence[Draws]], list[Drawn | None]]
FirstMiss = Callable[[Sequence[Case]], Case | None]
Edits = Callable[[Draws, int], Iterable[Draws]]
"""A kind of edit yields the variants of a tape that start at one of its positions."""

_MOST_TAPES_AT_ONCE = 100
_MOST_DRAWS_AT_ONCE = 20_000
_RUNGS = 16
_SHIFTS = (*range(5, 12), *range(12, 128, 3))


def shrink(start: Drawn, replay: Replay, first_miss: FirstMiss, deadline: float) -> Case:
    """Return the simplest failing case that is found by the deadline. `start` must fail."""
    shrinker = _Shrinker(start, replay, first_miss, deadline)
    before = None
    while before != shrinker.best:
        before = shrinker.best
        shorter = _without_an_item, shrinker.without_a_counted_item
        for edits in (_zeroed_blocks, _lowered, *shorter, _lowered_twins):
            shrinker.sweep(edits)
    return shrinker.best.case


class _Shrinker:
    def __init__(
        self, start: Drawn, replay: Replay, first_miss: FirstMiss, deadline: float
    ) -> None:
        self.best = start
        self._replay, self._first_miss, self._deadline = replay, first_miss, deadline
        self._fails = {start.case.input: True}
        self._lengths: dict[tuple[Draws, int], bool] = {}

    def sweep(self, edits: Edits) -> None:
        """Try the edits at each position in turn, staying there as long as one helps."""
        position = 0
        while time.monotonic() < self._deadline:
            improved_at = self._improve(edits, position)
            if improved_at is None:
                return
            position = improved_at

    def without_a_counted_item(self, tape: Draws, at: int) -> Iterator[Draws]:
        """Lower a draw that is a length, and drop any one item, row or column with it."""
        site, value = tape[at]
        if not value or time.monotonic() > self._deadline or not self._is_length(tape, at):
            return
        heads = [(*tape[:at], (site, rung)) for rung in reversed(_ladder(value))]
        rest = tape[at + 1 :]
        for head, drawn in zip(heads, self._replay([head + rest for head in heads]), strict=True):
            if drawn and len(drawn.draws) < len(tape):
                spare = _sites(tape) - _sites(drawn.draws)
                yield from (head + shorter for shorter in _without_spare(rest, spare))
                return

    def _is_length(self, tape: Draws, at: int) -> bool:
        """Tell whether the generator draws less when this draw is 0. The next are asked too."""
        if (tape, at) not in self._lengths:
            places = range(at, min(len(tape), at + _group_size(tape)))
            zeroed = [(*tape[:each], (tape[each][0], 0), *tape[each + 1 :]) for each in places]
            self._lengths = {
                (tape, each): drawn is None or len(drawn.draws) < len(tape)
                for each, drawn in zip(places, self._replay(zeroed), strict=True)
            }
        return self._lengths[tape, at]

    def _improve(self, edits: Edits, start: int) -> int | None:
        """Try edits from `start` on, and return the first position at which one helped."""
        tape = self.best.draws
        variants = ((at, variant) for at in range(start, len(tape)) for variant in edits(tape, at))
        size = _group_size(tape)
        while time.monotonic() < self._deadline:
            group = list(islice(variants, size))
            if not group:
                break
            if self._adopt_best([variant for _, variant in group]):
                first_position, _ = group[0]
                return first_position
        return None

    def _adopt_best(self, tapes: Sequence[Draws]) -> bool:
        made = filter(None, self._replay(tapes))
        candidates = sorted(filter(self._is_simpler, made), key=_complexity)
        untried: dict[str, Case] = {}
        for drawn in candidates:
            if self._fails.get(drawn.case.input):
                break
            if drawn.case.input not in self._fails:
                untried[drawn.case.input] = drawn.case
        miss = None
        if untried:
            miss = self._first_miss(list(untried.values()))
        for text, case in untried.items():
            self._fails[text] = case == miss
            if case == miss:
                break
        simplest = next((drawn for drawn in candidates if self._fails.get(drawn.case.input)), None)
        self.best = simplest or self.best
        return simplest is not None

    def _is_simpler(self, drawn: Drawn) -> bool:
        if _complexity(drawn) >= _complexity(self.best):
            return False
        # A float can be lowered almost for ever without changing anything.
        is_same = drawn.case.input == self.best.case.input
        return not is_same or _weight(drawn.draws) < _weight(self.best.draws)


def _group_size(tape: Draws) -> int:
    return max(1, min(_MOST_TAPES_AT_ONCE, _MOST_DRAWS_AT_ONCE // (len(tape) + 1)))


def _complexity(drawn: Drawn) -> tuple[int, int, list[int]]:
    return len(drawn.case.input), len(drawn.draws), [value for _, value in drawn.draws]


def _weight(tape: Draws) -> int:
    return len(tape) + len([value for _, value in tape if value])


def _sites(tape: Draws) -> Counter[int]:
    return Counter(site for site, _ in tape)


def _ladder(value: int) -> list[int]:
    """List smaller values in rising order: all of them, or a spread that is dense at both ends."""
    spread = (value * rung // _RUNGS for rung in range(_RUNGS))
    near = (value - (value >> shift) for shift in _SHIFTS)
    return sorted({rung for rung in (*range(4), *spread, *near, value - 1) if 0 <= rung < value})


def _zeroed_blocks(tape: Draws, at: int) -> Iterator[Draws]:
    """Zero a block of draws. It starts at a multiple of its size, so a tape needs few tries."""
    sizes = [1 << power for power in reversed(range(len(tape).bit_length()))]
    for size in sizes:
        if at % size:
            continue
        block = tape[at : at + size]
        if any(value for _, value in block):
            yield (*tape[:at], *((site, 0) for site, _ in block), *tape[at + size :])


def _lowered(tape: Draws, at: int) -> Iterator[Draws]:
    site, value = tape[at]
    return ((*tape[:at], (site, rung), *tape[at + 1 :]) for rung in _ladder(value))


def _lowered_twins(tape: Draws, at: int) -> Iterator[Draws]:
    """Lower all equal draws at once, since a failure may need a repeated letter."""
    site, value = twin = tape[at]
    if value and tape.index(twin) == at and twin in tape[at + 1 :]:
        for rung in _ladder(value):
            lowered = {twin: (site, rung)}
            yield tuple(lowered.get(draw, draw) for draw in tape)


def _without_an_item(tape: Draws, at: int) -> Iterator[Draws]:
    """Drop one turn of a loop, which lasts from a draw up to the next at the same site."""
    for end in range(at + 1, len(tape)):
        if tape[end][0] == tape[at][0]:
            yield tape[:at] + tape[end:]
            return


def _without_spare(tape: Draws, spare: Counter[int]) -> Iterator[Draws]:
    """Yield ways to drop the draws that a shorter length leaves unused at each site."""
    places = defaultdict(list)
    for at, (site, _) in enumerate(tape):
        if site in spare:
            places[site].append(at)
            yield tape[:at] + tape[at + spare.total() :]
            yield from _without_an_item(tape, at)
    for site, found in places.items():
        if spare[site] < 2:
            continue
        width = len(found) // spare[site]
        for column in range(width):
            dropped = set(found[column::width])
            yield tuple(draw for at, draw in enumerate(tape) if at not in dropped)
