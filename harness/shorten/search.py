"""This module searches the combinations of rewrites.

A walk takes the best step that passes the test, again and again. Where none is left it looks
ahead, through steps that save nothing, for one that they make possible. Walks differ in the order
of their steps, and may run side by side in threads.
"""

import heapq
import math
import random
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import count
from typing import NamedTuple, Protocol

from msgspec.structs import replace

from harness.shorten.goal import MOST_GROWTH, Goal
from harness.shorten.moves import moves
from harness.shorten.rewrites import named
from harness.shorten.steps import Move, Variant

_PATIENCE = 20
"""The search ends after this many walks in a row have found nothing shorter."""
_WALKS_FROM_THE_START = 3
_MOST_WANDERED = 5
_MOST_LOOKED_AT = 400
_MOST_FAILURES = 2
"""A move that this many walks have found wrong is tried no more."""
_COST_OF_DEPTH = 2
_SHARE_SET_ASIDE = 0.2
_CHARACTERS_REMEMBERED = 40_000_000
_MOST_CHARACTERS_IN_A_LIST = 2_000_000
_MOST_LISTS_REMEMBERED = 600


class Tester(Protocol):
    @property
    def is_quick(self) -> bool:
        """Tell whether a glance at a text costs less than listing its moves."""

    def passes(self, text: str, /, closely: bool = True) -> bool:
        """Test a text, or just glance at it. It is asked about the same text again and again."""


