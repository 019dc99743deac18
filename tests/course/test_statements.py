"""What a statement allows, the judge accepts; and what the judge accepts, the statement says."""

import re

import pytest

from tests.course.support import (
    CASES,
    PUZZLES,
    copy_with_two_cases,
    settings,
    shared_inputs,
    statement,
)

# For the words of each promise, how an entry that takes it up ends. It begins with the reference.
PROMISES = {
    "function": "lambda *given: solve(*given)",
    "prints": "lambda *given: print(solve(*given))",
    "standard input": "print(solve(open(0).read()[:-1]))",
    "`sys.argv[1:]`": "import sys\nprint(solve(*sys.argv[1:]))",
    "A program, or a function that takes nothing": "print(solve())",
    "may end with one newline": r"lambda *given: solve(*given) + '\n'",
    "Any white space between": r"lambda *given: '\n' + solve(*given).replace(' ', '\t\n') + ' '",
    "White space anywhere": r"lambda *given: '\t'.join(solve(*given))",
    "as a list of lines": r"lambda lines: solve('\n'.join(line.lower() for line in lines))",
    "lists of characters": r"lambda rows: solve('\n'.join(''.join(row + []) for row in rows))",
    "iterable of lines": r"lambda *given: iter(solve(*given).split('\n'))",
    "iterable of rows": r"lambda *given: map(list, solve(*given).split('\n'))",
    "an integer": "lambda *given: int(solve(*given))",
    "a tuple": "lambda *given: tuple(solve(*given))",
    "an iterator": "lambda *given: iter(solve(*given))",
    "off by a millionth": "lambda *given: [x * (1 + 9e-7) or 9e-7 for x in solve(*given)]",
    "`-` in place of every `―`": "lambda word: solve(word).replace('―', '-')",
    "in any order": r"lambda: '\n'.join(sorted(solve().split('\n'), reverse=True))",
    "need never stop": "print(solve())\nwhile True: print('and so on')",
}

WORDS_FOR_A_SHAPE = {
    ("takes", "lines"): "as a list of lines",
    ("takes", "grid"): "lists of characters",
    ("gives", "lines"): "iterable of lines",
    ("gives", "grid"): "iterable of rows",
    ("gives", "number"): "an integer",
    ("gives", "iterator"): "an iterator",
}


def test_an_entry_may_take_up_each_promise_of_a_statement(repo):
    copy_with_two_cases(repo)
    promised = {}
    for puzzle in PUZZLES:
        source = (CASES / puzzle / "reference.py").read_text(encoding="utf-8")
        if "def solve(" not in source:
            continue
        for number, (words, ending) in enumerate(PROMISES.items()):
            if words in statement(puzzle):
                path = f"solutions/{puzzle}/promise{number}.py"
                repo.write(path, source + ending)
                promised[path] = words

    entries = repo.json("score")["entries"]
    assert len(entries) == len(promised)
    assert set(promised.values()) == set(PROMISES)
    broken = [(e["puzzle"], promised[e["path"]]) for e in entries if e["verdict"] != "pass"]
    assert broken == []


@pytest.mark.parametrize("puzzle", PUZZLES)
def test_a_statement_names_each_shape_that_its_puzzle_allows(puzzle):
    allow = settings(puzzle).get("allow", {})
    for (side, shape), words in WORDS_FOR_A_SHAPE.items():
        assert (words in statement(puzzle)) == (shape in allow.get(side, [])), words


@pytest.mark.parametrize("puzzle", PUZZLES)
def test_a_statement_says_when_there_is_no_input(puzzle):
    assert ("There is no input" in statement(puzzle)) == (shared_inputs(puzzle) == [])


@pytest.mark.parametrize("puzzle", PUZZLES)
def test_a_statement_links_only_to_the_web_and_to_its_own_files(puzzle):
    own = {file.name for file in (CASES / puzzle).iterdir()}
    for target in re.findall(r"\]\((.+?)\)", statement(puzzle)):
        assert target in own or target.startswith("https://")
