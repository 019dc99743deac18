"""These tests cover `golf import exercism`."""

import json

import pytest

from harness.errors import FileError
from harness.features.create.exercism import read_exercise
from tests.features.create.support import tree


def case(uuid, given, expected, function="minus", **more):
    known = {"uuid": uuid, "description": uuid, "property": function}
    return known | {"input": given, "expected": expected} | more


def exercise(folder, cases, name="sums"):
    data = {"exercise": name, "comments": ["poem.txt holds: la la"], "cases": cases}
    (folder / "data.json").write_text(json.dumps(data, indent=2))
    return folder / "data.json"


def test_an_exercise_becomes_a_call_puzzle(repo):
    inner = [
        case("first", {"a": 1, "b": 1}, 9),
        case("second", {"a": 1, "b": 1}, 8, reimplements="first"),
        case("swapped", {"b": 1, "a": 10**30}, 10**30 - 1),
    ]
    cases = [
        {"description": "outer", "cases": [{"description": "inner", "cases": inner}]},
        case("third", {"a": 1, "b": 1}, 0, reimplements="second"),
        case("bad", {"a": 1, "b": "x"}, {"error": "no number"}),
        case("other", {"a": 1}, {"error": 0, "more": 1}, "wrap"),
    ]
    command = "import", "exercism", exercise(repo.temp, cases)

    assert "minus (2 cases), wrap (1 case)" in repo.golf(*command, status=2).stderr
    report = repo.golf(*command, "--property", "minus").stdout
    assert "--name" in repo.golf(*command, "--property", "wrap", status=2).stderr
    repo.golf(*command, "--property", "wrap", "--name", "wrap")

    assert "1 case expecting an error" in report and "2 cases re-implemented" in report
    assert json.loads(repo.read("cases/sums/cases.json")) == [
        {"name": "outer / inner / swapped", "args": [10**30, 1], "returns": 10**30 - 1},
        {"name": "third", "args": [1, 1], "returns": 0},
    ]
    assert len(json.loads(repo.read("cases/wrap/cases.json"))) == 1
    assert "minus(a, b)" in repo.read("cases/sums/README.md")
    assert "Exercism" in repo.read("cases/sums/README.md")
    assert repo.verdicts({"you": "lambda a,b:a-b"}, puzzle="sums") == {"you": "pass"}


def test_null_is_a_result_and_stands_in_for_a_missing_argument(tmp_path):
    cases = [case("one", {"a": 1, "b": 2}, None), case("two", {"b": 2}, None)]
    made = read_exercise(exercise(tmp_path, cases))
    assert b'"args":[null,2],"returns":null' in made.files["cases.json"]


@pytest.mark.parametrize(
    ("cases", "name", "wanted", "cause"),
    [
        ([], "sums", None, "has no cases"),
        ([case("a", {}, 1)], "../up", None, "cannot name a puzzle"),
        ([case("a", {}, 1)], "sums", "minsu", "did you mean 'minus'"),
        ([case("a", {}, {"error": ""})], "sums", None, "1 case expecting an error"),
        ([{"description": "a"}], "sums", None, "case 'a' needs"),
    ],
)
def test_a_bad_exercise_is_refused(tmp_path, cases, name, wanted, cause):
    with pytest.raises(FileError, match=cause):
        read_exercise(exercise(tmp_path, cases, name), wanted)


def test_what_the_judge_would_refuse_is_not_imported(repo):
    data = exercise(repo.temp, [case("a", {}, json.loads("[" * 150 + "]" * 150))])
    said = repo.golf("import", "exercism", data, status=2).stderr
    assert "cases/sums/cases.json" in said and "nested deeper" in said
    assert tree(repo.root) == {repo.root / "cases": False}


@pytest.mark.parametrize(
    ("odd", "reason"),
    [
        ([case("odd", {"a": 5}, 3, scenarios=["random"])], "chance"),
        ([case("odd", {"a": 5, "f": "(x, y) -> x + y"}, 3)], "function in words"),
        ([case("odd", {"a": 5, "f": "fn(x) -> true"}, 3)], "function in words"),
        ([case("odd", {"a": 5}, {"size": "size >= 3 && size <= 9"})], "expression"),
        ([case("odd", {"a": 5, "b": "sums.minus"}, 3)], "expression"),
        ([case("odd", {"a": 5, "b": "minus(a)"}, 3)], "expression"),
        ([case("odd", {"a": [0, "ln(2)/2"]}, 3)], "expression"),
        ([case("odd", {"a": 5}, "pi")], "expression"),
        ([case("odd", {"a": 5, "from": ["poem.txt"]}, 3)], "files"),
        ([case("odd", {"a": 5, "files": ["other.txt"]}, 3)], "files"),
        ([case("odd", {"a": 5, "b": 6}, 3), case("odd", {"b": 6, "a": 5}, 4)], "different results"),
    ],
)
def test_a_case_that_only_describes_a_test_is_named_and_left_out(tmp_path, odd, reason):
    made = read_exercise(exercise(tmp_path, [case("plain", {"a": 1}, 2), *odd]))
    [(why, names)] = made.left_out.items()
    assert reason in why and names == ["odd"] * len(odd)
    assert json.loads(made.files["cases.json"]) == [{"name": "plain", "args": [1], "returns": 2}]


def test_text_that_only_looks_like_code_is_kept(tmp_path):
    texts = ["A + A == B", "x(y)z", "e", "pi", "example.com", "(a) b"]
    cases = [case(text, {"text": text, "size": 1}, text) for text in texts]
    assert read_exercise(exercise(tmp_path, cases)).left_out == {}


def test_a_property_that_cannot_be_judged_is_passed_over_or_refused(tmp_path):
    steps = [case("steps", {"operations": [{"do": "pop", "expected": 1}]}, {}, "run")]
    data = exercise(tmp_path, [*steps, case("plain", {"a": 1}, 2)])
    assert list(read_exercise(data).left_out.values()) == [["steps"]]
    with pytest.raises(FileError, match=r"'run' cannot be judged.*steps.*these can: minus"):
        read_exercise(data, "run")
