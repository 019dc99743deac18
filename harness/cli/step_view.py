"""This module draws the steps that `pack` took, and the tips of `count`."""

from collections.abc import Sequence

from rich.table import Table
from rich.text import Text

from harness.cli.console import out, table
from harness.shorten.steps import Step
from harness.shorten.tips import Tip
from harness.text import clip, every_blank_shown

_LONGEST_LINE = 72
_LONGEST_SIDE_BY_SIDE = 52
_MOST_LINES = 4


def show_steps(title: str, steps: Sequence[Step]) -> None:
    grid = table(">saves", "how", "step", title=title)
    for step in steps:
        trust = Text("proven", "green") if step.proven else Text("judged", "yellow")
        grid.add_row(str(step.saving), trust, _described(step))
    out.print("", grid)


def _described(step: Step) -> Table:
    rows = Table.grid()
    rows.add_column(overflow="fold")
    heading = Text.assemble((step.name, "bold"))
    if isinstance(step, Tip) and step.line:
        heading.append(f", line {step.line}")
    rows.add_row(heading.append(f": {step.why}"))
    before, after = _lines(step.before), _lines(step.after or "(nothing)")
    if not step.before and not step.after:
        return rows
    if len(before) == len(after) == 1 and len(before[0] + after[0]) < _LONGEST_SIDE_BY_SIDE:
        rows.add_row(Text.assemble((before[0], "red"), (" → ", "dim"), (after[0], "green")))
    else:
        rows.add_row(Text("\n".join(f"- {line}" for line in before), "red"))
        rows.add_row(Text("\n".join(f"+ {line}" for line in after), "green"))
    return rows


def _lines(code: str) -> list[str]:
    lines = code.replace("\t", " ").split("\n")
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = ["…"]
    return [clip(every_blank_shown(line), _LONGEST_LINE) for line in lines]
