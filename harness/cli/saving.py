"""`hunt --save` and `verify --save` both add cases, and tell what that breaks."""

from collections.abc import Sequence
from typing import Any

from rich.text import Text

from harness.cli.console import out, progress_or_spinner, say, verdict_text
from harness.features.hunt.saving import SavedCases, save_cases
from harness.judge.judge import Judge
from harness.puzzle.kinds import Case
from harness.text import every_blank_shown, plural


def save_and_rejudge(judge: Judge, puzzle: str, cases: Sequence[Case]) -> SavedCases:
    with progress_or_spinner("Saving, and judging again", None):
        return save_cases(judge, judge.repository.puzzle(puzzle), cases)


def show_saved(saved: SavedCases) -> None:
    if saved.file is None:
        say("Nothing saved: a shared case already has this input.")
        return
    effect = "That breaks no standing entry."
    if saved.broken:
        effect = f"That breaks {plural(len(saved.broken), 'standing entry')}:"
    say(f"Saved in {saved.file}. {effect}", "bold")
    for result in saved.broken:
        path = f"  {every_blank_shown(result.entry.path)}"
        out.print(Text.assemble("    ", verdict_text(result.verdict), path), soft_wrap=True)


def saved_object(saved: SavedCases | None) -> dict[str, Any]:
    if saved is None or saved.file is None:
        return {"saved": None, "breaks": []}
    return {
        "saved": saved.file.as_posix(),
        "breaks": [result.entry.path for result in saved.broken],
    }
