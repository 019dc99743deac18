"""`count` gives hints and tips. Following hints, singly or together, changes no program."""

import ast
import itertools
import json
import re
import subprocess
import sys
import time
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.entry.entry import name_entry, with_content
from harness.features.pack.coaching import coach
from harness.language import BUILT_IN
from harness.puzzle.rules import Count, Rules
from harness.shorten.edits import edited
from tests.pythons import since
from tests.support import PROJECT


def entry_of(source, rules=None):
    data = source.encode() if isinstance(source, str) else source
    return with_content(name_entry("you.py", "", BUILT_IN), data, rules or Rules())


def hints_for(source, rules=None):
    return coach(entry_of(source, rules), rules or Rules())


def tidied_by_hints(source, rules=None):
    entry = entry_of(source, rules)
    edits = [edit for hint in hints_for(source, rules).hints for edit in hint.edits]
    return edited(entry.text, edits).encode(entry.receipt.encoding)


def parsed(data):
    """By CPython from the bytes, so that a coding comment takes part."""
    with warnings.catch_warnings(action="ignore"):
        return ast.dump(ast.parse(data))


@pytest.mark.parametrize(
    ("source", "tidied"),
    [
        ("print( 1 if x else 2 )", "print(1if x else 2)"),
        ("x  or  y", "x or y"),
        ("a=1 ;\n\n# why\nb=2  # how\n#end", "a=1\nb=2"),
        ("if a:\n    if b:\n        c\n    d", "if a:\n if b:\n  c\n d"),
        ("f(1, # one\n  2)", "f(1,2)"),
        ("a = not \\\n b", "a=not b"),
        ("x = f'{a = } {b :>3} # c'", "x=f'{a = } {b :>3} # c'"),
        ("x = '''a \n\n  #b'''", "x='''a \n\n  #b'''"),
        ("é = 'ツ' + é", "é='ツ'+é"),
        ("a = 1\rb = 2", "a=1\rb=2"),
        ("#!/bin/python\n# coding: utf-8\n'―'", "'―'"),
        ("print( open(0).read())", "print(open(0).read())"),
        ("print( 'the door is open')", "print('the door is open')"),
        (b"#coding:L1\nx = '\xe9\x85'", b"#coding:L1\nx='\xe9\x85'"),
        (b"#coding:L1\nx = 1 #\xe9", b"#coding:L1\nx=1"),
        ("#a\n#b\n#coding:L1\nx = 'é'", "#a\n#b\n#coding:L1\nx='é'"),
    ],
)
def test_the_hints_together_give(source, tidied):
    assert tidied_by_hints(source) == entry_of(tidied).source


@pytest.mark.parametrize(
    "source",
    ["0 or x", "1 .real", "0x1 for", "'' ''", "[1 async for a in b]", "if a:\n\tb", "", "print ("],
)
def test_what_is_needed_or_broken_gets_no_hint(source):
    assert hints_for(source).hints == ()


