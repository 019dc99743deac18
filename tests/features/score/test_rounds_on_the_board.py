"""The board, `check` and `list` follow a round from its seals to the season."""

import re

import pytest

from harness.entry.seal import new_key
from tests.git_support import commit, git
from tests.round_support import KEY, ROUND, WITH_KEY, round_file, sealed, sealed_path
from tests.support import needs_sandbox

SHORT, LONG = "lambda s:s[::-1]", "print(input()[::-1])"


def closed(text, key, **points):
    text += f'secret_key = "{key}"\n'
    for rank, (golfer, earned) in enumerate(points.items(), 1):
        text += (
            f'[[standings]]\ngolfer = "{golfer}"\nrank = {rank}\npoints = {earned}\nsolved = 1\n'
        )
    return text


@pytest.fixture
def playing(repo):
    repo.puzzle()
    commit(repo, {ROUND: round_file(), "solutions/reverse/.gitignore": "*.py\n"})
    for golfer, source in ("zed", LONG), ("zed", SHORT), ("ann", SHORT), ("you", LONG + "#"):
        commit(repo, sealed(golfer, source))
    return repo


@needs_sandbox
def test_in_a_round_the_public_scores_are_the_target_and_drafts_stay_private(playing):
    playing.write("solutions/reverse/you.py", LONG)
    draft = playing.write("draft.py", LONG)
    check = "check", draft, "--puzzle", "reverse", "--golfer", "you"
    assert "unknown here, as 2 entries are sealed" in playing.golf(*check).stdout
    assert re.search(r"reverse +sealed +round spring", playing.golf("list").stdout)

    scored = playing.json("score", "--strict", env=WITH_KEY)
    commit(playing)
    [listed] = playing.json("list", "--golfer", "you")["puzzles"]

    assert ([each["sealed"] for each in scored["entries"]], scored["season"]) == ([True] * 3, [])
    assert "draft.py" not in git(playing, "ls-files")
    assert "place 3, 4 behind zed and ann (16)" in playing.golf(*check).stdout
    assert (listed["record"], listed["score"], listed["round"]) == (16, 21, "spring")
    assert re.search(r"zed +16 +sealed", playing.golf("score").stdout)
    commit(playing, sealed("cy", SHORT))
    doubted = "place 3 at best, 4 behind zed and ann (16); 1 seal without a public score"
    assert doubted in playing.golf(*check).stdout


@needs_sandbox
def test_equal_seals_are_no_copies_and_a_later_copier_changes_nothing(playing):
    playing.golf("score", env=WITH_KEY)
    changes = {ROUND: closed(round_file(), KEY, zed=1000, ann=1000, you=762)}
    for golfer, source in ("zed", SHORT), ("ann", SHORT), ("you", LONG + "#"):
        changes |= {sealed_path(golfer): None, f"solutions/reverse/{golfer}.spring.py": source}
    commit(playing, changes | {"solutions/reverse/.gitignore": None})
    commit(playing, {"solutions/reverse/bob.py": SHORT} | sealed("cy", SHORT))

    scored = playing.json("score")
    entries = {each["golfer"]: each for each in scored["entries"]}

    assert [golfer for golfer, each in entries.items() if each["copy_of"]] == ["bob", "cy"]
    assert [each["golfer"] for each in scored["standings"]] == ["zed", "ann", "you"]
    assert (entries["zed"]["rank"], entries["zed"]["history"]) == (1, [20])
    assert not (playing.root / "scoreboard/sealed.json").exists()


def test_the_season_adds_up_the_closed_rounds_and_heads_the_board(repo):
    for name in "abc":
        repo.puzzle(name)
    other = new_key()
    repo.write("rounds/1.toml", closed(round_file("a"), KEY, zed=1000, ann=900, bob=100))
    repo.write("rounds/2.toml", closed(round_file("b", key=other), other, Ann=1000, bob=900))
    repo.write("rounds/3.toml", round_file("c", key=new_key()))
    repo.write("solutions/a/late.py", SHORT)

    scored = repo.json("score")
    page = repo.read("scoreboard.md")
    shard = repo.write("../shard.json", repo.golf("score", "--shard", "1/1", "--json").stdout)

    assert scored["season"] == [
        {"golfer": "ann", "rank": 1, "points": 1900},
        {"golfer": "bob", "rank": 2, "points": 1000},
        {"golfer": "zed", "rank": 2, "points": 1000},
    ]
    assert repo.json("merge", shard)["season"] == scored["season"]
    assert "**ann** leads the season with 1,900 points" in page
    assert re.findall("(?m)^## (.*)", page)[:3] == ["Season", "🔒 Round 3", "Scorecard"]
