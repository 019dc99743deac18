"""This module draws the screen of `check --watch`."""

import os
import termios
import tty
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.styled import Styled
from rich.text import Text

from harness.board.document import document
from harness.board.ranking import Row
from harness.cli.console import err, out, print_json
from harness.cli.failure_view import FULL_ROOM, Room, failure_view
from harness.cli.output_view import SAMPLE_ROOM, sample_view, stderr_view
from harness.cli.verdict_view import (
    fact,
    headline,
    named,
    pass_facts,
    place_facts,
    size_of,
)
from harness.features.check.outlook import outlook_of
from harness.features.score.placing import row_among
from harness.features.watch.kept import by_score
from harness.features.watch.watch import Snapshot, Watch
from harness.judge.judge import Options
from harness.notices import listening
from harness.repository import Repository
from harness.text import clip, visible

_ROOMS = (
    FULL_ROOM,
    Room(input=8, answer=8, grid=12, errors=6),
    Room(input=4, answer=6, grid=8, errors=4),
    Room(input=2, answer=4, grid=5, errors=3),
    Room(input=1, answer=3, grid=3, errors=2),
    Room(input=0, answer=3, grid=3, errors=1),
)
"""A failure gets the first of these with which it fits the screen."""


def watch(
    repository: Repository,
    file: Path,
    puzzle: str | None,
    golfer: str | None,
    options: Options,
    inputs: list[str],
    as_json: bool,
) -> None:
    """Watch until Ctrl-C. With `as_json`, print the document of the last verdict then."""
    notices: set[str] = set()
    with listening(notices.add):
        session = Watch(repository, file, puzzle, options, inputs, golfer)
        _follow(session, Snapshot(repository), notices, named(file, puzzle), as_json)


def _follow(session: Watch, last: Snapshot, notices: set[str], name: str, as_json: bool) -> None:
    console = out
    if as_json:
        console = err
    try:
        with closing(session.snapshots()) as snapshots, _screen(console, notices) as show:
            size_shown = console.size
            for now in snapshots:
                if (now, console.size) != (last, size_shown):
                    last, size_shown = now, console.size
                    show(now)
    finally:
        _take_leave(session, last, name, console)
        if as_json:
            judge = session.judge
            print_json(document(_rows(last), judge.sandbox, judge.runtimes.versions))


def _take_leave(session: Watch, last: Snapshot, name: str, console: Console) -> None:
    """Print what should outlast the screen: the last verdict, and where the shortest is kept."""
    current = last.result
    if last.is_judging or last.problem:
        current = None
    if current and console.is_terminal:
        console.print(headline(current), soft_wrap=True)
    if last.shortest is None:
        return
    place = session.kept.path_of(last.shortest)
    lines = [f"The shortest passing version, {size_of(last.shortest)}, is kept in {place}"]
    if current is None or current.entry.source != last.shortest.source:
        lines.append(f"To put it back: golf check --restore {name}")
    for line in lines:
        err.print(visible(line), style="dim", soft_wrap=True)


@contextmanager
def _screen(console: Console, notices: set[str]) -> Iterator[Callable[[Snapshot], None]]:
    """Yield a function that redraws the screen in place or, in a pipe, prints each change."""
    if console.is_terminal and not console.is_dumb_terminal:
        live = Live(Text("Judging…", "dim"), console=console, screen=True, auto_refresh=False)
        with _keys_ignored(console), live:
            live.refresh()
            yield lambda now: live.update(frame(now, notices, console), refresh=True)
        return
    shown: tuple[object, ...] = ()
    was_judging = False

    def show(now: Snapshot) -> None:
        nonlocal shown, was_judging
        facts = list(_facts(now))
        if (now.result or now.problem) and shown != (now.result, facts):
            shown = now.result, facts
            console.print(*facts, sep="\n", soft_wrap=True)
            console.print(Group(*_details(now, FULL_ROOM), Text()))
        if now.is_judging and not was_judging:
            console.print("judging…")
        was_judging = now.is_judging

    yield show


@contextmanager
def _keys_ignored(console: Console) -> Iterator[None]:
    """Swallow keys meant for the editor, which would scroll the screen and reach the shell."""
    with ExitStack() as stack:
        with suppress(OSError, termios.error):
            terminal = console.file.fileno()
            if os.tcgetpgrp(terminal) == os.getpgrp():  # A background job would be stopped.
                usual, quiet = termios.tcgetattr(terminal), termios.tcgetattr(terminal)
                quiet[tty.LFLAG] &= ~termios.ECHO
                stack.callback(termios.tcsetattr, terminal, termios.TCSAFLUSH, usual)
                termios.tcsetattr(terminal, termios.TCSANOW, quiet)
        yield


def frame(now: Snapshot, notices: set[str], console: Console) -> RenderableType:
    """Lay out the screen, and shorten the parts of a failure until its difference is in view."""
    status, style = ("Watching for saves.", "dim"), ""
    if now.is_judging:  # What is on the screen is of the save before.
        status, style = ("Judging the last save…", "bold yellow"), "dim"
    top = [
        Text.assemble(status, (" Ctrl-C stops.", "dim")),
        *(Text(visible(notice), "yellow") for notice in sorted(notices)),
        Text(),
    ]
    facts = list(_facts(now))
    for room in _ROOMS:
        whole = Group(*top, Styled(Group(*facts, *_details(now, room)), style))
        if len(console.render_lines(whole, pad=False)) <= console.height:
            return whole
    # The screen will cut this off, so all gives way to the verdict, its cause and the difference.
    del facts[1:]
    if now.result and now.result.failure:
        facts.append(fact("why", (visible(clip(now.result.failure.message, 200)), "bold")))
    return Group(top[0], Styled(Group(*facts, *_details(now, _ROOMS[-1])), style))


def _facts(now: Snapshot) -> Iterator[Text]:
    result = now.result
    if now.problem:
        yield Text.assemble(("error: ", "bold red"), visible(now.problem))
    elif result:
        yield headline(result, now.earlier_score)
        if result.verdict not in ("invalid", "skipped"):
            outlook = outlook_of(now.repository, result, now.field, dict(now.rivals))
            yield from place_facts(result, outlook)
        if result.passed:
            yield from pass_facts(result, now.repository)
    if now.shortest is None:
        return
    if result and result.passed and result.score == now.shortest.score and not now.problem:
        yield fact("kept", size_of(now.shortest))
    else:
        yield fact("kept", size_of(now.shortest), ("; `check --restore` puts it back", "dim"))


def _details(now: Snapshot, room: Room) -> Iterator[RenderableType]:
    """Yield what a pass printed aside, the answers to `--input`, and the failure."""
    if now.result is None or now.problem:
        return
    if printed := stderr_view(now.result, room):
        yield printed
    sample_room = room
    if room == FULL_ROOM:
        sample_room = SAMPLE_ROOM
    for each in now.samples:
        yield Group("", sample_view(each, now.result.entry.path, sample_room))
    if now.result.failure:
        yield Group("", failure_view(now.result.failure, room=room))


def _rows(last: Snapshot) -> list[Row]:
    """Return the last result as a row. It has no rank while a rival ahead of it has no verdict."""
    if last.result is None:
        return []
    score = by_score(last.result.entry)
    ahead = [result for rival, result in last.rivals if by_score(rival) <= score]
    known = [result for result in ahead if result]
    if len(known) < len(ahead):
        return [Row(last.result)]
    return [row_among(last.repository, last.result, known)]
