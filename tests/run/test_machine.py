"""How the harness was started, and where its interpreter lies, is never an entry's verdict."""

import errno
import os
import resource
import signal
import struct
import subprocess
import sys

import pytest

from harness.puzzle.rules import Limits
from harness.run.facts import Input, Job
from harness.run.finding import python_at
from tests.pythons import on_every_python
from tests.support import needs, needs_sandbox

pytestmark = needs_sandbox

MIB = 1 << 20
# Its calls go through C, so they use the stack in every release.
DEEP = "import sys;sys.setrecursionlimit(10**6);f=lambda n:n and sum(map(f,[n-1]));"
RAISED = "import resource as r;r.setrlimit(r.RLIMIT_STACK,(2**26,-1));"
THREADS = "import threading as t,time;[t.Thread(None,time.sleep,0,[.2]).start()for _ in range(99)]"
DEMANDING = {
    "memory": "a=bytearray(400<<20)",
    "stack": DEEP + "f(900)",
    "raised-stack": RAISED + DEEP + f"f({30_000 if sys.version_info < (3, 12) else 900})",
    "file": "open('a','wb').write(bytes(1<<21))",
    "descriptors": "a=[open(__file__)for _ in range(900)]",
    "threads": THREADS,
    "modes": "import os;assert(os.umask(0),os.stat('.')[0],os.stat(__file__)[0])==(18,16877,33188)",
    "signals": "import signal as s;assert not s.pthread_sigmask(0,[]);"
    "assert[n for n in range(1,32)if s.getsignal(n)]==[2,13,25]",
}


def enter(repo, sources):
    repo.puzzle(cases=[("a", "a")], rules='forms = ["program"]')
    for name, source in sources.items():
        repo.write(f"solutions/reverse/{name}.py", f"{source}\nprint(input())")


def hard(limit, most):
    return lambda: resource.setrlimit(limit, (most, most))


def test_the_puzzle_s_limits_alone_apply(repo):
    def start_badly():
        low = {"AS": 300 * MIB, "DATA": 200 * MIB, "STACK": MIB // 4, "FSIZE": MIB, "CPU": 1}
        for name, most in (low | {"NOFILE": 40, "SIGPENDING": 0, "CORE": 0}).items():
            limit = getattr(resource, f"RLIMIT_{name}")
            resource.setrlimit(limit, (most, resource.getrlimit(limit)[1]))
        for number in (signal.SIGCHLD, signal.SIGINT, signal.SIGALRM, signal.SIGHUP):
            signal.signal(number, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM, signal.SIGUSR1, signal.SIGCHLD])
        os.umask(0o777)
        os.close(0)

    is_stack_free = resource.getrlimit(resource.RLIMIT_STACK)[1] == resource.RLIM_INFINITY
    enter(repo, DEMANDING | ({} if is_stack_free else {"raised-stack": ""}))
    entries = repo.json("score", "-j3", before=start_badly)["entries"]
    assert {entry["golfer"]: entry["failure"] for entry in entries} == dict.fromkeys(DEMANDING)


def test_a_dump_that_is_piped_to_a_handler_is_stopped_too(on_worker):
    job = Job(python_at(sys.executable), b"from resource import*;print(*getrlimit(4))", Limits())
    most = 1 if resource.getrlimit(resource.RLIMIT_CORE)[1] else 0
    assert on_worker(lambda worker: worker.run_program(job, Input())).stdout == b"%d %d\n" % (
        most,
        most,
    )


