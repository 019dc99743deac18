"""The steps that `pack` took, and the tips of `count`."""

from collections.abc import Sequence

from rich.table import Table
from rich.text import Text

from harness.cli.console import out, table
from harness.shorten.steps import Step
from harness.text import visible

_LONGEST, _MOST_LINES = 72, 4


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
    before, after = _lines(step.before), _lines(step.after) or ["(nothing)"]
    if len(before) == len(after) == 1 and len(before[0] + after[0]) < _LONGEST - 20:
        lines.add_row(Text.assemble((before[0], "red"), (" → ", "dim"), (after[0], "green")))
    elif before:
        for mark, style, code in ("- ", "red", before), ("+ ", "green", after):
            lines.add_row(Text("\n".join(mark + line for line in code), style))
    return lines


def _lines(code: str) -> list[str]:
    lines = [visible(line.replace("\t", " ")) for line in code.split("\n")] if code else []
    lines[_MOST_LINES:] = ["…"] * bool(lines[_MOST_LINES:])
    return [line if len(line) <= _LONGEST else f"{line[: _LONGEST - 1]}…" for line in lines]
