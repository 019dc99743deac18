"""A championship: cold runs against a bare loop, warm runs, and the harness's memory."""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench import mock_contest as mock
from bench.measure import (
    CORES,
    IMPORT_BASELINE,
    Finding,
    at_most,
    faster,
    golf,
    run,
    side_by_side,
    two_cores,
)
from harness.features.create.arc import Grid, puzzle_name
from harness.features.create.sources import read_sources
from harness.text import plural

_PUZZLES, _SAMPLE = 400, 60
_GOLFERS = 4
_GROWTH = 10
_MOST_MIB = 300
_SCORE = "score", "--require-sandbox", "--jobs", str(CORES)


def findings(
    workspace: Path,
    tasks: Path | None = None,
    entries: Path | None = None,
    scale: float = 1,
    is_full: bool = False,
) -> Iterator[Finding]:
    """`tasks` and `entries` are what `golf import arc` takes; what is not given is generated.

    Generated entries burn 0.3 s of CPU a puzzle times `scale`; 12 matches the medal team's.
    They solve mirror tasks, which have the input grids of `tasks`, or random ones. Unless it
    `is_full`, a sample of the puzzles gets those slow entries, and nothing is grown tenfold.
    """
    if entries and not tasks:
        sys.exit("Entries can be measured only together with their tasks.")
    home = workspace.resolve() / "contest"
    real = tasks and _unpacked(tasks, ".json", home / "real-tasks")
    mirrors = home / "mirror-tasks"
    puzzles = mock.write_tasks(mirrors, _inputs(real) if real else mock.random_inputs(_PUZZLES))
    with two_cores():
        if real and entries:
            team = real, _unpacked(entries, ".py", home / "real-entries")
            label = "the given entries"
        else:
            count = puzzles if is_full else min(puzzles, _SAMPLE)
            (sample := home / "sample").mkdir()
            for task in sorted(mirrors.iterdir())[:count]:
                os.link(task, sample / task.name)
            team = sample, mock.write_entries(home / "spread", mock.team_spread(count, scale))
            label = f"{count} entries with a team's spread of run times at scale {scale:g}"
        yield _cold(home / "team", *team, label, times=1.8, rounds=1)
        quick = mock.write_entries(home / "quick", [mock.MEDIAN_SECONDS] * puzzles)
        label = f"{puzzles} entries at 0.1 ms per case"
        yield _cold(home / "even", mirrors, quick, label, times=1, rounds=3 if is_full else 1)
        for golfer in range(1, _GOLFERS):
            rival = mock.write_entries(home / f"rival{golfer}", [0] * puzzles, golfer * puzzles)
            _import(home / "even", "--entries", str(rival), "--golfer", rival.name)
        yield from _warm(home / "even", puzzles)
        if is_full:
            yield _memory_when_grown(home / "even", home / "grown")


def _unpacked(path: Path, extension: str, folder: Path) -> Path:
    folder.mkdir(parents=True)
    for source in read_sources(path, extension):
        (folder / f"{puzzle_name(source.path)}{extension}").write_bytes(source.data)
    return folder


def _inputs(tasks: Path) -> Iterator[list[Grid]]:
    for file in sorted(tasks.iterdir()):
        groups = json.loads(file.read_bytes())
        yield [e["input"] for name in ("train", "test", "arc-gen") for e in groups.get(name, ())]


def _import(home: Path, *arguments: str) -> None:
    (home / "repo/cases").mkdir(parents=True, exist_ok=True)
    run(golf(home / "repo", "import", "arc", *arguments), home)


def _cold(home: Path, tasks: Path, entries: Path, label: str, times: float, rounds: int) -> Finding:
    _import(home, str(tasks), "--entries", str(entries), "--golfer", "team")
    total = len(list(home.glob("repo/solutions/*/*")))
    passed = {}

    def ours() -> float:
        shutil.rmtree(home / "cache", ignore_errors=True)
        done = run(golf(home / "repo", *_SCORE, "--json"), home)
        passed["golf"] = sum(e["verdict"] == "pass" for e in json.loads(done.stdout)["entries"])
        return done.seconds

    def bare() -> float:
        loop = Path(__file__).with_name("bare_loop.py")
        done = run([sys.executable, str(loop), str(tasks), str(entries)], home)
        passed["the loop"] = int(done.stdout.split()[-1])
        return done.seconds

    our_seconds, bare_seconds = side_by_side(ours, bare, rounds=rounds)
    work = f"cold `score`, confined, {CORES} cores, {label}"
    finding = faster(work, "a bare unconfined loop", our_seconds, bare_seconds, times)
    if set(passed.values()) == {total}:
        return finding
    # A failing entry stops early, which would pass for speed.
    counts = ", ".join(f"{count} of {total} pass under {side}" for side, count in passed.items())
    return finding._replace(measured=f"{finding.measured}, but {counts}", is_met=False)


def _warm(home: Path, puzzles: int) -> Iterator[Finding]:
    root, size = home / "repo", f"{puzzles:,} puzzles × {_GOLFERS} golfers"
    _commit(home)
    shutil.rmtree(home / "cache")
    yield _memory(home, size)
    ours, theirs = side_by_side(
        lambda: run(golf(root, *_SCORE), home).seconds,
        lambda: run(IMPORT_BASELINE, home).seconds,
        rounds=9,
    )
    yield at_most(
        f"`score` of {size}, nothing changed", "`import rich.table, tabulate`", ours, theirs, 8
    )

    file = sorted(root.glob("solutions/*/team.py"))[puzzles // 2]
    file.write_text(mock.entry(mock.MEDIAN_SECONDS, salt=0))
    seen = _observed(home, "work")
    ran, parsed = (
        plural(len(seen["ran"]), "entry", "entries"),
        plural(len(seen["parsed"]), "puzzle"),
    )
    yield Finding(
        "the same with one entry changed",
        "",
        f"{ran} ran, the cases of {parsed} were parsed",
        "only that entry and its cases",
        (seen["ran"], seen["parsed"]) == ([file.read_text()], [file.parent.name]),
    )


def _commit(home: Path) -> None:
    """Reading the history is part of a warm run. Only that of the entries is read."""
    settings = "user.name=bench", "user.email=bench@example.invalid", "commit.gpgsign=false"
    git = ["git", "-C", "repo", *(word for setting in settings for word in ("-c", setting))]
    for step in (["init"], ["add", "solutions"], ["commit", "--no-verify", "--message=Enter"]):
        run([*git, *step], home)


def _memory_when_grown(small: Path, home: Path) -> Finding:
    folders = sorted((small / "repo/cases").iterdir()) * _GROWTH
    for number, folder in enumerate(folders):
        name = f"task{number:05}"
        shutil.copytree(folder, home / "repo/cases" / name, copy_function=os.link)
        (home / "repo/solutions" / name).mkdir(parents=True)
        (home / "repo/solutions" / name / "team.py").write_text(mock.entry(0, salt=number))
    return _memory(home, f"{len(folders):,} puzzles")


def _memory(home: Path, size: str) -> Finding:
    cold, warm = (_observed(home, "memory")["peak_mib"] for _ in range(2))
    measured = f"{cold:.0f} MiB cold, {warm:.0f} MiB warm"
    is_met = max(cold, warm) < _MOST_MIB
    return Finding(f"memory of the harness, {size}", "", measured, f"under {_MOST_MIB} MiB", is_met)


def _observed(home: Path, what: str) -> Any:
    report = home / "observed.json"
    observer = sys.executable, "-m", "bench.observer", str(report), what
    run([*observer, "-C", "repo", *_SCORE, "--strict"], home)
    return json.loads(report.read_text())
