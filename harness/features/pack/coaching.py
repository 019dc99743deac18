"""This module finds what `count` tells a golfer about an entry. It runs nothing."""

from msgspec import Struct

from harness.entry.entry import Entry
from harness.features.pack.characters import character_hints
from harness.features.pack.free_bytes import RUNS_OUTSIDE_CODE, free_layout, obstacle
from harness.features.pack.scoring import goal_under
from harness.language import PYTHON
from harness.puzzle.rules import Rules
from harness.puzzle.suite import Suite
from harness.pysource.syntax import has_unknown_syntax, parse
from harness.shorten.goal import LONG_SOURCE
from harness.shorten.hints import Hint, place
from harness.shorten.tips import Tip, find_tips


class Coaching(Struct):
    hints: tuple[Hint, ...] = ()
    saving: int = 0
    """This is what the proven hints save together."""
    tips: tuple[Tip, ...] = ()
    notes: tuple[str, ...] = ()
    """Each is a sentence that says why there may be more to find."""


def coach(entry: Entry, rules: Rules, suite: Suite | None = None) -> Coaching:
    """Return an entry's hints and tips. `suite` is its puzzle's, if it has a puzzle."""
    if entry.language != PYTHON or entry.receipt is None:
        return Coaching(notes=("Hints are for Python only.",))
    cause = obstacle(entry, suite)
    if cause:
        found = Coaching(notes=(f"No layout hints: {cause}.",))
    else:
        found = _free_layout(entry, rules)
    if entry.receipt.encoding == "utf-8":
        advice = character_hints(entry.text, rules.count, suite)
        found.hints = _merged(entry.text, found.hints, list(advice))
    # Few inputs will read the source, so such a program still gets tips. None of them is proven.
    if cause in (None, RUNS_OUTSIDE_CODE):
        _add_tips(found, entry, rules)
    return found


def _free_layout(entry: Entry, rules: Rules) -> Coaching:
    layout = free_layout(entry, rules.count)
    found = Coaching(_in_order(layout.hints), layout.saving)
    if layout.is_partial:
        found.notes += ("The source is long, so only its start was searched for hints.",)
    return found


def _merged(text: str, proven: tuple[Hint, ...], advice: list[Hint]) -> tuple[Hint, ...]:
    """Add advice to the proven hints, but none on a character whose comment is to go."""
    if not advice:
        return proven
    for hint in proven:
        for edit in hint.edits:
            start, end = place(text, edit.start), place(text, edit.end)
            advice = [each for each in advice if not start <= (each.line, each.column) < end]
    return _in_order([*proven, *advice])


def _in_order(hints: list[Hint]) -> tuple[Hint, ...]:
    return tuple(sorted(hints, key=lambda hint: (hint.line, hint.column)))


def _add_tips(found: Coaching, entry: Entry, rules: Rules) -> None:
    text = entry.text
    if entry.packed or text.encode(errors="replace") != entry.source:
        return
    if len(text) >= LONG_SOURCE:
        found.notes += (f"No tips: they are for sources under {LONG_SOURCE:,} characters.",)
    elif (tree := parse(text)) and has_unknown_syntax(tree):
        found.notes += ("No tips: it has syntax from after Python 3.11, which golf leaves alone.",)
    else:
        found.tips = tuple(find_tips(text, goal_under(rules)))
