"""The Python API, as a program that imports only `harness` sees it."""

import inspect
import re

import harness


def test_every_name_shows_and_loads():
    assert all(getattr(harness, name) is not None for name in dir(harness))
    assert sorted(dir(harness)) == sorted(harness.__all__)


def test_the_types_of_what_a_caller_gets_are_exported():
    annotations = [
        inspect.get_annotations(getattr(harness, name))
        for name in ("Board", "Config", "Entry", "Judgement", "Result", "Row", "Rules", "count")
    ]
    mentioned = set(re.findall(r"harness\.[\w.]+\.(\w+)", str(annotations)))
    assert mentioned > {"Judgement", "Limits"}
    assert mentioned <= set(harness.__all__)


def test_a_path_may_be_a_string_and_the_board_can_be_written(repo):
    repo.puzzle()
    file = repo.write("solutions/reverse/you.py", "lambda s:s[::-1]")
    repository = harness.Repository(str(repo.root))
    with harness.Judge(repository, harness.Options(cache=False)) as judge:
        assert judge.judge(repository.entry_at(str(file))).score == 16
        harness.write_board(harness.judge_board(judge), str(repo.root))
    assert repository.holds_entry(str(file))
    assert "you" in repo.read("scoreboard.md")
