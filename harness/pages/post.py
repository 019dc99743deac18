"""An entry as an answer for Code Golf Stack Exchange."""

from collections.abc import Iterator
from contextlib import suppress

from harness.board.ranking import Row
from harness.language import Language
from harness.pages import markdown
from harness.pages.puzzle import can_be_copied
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
    "iterator": "an iterator in place of a list",
}


def answer(row: Row, language: Language, version: str, rules: Rules, kind: Kind) -> str:
    entry = row.entry
    struck = "".join(f"<s>{score}</s> " for score in row.history)
    runtime = f"({language.runtime} {version})" if language.runtime else version
    title = markdown.text(f"{language.title} {runtime}".strip())
    parts = [f"# {title}, {struck}{row.score} {rules.count.noun}{'s' * (row.score != 1)}"]
    parts.append(markdown.code_block(entry.text, language.name))
    parts.append(" ".join(_notes(row, rules, kind)))
    if not can_be_copied(entry, keep="\n"):  # The site turns tabs into spaces.
        parts.append("The code is not all printable. `xxd -r` turns this into the file:")
        parts.append(markdown.code_block(hex_dump(entry.source), "none"))
    if entry.packed:
        with suppress(CannotUnpack):
            parts += ["It unpacks to:", markdown.code_block(unpack(entry.source), language.name)]
    return "\n\n".join(parts) + "\n"


def hex_dump(data: bytes) -> str:
    """As `xxd` writes it."""
    lines = []
    for at in range(0, len(data), _BYTES_PER_LINE):
        piece = data[at : at + _BYTES_PER_LINE]
        shown = "".join(chr(byte) if 32 <= byte < 127 else "." for byte in piece)
        lines.append(f"{at:08x}: {piece.hex(' ', -2):39}  {shown}")
    return "\n".join(lines)


def _notes(row: Row, rules: Rules, kind: Kind) -> Iterator[str]:
    reading, is_program = row.result.judgement.reading, row.result.form == "program"
    if is_program:
        yield f"A full program that {kind.how_fed('program')}."
    else:
        named = f" named {_code(rules.function)}" if rules.function else ""
        fed = f"takes {_TAKES[reading.takes]}" if reading.takes else kind.how_fed("function")
        yield f"A function{named} that {fed}."
    if reading.gives:
        yield f"It gives {_GIVES[reading.gives]}, as the challenge allows."
    if reading.other_newline:
        yield f"It takes its input {'without' if is_program else 'with'} a final newline."
    for usual, printed in reading.substitutes:
        instead = _code(printed) if printed else "nothing"
        yield f"It outputs {instead} in place of {_code(usual)}, as the challenge allows."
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
    is_plain = text.isprintable() and "`" not in text and text == text.strip()
    return f"`{text}`" if is_plain else f"<code>{markdown.text(text)}</code>"