@pytest.mark.parametrize(
    "source",
    [
        "print( open(__file__).read()[-3:]) #abc",
        "print( *open('entry.py')) #abc",
        "import os;print( os.path.getsize('entry.py') + 1)",
        "import fileinput;print( *fileinput.input('entry.py'))",
        "import fileinput,sys;sys.argv *= 2;print(*fileinput.input())",
        "from os import *;print( stat('entry.py')[6])",
        "print( __import__('os').stat('entry.py')[6])",
        "import random;print( random._os.stat('entry.py')[6])",
        "import tokenize as t;print( *t.open('entry.py'))",
        "n = 'entry.py';print(*open(n))",
        "exec( 'import os;print(os.stat(\"entry.py\"))')",
        "o = open;print(*o('entry.py'))",
        "import sys;print( sys._getframe().f_lineno)",
        "from inspect import *;f=lambda:getsource(f)",
        "#shown by help\ndef f():0\nhelp( f)",
        "exec( 'print(*open(__file__))') #abc",
        "import sys;sys.stderr = sys.stdout;1/0",
        "from fileinput import*;print( *input('entry.py'))",
        "from fileinput import input as f;print( *f('entry.py'))",
        "print( *type(open(0,'rb',0))('entry.py'))",
        "import sys;print( *type(sys.stdin.buffer.raw)(__file__))",
        "print( *eval('op'+'en')('entry.py'))",
        "from os.path import*;print( getsize('entry.py'))",
        "import os.path as p;print( p.getsize('entry.py'))",
        "from os import path;p=path;q=p;print( q.getsize('entry.py'))",
        "import ast;print( ast.dump(ast.parse(open('entry.py').read())))",
        "import pathlib;print( pathlib.Path('entry.py').read_text())",
        "import gzip;print( gzip.GzipFile('entry.py'))",
        "exec( input())",
        "print( eval(input()))",
        "s = input();t=s.replace(*'^*');exec('print(%s)'%t)",
        "import sys\nfor line in sys.stdin:exec( line)",
        "from sys import*;e=eval;print( e(argv[1]))",
        "print( *map(eval,open(0)))",
        "lambda s: eval(f'{s}+1')",
        "a = [];a.append(input());exec(a[0])",
        "a = [0];a[0]=input();exec(*a)",
        "def f():return input()\nexec( f())",
        "exec( ''.join(chr(int(x))for x in input().split()))",
        "import sys;print( *type(sys.stdin.buffer.raw)(sys.argv[0]))",
        "d={};d[input()]=1\nfor k in d:exec( k)",
        "x=y=[];y+=[input()];exec( x[0])",
        "import heapq;q=[];heapq.heappush(q,input());exec( q[0])",
        "from collections import*;q=deque();q.appendleft(input());exec( q[0])",
        "match input():\n case x:exec( x)",
        "f = eval",
        'exec( "print(eval(input()));%s"%1)',
        's=input();exec( "exec(s)")',
        'exec( "s=input()");exec(s)',
        "exec( '%c'*9%(*map(int,input().split()),))",
        "exec( int(input()).to_bytes(99))",
        'exec( "".join(map(chr,map(int,open(0)))))',
        f"import os;exec( bytes.fromhex('{b'os.stat(__file__)'.hex()}'))",
        "exec( bytes.fromhex('%s'))" % b"print(*open(__file__))".hex(),  # noqa: UP031
    ],
)
def test_a_source_that_may_read_itself_is_left_alone(source):
    hints = hints_for(source)
    assert hints.hints == ()
    assert "its own source" in hints.notes[0]


@pytest.mark.parametrize(
    "source",
    [
        "print( *open(n:=0))",
        "n=0;o=open;print( *o(n))",
        "dis=glob=help=1;print( dis,glob,help)",
        "import sys;print( *sys.argv[1:],*sys.stdin)",
        "import os;print( os.read(0,9))",
        "import io,sys;print( *io.TextIOWrapper(sys.stdin.buffer))",
        "import fileinput;print( *fileinput.input())",
        "exec( 'print(*open(0));'*2)",
        "from fileinput import*;print( *input())",
        "import os;print( os.path.commonprefix(input().split()))",
        "import os.path;print( os.path.basename(input()))",
        "from os import path;print( path.join('a','b'))",
        "from os.path import*;print( splitext(input()))",
        "import os;p=os.path;print( p.normpath(input()))",
        "import os;print( os.path.abspath(input()),os.path.curdir,os.pardir)",
        "import tomllib;print( tomllib.loads(input()))",
        "exec( \"print(eval('1+2'));\"*int(input()))",
        "x=['1','+','2'];print( eval(''.join(x)),len(x),input())",
        "import ast;print( ast.literal_eval(input()))",
        "from ast import*;print( literal_eval(input()))",
        "import urllib.parse,csv;print( urllib.parse.quote(input()),csv.QUOTE_ALL)",
        "from pathlib import PurePath;print( PurePath(input()).stem)",
        "exec( 'print(input());'*int(input()))",
        "lambda n:eval( '1+'*n+'1')",
        "n=int(input());print( eval('*'.join(str(n))),eval('%d+1'%n))",
        "for c in'+-':print( eval(f'{len(input())}{c}1'))",
        "from sys import stdin,stderr;print( *open(stdin.fileno()),file=stderr)",
    ],
)
def test_a_source_that_only_looks_as_if_it_read_itself_gets_its_hints(source):
    assert tidied_by_hints(source) == source.replace("( ", "(").encode()


