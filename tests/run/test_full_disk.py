"""A temporary folder without room is the machine's fault, and never an entry's verdict.

Each test has a small tmpfs of its own, in a mount namespace that ends with the command.
"""

import errno
import json
import os
import shutil
import subprocess
import sys

import pytest

from harness.errors import MachineError
from harness.puzzle.rules import Limits
from harness.run.facts import Input, Job
from harness.run.runtime import own_python
from tests.support import GOLF, needs_sandbox

UNSHARE = ["unshare", "--map-root-user", "--mount"]
MOUNT = 'mount -t tmpfs -o "$0" none "$TMPDIR" && exec "$@"'

# Each prints its input where there is room, and meets the lack of it in another way.
WRITERS = {
    "crashes": "open('a','wb').write(bytes(8<<20));print(input())",
    "tidies-up": "import tempfile as t\nwith t.TemporaryFile(dir='.')as f:f.write(bytes(8<<20))\n"
    "print(input())",
    "says-nothing": "import os\ntry:open('a','wb').write(bytes(8<<20));print(input())\n"
    "except OSError:os.unlink('a')",
    "gets-a-signal": "import mmap;f=open('a','w+');f.truncate(8<<20)\n"
    "mmap.mmap(f.fileno(),0)[:]=bytes(8<<20);print(input())",
    "makes-files": "for i in range(999):open(str(i),'w')\nprint(input())",
    "function": "lambda s:s*(open('a','wb').write(bytes(8<<20))>0)",
}
JUDGE_EACH = """
import json, sys
from harness import Judge, MachineError, Options, Repository
repository, found = Repository("."), {}
with Judge(repository, Options(jobs=1)) as judge:
    for entry in repository.entries():
        try:
            found[entry.golfer] = judge.judge(entry).verdict
        except MachineError as error:
            found[entry.golfer] = str(error)
print(json.dumps(found))
"""

pytestmark = needs_sandbox


@pytest.fixture
def on_tmpfs(repo):
    def run(options, command):
        words = [*UNSHARE, "sh", "-c", MOUNT, options, *command]
        return subprocess.run(words, cwd=repo.root, env=repo.env, capture_output=True, text=True)

    if not shutil.which("unshare") or run("size=1m", ["true"]).returncode:
        pytest.skip("needs user namespaces")
    repo.puzzle(cases=[("a", "a")])
    return run


def test_however_an_entry_meets_a_full_disk_no_verdict_is_given_or_kept(repo, on_tmpfs):
    others = {"small": "open('a','w').write('a');print(input())", "broken": "input()/0"}
    for name, source in (WRITERS | others).items():
        repo.write(f"solutions/reverse/{name}.py", source)
    done = on_tmpfs("size=4m,nr_inodes=500", [sys.executable, "-c", JUDGE_EACH])
    found = json.loads(done.stdout)
    assert (found.pop("small"), found.pop("broken")) == ("pass", "error")
    assert {name for name, said in found.items() if f"{repo.temp} is full" in said} == set(WRITERS)
    verdicts = repo.verdicts({})
    assert {verdicts[name] for name in WRITERS} == {"pass"}


@pytest.mark.parametrize("options", ["size=4k", "size=100k", "nr_inodes=2", "nr_inodes=20"])
def test_a_disk_too_small_for_the_harness_itself_is_named(repo, on_tmpfs, options):
    repo.write("solutions/reverse/a.py", "print(input())")
    done = on_tmpfs(options, [*GOLF, "score"])
    assert (done.returncode, "set TMPDIR" in " ".join(done.stderr.split())) == (3, True)
    assert not (repo.root / "scoreboard.md").exists()


def test_a_quota_that_statvfs_does_not_show_is_found_by_trying(on_worker, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EDQUOT, "Disk quota exceeded")

    monkeypatch.setattr(os, "posix_fallocate", refuse)
    job = Job(own_python(), b"open('a','w');exit(1)", Limits())
    with pytest.raises(MachineError, match="is full"):
        on_worker(lambda worker: worker.run_program(job, Input()))


def test_an_entry_cannot_blame_a_disk_that_has_room(on_worker):
    job = Job(own_python(), b"open('a','w');raise OSError(28,'No space left on device')", Limits())
    outcome = on_worker(lambda worker: worker.run_program(job, Input()))
    assert (outcome.crashed, outcome.shortage) == (True, "")
