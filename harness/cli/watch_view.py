"""The screen of `check --watch`."""

import os
import termios
import tty
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.segment import SegmentLines
from rich.styled import Styled
from rich.text import Text

from harness.board.document import document
from harness.board.ranking import Row
from harness.cli.console import err, out, print_json
from harness.cli.failure_view import failure_view
from harness.cli.verdict_view import fact, headline, named, place_facts, sample_view, size_of
from harness.features.score.placing import place_of
from harness.features.watch.watch import Snapshot, Watch
from harness.judge.judge import Options
from harness.notices import listening
from harness.repository import Repository
from harness.text import visible

# The status, the verdict and the facts, above a failure.
_TOP_LINES = 6


def watch(
    repository: Repository,
    file: Path,
    puzzle: str | None,
    options: Options,
    inputs: list[str],
    as_json: bool,
) -> None:
    """Until Ctrl-C. With `as_json`, the document of the last verdict is printed then."""
    notices: set[str] = set()
    with listening(notices.add):
        session = Watch(repository, file, puzzle, options, inputs)
        _follow(session, Snapshot(repository), notices, named(file, puzzle), as_json)


def _follow(session: Watch, last: Snapshot, notices: set[str], name: str, as_json: bool) -> None:
    console = err if as_json else out
    try:
        with closing(session.snapshots()) as snapshots, _screen(console, notices) as show:
            size_shown = console.size
            for now in snapshots:
                if (now, console.size) != (last, size_shown):
                    last, size_shown = now, console.size
                    show(now)
    finally:
        is_current = not (last.is_judging or last.problem)
        if last.result and is_current and console.is_terminal:
            console.print(headline(last.result), soft_wrap=True)
        if last.shortest:
            place = session.kept.path_of(last.shortest)
            lines = (
                f"The shortest passing version, {size_of(last.shortest)}, is kept in {place}",
                f"To put it back: golf check --restore {name}",
            )
            judged = last.result and last.result.entry.source
            is_in_place = is_current and judged == last.shortest.source
            for line in lines[: 1 if is_in_place else 2]:
                err.print(visible(line), style="dim", soft_wrap=True)
        if as_json:
            judge = session.judge
            print_json(document(_rows(last), judge.sandbox, judge.runtimes.versions))


@contextmanager
def _screen(console: Console, notices: set[str]) -> Iterator[Callable[[Snapshot], None]]:
    """One screen that is redrawn in place; in a pipe, a block for each change."""
    if console.is_terminal and not console.is_dumb_terminal:
        live = Live(Text("Judging…", "dim"), console=console, screen=True, auto_refresh=False)
        with _keys_ignored(console), live:
            live.refresh()
            yield lambda now: live.update(Group(*_frame(now, notices, console)), refresh=True)
        return
    shown: tuple[object, ...] = ()
    was_judging = False

    def show(now: Snapshot) -> None:
        nonlocal shown, was_judging
        facts = list(_facts(now))
        if (now.result or now.problem) and shown != (now.result, facts):
            shown = now.result, facts
            console.print(*facts, sep="\n", soft_wrap=True)
            console.print(Group(*_failure(now), Text()))
        if now.is_judging and not was_judging:
            console.print("judging…")
        was_judging = now.is_judging

    yield show


@contextmanager
def _keys_ignored(console: Console) -> Iterator[None]:
    """Keys meant for the editor would scroll the screen, and then reach the shell."""
    with ExitStack() as stack:
        with suppress(OSError, termios.error):
            terminal = console.file.fileno()
            if os.tcgetpgrp(terminal) == os.getpgrp():  # A background job would be stopped.
                usual, quiet = termios.tcgetattr(terminal), termios.tcgetattr(terminal)
                quiet[tty.LFLAG] &= ~termios.ECHO
                stack.callback(termios.tcsetattr, terminal, termios.TCSAFLUSH, usual)
                termios.tcsetattr(terminal, termios.TCSANOW, quiet)
        yield


def _frame(now: Snapshot, notices: set[str], console: Console) -> Iterator[RenderableType]:
    status = (
        ("Judging the last save…", "bold yellow")
        if now.is_judging
        else ("Watching for saves.", "dim")
    )
    yield Text.assemble(status, (" Ctrl-C stops.", "dim"))
    yield from (Text(visible(notice), "yellow") for notice in sorted(notices))
    yield Text()
    facts, failure = list(_facts(now)), console.render_lines(Group(*_failure(now)), pad=False)
    is_too_long = len(failure) > console.height - _TOP_LINES - len(notices)
    if now.result and now.result.failure and is_too_long:
        facts.append(fact("why", (visible(now.result.failure.message), "bold")))
    # While a new save is judged, what is on the screen is of the one before.
    body = Group(*facts, SegmentLines(failure, new_lines=True))
    yield Styled(body, "dim" if now.is_judging else "")


def _facts(now: Snapshot) -> Iterator[Text]:
    if now.problem:
        yield Text.assemble(("error: ", "bold red"), visible(now.problem))
    elif result := now.result:
        entry = result.entry
        yield headline(result, now.earlier_score)
        if result.verdict not in ("invalid", "skipped"):
            place = place_of(now.repository, entry, now.rivals, now.cache)
            yield from place_facts(result, place, now.repository.rules(entry.puzzle))
    if now.shortest:
        is_here = now.result and now.result.passed and now.result.entry.score == now.shortest.score
        advice = "" if is_here and not now.problem else "; `check --restore` puts it back"
        yield fact("kept", size_of(now.shortest), (advice, "dim"))


def _failure(now: Snapshot) -> Iterator[RenderableType]:
    if now.result and not now.problem:
        for each in now.samples:
            yield Group("", sample_view(each, now.result.entry.path))
    if now.result and now.result.failure and not now.problem:
        yield Text()
        yield failure_view(now.result.failure)


def _rows(last: Snapshot) -> list[Row]:
    if not last.result:
        return []
    place = place_of(last.repository, last.result.entry, last.rivals, last.cache)
    return [Row(last.result, place.rank if last.result.passed and not place.unjudged else None)]
