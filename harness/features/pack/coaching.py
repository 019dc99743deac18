"""This module finds what `count` tells a golfer about an entry. It runs nothing."""

from msgspec import Struct

from harness.entry.entry import Entry
from harness.puzzle.rules import Rules
from harness.puzzle.suite import Suite
from harness.shorten.hints import Hint, find_hints
from harness.shorten.tips import Tip, find_tips


class Coaching(Struct, frozen=True):
    hints: tuple[Hint, ...] = ()
    saving: int = 0
    """This is what the proven hints save together."""
    tips: tuple[Tip, ...] = ()
    notes: tuple[str, ...] = ()
    """Each is a sentence that says why there may be more to find."""


def coach(entry: Entry, rules: Rules, suite: Suite | None = None) -> Coaching:
    """Return an entry's hints and tips. `suite` is its puzzle's, if it has a puzzle."""
    hints = find_hints(entry, rules.count, suite and suite.puzzle)
    notes = [f"{hints.note[0].upper()}{hints.note[1:]}."] if hints.note else []
    tips = [] if hints.is_delicate else find_tips(entry, rules)
    return Coaching(hints.found, hints.saving, tuple(tips), tuple(notes))


def free_saving(entry: Entry, suite: Suite) -> int:
    """Return what an entry's proven hints save together, which is quicker than `coach`."""
    return find_hints(entry, suite.rules.count, suite.puzzle).saving