@pytest.mark.parametrize(
    ("limit", "most", "entry", "named"),
    [
        (resource.RLIMIT_AS, 300_000 << 10, "memory", "ulimit -v 300000"),
        (resource.RLIMIT_DATA, 300 * MIB, "memory", "ulimit -d 307200"),
        (resource.RLIMIT_STACK, MIB // 2, "stack", "ulimit -s 512"),
        (resource.RLIMIT_FSIZE, MIB, "file", "ulimit -f 1024"),
        (resource.RLIMIT_NOFILE, 64, "descriptors", "ulimit -n 64"),
        (resource.RLIMIT_CPU, 5, "file", "ulimit -t 5"),
    ],
)
def test_a_hard_limit_that_is_in_the_way_is_named_and_nothing_is_kept(
    repo, limit, most, entry, named
):
    enter(repo, {entry: DEMANDING[entry]})
    refusal = repo.golf("score", before=hard(limit, most), status=3).stderr
    assert named in " ".join(refusal.split())
    assert not (repo.root / "scoreboard.md").exists()


def test_an_entry_that_the_shell_denies_a_larger_stack_hides_no_other(repo):
    by_number = "import resource as r;r.setrlimit(3,(2**26,-1))"
    raising = {
        "named": DEMANDING["raised-stack"],
        "number": by_number,
        "mute": "exit(1)#RLIMIT_STACK",
    }
    enter(repo, {**raising, "right": "", "crash": "1/0#RLIMIT_STACK"})
    report = repo.json("score", before=hard(resource.RLIMIT_STACK, 16 * MIB), status=None)
    judged = {entry["golfer"]: entry for entry in report["entries"]}
    assert {name: entry["verdict"] for name, entry in judged.items()} == {
        **dict.fromkeys(raising, "skipped"),
        "right": "pass",
        "crash": "error",
    }
    assert all("ulimit -s 16384" in judged[name]["failure"]["message"] for name in raising)
    if resource.getrlimit(resource.RLIMIT_STACK)[1] == resource.RLIM_INFINITY:
        verdicts = repo.verdicts({})
        assert (verdicts["named"], verdicts["mute"]) == ("pass", "error")


@needs("node")
def test_a_runtime_that_the_shell_keeps_from_starting_is_not_skipped(repo):
    repo.puzzle()
    repo.write("solutions/reverse/a.js", "s=>s")
    done = repo.golf("score", before=hard(resource.RLIMIT_AS, 300 * MIB), status=3)
    assert "ulimit -v" in " ".join(done.stderr.split())


def test_too_few_processes_are_named(stranger):
    enter(stranger, {"threads": THREADS})
    for most in (1, 2, 60):
        done = stranger.golf("score", "-j1", before=hard(resource.RLIMIT_NPROC, most), status=None)
        assert f"ulimit -u {most})" in " ".join(done.stderr.split())


def test_a_user_without_a_home_is_served(stranger):
    enter(stranger, {"a": ""})
    for name in ("HOME", "XDG_CACHE_HOME", "GOLF_CACHE_DIR"):
        stranger.env.pop(name, None)
    assert "GOLF_CACHE_DIR" in stranger.golf("score", "--strict").stderr
    assert not (stranger.root / "~").exists()


@on_every_python
def test_an_entry_may_read_all_that_its_interpreter_needs(on_worker, python):
    source = """\
import os,sys
for folder in sys.path:
 for name in sorted(os.listdir(folder))if folder.endswith("lib-dynload")else():
  try:"test"in name or __import__(name.split(".")[0])
  except ImportError:print(name)
try:import zoneinfo;print(zoneinfo.ZoneInfo("Asia/Tokyo"))
except Exception:print("no zones")"""
    job = Job(python_at(python), source.encode(), Limits(seconds=30))
    real = subprocess.check_output([job.runtime.executable, "-IS", "-Wignore", "-c", source])
    assert on_worker(lambda worker: worker.run_program(job, Input())).stdout == real


def test_even_a_library_outside_the_usual_folders(repo, tmp_path):
    """The loader is led to a copy of zlib's, as it is on Nix and on clusters."""
    maps = "import zlib;print(open('/proc/self/maps').read())"
    loaded = subprocess.check_output([sys.executable, "-c", maps], text=True).split()
    if not (library := next((path for path in loaded if "/libz.so" in path), None)):
        pytest.skip("needs a Python that loads zlib as a shared library")
    (elsewhere := tmp_path / "store/lib").mkdir(parents=True)
    with open(library, "rb") as original:
        (elsewhere / "libz.so.1").write_bytes(original.read() + b"copy")
    path = {"LD_LIBRARY_PATH": f"{elsewhere}:{os.environ.get('LD_LIBRARY_PATH', '')}"}
    if str(elsewhere).encode() not in subprocess.check_output(
        [sys.executable, "-c", maps], env=path
    ):
        pytest.skip("needs a Python that heeds LD_LIBRARY_PATH")
    enter(repo, {"a": f"import zlib;open('{elsewhere}/libz.so.1')"})
    repo.golf("score", "--strict", env=path)


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        (errno.EOPNOTSUPP, "switched off"),
        (errno.EPERM, "blocks Landlock; allow"),
        (errno.ENOSYS, "blocks Landlock, or this kernel was built without"),
    ],
)
def test_doctor_says_why_there_is_no_landlock(repo, code, reason):
    """A filter gives the answer that such a kernel or container would."""
    from harness.run.inside import jail

    steps = [(0x20, 0, 0, 0), (0x15, 0, 1, 444), (6, 0, 0, 0x50000 | code), (6, 0, 0, 0x7FFF0000)]

    def start():
        jail._prctl(jail._PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        jail.Filter(b"".join(struct.pack("HBBI", *step) for step in steps)).install()

    assert reason in repo.json("doctor", before=start, env={"PATH": ""})["lack"]
