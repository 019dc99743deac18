"""These tests cover `golf new`, and the one rule for a puzzle's name."""

import subprocess

import pytest

from harness.errors import GolfError
from harness.features.create.arc import read_tasks
from harness.features.create.new import example_of, examples, start_puzzle
from harness.repository import Repository

TASK = '{"train": [{"input": [[1]], "output": [[1]]}]}'


def test_a_new_puzzle_says_how_to_go_on(repo):
    said = repo.golf("new", "roman-numerals", "--kind", "argv").stdout
    assert "golf verify roman-numerals" in said and "solutions/roman-numerals/you.py" in said
    assert repo.read("cases/roman-numerals/README.md").startswith("# Roman numerals\n")
    assert "argv = " in repo.read("cases/roman-numerals/cases.toml")


def test_every_kind_starts_sound_and_can_be_played(repo):
    for kind, example in examples().items():
        start_puzzle(repo.root, kind, example)
        subprocess.run(example.saving_command(repo.root, kind), shell=True, check=True)
        repo.write(f"solutions/{kind}/nobody.py", "print(1)")
    repo.write("golf.toml", "surprise_cases = 10")
    passed = {(e["puzzle"], e["golfer"]) for e in repo.json("score")["entries"] if not e["failure"]}
    assert passed == {(kind, "you") for kind in examples()}
    assert len(repo.json("verify", "--quick")["puzzles"]) == len(examples())


def test_every_rule_that_a_new_puzzle_suggests_is_valid(repo):
    start_puzzle(repo.root, "p", example_of("input"))
    lines = repo.read("cases/p/puzzle.toml").splitlines()
    repo.write("cases/p/puzzle.toml", "\n".join(x.removeprefix("# ") for x in lines if "=" in x))
    assert Repository(repo.root).puzzle("p").rules.par == {"python": 30}


def test_an_unknown_kind_is_told_the_known_ones():
    with pytest.raises(GolfError, match=", ".join(examples())):
        example_of("xyz")


def ways_in(tmp_path, name):
    def imported():
        (tmp_path / f"{name}.json").write_text(TASK)
        return list(read_tasks(tmp_path / f"{name}.json"))

    return lambda: start_puzzle(tmp_path / "root", name, example_of("input")), imported


@pytest.mark.parametrize("name", ["π", "√2", "𝑒", "recamán", "e\u0301", "task (1)", "v1.2", "a-"])
def test_a_good_name_is_good_for_new_and_for_import(tmp_path, name):
    assert all(way() for way in ways_in(tmp_path, name))
    assert Repository(tmp_path / "root").puzzle(name).title


@pytest.mark.parametrize(
    "name",
    [
        *("con", "NUL", "aux.x", "com¹", "a.", "a ", "a\\b", ".x", "-x", "a\n", "a\u202eb", "a$b"),
        *("x" * 65, "a.bak", "thumbs.db"),
    ],
)
def test_a_bad_name_is_bad_for_new_and_for_import(tmp_path, name):
    for way in ways_in(tmp_path, name):
        with pytest.raises(GolfError, match="cannot name a puzzle"):
            way()
    assert not (tmp_path / "root").exists()


@pytest.mark.parametrize("name", ["", "..", "../up", "/top", "a/b"])
def test_a_path_is_no_name(tmp_path, name):
    with pytest.raises(GolfError, match="cannot name a puzzle"):
        start_puzzle(tmp_path / "root", name, example_of("input"))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["mine", "MINE", "link"])
def test_nothing_is_overwritten(repo, name):
    repo.write("cases/mine/README.md", "my words")
    (repo.root / "cases/link").symlink_to("nowhere")
    with pytest.raises(GolfError, match="already exists"):
        start_puzzle(repo.root, name, example_of("input"))
    assert [path.read_text() for path in repo.root.glob("cases/*/*")] == ["my words"]
