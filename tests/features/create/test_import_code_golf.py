"""These tests cover `golf import code-golf`, on a small clone with the real one's layout."""

import json

import pytest

from harness.errors import FileError
from harness.features.create.code_golf import read_clone
from harness.repository import Repository
from tests.features.create.support import bundle

HOLES = """
['Dog’s Days']
synopsis = 'Print <two> days.'
[['Dog’s Days'.variants]]
name = 'Dog’s Days (Any Order)'
case-fold = true
multiset-item-delimiter = "\\n"
['√2']
[Boxes]
['CSS Colors (Inverse)']
output-delimiter = "\\n"
[Maze]
[Unwritten]
"""
PLAY = """
	switch hole.ID {
	case "other", "boxes":
		answers = outputTestsWithSep("\\n\\n", shuffle(fixedTests(hole.ID)))
	}
"""
CLONE = {
    "config/data/holes.toml": HOLES,
    "config/hole-answers/dogs-days.txt": "Mon\nTue\n",
    "config/hole-answers/dogs-days-any-order.txt": "Mon\nTue\n",
    "config/hole-answers/root-2.txt": "1.41\n",
    "hole/play.go": PLAY,
    "hole/maze.go": 'var _ = answerFunc("maze", func() []Answer {',
    "hole/fixed-tests/boxes.txt": "< a\n< b\n> [a\n> b]\n\n<  -c\n> [ -c]"
    + "".join(f"\n\n< {each}\n> [{each}]" for each in "def"),
    "hole/fixed-tests/css-colors.txt": "< Aqua\n> #0ff\n\n< Cyan\n> #0ff\n\n< Red\n> #f00\n",
}


def clone(folder, line_end="\n", **changes):
    texts = CLONE | changes
    return bundle(folder, {name: texts[name].replace("\n", line_end).encode() for name in texts})


def test_the_holes_are_played_under_the_sites_rules(repo):
    said = repo.golf("import", "code-golf", clone(repo.temp / "site")).stdout
    assert "Imported 5 puzzles" in said
    assert "Go code): maze\n" in said and "no answer for it): unwritten\n" in said
    assert "(https://code.golf/%E2%88%9A2)" in repo.read("cases/√2/README.md")
    assert "Print &#60;two&#62; days." in repo.read("cases/dogs-days-any-order/README.md")
    assert Repository(repo.root).rules("√2").count.discount == {}
    [stored] = json.loads(repo.read("cases/boxes/cases.json"))
    each = "import sys\nfor a in sys.argv[1:]:print({})".format
    entries = {
        "dogs-days/pass": r"print('Mon \nTue\n')",
        "dogs-days/wrong": r"print('Tue\nMon')",
        "dogs-days/invalid": r"lambda:'Mon\nTue'",
        "dogs-days-any-order/pass": r"print('TUE\nmon')",
        "dogs-days-any-order/wrong": r"print('Mon\nTue\nTue')",
        "boxes/pass": each(r"f'[{a}]\n'"),
        "boxes/wrong.memorised": f"print({stored['output']!r})",
        "css-colors-inverse/pass": each("'RED 'if'#f'in a else'cyan'"),
        "css-colors-inverse/wrong": each("'cyan'"),
    }
    for path, source in entries.items():
        repo.write(f"solutions/{path}.py", source)
    verdicts = [(each["golfer"], each["verdict"]) for each in repo.json("score")["entries"]]
    assert len(verdicts) == len(entries) and all(golfer == verdict for golfer, verdict in verdicts)


def test_a_clone_made_on_windows_gives_the_same_puzzles(tmp_path):
    assert list(read_clone(clone(tmp_path / "a", "\r\n"))) == list(
        read_clone(clone(tmp_path / "b"))
    )


def test_holes_can_be_chosen(tmp_path):
    assert [each.name for each in read_clone(clone(tmp_path / "a"), ["boxes"])] == ["boxes"]
    with pytest.raises(FileError, match="did you mean 'boxes'"):
        list(read_clone(tmp_path / "a", ["boxs"]))


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"config/data/holes.toml": "[Boxes]\ncase-fold = 1"}, "holes.toml: .*case-fold"),
        ({"hole/fixed-tests/boxes.txt": "\n"}, "boxes.txt: holds no test"),
        ({"config/data/holes.toml": "['../hole-answers/root-2']"}, "cannot name a puzzle"),
    ],
)
def test_a_broken_clone_is_refused(tmp_path, changes, fault):
    with pytest.raises(FileError, match=fault):
        list(read_clone(clone(tmp_path / "site", **changes)))


def test_another_folder_is_no_clone(tmp_path):
    with pytest.raises(FileError, match="is not a clone of code-golf/code-golf"):
        list(read_clone(tmp_path))