def test_a_raw_count_makes_the_editors_bytes_free():
    hints = hints_for(b"a=1\r\nb=2\r\n", Rules(count=Count(raw=True)))
    assert tidied_by_hints(b"a=1\r\nb=2\r\n", Rules(count=Count(raw=True))) == b"a=1\nb=2"
    assert [hint.saving for hint in hints.hints] == [1, 2]


def test_a_look_alike_and_an_eleventh_bar_are_advice():
    [twin] = hints_for("a='―'\nb='—'").hints
    assert (twin.kind, twin.line, twin.column, twin.saving) == ("look-alike", 2, 4, 2)
    assert not twin.proven
    assert "changes what is printed" in twin.message
    assert hints_for(f"'{'―' * 10}'").hints == ()
    [extra] = hints_for(f"'{'―' * 11}'").hints
    assert (extra.kind, extra.column, extra.saving, extra.edits) == ("past-discount", 12, 2, ())
    assert [hint.kind for hint in hints_for("a#—").hints] == ["comment"]


def test_a_long_source_gets_hints_for_its_start():
    hints = hints_for("a = 1 #" + "x" * 100_000 + "\nb = 2" * 100)
    assert 0 < len(hints.hints) < 20
    assert "only its start" in hints.notes[0]


ATOMS = ["0", "1", "1.", ".5", "0x1", "0xf", "1e1", "1j", "e", "f", "r", "b", "é", "..."]
ATOMS += ["''", '""', "'a #'", "f'{e = }'", "'―'"]
PATTERNS = ["X or X", "X and X", "X in X", "X is not X", "X if X else X", "X * X", "X - - X"]
PATTERNS += ["[ X for e in [ X ] ]", "( X ) . real", "f ( X , * X )", "( lambda : X )"]
STATEMENTS = ["X", "e = X ;", "if X :\n    f = X\n", "for e in X :\n\tif X :\n\t\tX\n\tX"]
LINE_ENDS = ["\n", " \n", "\n\n", " # é\n", "\n#coding:L1\n", "\r\n", "\r", "\n  # c\n"]


@st.composite
def sources(draw):
    def pick(options):
        return draw(st.sampled_from(options))

    def fill(template, depth):
        first, *rest = template.split("X")
        for piece in rest:
            nests = depth and "if" not in template.split("\n")[0][1:] and draw(st.booleans())
            first += (fill(pick(PATTERNS), depth - 1) if nests else pick(ATOMS)) + piece
        return first

    head = pick(["", "\n", "#c\n", "#coding:L1\n", "#!p\n#coding:u8\n", "#a\n\n#coding:L1\n"])
    lines = [fill(pick(STATEMENTS), 1) + pick(LINE_ENDS) for _ in range(draw(st.integers(1, 2)))]
    return (head + "".join(lines)).encode("utf-8")


