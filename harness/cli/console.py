"""Results on standard output; notices and progress on standard error."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import msgspec
from rich.console import Console, JustifyMethod
from rich.table import Table
from rich.text import Text

from harness.judge.result import Verdict
from harness.text import for_a_log, visible

_PIPED_WIDTH = 200
_RUSH_SECONDS = 0.1


def _console(stderr: bool) -> Console:
    is_plain = bool(os.environ.get("NO_COLOR"))
    is_piped = not (sys.stderr if stderr else sys.stdout).isatty()
    return Console(
        stderr=stderr,
        # Entries are full of `[…]` and `:…:`, which must never be taken for markup.
        markup=False,
        emoji=False,
        highlight=False,
        force_terminal=False if is_plain else None,
        width=_PIPED_WIDTH if is_piped else None,
    )


out = _console(stderr=False)
err = _console(stderr=True)


def say(sentence: str, style: str = "") -> None:
    """One indented line, under a heading."""
    out.print(Text(f"  {visible(sentence)}", style), soft_wrap=True)


def notify(message: str) -> None:
    err.print(Text.assemble(("note: ", "yellow"), for_a_log(message)), soft_wrap=True)


def show_error(message: str) -> None:
    err.print(Text.assemble(("error: ", "bold red"), for_a_log(message)), soft_wrap=True)


def print_json(value: object) -> None:
    """Only ASCII, so that nothing an entry printed can act on a terminal."""
    import json

    sys.stdout.write(json.dumps(msgspec.to_builtins(value), indent=1) + "\n")
    sys.stdout.flush()


def verdict_text(verdict: Verdict) -> Text:
    return Text(
        verdict, {"pass": "green", "skipped": "yellow", "sealed": "yellow"}.get(verdict, "red")
    )


def table(*columns: str, title: str | None = None) -> Table:
    """A table in the house style. A heading that starts with `>` is aligned right."""
    made = Table(box=None, header_style="dim", padding=(0, 0, 0, 2), title_justify="left")
    made.show_header = any(columns)
    made.title = title and Text(visible(title), "bold")
    for column in columns:
        justify: JustifyMethod = "right" if column.startswith(">") else "left"
        made.add_column(column.removeprefix(">"), justify=justify, overflow="fold")
    return made


@contextmanager
def progress(label: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """A bar that is gone when the work is done. It yields the function that advances it."""
    if not err.is_terminal:
        yield lambda steps: None
        return
    from rich import progress as bars

    left = bars.MofNCompleteColumn(), bars.TimeRemainingColumn(compact=True), "left"
    columns = bars.BarColumn(), *(("{task.completed}",) if total is None else left)
    with bars.Progress(
        bars.TextColumn(visible(label), markup=False),
        *columns,
        console=err,
        transient=True,
        redirect_stdout=False,
        refresh_per_second=5,
        speed_estimate_period=600,
    ) as bar:
        task = bar.add_task("", total=total)
        last_step = time.monotonic()

        def advance(steps: float) -> None:
            nonlocal last_step
            # The rush of cached results that opens a resumed run says nothing of the time left.
            if time.monotonic() - last_step < _RUSH_SECONDS:
                bar.tasks[0].completed += steps
                last_step = time.monotonic()
            else:
                bar.advance(task, steps)

        yield advance


@contextmanager
def progress_or_spinner(label: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """A bar for work of a known size, and a spinner for the rest."""
    if total is None and err.is_terminal:
        with err.status(Text(visible(label))):
            yield lambda steps: None
    else:
        with progress(label, total) as advance:
            yield advance
