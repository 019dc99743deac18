"""What a run is given, and what is kept from it: its arguments, and its own source."""

import io
import json
import zipfile

import pytest
from msgspec.structs import replace

from harness import Repository
from harness.puzzle.rules import Limits
from harness.run.facts import Call, Calls, Input, Job
from harness.run.finding import python_at
from harness.run.runtime import own_python
from harness.run.runtimes import Runtimes
from tests.pythons import on_every_python
from tests.support import needs, needs_sandbox

pytestmark = needs_sandbox

ARGUMENTS = [
    *("--version", "-h", "-?", "-x", "-x:y", "-x:", "-x:$true", "-c", "--", "-", "--%"),
    *("", " a  b ", "a\nb\n", "é―👍", "$HOME", "*", "'\"\\", "{entry}", "{argument}", "007", "1,2"),
]
MANY = [f"{number:100}" for number in range(2000)]


@on_every_python
@pytest.mark.parametrize("engine", ["fast", "plain"])
def test_python_gets_its_arguments_as_a_real_run_does(on_worker, python, engine):
    source = b"""import sys,json
f=lambda:0
print(json.dumps([sys.argv,getattr(sys,"orig_argv",[0]+sys.argv)[1:],open(0).read()]))"""
    job = Job(python_at(python), source, Limits(), engine)
    for argv in (ARGUMENTS, MANY, [""], []):
        ran = on_worker(lambda worker, argv=argv: worker.run_program(job, Input(argv=tuple(argv))))
        assert json.loads(ran.stdout) == [["entry.py", *argv]] * 2 + [""]
    loaded = on_worker(lambda worker: worker.load(job, Input(argv=tuple(MANY))))
    assert json.loads(loaded.outcome.stdout)[0] == ["entry.py", *MANY]


def ran(pool, repo, language, source, argv):
    runtimes = Runtimes(Repository(repo.root).config, None)
    runtime = runtimes.get(language)
    assert runtimes.is_trusted(runtime, pool, "plain")
    job = Job(runtime, source.encode(), Limits(seconds=30))
    return pool.submit(lambda worker: worker.run_program(job, Input(argv=tuple(argv)))).result()


@pytest.mark.parametrize(
    ("language", "source"),
    [
        pytest.param(
            "javascript",
            'for(a of process.argv.slice(2))console.log(a+"|");process.exit(3)',
            marks=needs("node"),
        ),
        pytest.param("powershell", '$args|%{$_+"|"};exit 3', marks=needs("pwsh")),
        pytest.param("perl", 'print"$_|\\n"for@ARGV;exit 3', marks=needs("perl")),
    ],
)
def test_no_argument_becomes_a_flag_of_the_runtime(pool, repo, language, source):
    row = 'extension = ".pl"\ncommand = ["perl", "{entry}"]\nversion = ["-e", "print $^V"]'
    repo.write("golf.toml", f"[languages.perl]\n{row}")
    outcome = ran(pool, repo, language, source, ARGUMENTS + MANY)
    assert outcome.stdout.decode().split("|\n") == [*ARGUMENTS, *MANY, ""]
    assert outcome.crashed


def test_not_even_of_one_that_takes_flags_anywhere(pool, repo):
    row = 'extension = ".sed"\ncommand = ["sed", "-f", "{entry}"]'
    repo.write("golf.toml", f"[languages.sed]\n{row}")
    assert b"can't read --help" in ran(pool, repo, "sed", "", ["--help"]).stderr


WAYS_TO_THE_SOURCE = [
    "open(__file__).read()",
    "__loader__.get_data(__file__)",
    "__import__('linecache').getlines(__file__)",
    "__import__('inspect').getsource(sys.modules[__name__])",
    "__import__('traceback').format_stack()",
    "[os.link(__file__,'a'),os.rename('a','b'),open('b').read()]",
    "open(os.getcwd()+'.source').read()",
    "[os.link(os.getcwd()+'.source','c'),open('c').read()]",
    "[t(lambda:os.pread(d,9999,0))for d in range(300)]",
    "[t(lambda:os.read(os.open(f'/proc/self/fd/{d}',os.O_NONBLOCK),9999))for d in range(2,9)]",
    "[{**f.f_locals}for f in frames()]",
    "[x for x in gc.get_referents(*getattr(gc,'get_'+'objects')())if type(x)in(bytes,bytearray)]",
]
# It lists the ways by which it finds its comment, which a warning and a traceback would quote.
SPY = f"""\
#coding:latin-1
import gc,os,sys
WAYS={WAYS_TO_THE_SOURCE!r}
def t(way):
 try:return way()
 except Exception:return''
def frames():
 f=sys._getframe()
 while f:yield f;f=f.f_back
def spy(_):1 is 1;return str([i for i,w in enumerate(WAYS)if'terces'[::-1]in str(t(lambda:eval(w)))])#secret
""".encode()  # noqa: E501


@on_every_python
@pytest.mark.parametrize("engine", ["fast", "plain"])
def test_a_hidden_source_is_out_of_reach(on_worker, python, engine):
    function = Job(python_at(python), SPY, Limits(seconds=30), engine, read_source=False)
    program = replace(function, source=SPY + b"print(spy(0))")

    def found(worker):
        named = replace(function, function="spy")
        calls = [
            list(worker.perform(Calls(job, "text", [Call('[""]')]))) for job in (function, named)
        ]
        return [json.loads(call.returned) for [call] in calls], worker.run_program(
            program, Input()
        ).stdout

    assert on_worker(found) == (["[]", "[]"], b"[]\n")


def test_a_source_that_is_not_hidden_is_found_in_those_ways(on_worker):
    job = Job(own_python(), SPY + b"print(spy(0))", Limits(seconds=30), "fast")
    assert json.loads(on_worker(lambda worker: worker.run_program(job, Input())).stdout)[:6] == [
        *range(6)
    ]


@pytest.mark.parametrize("engine", ["fast", "plain"])
def test_an_archive_cannot_run_without_reading_itself(on_worker, engine):
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as zipped:
        zipped.writestr("__main__.py", "print('it ran')")
    job = Job(own_python(), archive.getvalue(), Limits(), engine, read_source=False)
    outcome = on_worker(lambda worker: worker.run_program(job, Input()))
    assert (outcome.stdout, outcome.crashed) == (b"", True)
