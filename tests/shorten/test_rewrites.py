"""Each rewrite of the table does what its example shows, and no tip is wrong for any value."""

import re

import pytest

from harness.pysource.syntax import identifiers, parse
from harness.shorten import rewrites
from harness.shorten.matching import Finder
from harness.shorten.moves import moves
from harness.shorten.openings import openings
from harness.shorten.patterns import Direction
from harness.shorten.program import read_program
from harness.shorten.tips import find_tips
from tests.shorten.running import BLIND, JUDGED, VERSION, behaviour

pytestmark = pytest.mark.filterwarnings("ignore")

REWRITES = list(dict.fromkeys(rewrite for rewrite, _ in rewrites.table()))
FORMS = [find for _, find in rewrites.table() if isinstance(find, Direction)]


@pytest.mark.parametrize("rewrite", REWRITES, ids=lambda rewrite: rewrite.name)
def test_a_rewrite_turns_its_example_into_one_that_prints_the_same(rewrite):
    expected = behaviour(rewrite.example)
    found = [behaviour(move.text) for move in moves(rewrite.example, BLIND, only=rewrite.name)]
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
        program = read_program(
            f"import bisect,collections,copy,functools,itertools,math,re,sys\n{text}", VERSION
        )
        unconditional = Direction(before, after, condition="")
        list(form.changes(Finder(program)))
        changes = next(unconditional.changes(Finder(program)), None)
        assert changes and form.needs <= Finder(program).has, form.text
        made = parse(program.text(program.rewritten(changes)))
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


@pytest.mark.parametrize(
    "source",
    [
        "for k in range(1,int(input())+1):print(k*k)",
        "s=[1,2,2]\nfor i in 2,3:s+=[i]*s[i]\nprint(s[3])",
        "n=int(input())\nprint('none')if n>1else print(n,n)",
        "b=c=0\nfor x in 1,2:c=max(x,c+x);b=max(b,c)\nprint(b)",
        "r=[1]\nr=[0]+r+[0];print([r[i]+i for i in range(len(r)-1)])",
        "r=''\nfor c in'ab':r=c+r\nprint(r)",
        "print(len([w[0]for w in('ab','cd')]))",
        "o='';i=0;o+='a';i+=1;print(o,o,i,i)",
        "p='abc';i=0\nc=p[i];i+=1;print(c,p[i],c,p[i])",
        "f=lambda a:a.index(2);print(f([1,2]))",
        "for a in[[1,2],[2]]*2:print(a.index(2),a[0:0+1])",
        "def f(a):print(len(a)<1,len(a)>0,bool(a),''.join(a[::-1]),end='')\nf([]);f(['b'])",
        "def f(a,b):a=b+a;print(a,end='');print(b,end='')\nf('x','y');f(1,2)",
        "from math import factorial as long_name\nprint(long_name(5))",
    ],
)
def test_no_tip_is_wrong_whatever_the_values(source):
    texts = {(move.step.before, move.step.after): move.text for move in moves(source, JUDGED)}
    for tip in find_tips(source, JUDGED):
        text = texts.get((tip.before, tip.after), source)
        assert behaviour(text, "3\n") == behaviour(source, "3\n"), tip


def test_find_is_tipped_for_what_is_sure_to_be_a_string():
    for source in "input().index('a')", "lambda s:s.index('a')+len(s.strip())":
        assert "find-for-index" in [tip.name for tip in find_tips(source, JUDGED)]


@pytest.mark.parametrize(
    "text",
    [
        "print(flush=1)\nprint(0)",
        "print(f'{c>\"\x1f\"}'+f'{0}')\nprint(f'{1}')",
        "try:a\nexcept:b\ntry:a\nfinally:b",
        "f(0x" + "f" * 5000 + ",k=1)\nf(1,k=0x" + "f" * 5000 + ")",
    ],
    ids=range(4),
)
def test_no_rewrite_trips_over(text):
    assert moves(text, BLIND)


def test_a_rewrite_that_raises_is_not_swallowed(monkeypatch):
    def broken(finder):
        raise ZeroDivisionError

    monkeypatch.setattr(rewrites, "table", lambda: [(REWRITES[0], broken)])
    with pytest.raises(ZeroDivisionError):
        moves("print(1)", JUDGED)


@pytest.mark.parametrize(
    "text", ["1" + "+x" * 900, "x" + " and x" * 900, "x=[" + "x," * 7000 + "]"]
)
def test_a_program_past_the_limits_is_left_alone(text):
    assert moves(text, BLIND) == []
