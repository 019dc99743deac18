"""Showing what `verify` found, as text and as JSON."""

import json
from collections.abc import Sequence
from typing import Any

from rich.padding import Padding
from rich.text import Text

from harness.cli.console import out, table
from harness.cli.failure_view import excerpt, labelled
from harness.cli.hunt_view import kept_object, say
from harness.hunt.keep import Kept
from harness.judge.verdicts import as_text
from harness.puzzle.cases import Case
from harness.text import plural, visible
from harness.verify.strength import Strength, Survivor
from harness.verify.verify import Report

_STYLES = {"ok": "green", "fault": "bold red", "skipped": "yellow"}
_MOST_DETAILS = 10
_MOST_SURVIVORS = 3
_CONTEXT = 20


def show_report(report: Report) -> None:
    grid = table("", "", "")
    grid.show_header = False
    for check in report.checks:
        lines = [Text(visible(check.summary))]
        lines += (Text(visible(detail), "dim") for detail in check.details[:_MOST_DETAILS])
        if more := len(check.details[_MOST_DETAILS:]):
            lines.append(Text(f"… and {more:,} more", "dim"))
        grid.add_row(Text(check.status, _STYLES[check.status]), check.name, Text("\n").join(lines))
    out.print(Text(visible(report.puzzle), "bold"), grid)
    if report.strength:
        _show_holes(report.strength)
        _show_savings(report.strength.savings)


def report_object(report: Report, kept: Kept | None) -> dict[str, Any]:
    strength = report.strength or Strength()
    return {
        "puzzle": report.puzzle,
        "sound": report.is_sound,
        "checks": report.checks,
        "deletions": strength.deletions,
        "holes": [
            _survivor_object(hole) | {"case": _case_object(hole.case), "failure": hole.failure}
            for hole in strength.holes
            if hole.case
        ],
        "savings": list(map(_survivor_object, strength.savings)),
        **kept_object(kept),
    }


def _show_holes(strength: Strength) -> None:
    for case in strength.closing_cases:
        out.print()
        say("The shared cases accept these, but the reference refutes them:", "bold")
        _show_survivors([hole for hole in strength.holes if hole.case == case])
        say("This case would stop them:")
        labels = ("args", "returns") if case.is_call else ("input", "output")
        for label, text in zip(labels, (case.input, case.output), strict=True):
            out.print(Padding(labelled(f"{label:7}", excerpt(text)), (0, 0, 0, 4), expand=False))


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
    """Its place, and the deleted text between brackets in what stands around it."""
    deletion, text = survivor.deletion, survivor.entry.source.decode(errors="surrogateescape")
    start, end = deletion.start, deletion.start + len(deletion.text)
    place = f"{survivor.entry.path}:{deletion.line}:{deletion.column}"
    say(f"  {place}  {plural(survivor.saving, 'byte')} shorter")
    shown = Text.assemble(
        "      ",
        (visible(text[max(0, start - _CONTEXT) : start]), "dim"),
        (f"⟦{visible(deletion.text)}⟧", "bold red"),
        (visible(text[end : end + _CONTEXT]), "dim"),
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


def _case_object(case: Case) -> dict[str, Any]:
    """As a `.json` case file holds it."""
    if case.is_call:
        return {"args": json.loads(case.input), "returns": json.loads(case.output)}
    return {"input": _written(case.input), "output": _written(case.output)}


def _written(text: str) -> str | list[str]:
    return text.split("\n") if text.endswith("\n") else text
