"""This module works out what one puzzle's page shows, and what its judge needs."""

import io
import json
import zipfile
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress

from markupsafe import Markup
from msgspec import Struct

from harness.board.board import Board, Ranking
from harness.board.prospect import prospect
from harness.entry.round import Round
from harness.features.site.answers import ShownEntry
from harness.features.site.home import Card
from harness.puzzle.suite import Suite

_MOST_KEYS = 12
_MOST_EXAMPLE = 2000
_MOST_SCANNED = 20_000


class Placing(Struct, frozen=True):
    """This is one golfer's line in a puzzle's table. It holds no label, which is a spoiler."""

    place: int | None
    golfer: str
    score: int
    note: str


class Example(Struct, frozen=True):
    label: str
    text: str


class PuzzlePage(Struct, frozen=True):
    statement: Markup
    source: str | None
    """This credits a puzzle that comes from elsewhere."""
    rules: list[str]
    previous: Card | None
    next: Card | None
    round: Round | None
    rankings: list[tuple[Ranking, list[Placing]]]
    answers: list[ShownEntry]
    characters: list[str]
    example: Example | None
    placeholder: str


def lines_of(board: Board, ranking: Ranking) -> list[Placing]:
    lines = []
    if not ranking.positions:  # Without a round's key, there are still its published scores.
        target = board.target(ranking)
        for each in target.scores:
            place = prospect(target, each.score, each.golfer).place
            lines.append(Placing(place, each.golfer, each.score, "sealed"))
    for position in ranking.positions.values():
        notes = [position.tie]
        if position.behind:
            notes.insert(0, f"{position.behind:,} behind")
        if position.row.entry.sealed:
            notes.append("sealed")
        note = " · ".join(filter(None, notes))
        lines.append(Placing(position.place, position.golfer, position.score, note))
    for row in ranking.copies:
        lines.append(Placing(None, row.entry.golfer, row.score, "a copy, which earns nothing"))
    return lines


def special_characters(suite: Suite) -> list[str]:
    """Return the characters outside ASCII that an entry may need, the most used first."""
    uses: Counter[str] = Counter()
    for case in suite.cases:
        for text in case.output or "", case.input:
            if not suite.kind.is_stdin and "\\u" in text:
                with suppress(ValueError):  # JSON may have written them as escapes.
                    text = json.dumps(json.loads(text), ensure_ascii=False)
            if not text.isascii():
                uses.update(text[:_MOST_SCANNED])
    special = [char for char, _ in uses.most_common() if not char.isascii()]
    return special[:_MOST_KEYS]


def example_of(suite: Suite) -> Example | None:
    """Return the input that the golfer's own starts as, unless the puzzle has no input."""
    if not suite.kind.has_input:
        return None
    label = "Input"
    if not suite.kind.is_stdin:
        label = "Arguments, as a JSON list"
    short = (case.input for case in suite.cases if 0 < len(case.input) <= _MOST_EXAMPLE)
    return Example(label, next(short, ""))


def placeholder_of(suite: Suite) -> str:
    """Say how an entry is fed, for an editor that is still empty."""
    kind, rules = suite.kind, suite.rules
    ways = []
    for form in kind.forms:
        if form in rules.forms:
            name = str(form)
            if form == "function" and rules.function:
                name = f"function {rules.function}"
            ways.append(f"a {name} that {kind.how_fed(form)}")
    return f"Write {', or '.join(ways)}."


def zipped(contents: Mapping[str, bytes]) -> bytes:
    """Pack files without their times, so that the same files give the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in contents.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
