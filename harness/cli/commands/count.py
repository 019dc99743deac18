from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from harness import files
from harness.board.document import FORMAT
from harness.cli.console import out, print_json
from harness.cli.options import JsonFlag, PuzzleFlag, open_repository
from harness.cli.receipt_view import show_hints, show_inner, show_receipt
from harness.cli.step_view import show_steps
from harness.entry.entry import UTF16, Entry, name_entry, with_file
from harness.entry.receipt import Receipt
from harness.errors import FileError
from harness.notices import log
from harness.puzzle.config import Config
from harness.puzzle.puzzle import Puzzle
from harness.puzzle.rules import Rules
from harness.pysource.packed import CannotUnpack, unpack
from harness.repository import find_root
from harness.shorten.hints import Hints, find_hints
from harness.shorten.tips import Tip, find_tips

_TIPS_SHOWN = 10


class _Counted(NamedTuple):
    entry: Entry
    receipt: Receipt
    inner: str | None
    hints: Hints
    tips: list[Tip]


def command(
    paths: Annotated[list[Path], typer.Argument(metavar="FILE...", help="The entries to count.")],
    puzzle: PuzzleFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Print each entry's receipt, its free bytes, and tips to shorten it. Nothing is run.

    A file outside any puzzle is counted by the default rules.

    Example: golf count solutions/wordenticons/you.py
    """
    counted = [_count(path, puzzle) for path in paths]
    if as_json:
        each = [_document(one) for one in counted]
        print_json({"format": FORMAT, **({"files": each} if each[1:] else each[0])})
        return
    for number, (entry, receipt, inner, hints, tips) in enumerate(counted):
        if number:
            out.print()
        show_receipt(entry, receipt)
        if inner is not None:
            show_inner(inner)
        show_hints(entry, receipt, hints)
        if tips:
            show_steps("Tips", tips, _TIPS_SHOWN)
        if not all(tip.proven for tip in tips):
            out.print(
                "  A judged tip holds only for some values; `golf pack` tries it.", style="dim"
            )


def _count(file: Path, puzzle: str | None) -> _Counted:
    entry, rules, home = _read(file, puzzle)
    if entry.receipt is None or entry.fault == UTF16:
        raise FileError(file, entry.fault or "cannot be counted")
    if entry.fault:
        log.warning(f"{entry.path} would not be judged: {entry.fault}")
    hints = find_hints(entry, rules.count, home)
    tips = [] if hints.is_delicate else find_tips(entry, rules)
    return _Counted(entry, entry.receipt, _inner(entry), hints, tips)


def _document(counted: _Counted) -> dict[str, object]:
    entry, receipt, inner, hints, tips = counted
    summary = {"score": receipt.score, "file_bytes": receipt.file_bytes, "chars": receipt.chars}
    details = {"packed": entry.packed, "inner": inner, "receipt": receipt, "hints": hints.found}
    return {"path": entry.path, **summary, **details, "tips": tips}


def _read(file: Path, puzzle: str | None) -> tuple[Entry, Rules, Puzzle | None]:
    config = Config()
    if puzzle or find_root(file.parent) or find_root(Path()):
        repository = open_repository(file)
        if puzzle or repository.holds_entry(file):
            entry = repository.entry_at(file, puzzle)
            home = repository.puzzle(entry.puzzle) if repository.has_puzzle(entry.puzzle) else None
            return entry, repository.rules(entry.puzzle), home
        config = repository.config
    named = name_entry(files.printable_name(str(file)), "", config.languages)
    return with_file(named, file, config.defaults), config.defaults, None


def _inner(entry: Entry) -> str | None:
    try:
        return unpack(entry.source) if entry.packed else None
    except CannotUnpack as error:
        log.warning(f"The inner source is not shown: {error}.")
        return None
