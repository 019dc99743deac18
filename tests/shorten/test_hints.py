"""Following hints, singly or together, never changes what a program does."""

import ast
import json
import subprocess
import sys
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.entry.entry import name_entry, with_content
from harness.language import BUILT_IN
from harness.puzzle.rules import Count, Rules
from harness.shorten.hints import find_hints
from harness.shorten.layout import edited


def entry_of(source, rules=None):
    data = source.encode() if isinstance(source, str) else source
    return with_content(name_entry("you.py", "", BUILT_IN), data, rules or Rules())


def hints_for(source, rules=None):
    return find_hints(entry_of(source, rules), (rules or Rules()).count)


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
    assert hints_for(source).tidied == entry_of(tidied).source


@pytest.mark.parametrize(
    "source",
    ["0 or x", "1 .real", "0x1 for", "'' ''", "[1 async for a in b]", "if a:\n\tb", "", "print ("],
)
def test_what_is_needed_or_broken_gets_no_hint(source):
    assert hints_for(source).found == ()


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
        "exec( bytes.fromhex('%s'))" % b"print(*open(__file__))".hex(),  # noqa: UP031
    ],
)
def test_a_source_that_may_read_itself_is_left_alone(source):
    hints = hints_for(source)
    assert hints.found == ()
    assert "its own source" in hints.note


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
        "from sys import stdin,stderr;print( *open(stdin.fileno()),file=stderr)",
    ],
)
def test_a_source_that_only_looks_as_if_it_read_itself_gets_its_hints(source):
    assert hints_for(source).tidied == source.replace("( ", "(").encode()


def test_a_raw_count_makes_the_editors_bytes_free():
    hints = hints_for(b"a=1\r\nb=2\r\n", Rules(count=Count(raw=True)))
    assert hints.tidied == b"a=1\nb=2"
    assert [hint.saving for hint in hints.found] == [1, 2]


def test_a_look_alike_and_an_eleventh_bar_are_advice():
    [twin] = hints_for("a='―'\nb='—'").found
    assert (twin.kind, twin.line, twin.column, twin.saving) == ("look-alike", 2, 4, 2)
    assert not twin.proven
    assert "changes what is printed" in twin.message
    assert hints_for(f"'{'―' * 10}'").found == ()
    [extra] = hints_for(f"'{'―' * 11}'").found
    assert (extra.kind, extra.column, extra.saving, extra.edits) == ("past-discount", 12, 2, ())
    assert [hint.kind for hint in hints_for("a#—").found] == ["comment"]


def test_a_long_source_gets_hints_for_its_start():
    hints = hints_for("a = 1 #" + "x" * 100_000 + "\nb = 2" * 100)
    assert 0 < len(hints.found) < 20
    assert "only its start" in hints.note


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
    hints = [hint for hint in find_hints(entry, Count()).found if hint.proven]
    for chosen in [*([hint] for hint in hints), hints, rng.sample(hints, len(hints) // 2)]:
        text = edited(entry.text, [edit for hint in chosen for edit in hint.edits])
        followed = entry_of(text.encode(entry.receipt.encoding))
        assert parsed(followed.source) == original
        if b"\r" not in entry.source:
            assert entry.score - followed.score == sum(hint.saving for hint in chosen)


def test_a_tidied_program_prints_the_same(tmp_path):
    source = "for n in [0 , 1 ,2]:  # all\n    print(n and 1 or 0 or 'x' , 1 if n else 2)\n"
    outputs = []
    for data in source.encode(), hints_for(source).tidied:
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
