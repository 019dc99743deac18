"""The printer gives the shortest text of a tree, and leaves alone what it does not know."""

import ast
import inspect
import random
import re
import subprocess
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.pysource.syntax import parse
from harness.shorten import literals
from harness.shorten.printer import Printer, tightened
from harness.shorten.program import walk
from tests.pythons import OTHERS
from tests.shorten.running import VERSION

pytestmark = pytest.mark.filterwarnings("ignore")


def tight(source, version=VERSION):
    return Printer(version).text(parse(source))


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


def test_syntax_of_a_later_python_is_not_printed():
    """These are the trees that 3.15 makes, and one of a node that is yet to be invented."""
    unpacked_dict, unpacked_list, invented = map(parse, ["{d:0for d in x}", "[d for d in x]", "d"])
    unpacked_dict.body[0].value.value = None
    unpacked_list.body[0].value.elt = ast.Starred(ast.Name("d"))
    invented.body[0].value = type("Invented", (ast.expr,), {"_fields": ()})()
    for tree in unpacked_dict, unpacked_list, invented:
        assert tightened(tree, VERSION) is None
