"""A proven step keeps what a program does, for every input."""

import importlib
import inspect
import itertools
import json
import random
import re
import subprocess
import sys

import pytest
from msgspec.structs import replace

from harness.pysource.syntax import compiles
from harness.shorten.moves import moves
from harness.shorten.openings import openings
from tests.shorten.running import BLIND, JUDGED, PROVEN, behaviour
from tests.support import FIXTURES

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.mark.parametrize(
    "source",
    [
        "list=sorted;print(list('ba'))",
        "f=lambda set:set('ab');print(f(len))",
        "import re;print(re.IGNORECASE)",
        "import math;print(pow(2,3),math.e,math.pi,math.tau)",
        "import math;e=1;print(math.e,e,math.pi,math.tau)",
        "import math,cmath;print(math.sqrt(4),cmath.sqrt(4),math.e,math.pi,cmath.e,cmath.pi)",
        "import math;m=math;print(m.e,math.pi,math.tau,math.e)",
        "from math import*;print(e);e=1;print(e,pi)",
        "print(len('a'),len('b'),len('c'),len('d'),sorted(vars())[-1])",
        "print(len('a'),len('b'),len('c'),len('d'));exec('a=1');print(len('e'))",
        "def f():\n 'Said.'\n return 1\nprint(f.__doc__)",
        "import re;print(eval('r'+'e.I*1'))",
        "a=[0,0,0,0];a[0]=1;print(a,2**-1,1/4,-2**2,(-2)**2,1000000**2,-1000000)",
        "match 1000000:\n case 1000000:print(1000000,1000000)\n case 'aaaaaaaaaaaa'|-1+2j:0",
        "print(f'{1000000}aaaaaaaaaaaaaa{1:{10}}','abcdefgh','abcdefgh','abcdefgh')",
        "def f():\n global a\n if a:a=0\n else:a=2\na=1;f();print(a)",
        "class A:\n def f(s):return len('a')+len('b')+len('c')+len('d')\nprint(A().f())",
        "a=b=list('ab');a+='c';print(b);[c]='x';[]=''",
        "def f(a):\n if a:return 1\n return 2\n print(3)\nprint(f(0),f(1))",
        "print(*range(0,*[5,2]),list(*['ab']),not not 2,2 and not not 3)",
        "from math import sqrt\nfrom cmath import*\nprint(sqrt(4),sqrt(9))",
        "import string\nstring.digits='x';print(string.digits)",
        "def f():\n 'Said.'\n return 1\nprint('{0.__doc__}'.format(f))",
        "print(['aa','bb','cc','dd','ee','ff'][0]is'aa')",
        "try:list(next(iter(''))for _ in'a')\nexcept RuntimeError:print(1)",
        "print(len('a'),len('b'),len('c'),len('d'),len('e'));del len",
        "try:list(5)\nexcept TypeError as error:print(error)",
        "import typing\ndef f(count:int):0\nprint(typing.get_type_hints(f))",
        "import re\nfrom datetime import*\nimport time\nprint(re.I,date.min,time.gmtime(0))",
        "import re\nfrom copy import copy\nimport copy\nprint(re.I,copy.copy(1))",
        "import re\nfrom math import e as m\nimport math as m\nprint(re.I,m.e)",
        "from time import gmtime\nfrom datetime import*\nprint(gmtime(0),date.min)",
        "try:from math import no_such_thing\nexcept ImportError:print(1)",
        "from math import*\nif 0:from cmath import*\nprint(sqrt(4),pi)",
        "import math\nm=math;m.pi=3;print(math.pi)",
        "def f():import math\ntry:print(math.pi)\nexcept:print(0)",
        "print({ord('x'),8,16,24,32,40},{1000,8,16,24,32},1000,1000,1000)",
        "def f(_):return[*(next(iter(''))for _ in'a')]\ntry:print(*map(f,'a'))\nexcept:print(1)",
        "for x in{100007,15}:print(x,100007,100007)",
        "print([x for x in{len('abcdefg'),15}])",
        "print(1)\nfrom math import no_such_thing\nprint(2)",
        "def g():yield\nx=g()\ntry:print([*(x.send(None)for _ in'aa')])\n"
        "except Exception as e:print(type(e))",
        "import sys,io,contextlib\nwith contextlib.redirect_stdout(f:=io.StringIO()):"
        "sys.stdout.write('a');sys.stdout.write('b')\nprint(f.getvalue(),1)",
        "def word():yield 1\nprint(str(word())[18:22])",
        "def word():return lambda:0\nprint(f'{word()}'[10:14])",
    ],
)
def test_no_proven_step_falls_for(source):
    found = [*openings(source, PROVEN), *moves(source, PROVEN)]
    assert behaviour(source)[0]
    assert [move.text for move in found if behaviour(move.text) != behaviour(source)] == []


