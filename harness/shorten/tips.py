"""This module picks the steps that a golfer can learn most from. Nothing is run."""

import time
from collections.abc import Iterator

from harness.pysource.observation.observation import observe
from harness.pysource.syntax import compiles, parse, shape
from harness.shorten.edits import edited
from harness.shorten.excerpts import differing_parts
from harness.shorten.goal import Goal
from harness.shorten.misuse import count_misuses
from harness.shorten.moves import moves
from harness.shorten.openings import WHY, openings, respellings
from harness.shorten.program import read_program
from harness.shorten.steps import Step

# The work is bounded in characters, so that a source gets the same tips on every machine.
_MOST_PRINTED = 2_000_000
"""Each move that is tried prints the whole source."""
_MOST_VETTED = 40_000
"""Each judged tip has the whole source analysed again."""
_BACKSTOP_SECONDS = 30
_OF_THE_WHOLE_SOURCE = ("join-lines", "drop-brackets", "short-names")


class Tip(Step, frozen=True):
    line: int | None
    """It is None for a tip about the whole source."""


def find_tips(text: str, goal: Goal) -> list[Tip]:
    """Return tips that each stand alone, and are the best for their part of the source.

    The proven come first, and among them those that save most.
    """
    observation = observe(parse(text))
    if observation is None:
        return []
    tips = list(_literal_tips(text, goal, is_proven=not observation.may_read_source))
    for move in openings(text, goal):
        # Layout that is proven to be free is shown by the hints.
        is_unproven_layout = move.step.name == "layout" and not move.step.proven
        if move.step.name in _OF_THE_WHOLE_SOURCE or is_unproven_layout:
            tips.append(_tip(move.step, None))
    tips += _rewrite_tips(text, goal)
    return sorted(tips, key=lambda tip: (not tip.proven, -tip.saving))


def _literal_tips(text: str, goal: Goal, is_proven: bool) -> Iterator[Tip]:
    original = shape(text)
    for name, edit, line in respellings(text, goal):
        if shape(edited(text, [edit])) == original:
            before = text[edit.start : edit.end]
            saving = goal.score(before) - goal.score(edit.text)
            yield Tip(name, *differing_parts(before, edit.text), saving, WHY[name], is_proven, line)


def _rewrite_tips(text: str, goal: Goal) -> Iterator[Tip]:
    covered: set[object] = set()
    covered_by_proof: set[object] = set()
    misuses = _misuses(text, goal)
    vettings_left = _MOST_VETTED // (len(text) + 1)
    deadline = time.monotonic() + _BACKSTOP_SECONDS
    for move in moves(text, goal, deadline, most_tried=_MOST_PRINTED // (len(text) + 1)):
        step = move.step
        topics = {(move.line, move.part), (step.name, move.part), (step.name, move.line)}
        # A proven tip is given even where a judged one saves more.
        is_new = covered.isdisjoint(topics) or (step.proven and covered_by_proof.isdisjoint(topics))
        if step.saving <= 0 or not move.is_tip or not is_new or not compiles(move.text):
            continue
        if step.proven:
            covered_by_proof |= topics
        else:
            vettings_left -= 1
            if vettings_left < 0 or _misuses(move.text, goal) > misuses:
                continue
        covered |= topics
        yield _tip(step, move.line)


def _misuses(text: str, goal: Goal) -> int:
    program = read_program(text, goal.version)
    if program is None:
        return 0
    return count_misuses(program)


def _tip(step: Step, line: int | None) -> Tip:
    return Tip(step.name, step.before, step.after, step.saving, step.why, step.proven, line)
