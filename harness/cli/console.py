"""Results go to standard output. Notices and progress go to standard error."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import msgspec
from rich.console import Console, JustifyMethod
from rich.text import Text

from harness.judge.result import Verdict
from harness.pages.workflow_log import disarmed
from harness.text import RUNNER_COMMAND, clip, visible

if TYPE_CHECKING:  # It is slow to import, and the commands that are run most do without it.
    from rich.table import Table

_PIPED_WIDTH = 200
_RUSH_SECONDS = 0.1
_MOST_TITLE = 200
_MOST_NOTICE = 4000
_VERDICT_STYLES = {"pass": "green", "skipped": "yellow", "sealed": "yellow", "unjudged": "yellow"}


class _Disarming:
    """This stands for `sys.stdout` or `sys.stderr`, and passes on no command for a workflow."""

    def __init__(self, stream: str) -> None:
        self._stream = stream

    def write(self, text: str) -> None:
        getattr(sys, self._stream).write(disarmed(text))

    def __getattr__(self, name: str) -> Any:
        return getattr(getattr(sys, self._stream), name)


def _console(stream: str) -> Console:
    settings: dict[str, Any] = {}
    is_piped = not getattr(sys, stream).isatty()
    if is_piped:
        settings["width"] = _PIPED_WIDTH
    if is_piped or os.environ.get("GITHUB_ACTIONS"):
        settings["file"] = _Disarming(stream)
    if os.environ.get("NO_COLOR"):
        settings["force_terminal"] = False
    # Entries are full of `[…]` and `:…:`, which must never be taken for markup.
    return Console(
        stderr=stream == "stderr", markup=False, emoji=False, highlight=False, **settings
    )


out = _console("stdout")
err = _console("stderr")


def say(sentence: str, style: str = "") -> None:
    """Print one indented line, under a heading."""
    out.print(Text(f"  {visible(sentence)}", style), soft_wrap=True)


def notify(message: str) -> None:
    err.print(Text.assemble(("note: ", "yellow"), _notice(message)), soft_wrap=True)


def show_error(message: str) -> None:
    err.print(Text.assemble(("error: ", "bold red"), _notice(message)), soft_wrap=True)


def _notice(message: str) -> str:
    """Cut out the middle of a huge message, whose start names a file and whose end the cause."""
    if len(message) > _MOST_NOTICE:
        message = f"{message[: _MOST_NOTICE // 2]}…{message[-_MOST_NOTICE // 2 :]}"
    return visible(message)


def print_json(value: object) -> None:
    """Print only ASCII, so that nothing an entry printed can act on a terminal or a workflow."""
    import json

    text = json.dumps(msgspec.to_builtins(value), indent=1)
    # A `#` can only be within a string, where the escape means the same.
    sys.stdout.write(text.replace(RUNNER_COMMAND, r"##\u005b") + "\n")
    sys.stdout.flush()


def verdict_text(verdict: Verdict) -> Text:
    return Text(verdict, _VERDICT_STYLES.get(verdict, "red"))


def table(*columns: str, title: str | None = None) -> "Table":
    """Start a table in the house style. A heading that starts with `>` is aligned right."""
    from rich.table import Table

    made = Table(box=None, header_style="dim", padding=(0, 0, 0, 2), title_justify="left")
    made.show_header = any(columns)
    if title:
        made.title = Text(visible(clip(title, _MOST_TITLE)), "bold")
    for column in columns:
        justify: JustifyMethod = "left"
        if column.startswith(">"):
            justify = "right"
        made.add_column(column.removeprefix(">"), justify=justify, overflow="fold")
    return made


@contextmanager
def progress(label: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Show a bar that is gone when the work is done, and yield the function that advances it."""
    if not err.is_terminal:
        yield lambda steps: None
        return
    from rich import progress as bars

    counts: list[bars.ProgressColumn | str] = ["{task.completed}"]
    if total is not None:
        counts = [bars.MofNCompleteColumn(), bars.TimeRemainingColumn(compact=True), "left"]
    with bars.Progress(
        bars.TextColumn(visible(label), markup=False),
        bars.BarColumn(),
        *counts,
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
    """Show a bar for work of a known size, and a spinner for the rest."""
    if total is None and err.is_terminal:
        with err.status(Text(visible(label))):
            yield lambda steps: None
    else:
        with progress(label, total) as advance:
            yield advance
