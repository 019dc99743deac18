"""This module draws what `count` finds: a receipt, a packed entry's inside, hints and tips."""

import re
from collections.abc import Sequence

from rich.padding import Padding
from rich.text import Text

from harness.cli.console import out, table
from harness.cli.step_view import show_steps
from harness.entry.entry import Entry
from harness.entry.receipt import Receipt
from harness.features.pack.counting import Counted
from harness.shorten.hints import Hint
from harness.shorten.tips import Tip
from harness.text import clip, every_blank_shown, name_of, plural, visible

_CHARACTERS_LISTED = 20
_HINTS_SHOWN = 40
_TIPS_SHOWN = 10
_INNER_CHARACTERS_SHOWN = 20_000
_INNER_LINES_SHOWN = 500
_CONTEXT = 8


def show_counted(counted: Counted) -> None:
    entry, receipt = counted.entry, counted.receipt
    out.print(Text(every_blank_shown(entry.path), "bold"), soft_wrap=True)
    _show_receipt(entry, receipt)
    if receipt.noun == "byte":
        _show_wide_characters(receipt)
    if counted.inner is not None:
        _show_inner(counted.inner)
    _show_coaching(counted)


def _show_receipt(entry: Entry, receipt: Receipt) -> None:
    savings = {
        "byte-order mark": receipt.byte_order_mark,
        "CR of each CRLF": receipt.carriage_returns,
        "line ends at the end": receipt.final_line_ends,
    }
    discounted = [each for each in receipt.wide if each.saving]
    for each in discounted[:_CHARACTERS_LISTED]:
        savings[f"discount on {each.discounted} × {each.char}"] = each.saving
    savings["other discounts"] = sum(each.saving for each in discounted[_CHARACTERS_LISTED:])
    grid = table("", ">bytes")
    grid.show_header = False
    grid.add_row("file", str(receipt.file_bytes))
    for label, saving in savings.items():
        if saving:
            grid.add_row(every_blank_shown(label), f"-{saving}")
    if receipt.noun == "byte":
        grid.add_row("score", str(receipt.score), style="bold")
        grid.add_row("characters", str(receipt.chars), style="dim")
    else:
        grid.add_row("bytes", str(len(entry.source)))
        grid.add_row("score, in characters", str(receipt.score), style="bold")
    out.print(grid)


def _show_wide_characters(receipt: Receipt) -> None:
    if receipt.encoding != "utf-8":
        out.print(f"  It is read as {receipt.encoding}, so no discount applies.", style="dim")
    if not receipt.wide:
        return
    grid = table("character", ">uses", ">bytes each", ">cost", title="Multi-byte characters")
    dearest_first = sorted(receipt.wide, key=lambda each: -each.cost)
    for each in dearest_first[:_CHARACTERS_LISTED]:
        grid.add_row(name_of(each.char), str(each.uses), str(each.width), str(each.cost))
    out.print("", grid)
    _say_how_many_more(len(receipt.wide) - _CHARACTERS_LISTED)


def _show_inner(inner: str) -> None:
    size = plural(len(inner.encode(errors="surrogateescape")), "byte")
    out.print("", Text(f"Packed. Inside it, {size}:", "bold"), sep="\n")
    shown = every_blank_shown(inner, keep="\n\t")
    start = "\n".join(shown[:_INNER_CHARACTERS_SHOWN].split("\n")[:_INNER_LINES_SHOWN])
    out.print(Text(start), soft_wrap=True)
    if start != shown:
        out.print("… and more; --json holds all of it.", style="dim")


def _show_coaching(counted: Counted) -> None:
    coaching, receipt = counted.coaching, counted.receipt
    lines = re.split(r"\r\n?|\n", counted.entry.text)
    if free := [hint for hint in coaching.hints if hint.proven]:
        _show_hints(f"Free {receipt.noun}s", free, lines)
        tidied_score = receipt.score - coaching.saving
        total = f"Together: {receipt.score} → {tidied_score}, and the same program."
        out.print(Padding(Text(total, "bold"), (0, 0, 0, 2), expand=False))
    if advice := [hint for hint in coaching.hints if not hint.proven]:
        _show_hints("Worth a look", advice, lines)
    notes = coaching.notes
    if not notes and not coaching.hints:
        notes = (f"No free {receipt.noun}s in its layout.",)
    for note in notes:
        out.print("", Text(visible(note), "dim"), sep="\n")
    if coaching.tips:
        _show_tips(coaching.tips)


def _show_hints(title: str, hints: list[Hint], lines: list[str]) -> None:
    grid = table(">place", ">saves", "where", "what", title=title)
    grid.columns[2].no_wrap = True
    for hint in hints[:_HINTS_SHOWN]:
        where = _in_context(lines[hint.line - 1], hint)
        grid.add_row(f"{hint.line}:{hint.column}", str(hint.saving), where, visible(hint.message))
    out.print("", grid)
    _say_how_many_more(len(hints) - _HINTS_SHOWN)


def _show_tips(tips: Sequence[Tip]) -> None:
    show_steps("Tips", tips[:_TIPS_SHOWN])
    _say_how_many_more(len(tips) - _TIPS_SHOWN)
    if not all(tip.proven for tip in tips):
        out.print("  A judged tip holds only for some values, so check it.", style="dim")


def _say_how_many_more(left_out: int) -> None:
    if left_out > 0:
        out.print(f"  … and {left_out:,} more; --json lists them all.", style="dim")


def _in_context(line: str, hint: Hint) -> Text:
    """Mark what a hint is about, between a few characters of its line."""
    start = hint.column - 1
    end = start + 1
    if hint.edits:
        end = start + hint.edits[0].end - hint.edits[0].start
    marked = line[start:end].replace(" ", "·").replace("\t", "→")
    if end > len(line):
        marked += "↵"
    return Text.assemble(
        (every_blank_shown(line[max(0, start - _CONTEXT) : start]), "dim"),
        (every_blank_shown(clip(marked, _CONTEXT)), "bold yellow"),
        (every_blank_shown(line[end : end + _CONTEXT]), "dim"),
    )
