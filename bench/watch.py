"""This module times the way from saving a file to its verdict on the screen of `check --watch`."""

import os
import pty
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from bench import words
from bench.measure import Baseline, Row, bare_python, environment, golf, timing, warmed
from harness import Judge, Options, Repository

_ROUNDS = 15
_CASES = 40
_WRONG = "print(*input().split()[::+1])"


def rows(workspace: Path) -> Iterator[Row]:
    root = workspace / "watch"
    (words.write_cases(root, _CASES) / "reference.py").write_text(words.REFERENCE)
    [file] = words.write_entries(root, [words.PROGRAM])
    repository = Repository(root)
    entry = repository.entry_at(file)
    # Each version is new to the cache, and has a score by which its verdict is recognised.
    comments = ("#" * size for size in count(3))

    with (
        _screen(root, file, workspace) as wait_for,
        Judge(repository, Options(cache=False)) as judge,
    ):

        def save(source: str, verdict: str) -> float:
            source += next(comments)
            time.sleep(0.1)  # The last frame is drawn, and the watch is idle again.
            started = time.perf_counter()
            file.write_text(source)
            wait_for(verdict, f" {len(source)} bytes")
            return time.perf_counter() - started

        def engine() -> float:
            version = repository.entry_from(entry, (words.PROGRAM + next(comments)).encode())
            started = time.perf_counter()
            if not judge.judge(version).passed:
                sys.exit("the benchmark's entry does not pass")
            return time.perf_counter() - started

        wait_for("pass", f" {entry.score} bytes")
        one_start = timing([bare_python(workspace), "-c", "pass"], workspace)
        yield Row(
            "watch: save to verdict, failing edit",
            lambda: save(_WRONG, "wrong"),
            [Baseline("`python -c pass`", one_start, 4)],
            _ROUNDS,
        )
        yield Row(
            "watch: save to verdict, passing edit",
            lambda: save(words.PROGRAM, "pass"),
            [Baseline("the engine alone", warmed(engine), 1.5)],
            _ROUNDS,
        )


@contextmanager
def _screen(root: Path, file: Path, workspace: Path) -> Iterator[Callable[[str, str], None]]:
    """Start a watch on a terminal, and yield the function that waits for a verdict and a score."""
    ours, theirs = pty.openpty()
    terminal = {"TERM": "xterm", "COLUMNS": "100", "LINES": "30", "NO_COLOR": ""}
    command = golf(root, "check", "--watch", str(file))
    env = environment(workspace) | terminal
    process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=env)
    os.close(theirs)

    def wait_for(verdict: str, score: str) -> None:
        seen = b""
        while not any(f"m{verdict}" in line and score in line for line in _lines(seen)):
            if not select.select([ours], [], [], 60)[0]:
                sys.exit(f"the watch never showed {verdict},{score}")
            seen += os.read(ours, 1 << 16)

    try:
        yield wait_for
    finally:
        process.send_signal(signal.SIGINT)
        try:
            while os.read(ours, 1 << 16):
                pass
        except OSError:
            pass  # This is how Linux ends a terminal's output.
        process.wait()
        os.close(ours)


def _lines(data: bytes) -> list[str]:
    return data.decode(errors="replace").splitlines()
