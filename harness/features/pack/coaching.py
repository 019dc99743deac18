"""This module finds what `count` tells a golfer about an entry. It runs nothing."""

import ast

from msgspec import Struct

from harness.entry.entry import Entry
from harness.features.pack.characters import character_hints
from harness.features.pack.scoring import goal_under, score_of_file
from harness.language import PYTHON
from harness.puzzle.rules import Rules
from harness.puzzle.suite import Suite
from harness.pysource.observation.observation import observe
from harness.pysource.observation.vocabulary import Sees
from harness.pysource.packed import CannotUnpack, unpack
from harness.pysource.syntax import has_unknown_syntax, identifiers, parse, shape
from harness.shorten.goal import LONG_SOURCE
from harness.shorten.hints import Hint, layout_hints, place
from harness.shorten.tips import Tip, find_tips

_PLAIN_ENCODINGS = ("utf-8", "ascii", "iso8859", "cp125")
_RUNS_OUTSIDE_CODE = "it runs its input as code, which may read its own source"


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
    obstacle = _obstacle(entry, suite)
    if obstacle:
        found = Coaching(notes=(f"No layout hints: {obstacle}.",))
    else:
        found = _free_layout(entry, rules)
    if entry.receipt.encoding == "utf-8":
        advice = character_hints(entry.text, rules.count, suite)
        found.hints = _merged(entry.text, found.hints, list(advice))
    # Few inputs will read the source, so such a program still gets tips. None of them is proven.
    if obstacle in (None, _RUNS_OUTSIDE_CODE):
        _add_tips(found, entry, rules)
    return found


def free_saving(entry: Entry, suite: Suite) -> int:
    """Return what an entry's proven hints save together, which is quicker than `coach`."""
    if entry.language != PYTHON or entry.receipt is None or _obstacle(entry, suite):
        return 0
    return _free_layout(entry, suite.rules).saving


def _free_layout(entry: Entry, rules: Rules) -> Coaching:
    assert entry.receipt
    text, encoding = entry.text, entry.receipt.encoding

    def score(variant: str) -> int:
        return score_of_file(rules.count, variant.encode(encoding))

    layout = layout_hints(text, score, keep_coding=encoding != "utf-8" and not text.isascii())
    found = Coaching(_in_order(layout.hints), score(text) - score(layout.tidied))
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


def _obstacle(entry: Entry, suite: Suite | None) -> str | None:
    """Return a clause that says why no change to an entry's layout can be vouched for."""
    assert entry.receipt
    if not entry.receipt.encoding.startswith(_PLAIN_ENCODINGS):
        return f"it declares the encoding {entry.receipt.encoding}"
    if shape(entry.text) is None:
        return "the Python that runs golf cannot parse it"
    texts = [entry.text]
    try:
        if entry.packed:
            texts.append(unpack(entry.source))
    except CannotUnpack as error:
        return str(error)
    if suite and suite.checker is not None and _looks_at_the_source(suite.checker):
        return "the puzzle's checker looks at the source, where every space can matter"
    observations = [observe(parse(text)) for text in texts]
    if any(each is None or Sees.SOURCE in each.sees for each in observations):
        return "it may read its own source, where every space can matter"
    if any(each and each.runs_outside_code for each in observations):
        return _RUNS_OUTSIDE_CODE
    return None


def _looks_at_the_source(checker: bytes) -> bool:
    """Tell whether a checker may read the last of its parameters."""
    for node in getattr(parse(checker.decode(errors="replace")), "body", ()):
        match node:
            case ast.FunctionDef("check", ast.arguments(args=[_, _, _, source])):
                return source.arg in identifiers(node)
    return True
