from pathlib import Path
from typing import Annotated

import typer

from harness.cli import checking
from harness.cli.options import (
    JsonFlag,
    PuzzleFlag,
    judging,
    note_labels,
    open_judge,
    open_repository,
)
from harness.errors import GolfError
from harness.judge.judge import Options
from harness.judge.lane import Lane

# Enough that a few slow rivals do not keep the others from their cached verdicts.
_RIVALS_AT_ONCE = 16


@judging
def command(
    options: Options,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="The entries to judge.")],
    puzzle: PuzzleFlag = None,
    watch: Annotated[
        bool, typer.Option("--watch", help="Judge at every save, and keep the shortest pass.")
    ] = False,
    text: Annotated[
        str | None,
        typer.Option(
            "--input",
            metavar="TEXT",
            help="Show the output for this input (or JSON list of arguments) beside the right one.",
        ),
    ] = None,
    restore: Annotated[
        bool, typer.Option("--restore", help="First put back the shortest version that was kept.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Judge entries, show their rank, and explain any failure.

    Example: golf check --watch solutions/remind/you.py
    """
    if watch and (files[1:] or text is not None):
        raise GolfError("--watch takes one file, and no --input")
    repository = open_repository(files[0])
    if restore:
        with open_judge(repository, options) as judge:
            for file in files:
                checking.restore(judge, file, puzzle)
    if watch:
        from harness.cli import watch_view

        return watch_view.watch(repository, files[0], puzzle, options, as_json)
    entries, arguments = {}, {}
    for file in files:
        entry = repository.entry_at(file, puzzle)
        entries[entry.path] = entry
        arguments[entry.path] = [str(file), *(["--puzzle", puzzle] if puzzle else [])]
    note_labels(repository, entries.values())
    with Lane(open_judge(repository, options), _RIVALS_AT_ONCE) as lane:
        results = checking.judge_in_order(lane.judge, list(entries.values()))
        is_well = all(result.passed for result in results)
        if text is not None:
            is_well = checking.try_input(lane.judge, results, text, as_json)
        elif as_json:
            checking.print_document(lane.judge, results, [])
        else:
            checking.explain(lane, results, arguments)
    raise typer.Exit(0 if is_well else 1)
