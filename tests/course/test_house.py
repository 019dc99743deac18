"""The house's entries pass and beat par, and the course's page lists what is there."""

import re
import shutil

import pytest

from tests.course.support import CASES, PUZZLES, copy_with_two_cases, read_toml, settings
from tests.pythons import since
from tests.support import PROJECT


@pytest.fixture
def house(repo):
    files = list(PROJECT.glob("solutions/*/house.*"))
    return [repo.write(file.relative_to(PROJECT), file.read_bytes()) for file in files]


def test_every_puzzle_has_three_house_entries_that_pass_and_one_under_par(repo, house):
    shutil.copytree(CASES, repo.root / "cases", dirs_exist_ok=True)
    entries = repo.json("score")["entries"]
    assert [entry["failure"] for entry in entries] == [None] * len(house)
    for puzzle in PUZZLES:
        scores = [entry["score"] for entry in entries if entry["puzzle"] == puzzle]
        assert len(scores) >= 3, puzzle
        assert min(scores) < settings(puzzle)["par"]["python"], puzzle


@pytest.mark.parametrize("python", since(3, 12))
def test_house_entries_pass_on_newer_pythons(repo, house, python):
    copy_with_two_cases(repo)
    entries = repo.json("score", "--python", python)["entries"]
    assert [entry["verdict"] for entry in entries] == ["pass"] * len(house)


def test_the_page_lists_every_puzzle_in_the_order_of_play_with_its_par():
    order = read_toml(PROJECT / "golf.toml")["order"]
    assert sorted(order) == PUZZLES
    page = (PROJECT / "docs/course.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (\d+) \| \[(.+)\]\(\.\./cases/(.+?)\) .* (\d+) \|$", page, re.MULTILINE)
    assert rows == [
        (str(number), settings(puzzle)["title"], puzzle, str(settings(puzzle)["par"]["python"]))
        for number, puzzle in enumerate(order, 1)
    ]
