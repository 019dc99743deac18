"""This module lays out the hints and tips of `golf count` for the page."""

import re
from contextlib import suppress

from msgspec import Struct

from harness.entry.entry import Entry
from harness.features.pack.coaching import coach
from harness.features.site.page.blocks import Span
from harness.puzzle.suite import Suite
from harness.pysource.packed import CannotUnpack, unpack
from harness.shorten.edits import edited
from harness.shorten.hints import Hint
from harness.shorten.tips import Tip
from harness.text import clip, every_blank_shown, plural, visible

_HINTS_SHOWN = 40
_TIPS_SHOWN = 10
_CONTEXT = 16
_MOST_CODE = 300
_MOST_INNER = 20_000


class Suggestion(Struct, frozen=True, rename="camel"):
    saving: int
    place: str
    why: str
    is_proven: bool
    spans: list[Span]


class ShownHints(Struct, frozen=True):
    hints: list[Suggestion]
    tips: list[Suggestion]
    note: str
    tidied: bytes | None
    """This is the source with every proven hint followed."""
    saving: str
    inner: str | None
    """This is what a packed source holds."""


def advice_for(entry: Entry, suite: Suite) -> ShownHints:
    coaching = coach(entry, suite.rules, suite)
    lines = re.split(r"\r\n?|\n", entry.text)
    notes = list(coaching.notes)
    if not (coaching.hints or coaching.tips or notes):
        notes.append("Nothing simple is left to take out. The next byte needs an idea.")
    tidied = None
    if coaching.saving and entry.receipt:
        edits = [edit for hint in coaching.hints for edit in hint.edits]
        tidied = edited(entry.text, edits).encode(entry.receipt.encoding)
    return ShownHints(
        hints=[_of_hint(hint, lines[hint.line - 1]) for hint in coaching.hints[:_HINTS_SHOWN]],
        tips=[_of_tip(tip) for tip in coaching.tips[:_TIPS_SHOWN]],
        note=visible(" ".join(notes)),
        tidied=tidied,
        saving=plural(coaching.saving, f"free {suite.rules.count.noun}"),
        inner=_inner(entry),
    )


def _of_hint(hint: Hint, line: str) -> Suggestion:
    start = end = hint.column - 1
    if hint.edits:
        end += hint.edits[0].end - hint.edits[0].start
    else:
        end += 1
    marked = f"{line}\n"[start:end].translate({32: "·", 9: "→", 10: "↵"})
    spans = [
        (_code(line[max(0, start - _CONTEXT) : start]), "faint"),
        (_code(clip(marked, _CONTEXT)), "unwanted"),
        (_code(line[end : end + _CONTEXT]), "faint"),
    ]
    place = f"line {hint.line}, column {hint.column}"
    return Suggestion(hint.saving, place, visible(hint.message), hint.proven, spans)


def _of_tip(tip: Tip) -> Suggestion:
    spans = []
    if tip.before:
        before, after = _code(tip.before), _code(tip.after) or "(nothing)"
        arrow = " → "
        if "\n" in before + after:
            arrow = "\n↓\n"
        spans = [(before, "unwanted"), (arrow, "faint"), (after, "wanted")]
    place = ""
    if tip.line:
        place = f"line {tip.line}"
    return Suggestion(tip.saving, place, visible(tip.why), tip.proven, spans)


def _code(text: str) -> str:
    return every_blank_shown(clip(text, _MOST_CODE), keep="\n\t")


def _inner(entry: Entry) -> str | None:
    if entry.packed:
        with suppress(CannotUnpack):
            return every_blank_shown(clip(unpack(entry.source), _MOST_INNER), keep="\n\t")
    return None
