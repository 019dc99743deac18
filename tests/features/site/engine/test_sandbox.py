"""Each case meets a fresh interpreter, which reaches nothing and cannot take the page down."""

from tests.features.site.support import open_file

RIGHT = "print(input()[::-1])"

# Each of these raises where it is refused, and is otherwise followed by the right answer.
ATTEMPTS = [
    "import js",
    "import pyodide",
    "import _pyodide_core",
    "import harness",
    "import msgspec",
    "import os;os.listdir('/repo')",
    "import socket;socket.socket()",
    "import ctypes;ctypes.CDLL(None).emscripten_run_script(b'0')",
    "import os;open(os.__file__,'a')",
    "import os;os.chmod(os.__file__,511)",
    "open('/tmp/kept','w')",
    "import os;os.rename('/lib','/gone')",
]


def test_an_entry_reaches_neither_the_browser_nor_the_judge(play):
    page = play("reverse")
    assert open_file(page, f"open('own','w')\n{RIGHT}")[0] == "pass"
    found = {attempt: open_file(page, f"{attempt}\n{RIGHT}")[0] for attempt in ATTEMPTS}
    assert found == dict.fromkeys(ATTEMPTS, "error")


def test_nothing_is_left_of_one_case_for_the_next(play):
    source = f"""\
import os,random,sys,time
assert os.listdir()==['entry.py']and sys.argv==['entry.py']and not hasattr(os,'seen')
assert time.localtime(0)[:4]==(1970,1,1,0)
os.seen=open('seen','w');os.mkdir('deep');os.chdir('deep');open('er','w')
{RIGHT}"""
    assert open_file(play("reverse"), source)[0] == "pass"


def test_the_next_run_works_after_any_end(play):
    page = play("reverse")
    verdicts = {
        "sum(range(2**30));sum(range(2**30));sum(range(2**30))": "timeout",
        "while 1:print('x'*999)": "output-limit",
        "a=[bytearray(1<<20)for _ in range(99)]": "memory",
        "import os;os.abort()": "error",
        "import os;os.rmdir(os.unlink(__file__)or'/entry');1/0": "error",
        "import sys;sys.setrecursionlimit(10**8);f=lambda:[*iter(f,0)];f()": "error",
    }
    for source, verdict in verdicts.items():
        assert open_file(page, source)[0] == verdict, source
        assert open_file(page, RIGHT)[0] == "pass", source
