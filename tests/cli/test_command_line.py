"""The way in: what people type, where the output goes, and what is said of settings files."""

import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import FileError, Repository
from harness.errors import nearest
from harness.puzzle.documents import MOST_KEY_DOTS, MOST_KEY_PARTS, parse_toml
from tests.support import GOLF, PROJECT

RIGHT = "lambda s:s[::-1]"


def shell(repo, redirections, *arguments, stdout=subprocess.PIPE):
    return subprocess.run(
        ["sh", "-c", f'exec "$@" {redirections}', "sh", *GOLF, *arguments],
        cwd=repo.root,
        env=repo.env,
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
        timeout=120,
    )


@pytest.mark.parametrize("redirections", ["", "2>&1", "<&- >&- 2>&-"])
def test_with_nobody_reading_the_board_is_still_written(repo, redirections):
    repo.puzzle()
    repo.write("solutions/reverse/you.py", RIGHT)
    reader, writer = os.pipe()
    os.close(reader)
    done = shell(repo, redirections, "score", "--strict", stdout=writer)
    os.close(writer)
    assert done.returncode == 0
    assert "rror" not in done.stderr
    assert "you.py" in repo.read("scoreboard.md")


def test_watching_ends_with_its_reader(repo):
    repo.puzzle()
    reader, writer = os.pipe()
    os.close(reader)
    file = repo.write("solutions/reverse/you.py", RIGHT)
    done = shell(repo, "", "check", "--watch", file, stdout=writer)
    os.close(writer)
    assert (done.returncode, "rror" in done.stderr) == (0, False)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_output_that_cannot_be_written_is_the_machine_s_fault(repo):
    done = shell(repo, ">/dev/full", "check", "--help")
    assert done.returncode == 3
    assert done.stderr == "error: cannot write standard output: No space left on device\n"


def test_help_lists_every_command_under_those_who_use_it(repo):
    listed = repo.golf("--help").stdout.partition("For golfers:")[2]
    modules = (PROJECT / "harness/cli/commands").glob("[a-z]*.py")
    assert {*re.findall(r"^  (\w+)", listed, re.M)} == {file.stem.rstrip("_") for file in modules}
    assert re.search(r"(?s)  check.*puzzle authors:.*  verify.*organisers:.*  round", listed)


@pytest.mark.parametrize(
    ("typed", "status", "said"),
    [
        ("--help check", 0, "Usage: golf check "),
        ("-C . help round open", 0, "Usage: golf round open "),
        ("scroe", 2, "did you mean 'score'?"),
        ("score --pyhton x", 2, "--pyhton (Possible options: --python)\n"),
        ("score --force", 2, "No such option: --force\n"),
        ("score --python a --python=b", 2, "--python is given 2 times; only the last, b, is used"),
        ("import arc x --golfer a --golfer b", 2, "--golfer is given 2 times"),
        ("score --python 3.99", 2, "no Python 3.99 is on PATH as python3.99"),
    ],
)
def test_what_people_type(repo, typed, status, said):
    done = repo.golf(*typed.split(), status=status)
    assert said in done.stdout + done.stderr


def test_a_version_stands_for_the_python_of_that_version(repo):
    repo.puzzle()
    repo.write("solutions/reverse/you.py", RIGHT)
    version = "{}.{}".format(*sys.version_info)
    assert repo.json("score", "--python", version)["runtimes"]["python"].startswith(f"{version}.")


def test_completion_follows_the_named_folder(repo, tmp_path):
    repo.puzzle()
    (tmp_path / "other/cases/elsewhere").mkdir(parents=True)
    words = {"COMP_WORDS": f"golf -C {tmp_path / 'other'} score ", "COMP_CWORD": "4"}
    assert repo.golf(env=words | {"_GOLF_COMPLETE": "complete_bash"}).stdout == "elsewhere\n"


