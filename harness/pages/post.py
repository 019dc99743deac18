"""This module writes an entry as an answer for Code Golf Stack Exchange."""

import re
from collections.abc import Iterator
from contextlib import suppress

from harness.board.ranking import Row
from harness.language import Language
from harness.pages import markdown
from harness.pages.puzzle import abridged, can_be_copied
from harness.pages.workflow_log import disarmed
from harness.puzzle.kinds import Kind
from harness.puzzle.rules import Rules
from harness.pysource.packed import CannotUnpack, unpack
from harness.text import plural

_BYTES_PER_LINE = 16
_TAKES = {
    "lines": "the input as a list of lines",
    "grid": "the input as a list of lists of characters",
    "bytes": "the input as bytes",
}
_GIVES = {
    "lines": "its answer as a sequence of lines",
    "grid": "its answer as a sequence of rows of characters",
    "bytes": "its answer as bytes",
    "number": "its answer as a number",
    "truthy": "a truthy or a falsy value",
    "iterator": "an iterator in place of a list",
}


def answer(row: Row, language: Language, version: str, rules: Rules, kind: Kind) -> str:
    entry = row.entry
    parts = [
        _heading(row, language, version, rules),
        markdown.code_block(entry.text, language.name),
        " ".join([*_usage(row, rules, kind), *_counting(row, rules)]),
    ]
    # The site turns tabs into spaces.
    if not can_be_copied(entry, keep="\n") or disarmed(entry.text) != entry.text:
        parts.append("The code cannot be copied from here. `xxd -r` turns this into the file:")
        parts.append(markdown.code_block(hex_dump(entry.source), "none"))
    if entry.packed:
        with suppress(CannotUnpack):
            parts += ["It unpacks to:", markdown.code_block(unpack(entry.source), language.name)]
    return disarmed("\n\n".join(parts) + "\n")


def _heading(row: Row, language: Language, version: str, rules: Rules) -> str:
    if language.runtime:
        version = f"({language.runtime} {version})"
    title = markdown.text(f"{language.title} {version}".strip())
    scores = abridged([*(f"<s>{score}</s>" for score in row.history), str(row.score)])
    noun = rules.count.noun
    if row.score != 1:
        noun += "s"
    return f"# {title}, {' '.join(scores)} {noun}"


def hex_dump(data: bytes) -> str:
    """Lay bytes out as `xxd` does."""
    lines = []
    for at in range(0, len(data), _BYTES_PER_LINE):
        piece = data[at : at + _BYTES_PER_LINE]
        shown = re.sub(rb"[^ -~]|(?<=##)\[", b".", piece).decode()
        lines.append(f"{at:08x}: {piece.hex(' ', -2):39}  {shown}")
    return "\n".join(lines)


def _usage(row: Row, rules: Rules, kind: Kind) -> Iterator[str]:
    """Yield the sentences that say how the entry is fed, and which allowances it uses."""
    reading = row.result.judgement.reading
    if row.result.form == "program":
        yield f"A full program that {kind.how_fed('program')}."
        if reading.other_newline:
            yield "It takes its input without a final newline."
    else:
        function, fed = "A function", kind.how_fed("function")
        if rules.function:
            function += f" named {_code(rules.function)}"
        if reading.takes:
            fed = f"takes {_TAKES[reading.takes]}"
        yield f"{function} that {fed}."
        if reading.other_newline:
            yield "It takes its input with a final newline."
    if reading.gives:
        yield f"It gives {_GIVES[reading.gives]}, as the challenge allows."
    for usual, printed in reading.substitutes:
        yield f"It outputs {_code(printed)} in place of {_code(usual)}, as the challenge allows."


def _counting(row: Row, rules: Rules) -> Iterator[str]:
    """Yield a sentence if the score is not the number of bytes."""
    receipt = row.entry.receipt
    if receipt and receipt.discount:
        counted = " and ".join(
            f"{each.discounted} × {_code(each.char)}" for each in receipt.wide if each.saving
        )
        size = plural(len(row.entry.source), "byte")
        yield f"It is {size} in UTF-8; the score counts {counted} as one byte each."
    elif rules.count.unit == "chars" and len(row.entry.source) != row.score:
        yield f"It is {plural(len(row.entry.source), 'byte')} long."


def _code(text: str) -> str:
    if not text:
        return "nothing"
    if text.isprintable() and "`" not in text and text == text.strip():
        return f"`{text}`"
    return f"<code>{markdown.text(text)}</code>"
