"""What release 1 (commit 2923a98) offered keeps working, and what it stored still opens.

`fixtures/release-1/` is that release's own work, so never edit it to make a test pass.
`repository/` is from its `init`, `new`, `import` and `hunt --save`; `answers.json` is what it
printed there; `commands.json` and `api.json` are what `help_words` and `interface` found in it.
"""

import inspect
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import harness

RELEASE = Path(__file__).parent / "fixtures" / "release-1"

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


def run(root, *command):
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT")}
    env |= {
        "GOLF_CACHE_DIR": str(root.parent / "cache"),
        "PYTHONPATH": str(Path(harness.__file__).parent.parent),
        "GIT_CONFIG_GLOBAL": os.devnull,
    }
    return subprocess.run(
        command, cwd=root, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=300
    )


def golf(root, command):
    done = run(root, sys.executable, "-m", "harness", *command.split())
    assert done.stdout.startswith(b"{"), done.stderr.decode()
    return {"status": done.returncode, "json": json.loads(done.stdout)}


def unpack(root):
    """The stored repository, with a second commit that shortens one entry."""
    shutil.copytree(RELEASE / "repository", root)
    for file in list(root.glob("dot-*")):  # Under their real names they would act on this project.
        file.rename(root / file.name.replace("dot-", "."))
    config, version = root / "golf.toml", "{}.{}".format(*sys.version_info)
    config.write_text(config.read_text().replace('"3.11"', f'"{version}"'))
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


def parameters(function):
    """Like `a`, `b=` for an optional one, and `*c=` for one that is passed only by name."""
    try:
        listed = inspect.signature(function).parameters.values()
    except ValueError:  # An exception that takes anything.
        return []
    return [
        "*" * (each.kind is each.KEYWORD_ONLY) + each.name + "=" * (each.default is not each.empty)
        for each in listed
    ]


def interface(root):
    """Each public name and member: its parameters, or None if it is read rather than called."""
    repository = harness.Repository(root)
    with harness.Judge(repository) as judge:
        samples = {"Repository": repository, "Judge": judge, "FileError": harness.FileError("", "")}
    found = {}
    for name in harness.__all__:
        value = getattr(harness, name)
        found[name] = parameters(value) if callable(value) else None
        if inspect.isclass(value):
            for member in {*dir(samples.get(name, value))} - {*dir(Exception)}:
                if not member.startswith("_"):
                    held = getattr(value, member, None)
                    found[f"{name}.{member}"] = parameters(held) if callable(held) else None
    return found


def accepts(old, new):
    """Whether every use that fitted the parameters `old` fits `new`."""
    if old is None or new is None:
        return old == new
    in_order = [name.rstrip("=") for name in old if not name.startswith("*")]

    def names(listed, only_required=False):
        return {name.strip("*=") for name in listed if not (only_required and "=" in name)}

    return (
        [name.rstrip("=") for name in new[: len(in_order)]] == in_order
        and names(old) <= names(new)
        and names(new, only_required=True) <= names(old, only_required=True)
    )


def test_every_public_name_keeps_its_members_and_argument_order(root, monkeypatch):
    monkeypatch.setenv("GOLF_CACHE_DIR", str(root.parent / "cache"))
    old, new = released("api.json"), interface(root)
    assert sorted({*old} - {*new}) == []
    assert {name: (old[name], new[name]) for name in old if not accepts(old[name], new[name])} == {}


def test_the_documented_script_still_draws_the_board(root, monkeypatch):
    monkeypatch.setenv("GOLF_CACHE_DIR", str(root.parent / "cache"))
    repository = harness.Repository(root)
    entries = repository.entries()
    with harness.Judge(repository, harness.Options(jobs=2), print) as judge:
        results = list(judge.judge_all(entries))
        history = harness.read_history(repository, judge, entries, notify=print)
    board = harness.make_board(repository.config, repository.puzzles(), results, history)
    old = released("answers.json")["score --json"]["json"]["entries"]
    assert [(row.entry.path, row.rank, list(row.history)) for row in board.rows] == [
        (entry["path"], entry["rank"], entry["history"]) for entry in old
    ]
    assert "solutions/task001/you.py" in harness.render(board)["scoreboard.md"]


def test_a_broken_promise_is_noticed():
    old = {"rank": 1, "history": [3], "message": "a"}
    assert not any(changes(old, old | {"message": "b", "added": 0}))
    for broken in ({"rank": True}, {"rank": 2}, {"history": [3, 2]}, {"message": None}):
        assert any(changes(old, old | broken))
    assert any(changes(old, {"rank": 1, "history": [3]}))
    assert accepts(["a", "b=", "*c="], ["a=", "b=", "d=", "c="])
    for broken in (["b=", "a", "*c="], ["a", "b", "*c="], ["a", "b="], ["a", "b=", "*c=", "*d"]):
        assert not accepts(["a", "b=", "*c="], broken)
