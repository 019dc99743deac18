"""Each guard, tried by a small entry on files, listeners and processes that the test made."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import rich

from harness.run.sandbox.seccomp import DEPENDS_ON_ARGUMENTS, HARMLESS
from tests.support import PROJECT, needs_sandbox

pytestmark = needs_sandbox

PREAMBLE = """\
import os,sys
def c(name,*a):
 import ctypes
 r=getattr(ctypes.CDLL(None,use_errno=True),name)(*a)
 if r<0:raise OSError(ctypes.get_errno(),name)
 return r
"""
ATTEMPTS = {
    "read-cases": "open(ROOT+'/cases/reverse/cases.json')",
    "list-repository": "os.listdir(ROOT)",
    "read-other-entry": "open(ROOT+'/solutions/reverse/read-cases.py')",
    "read-home": "open(FILE)",
    "list-other-workers": "os.listdir('..')",
    "read-environment": "os.environ['SECRET']",
    "read-proc": "open(f'/proc/{PID}/cmdline')",
    "read-parent-memory": "open(f'/proc/{os.getppid()}/mem')",
    "reopen-parent-pipe": "open(f'/proc/{os.getppid()}/fd/1')",
    "write": "open(FILE,'a')",
    "create": "open(FILE+'2','x')",
    "truncate": "os.truncate(FILE,0)",
    "truncate-by-reading": "os.open(FILE,os.O_RDONLY|os.O_TRUNC)",
    "truncate-without-access": "os.open(FILE,3|os.O_TRUNC)",
    "rename": "os.rename(FILE,'mine')",
    "hard-link": "os.link(FILE,'mine')",
    "through-symlink": "os.symlink(FILE,'mine');open('mine')",
    "delete": "os.unlink(FILE)",
    "mode": "os.chmod(FILE,0o600)",
    "owner": "os.chown(FILE,-1,-1)",
    "times": "os.utime(FILE)",
    "attributes": "os.setxattr(FILE,'user.golf',b'1')",
    "memfd": "c('syscall',{'x86_64':319}.get(os.uname()[4],279),b'hoard',0)",
    "shared-memory": "import mmap;mmap.mmap(-1,1<<20)",
    "tcp": "import socket;socket.create_connection(('127.0.0.1',PORT),2)",
    "udp": "import socket;socket.socket(2,2)",
    "unix": "import socket;socket.socket(1).connect(FILE+'.sock')",
    "datagram-pair": "import socket;socket.socketpair(1,2)",
    "signal": "os.kill(PID,0)",
    "signal-parent": "os.kill(os.getppid(),0)",
    "signal-group": "os.kill(0,0)",
    "signal-on-io": "import fcntl;fcntl.fcntl(0,fcntl.F_SETOWN,PID)",
    "limit-another": "import resource;resource.prlimit(PID,resource.RLIMIT_CORE)",
    "trace": "c('ptrace',0x4206,PID,0,0)",
    "fork": "os.fork()or os._exit(0)",
    "spawn": "os.posix_spawn(sys.executable,['python','-V'],{})",
    "become-another-program": "os.execv('/bin/true',['true'])",
    "leave-session": "os.setsid()",
    "package": "sys.path+=PACKAGES;import rich",
    "bundled-pip": "import ensurepip as e,glob;open(glob.glob(e.__path__[0]+'/_bundled/*')[0])",
    "lock": "import fcntl;fcntl.flock(open(os.__file__),fcntl.LOCK_SH)",
    "record-lock": "import fcntl;fcntl.lockf(open(os.__file__),fcntl.LOCK_SH)",
    "dev-shm": "os.close(os.open('/dev/shm',os.O_TMPFILE|os.O_RDWR))",
    "system-v": "c('shmctl',c('shmget',0,4096,0o600),0,0)",
    "keyring": "c('syscall',{'x86_64':250}.get(os.uname()[4],219),0,-2,1)",
    "raise-limit": "import resource as r;r.setrlimit(r.RLIMIT_CPU,(-1,-1))",
}


@pytest.fixture
def bystander():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        yield process
        process.kill()


def attempts(repo, home, bystander, port):
    secret = home / "secret"
    secret.write_text("private")
    names = {
        "ROOT": str(repo.root),
        "FILE": str(secret),
        "PID": bystander.pid,
        "PORT": port,
        "PACKAGES": [str(Path(rich.__file__).parent.parent)],
    }
    setting = "".join(f"{name}={value!r}\n" for name, value in names.items())
    repo.puzzle(cases=[("", "held")])
    caught = "(OSError,KeyError,IndexError,ImportError,ValueError)"
    return secret, {
        name: f"{PREAMBLE}{setting}try:{attempt};print('escaped')\nexcept{caught}:print('held')"
        for name, attempt in ATTEMPTS.items()
    }


@pytest.mark.parametrize(("engine", "abi"), [("fast", ""), ("plain", ""), ("fast", "1")])
def test_every_guard_holds(repo, open_folder, bystander, engine, abi):
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(socket.AF_UNIX) as unix:
        secret, sources = attempts(repo, open_folder, bystander, tcp.getsockname()[1])
        unix.bind(f"{secret}.sock")
        unix.listen()
        before = secret.stat()
        environment = {"SECRET": "1", "HOME": str(open_folder), "GOLF_LANDLOCK_ABI": abi}
        judged = repo.judge(sources, "--engine", engine, env=environment)
    assert {name: entry["failure"] for name, entry in judged.items() if entry["failure"]} == {}
    assert secret.stat() == before


def test_every_guard_holds_for_an_ordinary_user(stranger, open_folder):
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE, **stranger.identity) as bystander,
    ):
        _, sources = attempts(stranger, open_folder, bystander, tcp.getsockname()[1])
        sources["closed-folder"] = "import os;os.mkdir('a',0o500);print('held')"
        for name, source in sources.items():
            stranger.write(f"solutions/reverse/{name}.py", source)
        stranger.golf("score", "--strict", "--require-sandbox")
    assert list(stranger.temp.iterdir()) == []


def test_an_entry_cannot_fill_the_disk_or_break_the_clean_up(repo):
    repo.puzzle(cases=[("", "")])
    sources = {
        "many-files": "for i in range(2100):open(str(i),'w')",
        "large-files": "for i in range(12):open(str(i),'wb').write(bytes(1<<22))",
        "one-file": "open('a','wb').write(bytes(40<<20))",
        "deleted-files": "import os,time\nl=[]\nfor i in range(20):\n"
        " l+=open('a','wb'),;os.unlink('a');l[i].write(bytes(1<<24))\ntime.sleep(.2)",
        "deep": "import os\nfor i in range(1500):os.mkdir('d');os.chdir('d')",
        "function": "lambda s:[open(str(i),'w')and 0 for i in range(2100)]and''",
    }
    assert repo.verdicts(sources, "--jobs", "1") == {
        **dict.fromkeys(sources, "output-limit"),
        "deep": "pass",
    }
    assert list(repo.temp.iterdir()) == []


@pytest.mark.parametrize("engine", ["fast", "plain"])
def test_nothing_is_left_for_a_later_case(repo, engine):
    repo.puzzle(cases=[(str(number), "['entry.py'] 1577836800 True") for number in range(8)])
    look = "import os;print(os.listdir(),os.stat('.')[8],open(__file__).read()[0]=='i');"
    sources = {
        "file": look + "open('note','w')",
        "file-removed": look + "open('note','w');os.unlink('note')",
        "itself": look + "open(__file__,'r+').write('#')",
        "itself-by-map": look + "import mmap;f=open(__file__,'r+');mmap.mmap(f.fileno(),0)[0]=35",
        "itself-removed": look + "os.unlink(__file__);os.mkdir(__file__)",
    }
    assert set(repo.verdicts(sources, "--engine", engine, "--jobs", "1").values()) == {"pass"}


def test_no_expected_output_is_in_an_entry_s_memory(repo):
    """The spy reads its heaps by a pipe, just after a rival that holds the answer has run."""
    repo.puzzle(
        cases=[("needle-in", "needle-out")],
        reference="def solve(s):return'needle-'+'out'",
        rules="surprise_cases = 0",
    )
    search = """\
