import math
from pathlib import Path
from typing import Annotated, Any

import typer

from harness.board.document import document
from harness.board.placing import rows_of
from harness.cli.console import out, print_json, progress
from harness.cli.hunt_view import kept_object, say, show_hunt, show_kept, stage
from harness.cli.options import JsonFlag, PuzzleFlag, judging, open_judge, open_repository
from harness.hunt.hunt import Hunt, hunt
from harness.hunt.keep import Kept, keep
from harness.judge.judge import Judge, Options


@judging
def command(
    options: Options,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The entry to hunt.")],
    puzzle: PuzzleFlag = None,
    seconds: Annotated[float, typer.Option(metavar="S", help="How long to search.")] = 10,
    save: Annotated[
        bool, typer.Option("--save", help="Add the failing input to the shared cases.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Search for an input that an entry fails, and shrink it.

    It also reports an entry that passes by luck, and how often.

    Example: golf hunt solutions/remind/you.py --seconds 30
    """
    if not 0 < seconds < math.inf:
        raise typer.BadParameter("give a number above 0", param_hint="--seconds")
    repository = open_repository(file)
    entry = repository.entry_at(file, puzzle)
    kept = None
    with open_judge(repository, options) as judge:
        hunted = hunt(judge, entry, seconds, stage)
        if not as_json:
            show_hunt(hunted)
        if save and hunted.found:
            with stage("Saving, and judging again", None):
                kept = keep(judge, repository.puzzle(entry.puzzle), [hunted.found])
        if as_json:
            print_json(_document(judge, hunted, kept))
        else:
            _show_ending(hunted, kept, save)
    if not hunted.result.passed:
        raise typer.Exit(1)


def _show_ending(hunted: Hunt, kept: Kept | None, save: bool) -> None:
    if kept:
        out.print()
        show_kept(kept)
    elif save:
        why = "no case can stop luck" if hunted.luck else "no new failing input was found"
        out.print()
        say(f"Nothing saved: {why}.")
    elif hunted.found and not hunted.failed_shared_case:
        out.print()
        caught = "Only a surprise case stops it" if hunted.judged.failure else "The judge passes it"
        say(f"{caught}. Add --save to make this a shared case.", "dim")


def _document(judge: Judge, hunted: Hunt, kept: Kept | None) -> dict[str, Any]:
    rows = rows_of(judge, [hunted.result], progress)
    facts = {
        "inputs": hunted.inputs,
        "seconds": round(hunted.seconds, 3),
        "rate": hunted.rate,
        "shrunk_from": hunted.shrunk_from,
        "luck": hunted.luck,
        **kept_object(kept),
    }
    return document(rows, judge.sandbox, judge.runtimes.versions) | {"hunt": facts}
