from pathlib import Path
from typing import Annotated

import typer

from harness import files
from harness.board.document import FORMAT
from harness.cli.console import notify, print_json
from harness.cli.options import JsonFlag, PuzzleFlag, open_repository
from harness.cli.receipt_view import show_hints, show_inner, show_receipt
from harness.entry.entry import UTF16, Entry, name_entry, with_file
from harness.entry.packed import CannotUnpack, unpack
from harness.errors import FileError
from harness.puzzle.config import Config
from harness.puzzle.puzzle import Puzzle
from harness.puzzle.rules import Rules
from harness.repository import find_root
from harness.shorten.hints import find_hints


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The entry to count.")],
    puzzle: PuzzleFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Print an entry's byte receipt, and point at free bytes. Nothing is run.

    A file outside any puzzle is counted by the default rules.

    Example: golf count solutions/wordenticons/you.py
    """
    entry, rules, home = _read(file, puzzle)
    receipt = entry.receipt
    if receipt is None or entry.fault == UTF16:
        raise FileError(file, entry.fault or "cannot be counted")
    if entry.fault:
        notify(f"This would not be judged: {entry.fault}")
    hints, inner = find_hints(entry, rules.count, home), _inner(entry)
    if as_json:
        summary = {"score": receipt.score, "file_bytes": receipt.file_bytes, "chars": receipt.chars}
        details = {"packed": entry.packed, "inner": inner, "receipt": receipt, "hints": hints.found}
        print_json({"format": FORMAT, "path": entry.path, **summary, **details})
        return
    show_receipt(entry, receipt)
    if inner is not None:
        show_inner(inner)
    show_hints(entry, hints)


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
        notify(f"The inner source is not shown: {error}.")
        return None
