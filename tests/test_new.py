import pytest

from harness.create.scaffold import scaffold_puzzle
from harness.errors import GolfError
from harness.repository import Repository


def test_a_new_puzzle_is_sound_and_can_be_played(repo):
    assert "golf verify roman-numerals" in repo.golf("new", "roman-numerals").stdout
    assert repo.read("cases/roman-numerals/README.md").startswith("# Roman numerals\n")
    (repo.root / "solutions/roman-numerals/you.py").write_text("print(*input().split()[::-1])")
    [report] = repo.json("verify")["puzzles"]
    assert {check["status"] for check in report["checks"]} == {"ok"}
    assert report["deletions"] > 0


def test_every_rule_that_the_starter_suggests_is_valid(repo):
    scaffold_puzzle(repo.root, "p")
    lines = repo.read("cases/p/puzzle.toml").splitlines()
    rules = [line.removeprefix("# ") for line in lines if "=" in line or "[" in line]
    repo.write("cases/p/puzzle.toml", "\n".join(rules))
    assert Repository(repo.root).puzzle("p").rules.par == {"python": 30}


@pytest.mark.parametrize(
    "name",
    ["", "..", "../up", "/top", "a/b", "a\\b", ".x", "-x", "a b", "a\n", "é", "NUL", "x" * 65],
)
def test_an_unsafe_name_is_refused(tmp_path, name):
    with pytest.raises(GolfError, match="cannot name a puzzle"):
        scaffold_puzzle(tmp_path / "root", name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["mine", "MINE", "link"])
def test_nothing_is_overwritten(repo, name):
    repo.write("cases/mine/README.md", "my words")
    (repo.root / "cases/link").symlink_to("nowhere")
    with pytest.raises(GolfError, match="already exists"):
        scaffold_puzzle(repo.root, name)
    assert [path.read_text() for path in repo.root.glob("cases/*/*")] == ["my words"]
