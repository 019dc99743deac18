"""This module plays a championship: cold runs against a bare loop, warm runs, and memory."""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

from bench import mock_contest as mock
from bench.measure import (
    CORES,
    Baseline,
    Row,
    golf,
    importing,
    memory_bound,
    run,
    scaled,
    timing,
    warmed,
)
from harness.features.create.arc import Grid, puzzle_name
from harness.features.create.sources import read_sources

_PUZZLES, _SAMPLE = 400, 60
_GOLFERS = 4
_GROWTH = 10
_MOST_MIB = 300
_SCORE = "score", "--require-sandbox", "--jobs", str(CORES)


def rows(
    workspace: Path, size: float, tasks: Path | None, entries: Path | None, scale: float, full: bool
) -> Iterator[Row]:
    """`tasks` and `entries` are what `golf import arc` takes; what is not given is generated.

    Generated entries burn 0.3 s of CPU a puzzle times `scale`; 12 matches the medal team's.
    They solve mirror tasks, which have the input grids of `tasks`, or random ones. Unless it
    is `full`, a sample of the puzzles gets those slow entries, and nothing is grown tenfold.
    """
    if entries and not tasks:
        sys.exit("Entries can be measured only together with their tasks.")
    inputs = mock.random_inputs(scaled(_PUZZLES, size))
    if tasks:
        tasks = _unpacked(tasks, ".json", workspace / "real-tasks")
        inputs = _inputs(tasks)
    mirrors = workspace / "mirror-tasks"
    puzzles = mock.write_tasks(mirrors, inputs)

    if tasks and entries:
        entries = _unpacked(entries, ".py", workspace / "real-entries")
        yield _cold(workspace / "team", tasks, entries, "the given entries", at_most=1 / 1.8)
    elif full:
        yield _cold_with_spread(workspace, mirrors, puzzles, scale)
    else:
        yield _cold_with_spread(workspace, mirrors, min(puzzles, scaled(_SAMPLE, size)), scale)

    home = workspace / "even"
    quick = mock.write_entries(workspace / "quick", [mock.MEDIAN_SECONDS] * puzzles)
    yield _cold(home, mirrors, quick, f"{puzzles} entries at 0.1 ms per case", at_most=1)
    for golfer in range(1, _GOLFERS):
        rival = mock.write_entries(workspace / f"rival{golfer}", [0] * puzzles, golfer * puzzles)
        _import(home, "--entries", str(rival), "--golfer", rival.name)
    yield from _warm(home, puzzles)
    if full:
        grown = _grow(home, workspace / "grown")
        yield from _memory(workspace / "grown", f"{grown:,} puzzles")


def _unpacked(path: Path, extension: str, folder: Path) -> Path:
    folder.mkdir(parents=True)
    for source in read_sources(path, extension):
        (folder / f"{puzzle_name(source.path)}{extension}").write_bytes(source.data)
    return folder


def _inputs(tasks: Path) -> Iterator[list[Grid]]:
    for file in sorted(tasks.iterdir()):
        groups = json.loads(file.read_bytes())
        examples = [each for name in ("train", "test", "arc-gen") for each in groups.get(name, ())]
        yield [example["input"] for example in examples]


def _import(home: Path, *arguments: str) -> None:
    (home / "repo/cases").mkdir(parents=True, exist_ok=True)
    run(golf(home / "repo", "import", "arc", *arguments), home)


def _cold_with_spread(workspace: Path, tasks: Path, puzzles: int, scale: float) -> Row:
    sample = workspace / "sample"
    sample.mkdir()
    for task in sorted(tasks.iterdir())[:puzzles]:
        os.link(task, sample / task.name)
    entries = mock.write_entries(workspace / "spread", mock.team_spread(puzzles, scale))
    label = f"{puzzles} entries with a team's spread of run times at scale {scale:g}"
    return _cold(workspace / "team", sample, entries, label, at_most=1 / 1.8)


