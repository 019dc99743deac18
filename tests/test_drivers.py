"""What a driver makes of a source and of its function's results, seen from a worker."""

import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.language import BUILT_IN
from harness.puzzle.rules import Limits
from harness.run.facts import Job, limits_for
from harness.run.inside import results
from harness.run.machine import Machine
from harness.run.pool import Pool
from harness.run.runtime import find_runtime, python_at
from harness.sandbox.support import detect
from tests.pythons import OTHERS
from tests.support import needs

LIMITS = Limits(seconds=5, memory_mib=128, output_kib=64)


class Driver:
    def __init__(self, pool, runtime):
        self.pool, self.runtime = pool, runtime
        self.engine = "fast" if pool.machine.support.is_sandbox else "plain"

    def job(self, source):
        return Job(self.runtime, source.encode(), limits_for(self.runtime, LIMITS), self.engine)

    def call(self, source, requests, task="text", **shapes):
        def call(worker):
            return list(worker.call(self.job(source), task, requests, **shapes))

        return self.pool.submit(call).result()

    def results(self, expressions, task="text", **shapes):
        """What comes of returning each expression, all in one process."""
        python = "from itertools import*\nlambda s:eval(s)"
        source = python if self.runtime.is_python else "s=>eval(s)"
        outcomes = self.call(source, [json.dumps([each]) for each in expressions], task, **shapes)
        return dict(zip(expressions, outcomes, strict=True))


@pytest.fixture(scope="module")
def pool(tmp_path_factory):
    pool = Pool(Machine(tmp_path_factory.mktemp("scratch").resolve(), detect(), []), 1)
    yield pool
    pool.close()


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
