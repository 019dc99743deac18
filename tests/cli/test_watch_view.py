"""A watch shows the difference on a small screen."""

import io
import json

import pytest
from rich.console import Console

from harness.cli import failure_view
from harness.cli.watch_view import frame
from harness.features.watch.watch import Snapshot
from harness.judge.result import Failure, Judgement, Result
from harness.repository import Repository

LINES = "".join(f"line {n} " * 50 + "\n" for n in range(40))
GRID = [[0] * 30] * 30
FAILURES = {
    "long lines": ("input", LINES, LINES, LINES.replace("line 33", "lime 33")),
    "grids": ("args", *map(json.dumps, [[GRID], GRID, [*GRID[:28], [7] * 30, GRID[0]]])),
}


@pytest.mark.parametrize("crashed", [False, True])
@pytest.mark.parametrize(("kind", "given", "expected", "actual"), FAILURES.values(), ids=FAILURES)
def test_the_difference_is_in_view_at_80_by_24(
    repo, monkeypatch, kind, given, expected, actual, crashed
):
    repo.puzzle(rules="par.python = 1")
    repository = Repository(repo.root)
    entry = repository.entry_at(repo.write("solutions/reverse/you.py", "0"))
    failure = Failure(
        case="big", kind=kind, input=given, expected=expected, actual=actual, crashed=crashed,
        stderr="noise\n" * 50, message="the cause", reason="",
    )  # fmt: skip
    now = Snapshot(repository, result=Result(entry, Judgement("wrong", "program", failure)))
    console = Console(file=io.StringIO(), width=80, height=24)
    monkeypatch.setattr(failure_view, "out", console)

    console.print(frame(now, {"A notice."}, console))

    screen = "\n".join(console.file.getvalue().split("\n")[:24])
    assert "wrong" in screen
    assert "the cause" in screen
    assert "lime" in screen or "7777" in screen
