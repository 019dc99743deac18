"""What a driver makes of a source and of its function's results, seen from a worker."""

import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.language import BUILT_IN
from harness.puzzle.rules import Limits
from harness.run.facts import Call, Calls, Enough, Input, Job, Questions, limits_for
from harness.run.finding import find_runtime, python_at
from harness.run.inside import results
from tests.pythons import OTHERS
from tests.support import needs

LIMITS = Limits(seconds=5, memory_mib=128, output_kib=64)


class Driver:
    def __init__(self, pool, runtime):
        self.pool, self.runtime = pool, runtime

    def job(self, source):
        return Job(self.runtime, source.encode(), limits_for(self.runtime, LIMITS), "fast")

    def call(self, source, requests, task="text", takes=None, gives=None, enough=None):
        calls = [Call(request, gives, enough) for request in requests]
        order = Calls(self.job(source), task, calls, takes)
        return self.pool.submit(lambda worker: list(worker.perform(order))).result()

    def results(self, expressions, task="text", **shapes):
        """What comes of returning each expression, all in one process."""
        python = "from itertools import*\nlambda s:eval(s)"
        source = python if self.runtime.is_python else "s=>eval(s)"
        outcomes = self.call(source, [json.dumps([each]) for each in expressions], task, **shapes)
        return dict(zip(expressions, outcomes, strict=True))


@pytest.fixture(scope="module", params=[sys.executable, *OTHERS])
def python(pool, request):
    return Driver(pool, python_at(request.param))


@pytest.fixture(scope="module")
def node(pool):
    return Driver(pool, find_runtime(BUILT_IN["javascript"]))


def answers(outcomes):
    """The text for a usable result, and for any other the cause, in a list."""
    return {
        source: [outcome.unusable] if outcome.returned is None else json.loads(outcome.returned)
        for source, outcome in outcomes.items()
    }


PYTHON_SHAPES = {
    None: {"'a'": "a", "None": [""], "['a']": ["list"], "1": ["int"]},
    "lines": {
        "['a',1,2.5,True,'']": "a\n1\n2.5\nTrue\n\n",
        "map(str,range(2))": "0\n1\n",
        "[]": "",
        "[10**5000]": f"1{'0' * 5000}\n",
        "'ab'": ["str"],
        "print('a')": ["NoneType"],
        "exit()": ["NoneType"],
        "[['a']]": ["list holding ['a']"],
        r"['a\nb']": [r"list holding 'a\nb'"],
    },
    "grid": {
        "zip('a👍',[0,9])": "a0\n👍9\n",
        "['ab',[]]": "ab\n\n",
        "[[10]]": ["list holding 10"],
        "[['ab']]": ["list holding 'ab'"],
        "[1]": ["list holding 1"],
    },
    "bytes": {
        "'ツ'.encode()": "ツ",
        "bytearray(b'a')": "a",
        r"b'\xff'": ["bytes that are not UTF-8"],
        "'a'": ["str"],
    },
    "number": {
        "-3": "-3",
        "2/1": "2.0",
        "1e22": "1e+22",
        "type('',(int,),{'__str__':lambda s:'x','__repr__':lambda s:'x'})(4)": "4",
        "1j": ["complex"],
    },
}
JAVASCRIPT_SHAPES = {
    None: {"'a'": "a", "undefined": [""], "['a']": ["Array"], "1": ["number"]},
    "lines": {
        "['a',1,2.5,2n**64n,'']": "a\n1\n2.5\n18446744073709551616\n\n",
        "new Set([0,1]).keys()": "0\n1\n",
        "'ab'": ["string"],
        "console.log('a')": ["undefined"],
        "[['a']]": ["Array holding [ 'a' ]"],
    },
    "grid": {"[['a',0],'👍9']": "a0\n👍9\n", "[[10]]": ["Array holding 10"]},
    "bytes": {"Buffer.from('ツ')": "ツ", "Uint8Array.of(255)": ["bytes that are not UTF-8"]},
    "number": {"-3": "-3", "10n**22n": f"{10**22}", "'1'": ["string"]},
}
TAKEN = {
    "lines": ["a👍", "", "c"],
    "grid": [["a", "👍"], [], ["c"]],
    "bytes": [*"a👍\n\nc".encode()],
}