def test_nothing_is_proven_of_a_source_that_reads_itself():
    source = "word = list(open('entry.py'));print(word)"
    assert openings(source, PROVEN) == moves(source, PROVEN) == []
    assert not any(move.step.proven for move in openings(source, JUDGED) + moves(source, JUDGED))


def test_a_variable_with_the_name_of_a_builtin_spoils_no_proof():
    assert moves("dir=id=list(input());print(dir,id)", PROVEN)


VALUES = [
    *("word", "n", "len", "0", "1", "1000000", "65536", "2.50", "True", "None", "input()", "re.I"),
    *(r"'\x1f\\_'", "'--------------'", "['north','south','east','west']", "[7,7,7,7,7]"),
    *("math.pi", "string.digits", "f'{word=}{n!r:>4}'", "ord('a')", "6*7", "list()", "str()"),
]
EXPRESSIONS = [
    *("list(str(_))", "set(repr(_))=={1}", "tuple([_,_])", "len(str(_))", "(_ and _)", "(_ or _)"),
    *("(not _)", "(not not _)", "(_ if _ else _)", "([_]+[_])", "(not _ in[_])", "(_==_)"),
    *("list(str(_) for n in range(0,2))", "(lambda list,n=_:list)(_)", "print(_)", "(n:=_)"),
    *("re.findall('a',str(_),re.IGNORECASE|re.S)", "math.floor(len(str(_)))", "[*[_]]", "(_+_)"),
]
STATEMENTS = [
    *("print(_,_)", "word=_", "n=list(str(_))", "if _:print(_)", "if not _:print(_)", "'idle'"),
    *("if _:n=_\nelse:n=_", "if _:\n if _:print(_)", "if _:pass\nelse:print(_)", "list=sorted"),
    *("for n in range(0,2,1):\n if _:continue\n else:print(_)", "e=_;print(e)", "pow(2,3)"),
    "def f(word):\n if _:return _\n else:return _\nprint(f(_))",
    "if _:print(1)\nelif _:print(1)\nelse:print(2)",
    "try:print(_)\nexcept TypeError:print(_)",
]
IMPORTS = ["import re,math,string", "import re\nimport math\nimport string\nimport itertools"]


def random_program(rng):
    def filled(template, depth):
        choices = EXPRESSIONS if depth and rng.random() < 0.7 else None
        return re.sub(
            r"(?<!\w)_(?!\w)",
            lambda _: filled(rng.choice(choices), depth - 1) if choices else rng.choice(VALUES),
            template,
        )

    lines = [filled(rng.choice(STATEMENTS), 2) for _ in range(rng.randint(1, 4))]
    return "\n".join([rng.choice(IMPORTS), "word=input();n=len(word)", *lines, "print(word,n)"])


