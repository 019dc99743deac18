"""These tests cover `golf import course`, and the organiser's first five minutes."""

import os
import re
import shlex
import subprocess
import tomllib

import pytest

from harness import GolfError, Repository
from harness.features.create.importing import import_course
from harness.notices import no_progress
from tests.git_support import GIT_ENVIRONMENT, git
from tests.support import GOLF, PROJECT, Repo, needs_sandbox

ORDER = list(Repository(PROJECT).config.order)


def bring(repo, *puzzles):
    import_course(repo.root, puzzles, False, no_progress)
    return tomllib.loads(repo.read("golf.toml").removeprefix("\ufeff"))


def test_the_course_comes_whole_and_without_entries(repo):
    repo.write("golf.toml", "")
    bring(repo)
    ours, theirs = Repository(PROJECT), Repository(repo.root)
    assert theirs.puzzle_names == ours.puzzle_names
    assert all(theirs.suite(name).digest == ours.suite(name).digest for name in ours.puzzle_names)
    assert theirs.entries() == []
    with pytest.raises(GolfError, match="did you mean 'pegs'"):
        bring(repo, "pegz")


@pytest.mark.parametrize(
    "config", ["", "# No line end", '\ufeffname = "x"\r\n', "[limits]\nseconds = 9\n"]
)
def test_the_order_comes_along_and_changes_no_other_setting(repo, config):
    repo.write("golf.toml", config)
    before = tomllib.loads(config.removeprefix("\ufeff"))
    assert bring(repo, ORDER[2], ORDER[0]) == before | {"order": [ORDER[0], ORDER[2]]}
    assert bring(repo, ORDER[1]) == before | {"order": ORDER[:3]}


def test_an_organisers_own_order_stays(repo):
    config = f'order = ["{ORDER[1]}"]'
    repo.write("golf.toml", config)
    bring(repo, *ORDER[:3])
    assert repo.read("golf.toml") == config


@needs_sandbox
def test_the_transcript_that_opens_the_organisers_page(repo, tmp_path):
    """`gh` is a stand-in, whose new repository is a bare one on this machine."""
    page = (PROJECT / "docs/organising.md").read_text(encoding="utf-8")
    transcript = re.search(r"```console\n(.*?)```", page, re.DOTALL)[1].splitlines()
    commands = [line.removeprefix("$ ") for line in transcript if line.startswith("$ ")]
    # A clone with no public remote cannot know where GitHub would get the harness.
    pin = f"git+https://example.com/golf@{git(Repo(PROJECT, tmp_path), 'rev-parse', 'HEAD')}"
    commands[0] += f" --harness {pin}"
    stand_ins = f"""
        golf() {{ {shlex.join(GOLF)} "$@"; }}
        gh() {{
            case $1 in
                repo) git init -q --bare -b main ~/hub && git remote add origin ~/hub;;
                secret) cat > ~/secret;;
            esac
        }}
    """
    done = subprocess.run(
        ["bash", "-ec", "\n".join([stand_ins, *commands])],
        cwd=repo.temp,
        env=repo.env | GIT_ENVIRONMENT | {"HOME": str(tmp_path)},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    for line in transcript:
        assert line.startswith("$ ") or line.removesuffix("…") in done.stdout, done.stdout

    git(repo, "clone", "--quiet", tmp_path / "hub", tmp_path / "fork")
    fork = Repository(tmp_path / "fork", (tmp_path / "secret").read_text())
    assert fork.open_round("pegs") and fork.key("pegs")
    config = fork.config
    assert (config.maintainers, config.auto_merge, config.site) == (("you",), True, True)
    assert sorted(os.listdir(fork.root / "solutions")) == sorted(fork.puzzle_names)