@pytest.mark.parametrize("shape", PYTHON_SHAPES)
def test_python_results_of_a_shape_become_text(python, shape):
    assert answers(python.results(PYTHON_SHAPES[shape], gives=shape)) == PYTHON_SHAPES[shape]


@needs("node")
@pytest.mark.parametrize("shape", JAVASCRIPT_SHAPES)
def test_javascript_results_of_a_shape_become_text(node, shape):
    assert answers(node.results(JAVASCRIPT_SHAPES[shape], gives=shape)) == JAVASCRIPT_SHAPES[shape]


@pytest.mark.parametrize("shape", TAKEN)
def test_python_takes_its_text_in_a_shape(python, shape):
    [outcome] = python.call("lambda x:str([*x])", [json.dumps(["a👍\n\nc"])], takes=shape)
    assert json.loads(outcome.returned) == str(TAKEN[shape])


@needs("node")
@pytest.mark.parametrize("shape", TAKEN)
def test_javascript_takes_its_text_in_a_shape(node, shape):
    [outcome] = node.call("x=>JSON.stringify([...x])", [json.dumps(["a👍\n\nc"])], takes=shape)
    assert json.loads(json.loads(outcome.returned)) == TAKEN[shape]


def test_an_iterator_stands_for_a_list_only_where_that_is_asked(python):
    lazy = {"zip(range(2),'ab')": [[0, "a"], [1, "b"]], "{'k':[map(abs,[-1])]}": {"k": [[1]]}}
    assert answers(python.results(lazy, "call", gives="iterator")) == lazy
    assert all(outcome.unusable for outcome in python.results(lazy, "call").values())
    others = python.results(["{1}", "b'a'", "(1/0 for _ in'a')"], "call", gives="iterator")
    assert [outcome.crashed for outcome in others.values()] == [False, False, True]
    assert not any(outcome.returned for outcome in others.values())


@pytest.mark.parametrize(
    ("task", "shape", "endless"),
    [
        ("text", "lines", "repeat('')"),
        ("text", "grid", "[cycle('ab')]"),
        ("text", "number", "1<<10**7"),
        ("call", "iterator", "[count()]"),
        ("call", "iterator", "repeat([])"),
    ],
)
def test_an_endless_python_result_meets_the_output_limit(python, task, shape, endless):
    assert python.results([endless], task, gives=shape)[endless].limit == "output"


@needs("node")
@pytest.mark.parametrize(("task", "shape"), [("text", "grid"), ("call", "iterator")])
def test_an_endless_javascript_result_meets_the_output_limit(node, task, shape):
    endless = "(function*(){for(;;)yield[]})()"
    assert node.results([endless], task, gives=shape)[endless].limit == "output"


def test_a_python_result_is_read_for_its_truth(python):
    truths = {"[]": False, "''": False, "None": False, "0.0": False, "{0}": True, "count()": True}
    assert answers(python.results(truths, "call", gives="truthy")) == truths
    undecided = "type('A',(),{'__bool__':lambda s:1/0})()"
    assert python.results([undecided], "call", gives="truthy")[undecided].crashed


@needs("node")
def test_a_javascript_result_is_read_for_its_truth(node):
    truths = {"[]": True, "''": False, "undefined": False, "NaN": False, "0n": False, "'0'": True}
    assert answers(node.results(truths, "call", gives="truthy")) == truths


def test_each_call_has_a_shape_of_its_own(python):
    order = Calls(python.job("lambda:[0]"), "call", [Call("[]", "truthy"), Call("[]")])
    outcomes = python.pool.submit(lambda worker: list(worker.perform(order))).result()
    assert [outcome.returned for outcome in outcomes] == [b"true", b"[0]"]


