"""An entry's receipt, its inner source and its hints."""

import re

from rich.padding import Padding
from rich.text import Text

from harness.cli.console import out, table
from harness.entry.entry import Entry
from harness.entry.receipt import Receipt
from harness.shorten.hints import Hint, Hints
from harness.text import name_of, plural, visible

_HINTS_SHOWN = 40
_CHARACTERS_SHOWN = 20_000
_CONTEXT = 8


def show_receipt(entry: Entry, receipt: Receipt) -> None:
    out.print(Text(visible(entry.path), "bold"), soft_wrap=True)
    grid = table("", ">bytes")
    grid.show_header = False
    grid.add_row("file", str(receipt.file_bytes))
    for label, saving in (
        ("byte-order mark", receipt.byte_order_mark),
        ("CR of each CRLF", receipt.carriage_returns),
        ("line ends at the end", receipt.final_line_ends),
        *((f"discount on {each.discounted} × {each.char}", each.saving) for each in receipt.wide),
    ):
        if saving:
            grid.add_row(visible(label), f"-{saving}")
    if receipt.noun == "byte":
        grid.add_row("score", str(receipt.score), style="bold")
        grid.add_row("characters", str(receipt.chars), style="dim")
    else:
        grid.add_row("bytes", str(len(entry.source)))
        grid.add_row("score, in characters", str(receipt.score), style="bold")
    out.print(grid)
    if receipt.noun != "byte":
        return
    if receipt.encoding != "utf-8":
        out.print(f"  It declares {receipt.encoding}, so no discount applies.", style="dim")
    if receipt.wide:
        wide = table("character", ">uses", ">bytes each", ">cost", title="Multi-byte characters")
        for each in receipt.wide:
            wide.add_row(name_of(each.char), *map(str, (each.uses, each.width, each.cost)))
        out.print("", wide)


def show_inner(inner: str) -> None:
    size = plural(len(inner.encode(errors="surrogateescape")), "byte")
    out.print("", Text(f"Packed. Inside it, {size}:", "bold"), sep="\n")
    out.print(Text(visible(inner[:_CHARACTERS_SHOWN], keep="\n\t")), soft_wrap=True)
    if inner[_CHARACTERS_SHOWN:]:
        out.print("… and more; --json holds all of it.", style="dim")


def show_hints(entry: Entry, receipt: Receipt, hints: Hints) -> None:
    lines = re.split(r"\r\n?|\n", entry.text)
    for title, is_proven in (f"Free {receipt.noun}s", True), ("Worth a look", False):
        found = [hint for hint in hints.found if hint.proven == is_proven]
        grid = table(">place", ">saves", "where", "what", title=title)
        grid.columns[2].no_wrap = True
        for hint in found[:_HINTS_SHOWN]:
            where = _in_context(lines[hint.line - 1], hint)
            grid.add_row(f"{hint.line}:{hint.column}", str(hint.saving), where, hint.message)
        if found:
            out.print("", grid)
        if more := len(found[_HINTS_SHOWN:]):
            out.print(f"  … and {more:,} more; --json lists them all.", style="dim")
        if is_proven and found:
            tidied_score = receipt.score - hints.saving
            total = f"Together: {entry.score} → {tidied_score}, and the same program."
            out.print(Padding(Text(total, "bold"), (0, 0, 0, 2), expand=False))
    if hints.note or not hints.found:
        note = hints.note or f"no free {receipt.noun}s in its layout"
        out.print("", Text(f"{note[0].upper()}{visible(note[1:])}.", "dim"), sep="\n")


def _in_context(line: str, hint: Hint) -> Text:
    start = hint.column - 1
    end = start + (hint.edits[0].end - hint.edits[0].start if hint.edits else 1)
    marked = line[start:end] + "↵" * (end > len(line))
    marked = marked if len(marked) <= _CONTEXT else f"{marked[: _CONTEXT - 1]}…"
    return Text.assemble(
        (visible(line[max(0, start - _CONTEXT) : start]), "dim"),
        (visible(marked.replace(" ", "·").replace("\t", "→")), "bold yellow"),
        (visible(line[end : end + _CONTEXT]), "dim"),
    )
