import importlib.util
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace

from harness.language import BUILT_IN
from harness.run.finding import find_runtime
from tests.support import PROJECT, needs, needs_sandbox

LIMITS = "[limits]\nseconds = 1\nmemory_mib = 64"
READ = 'require("fs").readFileSync(0,"utf8").trim()'
REVERSED = "[...s].reverse().join``"

JAVASCRIPT = {
    "sync": (f"s={READ};console.log({REVERSED})", "program", "pass"),
    "helper": (f"f=s=>{REVERSED};console.log(f({READ}))", "program", "pass"),
    "events": (
        f'f=s=>{REVERSED};process.stdin.on("data",d=>console.log(f(`${{d}}`.trim())))',
        "program",
        "pass",
    ),
    "callback": (
        f'g=s=>console.log({REVERSED});require("fs").readFile(0,(e,d)=>g(`${{d}}`.trim()))',
        "program",
        "pass",
    ),
    "module-only": (f"f=s=>{REVERSED};console.log(f(module.{READ}))", "program", "pass"),
    "crash-after": (f"s={READ};console.log({REVERSED});nope", "program", "pass"),
    "bare": (f"s=>{REVERSED}", "function", "pass"),
    "pattern": ('([c,...r],f=([c,...r])=>c?f(r)+c:"")=>f(r)+c', "function", "pass"),
    "named": ('f=([c,...s])=>c?f(s)+c:""', "function", "pass"),
    "declared": (f"g=s=>0;function f(s){{return {REVERSED}}}", "function", "pass"),
    "anonymous": (f"function(s){{return {REVERSED}}}", "function", "pass"),
    "constant": (f"let g=s=>0;const f=s=>{REVERSED}", "function", "pass"),
    "helper-after": (f"s=>g(s)\ng=s=>{REVERSED};h=s=>0", "function", "pass"),
    "helper-repeated": ("g=c=>c;f=s=>[...s].map(c=>c).reverse().join``", "function", "pass"),
    "deep-defaults": ("(s,a=g(g(g([...s]))))=>a.join``;g=a=>a.reverse()", "function", "pass"),
    "strict": (f'"use strict";s=>{REVERSED}', "function", "pass"),
    "arrow-in-string": (f'f=s=>";x=>".length-4?0:{REVERSED}', "function", "pass"),
    "sloppy": ("s=>{with(s)return r=split``.reverse().join``,010-8?0:r}", "function", "pass"),
    "prints": (f"s=>console.log({REVERSED})", "function", "pass"),
    "packed": ('eval(atob("cz0+Wy4uLnNdLnJldmVyc2UoKS5qb2luYGA="))', "function", "pass"),
    "garbage": (f"s=>{{for(i=60;i--;)a=Array(3e5).fill(i);return {REVERSED}}}", "function", "pass"),
    "array": ("s=>[...s].reverse()", "function", "wrong"),
    "wears-out": (f"i=0;s=>i++?s:{REVERSED}", "function", "wrong"),
    "throws": ("s=>s.x.y", "function", "error"),
    "syntax": ("s=>(", "program", "error"),
    "loop": ("s=>{for(t=Date.now();Date.now()<t+2e4;);}", "function", "timeout"),
    "heap": ("a=[];for(i=400;i--;)a.push(Array(2e5).fill(i))", "program", "memory"),
    "buffer": ("s=>Buffer.alloc(4e8,1)", "function", "memory"),
    "flood": ('s=>{for(i=1e3;i--;)console.log("x".repeat(1e4))}', "function", "output-limit"),
}


@needs("node")
def test_javascript_programs_and_functions(repo):
    repo.puzzle(rules=LIMITS)
    judged = repo.judge({name: row[0] for name, row in JAVASCRIPT.items()}, extension=".js")
    assert {name: (entry["form"], entry["verdict"]) for name, entry in judged.items()} == {
        name: row[1:] for name, row in JAVASCRIPT.items()
    }
    assert "TypeError" in judged["throws"]["failure"]["stderr"]
    assert "helpers" not in judged["throws"]["failure"]["stderr"]


