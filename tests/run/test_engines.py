"""Both engines against a real `python entry.py`, on programs from CPython's corners."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from msgspec.structs import replace

from harness.puzzle.rules import Limits
from harness.run.facts import Input, Job
from harness.run.finding import python_at
from harness.run.imports import leading_imports, warning_imports
from harness.run.runtime import own_python
from tests.pythons import OTHERS, on_every_python
from tests.support import FIXTURES, PROJECT, needs_sandbox

pytestmark = needs_sandbox


def idioms():
    for idiom in json.loads((FIXTURES / "idioms.json").read_text()):
        source = idiom["source"].encode("latin-1" if idiom.get("latin1") else "utf-8")
        yield idiom["name"], source, idiom["inputs"][-1]
    yield "large-echo", b"for l in open(0):print(end=l)", "abcdefghi\n" * 30_000
    yield "large-input-unread", b'print("ok")', "abcdefghi\n" * 30_000
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as zipped:
        zipped.writestr("__main__.py", "print(input())")
    yield "zip-archive", archive.getvalue(), "ab"


@pytest.fixture
def run(on_worker):
    return lambda job, stdin: on_worker(lambda worker: worker.run_program(job, Input(stdin)))


@on_every_python
def test_both_engines_print_what_a_real_run_prints(run, tmp_path, python):
    runtime = python_at(python)
    bare = tmp_path / "bare"
    subprocess.run([runtime.executable, "-m", "venv", "--without-pip", bare], check=True)
    environment = {"LC_ALL": "C.UTF-8", "TZ": "UTC", "PYTHONUTF8": "1", "PYTHONHASHSEED": "1"}
    # A new virtual environment has a site-packages folder, and an entry has none.
    next(bare.glob("lib/*/site-packages")).rmdir()
    differences = {}
    for name, source, text in idioms():
        folder = tmp_path / name
        folder.mkdir()
        (folder / "entry.py").write_bytes(source)
        stdin = f"{text}\n".encode()
        real = subprocess.run(
            [bare / "bin/python", "entry.py"],
            cwd=folder,
            env=environment | {"HOME": str(folder)},
            input=stdin,
            capture_output=True,
            umask=0o022,
        ).stdout
        job = Job(runtime, source, Limits(seconds=30))
        plain, fast = (run(replace(job, engine=engine), stdin) for engine in ("plain", "fast"))
        # Debian's own sitecustomize shows in a real run's modules, and in neither engine's.
        if b"sitecustomize" in real:
            real = plain.stdout
        if not real == plain.stdout == fast.stdout:
            differences[name] = real[-300:], plain.stdout[-300:], fast.stdout[-300:], fast.stderr
    assert not differences, "\n".join(map(str, differences.items()))


def test_the_fast_engine_forks_and_reseeds_random(run):
    source = b"import random;print(id(type),id(random.seed),random.random())"
    job = Job(python_at(sys.executable), source, Limits(), "fast")
    first, second = (run(job, b"").stdout.split() for _ in range(2))
    assert first[:2] == second[:2]
    assert first[2] != second[2]


@on_every_python
def test_the_first_fork_of_a_program_is_like_the_later_ones(run, python):
    """Or a steady difference from the plain engine would pass for an unreliable entry."""
    source = b"class A:__del__=lambda s:print(i)\ni=0;a=A();a.a=a;del a;l=[]\n"
    job = Job(python_at(python), source + b"for i in range(9999):l+=[[]],", Limits(), "fast")
    assert len({int(run(job, b"").stdout) for _ in range(6)}) == 1


@on_every_python
def test_bytecode_cannot_run_ahead_of_the_last_filter(run, python):
    """Without its RESUME instruction, a code object never reports that it has started."""
    source = (
        "import os\ntry:os.fork()or os._exit(0);open('escaped','w')\nexcept:print(*os.listdir())"
    )
    make = f"""
