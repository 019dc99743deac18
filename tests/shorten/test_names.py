"""Renaming variables never changes what a program does."""

import contextlib
import io
import json
import random
import re
import subprocess
import sys

import pytest

from harness.shorten.deflate.spelling import Spellings
from harness.shorten.names import shortest_names
from tests.pythons import on_every_python

pytestmark = pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore::DeprecationWarning")

# Each prints something. `word` must stay as it is, and `spare` need not.
OBSERVED = [
    'word=spare=1;print(f"{word=}",spare)',
    'word=spare=1;print(f"{word + 1 = :3}{spare}")',
    "word=spare=1;print(f\"{spare:{len(f'{word=}')}}\")",
    'word=spare=1;print("%(word)s"%vars(),spare)',
    'word=spare=1;print("{word}".format(**locals()),spare)',
    'word=spare=1;print("{word}".format_map(globals()),spare)',
    'word=1;print((lambda spare:globals()["wo"+spare])("rd"))',
    "spare=lambda word:locals();print(spare(1))",
    "spare=lambda word:'%s'%vars();print(spare(1))",
    "spare=lambda word:dir();print(spare(1))",
    "def spare(word):return(lambda:word and vars())()\nprint(spare(1))",
    "look=vars;print((lambda word:look())(1))",
    'word=1;print(eval("wo"+"rd"))',
    'word=1;print(eval("wor%s"%"d"))',
    'word=1;print(*map(eval,["word"]))',
    'word=1;run=exec;run("print(word)")',
    "word=1;exec(\"print(eval('word'))\")",
    "word=1;exec(\"print(f'{word=}')\")",
    'word=1;print(eval("0"+"+word"*3))',
    'word=1;exec("print(word)",globals())',
    'word=1;exec(compile("print(word)","","exec"))',
    "class Box:\n def show(spare,word):print(word)\nBox().show(word=1)",
    "spare=[lambda word:word];print(spare[0](word=1))",
    "spare=lambda word:word;print(spare(**{'word':1}))",
    "spare=lambda**rest:rest;print(spare(word=1))",
    "spare=lambda word:1\nif 1:spare=lambda other,word:word\nprint(spare(1,word=2))",
    "from functools import partial;print(partial(lambda word,spare=1:word,word=1)())",
    "import threading as t;x=t.Thread(target=lambda word:print(word),kwargs={'word':1});x.run()",
    "def word(spare):0\nprint(word.__name__)",
    "def word(spare):0\nprint(str(word)[:14])",
    "def word(spare):0\nprint('{0.__qualname__}'.format(word))",
    "def word():0\nprint(getattr(word,'__na'+'me__'))",
    "spare=lambda f:print(repr(f)[:14])\n@spare\ndef word():0",
    "print((lambda word:0).__code__.co_varnames)",
    "print((lambda*,word=1:0).__kwdefaults__)",
    "import sys;print((lambda word:[*sys._getframe().f_locals])(1))",
    "from inspect import signature;print(signature(lambda word:0))",
    "word=1;print((lambda:0).__globals__['word'])",
    "class word:0\nspare=word();print(str(spare)[-30:-20])",
    "def word():\n class A:0\n print(A)\nword()",
    "from operator import*;print(attrgetter('__co'+'de__.co_varnames')(lambda word:0))",
    "class A:word=1\nspare=A;print(spare.word)",
    "word=1\nclass A:word=word\nprint(A.word)",
    "try:(lambda word:0)()\nexcept Exception as error:print(error)",
    "import sys\ntry:(lambda word:0)()\nexcept:print(sys.exception())",
    *["word:int=1;print(__annotations__)"] * (sys.version_info < (3, 14)),  # Later it is lazy.
    "if 0:word=1\ntry:word\nexcept NameError as error:print(error)",
]

