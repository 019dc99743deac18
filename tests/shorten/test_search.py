"""The shortener needs only a text, a score and a test, and what it teaches is true."""

import subprocess
import sys
from functools import cache

import pytest

from harness.shorten.lessons import net_steps
from harness.shorten.moves import moves
from harness.shorten.openings import renamings
from harness.shorten.search import Search
from harness.shorten.steps import Variant
from tests.shorten.running import BLIND, JUDGED, behaviour
from tests.support import PROJECT

pytestmark = pytest.mark.filterwarnings("ignore")


class SameOutput:
    is_quick = True

    def __init__(self, original, inputs=("0", "1", "5")):
        self._outputs = cache(lambda text: [behaviour(text, each) for each in inputs])
        self._original = original

    def passes(self, text, closely=True):
        return self._outputs(text) == self._outputs(self._original)


def taught(*texts, goal=BLIND):
    """Return the names of the steps that are taught for a search that went through these texts."""
    variant = Variant(texts[0], len(texts[0]))
    for text in texts[1:]:
        found = [*moves(variant.text, goal), *renamings(variant.text, goal)]
        [move] = [each for each in found if each.text == text]
        variant = variant.after(move)
    steps = net_steps(variant, goal, SameOutput(texts[0]).passes)
    assert sum(step.saving for step in steps) == len(texts[0]) - len(texts[-1])
    return [(step.name, step.before) for step in steps]


def test_a_search_needs_only_a_text_a_score_and_a_test():
    text = "print(list(str(int(input())==0)))"
    tester = SameOutput(text)
    search = Search(Variant(text, len(text)), JUDGED, tester)

    search.walk_on()

    assert search.best.size <= len('print([*str(input()<"1")])') + 3
    assert tester.passes(search.best.text)
    steps = net_steps(search.best, JUDGED, tester.passes)
    assert sum(step.saving for step in steps) == len(text) - search.best.size


def test_the_shortener_imports_nothing_of_the_judge_or_the_repository():
    program = """
import sys, harness.shorten.lessons, harness.shorten.search, harness.shorten.tips
harness.shorten.rewrites.table()
print(*{name.split(".")[1] for name in sys.modules if name.startswith("harness.")})
"""
    rooms = subprocess.check_output([sys.executable, "-c", program], cwd=PROJECT, text=True)
    assert set(rooms.split()) <= {"shorten", "pysource", "text", "extra", "errors"}


def test_a_change_to_code_that_is_later_deleted_is_not_taught():
    assert taught(
        'n=int(input())\nx=n==5\nprint(list("ab"),n)',
        'n=int(input())\nx=n<5\nprint(list("ab"),n)',
        'n=int(input())\nx=n<5\nprint([*"ab"],n)',
        'n=int(input())\nprint([*"ab"],n)',
    )[1:] == [("unused-variable", "x=n==5")]


def test_nor_is_it_taught_for_having_opened_the_way_for_another():
    steps = taught(
        "import math\nn=int(input())\nx=math.floor(n)\nprint(n)",
        "import math\nn=int(input())\nx=int(n)\nprint(n)",
        "n=int(input())\nx=int(n)\nprint(n)",
        "n=int(input())\nprint(n)",
    )
    assert steps == [("unused-variable", "x=math.floor(n)"), ("unused-import", "import math")]


def test_a_renaming_of_variables_that_later_go_is_not_taught():
    steps = taught("word=input()\nprint(word)", "w=input()\nprint(w)", "print(input())")
    assert [name for name, _ in steps] == ["inline-variable"]


def test_a_step_that_a_later_one_undoes_is_not_taught():
    assert taught(
        'print(int(input())+1,list("ab"))',
        'print(-~int(input()),list("ab"))',
        'print(-~int(input()),[*"ab"])',
        'print(int(input())+1,[*"ab"])',
    ) == [("star-display", 'list("ab")')]


def test_a_step_that_stays_is_taught():
    steps = taught("n=int(input())\nprint(3*(n+1))", "n=int(input())\nprint(3*-~n)")
    assert [name for name, _ in steps] == ["tadpole"]


def test_steps_that_hold_only_together_are_taught_as_one():
    [(name, _)] = taught(
        "n=int(input())\nprint(n+10-10)",
        "n=int(input())\nprint(n+9-10)",
        "n=int(input())\nprint(n+9-9)",
    )
    assert name == "shorter-number"
