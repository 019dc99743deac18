"""A board that this machine could not judge as it should is shown, but never stored."""

import pytest

from harness.pages import MARK
from tests.git_support import commit

SHORT, LONG = "lambda s:s[::-1]", "print(input()[::-1])"
STORED = f"{MARK}\nThe board of a machine that could."
NOWHERE = '[languages.none]\nextension = ".no"\ncommand = ["no-such-runtime", "{entry}"]'
UNCONFINED = {"GOLF_LANDLOCK_ABI": "0"}

FLAWS = {
    "another Python": ([{"golf.toml": 'python = "3.99"'}], {}, "3.99"),
    "a stranger's withdrawn entry": (
        [{"solutions/reverse/zed.py": LONG}, {"solutions/reverse/zed.py": None}],
        UNCONFINED,
        "confinement",
    ),
    "a language that earns points": (
        [{"golf.toml": f'standings = ["python", "none"]\n{NOWHERE}', "solutions/reverse/a.no": ""}],
        {},
        "install none",
    ),
}


@pytest.mark.parametrize(("steps", "env", "why"), FLAWS.values(), ids=FLAWS)
def test_a_flawed_board_is_left_alone_by_score_and_by_merge(repo, steps, env, why):
    repo.puzzle()
    for files in {"solutions/reverse/house.py": SHORT, "scoreboard.md": STORED}, *steps:
        commit(repo, files)
    shard = repo.golf("score", "--shard", "1/1", "--json", env=env).stdout
    merge = "merge", repo.write("../shard.json", shard)

    for done in repo.golf("score", env=env), repo.golf(*merge):
        assert "house.py" in done.stdout
        assert why in done.stderr.partition("scoreboard.md is left as it is")[2]
    assert why in repo.golf(*merge, "--check", status=3).stderr
    assert repo.read("scoreboard.md") == STORED