# Each prints something, and has the text that it must become.
RENAMED = [
    (
        "one=1;print([two for two in[one]],[three for three in[2]])",
        "o=1;print([t for t in[o]],[t for t in[2]])",
    ),
    (
        "total=0;print([total:=total+two for two in[1,2]],total)",
        "t=0;print([t:=t+T for T in[1,2]],t)",
    ),
    ("def go():\n global gone;gone=1\ngo();print(gone)", "def G():\n global g;g=1\nG();print(g)"),
    (
        "def f(num):\n def g(new):nonlocal num;num=new\n g(2);print(num)\nf(1)",
        "def f(n):\n def g(N):nonlocal n;n=N\n g(2);print(n)\nf(1)",
    ),
    ("f=lambda one,two:one-two;print(f(two=1,one=3))", "f=lambda o,t:o-t;print(f(t=1,o=3))"),
    ("print(max([1],key=lambda key:key),end='!')", "print(max([1],key=lambda k:k),end='!')"),
    ("print((lambda max,dir,vars:max+dir+vars)(1,2,3))", "print((lambda m,d,v:m+d+v)(1,2,3))"),
    ("sum=0\nfor id in 1,2:sum+=id\nprint(sum)", "s=0\nfor i in 1,2:s+=i\nprint(s)"),
    ("max=max(1,2);print(max)", "max=max(1,2);print(max)"),
    ("if 0:min=1\nprint(min(1,2))", "if 0:min=1\nprint(min(1,2))"),
    ("len=1;del len;print(len(''))", "len=1;del len;print(len(''))"),
    (
        "from math import*\ntau/=2;ex=1;print(tau,ex,e)",
        "from math import*\ntau/=2;E=1;print(tau,E,e)",
    ),
    ("pi=3\nfrom math import*\nprint(pi)", "pi=3\nfrom math import*\nprint(pi)"),
    ("import re as regex,os;print(regex.I,os.sep)", "import re as r,os;print(r.I,os.sep)"),
    (
        "match=[1,2]\nmatch match:\n case[one,*_]:print(one)",
        "match=[1,2]\nmatch match:\n case[o,*_]:print(o)",
    ),
    (
        "match{1:[2]}:\n case{1:[*two]as both,**rest}:print(two,both,rest)",
        "match{1:[2]}:\n case{1:[*t]as b,**r}:print(t,b,r)",
    ),
    (
        "try:int('')\nexcept ValueError as error:print(error)",
        "try:int('')\nexcept ValueError as e:print(e)",
    ),
    ("real=r=1;print(f'real{real!r:>{real}}',r.real)", "R=r=1;print(f'real{R!r:>{R}}',r.real)"),
    ("größe=1;print(größe,'größe')", "g=1;print(g,'größe')"),
    ("ﬁx=1;print(fix)", "ﬁx=1;print(fix)"),
    ("num=0;exec('num+=1;print(num,\"num\");'*2)", "n=0;exec('n+=1;print(n,\"num\");'*2)"),
    ("print((lambda eval,num:eval('num'))(len,1))", "print((lambda e,n:e('num'))(len,1))"),
    ("ab,b=1,2;exec('print(a' 'b,b)')", "ab,b=1,2;exec('print(a' 'b,b)')"),
    ("exec('one=1\\ntwo=one');print(two)", "exec('o=1\\nt=o');print(t)"),
    ("print((lambda num,n:eval('num*n'))(2,3))", "print((lambda N,n:eval('N*n'))(2,3))"),
    (
        "class A:\n def f(self,num):self.num=num;print(self.num)\nA().f(1)",
        "class A:\n def f(s,n):s.num=n;print(s.num)\nA().f(1)",
    ),
    (
        "def twice(num):return 2*num\nif __name__:print(*map(twice,[1]))",
        "def t(n):return 2*n\nif __name__:print(*map(t,[1]))",
    ),
]


def printed_by(text):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(text, {"__name__": "__main__"})
    return output.getvalue()


@pytest.mark.parametrize("proven", [True, False])
@pytest.mark.parametrize("text", OBSERVED)
def test_a_name_that_the_program_observes_stays(text, proven):
    renamed = shortest_names(text, proven=proven)
    assert printed_by(renamed) == printed_by(text)
    assert renamed.count("word") == text.count("word")
    assert "spare" not in renamed


@pytest.mark.parametrize(("text", "expected"), RENAMED)
def test_other_names_become_letters(text, expected):
    assert shortest_names(text) == expected
    assert printed_by(expected) == printed_by(text)


def test_the_name_that_the_puzzle_calls_stays():
    text = "flip=lambda first,flip:first;p=1;print(flip)"
    assert shortest_names(text, keep=["flip"]) == "flip=lambda f,F:f;p=1;print(flip)"


def test_only_a_judged_renaming_trusts_the_input_to_name_no_variable():
    text = "word=line=input();print(eval(line+'+word'))"
    assert shortest_names(text) == text
    assert shortest_names(text, proven=False) == "word=l=input();print(eval(l+'+word'))"


