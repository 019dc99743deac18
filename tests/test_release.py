"""What earlier releases offered keeps working, and what they stored still opens.

The fixtures are those releases' own work, so never edit them to make a test pass.
`release-1/repository/` is from 2923a98's `init`, `new`, `import` and `hunt --save`.
`release-1-rounds/` is a git history that 571926e wrote: a closed round, an open one with seals,
a Kattis package and the board. Each `answers.json` is what the release printed there, and
`commands.json` is what `help_words` found in 571926e.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from operator import itemgetter
from pathlib import Path

import pytest

import harness
from tests.support import needs_sandbox

RELEASE = Path(__file__).parent / "fixtures" / "release-1"
ROUNDS = RELEASE.with_name("release-1-rounds")

# Under these keys only the shape is promised: wording, versions, timing and chance.
VARYING = {"message", "reason", "stderr", "hints", "runtimes", "sandbox", "seed"}
VARYING |= {"base", "head", "merge_base", "inputs", "seconds", "rate", "shrunk_from"}

# One process for all commands, since starting it is most of the cost.
HELP = """
import runpy, sys
for command in sys.argv[1:]:
    sys.argv[1:] = [*command.split(), "--help"]
    try:
        runpy.run_module("harness", run_name="__main__")
    except SystemExit:
        print(end="\\f")
"""


def released(name):
    return json.loads((RELEASE / name).read_bytes())


def run(root, *command, stdin=b"", keys=""):
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT")}
    env |= {
        "GOLF_ROUND_KEYS": keys,
        "GOLF_CACHE_DIR": str(root.parent / "cache"),
        "PYTHONPATH": str(Path(harness.__file__).parent.parent),
        "GIT_CONFIG_GLOBAL": os.devnull,
    }
    return subprocess.run(command, cwd=root, env=env, input=stdin, capture_output=True, timeout=300)


def golf(root, command, keys=""):
    done = run(root, sys.executable, "-m", "harness", *command.split(), keys=keys)
    assert done.stdout.startswith(b"{"), done.stderr.decode()
    return {"status": done.returncode, "json": json.loads(done.stdout)}


def judge_on_this_python(root):
    config, version = root / "golf.toml", "{}.{}".format(*sys.version_info)
    config.write_text(config.read_text().replace('"3.11"', f'"{version}"'))


def unpack(root):
    """The stored repository, with a second commit that shortens one entry."""
    shutil.copytree(RELEASE / "repository", root)
    for file in list(root.glob("dot-*")):  # Under their real names they would act on this project.
        file.rename(root / file.name.replace("dot-", "."))
    judge_on_this_python(root)
    entry = root / "solutions/longer/you.py"
    git = ["git", "-c", "user.name=you", "-c", "user.email=you@example.com"]
    run(root, *git, "init").check_returncode()
    for source in ("lambda a,b:max(a,b,key=len)\n", entry.read_text()):
        entry.write_text(source)
        run(root, *git, "add", ".").check_returncode()
        run(root, *git, "commit", "-m", "Enter").check_returncode()
    return root


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return unpack(tmp_path_factory.mktemp("release") / "repository")


def changes(old, new, where="", exact=True):
    """Where `new` lacks or alters something of `old`. It may add keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            if key in new:
                yield from changes(value, new[key], f"{where}.{key}", exact and key not in VARYING)
            else:
                yield f"{where}.{key} is gone"
    elif isinstance(old, list) and isinstance(new, list):
        if len(new) < len(old) or (exact and len(new) > len(old)):
            yield f"{where} had {len(old)} items, and has {len(new)}"
        for index, pair in enumerate(zip(old, new, strict=False)):
            yield from changes(*pair, f"{where}[{index}]", exact)
    elif type(old) is not type(new) or (exact and old != new):
        yield f"{where} was {old!r}, and is {new!r}"


@pytest.mark.parametrize("command", released("answers.json"))
def test_the_stored_repository_gets_the_same_answers(root, command):
    assert list(changes(released("answers.json")[command], golf(root, command))) == []


def test_the_stored_workflows_can_still_share_and_merge(root):
    (root.parent / "share.json").write_text(
        json.dumps(golf(root, "score --shard 1/1 --json")["json"])
    )
    merged = golf(root, "merge --require-languages ../share.json --json")
    assert list(changes(released("answers.json")["score --json"], merged)) == []


@pytest.fixture
def contest(tmp_path):
    root = tmp_path / "contest"
    root.mkdir()
    history = (ROUNDS / "history.git-export").read_bytes()
    run(root, "git", "init", "--initial-branch=main").check_returncode()
    run(root, "git", "fast-import", stdin=history).check_returncode()
    run(root, "git", "reset", "--hard").check_returncode()
    judge_on_this_python(root)
    return root


@needs_sandbox
@pytest.mark.parametrize("way", ["with the key", "without the key"])
def test_the_stored_rounds_give_the_same_board(contest, way):
    keys = {"with the key": (ROUNDS / "summer.key").read_text(), "without the key": ""}[way]
    old = json.loads((ROUNDS / "answers.json").read_bytes())[way]
    new = golf(contest, "score --json", keys)
    assert new["status"] == 0
    assert list(changes(old, new["json"])) == []


@needs_sandbox
def test_the_stored_open_round_closes_with_the_scores_that_it_showed(contest):
    """One of its puzzles has no generator, which a new round refuses."""
    close = ["round", "close", "summer", "--early", "--key-file", ROUNDS / "summer.key"]
    done = run(contest, sys.executable, "-m", "harness", *close)
    assert done.returncode == 0, done.stderr.decode()
    old = json.loads((ROUNDS / "answers.json").read_bytes())["with the key"]
    new = golf(contest, "score --json")["json"]
    assert [each["open"] for each in new["rounds"]] == [False, False]
    for before, after in zip(old["rounds"], new["rounds"], strict=True):
        assert list(changes(before["standings"], after["standings"])) == []
    facts = itemgetter("puzzle", "golfer", "score", "verdict")
    assert sorted(map(facts, new["entries"])) == sorted(map(facts, old["entries"]))


def help_words(folder, commands):
    """For each command, the flags, and the subcommands, that its help lists."""
    pages = run(folder, sys.executable, "-c", HELP, *commands).stdout.decode().split("\f")[:-1]
    listed = re.compile(r"^  (?:(-\w), )?(-[-\w]+|[a-z][-a-z]*(?=  ))", re.MULTILINE)
    return {
        command: sorted({word for words in listed.findall(page) for word in words if word})
        for command, page in zip(commands, pages, strict=True)
    }


def test_every_command_and_flag_is_still_there(tmp_path):
    old = released("commands.json")
    new = help_words(tmp_path, list(old))
    gone = [f"{command} {word}" for command in old for word in {*old[command]} - {*new[command]}]
    assert gone == []


def test_a_broken_promise_is_noticed():
    old = {"rank": 1, "history": [3], "message": "a"}
    assert not any(changes(old, old | {"message": "b", "added": 0}))
    for broken in ({"rank": True}, {"rank": 2}, {"history": [3, 2]}, {"message": None}):
        assert any(changes(old, old | broken))
    assert any(changes(old, {"rank": 1, "history": [3]}))