@needs("node")
def test_javascript_loses_nothing_to_a_full_pipe(repo):
    text = "0123456789" * 50_000
    repo.puzzle(cases=[(text, text)])
    sources = {
        "crash": f"console.log({READ});nope",
        "exit": f"console.log({READ.replace('(0', '(process.stdin.fd')});process.exit()",
        "function": "s=>console.log(s)",
    }
    assert repo.verdicts(sources, extension=".js") == dict.fromkeys(sources, "pass")


@needs("node")
@pytest.mark.parametrize("abi", ["", "0"])
def test_javascript_ignores_a_package_json_in_the_temporary_folder(repo, abi):
    repo.puzzle(cases=[("ab", "ba")])
    (repo.temp / "package.json").write_text('{"type": "module"}')
    sources = {"a": JAVASCRIPT["sync"][0]}
    assert repo.verdicts(sources, extension=".js", env={"GOLF_LANDLOCK_ABI": abi}) == {"a": "pass"}


@needs("node")
def test_javascript_call_cases(repo):
    repo.puzzle(cases=[{"args": [[1, 2], 1], "returns": [None, 1]}], rules='function = "p"')
    sources = {
        "right": "p=(a,b)=>[null,true]",
        "bigint": "const p=(a,b)=>[null,1n];q=0",
        "undefined": "p=(a,b)=>[undefined,1]",
        "nan": "p=(a,b)=>[NaN,1]",
        "cycle": "p=a=>(a[0]=a,a)",
        "unnamed": "a=>[null,1]",
    }
    assert repo.verdicts(sources, extension=".js") == {
        **dict.fromkeys(["right", "bigint"], "pass"),
        **dict.fromkeys(["undefined", "nan", "cycle"], "wrong"),
        "unnamed": "invalid",
    }


@needs("pwsh")
def test_powershell_programs(repo):
    repo.puzzle(cases=[("a―ツ\né", "a―ツ!\né!")], rules=LIMITS)
    sources = {
        "input": '$input|%{"$_!"}',
        "read-host": 'echo "$(Read-Host)!";(read-host)+"!"',
        "literal": '"a―ツ!";"é!"',
        "echo-only": "$a=Read-Host",
        "syntax": "(",
        "hog": '$a=1..40|%{"$_"*1e7};$input|%{"$_!"}',
    }
    judged = repo.judge(sources, extension=".ps1")
    assert {name: entry["verdict"] for name, entry in judged.items()} == {
        **dict.fromkeys(["input", "read-host", "literal"], "pass"),
        "echo-only": "wrong",
        "syntax": "error",
        "hog": "memory",
    }
    assert judged["echo-only"]["failure"]["actual"] == ""


@needs_sandbox
@pytest.mark.parametrize(
    ("extension", "source"),
    [
        pytest.param(
            ".js",
            'for(f of[_=>require("fs").readFileSync("{file}"),'
            '_=>require("child_process").execFileSync(process.execPath,["-v"])])'
            'try{{f();console.log("escaped")}}catch{{console.log("held")}}',
            marks=needs("node"),
        ),
        pytest.param(
            ".ps1",
            '{{[IO.File]::ReadAllText("{file}")}},{{& "$PSHOME/pwsh" -v}}|'
            '%{{try{{$null=&$_;"escaped"}}catch{{"held"}}}}',
            marks=needs("pwsh"),
        ),
    ],
)
def test_other_languages_are_confined_too(repo, extension, source):
    repo.puzzle(cases=[("", "held\nheld")])
    source = source.format(file=repo.root / "cases/reverse/cases.json")
    assert repo.judge({"spy": source}, extension=extension)["spy"]["failure"] is None


def documented_row(name):
    page = (PROJECT / "docs/languages.md").read_text(encoding="utf-8")
    return re.search(rf"^\[languages\.{name}\][^\0]*?(?=^```)", page, re.MULTILINE)[0]