def _cold(home: Path, tasks: Path, entries: Path, label: str, at_most: float) -> Row:
    _import(home, str(tasks), "--entries", str(entries), "--golfer", "team")
    total = len(list(home.glob("repo/solutions/*/*.py")))

    def note_failures(side: str, passed: int) -> None:
        """A failing entry stops early, which would pass for speed."""
        if passed != total:
            print(f"| {label} | | only {passed} of {total} pass under {side} | all: **missed** |")

    def ours() -> float:
        shutil.rmtree(home / "cache", ignore_errors=True)
        done = run(golf(home / "repo", *_SCORE, "--json"), home)
        verdicts = [entry["verdict"] for entry in json.loads(done.stdout)["entries"]]
        note_failures("golf", verdicts.count("pass"))
        return done.seconds

    def bare() -> float:
        done = run([sys.executable, "-m", "bench.bare_loop", str(tasks), str(entries)], home)
        note_failures("the loop", int(done.stdout.split()[-1]))
        return done.seconds

    work = f"cold `score`, confined, {CORES} cores, {label}"
    return Row(work, ours, [Baseline("a bare unconfined loop", bare, at_most)])


def _warm(home: Path, puzzles: int) -> Iterator[Row]:
    root, size = home / "repo", f"{puzzles:,} puzzles × {_GOLFERS} golfers"
    _commit(home)
    yield from _memory(home, size)
    score = timing(golf(root, *_SCORE), home)
    work = f"`score` of {size}, nothing changed"
    yield Row(work, warmed(score), [importing(home, 8)], rounds=9)

    file = sorted(root.glob("solutions/*/team.py"))[puzzles // 2]
    salts = count(-1, -1)

    def work_after_a_change() -> float:
        score()
        file.write_text(mock.entry(mock.MEDIAN_SECONDS, next(salts)))
        seen = _observed(home, "work")
        return len(seen["ran"]) + len(seen["parsed"])

    least = Baseline("that entry and its puzzle", lambda: 2, at_most=1)
    work = "entries run and puzzles parsed after one entry has changed"
    yield Row(work, work_after_a_change, [least], unit="count")


def _commit(home: Path) -> None:
    """Commit the entries, since reading their history is part of a warm run."""
    settings = "user.name=bench", "user.email=bench@example.invalid", "commit.gpgsign=false"
    git = ["git", "-C", "repo", *(word for setting in settings for word in ("-c", setting))]
    for step in (["init"], ["add", "solutions"], ["commit", "--no-verify", "--message=Enter"]):
        run([*git, *step], home)


def _grow(small: Path, home: Path) -> int:
    """Write a repository of many times the puzzles, and return their number."""
    folders = sorted((small / "repo/cases").iterdir()) * _GROWTH
    for number, folder in enumerate(folders):
        name = f"task{number:05}"
        shutil.copytree(folder, home / "repo/cases" / name, copy_function=os.link)
        (home / "repo/solutions" / name).mkdir(parents=True)
        (home / "repo/solutions" / name / "team.py").write_text(mock.entry(0, salt=number))
    return len(folders)


def _memory(home: Path, size: str) -> Iterator[Row]:
    @cache
    def cold() -> float:
        shutil.rmtree(home / "cache", ignore_errors=True)
        return float(_observed(home, "memory")["peak_mib"])

    def warm() -> float:
        cold()
        return float(_observed(home, "memory")["peak_mib"])

    bound = [memory_bound(_MOST_MIB)]
    yield Row(f"memory of the harness, {size}, cold", cold, bound, unit="MiB")
    yield Row(f"memory of the harness, {size}, warm", warm, bound, unit="MiB")


def _observed(home: Path, what: str) -> Any:
    report = home / "observed.json"
    observer = sys.executable, "-m", "bench.observer", str(report), what
    run([*observer, "-C", "repo", *_SCORE, "--strict"], home)
    return json.loads(report.read_text())
