"""Free bytes in a Python source. A hint is proven by parsing the source with it followed."""

import ast
import re
from collections.abc import Container, Iterator

from msgspec import Struct
from msgspec.structs import replace

from harness.entry.entry import Entry
from harness.entry.receipt import count
from harness.language import PYTHON
from harness.puzzle.difference import look_alike
from harness.puzzle.puzzle import Puzzle
from harness.puzzle.rules import Count
from harness.puzzle.suite import Suite
from harness.pysource.packed import CannotUnpack, unpack
from harness.pysource.syntax import identifiers, parse, shape
from harness.shorten.layout import Edit, Kind, edited, slack
from harness.shorten.self_reading import may_read_itself
from harness.text import name_of

# Each proof parses the whole source, so a long one gets fewer.
_MOST_CHARACTERS_PARSED = 400_000
_MOST_ADVICE = 50
_PLAIN_ENCODINGS = ("utf-8", "ascii", "iso8859", "cp125")
_MESSAGES: dict[Kind, str] = {
    "space": "space that Python does not need",
    "trailing-space": "space at the end of the line",
    "comment": "a comment",
    "blank-line": "a blank line",
    "line-break": "a line break inside a statement",
    "indentation": "indent by one space per level, all through",
    "semicolon": "a semicolon that ends the line",
}


class Hint(Struct, frozen=True):
    kind: Kind
    line: int
    column: int
    """Both count from 1, in characters."""
    saving: int
    message: str
    proven: bool
    """Its edits leave the parsed program the same. Otherwise it is advice, and has none."""
    edits: tuple[Edit, ...] = ()


class Hints(Struct, frozen=True):
    found: tuple[Hint, ...] = ()
    tidied: bytes | None = None
    """The source with every proven hint followed."""
    note: str | None = None
    """Why there may be more to find."""
    saving: int = 0
    """Of the proven hints together."""
    is_delicate: bool = False
    """No change to it can be vouched for."""


def find_hints(entry: Entry, rule: Count, puzzle: Puzzle | None = None) -> Hints:
    if entry.language != PYTHON or entry.receipt is None:
        return Hints(note="hints are for Python only", is_delicate=True)
    text, encoding = entry.text, entry.receipt.encoding
    advice = list(_advice(text, rule, puzzle)) if encoding == "utf-8" else []
    if obstacle := _obstacle(entry, encoding, puzzle):
        return Hints(tuple(advice), note=f"no layout hints: {obstacle}", is_delicate=True)
    proven = layout_hints(text, encoding, rule)
    # Advice on a character is moot if its comment is to go.
    spans = [(edit.start, edit.end) for hint in proven.found for edit in hint.edits]
    gone = [(_place(text, start), _place(text, end)) for start, end in spans if advice]
    advice = [h for h in advice if not any(a <= (h.line, h.column) < b for a, b in gone)]
    found = sorted([*proven.found, *advice], key=lambda hint: (hint.line, hint.column))
    return replace(proven, found=tuple(found))


def layout_hints(text: str, encoding: str, rule: Count) -> Hints:
    """The hints that hold both alone and on top of all those before them."""

    def score(variant: str) -> int:
        return count(variant.encode(encoding), rule)[1].score

    original, before = shape(text), score(text)
    hints: list[Hint] = []
    accepted: list[Edit] = []
    note = None
    for tried, (kind, choices) in enumerate(slack(text, encoding)):
        if tried * len(text) > _MOST_CHARACTERS_PARSED:
            note = "the source is long, so only its start was searched for hints"
            break
        for edits in choices:
            alone, together = edited(text, [*edits]), edited(text, [*accepted, *edits])
            saving = before - score(alone)
            if saving > 0 and all(shape(variant) == original for variant in {alone, together}):
                message = _MESSAGES[kind] + ("; keep one space" if _keeps_one(kind, edits) else "")
                place = _place(text, edits[0].start)
                hints.append(Hint(kind, *place, saving, message, True, edits))
                accepted += edits
                break
    tidied = edited(text, accepted)
    data = tidied.encode(encoding) if hints else None
    return Hints(tuple(hints), data, note, before - score(tidied) if hints else 0)


def _keeps_one(kind: Kind, edits: tuple[Edit, ...]) -> bool:
    return kind != "indentation" and bool(edits[0].text)


def _obstacle(entry: Entry, encoding: str, puzzle: Puzzle | None) -> str | None:
    tree = parse(entry.text)
    if not encoding.startswith(_PLAIN_ENCODINGS):
        return f"it declares the encoding {encoding}"
    if tree is None or shape(entry.text) is None:
        return "the Python that runs golf cannot parse it"
    try:
        inner = parse(unpack(entry.source)) if entry.packed else None
    except CannotUnpack as error:
        return str(error)
    if _checks_source(puzzle):
        return "the puzzle's checker looks at the source, where every space can matter"
    if may_read_itself(tree) or (inner and may_read_itself(inner)):
        return "it may read its own source, where every space can matter"
    return None


def _checks_source(puzzle: Puzzle | None) -> bool:
    """Whether its checker reads the last of its parameters."""
    if not puzzle or (checker := Suite(puzzle).checker) is None:
        return False
    for node in getattr(parse(checker.decode(errors="replace")), "body", ()):
        match node:
            case ast.FunctionDef("check", ast.arguments(args=[_, _, _, source])):
                return source.arg in identifiers(node)
    return True


def _advice(text: str, rule: Count, puzzle: Puzzle | None) -> Iterator[Hint]:
    if rule.unit != "bytes":
        return
    wide = sorted(char for char in set(text) if not char.isascii() and char not in rule.discount)
    for char, most in rule.discount.items():
        width, places = len(char.encode()), _places_of(text, {char})
        if width > 1 and most and places[most:]:
            extra = len(places) - most
            message = (
                f"{char} number {most + 1} of {len(places)}: past the first {most}, each costs "
                f"{width} bytes; reuse an earlier one, by a name or with *"
            )
            saving = extra * (width - 1)
            yield Hint("past-discount", *_place(text, places[most]), saving, message, False)
        twins = {twin for twin in wide if look_alike(twin, char) and not _is_used(twin, puzzle)}
        for uses, at in enumerate(_places_of(text, twins)[:_MOST_ADVICE], len(places) + 1):
            saving = len(text[at].encode()) - (1 if uses <= most else width)
            message = (
                f"{name_of(text[at])} only looks like {char}; "
                f"swap it if you meant {char}, which changes what is printed"
            )
            yield Hint("look-alike", *_place(text, at), max(0, saving), message, False)


def _is_used(char: str, puzzle: Puzzle | None) -> bool:
    """A character that the puzzle itself uses is no slip."""
    cases = Suite(puzzle).cases if puzzle else []
    return any(char in case.input or char in (case.output or "") for case in cases)


def _places_of(text: str, chars: Container[str]) -> list[int]:
    return [at for at, char in enumerate(text) if char in chars]


def _place(text: str, at: int) -> tuple[int, int]:
    lines = re.split(r"\r\n?|\n", text[:at])
    return len(lines), len(lines[-1]) + 1