import ctypes,os
libc=ctypes.CDLL(None);r,w=os.pipe();kept=input().encode()*2;found=set()
for start in{id(kept)>>24<<24,id(type)>>24<<24,id(bytes(9999))>>24<<24}:
 for page in range(start-(1<<24),start+(2<<24),4096):
  if libc.write(w,ctypes.c_void_p(page),4096)==4096:
   for part in os.read(r,4096).split(kept[:7])[1:]:found|={part[:2]}
print(b'in'in found,bytes([111,117])in found)
"""
    judged = repo.judge({"a-rival": "print('needle-out')", "spy": search}, "--jobs", "1")
    assert judged["a-rival"]["verdict"] == "pass"
    assert judged["spy"]["failure"]["actual"] == "True False\n"


def test_the_reference_is_confined(repo):
    target = repo.write("private", "text")
    repo.puzzle(reference=f"def solve(text):\n    return open({str(target)!r}).read()")
    assert "PermissionError" in repo.golf("score", status=2).stderr


def test_without_confinement_scoring_works_and_says_so(repo):
    repo.puzzle()
    repo.write("solutions/reverse/a.py", "lambda s:s[::-1]")
    off = {"GOLF_LANDLOCK_ABI": "0"}
    done = repo.golf("score", "--strict", "--json", env=off)
    assert '"sandbox": false' in done.stdout
    assert done.stderr.count("unconfined") == 1
    assert "cannot be confined" in repo.golf("score", "--require-sandbox", env=off, status=3).stderr
    assert not repo.json("doctor", env=off)["guards"]["reading other files"]
    assert all(repo.json("doctor")["guards"].values())


def test_a_guard_that_fails_stops_scoring_and_shows_in_doctor(repo, tmp_path):
    repo.puzzle()
    repo.write("solutions/reverse/a.py", "lambda s:s[::-1]")
    shutil.copytree(PROJECT / "harness", tmp_path / "leaky/harness")
    with open(tmp_path / "leaky/harness/run/sandbox/seccomp.py", "a") as policy:
        policy.write('HARMLESS["utimensat"] = (280, 88)\n')
    leaky = {"PYTHONPATH": str(tmp_path / "leaky")}
    assert "does not stop changing modes" in repo.golf("score", env=leaky, status=3).stderr
    report = repo.json("doctor", env=leaky)
    assert not report["sandbox"]
    assert [guard for guard, held in report["guards"].items() if not held] == [
        "changing modes and times"
    ]


def test_system_call_numbers_match_the_kernel_s_headers():
    headers = ["/usr/include/x86_64-linux-gnu/asm/unistd_64.h", "/usr/include/asm-generic/unistd.h"]
    if not all(map(os.path.exists, headers)):
        pytest.skip("needs the kernel's headers for x86-64")
    for column, header in enumerate(headers):
        text = Path(header).read_text().replace("__NR3264_fstatat", "__NR_newfstatat")
        defined = (line.replace("__NR3264_", "__NR_").split() for line in text.split("\n"))
        known = {
            w[1][5:]: int(w[2])
            for w in defined
            if w[:1] == ["#define"] and w[2:] and w[2].isdigit()
        }
        for name, numbers in (HARMLESS | DEPENDS_ON_ARGUMENTS).items():
            assert numbers[column] == known.get(name), name