def test_only_enough_is_taken_from_a_python_sequence(python):
    lines = {"count()": "0\n1\n", "(2//n for n in(2,1,0))": "1\n2\n", "[7,8,9]": "7\n8\n"}
    lines |= {"[7]": "7\n", "'abc'": ["str"]}
    assert answers(python.results(lines, gives="lines", enough=Enough(2))) == lines
    lists = {"repeat(range(3))": [[0, 1, 2], [0, 1, 2]]}
    assert answers(python.results(lists, "call", gives="iterator", enough=Enough(2))) == lists


@needs("node")
def test_only_enough_is_taken_from_a_javascript_sequence(node):
    lines = {"(function*(){yield 1;yield 2;throw 3})()": "1\n2\n", "[7,8,9]": "7\n8\n"}
    assert answers(node.results(lines, gives="lines", enough=Enough(2))) == lines


@pytest.mark.parametrize(
    ("source", "request_", "crashed", "unusable"),
    [
        ("", '["generate", 1]', False, "no generate"),
        ("def generate(rng): return rng.generate()", '["generate", 1]', True, ""),
        ("def generate(rng): import reference; reference.gone", '["generate", 1]', True, ""),
        ("def check(*_): raise NotImplementedError", '["check", []]', False, "not implemented"),
        ("def check(*_): raise OSError('NotImplementedError')", '["check", []]', True, ""),
    ],
)
def test_a_script_s_missing_part_is_told_from_its_crash(
    python, source, request_, crashed, unusable
):
    order = Questions(python.job(source), [request_])
    [outcome] = python.pool.submit(lambda worker: list(worker.perform(order))).result()
    assert (outcome.crashed, outcome.unusable) == (crashed, unusable)


def test_an_unusable_result_is_shown_in_brief(python):
    huge, loud = "[[0]*10**6]*10**6", "type('A',(),{'__repr__':print})()"
    outcomes = python.results(["[*'ab'],{1:(2,)},set()", huge, loud])
    small, large, own = (outcome.shown for outcome in outcomes.values())
    assert (small, own) == ("(['a', 'b'], {1: (2,)}, set())", "<A>")
    assert large.startswith("[[0, 0, ")
    assert len(large) < 500


SCALARS = (
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False)
)
VALUES = st.recursive(
    SCALARS | st.text(),
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(st.text() | SCALARS, inner),
    max_leaves=8,
)


@given(VALUES)
def test_a_result_is_written_as_the_json_package_would_mean_it(value):
    assert repr(json.loads(results.as_json(value))) == repr(json.loads(json.dumps(value)))