def test_the_most_used_get_the_letters_when_there_are_too_few():
    names = [f"name{number}" for number in range(500)]
    text = "=".join(names) + "=1;print(name499,name499)"
    renamed = shortest_names(text)
    assert renamed.endswith("=n=1;print(n,n)")
    assert len({*renamed.split("=")[:-1]}) == len(names)
    assert printed_by(renamed) == "1 1\n"


@pytest.mark.parametrize("text", ["word=(", "word=1" + "+word" * 2000, "word=1;word_at_1_=2"])
def test_what_is_not_understood_is_left_alone(text):
    assert shortest_names(text) == text


@pytest.mark.skipif(sys.version_info < (3, 12), reason="needs the newer syntax")
def test_newer_syntax():
    assert shortest_names('word="";f"{"word" + word}"') == 'w="";f"{"word" + w}"'
    assert "Word" in shortest_names("def f[Word](x:Word):print(Word)")


class Programs:
    """Random programs in which a few names are bound, hidden and observed in every way."""

    NAMES = ("aa", "ab", "ac", "a", "b", "len")

    def __init__(self, seed):
        self.rng = random.Random(seed)

    def fill(self, forms, depth):
        def part(found):
            match found[1]:
                case "E":
                    return self.expression(depth - 1)
                case "B":
                    return "\n " + self.block(depth - 1).replace("\n", "\n ")
            return names[int(found[1])]

        names = self.rng.sample(self.NAMES, 3)
        return re.sub(r"\$(.)", part, self.rng.choice(forms))

    def expression(self, depth):
        leaves = ["$0"] * 12 + [str(self.rng.randrange(99)), "f'{$0=}'", "eval('$0')"]
        forms = ["($E,$E)", "[$E for $0 in[$E]]", "[$E for $0 in[1]for $1 in[$2]]", "($0:=$E)"]
        forms += ["[*($E for $0,$1 in[($2,2)])]", "(lambda $0,$1=$E:$E)($E)", "f'{$0}'"]
        forms += ["(lambda $0,$1:$E)($1=$E,$0=$E)", "[lambda $0:$E][0]($0=$E)", "(lambda:$E)()"]
        forms += ["eval('[$1 for $0 in[$2]]')", "(lambda $0:sorted(vars()))($E)"]
        return self.fill(forms if depth > 0 else leaves, depth)

    def block(self, depth):
        simple = ["$0=$E", "print($E)", "print($E)", "exec('$0=$1,;'*2)"]
        forms = ["def go($0):$B\ngo($E)", "def go($0=$E):$B\ngo($0=$E)", "for $0 in[$E]:$B"]
        forms += ["def go():\n global $0$B\ngo()", "class Box:$B", "match $E:\n case $0:print($E)"]
        forms += ["def go($0):\n def on():nonlocal $0;$0=$E\n on()$B\ngo($E)", "if 0:$B"]
        lines = (self.fill(simple + forms * (depth > 0), max(depth, 1)) for _ in range(2))
        return "\n".join(lines)

    def program(self):
        return "aa,ab,ac,a,b=range(5)\n" + self.block(2) + "\nprint(aa,ab,ac,a,b)"


RUN_ALL = """
import contextlib, io, json, sys
def run(text):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        try: exec(text, {})
        except (NameError, SyntaxError) as error: print(type(error).__name__)
    return output.getvalue()
json.dump([[*map(run, texts)] for texts in json.load(sys.stdin)], sys.stdout)
"""


@pytest.fixture(scope="module")
def renamings():
    """Each is a program, its shortest names, and letters drawn at random."""
    found = []
    for seed in range(100):
        text, rng = Programs(seed).program(), random.Random(seed)
        spellings = Spellings(short := shortest_names(text), [], proven=True)
        spelling = spellings.given
        for _ in range(30):
            spelling = spellings.with_letter(spelling, rng)
        found.append([text, short, spelling.code.decode()])
    return found


@on_every_python
def test_random_programs_print_the_same_after_renaming(python, renamings):
    done = subprocess.run(
        [python, "-c", RUN_ALL], input=json.dumps(renamings), capture_output=True, text=True
    )
    assert not done.stderr
    telling = 0
    for texts, (expected, *outputs) in zip(renamings, json.loads(done.stdout), strict=True):
        if "Error" not in expected:
            assert outputs == [expected, expected], "\n\n".join(texts)
            telling += len(set(texts)) == 3
    assert telling > len(renamings) / 4
