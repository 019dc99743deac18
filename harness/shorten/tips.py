"""What `pack` would try first, for a golfer to learn from. Nothing is run."""

import sys
import time
import warnings
from contextlib import suppress

from harness.entry.entry import Entry
from harness.puzzle.rules import Rules
from harness.shorten.steps import (
    LONG_SOURCE,
    WHY,
    Goal,
    Step,
    excerpts,
    moves,
    openings,
    respellings,
)

_SECONDS = 2


class Tip(Step, frozen=True):
    line: int | None
    """None where it is about the whole source."""


def find_tips(entry: Entry, rules: Rules) -> list[Tip]:
    """Each stands alone, and is the best for its part. The proven come first, the best first."""
    text = entry.text
    if entry.packed or len(text) >= LONG_SOURCE or (not text.isascii() and _is_not_utf8(entry)):
        return []
    goal = Goal(rules.count, sys.version_info[:2], (rules.function,) if rules.function else ())
    tips = []
    for name, edit, line in respellings(text, goal):
        before = text[edit.start : edit.end]
        saving = goal.score(before) - goal.score(edit.text)
        tips.append(Tip(name, *excerpts(before, edit.text), saving, WHY[name], True, line))
    for move in openings(text, goal):
        if move.step.name in ("join-lines", "drop-brackets", "short-names"):
            tips.append(_tip(move.step, None))
    # A proven tip is given even where a judged one saves more.
    covered: dict[object, bool] = {}
    for move in moves(text, goal, time.monotonic() + _SECONDS):
        step = move.step
        keys = (move.line, move.part), (step.name, move.part), (step.name, move.line)
        is_new = all(step.proven > covered[key] for key in keys if key in covered)
        if step.saving > 0 and move.is_tip and is_new and _compiles(move.text):
            covered |= dict.fromkeys(keys, step.proven)
            tips.append(_tip(step, move.line))
    return sorted(tips, key=lambda tip: (not tip.proven, -tip.saving))


def _compiles(text: str) -> bool:
    """The parser lets a `:=` stand in places where the compiler does not."""
    with warnings.catch_warnings(action="ignore"), suppress(SyntaxError, RecursionError):
        return bool(compile(text, "<tip>", "exec"))
    return False


def _tip(step: Step, line: int | None) -> Tip:
    return Tip(step.name, step.before, step.after, step.saving, step.why, step.proven, line)


def _is_not_utf8(entry: Entry) -> bool:
    return entry.text.encode(errors="replace") != entry.source
