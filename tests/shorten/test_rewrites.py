"""The table of rewrites, the printer under it, and the promise of the proven ones."""

import ast
import inspect
import io
import random
import re
import subprocess
import sys
import warnings
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.puzzle.rules import Count
from harness.pysource.syntax import identifiers, parse
from harness.shorten import literals, rewrites
from harness.shorten.patterns import Finder, Form
from harness.shorten.printer import Printer
from harness.shorten.program import Program, walk
from harness.shorten.steps import Goal, moves, moves_by, openings
from tests.pythons import OTHERS

pytestmark = pytest.mark.filterwarnings("ignore")

VERSION = sys.version_info[:2]
JUDGED = Goal(Count(), VERSION)
PROVEN = Goal(Count(), VERSION, trusts=("proven",))
REWRITES = list(dict.fromkeys(rewrite for rewrite, _ in rewrites.table()))
FORMS = [find for _, find in rewrites.table() if isinstance(find, Form)]


def behaviour(source, stdin="1\na b\n"):
    """What it prints, and the kind of error that ends it. A loop is cut off."""
    printed, lines, fuel = io.StringIO(), io.StringIO(stdin), iter(range(20_000))

    def trace(frame, *_):
        return (frame.f_code.co_filename == "<string>" and next(fuel) >= 0 and trace) or None

    own = {"print": partial(print, file=printed), "input": lambda: lines.readline().rstrip("\n")}
    own |= {"open": lambda _: lines, "exit": sys.exit}
    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        exec(source, {"__name__": "__main__", "__builtins__": __builtins__ | own})
    except SystemExit:
        pass
    except Exception as error:
        return printed.getvalue(), type(error)
    finally:
        sys.settrace(earlier)
    return printed.getvalue(), None


def rewritten(source, rewrite):
    finder = Finder(Program(parse(source), VERSION))
    finds = [find for each, find in rewrites.table() if each == rewrite]
    return [move.text for find in finds for move in moves_by(rewrite, find, finder, JUDGED)]


def tight(source, version=VERSION):
    return Printer(version).text(parse(source))


@pytest.mark.parametrize("rewrite", REWRITES, ids=lambda rewrite: rewrite.name)
def test_a_rewrite_turns_its_example_into_one_that_prints_the_same(rewrite):
    expected = behaviour(rewrite.example)
    found = [behaviour(text) for text in rewritten(rewrite.example, rewrite)]
    assert expected[0] and not expected[1]
    assert expected[0] in [printed for printed, _ in found]
    assert set(found) == {expected} or rewrite.trust != "proven"
    assert rewrite.why.endswith(".")
    assert [each.name for each in REWRITES].count(rewrite.name) == 1


def test_every_pattern_matches_itself_and_names_only_its_own_parts():
    parts = {"N": "4", "M": "5", "X": "'a'", "Y": "'b'", "P": "(p<1)", "Q": "(q<1)"}
    for form in FORMS:
        before, after = form.text.split(" -> ")
        text = before.replace("@", "+")
        parts["I"] = "3" if "int(text(I))" in after else "i"
        text = re.sub(r"\b[A-Z]+\b", lambda name: parts.get(name[0], name[0].lower()), text)
        program = Program(
            parse(f"import bisect,collections,copy,functools,itertools,math,re,sys\n{text}"),
            VERSION,
        )
        unconditional = Form(before, after, condition="")
        list(form.edits(Finder(program)))
        edits = next(unconditional.edits(Finder(program)), None)
        assert edits and form.needs <= Finder(program).has, form.text
        made = parse(program.text(program.edited(edits)))
        assert made and not any(map(str.isupper, identifiers(made))), form.text


@pytest.mark.parametrize(
    ("before", "after", "is_proven"),
    [
        (r"print('\x1f')", 'print("\x1f")', True),
        (r"print('\\_')", r'print("\_")', True),
        ("import re;re.findall(a,b,re.IGNORECASE)", "import re\nre.findall(a,b,2)", True),
        ("range(a),range(b),range(c)", "d=range\nd(a),d(b),d(c)", True),
        ("import math as m;m.gcd(m.e,m.pi,m.tau)", "from math import*\ngcd(e,pi,tau)", True),
        ("if a:\n b=1\n c=2", "if a:b=1;c=2", True),
        ("f(list(y))", "f([*y])", True),
        ("f(a==0)", "f(a<1)", False),
        ("f(o if o else i)", "f(o or i)", False),
        ("if z!=0:a=1;b=2", "if z:a=1;b=2", False),
        ("f(len(A)==0)", "f(not A)", False),
        ("f(a==True)", "f(a)", False),
        ("s=s+x", "s+=x", False),
        ("s.append(0)", "s+=0,", False),
        ("if c:o+='x'", 'o+="x"*c', False),
        ("f(a<b and b<c)", "f(a<b<c)", False),
        ("a=g(1);f(a)", "f(g(1))", False),
        ("f(2*a if b else c)", "f(a*2if b else c)", False),
        ("n=g(1);f(n if n>1else 0)", "f(n if(n:=g(1))>1else 0)", False),
        ("s.replace('a','b')", 's.replace(*"ab")', True),
        ("if a:b=1", "a and(b:=1)", True),
        ("[s[i]for i in range(len(s))if s[i]]", "[i for i in s if i]", False),
        ("for p in q:f(p[1],p[0])", "for p,a in q:f(a,p)", False),
        ("for i in range(9):\n if a:b", 'exec("if a:b\\n"*9)', False),
        ("o=''\nfor c in s:o+=c\nprint(o)", "for c in s:print(end=c)", False),
        ("b=0\nfor w in s:\n if f(w)>f(b):b=w", "b=max(s,key=f)", False),
        ("def f(a):return-a", "f=lambda a:-a", False),
    ],
)
def test_one_step_gives(before, after, is_proven):
    found = [*openings(before, JUDGED), *moves(before, JUDGED)]
    assert (after, is_proven) in [(move.text, move.step.proven) for move in found]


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


