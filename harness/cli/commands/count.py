from pathlib import Path
from typing import Annotated

import typer

from harness.board.document import FORMAT
from harness.cli.console import out, print_json
from harness.cli.options import JsonFlag, PuzzleFlag, open_repository
from harness.cli.receipt_view import show_counted
from harness.cli.standard_input import STANDARD_INPUT, piped_entry
from harness.features.pack.counting import Counted, count_file, count_unsaved
from harness.repository import find_root


def command(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="The entries to count; - is standard input."),
    ],
    puzzle: PuzzleFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Print each entry's receipt, its free bytes, and tips to shorten it. Nothing is run.

    A file outside any puzzle is counted by the default rules.

    Example: golf count solutions/wordenticons/you.py
    """
    by_path = {path: _count(path, puzzle) for path in dict.fromkeys(paths)}
    counted = [by_path[path] for path in paths]
    if as_json and len(counted) == 1:
        print_json({"format": FORMAT, **_document(counted[0])})
    elif as_json:
        print_json({"format": FORMAT, "files": [_document(each) for each in counted]})
    else:
        show_counted(counted[0])
        for each in counted[1:]:
            out.print()
            show_counted(each)


def _count(path: Path, puzzle: str | None) -> Counted:
    repository = None
    if puzzle or find_root(path.parent) or find_root(Path()):
        repository = open_repository(path)
    if path == STANDARD_INPUT:
        return count_unsaved(repository, piped_entry, puzzle)
    return count_file(repository, path, puzzle)


def _document(counted: Counted) -> dict[str, object]:
    return {
        "path": counted.entry.path,
        "score": counted.receipt.score,
        "file_bytes": counted.receipt.file_bytes,
        "chars": counted.receipt.chars,
        "packed": counted.entry.packed,
        "inner": counted.inner,
        "receipt": counted.receipt,
        "hints": counted.coaching.hints,
        "tips": counted.coaching.tips,
        "notes": counted.coaching.notes,
    }
