"""`golf verify` checks puzzles, and finds the holes in their cases."""

from collections.abc import Sequence
from typing import Annotated, Any

import typer
from rich.padding import Padding
from rich.text import Text

from harness.board.document import FORMAT
from harness.cli.console import out, print_json, progress_or_spinner, say, table
from harness.cli.failure_view import excerpt, labelled
from harness.cli.options import JsonFlag, PuzzleNames, judging, open_repository
from harness.cli.saving import save_and_rejudge, saved_object, show_saved
from harness.cli.verdict_view import amount
from harness.features.hunt.saving import SavedCases
from harness.features.verify.strength import Strength, Survivor
from harness.features.verify.verify import Findings, verify
from harness.judge.explain import as_text
from harness.judge.judge import Judge, Options
from harness.notices import log
from harness.text import every_blank_shown, visible

_STYLES = {"ok": "green", "fault": "bold red", "skipped": "yellow"}
_MOST_DETAILS = 10
_MOST_SURVIVORS = 3
_CONTEXT = 20


@judging
def command(
    options: Options,
    names: PuzzleNames = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="Leave out the search for holes in the cases.")
    ] = False,
    save: Annotated[
        bool, typer.Option("--save", help="Add the cases that close the holes.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Check puzzles, and find the holes in their cases.

    A hole is a shortened entry that the shared cases accept, but the reference refutes.

    Example: golf verify remind
    """
    if quick and save:
        raise typer.BadParameter("--quick looks for no holes to close", param_hint="--save")
    repository = open_repository()
    names = sorted(set(names or repository.puzzle_names))
    for name in names:
        if not repository.has_puzzle(name):
            repository.puzzle(name)  # A mistyped name is refused before any work is done.
    if not names:
        log.warning("There is no puzzle in cases/ yet; `golf new NAME` starts one.")
    done: list[tuple[Findings, SavedCases | None]] = []
    with Judge(repository, options) as judge:
        for name in names:
            findings, saved = verify(judge, name, quick, progress_or_spinner), None
            if save and findings.strength and findings.strength.holes:
                saved = save_and_rejudge(judge, name, findings.strength.closing_cases)
            if not as_json:
                _show(findings, saved, is_first=not done)
            done.append((findings, saved))
    if as_json:
        facts = {"format": FORMAT, "sandbox": judge.sandbox, "runtimes": judge.runtimes.versions}
        print_json(facts | {"puzzles": [_as_json(*pair) for pair in done]})
    for findings, _ in done:
        if findings.error:
            raise findings.error
    if not all(findings.is_sound for findings, _ in done):
        raise typer.Exit(1)


def _show(findings: Findings, saved: SavedCases | None, is_first: bool) -> None:
    if not is_first:
        out.print()
    _show_checks(findings)
    if findings.strength and findings.strength.holes:
        out.print()
        if saved:
            show_saved(saved)
        else:
            say("Add --save to close the holes.", "dim")


def _show_checks(findings: Findings) -> None:
    grid = table("", "", "")
    for check in findings.checks:
        lines = [Text(visible(check.summary))]
        lines += (Text(visible(detail), "dim") for detail in check.details[:_MOST_DETAILS])
        if more := len(check.details[_MOST_DETAILS:]):
            lines.append(Text(f"… and {more:,} more", "dim"))
        grid.add_row(Text(check.status, _STYLES[check.status]), check.name, Text("\n").join(lines))
    out.print(Text(visible(findings.puzzle), "bold"), grid)
    if findings.strength:
        _show_holes(findings.strength)
        _show_savings(findings.strength.savings)


def _as_json(findings: Findings, saved: SavedCases | None) -> dict[str, Any]:
    strength = findings.strength or Strength()
    return {
        "puzzle": findings.puzzle,
        "sound": findings.is_sound,
        "checks": findings.checks,
        "deletions": strength.deletions,
        "holes": [
            _survivor_object(hole)
            | {"case": hole.case.kind.as_written(hole.case), "failure": hole.failure}
            for hole in strength.holes
            if hole.case
        ],
        "savings": list(map(_survivor_object, strength.savings)),
        **saved_object(saved),
    }


def _show_holes(strength: Strength) -> None:
    for case in strength.closing_cases:
        out.print()
        say("The shared cases accept these, but a generated one refutes them:", "bold")
        _show_survivors([hole for hole in strength.holes if hole.case == case])
        say("This case would stop them:")
        labels = case.kind.name, case.kind.answer_key
        for label, text in zip(labels, (case.input, case.output), strict=True):
            if text is not None:
                shown = labelled(f"{label:7}", excerpt(text))
                out.print(Padding(shown, (0, 0, 0, 4), expand=False))


def _show_savings(savings: Sequence[Survivor]) -> None:
    if not savings:
        return
    out.print()
    say("No generated input refutes these, so they may be bytes to save:", "bold")
    for path in dict.fromkeys(each.entry.path for each in savings):
        _show_survivors([each for each in savings if each.entry.path == path])


def _show_survivors(survivors: Sequence[Survivor]) -> None:
    for each in sorted(survivors, key=lambda each: -each.saving)[:_MOST_SURVIVORS]:
        _show_survivor(each)
    if more := len(survivors[_MOST_SURVIVORS:]):
        say(f"  … and {more:,} more; --json lists them all", "dim")


def _show_survivor(survivor: Survivor) -> None:
    """Print a survivor's place, and the deleted text in brackets amid what stands around it."""
    deletion, text = survivor.deletion, survivor.entry.source.decode(errors="surrogateescape")
    start, end = deletion.start, deletion.start + len(deletion.text)
    place = f"{survivor.entry.path}:{deletion.line}:{deletion.column}"
    say(f"  {place}  {amount(survivor.saving, survivor.entry)} shorter")
    shown = Text.assemble(
        "      ",
        (every_blank_shown(text[max(0, start - _CONTEXT) : start]), "dim"),
        (f"⟦{every_blank_shown(deletion.text)}⟧", "bold red"),
        (every_blank_shown(text[end : end + _CONTEXT]), "dim"),
    )
    out.print(shown, soft_wrap=True)


def _survivor_object(survivor: Survivor) -> dict[str, Any]:
    deletion = survivor.deletion
    return {
        "path": survivor.entry.path,
        "line": deletion.line,
        "column": deletion.column,
        "deleted": as_text(deletion.text.encode(errors="surrogateescape")),
        "source": as_text(deletion.source),
        "saving": survivor.saving,
    }
