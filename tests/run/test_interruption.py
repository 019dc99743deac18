"""Ctrl-C, `kill -9` and a stalled machine. Every entry here ends by itself within a minute."""

import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from harness.puzzle.rules import Limits
from harness.run.facts import Input, Job
from harness.run.inside.server import REPORT
from harness.run.machine import Machine
from harness.run.pool import Pool
from harness.run.runtime import own_python
from harness.run.sandbox.support import Support
from harness.run.servers import ChildReport
from tests.support import GOLF, PROJECT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="finds processes through /proc")

SLEEPER = """\
import signal,time
for number in 2,15:signal.signal(number,signal.SIG_IGN)
open('started','w');time.sleep(60)"""


def processes_in(folder):
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        try:
            if os.readlink(link).startswith(str(folder)):
                found.append(int(link.parent.name))
        except OSError:
            continue
    return found


def eventually(condition, tries=1500):
    for _ in range(tries):
        if condition():
            return True
        time.sleep(0.02)
    return False


def start(repo, *flags):
    harness = subprocess.Popen(
        [*GOLF, "score", *flags],
        cwd=repo.root,
        env=repo.env,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert eventually(lambda: list(repo.temp.glob("*/*/started")))
    return harness


@pytest.mark.parametrize(
    ("ending", "status", "engine"),
    [(signal.SIGINT, 130, "fast"), (signal.SIGKILL, -9, "fast"), (signal.SIGKILL, -9, "plain")],
)
def test_an_interrupted_run_leaves_no_process_and_the_old_board(repo, ending, status, engine):
    repo.puzzle(rules="[limits]\nseconds = 100")
    repo.golf("score")
    old_board = repo.read("scoreboard.md")
    sleeper = repo.write("solutions/reverse/sleeper.py", SLEEPER)
    harness = start(repo, "--engine", engine)
    assert processes_in(repo.temp)

    harness.send_signal(ending)

    assert b"Traceback" not in harness.communicate(timeout=30)[1]
    assert harness.returncode == status
    assert eventually(lambda: not processes_in(repo.temp))
    assert repo.read("scoreboard.md") == old_board
    assert bool(list(repo.temp.iterdir())) == (ending == signal.SIGKILL)
    sleeper.unlink()
    repo.golf("score")
    assert list(repo.temp.iterdir()) == []


def test_a_run_in_progress_keeps_its_folder_from_the_sweep(repo):
    repo.puzzle(rules="[limits]\nseconds = 100")
    repo.puzzle("other")
    repo.write("solutions/reverse/sleeper.py", SLEEPER)
    harness = start(repo)
    repo.golf("score", "other")
    assert list(repo.temp.glob("*/*/started"))
    harness.terminate()
    harness.communicate(timeout=30)


def test_heartbeats_do_not_pile_up_in_a_server_while_the_harness_is_suspended():
    """The socket is made so small that it is full at once, as after a long Ctrl-Z."""
    child = """
import os, signal, socket, sys, time
sys.path.append(sys.argv[1])
from inside import server
server._HEARTBEAT_SECONDS = 0.0002
sys.setrecursionlimit(50)
watcher = server.Server(0, socket, signal)
watcher.control.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1)
watcher.last_filter = True
entry = os.fork()
if entry:
    watcher.watch(entry)
else:
    time.sleep(0.3)
    os.write(1, b"over")
"""
    ours, theirs = socket.socketpair()
    command = [sys.executable, "-S", "-c", child, PROJECT / "harness/run"]
    with ours, theirs, subprocess.Popen(command, stdin=theirs, stdout=subprocess.PIPE) as watcher:
        assert watcher.stdout.read(4) == b"over"
        theirs.close()
        reports = [
            ChildReport._make(each) for each in REPORT.iter_unpack(ours.makefile("rb").read())
        ]
    assert watcher.returncode == 0
    assert [report.has_ended for report in reports[-2:]] == [False, True]


def test_a_wall_clock_timeout_is_tried_again(repo):
    """The entry stalls for as long as it sees the test's flag, as if the machine had."""
    repo.puzzle(cases=[("ab", "ba")], rules="[limits]\nseconds = 0.5")
    flag = repo.write("stall", "")
    source = f"""\
import os,time
open('started','w').write(str(os.getpid()))
for i in range(300):os.path.exists({str(flag)!r})and time.sleep(.1)
print(input()[::-1])"""
    repo.write("solutions/reverse/a.py", source)
    harness = start(repo, "--strict", "--jobs", "1")
    [note] = repo.temp.glob("*/*/started")
    assert eventually(note.read_text)
    stalled = int(note.read_text())
    assert eventually(lambda: stalled not in processes_in(repo.temp))
    flag.unlink()
    harness.communicate(timeout=60)
    assert harness.returncode == 0


@pytest.mark.parametrize("ending", ["", "time.sleep(30)"])
def test_an_unconfined_entry_is_stopped_with_all_that_it_started(tmp_path, ending):
    source = f"import os,time\nif os.fork()<1:time.sleep(30);os._exit(0)\nprint(1,flush=1);{ending}"
    job = Job(own_python(), source.encode(), Limits(seconds=0.5))
    pool = Pool(Machine(tmp_path, Support(lack="the test says so"), []), 1)
    try:
        outcome = pool.submit(lambda worker: worker.run_program(job, Input())).result()
    finally:
        pool.close()
    assert (outcome.stdout, outcome.limit) == (b"1\n", "wall" if ending else None)
    assert eventually(lambda: not processes_in(tmp_path), tries=250)
