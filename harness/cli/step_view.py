"""The steps that `pack` took, and the tips of `count`."""

from collections.abc import Sequence

from rich.table import Table
from rich.text import Text

from harness.cli.console import out, table
from harness.shorten.steps import Step
from harness.text import visible

_LONGEST = 72


def show_steps(title: str, steps: Sequence[Step], most: int | None = None) -> None:
    grid = table(">saves", "how", "step", title=title)
    for step in steps[:most]:
        trust = Text("proven", "green") if step.proven else Text("judged", "yellow")
        grid.add_row(str(step.saving), trust, _described(step))
    out.print("", grid)
    if most and steps[most:]:
        out.print(f"  … and {len(steps) - most:,} more; --json lists them all.", style="dim")


def _described(step: Step) -> Table:
    lines = Table.grid()
    lines.add_column(overflow="fold")
    place = f", line {line}" if (line := getattr(step, "line", None)) else ""
    lines.add_row(Text.assemble((step.name, "bold"), f"{place}: {step.why}"))
    before, after = _code(step.before), _code(step.after) or "(nothing)"
    if step.before or step.after:
        gap = " " if len(before + after) < _LONGEST - 20 else "\n"
        lines.add_row(Text.assemble((before, "red"), (f"{gap}→ ", "dim"), (after, "green")))
    return lines


def _code(text: str) -> str:
    shown = visible(text.replace("\n", "↵").replace("\t", "→"))
    return shown if len(shown) <= _LONGEST else f"{shown[: _LONGEST - 1]}…"
