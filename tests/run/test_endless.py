"""An entry that may never end is stopped once it has printed enough, however slowly it does."""

import os

import pytest
from msgspec.structs import replace

from harness.language import BUILT_IN, Language
from harness.puzzle.rules import Limits
from harness.run.facts import Call, Calls, Enough, Input, Job, limits_for
from harness.run.finding import find_runtime, python_at
from harness.run.runtime import own_python
from tests.pythons import on_every_python
from tests.support import needs

LIMITS = Limits(seconds=3, output_kib=64)
THREE = Enough(3)
WANTED = b"1\n2\n4\n"
PERL = Language(
    name="perl",
    title="Perl",
    extension=".pl",
    command=("perl", "{entry}"),
    version=("-e", "print $^V"),
)

# Each prints what is wanted, and then does something that would fail an ordinary entry.
PROGRAMS = [
    "n=1\nwhile 1:print(n);n*=2",
    "for n in 1,2,4:print(n)\nwhile 1:0",
    "import sys,time;sys.stdout.write('1\\n2\\n4\\n8');time.sleep(30)",
    "import sys,time;sys.stdout.buffer.write(b'1\\n2\\n4\\n');time.sleep(30)",
    "import time;f=open(1,'w');print(1,2,4,sep='\\n',file=f);time.sleep(30)",
    "print(1,2,4,'x'*10**6,sep='\\n')",
    "print(1,2,4,sep='\\n');bytes(1<<40)",
    "print(1,2,4,sep='\\n');1/0",
]


def endless(runtime, source, engine="plain"):
    return Job(runtime, source.encode(), limits_for(runtime, LIMITS), engine, is_endless=True)


def facts(outcome):
    return outcome.stdout, outcome.had_enough, outcome.crashed, outcome.limit


@pytest.fixture
def run(on_worker):
    def run(job, enough=THREE):
        return on_worker(lambda worker: worker.run_program(job, Input(enough=enough)))

    return run


@on_every_python
@pytest.mark.parametrize("engine", ["fast", "plain"])
def test_what_a_program_does_afterwards_counts_for_nothing(run, python, engine):
    runtime = python_at(python)
    found = {source: facts(run(endless(runtime, source, engine))) for source in PROGRAMS}
    assert found == dict.fromkeys(PROGRAMS, (WANTED, True, False, None))


@pytest.mark.parametrize(
    ("language", "source"),
    [
        pytest.param(
            BUILT_IN["javascript"], "for(n of[1,2,4])console.log(n);for(;;);", marks=needs("node")
        ),
        pytest.param(BUILT_IN["powershell"], "1;2;4;sleep 30", marks=needs("pwsh")),
        pytest.param(PERL, 'print"$_\\n"for 1,2,4;sleep 30', marks=needs("perl")),
    ],
    ids=["javascript", "powershell", "perl"],
)
def test_no_language_keeps_its_lines_in_a_buffer(run, language, source):
    assert facts(run(endless(find_runtime(language), source))) == (WANTED, True, False, None)


def test_the_limits_hold_until_it_has_printed_enough(run):
    def ran(source):
        job = endless(own_python(), source, "fast")
        return facts(run(replace(job, limits=replace(LIMITS, seconds=0.3))))

    assert ran("print(1,2,sep='\\n')\nwhile 1:0") == (b"1\n2\n", False, True, "cpu")
    assert ran("print('x'*70000,2,4,sep='\\n')")[3] == "output"
    assert ran("print(1,2,4,sep='\\n',end='')") == (b"1\n2\n4", False, False, None)


def test_much_output_and_every_byte_arrive_as_printed(run):
    line = bytes(byte for byte in range(256) if byte != 10) + b"\n"
    job = endless(own_python(), f"import os\nfor _ in range(200):os.write(1,{line!r})", "fast")
    assert run(job, Enough(200)).stdout == line * 200


def test_a_machine_without_terminals_still_stops_it(run, monkeypatch):
    def refuse():
        raise FileNotFoundError

    monkeypatch.setattr(os, "openpty", refuse)
    assert facts(run(endless(own_python(), PROGRAMS[1]))) == (WANTED, True, False, None)


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("python", "def f(n):\n if n>4:return str(n)\n while 1:print(n);n*=2"),
        pytest.param(
            "javascript",
            "n=>{if(n>4)return n+'';for(;;n*=2)console.log(n)}",
            marks=needs("node"),
        ),
    ],
)
def test_a_function_is_loaded_anew_after_each_call_that_was_stopped(on_worker, language, source):
    runtime = own_python()
    if language != "python":
        runtime = find_runtime(BUILT_IN[language])
    calls = [Call(f"[{n}]", enough=THREE) for n in (1, 5, 3, 6)]
    order = Calls(endless(runtime, source, "fast"), "text", calls)
    outcomes = on_worker(lambda worker: list(worker.perform(order)))
    assert [outcome.returned or outcome.stdout for outcome in outcomes] == [
        *(WANTED, b'"5"', b"3\n6\n12\n", b'"6"')
    ]
    assert not any(each.crashed or each.process_ended or each.limit for each in outcomes)


def test_a_top_level_is_stopped_too(on_worker):
    job = endless(own_python(), "f=lambda n:print(n)\nfor n in 1,2,4:f(n)\nwhile 1:0", "fast")
    loaded = on_worker(lambda worker: worker.load(job, Input(enough=THREE)))
    assert facts(loaded.outcome) == (WANTED, True, False, None)
