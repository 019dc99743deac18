"""`golf hunt` searches for an input that an entry fails."""

import math
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.text import Text

from harness.board.document import document
from harness.cli.console import (
    out,
    print_json,
    progress,
    progress_or_spinner,
    say,
    verdict_text,
)
from harness.cli.failure_view import failure_view
from harness.cli.options import JsonFlag, PuzzleFlag, judging, open_repository
from harness.cli.saving import save_and_rejudge, saved_object, show_saved
from harness.features.hunt.examine import Luck
from harness.features.hunt.hunt import Hunt, hunt
from harness.features.hunt.saving import SavedCases
from harness.features.rounds.ignoring import keep_out_of_git
from harness.features.score.placing import rows_of
from harness.judge.judge import Judge, Options
from harness.text import every_blank_shown, plural

_CAUSES = {
    "hash-seed": ("the hash seed", "hash seed"),
    "random": ("chance (random, the clock or id)", "identical run"),
    "order": ("the order of cases", "order"),
}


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
    keep_out_of_git(repository, entry.puzzle, file)
    saved = None
    with Judge(repository, options) as judge:
        hunted = hunt(judge, entry, seconds, progress_or_spinner)
        if not as_json:
            _show_hunt(hunted)
        if save and hunted.found:
            saved = save_and_rejudge(judge, entry.puzzle, [hunted.found])
        if as_json:
            print_json(_document(judge, hunted, saved))
        else:
            _show_ending(hunted, saved, save)
    if not hunted.result.passed:
        raise typer.Exit(1)


def _show_ending(hunted: Hunt, saved: SavedCases | None, save: bool) -> None:
    if saved:
        out.print()
        show_saved(saved)
    elif save:
        out.print()
        say(f"Nothing saved: {_why_nothing_to_save(hunted)}.")
    elif hunted.found and not hunted.failed_shared_case:
        out.print()
        caught = "Only a surprise case stops it"
        if hunted.judged.passed:
            caught = "The judge passes it"
        say(f"{caught}. Add --save to make this a shared case.", "dim")


def _why_nothing_to_save(hunted: Hunt) -> str:
    if hunted.result.verdict == "unjudged":
        return "the checker gave no opinion, so the entry may be right"
    if hunted.luck or hunted.failing_call:
        return "no one case shows this"
    return "no new failing input was found"


def _document(judge: Judge, hunted: Hunt, saved: SavedCases | None) -> dict[str, Any]:
    rows = rows_of(judge, [hunted.result], progress)
    facts = {
        "inputs": hunted.inputs,
        "seconds": round(hunted.seconds, 3),
        "rate": hunted.rate,
        "shrunk_from": hunted.shrunk_from,
        "luck": hunted.luck,
        "failing_call": hunted.failing_call,
        **saved_object(saved),
    }
    return document(rows, judge.sandbox, judge.runtimes.versions) | {"hunt": facts}


def _show_hunt(hunt: Hunt) -> None:
    result = hunt.result
    label = verdict_text(result.verdict)
    if hunt.luck and not hunt.failing_call:
        label = Text("lucky", "yellow")
    out.print(Text.assemble(label, f"  {every_blank_shown(result.entry.path)}"), soft_wrap=True)
    if hunt.inputs:
        tried = f"{plural(hunt.inputs, 'input')} in {hunt.seconds:.1f} s"
        if hunt.seconds >= 1:  # A shorter hunt is mostly its start.
            tried += f" ({hunt.rate:,} a second)"
        if result.passed and hunt.reshuffles:
            tried += f", and {plural(hunt.reshuffles, 'new hash seed')}"
        say(f"Tried {tried}.")
    elif hunt.reshuffles:
        say(f"Tried {plural(hunt.reshuffles, 'new hash seed')} in {hunt.seconds:.1f} s.")
    if hunt.failing_call:
        call = f"call {hunt.failing_call:,} in one process fails"
        say(f"Its function keeps state between calls: {call}.", "bold")
    if result.passed:
        say("Found no failure, and no sign of luck.")
    if hunt.luck:
        cause, unit = _CAUSES[hunt.luck.cause]
        say(f"Its verdict depends on {cause}.", "bold")
        say(f"{_odds(hunt.luck, unit)}. One unlucky run:")
    if hunt.found and hunt.shrunk_from and hunt.shrunk_from > len(hunt.found.input):
        sizes = f"{hunt.shrunk_from:,} to {plural(len(hunt.found.input), 'character')}"
        say(f"Shrank a failing input from {sizes}.")
    if result.failure:
        out.print()
        out.print(failure_view(result.failure))
    if hunt.failed_shared_case and not (hunt.luck or hunt.failing_call):
        out.print()
        sentence = f"It already fails the shared case '{hunt.failed_shared_case}'"
        if not hunt.found:
            sentence += ", though no generated input showed it"
        say(f"{sentence}.")


def _odds(luck: Luck, unit: str) -> str:
    share = f"{luck.passes} of {plural(luck.runs, unit)} ({luck.passes / luck.runs:.0%})"
    odds = f"On {plural(luck.cases, 'case')}, it passes {share}"
    if luck.passes == luck.runs:
        return f"{odds}, so a miss is rare"
    return odds
