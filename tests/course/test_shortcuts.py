"""The shared cases stop the entries that cut a corner, with no help from generated ones."""

from pathlib import Path

from tests.course.support import PUZZLES, copy_without_surprises, read_toml

SHORTCUTS = read_toml(Path(__file__).with_name("shortcuts.toml"))


def test_every_puzzle_has_shortcuts():
    assert sorted(SHORTCUTS) == PUZZLES


def test_each_shortcut_passes_the_cases_before_the_one_that_stops_it(repo):
    copy_without_surprises(repo)
    due = {}
    faults = {}
    for puzzle, shortcuts in SHORTCUTS.items():
        for number, shortcut in enumerate(shortcuts):
            path = f"solutions/{puzzle}/shortcut{number}.py"
            repo.write(path, shortcut["source"])
            faults[path] = puzzle, shortcut["fault"]
            due[faults[path]] = shortcut["stopped_by"]

    entries = repo.json("score")["entries"]
    stopped_by = {
        faults[entry["path"]]: entry["failure"]["case"] for entry in entries if entry["failure"]
    }
    assert stopped_by == due
    assert not [entry["path"] for entry in entries if "SyntaxError" in entry["failure"]["stderr"]]