@needs_sandbox
def test_the_documented_row_gives_numpy_to_its_own_entries_only(repo):
    """The tests' own packages stand in for the folder that the page has NumPy installed in."""
    packages = Path(importlib.util.find_spec("numpy").origin).parent.parent
    repo.puzzle(cases=[("1 2 3", "14")])
    repo.write("golf.toml", documented_row("numpy").replace("/opt/golf-numpy", str(packages)))
    source = "from numpy import*;a=int_(input().split());print(a@a)"
    sources = {
        "right.numpy": source,
        "plain.py": source,
        "hog.numpy": "from numpy import*;ones(10**12)",
        "spy.numpy": f"open({str(repo.root / 'cases/reverse/cases.json')!r});print(14)",
    }
    path = {"PATH": f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"}
    verdicts = repo.verdicts(sources, extension="", env=path)
    assert verdicts == {"right": "pass", "plain": "error", "hog": "memory", "spy": "error"}


@needs("perl")
def test_golf_toml_adds_a_language_with_its_own_ranking(repo):
    repo.puzzle(cases=[("golf", "flog")], rules="[par]\nperl = 20")
    repo.write("golf.toml", documented_row("perl"))
    repo.write("solutions/reverse/a.pl", "use strict;chop($_=<>);print~~reverse")
    repo.write("solutions/reverse/b.py", "lambda s:s[::-1]")
    report = repo.json("score")
    assert [(entry["language"], entry["rank"]) for entry in report["entries"]] == [
        ("perl", 1),
        ("python", 1),
    ]
    assert report["runtimes"]["perl"].startswith("5.")


def test_a_row_needs_only_an_extension_and_a_command(repo):
    """Even for a language whose empty program prints its input."""
    repo.puzzle(cases=[("ab", "b")])
    row = 'extension = ".sed"\ncommand = ["sed", "-f", "{entry}"]'
    repo.write("golf.toml", f"[languages.sed]\n{row}")
    assert repo.verdicts({"a": "s/a//"}, extension=".sed") == {"a": "pass"}


def test_a_runtime_is_asked_for_its_version_in_its_row_s_environment():
    version = "-c", "echo 7.$POWERSHELL_TELEMETRY_OPTOUT"
    row = replace(BUILT_IN["powershell"], command=("sh",), locate=(), version=version)
    assert find_runtime(row).version == "7.1"


@pytest.mark.parametrize(
    ("command", "version", "notice"),
    [
        ("no-such-runtime", "[]", "is not installed"),
        ("false", "[]", "does not start"),
        ("sh", '["-c", "echo no ICU >&2; exit 1"]', "does not start (no ICU)"),
        ("echo", '["1.0"]', "too old"),
        ("echo", '["22.1"]', "fails its self-test"),
    ],
)
def test_a_missing_or_broken_runtime_skips_its_entries(repo, command, version, notice):
    repo.puzzle()
    row = f'command = ["{command}", "{{entry}}"]\nversion = {version}\nlocate = []'
    repo.write("golf.toml", f"[languages.javascript]\n{row}")
    sources = {"a": "s=>s", "b": "s=>s+s"}
    assert repo.verdicts(sources, extension=".js") == {"a": "skipped", "b": "skipped"}
    stderr = repo.golf("score").stderr
    assert stderr.count(notice) == 1
    assert "install Node.js" in stderr


def test_a_named_python_that_is_absent_gets_a_notice(repo):
    repo.puzzle()
    repo.write("golf.toml", 'python = "3.99"')
    repo.write("solutions/reverse/a.py", "lambda s:s[::-1]")
    done = repo.golf("score", "--strict")
    assert "names Python 3.99" in done.stderr
    assert "Judging on Python 3." in done.stderr


@pytest.mark.parametrize("command", ["no-such-python", shutil.which("true")])
def test_python_must_name_a_cpython(repo, command):
    repo.puzzle()
    assert command in repo.golf("score", "--python", command, status=2).stderr
