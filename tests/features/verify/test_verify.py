from hypothesis import given
from hypothesis import strategies as st

from harness import Judge, Options, Repository
from harness.features.verify import strength
from harness.features.verify.mutants import deletions
from harness.notices import no_progress
from tests.support import REVERSE_CASES, REVERSE_REFERENCE

SOLVE = "def solve(text):\n return text[::-1]\n"


def add(repo, name, statement="# Reverse", reference=REVERSE_REFERENCE, **puzzle):
    repo.puzzle(name, reference=reference, **puzzle)
    if statement is not None:
        repo.write(f"cases/{name}/README.md", statement)


def generating(expression):
    return f"import random\nseen = []\n{SOLVE}def generate(rng):\n return {expression}"


def test_each_fault_is_found_by_its_own_check(repo):
    add(repo, "sound", cases=[*REVERSE_CASES, REVERSE_CASES[0]])
    add(repo, "bare", reference=None)
    add(repo, "no-generator", reference=SOLVE, rules="surprise_cases = 0")
    add(
        repo, "two-inputs", cases=[("a", "a"), ("b", "b")], reference=generating("rng.choice('ab')")
    )
    faulty = {
        "unstated": ("statement", "is missing", {"statement": None}),
        "blank": ("statement", "is empty", {"statement": "\ufeff\r\n"}),
        "torn": ("cases", "two outputs", {"cases": [("a", "a"), ("a", "b")], "reference": None}),
        "disputed": ("reference", "2 of 3", {"cases": [("a", "a"), ("b", "c"), ("de", "de")]}),
        "unloadable": ("reference", "SyntaxError", {"reference": "def solve("}),
        "ungenerated": ("generator", "no generate(rng)", {"reference": SOLVE}),
    }
    for name, (expression, words) in {
        "global": ("str(random.random())", "not repeatable"),
        "stateful": ("seen.append(0) or str(len(seen))", "not repeatable"),
        "set-order": ("''.join(rng.choices([*set('abcdefgh')], k=9))", "not repeatable"),
        "newline": ("f'{rng.random()}\\n'", "with a newline"),
        "constant": ("'ab'", "not varied"),
        "crashing": ("str(1 // rng.randrange(9))", "at line 6 on the seed"),
    }.items():
        faulty[name] = "generator", words, {"reference": generating(expression)}
    for name, (_, _, puzzle) in faulty.items():
        add(repo, name, **puzzle)
    reports = repo.json("verify", "--quick", status=1)["puzzles"]
    assert len(reports) == len(faulty) + 4
    for report in reports:
        faults = [check for check in report["checks"] if check["status"] == "fault"]
        assert report["sound"] == (report["puzzle"] not in faulty), report
        if faults:
            name, words, _ = faulty[report["puzzle"]]
            assert [check["name"] for check in faults] == [name]
            assert words in str(faults)


def test_a_hole_is_reported_with_its_case_and_closed(repo):
    add(repo, "reverse", rules="surprise_cases = 0")
    repo.write("solutions/reverse/you.py", "lambda s:s[:44][::-1]")
    [report] = repo.json("verify", status=1)["puzzles"]
    [hole] = report["holes"]
    assert hole["source"] == "lambda s:s[:4][::-1]"
    assert hole["case"] == {"input": "aaaaa", "output": "aaaaa"}
    best = max(report["savings"], key=lambda each: each["saving"])
    assert (best["source"], best["saving"]) == ("lambda s:s[::-1]", 5)
    shown = repo.golf("verify", "--save", status=1).stdout
    assert "s[:⟦4⟧4]" in shown
    assert "breaks no standing entry" in shown
    assert repo.verdicts({"mutant": hole["source"]}) == {"mutant": "wrong", "you": "pass"}


def test_a_puzzle_that_is_all_holes_is_not_searched_to_the_end(repo, monkeypatch):
    monkeypatch.setattr(strength, "_MOST_HOLES", 2)
    monkeypatch.setattr(strength, "INPUTS", 50)
    add(repo, "reverse", cases=[("a", "a")], rules="surprise_cases = 0")
    repo.write("solutions/reverse/you.py", "lambda s:s[::-1]")
    repository = Repository(repo.root)
    with Judge(repository, Options(cache=False)) as judge:
        found = strength.measure_strength(judge, repository.suite("reverse"), no_progress)
    assert (len(found.holes), len(found.closing_cases)) == (2, 1)
    assert "verify again" in found.notes[-1]


def test_a_mutant_that_loops_is_no_hole(repo):
    reference = "def solve(n):\n return 0\ndef generate(rng):\n return [rng.randrange(99)]"
    add(repo, "reverse", cases=[{"args": [3], "returns": 0}], reference=reference)
    repo.write("solutions/reverse/you.py", "def f(n):\n while n:n-=1\n return n")
    [report] = repo.json("verify")["puzzles"]
    assert report["deletions"] > 5
    assert report["holes"] == []


def test_an_unreadable_puzzle_does_not_hide_the_others(repo):
    add(repo, "broken", rules="[limits")
    add(repo, "sound")
    done = repo.golf("verify", status=2)
    assert "cases/broken/puzzle.toml: is not valid TOML" in done.stderr
    assert "agrees with every case" in done.stdout
    assert "did you mean 'sound'" in repo.golf("verify", "suond", status=2).stderr


def test_only_deletions_that_parse_and_differ_are_run():
    found, is_sample = deletions(b"f( 12 )", 100, is_own_python=True)
    assert not is_sample
    assert {b"f", b"f()", b"f(2 )", b"f( 1)"} <= {each.source for each in found}
    assert not {b"f( 12 ", b"f( )", b"f( 2 )"} & {each.source for each in found}


@given(st.binary(max_size=12) | st.text("a1 ;\n―(", max_size=12).map(str.encode))
def test_a_deletion_is_what_it_says(source):
    text = source.decode(errors="surrogateescape")
    found, _ = deletions(source, 20, is_own_python=False)
    assert len(found) <= 20
    for each in found:
        left = text[: each.start] + text[each.start :].removeprefix(each.text)
        assert left.encode(errors="surrogateescape") == each.source != source
        assert text.split("\n")[each.line - 1][each.column - 1 :][:1] in (each.text[0], "")
