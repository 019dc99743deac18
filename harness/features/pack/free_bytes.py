"""This module finds the bytes that an entry's layout wastes.

`check` asks for them after every edit, so it imports neither the rewrites nor the compressor.
"""

import ast

from harness.entry.entry import Entry
from harness.entry.receipt import count
from harness.language import PYTHON
from harness.puzzle.rules import Count
from harness.puzzle.suite import Suite
from harness.pysource.packed import CannotUnpack, plain
from harness.pysource.syntax import identifiers, parse, shape
from harness.shorten.hints import LayoutHints, layout_hints

RUNS_OUTSIDE_CODE = "it runs its input as code, which may read its own source"

_PLAIN_ENCODINGS = ("utf-8", "ascii", "iso8859", "cp125")


def free_saving(entry: Entry, suite: Suite) -> int:
    """Return what an entry's proven hints save together."""
    if entry.language != PYTHON or entry.receipt is None or _why_unreadable(entry):
        return 0
    # Most entries waste nothing, and so need no analysis of what they can see.
    saving = free_layout(entry, suite.rules.count).saving
    if saving and obstacle(entry, suite):
        return 0
    return saving


def free_layout(entry: Entry, rule: Count) -> LayoutHints:
    """Find the hints of an entry that parses. They hold only if it has no `obstacle`."""
    assert entry.receipt
    text, encoding = entry.text, entry.receipt.encoding

    def score(variant: str) -> int:
        _, receipt = count(variant.encode(encoding), rule)
        return receipt.score

    return layout_hints(text, score, keep_coding=encoding != "utf-8" and not text.isascii())


def obstacle(entry: Entry, suite: Suite | None) -> str | None:
    """Return a clause that says why no change to an entry's layout can be vouched for."""
    from harness.pysource.observation.observation import observe
    from harness.pysource.observation.vocabulary import Sees

    if cause := _why_unreadable(entry):
        return cause
    texts = [entry.text]
    try:
        if entry.packed:
            texts.append(plain(entry.source))
    except CannotUnpack as error:
        return str(error)
    if suite and suite.checker is not None and _looks_at_the_source(suite.checker):
        return "the puzzle's checker looks at the source, where every space can matter"
    observations = [observe(parse(text)) for text in texts]
    if any(each is None or Sees.SOURCE in each.sees for each in observations):
        return "it may read its own source, where every space can matter"
    if any(each and each.runs_outside_code for each in observations):
        return RUNS_OUTSIDE_CODE
    return None


def _why_unreadable(entry: Entry) -> str | None:
    assert entry.receipt
    if not entry.receipt.encoding.startswith(_PLAIN_ENCODINGS):
        return f"it declares the encoding {entry.receipt.encoding}"
    if shape(entry.text) is None:
        return "the Python that runs golf cannot parse it"
    return None


def _looks_at_the_source(checker: bytes) -> bool:
    """Tell whether a checker may read the last of its parameters."""
    for node in getattr(parse(checker.decode(errors="replace")), "body", ()):
        match node:
            case ast.FunctionDef("check", ast.arguments(args=[_, _, _, source])):
                return source.arg in identifiers(node)
    return True
