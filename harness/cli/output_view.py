"""This module shows what an entry printed: its standard error, and its answers to `--input`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.console import Group, RenderableType
from rich.text import Text

from harness.cli.failure_view import FULL_ROOM, Room, failure_view, printed_view
from harness.cli.verdict_view import headline
from harness.judge.result import Result
from harness.text import clip, visible

if TYPE_CHECKING:  # Importing it would load all that runs an entry.
    from harness.features.check.sample import Sample

SAMPLE_ROOM = Room(answer=200)


def stderr_view(result: Result, room: Room = FULL_ROOM) -> RenderableType | None:
    """Show the end of what a passing entry wrote to standard error, if it wrote anything."""
    judgement = result.judgement
    if not judgement.stderr.strip():
        return None
    lines = judgement.stderr.strip("\n").split("\n")[-room.errors :]
    if judgement.stderr_case is not None:
        lines.insert(0, f"(in case {clip(judgement.stderr_case)})")
    return printed_view("stderr", lines)


def sample_views(result: Result, samples: Sequence["Sample"]) -> list[RenderableType]:
    """Show each of an entry's answers, or why it could give none."""
    if result.failure and not samples:
        return [Group(headline(result), failure_view(result.failure))]
    return [sample_view(each, result.entry.path) for each in samples]


def sample_view(sample: "Sample", path: str, room: Room = SAMPLE_ROOM) -> RenderableType:
    body = failure_view(sample.shown, (sample.answered_by, "entry"), room)
    return Group(Text.assemble(_sample_verdict(sample), "  ", visible(path)), body)


def _sample_verdict(sample: "Sample") -> tuple[str, str]:
    if sample.matches is None:
        return "ran", "bold"
    if sample.matches and sample.shown.compare:
        return "same", "bold green"
    if sample.matches:
        return "right", "bold green"
    if sample.shown.expected is None:
        return "fails", "bold red"
    return "differs", "bold red"