MANY = "".join(f"a{number}=lambda:0\n" for number in range(5000))
CHAIN = "".join(f"a{number}=lambda s:a{number + 1}(s)\n" for number in range(5000))
# Each source, with what it makes of "ab", and a ? for each other function that may be meant.
PYTHON_MEANT = {
    "f=lambda s:g(s,-1)\ng=lambda s,n:s[::n]": "ba",
    "f=lambda s:g(s)+'f'\ng=lambda s:h(s)+'g'\nh=lambda s:s": "abgf?",
    "h=lambda s:s\nf=lambda s:g(h(s))+'f'\nunused=lambda s:0\ng=lambda s:s": "abf??",
    "def f(s):return s and f(s[1:])+g(s)\ndef g(s):return s[0]": "ba?",
    "f=lambda s:T[0](s)+'f'\ng=lambda s:s\nT=[g]": "abf?",
    "f=lambda s:eval('g(s)')+'f'\ng=lambda s:s": "abf?",
    "exec('f=lambda s:g(s)*2\\ng=lambda s:s')": "abab?",
    "f=lambda s:g(s,2)\nh=lambda s:s\ng=lambda s,n:h(s)*n": "abab",
    "f=lambda s:s and g(s,1)\ng=lambda s,n:f(s[n:])+s[0]": "ba",
    "f=lambda s:s and g(s)\ng=lambda s:f(s[1:])+s[0]": "ba?",
    "f=lambda s:s and g(s)\ng=lambda s:f(s[1:])+h(s)\nh=lambda s:s[0]": "ba??",
    "g=lambda s:f(s[1:])\nf=lambda s,g=g:s and g(s)+s[0]": "ba?",
    "def main():print(f(input()))\nf=lambda s:s*2": "abab",
    "f=lambda s:s*2\ndef main():print(f(input()))": "abab",
    "f=lambda s:g(s,2)\ng=lambda s,n:s*n\nt=lambda:f('')": "abab",
    "f=lambda s:s*2\nunused=lambda a,b:0": "abab",
    "f=lambda s:s*2\nunused=lambda a,*,b:0": "abab",
    "f=lambda s:g(s)*2\ng=lambda s:s\nunused=lambda a,b:g(a)": "abab",
    "f=lambda s:globals()['g'](s)*2\ng=lambda s:s": "abab?",
    "def f(s):return s*2\ndef g(s):return s\nf": "abab?",
    "def m(n):\n def f(s):return s*n\n return f\nm(2)": "abab",
    "class A:\n def f(s):return s*2\nA.f": "abab",
    "g=lambda s:0\nglobals()['f']=lambda s:s*2": "abab",
    "f=0\ndef g():\n global f;f=lambda s:s*2\ng()": "abab",
    "f=lambda s:U(s)*2\nU=str.upper": "ABAB",
    "f=lambda s:s*2\nR=range": "abab?",
    "f=lambda s:A.x\nclass A:x='A'": "A",
    "str.upper": "AB",
    "f=str.upper": "AB",
    "f=str.upper\nf": "AB",
    "'-'.join": "a-b",
    "str": "ab",
    "exec('str.upper')": "AB",
    "from string import capwords": "Ab",
    "from string import*;capwords": "Ab",
    "import re,functools as t;t.partial(re.sub,'a','x')": "xb",
    "import functools as t\ng=lambda s,n=1:s[::n]\nf=t.partial(g,n=-1)": "ba",
    "g=lambda s:0\nstr.upper": "AB?",
    MANY + "f=lambda s:s*2": "abab",
    MANY + "str.upper": "AB",
    "f=lambda s:s or a0(s)\n" + CHAIN: "ab?",
}
JAVASCRIPT_MEANT = {
    "f=s=>g(s,2)\ng=(s,n)=>s.repeat(n)": "abab?",
    "h=s=>s;f=s=>g(h(s))+'f';g=s=>s": "abf?",
    "function f(s){return s&&f(s.slice(1))+g(s)}\nfunction g(s){return s[0]}": "ba?",
    "const f=s=>[...g(s)].join`-`,g=s=>s": "a-b?",
    "f=s=>g(s)+'f';g=(n=>s=>s+n)(1)": "ab1f?",
    "m=h=>s=>h(s)+'m';g=s=>s;f=m(g)": "abm",
    "f=s=>s&&g(s);g=s=>f(s.slice(1))+s[0]": "ba?",
    "main=()=>console.log(f(1));f=s=>s+s": "abab",
    "f=s=>s+s;main=()=>console.log(f(1))": "abab?",
    "f=s=>s+s;g=s=>s;f": "abab?",
    "function f(){return arguments[0]+1}": "ab1",
    "f=s=>E(s)+'f';E=escape": "abf",
    "String": "ab",
    "f=String": "ab",
    "f=String;f": "ab",
    "btoa": "YWI=",
    "''.concat.bind('x')": "xab",
    "g=(n,s)=>s+n;f=g.bind(0,1)": "ab1?",
    MANY.replace("lambda:", "_=>") + "f=s=>s+s": "abab",
}


def meant(driver, sources):
    found = {}
    for source in sources:
        [outcome] = driver.call(source, ['["ab"]'])
        assert outcome.returned, (source[-80:], outcome)
        found[source[-80:]] = json.loads(outcome.returned) + "?" * outcome.alternatives
    return found


def test_the_python_function_is_the_one_that_the_golfer_meant(python):
    assert meant(python, PYTHON_MEANT) == {s[-80:]: made for s, made in PYTHON_MEANT.items()}


@needs("node")
def test_the_javascript_function_is_the_one_that_the_golfer_meant(node):
    assert meant(node, JAVASCRIPT_MEANT) == {s[-80:]: made for s, made in JAVASCRIPT_MEANT.items()}


