"""`--save`, for `hunt` and `verify`: adding cases to a puzzle, and telling what that breaks."""

from collections.abc import Sequence
from typing import Any

from rich.text import Text

from harness.cli.console import out, progress_or_spinner, say, verdict_text
from harness.features.hunt.saving import Saved, save_cases
from harness.judge.judge import Judge
from harness.puzzle.kinds import Case
from harness.text import plural, visible


def save_and_rejudge(judge: Judge, puzzle: str, cases: Sequence[Case]) -> Saved:
    with progress_or_spinner("Saving, and judging again", None):
        return save_cases(judge, judge.repository.puzzle(puzzle), cases)


def show_saved(saved: Saved) -> None:
    if saved.file is None:
        say("Nothing saved: a shared case already has this input.")
        return
    count = plural(len(saved.broken), "standing entry")
    effect = f"That breaks {count}:" if saved.broken else "That breaks no standing entry."
    say(f"Saved in {saved.file}. {effect}", "bold")
    for result in saved.broken:
        path = f"  {visible(result.entry.path)}"
        out.print(Text.assemble("    ", verdict_text(result.verdict), path), soft_wrap=True)


def saved_object(saved: Saved | None) -> dict[str, Any]:
    return {
        "saved": saved.file.as_posix() if saved and saved.file else None,
        "breaks": [result.entry.path for result in saved.broken] if saved else [],
    }
