"""`check --watch`, driven through real saves."""

import json
import os
import queue
import select
import signal
import subprocess
import termios
import threading
import tty
from contextlib import contextmanager

from tests.git_support import commit, git
from tests.support import GOLF, REVERSE_REFERENCE

YOU = "solutions/reverse/you.py"
SHORT = "lambda s:s[::-1]"


@contextmanager
def watching(repo, *arguments):
    """Yields a function that reads on to the next line with some text, and the process."""
    process = subprocess.Popen(
        [*GOLF, "check", "--watch", *arguments],
        cwd=repo.root,
        env=repo.env,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )
    lines = queue.SimpleQueue()
    frames = process.stderr if "--json" in arguments else process.stdout
    threading.Thread(target=lambda: [*map(lines.put, frames), lines.put(None)], daemon=True).start()

    def see(text):
        while text not in (line := lines.get(timeout=90) or f"{text}\0"):
            pass
        assert "\0" not in line, "the watch ended"
        return line

    try:
        yield see, process
    finally:
        process.send_signal(signal.SIGTERM)
        status = process.wait(timeout=60)
    assert status == 130


def test_every_save_is_judged_and_the_shortest_pass_can_be_put_back(repo):
    repo.puzzle(rules="[par]\npython = 18")
    commit(repo, {YOU: "print(input()[::-1])", "solutions/reverse/zed.py": "lambda s:s[-1::-1]"})

    with watching(repo, YOU) as (see, _):
        see("place 2, 2 behind zed (18)")
        see("2 bytes over par")
        repo.write("solutions/reverse/.you.py.tmp", SHORT).replace(repo.root / YOU)
        assert see("16 bytes (-4)").startswith("pass")
        see("place 1")
        (repo.root / YOU).unlink()
        see("no such file")
        repo.write(YOU, "lambda s:s")
        assert see("10 bytes (-6)").startswith("wrong")
        see("kept   16 bytes")

    assert git(repo, "status", "--porcelain", "--ignored") == f"M {YOU}"
    notice = repo.golf("check", "--restore", YOU).stderr
    assert repo.read(YOU) == SHORT
    assert repo.read(notice.split("The other is in ")[1].split("\n")[0]) == "lambda s:s"
    assert list(repo.temp.iterdir()) == []


def test_the_case_that_failed_last_runs_first(repo):
    repo.puzzle(reference=REVERSE_REFERENCE, rules="surprise_cases = 20")
    repo.write(YOU, "print(input()[::-1][:3])")

    with watching(repo, YOU) as (see, _):
        assert "golf" in see("input ")
        repo.write(YOU, "print(input())")
        assert "golf" in see("input ")
        repo.write(YOU, "print(input()[::-1][:4])")
        surprise = see("input ").split()[-1]
        repo.write(YOU, "print()")
        assert see("input ").split()[-1] == surprise


def test_changes_to_the_puzzle_and_the_rivals_are_noticed(repo):
    repo.puzzle()
    file = repo.write("../draft.py", "f=" + SHORT)

    with watching(repo, file, "--puzzle", "reverse", "--json") as (see, process):
        see("place 1")
        repo.write("solutions/reverse/zed.py", SHORT)
        see("behind zed")
        repo.write("cases/reverse/more.json", "[")
        assert "more.json" in see("error: ")
        repo.write("cases/reverse/more.json", '[{"input": "xy", "output": "no"}]')
        see("wrong")

    [entry] = json.load(process.stdout)["entries"]
    assert (entry["verdict"], entry["failure"]["input"]) == ("wrong", "xy")
    refusal = repo.golf("check", "--restore", file, "--puzzle", "reverse", status=2).stderr
    assert "no kept version that passes" in refusal


def test_neither_a_stuck_version_nor_a_stuck_rival_holds_up_the_next_save(repo):
    repo.puzzle(rules="[limits]\nseconds = 100")
    stuck = "import time;time.sleep(150)"
    repo.write("solutions/reverse/zed.py", stuck)
    repo.write(YOU, "lambda s:s")

    with watching(repo, YOU) as (see, _):
        see("wrong")
        repo.write(YOU, stuck)
        see("judging")
        repo.write(YOU, SHORT)
        assert see("16 bytes").startswith("pass")


def test_the_screen_fits_its_terminal_and_ignores_keys(repo):
    repo.puzzle()
    repo.write(YOU, "print(*range(99),sep='\\n');1/0")
    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (16, 80))
    env = {name: value for name, value in repo.env.items() if name not in ("LINES", "COLUMNS")}
    process = subprocess.Popen(
        [*GOLF, "check", "--watch", YOU],
        cwd=repo.root,
        env=env | {"TERM": "xterm"},
        preexec_fn=lambda: os.login_tty(terminal),
    )

    def see(text):
        drawn = b""
        while text not in drawn:
            assert select.select([screen], [], [], 90)[0], drawn
            drawn += os.read(screen, 65536)
        return drawn

    def echoes():
        return termios.tcgetattr(terminal)[tty.LFLAG] & termios.ECHO

    try:
        see(b"ZeroDivisionError")
        assert not echoes()
        termios.tcsetwinsize(terminal, (50, 80))
        see(b"Traceback")
        (repo.root / YOU).unlink()
        see(b"no such file")
        os.write(screen, b"\x03")
        left = see(b"\x1b[?1049l").partition(b"\x1b[?1049l")[2]
        assert process.wait(timeout=60) == 130
        os.write(terminal, b"$ ")
        assert b"bytes" not in left + see(b"$ "), "a stale verdict is left on the screen"
        assert echoes()
    finally:
        process.kill()
        os.close(screen)
        os.close(terminal)


def test_a_watch_takes_one_file_that_exists(repo):
    repo.puzzle()
    assert "one file" in repo.golf("check", "--watch", YOU, "other.py", status=2).stderr
    assert "no such file" in repo.golf("check", "--watch", YOU, status=2).stderr