class Search:
    """`offer` is told of each variant that a walk ends on.

    `find_moves` stands in for `moves`, so that another process can do that work.
    """

    def __init__(
        self,
        start: Variant,
        goal: Goal,
        tester: Tester,
        offer: Callable[[Variant], object] = lambda variant: None,
        find_moves: Callable[[str, Goal, float], list[Move]] = moves,
    ) -> None:
        self.start = start._replace(size=goal.size(start.text))
        self.goal = goal
        self.tester = tester
        self.deadline = math.inf
        self.failures: Counter[int] = Counter()
        """This counts the walks that have found each move wrong, by the move's key."""
        self._offer = offer
        self._find_moves = find_moves
        self._found = {start.text: self.start}
        self._seeds = count()
        self._last_gain = 0
        self._exhausted: set[str] = set()
        self._lock = threading.Lock()
        list_size = min(len(start.text) ** 2 + 1, _MOST_CHARACTERS_IN_A_LIST)
        remembered = min(_CHARACTERS_REMEMBERED // list_size, _MOST_LISTS_REMEMBERED)
        self._remembered_moves = lru_cache(remembered)(self._list_moves)

    @property
    def best(self) -> Variant:
        with self._lock:
            variants = sorted(self._found.values(), key=lambda variant: variant.size)
        return next((each for each in variants if self.tester.passes(each.text)), self.start)

    def moves_from(self, variant: Variant, with_blind: bool = True) -> list[Move]:
        return self._remembered_moves(variant.text, with_blind)

    def _list_moves(self, text: str, with_blind: bool) -> list[Move]:
        goal = self.goal
        if not with_blind:
            goal = replace(goal, trusts=tuple(each for each in goal.trusts if each != "blind"))
        return self._find_moves(text, goal, self.deadline)

    def set_deadline(self, deadline: float) -> None:
        self.deadline = deadline
        self._remembered_moves.cache_clear()  # The last deadline may have cut some lists short.

    def walk_on(self, until: float = math.inf) -> None:
        """Take one walk after another, until that time or until they stop finding anything."""
        for seed in self._seeds:
            if seed - self._last_gain > _PATIENCE:
                return
            walk = _Walk(self, seed, until)
            if seed == 0:
                # The first walk takes its plainest steps however long they take.
                walk.until = self.deadline
            variant = walk.descend(self._start_for(walk, seed), depth=1)
            self._keep(walk.descend(variant, depth=1, is_last=True), seed)
            walk.until = until
            variant = walk.descend(walk.descend(variant, depth=2), depth=2, is_last=True)
            self._keep(variant, seed)
            if variant.size <= self.best.size and variant.text not in self._exhausted:
                self._keep(walk.descend(variant, depth=3, is_last=True), seed)
                if not walk.is_over():
                    self._exhausted.add(variant.text)
            if walk.is_over():
                return

    def mend(self, variant: Variant, deadline: float) -> Variant:
        """Go on from before the step that the tester now knows to be wrong."""
        self.set_deadline(deadline)
        if any(each is self.start for each in variant.lineage()):
            variant = variant._replace(size=self.goal.size(variant.text))
        else:
            variant = self.start
        mended = _Walk(self, 0, deadline).descend(variant, depth=1, is_last=True)
        self._keep(mended, 0)
        return mended

    def _start_for(self, walk: "_Walk", seed: int) -> Variant:
        if seed > _WALKS_FROM_THE_START and seed % 3 != 0:
            return walk.wander(self.best)
        # Every other walk first takes away what would hide the program's parts from the rewrites.
        if seed % 2 == 1:
            for move in self.moves_from(self.start):
                if named(move.step.name).early:
                    return self.start.after(move)
        return self.start

    def _keep(self, variant: Variant, seed: int) -> None:
        if variant.size < self.best.size:
            self._last_gain = max(seed, self._last_gain)
            if seed > _WALKS_FROM_THE_START:
                variant = self._without_detours(variant)
        with self._lock:
            self._found.setdefault(variant.text, variant)
        self._offer(variant)

    def _without_detours(self, variant: Variant) -> Variant:
        """Reach the same size by fewer steps: wandering makes changes that lead to nothing."""
        at = len(self.start.lineage())
        while at < len(variant.lineage()) and time.monotonic() < self.deadline:
            replayed, skipped = variant.lineage()[at - 1 : at + 1]
            if skipped.size >= replayed.size:
                for move in variant.moves[at:]:
                    replayed = self._after_the_same(replayed, move)
            if replayed.size <= variant.size and self.tester.passes(replayed.text):
                variant = replayed
            else:
                at += 1
        return variant

    def _after_the_same(self, variant: Variant, move: Move) -> Variant:
        for each in self.moves_from(variant):
            if each.key == move.key:
                return variant.after(each)
        return variant


class _Lead(NamedTuple):
    """A lead is a variant that is no shorter, but may open the way to one that is."""

    cost: int
    number: int
    level: int
    variant: Variant
    gains_before: dict[int, int]
    """This is what each move saved before the last step, by the move's key."""


class _Walk:
    def __init__(self, search: Search, seed: int, until: float) -> None:
        self.until = until
        self._search = search
        self._rng = random.Random(seed)
        self._is_greedy = seed == 0
        self._wrong: set[int] = set()
        self._set_aside: dict[str, bool] = {}

    def is_over(self) -> bool:
        return time.monotonic() > self.until

    def descend(self, variant: Variant, depth: int, is_last: bool = False) -> Variant:
        """Go on for as long as some run of at most `depth` steps is shorter and passes.

        Only a last descent takes the steps that would hide the code from other rewrites.
        """
        variant = self._sound_part(variant, since=self._search.start)
        while better := self._better(variant, depth, is_last):
            variant = self._sound_part(better, since=self._search.start)
        return variant

    def wander(self, variant: Variant) -> Variant:
        """Take a few steps at random that pass and save nothing, to get away from a dead end."""
        for _ in range(self._rng.randint(2, _MOST_WANDERED)):
            found = [m for m in self._search.moves_from(variant) if m.size >= variant.size]
            # Large changes cost more and are fewer, so a rewrite is drawn first, and then a place.
            turn = {name: self._rng.random() for name in sorted({m.step.name for m in found})}
            found.sort(key=lambda move: (turn[move.step.name], self._rng.random()))
            for move in filter(self._is_allowed, found):
                if self.is_over() or self._holds(variant.after(move)):
                    variant = variant.after(move)
                    break
        return variant

    def _is_allowed(self, move: Move) -> bool:
        return move.key not in self._wrong and self._search.failures[move.key] < _MOST_FAILURES

    def _better(self, base: Variant, depth: int, is_last: bool) -> Variant | None:
        numbers = count(1)
        seen = {hash(base.text)}
        leads = [_Lead(0, 0, 1, base, {})]
        for _ in range(_MOST_LOOKED_AT):
            if not leads or self.is_over():
                break
            _, _, level, variant, gains_before = heapq.heappop(leads)
            is_worth_a_glance = level > 1 and self._search.tester.is_quick
            if is_worth_a_glance and not self._holds(variant, closely=False):
                continue
            # Blind moves are many, and only the longest look ahead has time for them.
            found = self._search.moves_from(variant, with_blind=level == 1 or level < depth)
            gains = {move.key: variant.size - move.size for move in found}
            for move in self._in_order(found, is_last):
                # A move that the last step made no difference to has been tried without it.
                if hash(move.text) in seen or gains_before.get(move.key) == gains[move.key]:
                    continue
                seen.add(hash(move.text))
                child, growth = variant.after(move), move.size - base.size
                if growth < 0:
                    if self.is_over():
                        return None
                    if self._is_sound(child, since=base):
                        return child
                elif level < depth and growth <= MOST_GROWTH and not _is_blind(move):
                    cost = growth + _COST_OF_DEPTH * level
                    heapq.heappush(leads, _Lead(cost, next(numbers), level + 1, child, gains))
        return None

    def _in_order(self, found: list[Move], is_last: bool) -> Iterator[Move]:
        rng = self._rng
        if not self._is_greedy:
            found = sorted(found, key=lambda move: move.size + rng.gauss(0, 2))
        for move in filter(self._is_allowed, sorted(found, key=_is_blind)):
            name = move.step.name
            if name not in self._set_aside:
                self._set_aside[name] = not self._is_greedy and rng.random() < _SHARE_SET_ASIDE
            is_late = named(name).late or not self._search.goal.spares_untested(move.text)
            if is_last or not (is_late or self._set_aside[name]):
                yield move

    def _is_sound(self, variant: Variant, since: Variant) -> bool:
        """Test a variant. If it fails, note which of the latest steps is to blame."""
        latest = _after(since, variant)
        if any(each.move and each.move.key in self._wrong for each in latest):
            return False
        if self._search.tester.passes(variant.text):
            return True
        return all(self._holds(each, closely=each is variant) for each in latest)

    def _sound_part(self, variant: Variant, since: Variant) -> Variant:
        """Return the variant if it passes, or else the last one before the step to blame."""
        later = _after(since, variant)
        if not later or self._search.tester.passes(variant.text):
            return variant
        sound = since
        for each in later:
            if not self._holds(each):
                break
            sound = each
        return sound

    def _holds(self, variant: Variant, closely: bool = True) -> bool:
        holds = self._search.tester.passes(variant.text, closely)
        if not holds and variant.move:
            self._wrong.add(variant.move.key)
            self._search.failures[variant.move.key] += 1
        return holds


def _after(ancestor: Variant, variant: Variant) -> list[Variant]:
    return variant.lineage()[len(ancestor.lineage()) :]


def _is_blind(move: Move) -> bool:
    return named(move.step.name).trust == "blind"
