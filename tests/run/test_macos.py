"""Confinement on macOS: for real on a Mac, and on Linux as far as a stand-in can show it."""

import json
import os
import sys

import pytest

from harness.puzzle.rules import Limits
from harness.run import process, usage
from harness.run.facts import Input, Job
from harness.run.runtime import own_python
from harness.run.sandbox import seatbelt
from harness.run.sandbox.readable import Readable
from harness.run.sandbox.support import detect
from harness.run.self_test import try_sandbox_exec
from tests.run.sandbox_exec import parse
from tests.support import PROJECT, needs

STAND_IN = f"""\
#!/bin/sh
exec '{sys.executable}' -I -c 'import sys; sys.path.insert(0, "{PROJECT}")
from tests.run.sandbox_exec import main; main()' "$@"
"""
AS_ON_A_MAC = """
import sys
from harness.run import process, usage
from harness.run.sandbox import support
from harness.run.self_test import try_sandbox_exec
program = sys.argv.pop(1)
support._on_linux = lambda: try_sandbox_exec(program, None)
process.measure = usage.by_psutil
from harness.cli.app import main
main()
"""
ATTEMPTS = [
    "open(ROOT+'/cases/reverse/cases.json')",
    "open(ROOT+'/solutions/reverse/spy.py','a')",
    "open('../package.json','w')",
    "os.link(ROOT+'/cases/reverse/cases.json','mine')",
    "os.rename(os.getcwd(),os.getcwd()+'2')",
    "os.chmod(__file__,0)",
    "os.execv('/bin/echo',['echo'])",
    "open(PACKAGE)",
]


def script(folder, text):
    (folder / "sandbox-exec").write_text(text)
    (folder / "sandbox-exec").chmod(0o755)
    return str(folder / "sandbox-exec")


@pytest.fixture
def mac(repo, tmp_path):
    """Provide a repository whose entries run through `sandbox-exec`, or through its stand-in."""
    # The workflow's job sets this variable, so that a profile which fails there fails the job.
    if not (detect().is_sandbox or os.environ.get("GOLF_TEST_CONFINED")):
        pytest.skip("needs confinement")
    if sys.platform == "linux":
        repo.command = [sys.executable, "-c", AS_ON_A_MAC, script(tmp_path, STAND_IN)]
    return repo


def test_entries_are_judged_confined_on_the_plain_engine_without_a_notice(mac):
    mac.puzzle(cases=[("ab", "ba")], rules="limits.memory_mib = 100")
    spy = f"""\
import os
ROOT,PACKAGE={str(mac.root)!r},{pytest.__file__!r}
for attempt in {ATTEMPTS}:
 try:eval(attempt);print(attempt)
 except OSError:0
print(input()[::-1])"""
    sources = {
        "spy": spy,
        "files": "import zlib;open('a','w').write(input());print(open('a').read()[::-1])",
        "function": "lambda s:s[::-1]",
        "hog": "import time;a=b'a'*(200<<20);input();time.sleep(30)",
    }
    for name, source in sources.items():
        mac.write(f"solutions/reverse/{name}.py", source)
    done = mac.golf("score", "--json", "--require-sandbox")
    verdicts = {entry["golfer"]: entry["verdict"] for entry in json.loads(done.stdout)["entries"]}
    assert verdicts == {"spy": "pass", "files": "pass", "function": "pass", "hog": "memory"}
    assert "engine" not in done.stderr


@needs("node")
def test_javascript_runs_under_the_profile(mac):
    mac.puzzle(cases=[("ab", "ba")])
    sources = {"a": "s=>[...s].reverse().join``"}
    assert mac.verdicts(sources, "--require-sandbox", extension=".js") == {"a": "pass"}


@pytest.mark.parametrize(
    ("text", "lack"),
    [
        (None, "No such file"),
        ("echo 'sandbox_apply: Operation not permitted' >&2; exit 71", "sandbox_apply"),
        ('while [ "$1" != -- ]; do shift; done; shift; exec "$@"', "does not stop reading other"),
    ],
    ids=["missing", "nested", "lax"],
)
def test_a_sandbox_exec_that_fails_the_probe_is_no_confinement_and_no_error(tmp_path, text, lack):
    if text:
        script(tmp_path, f"#!/bin/sh\n{text}")
    support = try_sandbox_exec(str(tmp_path / "sandbox-exec"), None)
    assert (support.is_sandbox, support.sandbox_exec) == (False, "")
    assert lack in support.lack


def test_the_innermost_rule_comes_last_and_no_path_is_in_the_profile(tmp_path):
    home = tmp_path.resolve() / 'a") (allow default) ("\n'
    library, packages = home / "lib", home / "lib/packages"
    packages.mkdir(parents=True)
    readable = Readable([str(library), str(home.parent)], [str(home)], [str(packages)])
    words = [os.fsdecode(word) for word in seatbelt.wrapper("sandbox-exec", readable, home)]
    parameters = dict(word.split("=", 1) for word in words[2:-3:2])
    by_path = [rule for rule in parse(words[-2]) if rule[0] != "version" and "process-exec" in rule]
    assert [(rule[0], parameters[rule[-1][1][1]]) for rule in by_path] == [
        ("allow", str(home.parent)),
        ("deny", str(home)),
        ("allow", str(library)),
        ("deny", str(packages)),
    ]
    assert "allow default" not in words[-2]


@pytest.mark.parametrize(
    ("source", "limit"),
    [("a=b'a'*(200<<20);time.sleep(2)", "memory"), ("while time.process_time()<1.5:0", "cpu")],
)
def test_an_entry_is_stopped_at_its_limit_without_proc(on_worker, monkeypatch, source, limit):
    monkeypatch.setattr(process, "measure", usage.by_psutil)
    limits = Limits(seconds={"memory": 5, "cpu": 0.2}[limit], memory_mib=100)
    job = Job(own_python(), f"import time\n{source}\nprint('it went on')".encode(), limits)
    outcome = on_worker(lambda worker: worker.run_program(job, Input()))
    assert (outcome.limit, outcome.stdout) == (limit, b"")
    assert outcome.cpu_seconds < 1.5