@pytest.mark.parametrize(
    ("start", "look"),
    [
        ("word=2;print(word)", "'%(word)s'%vars()"),
        ("word=2", "globals()['wo'+'rd']"),
        ("word=2;print(word)", "eval('word')"),
        ("f=lambda word:eval('word')", "f(2)"),
        ("def word(n):return n", "word.__name__"),
    ],
)
def test_a_judged_step_spares_a_name_that_is_looked_up_where_no_case_goes(start, look):
    source = f"{start}\nif input()=='rare':print({look})"
    texts = [move.text for move in moves(source, JUDGED) if move.step.name != "alias"]
    alike = [text for text in texts if behaviour(text, "usual") == behaviour(source, "usual")]
    alike = [text for text in alike if '=="rare"' in text]
    assert [text for text in alike if behaviour(text, "rare") != behaviour(source, "rare")] == []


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


TIGHT = [
    "a=1if b else 0 or 2if 1.else.5",
    "a=0xffffffffffffff and 1e9or-1 .real**-2,",
    "for*a,b in c,*d:a+=*b,;e=lambda*f,g=1:(h:=f)",
    "while a:=f(b:=1,*c or d):[(e:=1,2),{f:=3},a[g:=1],a[*b,1]]",
    "if a:\n if b:c\n d;e\nelif not f in g:0\nelse:\n try:h\n except(A,B)as e:raise e from f",
    "from.import a\nfrom b import*\nwith a as(b,c),d:del e,f",
    'print(f"{a=}{b!r:>{c}}{\'d\'}{ {1}}{(lambda:0)}{{",rf"\\n\\t{a}",b"\\xff\\N")',
    "match a:\n case 1if b:c\n case _:d",
    "@a\nasync def f(a,/,b:int=1,*,c,**d)->0:return[await a async for a in(b if c else d)]",
]


@pytest.mark.parametrize("source", TIGHT)
def test_the_printer_gives_back_what_is_already_tight(source):
    assert tight(ast.unparse(parse(source)), (3, 11)) == source


@pytest.mark.parametrize("module", [random, re, subprocess])
def test_the_printer_keeps_a_real_module_as_it_is(module):
    def flat(tree):
        for node in reversed([*walk(tree)]):
            if isinstance(node, ast.BoolOp):
                is_like = lambda each: getattr(each, "op", 0) == node.op  # noqa: B023, E731
                node.values = [v for n in node.values for v in (n.values if is_like(n) else [n])]
        return ast.dump(tree)

    source = inspect.getsource(module)
    assert flat(parse(tight(source))) == flat(parse(source))


@pytest.mark.parametrize("python", OTHERS[:1] + OTHERS[-1:])
def test_the_printer_keeps_to_the_oldest_grammar(python):
    source = "\n".join(tight(each, (3, 8)) for each in TIGHT if not each.startswith("match"))
    subprocess.run(
        [python, "-Wignore", "-c", "import ast;ast.parse(open(0).read())"],
        input=source,
        text=True,
        check=True,
    )


AWKWARD = [*"\0\r\n\\'\"07nNx{}\xff\x1f\ud800―", '"""', "'''"]


@given(st.lists(st.sampled_from(AWKWARD), max_size=8).map("".join), st.floats(0, allow_nan=False))
def test_a_literal_reads_back_as_its_value(text, number):
    field = ast.FormattedValue(ast.Constant(1), -1, None)
    formatted = Printer(VERSION).text(
        ast.JoinedStr([ast.Constant(text), field, ast.Constant(text)])
    )
    with warnings.catch_warnings(action="ignore"):
        for value in text, text.encode(errors="surrogatepass"):
            assert eval(literals.string(value).encode()) == value
        assert eval(formatted.encode()) == f"{text}1{text}"
    assert repr(eval(literals.number(number))) == repr(abs(number))
    assert len(literals.number(number)) <= len(repr(number)) or number == float("inf")
