"""Searching the combinations of rewrites.

A walk takes the best step that the screen lets through, again and again. Where none is left it
looks ahead, through steps that save nothing, for one that they make possible. Walks differ in the
order of their steps, and run side by side.
"""

import heapq
import random
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from msgspec.structs import replace

from harness.shorten.rewrites import named
from harness.shorten.screen import Screen
from harness.shorten.steps import MOST_GROWTH, Goal, Move, Step, moves
from harness.shorten.workers import Workers

_PATIENCE = 20
"""It ends after this many walks in a row have found nothing shorter."""
_CHARACTERS_REMEMBERED = 40_000_000
_FROM_THE_START, _MOST_WANDERED = 3, 5
_MOST_LOOKED_AT = 400
_COST_OF_DEPTH = 2
_SHARE_SET_ASIDE = 0.2


class Draft(NamedTuple):
    text: str
    size: int
    move: Move | None = None
    parent: "Draft | None" = None

    def after(self, move: Move) -> "Draft":
        return Draft(move.text, move.size, move, self)

    def lineage(self) -> list["Draft"]:
        drafts = [self]
        while drafts[-1].parent:
            drafts.append(drafts[-1].parent)
        return drafts[::-1]

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(draft.move.step for draft in self.lineage() if draft.move)


class Search:
    def __init__(
        self,
        start: Draft,
        goal: Goal,
        workers: Workers,
        screen: Screen,
        offer: Callable[[Draft], None],
    ) -> None:
        self.start = start._replace(size=goal.size(start.text))
        self.goal, self.screen, self.deadline = goal, screen, 0.0
        self.failures: Counter[int] = Counter()
        """How many walks have found each move wrong."""
        self._offer, self._found = offer, {start.text: self.start}
        self._seeds, self._last_gain = count(), 0
        self._exhausted: set[str] = set()
        self._lock = threading.Lock()
        # Blind moves are many, and only the longest look ahead has time for them.
        goals = goal, replace(goal, trusts=tuple(each for each in goal.trusts if each != "blind"))
        kept = _CHARACTERS_REMEMBERED // min(len(start.text) ** 2 + 1, 2_000_000)
        self.moves = lru_cache(min(kept, 600))(
            lambda text, is_ahead: workers.run(moves, text, goals[is_ahead], self.deadline)
        )

    @property
    def best(self) -> Draft:
        with self._lock:
            drafts = sorted(self._found.values(), key=lambda draft: draft.size)
        return next((each for each in drafts if self.screen.passes(each.text)), self.start)

    def set_deadline(self, deadline: float) -> None:
        self.deadline = deadline
        self.moves.cache_clear()  # The last one may have cut some lists short.

    def walk_on(self, until: float) -> None:
        """One walk after another, until that time or until they stop finding anything.

        The first takes its plainest steps however long they take, short of the deadline.
        """
        while (seed := next(self._seeds)) - self._last_gain <= _PATIENCE:
            walk = _Walk(self, seed, until if seed else self.deadline)
            draft = walk.descend(self._start_for(walk, seed), depth=1)
            self._keep(walk.descend(draft, depth=1, is_last=True), seed)
            walk.until = until
            draft = walk.descend(walk.descend(draft, depth=2), depth=2, is_last=True)
            self._keep(draft, seed)
            if draft.size <= self.best.size and draft.text not in self._exhausted:
                self._keep(walk.descend(draft, depth=3, is_last=True), seed)
                if not walk.is_over():
                    self._exhausted.add(draft.text)
            if walk.is_over():
                return

    def mend(self, draft: Draft, deadline: float) -> Draft:
        """Go on from before the step that the screen now knows to be wrong."""
        self.set_deadline(deadline)
        is_own = any(each is self.start for each in draft.lineage())
        draft = draft._replace(size=self.goal.size(draft.text)) if is_own else self.start
        self._keep(mended := _Walk(self, 0, deadline).descend(draft, depth=1, is_last=True), 0)
        return mended

    def _start_for(self, walk: "_Walk", seed: int) -> Draft:
        if seed > _FROM_THE_START and seed % 3:
            return walk.wander(self.best)
        # Every other one takes away what would hide the program's parts from the rewrites.
        found = self.moves(self.start.text, False) if seed % 2 else []
        return next((self.start.after(m) for m in found if named(m.step.name).early), self.start)

    def _without_detours(self, draft: Draft) -> Draft:
        """The same size by fewer steps: wandering leaves some that would teach nothing."""
        at = len(self.start.lineage())
        while at < len(lineage := draft.lineage()) and time.monotonic() < self.deadline:
            replayed = lineage[at - 1]
            if lineage[at].size >= replayed.size:
                for key in [each.move.key for each in lineage[at + 1 :] if each.move]:
                    same = (move for move in self.moves(replayed.text, False) if move.key == key)
                    replayed = next(map(replayed.after, same), replayed)
            if replayed.size <= draft.size and self.screen.passes(replayed.text):
                draft = replayed
            else:
                at += 1
        return draft

    def _keep(self, draft: Draft, seed: int) -> None:
        if draft.size < self.best.size:
            self._last_gain = max(seed, self._last_gain)
            draft = self._without_detours(draft) if seed > _FROM_THE_START else draft
        with self._lock:
            self._found.setdefault(draft.text, draft)
        self._offer(draft)