@given(sources(), st.randoms())
def test_any_choice_of_hints_keeps_the_program_and_saves_what_it_says(source, rng):
    entry = entry_of(source)
    try:
        original = parsed(entry.source)
    except SyntaxError:
        return
    hints = [hint for hint in coach(entry, Rules()).hints if hint.proven]
    for chosen in [*([hint] for hint in hints), hints, rng.sample(hints, len(hints) // 2)]:
        text = edited(entry.text, [edit for hint in chosen for edit in hint.edits])
        followed = entry_of(text.encode(entry.receipt.encoding))
        assert parsed(followed.source) == original
        if b"\r" not in entry.source:
            assert entry.score - followed.score == sum(hint.saving for hint in chosen)


def test_a_tidied_program_prints_the_same(tmp_path):
    source = "for n in [0 , 1 ,2]:  # all\n    print(n and 1 or 0 or 'x' , 1 if n else 2)\n"
    outputs = []
    for data in source.encode(), tidied_by_hints(source):
        (tmp_path / "entry.py").write_bytes(data)
        outputs.append(subprocess.check_output([sys.executable, "-I", tmp_path / "entry.py"]))
    assert outputs == [b"x 2\n1 1\n1 1\n"] * 2


def test_count_shows_hints_and_knows_the_puzzle(repo):
    repo.puzzle("box", [("a", "─")])
    repo.write("solutions/box/you.py", "print('─' ) #\x1b[2J—\n")
    repo.write("solutions/box/you.js", "console.log( 1 )")

    shown = repo.golf("count", "solutions/box/you.py").stdout
    hints = json.loads(repo.golf("count", "solutions/box/you.py", "--json").stdout)["hints"]

    assert [(h["kind"], h["line"], h["column"], h["saving"]) for h in hints] == [
        ("space", 1, 10, 1),
        ("comment", 1, 12, 9),
    ]
    assert "22 → 12" in shown
    assert "\x1b" not in shown
    assert "Python only" in repo.golf("count", "solutions/box/you.js").stdout


def test_a_tip_is_likely_to_be_right_and_comes_once(repo):
    repo.puzzle()
    source = (
        "rows=[]\nfor char in input():rows.append(char+'')\nprint(''.join(rows[::-1]+rows[:0]))"
    )
    tips = repo.json("count", repo.write("solutions/reverse/you.py", source))["tips"]
    assert [tip["after"] for tip in tips] == [
        "r, c",
        'rows=[char+""for char in input()]',
        'rows+=char+"",',
        "char",
        'print(*rows[::-1]+rows[:0],sep="")',
    ]


@pytest.mark.parametrize(
    ("source", "untrue"),
    [
        ("s=input();s=s.split();print(s.index('a'))", "find"),
        ("s=input();s=eval(s);print(s[1:].index(1))", "find"),
        ("s={1,2};print(s.copy())", "*1"),
        ("print(*reversed({1:2}))", "[::-1]"),
        ("s={*input()}\nif len(s)>2:print(s)", "[2:]"),
        ("d={};d.update({1:2});print(d)", "{*"),
        ("m=map(int,input());print(len([*m]),[*m][0])", "[*m]→m"),
        ("x=[]\ndef f():x.append(1)\nf();f();print(x)", "+="),
        ("x=float(input());print(x<=3)", "<4"),
        ("print(int(input())/2>=1)", ">0"),
        ("x=[];f(x);print(x)", "→[]"),
        ("def f(n):n=n*n;return n+1/n", "1/n]"),
        ("f=lambda n:n if n<=9else f(n//9+n%9)", "]["),
        ("def f(n):return n if n<=9else f(n//9+n%9)", "]["),
        ("def f(n):\n for _ in range(20):n=n*n%97\n return n", "exec"),
        ("from math import gcd", "gcd→"),
    ],
)
def test_no_tip_goes_against_what_the_program_shows(source, untrue):
    changes = [f"{tip.before}→{tip.after}" for tip in hints_for(source).tips]
    assert [change for change in changes if untrue in change] == []


def test_a_slow_machine_gets_the_same_tips(monkeypatch):
    source = "s=input()\nif len(s)>0:print(''.join(list(s)[::-1]))"
    tips = hints_for(source).tips
    clock = itertools.count(step=0.25)
    monkeypatch.setattr(time, "monotonic", lambda: next(clock))
    assert hints_for(source).tips == tips


def test_count_takes_several_files_and_gives_tips(repo):
    repo.puzzle()
    one = repo.write(
        "solutions/reverse/one.py", "s=input()\nif len(s)>0:print(''.join(list(s)[::-1]))"
    )
    two = repo.write("solutions/reverse/two.py", r"print('\\_\x1f')")

    first, second = repo.json("count", one, two)["files"]
    shown = repo.golf("count", one, two).stdout

    assert repo.json("count", one) == {"format": 1, **first}
    tips = [(tip["line"], tip["before"], tip["after"], tip["saving"]) for tip in first["tips"]]
    assert tips[0] == (2, "list(s)", "[*s]", 3)
    assert (2, "len(s)>0", 's>""', 4) in tips
    assert [(tip["name"], tip["saving"]) for tip in second["tips"]] == [("raw-character", 4)]
    assert re.search(r"3 +proven +star-display, line 2: ", shown)
    assert "two.py" in shown and "\x1f" not in shown


def test_a_source_that_runs_its_input_gets_only_judged_tips():
    tips = hints_for("print( list(eval(input())), '\\x41')").tips
    assert {"layout", "star-display"} <= {tip.name for tip in tips}
    assert not any(tip.proven for tip in tips)


def test_count_reads_standard_input(repo):
    def count(data, *flags):
        command = [*repo.command, "count", "-", *flags]
        return subprocess.run(command, input=data, cwd=repo.root, env=repo.env, capture_output=True)

    repo.puzzle(rules="count.unit = 'chars'")
    source = "print( 'ツ')\r\n".encode()

    assert json.loads(count(source, "--json").stdout)["score"] == 13
    assert json.loads(count(source, "--json", "--puzzle", "reverse").stdout)["score"] == 11
    assert "13 → 12" in count(source).stdout.decode()
    assert b"limit" in count(b"#" * 1_000_000).stderr


def test_many_wide_characters_make_a_short_receipt(repo):
    wide = "".join(map(chr, range(0x4E00, 0x4E00 + 20_000)))
    shown = repo.golf("count", repo.write("wide.py", f"'{wide}{wide[-1] * 9}'")).stdout
    assert len(shown.splitlines()) < 40
    assert wide[-1] in shown and "19,980 more" in shown


def test_hints_and_tips_need_no_process_thread_or_compiled_extra():
    program = """
import sys
sys.modules.update(dict.fromkeys(
    "resource fcntl ctypes subprocess sqlite3 multiprocessing concurrent deflate zopfli".split()
))
from harness.entry.entry import Entry, with_content
from harness.features.pack.coaching import coach
from harness.puzzle.rules import Rules
found = coach(with_content(Entry("-", "", "", "python"), b"print( list('ab'))", Rules()), Rules())
print(found.saving, found.tips[0].name)
"""
    assert (
        subprocess.check_output([sys.executable, "-c", program], cwd=PROJECT) == b"1 star-display\n"
    )


def test_the_free_bytes_that_check_shows_need_neither_rewrites_nor_compressor():
    program = "import sys,harness.features.pack.free_bytes;print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=PROJECT, text=True)
    assert set(re.findall(r"harness\.shorten\.(\w+)", loaded)) == {"edits", "hints", "layout"}


NEWER_SYNTAX = [
    "x=[{}];print( {**d for d in x})",
    "x=[[]];print( [*d for d in x])",
    "lazy import re\nimport math\nprint( re,math)",
    "word=1;print( t'{word + 1}')",
    "def word[T](other:T):print( T)",
]


@pytest.mark.parametrize("python", since(3, 15)[:1])
def test_syntax_that_the_printer_does_not_know_is_left_alone(python):
    program = """
import sys
from harness.pysource.observation.observation import observe
from harness.pysource.syntax import has_unknown_syntax, parse
from harness.shorten.names import shortest_names
from harness.shorten.printer import tightened
for text in sys.argv[1:]:
    assert has_unknown_syntax(parse(text)) and observe(parse(text)).may_notice_rewrites, text
    assert tightened(parse(text), (3, 15)) is None and shortest_names(text) == text, text
"""
    subprocess.run([python, "-B", "-c", program, *NEWER_SYNTAX], cwd=PROJECT, check=True)


@pytest.mark.skipif(sys.version_info < (3, 15), reason="needs the newer syntax")
@pytest.mark.parametrize("source", NEWER_SYNTAX)
def test_newer_syntax_gets_hints_and_a_note(source):
    found = hints_for(source)
    assert (found.saving, found.tips) == (1, ())
    assert "leaves alone" in found.notes[0]
