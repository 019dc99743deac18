"""`golf list` shows what there is to beat, in the order of play."""

import re

from tests.git_support import commit


def test_list_gives_par_the_record_and_a_golfers_gap(repo):
    repo.puzzle(rules='title = "Back to front"\npar.python = 19')
    repo.puzzle("empty")
    repo.write("golf.toml", 'order = ["reverse"]')
    commit(repo, {"solutions/reverse/zed.trick.py": "lambda s:s[::-1]"})
    commit(
        repo, {"solutions/reverse/You.py": "print(input()[::-1])", "solutions/reverse/b.py": "0"}
    )

    puzzles = repo.json("list", "--golfer", "you")["puzzles"]
    shown = repo.golf("list", "--golfer", "you").stdout

    keys = "name", "title", "par", "record", "holder", "score"
    assert [[each[key] for key in keys] for each in puzzles] == [
        ["reverse", "Back to front", 19, 16, "zed", 20],
        ["empty", "empty", None, None, None, None],
    ]
    assert re.search(r"reverse +Back to front +19 +16 +zed +20 +\+4\n +empty +open +·\n", shown)
    assert "trick" not in shown
    assert not (repo.root / "scoreboard.md").exists()


def test_list_says_why_a_golfer_who_has_entered_has_no_score(repo):
    repo.puzzle()
    repo.puzzle("second")
    commit(repo, {"solutions/reverse/zed.py": "lambda s:s[::-1]"})
    repo.write("solutions/reverse/you.py", "lambda t:t[::-1]")
    repo.write("solutions/second/you.py", "lambda t:t")

    shown = repo.golf("list", "--golfer", "you").stdout

    assert re.search(r"reverse +16 +zed +copy\n +second +open +fails\n", shown)
