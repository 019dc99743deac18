"""This module turns the way that a search took into steps that a golfer can trust.

A search tests where it arrives, and not every stop on the way. It also changes code that it later
deletes, and goes back on itself. So each step that the result can be reached without is left out,
and steps that pass only together are shown as one.
"""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache, partial
from itertools import pairwise

from msgspec.structs import replace

from harness.pysource.observation.observation import WORD
from harness.pysource.syntax import compiles
from harness.shorten.excerpts import differing_parts, shared_ends
from harness.shorten.goal import Goal
from harness.shorten.moves import moves
from harness.shorten.rewrites import is_rewrite
from harness.shorten.steps import Move, Step, Variant

_CONTEXT = 4
_WAYS_FOLLOWED = 3
_ONLY_TOGETHER = "These steps are known to give the same answers only together."

_FindMoves = Callable[[str, str], list[Move]]


def net_steps(
    result: Variant, goal: Goal, passes: Callable[[str], bool], deadline: float = math.inf
) -> list[Step]:
    """Return steps from the first text to a result that passes. The text after each passes too."""
    any_cost = replace(goal, is_packed=False, most_growth=math.inf, untested=())
    find = cache(partial(_moves_of_one_rewrite, any_cost))
    at = 1
    while at < len(result.lineage()) and time.monotonic() < deadline:
        if shorter_way := _without_step(result, at, find):
            result, at = shorter_way, 1
        else:
            at += 1
    return _sound_steps(result, goal, passes)


def _moves_of_one_rewrite(goal: Goal, text: str, name: str) -> list[Move]:
    return moves(text, goal, only=name)


def _without_step(result: Variant, at: int, find: _FindMoves) -> Variant | None:
    """Look for a way to the same text that takes the later steps, or some of them, but not this."""
    before, after = result.lineage()[at - 1 : at + 1]
    dropped, *later = result.moves[at - 1 :]
    if not _may_leave_no_trace(dropped.step, before.text, after.text, result.text):
        return None
    ways = [before]
    postponed: list[str] = []
    for taken, move in enumerate(later, 1):
        further = _further(ways, move.step.name, find)
        if further:
            # A step that only the dropped one had made possible may be possible again by now.
            for name in postponed:
                further += _further(_nearest(further, move.text), name, find)
        elif move.step.name not in postponed:
            postponed.append(move.step.name)
        by_text = {way.text: way for way in reversed(ways + further)}
        if move.text in by_text:
            rejoined = by_text[move.text]
            for each in later[taken:]:
                rejoined = rejoined.after(each)
            return rejoined
        ways = _nearest(by_text.values(), move.text)
    return None


def _further(ways: list[Variant], name: str, find: _FindMoves) -> list[Variant]:
    return [way.after(move) for way in ways for move in find(way.text, name)]


def _nearest(ways: Iterable[Variant], text: str) -> list[Variant]:
    return sorted(ways, key=lambda way: _distance(text, way.text))[:_WAYS_FOLLOWED]


def _may_leave_no_trace(step: Step, before: str, after: str, result: str) -> bool:
    if step.name == "short-names":
        new_names = set(WORD.findall(after)) - set(WORD.findall(before))
        return new_names.isdisjoint(WORD.findall(result))
    return is_rewrite(step.name) and _trace(before, after) not in result


def _trace(before: str, after: str) -> str:
    """Return what a step wrote, with a little of the text around it."""
    start, end = shared_ends(before, after)
    return after[max(0, start - _CONTEXT) : len(after) - max(0, end - _CONTEXT)]


def _distance(one: str, other: str) -> int:
    """Count the pairs of neighbouring characters that only one of two texts has."""
    pairs = Counter(pairwise(one))
    pairs.subtract(pairwise(other))
    return sum(map(abs, pairs.values()))


def _sound_steps(result: Variant, goal: Goal, passes: Callable[[str], bool]) -> list[Step]:
    sound = result.lineage()[0].text
    steps: list[Step] = []
    waiting: list[Step] = []
    for move in result.moves:
        waiting.append(move.step)
        is_sure = all(step.proven for step in waiting) and compiles(move.text)
        if move.text == result.text or is_sure or passes(move.text):
            saving = goal.score(sound) - goal.score(move.text)
            steps.append(_as_one(waiting, sound, move.text, saving))
            sound, waiting = move.text, []
    return steps


def _as_one(steps: list[Step], before: str, after: str, saving: int) -> Step:
    if len(steps) == 1:
        return replace(steps[0], saving=saving)
    name = " + ".join(dict.fromkeys(step.name for step in steps))
    is_proven = all(step.proven for step in steps)
    return Step(name, *differing_parts(before, after), saving, _ONLY_TOGETHER, is_proven)