import dis, importlib.util, marshal, sys
code = compile({source!r}, "entry.py", "exec")
if "RESUME" in dis.opmap:
    size = list(dis.get_instructions(code))[1].offset
    code = code.replace(co_code=bytes([dis.opmap["NOP"], 0]) * (size // 2) + code.co_code[size:])
sys.stdout.buffer.write(importlib.util.MAGIC_NUMBER + bytes(12) + marshal.dumps(code))
"""
    bytecode = subprocess.run([python, "-c", make], capture_output=True, check=True).stdout
    job = Job(python_at(python), bytecode, Limits(), "fast")
    assert [run(job, b"").stdout for _ in range(3)] == [b"entry.py\n"] * 3


def test_only_an_entry_s_own_process_compiles_it(run):
    job = Job(own_python(), b"print(1 is 0 or 2)", Limits(), "fast")
    assert all(b"SyntaxWarning" in run(job, b"").stderr for _ in range(2))


def test_an_entry_that_passes_only_when_forked_does_not_rank(repo):
    repo.puzzle()
    forked = '__import__("gc").get_freeze_count()>999'
    sources = {
        "program": f"print(input()[::-({forked})|1])",
        "function": f"lambda s:s[::-({forked})|1]",
    }
    assert set(repo.verdicts(sources).values()) == {"wrong"}


def test_an_entry_that_fails_only_when_forked_is_judged_on_the_plain_engine(repo):
    repo.puzzle()
    fresh = '__import__("gc").get_freeze_count()<999'
    sources = {
        "program": f"print(input()[::-({fresh})|1])",
        "function": f"lambda s:s[::-({fresh})|1]",
    }
    assert set(repo.verdicts(sources).values()) == {"pass"}


@pytest.mark.parametrize(
    ("source", "modules"),
    [
        (b"import re;x=1;import math", ("re",)),
        (b"#coding:L1\nimport zlib,os\nfrom re import*\nf", ("zlib", "re")),
        (b"import math as m,this,re", ("math",)),
        (b"#import re;import math\nf", ()),
        (b"importance=1", ()),
    ],
)
def test_only_quiet_leading_imports_are_done_ahead(source, modules):
    assert leading_imports(source) == modules


@on_every_python
@pytest.mark.parametrize("start", [b"1 is 1", b"1if 1else 1", b"'\\_'", b"1"])
def test_what_a_warning_imports_is_imported_ahead_and_nothing_else(on_worker, run, python, start):
    job = Job(python_at(python), start + b";import sys;print(*sorted(sys.modules))", Limits())
    stderr = on_worker(lambda worker: worker.load(job, Input())).outcome.stderr
    ahead = replace(job, engine="fast", imports=warning_imports(job.runtime, stderr))
    loaded = run(job, b"").stdout.split()
    assert run(ahead, b"").stdout.split() == loaded
    assert ("tokenize" in ahead.imports) == (b"tokenize" in loaded)


@pytest.mark.parametrize("engine", ["fast", "plain"])
@pytest.mark.parametrize("python", OTHERS)
def test_syntax_is_that_of_the_chosen_interpreter(repo, python, engine):
    repo.puzzle()
    version = python_at(python).version
    has_new_f_strings = int(version.split(".")[1]) >= 12
    sources = {
        "program": 'print(f"{input("")[::-1]}")',
        "function": 'lambda s:f"{"".join(s[::-1])}"',
        "classic": "lambda s:s[::-1]",
    }
    modern = "pass" if has_new_f_strings else "error"
    verdicts = repo.verdicts(sources, "--python", python, "--engine", engine)
    assert verdicts == {"program": modern, "function": modern, "classic": "pass"}


@pytest.mark.parametrize("python", OTHERS[:1])
def test_golf_toml_names_the_interpreter(repo, python):
    repo.puzzle()
    version = python_at(python).version
    repo.write("golf.toml", f'python = "{version.rpartition(".")[0]}"')
    path = {"PATH": f"{os.path.dirname(python)}:{os.environ['PATH']}"}
    assert repo.json("score", env=path)["runtimes"] == {"python": version}


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("import _gone", "No module named '_gone'"),
        ("Zygote.serve_from_here = lambda self: os._exit(1)", "has died"),
        ("jail.Filter.install = lambda self: None", "a guard does not hold"),
    ],
)
def test_the_plain_engine_judges_where_the_fast_one_cannot(repo, tmp_path, fault, cause):
    shutil.copytree(PROJECT / "harness", tmp_path / "broken/harness")
    with open(tmp_path / "broken/harness/run/inside/zygote.py", "a") as zygote:
        zygote.write(fault)
    repo.puzzle(cases=[("ab", "ba")])
    repo.write("solutions/reverse/a.py", "lambda s:s[::-1]")
    repo.write("solutions/reverse/b.py", "print(input()[::-1])")
    done = repo.golf("score", "--strict", env={"PYTHONPATH": str(tmp_path / "broken")})
    notes = " ".join(done.stderr.split())
    assert notes.count("plain engine") == 1
    assert cause in notes


def test_only_the_fast_engine_imports_private_modules():
    for file in (PROJECT / "harness/run/inside").glob("*.py"):
        private = re.findall(r"^ *(?:import|from) (_[a-z]\w*)", file.read_text(), re.MULTILINE)
        assert file.name == "zygote.py" or not private, file


def test_a_worker_keeps_one_zygote_of_an_unusual_hash_seed(on_worker):
    def hashes(worker):
        job = Job(own_python(), b"print(hash('a'))", Limits(), "fast")
        found = [worker.run_program(replace(job, hash_seed=99), Input()).stdout]
        before = len(os.listdir("/proc/self/fd"))
        found += [
            worker.run_program(replace(job, hash_seed=seed), Input()).stdout for seed in (7, 8, 99)
        ]
        return found, len(os.listdir("/proc/self/fd")) - before

    found, more_files = on_worker(hashes)
    assert (len(set(found)), found[0], more_files) == (3, found[-1], 0)


def test_a_worker_s_partner_has_a_folder_of_its_own(on_worker):
    job = Job(own_python(), b"import os;print(os.getcwd())", Limits(), "fast")
    own, other = on_worker(
        lambda worker: [w.run_program(job, Input()) for w in (worker, worker.partner)]
    )
    assert b"" != own.stdout != other.stdout != b""