@needs("node")
def test_the_last_function_or_one_that_uses_it_may_be_the_entry_but_no_earlier_helper(repo):
    repo.puzzle()
    python = "f=lambda s:s and g([*s])", "g=lambda a:a.pop()+f(''.join(a))"
    sources = {
        "first.py": "\n".join(python),
        "last.py": "\n".join(python[::-1]),
        "script.js": "f=s=>s&&g([...s]);g=a=>a.pop()+f(a.join``)",
        "trailing.py": "f=lambda s:s[::-1]\nprint",
        "tested.py": "def test(s):assert f(s)\nf=lambda s:s[::-1]",
        "logged.js": "t=s=>console.log(f(s),1);f=s=>[...s].reverse().join``",
        "circle.py": "f=lambda s:s[::-1]\nu=lambda s:s and v('')\nv=lambda s:u(s)",
        "ring.js": "f=s=>[...s].reverse().join``;u=s=>s&&v('');v=s=>u(s)",
        "spoilt.py": "g=lambda s:s[::-1]\nf=lambda s:g(s)+'!'",
        "spoilt-arity.py": "g=lambda s:s[::-1]\nf=lambda s,n:g(s)",
        "spoilt-script.js": "g=s=>[...s].reverse().join``;f=s=>g(s)+1;main=()=>f('')",
    }
    verdicts = repo.verdicts(sources, extension="")
    assert {name for name in verdicts if verdicts[name] != "pass"} == {
        name[:-3] for name in sources if name.startswith("spoilt")
    }


@pytest.mark.parametrize(
    "source",
    ["p=print;p(1)", "import sys;p=print;[*map(p,sys.argv[1:])]", "s=input();len", "x=1;x"],
)
def test_a_name_for_a_builtin_makes_no_function_of_a_program(python, source):
    loaded = python.pool.submit(
        lambda worker: worker.load(python.job(source), Input(b"\n"))
    ).result()
    assert not loaded.has_function
    assert not loaded.outcome.crashed


HUGE = f"1{'0' * 4999}1"


def test_python_integers_are_exact_while_the_entry_keeps_its_digit_limit(python):
    source = "lambda n,*a:[n-1,{n:-n}]if a else str(n)"
    exact, as_text = python.call(source, [f"[{HUGE},0]", f"[{HUGE}]"], "call")
    assert exact.returned.decode() == f'[{HUGE[:-1]}0,{{"{HUGE}":-{HUGE}}}]'
    assert b"Exceeds the limit" in as_text.stderr


@needs("node")
@pytest.mark.parametrize(
    ("source", "args", "result"),
    [
        ("n=>[2n**BigInt(n),2**n]", "[64]", f"[{2**64},{2**64}]"),
        ("(a,s)=>[a[0]-1n,a[1],s]", f'[[{HUGE},1.5],"{HUGE}"]', f'[{HUGE[:-1]}0,1.5,"{HUGE}"]'),
        ("n=>n%2", f"[{2**60}]", "0"),
        ("Math.max", "[1,3,2]", "3"),
    ],
    ids=["out", "in", "as-a-number", "builtin"],
)
def test_javascript_integers_are_exact(node, source, args, result):
    [outcome] = node.call(source, [args], "call")
    assert outcome.returned.decode() == result


def test_two_surrogates_stay_apart_from_the_character(python):
    pair = "\ud83d\udc4d"
    [text] = python.results([ascii(pair)]).values()
    [value] = python.results([ascii({pair: ["👍", pair]})], "call").values()
    assert json.loads(text.returned) == pair != "👍"
    assert json.loads(value.returned) == {pair: ["👍", pair]}


@needs("node")
@pytest.mark.parametrize(
    ("source", "last"),
    [
        ("f=s=>f(s)", "RangeError: Maximum call stack size exceeded"),
        ("s=>{throw 1}", "Uncaught 1"),
        ("s=>(", "SyntaxError: Unexpected end of input"),
    ],
)
def test_a_javascript_trace_ends_with_the_error(node, source, last):
    [outcome] = node.call(source, ['[""]'])
    assert outcome.stderr.decode().splitlines()[-1] == last
