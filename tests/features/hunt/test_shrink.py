"""The real generator protocol, against failures that are plain predicates."""

import json
import time
from itertools import pairwise

import pytest

from harness.features.hunt.shrink import shrink
from harness.judge.judge import Judge, Options
from harness.puzzle.suite import Suite
from harness.repository import Repository
from tests.support import Repo

# What `generate` returns, what fails, and the simplest such value.
WAYS = {
    "randint": ("rng.randint(5, 10**6)", lambda n: n >= 1234, 1234),
    "randrange": ("rng.randrange(100, 0, -3)", lambda n: n < 50, 49),
    "getrandbits": ("rng.getrandbits(40)", lambda n: n > 1 << 30, (1 << 30) + 1),
    "random": ("int(rng.random() * 1000)", lambda n: n >= 700, 700),
    "uniform": ("round(rng.uniform(10, 99))", lambda n: n >= 42, 42),
    "randbytes": ("list(rng.randbytes(rng.randint(1, 9)))", lambda b: len(b) > 2, [0, 0, 0]),
    "choice": (
        "[rng.choice('abcz') for _ in range(rng.randint(1, 12))]",
        lambda s: "z" in s,
        ["z"],
    ),
    "choices": ("rng.choices('abz', [5, 5, 1], k=rng.randint(1, 12))", lambda s: "z" in s, ["z"]),
    "fraction": ("rng.choices('abz', k=1 + int(rng.random() * 12))", lambda s: "z" in s, ["z"]),
    "twins": ("rng.choices('abc', k=rng.randint(1, 9))", lambda s: len({*s}) < len(s), ["a", "a"]),
    "sample": ("rng.sample(range(999), rng.randint(1, 5))", lambda s: len(s) > 2, [0, 1, 2]),
    "shuffle": ("shuffled(rng, rng.randint(1, 9))", lambda s: s != sorted(s), [1, 0]),
    "gauss": ("[round(rng.gauss(0, 9)), round(rng.gauss(0, 9))]", lambda _: True, [0, 0]),
    "expovariate": ("int(rng.expovariate(0.01))", lambda n: n >= 20, 20),
    "triangular": ("int(rng.triangular(10, 99))", lambda n: n >= 30, 30),
    "map": ("list(map(rng.choice, ['abz'] * rng.randint(1, 9)))", lambda s: "z" in s, ["z"]),
    "while": ("list(iter(lambda: rng.randrange(10), 0))", lambda s: 7 in s, [7]),
    "crashes on 0": ("1 / rng.random() > 0", lambda _: True, True),
    "reseeded": ("rng.seed(rng.randrange(99)) or rng.randrange(99)", lambda _: True, 49),
    "grid": (
        "(w := rng.randint(1, 5)) and "
        "[[rng.randrange(4) for _ in range(w)] for _ in range(rng.randint(1, 5))]",
        lambda rows: any(a == b == 3 for x, y in pairwise(rows) for a, b in zip(x, y, strict=True)),
        [[3], [3]],
    ),
    "nested": (
        "[rng.choices('abz', k=rng.randint(1, 6)) for _ in range(rng.randint(1, 9))]",
        lambda words: any(word.count("z") > 1 for word in words),
        [["z", "z"]],
    ),
}
DISTRIBUTIONS = (
    "[rng.normalvariate(0, 1), rng.lognormvariate(0, 1), rng.vonmisesvariate(1, 2),"
    " rng.gammavariate(2, 1), rng.betavariate(2, 3), rng.paretovariate(2),"
    " rng.weibullvariate(1, 2), rng.sample('ab', 3, counts=[2, 2]), rng.gauss(0, 1)]"
)
REFERENCE = """\
def solve(value):
    return 0

def shuffled(rng, size):
    items = list(range(size))
    rng.shuffle(items)
    return items

def generate(rng):
    return [{}]
"""


@pytest.fixture(scope="module")
def reference_of(tmp_path_factory):
    home = tmp_path_factory.mktemp("shrink")
    repo = Repo(home / "repo", home)
    repo.puzzle(cases=[{"args": [0], "returns": 0}])
    with Judge(Repository(repo.root), Options(cache=False, jobs=1)) as judge:

        def make(expression):
            repo.write("cases/reverse/reference.py", REFERENCE.format(expression))
            return judge.puzzle_judge(Suite(judge.repository.puzzle("reverse"))).reference

        yield make


def value_of(case):
    return json.loads(case.input)[0]


@pytest.mark.parametrize("way", WAYS)
def test_every_way_of_drawing_shrinks_to_the_simplest_failure(reference_of, way):
    expression, fails, simplest = WAYS[way]
    reference = reference_of(expression)
    seeds = [str(number) for number in range(40)]
    made = zip(reference.generate(seeds), seeds, strict=True)
    failing = [(case, seed) for case, seed in made if fails(value_of(case))]
    case, seed = max(failing, key=lambda pair: len(pair[0].input))
    start = reference.record(seed)
    assert start.case.input == case.input

    def first_miss(cases):
        return next((case for case in cases if fails(value_of(case))), None)

    assert value_of(shrink(start, reference.replay, first_miss, time.monotonic() + 120)) == simplest


def test_every_distribution_replays_exactly(reference_of):
    reference = reference_of(DISTRIBUTIONS)
    [case] = reference.generate(["seed"])
    recorded = reference.record("seed")
    assert recorded.case.input == case.input
    assert reference.replay([recorded.draws]) == [recorded]


def test_draws_that_lead_to_no_input_are_passed_over(reference_of):
    assert reference_of("rng.sample(range(999), 2)").replay([()]) == [None]
    assert reference_of("len(rng.getstate())").record("seed") is None