class _Walk:
    def __init__(self, search: Search, seed: int, until: float) -> None:
        self.until = until
        self._search, self._rng, self._is_greedy = search, random.Random(seed), not seed
        self._wrong: set[int] = set()
        self._set_aside: dict[str, bool] = {}

    def descend(self, draft: Draft, depth: int, is_last: bool = False) -> Draft:
        """For as long as some run of at most `depth` steps is shorter and holds."""
        while True:
            draft = self._sound_part(draft)
            if not (better := self._better(draft, depth, is_last)):
                return draft
            draft = better

    def wander(self, draft: Draft) -> Draft:
        """A few steps at random that hold and save nothing, to get away from a dead end."""
        for _ in range(self._rng.randint(2, _MOST_WANDERED)):
            found = [m for m in self._search.moves(draft.text, False) if m.size >= draft.size]
            # Large changes cost more and are fewer, so a rewrite is drawn first, and then a place.
            turn = {name: self._rng.random() for name in sorted({m.step.name for m in found})}
            found.sort(key=lambda move: (turn[move.step.name], self._rng.random()))
            children = (draft.after(move) for move in self._allowed(found))
            draft = next((c for c in children if self.is_over() or self._holds(c, True)), draft)
        return draft

    def _allowed(self, found: list[Move]) -> Iterator[Move]:
        failures = self._search.failures
        return (m for m in found if m.key not in self._wrong and failures[m.key] < 2)

    def _better(self, base: Draft, depth: int, is_last: bool) -> Draft | None:
        screen, order, seen = self._search.screen, count(), {hash(base.text)}
        waiting: list[tuple[int, int, int, Draft, dict[int, int]]] = [(0, 0, 1, base, {})]
        for _ in range(_MOST_LOOKED_AT):
            if not waiting or self.is_over():
                break
            _, _, level, draft, gains_before = heapq.heappop(waiting)
            if level > 1 and screen.is_quick and not self._holds(draft, closely=False):
                continue
            found = self._search.moves(draft.text, level > max(1, depth - 1))
            gains = {move.key: draft.size - move.size for move in found}
            for move in self._in_order(found, is_last):
                # A move that the last step made no difference to has been tried without it.
                if hash(move.text) in seen or gains_before.get(move.key) == gains[move.key]:
                    continue
                seen.add(hash(move.text))
                child, growth = draft.after(move), move.size - base.size
                if growth < 0:
                    if self.is_over():
                        return None
                    if self._sound_part(child, since=base) is child:
                        return child
                elif level < depth and growth <= MOST_GROWTH and not _is_blind(move):
                    cost = growth + _COST_OF_DEPTH * level
                    heapq.heappush(waiting, (cost, next(order), level + 1, child, gains))
        return None

    def _in_order(self, found: list[Move], is_last: bool) -> Iterator[Move]:
        rng = self._rng
        if not self._is_greedy:
            found = sorted(found, key=lambda move: move.size + rng.gauss(0, 2))
        for move in self._allowed(sorted(found, key=_is_blind)):
            name = move.step.name
            if name not in self._set_aside:
                self._set_aside[name] = not self._is_greedy and rng.random() < _SHARE_SET_ASIDE
            is_late = named(name).late or not self._search.goal.spares_untested(move.text)
            if is_last or not (is_late or self._set_aside[name]):
                yield move

    def _sound_part(self, draft: Draft, since: Draft | None = None) -> Draft:
        """The draft if it holds, or else the last one before the step that is to blame."""
        lineage = draft.lineage()
        sound, *later = lineage[len((since or self._search.start).lineage()) - 1 :]
        if any(each.move and each.move.key in self._wrong for each in later) and since:
            return sound
        if not later or self._search.screen.passes(draft.text):
            return draft
        for each in later:
            if not self._holds(each, closely=each is draft or since is None):
                break
            sound = each
        return sound

    def _holds(self, draft: Draft, closely: bool) -> bool:
        holds = self._search.screen.passes(draft.text, closely)
        if not holds and draft.move:
            self._wrong.add(draft.move.key)
            self._search.failures[draft.move.key] += 1
        return holds

    def is_over(self) -> bool:
        return time.monotonic() > self.until


def _is_blind(move: Move) -> bool:
    return named(move.step.name).trust == "blind"
