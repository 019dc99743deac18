"""This module measures what a long git history costs."""

import json
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from bench.measure import Baseline, Measure, Row, golf, printed_by, run, timing, warmed
from harness.board.history import history_of
from harness.board.timeline import Timeline, Version
from harness.entry.entry import Entry, with_content
from harness.features.score.timeline import read_timeline
from harness.git import git
from harness.judge.result import Judgement, Result
from harness.puzzle.rules import Rules
from harness.repository import Repository

COMMITS, PUZZLES, GOLFERS = 5000, 50, 20


def rows(workspace: Path) -> Iterator[Row]:
    long, short = _repository(workspace / "long", COMMITS), _repository(workspace / "short", 10)
    plain = shutil.copytree(long, workspace / "plain", ignore=shutil.ignore_patterns(".git"))
    size = f"{COMMITS:,} commits and {PUZZLES * GOLFERS:,} entries"

    def own(call: str) -> Measure:
        """Measure by the checkout's own copy of this module, which knows its inner names."""
        code = f"from bench import history; from pathlib import Path; print(history.{call})"
        return lambda: printed_by(code, workspace)

    def scoring(root: Path) -> Measure:
        return warmed(timing(golf(root, "score"), workspace))

    few = Baseline("the same at 10 commits", lambda: _git_processes(short, workspace), 1)
    work = f"git processes of `score` at {size}"
    yield Row(work, lambda: _git_processes(long, workspace), [few], unit="count")

    log = ["git", "-C", str(long), "log", "--first-parent", "--patch", "--", "solutions"]
    patches = Baseline("`git log --patch`", timing(log, workspace))
    reading = own(f"_reading(Path({str(long)!r}))")
    yield Row(f"reading the history of {size}", reading, [patches], rounds=5)

    without_git = Baseline("the same without git", scoring(plain))
    yield Row(f"`score` of {size}, nothing changed", scoring(long), [without_git], rounds=5)

    fewer = Baseline("among 500", own("_copies(500)"), 15)
    yield Row("finding the copies among 5,000 entries", own("_copies(5000)"), [fewer], rounds=3)


def _copies(golfers: int) -> float:
    """Time one puzzle, on which every second golfer copies the one before."""
    versions = []
    for n in range(golfers):
        named = Entry(f"solutions/p/g{n}.py", "p", f"g{n}", "python")
        source = f"lambda s{n}:[c*{n // 2}for c in s{n}[::-1]if c>' ']"
        versions.append(Version(n, named.path, with_content(named, source.encode(), Rules())))
    started = time.perf_counter()
    [history] = history_of(Timeline([], {"p": versions}, []), []).values()
    seconds = time.perf_counter() - started
    assert sum(bool(past.copy_of) for past in history.pasts.values()) == golfers // 2
    return seconds


def _repository(root: Path, commits: int) -> Path:
    """Write a history in which each commit makes one entry a byte shorter.

    No two files are alike, so each is read and counted. But a puzzle's golfers differ only in
    their final line ends, so that warming the cache has few sources to judge.
    """
    for puzzle in range(PUZZLES):
        folder = root / "cases" / f"p{puzzle}"
        folder.mkdir(parents=True)
        (folder / "cases.json").write_text(json.dumps([{"input": "ab", "output": "ba"}]))
    stream = []
    for number in range(commits):
        turn, entry = divmod(number, PUZZLES * GOLFERS)
        golfer, puzzle = divmod(entry, PUZZLES)
        source = f"lambda s:s[::-1]#{puzzle:02}{'-' * (40 - turn)}" + "\n" * golfer
        stream.append(
            f"commit refs/heads/main\ncommitter you <you@example.invalid> {number} +0000\ndata 0\n"
            f"M 100644 inline solutions/p{puzzle}/g{golfer}.py\ndata {len(source)}\n{source}\n"
        )
    git(root, "init", "--quiet", "--initial-branch=main")
    git(root, "fast-import", "--quiet", stdin="".join(stream).encode())
    git(root, "reset", "--quiet", "--hard")
    return root


def _git_processes(root: Path, workspace: Path) -> int:
    trace = workspace.absolute() / f"{root.name}.trace"
    trace.write_text("")
    run(["env", f"GIT_TRACE={trace}", *golf(root, "score")], workspace)
    return trace.read_text().count("trace: built-in: git")


def _reading(root: Path) -> float:
    """Time all but the verdicts: git, counting versions, ties, earlier scores, records, copies."""
    repository = Repository(root)
    entries = repository.entries()
    started = time.perf_counter()
    timeline = read_timeline(repository, entries)
    results = (Result(entry, Judgement("pass")) for entry in [*entries, *timeline.earlier])
    history_of(timeline, results)
    return time.perf_counter() - started
