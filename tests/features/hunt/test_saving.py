import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from harness.features.hunt.saving import save_case
from harness.puzzle.kinds import CALL, Case
from harness.puzzle.suite import Suite
from harness.repository import Repository

OLD_TOML = '# mine\n[[case]]\ninput = "x"\noutput = "x"'
OLD_JSON = '[\n  {"args": [2], "returns": 2}\n]'


def puzzle_of(repo):
    return Repository(repo.root).puzzle("reverse")


def inputs_of(repo):
    return [case.input for case in Suite(puzzle_of(repo)).cases]


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("ending", ["", "\n"])
@pytest.mark.parametrize(
    ("name", "old", "case"),
    [
        ("hunted.toml", OLD_TOML, Case("", "a \nb", "b\n a")),
        ("Hunted.JSON", OLD_JSON, Case("", "[null]", "[1]", kind=CALL)),
    ],
)
def test_a_file_keeps_its_cases_and_its_line_ends(repo, mark, newline, ending, name, old, case):
    file = repo.write(f"cases/reverse/{name}", mark + (old + ending).replace("\n", newline))
    before = inputs_of(repo)
    assert save_case(puzzle_of(repo), case) == file
    assert inputs_of(repo) == [*before, case.input]
    text = file.read_bytes().decode()
    assert text.startswith(mark + old[:5].replace("\n", newline))
    assert text.count("\n") == text.count(newline)


def test_a_file_that_cannot_grow_is_left_alone(repo):
    inline = 'case = [{input = "x", output = "x"}]'
    repo.write("cases/reverse/hunted.toml", inline)
    assert save_case(puzzle_of(repo), Case("", "y", "y")).name == "hunted-2.toml"
    assert repo.read("cases/reverse/hunted.toml") == inline


def test_an_emptied_list_takes_a_case(repo):
    repo.puzzle(cases=[{"args": [1], "returns": 1}])
    repo.write("cases/reverse/hunted.json", "[ ]\n")
    assert save_case(puzzle_of(repo), Case("", "[2]", "2", kind=CALL)).name == "hunted.json"
    assert inputs_of(repo) == ["[1]", "[2]"]


def test_a_duplicate_is_not_saved_however_it_is_spelt(repo):
    repo.write("cases/reverse/a.json", '[{"args": [{"b": 1, "a": "é"}], "returns": 1}]')
    assert save_case(puzzle_of(repo), Case("", '[{"a":"\\u00e9","b":1}]', "1", CALL)) is None
    assert len(inputs_of(repo)) == 1


@settings(max_examples=50, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.sampled_from("\n\r\"'\\ \0\x7f\ufeff") | st.characters(codec="utf-8")))
def test_any_text_reads_back_as_it_was_saved(repo, text):
    repo.puzzle()
    save_case(puzzle_of(repo), Case("", text, text[::-1]))
    cases = Suite(puzzle_of(repo)).cases
    assert [case.output for case in cases if case.input == text] == [text[::-1]]
    assert len({case.name for case in cases}) == len(cases)
