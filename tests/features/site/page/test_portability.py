import sys

import pytest

from harness.entry.entry import name_entry, with_content
from harness.features.site.page.portability import portability_warnings
from harness.language import BUILT_IN
from harness.puzzle.rules import Rules

needs_new_tokens = pytest.mark.skipif(sys.version_info < (3, 12), reason="needs CPython 3.12")


def warnings_of(source, python):
    entry = with_content(name_entry("you.py", "p", BUILT_IN), source.encode(), Rules())
    return portability_warnings(entry, python)


@pytest.mark.parametrize(
    ("source", "python", "word"),
    [
        ("match x:\n case 1:0", (3, 9), "syntax is newer"),
        ("from itertools import*;batched", (3, 11), "batched is newer"),
        ("import audioop", (3, 11), "audioop is gone"),
        ("lambda s:[eval(x)for x in s]", (3, 11), "comprehension"),
        ("def f():exec('x=1');return eval('x')", (3, 12), "lasts longer"),
        ("print(hash(x)%7)", (3, 14), "32-bit"),
        ("print(*{*s}-{1})", (3, 14), "set’s order"),
        ("max(set(s),key=s.count)", (3, 14), "set’s order"),
        ("import threading", (3, 14), "cannot run threading"),
        ("import signal", (3, 14), "cannot run signal"),
        pytest.param('f"{"a"}"', (3, 11), "f-string", marks=needs_new_tokens),
        pytest.param("f'{\"\\n\"}'", (3, 11), "f-string", marks=needs_new_tokens),
        pytest.param("f'{f'{1}'}'", (3, 11), "f-string", marks=needs_new_tokens),
    ],
)
def test_what_differs_gets_one_warning(source, python, word):
    [warning] = warnings_of(source, python)
    assert word in warning


@pytest.mark.parametrize(
    ("source", "python"),
    [
        ("match x:\n case 1:0", (3, 10)),
        ("from itertools import*;batched", (3, 12)),
        ("[eval(x)for x in s]", (3, 11)),
        ("print(len({*s}),*sorted({*s}),'hash')", (3, 11)),
        ("f'\\n\\'{x[\"a\"]:>{w}}'f'''{'a'}'''", (3, 11)),
        ("print(", (3, 11)),
    ],
)
def test_what_is_the_same_gets_none(source, python):
    assert warnings_of(source, python) == []
