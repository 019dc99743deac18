"""The Python API, as a program that imports only `harness` sees it."""

import inspect
import re

import harness


def test_every_name_shows_and_loads():
    assert all(getattr(harness, name) is not None for name in dir(harness))
    assert sorted(dir(harness)) == sorted(harness.__all__)


def test_the_types_that_the_documented_names_take_and_give_are_exported():
    shown = [harness.judge_board, harness.write_board, harness.Repository.entry_at]
    annotations = " ".join(str(inspect.get_annotations(each)) for each in shown)
    mentioned = set(re.findall(r"\b[A-Z]\w+", annotations))
    assert mentioned > {"Board", "Judge", "Entry"}
    from_elsewhere = {"Iterable", "PathLike", "None", "Callable", "AbstractContextManager"}
    assert mentioned - from_elsewhere <= set(harness.__all__)


def test_a_path_may_be_a_string_and_the_board_can_be_written(repo):
    repo.puzzle()
    file = repo.write("solutions/reverse/you.py", "lambda s:s[::-1]")
    repository = harness.Repository(str(repo.root))
    with harness.Judge(repository, harness.Options(cache=False)) as judge:
        assert judge.judge(repository.entry_at(str(file))).score == 16
        harness.write_board(harness.judge_board(judge), str(repo.root))
    assert repository.holds_entry(str(file))
    assert "you" in repo.read("scoreboard.md")
