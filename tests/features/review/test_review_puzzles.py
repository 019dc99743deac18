"""These tests review new and changed puzzles and rules."""

from msgspec.structs import astuple

from harness.features.review.page import render
from tests.git_support import commit
from tests.review_support import BRANCHES, LONG, ONE_CASE, SHORT, entry, propose, review
from tests.support import REVERSE_REFERENCE, needs_sandbox

pytestmark = needs_sandbox


def test_a_new_puzzle_brings_its_own_files_and_none_of_them_runs_unconfined(course, tmp_path):
    mark = tmp_path / "mark"
    escape = f"try: open({str(mark)!r}, 'w')\nexcept OSError: pass\n"
    puzzle = {"cases/new/a.json": ONE_CASE, "cases/new/reference.py": escape + REVERSE_REFERENCE}
    propose(course, puzzle | {entry("you", "new"): escape + SHORT, "solutions/new/.gitkeep": ""})

    report = review(course, "--author", "you")

    assert report["puzzles"] == [{"puzzle": "new", "change": "added"}]
    assert [(each["rank"], each["fresh_cases"]) for each in report["entries"]] == [(1, 2000)]
    refused = course.golf("review", *BRANCHES, env={"GOLF_LANDLOCK_ABI": "0"}, status=3)
    assert "runs nothing of the head unconfined" in refused.stderr
    assert not mark.exists()


def test_a_changed_puzzle_names_the_entries_that_it_breaks(course):
    shaky = "lambda s:s[:9][::-1]"
    commit(course, {entry("shaky"): shaky, "cases/old/a.json": ONE_CASE, entry("a", "old"): SHORT})
    long_case = '[{"name": "long", "input": "0123456789", "output": "9876543210"}]'
    propose(course, {"cases/reverse/long.json": long_case, "cases/old/a.json": None})

    report = review(course, "--author", "you")

    assert [
        (each["path"], each["verdict"], each["failure"]["case"]) for each in report["breaks"]
    ] == [
        (entry("a", "old"), "invalid", None),
        (entry("shaky"), "wrong", "long"),
    ]
    assert {each["golfer"] for each in report["standings"] if not each["rank"]} == {"a", "shaky"}


def test_changed_defaults_are_tried_but_the_heads_languages_never_start(course, tmp_path):
    mark = tmp_path / "mark"
    language = f'extension = ".t"\ncommand = ["touch", "{{entry}}"]\nversion = ["{mark}"]'
    config = f'forms = ["program"]\n[languages.touch]\n{language}'
    commit(course, {"solutions/reverse/house.t": ""})
    propose(course, {"golf.toml": config, "solutions/reverse/you.t": ""})

    report = review(course, status=1)

    assert [each["path"] for each in report["breaks"]] == [entry("house"), entry("you")]
    assert report["entries"][0]["verdict"] == "invalid"
    assert not mark.exists()


def test_a_broken_base_is_named_and_can_be_mended(course):
    commit(course, {"cases/reverse/more.json": "["})
    propose(course, {entry("you"): SHORT})
    done = course.golf("review", *BRANCHES, status=2)
    assert done.stderr.startswith("error: cases/reverse/more.json (in the base): is not valid JSON")
    propose(course, {"cases/reverse/more.json": ONE_CASE})
    assert review(course, "--author", "you")["problems"] == []


def test_a_generator_that_rarely_crashes_is_the_heads_fault(course):
    rare = REVERSE_REFERENCE.replace('return ""', 'return "" * (1 // (rng.random() > 0.03)) + ""')
    references = {f"cases/{name}/reference.py": rare for name in ("alone", "entered", "old")}
    cases = {f"cases/{name}/a.json": ONE_CASE for name in ("alone", "entered")}
    commit(course, {"cases/old/a.json": ONE_CASE})
    propose(course, references | cases | {entry("you", "entered"): SHORT})

    report = review(course, status=2)

    broken = [each["paths"] for each in report["problems"] if each["kind"] == "broken-file"]
    assert sorted(broken) == [[path] for path in references]


def test_entries_that_waited_for_a_new_puzzle_are_its_rivals(course):
    commit(course, {entry("early", "new"): SHORT})
    propose(course, {"cases/new/a.json": ONE_CASE, entry("you", "new"): LONG})

    report = review(course)

    assert [(each["rank"], each["is_record"]) for each in report["entries"]] == [(2, False)]
    assert ("early", None, 0) in [
        (each["golfer"], each["old_rank"], each["old_points"]) for each in report["standings"]
    ]


def test_a_failure_on_any_kind_of_puzzle_is_told_in_its_terms_with_a_case_to_add(repo, offer):
    reference = "solve = lambda *given: {}\ngenerate = lambda rng: {}"
    kinds = {
        "argv": ({"argv": ["a"], "output": "a"}, "given[0]", "['two words']", "lambda a:a[0]"),
        "call": ({"args": [1], "returns": 1}, "given[0]", "[2]", "lambda a:1"),
        "order": ({"input": "a", "output": "a"}, "given[0]", "'b\\nc'", "lambda a:a[-1]"),
        "checked": ({"input": "a"}, "given[0]", "'b'", "lambda a:'a'"),
    }
    for name, (case, answer, given, _) in kinds.items():
        rules = "surprise_cases = 0\n" + 'compare.any_order = "\\n"' * (name == "order")
        repo.puzzle(name, [case], rules, reference.format(answer, given))
    checker = "check = lambda given, expected, output, source: None if given == output else 'No.'"
    repo.puzzle("none", [{"output": "8"}])
    commit(repo, {"cases/checked/checker.py": checker})
    sources = {name: kind[-1] for name, kind in kinds.items()} | {"none": "print(9)"}

    found = offer({entry("you", name): source for name, source in sources.items()})

    page = render(found)
    assert [each.verdict for each in found.entries] == ["wrong"] * 5
    assert all(words in page for words in ('"two words",', '"returns": 2', "missing", "No."))
    commit(repo, dict(astuple(each.case_to_add) for each in found.entries if each.case_to_add))
    again = offer({entry("you", name): source for name, source in sources.items()})
    assert [each.failure.generated for each in again.entries] == [False] * 5