@pytest.mark.parametrize("seed", range(40))
def test_proven_steps_keep_the_meaning_for_every_input(seed):
    rng, inputs = random.Random(seed), ["", "a\n1\n", "Aa\n\n\\_\n"]
    text = random_program(rng)
    while behaviour(text)[1] is SyntaxError:
        text = random_program(rng)
    expected = [behaviour(text, each) for each in inputs]
    found = [*moves(text, PROVEN), *openings(text, PROVEN)]
    assert found
    for _ in range(4):
        # What does not compile is no program, and never gets past the judge.
        found = [move for move in found if behaviour(move.text)[1] is not SyntaxError]
        for move in found:
            assert [behaviour(move.text, each) for each in inputs] == expected, (text, move.step)
        text = rng.choice(found).text if found else text
        found = moves(text, PROVEN)


IMPORT_LINES = ["import re", "import time", "import copy", "import math as e", "import random"]
IMPORT_LINES += ["from datetime import*", "from math import*", "from cmath import*", "import math"]
IMPORT_LINES += ["from time import time", "from random import*", "from copy import copy"]
IMPORTED = ["time", "copy", "e", "random", "sqrt", "re", "date", "pi"]
IMPORTED += ["time.sleep", "copy.copy", "e.floor", "math.floor", "random.choice", "re.escape"]


def test_proven_steps_keep_what_each_imported_name_stands_for():
    rng, steps = random.Random(0), 0
    for _ in range(150):
        head = "\n".join(rng.sample(IMPORT_LINES, rng.randint(2, 5)))
        uses = [use for use in IMPORTED if behaviour(f"{head}\n{use}")[1] is None]
        text = f"{head}\nprint({','.join(rng.sample(uses, min(len(uses), 3)))})"
        for move in moves(text, PROVEN):
            assert behaviour(move.text) == behaviour(text), (text, move.text)
            steps += 1
    assert steps > 150


def after_proven_steps(text, goal, rng, most):
    for move in openings(text, goal):
        text = move.text
    for _ in range(most):
        found = [move.text for move in moves(text, goal)]
        rng.shuffle(found)
        text = next(filter(compiles, found), text)
    return text


def test_the_idioms_print_the_same_after_proven_steps(tmp_path):
    def printed(text, stdin):
        (tmp_path / "entry.py").write_text(text, "utf-8")
        command = [sys.executable, "-ISWignore", "-Xutf8", "entry.py"]
        return subprocess.run(command, input=stdin, cwd=tmp_path, capture_output=True).stdout

    rng, changed = random.Random(0), 0
    idioms = json.loads((FIXTURES / "idioms.json").read_text("utf-8"))
    sources = [each["source"] for each in idioms if each["source"].isascii()]
    for text in [each for each in sources if "#coding" not in each]:
        after = after_proven_steps(text, PROVEN, rng, most=3)
        if after != text:
            changed += 1
            assert printed(after, b"no case\nhas this\n") == printed(text, b"no case\nhas this\n")
    assert changed > 10


@pytest.mark.parametrize(
    ("name", "calls"),
    [
        (
            "colorsys",
            "[(rgb_to_hsv(*c),hls_to_rgb(*c),yiq_to_rgb(*c))for c in product(*[[0,.3,1]]*3)]",
        ),
        ("fnmatch", "[translate(''.join(each))for each in product('*?[]!a-',repeat=4)]"),
        ("stat", "[filemode(mode)for mode in range(0,1<<16,37)]"),
    ],
)
def test_a_standard_module_does_the_same_after_proven_steps(name, calls):
    def results(text):
        names = {"product": itertools.product}
        exec(text, names)
        return eval(calls, names)

    text = inspect.getsource(importlib.import_module(name))
    # These would be taken from C, or may reach a file.
    text = text.replace("from _stat import *", "pass").replace("os.path.normcase", "str")
    text = text.replace("os.path is posixpath", "True")
    goal = replace(PROVEN, keep=tuple(re.findall(r"\w+", calls)))
    after = after_proven_steps(text, goal, random.Random(0), most=5)
    assert len(after) < 0.7 * len(text)
    assert results(after) == results(text)


def test_no_rewrite_raises_on_any_idiom():
    idioms = json.loads((FIXTURES / "idioms.json").read_text("utf-8"))
    assert sum(len(moves(each["source"], BLIND)) for each in idioms) > 1000