def test_a_name_that_may_be_misread_as_a_label_is_explained(repo):
    repo.puzzle()
    for name in ("anna.smith", "house.fold", "house.slice", "you", "you.again"):
        repo.write(f"solutions/reverse/{name}.py", RIGHT)
    for command in (["score"], ["check", "solutions/reverse/anna.smith.py"]):
        [note] = [line for line in repo.golf(*command).stderr.splitlines() if "label" in line]
        assert "is by anna: 'smith' is read as a label" in note
    assert "label" not in repo.golf("check", "solutions/reverse/house.fold.py").stderr
    draft = repo.write("draft.v2.py", RIGHT)
    assert "label" not in repo.golf("check", draft, "--puzzle", "reverse").stderr


@pytest.mark.parametrize(
    ("word", "near"),
    [
        *{"compare": None, "author": None, "timeout": None, "x": None}.items(),
        *{"pra": "par", "titel": "title", "mem": "memory_mib", "REMIND": "Remind"}.items(),
    ],
)
def test_only_a_near_name_is_offered(word, near):
    assert nearest(word, ["par", "title", "memory_mib", "output", "count", "Remind"]) == near


def test_a_puzzle_s_folder_leads_to_its_name(repo):
    repo.puzzle()
    assert "did you mean 'reverse'?" in repo.golf("score", "cases/reverse/", status=2).stderr


@pytest.mark.parametrize(
    ("setting", "choices"),
    [
        ("compare.whitespace = 'x'", "exact, tokens, trailing"),
        ("forms = ['program', 'x']", "function, program"),
        ("allow.takes = ['x']", "bytes, grid, lines"),
        ("points = 'x'", "championship, relative"),
    ],
)
def test_a_wrong_choice_is_told_the_right_ones(repo, setting, choices):
    repo.write("golf.toml", setting)
    with pytest.raises(FileError, match=f"'x' is not one of: {choices}$"):
        Repository(repo.root)


@pytest.mark.parametrize(
    ("name", "said"),
    [("golf.toml", "every puzzle's default title"), ("Golf.toml.TXT", "is not read")],
)
def test_settings_that_do_not_do_what_they_seem_to_are_named(repo, caplog, name, said):
    repo.write("golf.toml", "")
    repo.write(name, 'title = "Our course"')
    Repository(repo.root)
    [message] = caplog.messages
    assert name in message
    assert said in message


@pytest.mark.parametrize("place", ["{} = 1", "[{}]", "[[{}]]", "x = [{{ y = '#', {} = 1 }}]"])
@pytest.mark.parametrize("part", ["a", ' "a.\\"" ', "'#'", '""'])
def test_a_dotted_key_has_a_limit(place, part):
    def parse(parts):
        opening = 'text = """\n\'\'\' \\""" """"  # """\n'
        return parse_toml(
            Path("a.toml"), (opening + place.format(".".join([part] * parts))).encode()
        )

    assert len(parse(MOST_KEY_PARTS)) == 2
    with pytest.raises(FileError, match=f"line 3 .* limit of {MOST_KEY_PARTS} parts"):
        parse(MOST_KEY_PARTS + 1)


def test_dotted_keys_have_a_limit_together():
    keys = "".join(f"k{number}{'.a' * 10} = 1\n" for number in range(MOST_KEY_DOTS // 10 + 1))
    with pytest.raises(FileError, match="limit of 50,000 dots"):
        parse_toml(Path("a.toml"), keys.encode())


@given(st.lists(st.sampled_from(["a." * 20 + "a", *"\"'\\#\n= "]), max_size=9).map("".join))
def test_dots_in_text_are_no_keys(text):
    quoted = json.dumps(text)
    literal = text.replace("'", "")
    document = f"# {quoted}\na = {quoted}\nb = \"\"{quoted}\"\"\nc = '''{literal}'''\nd = 1.5"
    assert parse_toml(Path("a.toml"), document.encode()) == tomllib.loads(document)
