"""What a long git history costs."""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from bench.measure import Finding, at_most, environment, golf, run, side_by_side
from harness.board.history import history_of
from harness.board.timeline import Timeline, Version, read_timeline
from harness.entry.entry import Entry, with_content
from harness.git import git
from harness.judge.result import Judgement, Result
from harness.puzzle.rules import Rules
from harness.repository import Repository

COMMITS, PUZZLES, GOLFERS = 5000, 50, 20
_SIZE = f"{COMMITS:,} commits and {PUZZLES * GOLFERS:,} entries"


def findings(workspace: Path) -> Iterator[Finding]:
    long, short = _repository(workspace / "long", COMMITS), _repository(workspace / "short", 10)
    plain = shutil.copytree(long, workspace / "plain", ignore=shutil.ignore_patterns(".git"))
    many, few = _git_processes(long, workspace), _git_processes(short, workspace)
    yield Finding(
        f"git processes of `score` at {_SIZE}",
        "the same at 10 commits",
        f"{many} against {few}",
        "no more",
        many <= few,
    )
    log = ["git", "-C", str(long), "log", "--first-parent", "--patch", "--", "solutions"]
    ours, theirs = side_by_side(
        lambda: _reading(long), lambda: run(log, workspace).seconds, rounds=5
    )
    yield _unbounded(f"reading the history of {_SIZE}", "`git log --patch`", ours, theirs)
    ours, theirs = side_by_side(
        lambda: run(golf(long, "score"), workspace).seconds,
        lambda: run(golf(plain, "score"), workspace).seconds,
        rounds=5,
    )
    yield _unbounded(f"`score` of {_SIZE}, nothing changed", "the same without git", ours, theirs)
    ours, theirs = side_by_side(lambda: _copies(5000), lambda: _copies(500), rounds=3)
    yield at_most("finding the copies among 5,000 entries", "among 500", ours, theirs, 15)


def _copies(golfers: int) -> float:
    """One puzzle, on which every second golfer copies the one before."""
    versions = []
    for n in range(golfers):
        named = Entry(f"solutions/p/g{n}.py", "p", f"g{n}", "python")
        source = f"lambda s{n}:[c*{n // 2}for c in s{n}[::-1]if c>' ']"
        versions.append(Version(n, named.path, with_content(named, source.encode(), Rules())))
    started = time.perf_counter()
    [history] = history_of(Timeline([], {"p": versions}, []), [], cache=None).values()
    seconds = time.perf_counter() - started
    assert sum(bool(past.copy_of) for past in history.pasts.values()) == golfers // 2
    return seconds


def _unbounded(doing: str, against: str, ours: float, theirs: float) -> Finding:
    return Finding(doing, against, at_most(doing, against, ours, theirs, 1).measured)


def _repository(root: Path, commits: int) -> Path:
    """Each commit makes one entry a byte shorter.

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
    traced = environment(workspace) | {"GIT_TRACE": os.fspath(trace)}
    subprocess.run(golf(root, "score"), env=traced, capture_output=True, check=True)
    return trace.read_text().count("trace: built-in: git")


def _reading(root: Path) -> float:
    """All but the verdicts: git, counting each version, ties, earlier scores, records, copies."""
    repository = Repository(root)
    entries = repository.entries()
    started = time.perf_counter()
    timeline = read_timeline(repository, entries)
    results = (Result(entry, Judgement("pass")) for entry in [*entries, *timeline.earlier])
    history_of(timeline, results, cache=None)
    return time.perf_counter() - started
