"""These tests cover `golf upgrade`, and how a workflow's age is told."""

import re
import shutil
from pathlib import Path

import pytest

from harness.errors import GolfError
from harness.features.create import scaffold
from harness.features.create.init import start_repository
from harness.features.create.scaffold import Choices
from harness.features.create.upgrade import upgrade
from harness.features.create.workflows import outdated_workflows
from tests.git_support import commit, git
from tests.round_support import snapshot
from tests.support import FIXTURES, PROJECT

URL = "git+https://example.com/golf@0123abc"
BOARD = ".github/workflows/board.yml"


@pytest.fixture
def old(repo):
    """This is a repository as the first release wrote it."""
    shutil.copytree(FIXTURES / "release-1/repository", repo.root, dirs_exist_ok=True)
    for path in list(repo.root.glob("dot-*")):
        path.rename(path.with_name(path.name.replace("dot-", ".")))
    return repo


def test_an_old_repository_opens_a_round_only_once_it_is_upgraded(old, tmp_path):
    old.puzzle("new", rules="complete = true")
    for path, line in [(".gitignore", "secret.key"), ("golf-requirements.txt", "numpy")]:
        old.write(path, old.read(path) + line)
    commit(old, {".github/workflows/mine.yml": "run: golf score"})
    opening = "round", "open", "spring", "new", "--key-file", tmp_path / "key"
    assert "golf upgrade" in old.golf(*opening, status=2).stderr

    assert BOARD in old.golf("upgrade", "--harness", URL).stdout

    changed = git(old, "diff", "--name-only")
    assert "gate.yml" in changed and "??" not in git(old, "status", "--porcelain")
    assert not re.search("cases/|solutions/|golf.toml|README|mine.yml", changed)
    assert old.read("golf-requirements.txt").endswith(f"\ngolf-harness @ {URL}\nnumpy")
    assert {"secret.key", "/site/"} <= set(old.read(".gitignore").split())
    start_repository(tmp_path / "fresh", URL, Choices())
    (old.root / ".github/workflows/mine.yml").unlink()
    ours, fresh = (snapshot(root / ".github") for root in (old.root, tmp_path / "fresh"))
    assert sorted(ours.values()) == sorted(fresh.values())
    assert upgrade(old.root, URL).written == []
    old.golf(*opening)


@pytest.mark.parametrize(
    "state",
    ["no git", "untracked", "ignored", "edited", "staged", "--assume-unchanged", "--skip-worktree"],
)
def test_nothing_is_upgraded_over_work_that_git_does_not_hold(old, state):
    if state != "no git":
        commit(old)
        git(old, "config", "status.showUntrackedFiles", "no")
    if state in ("untracked", "ignored"):
        git(old, "rm", "--quiet", "--cached", "Makefile")
        git(old, "commit", "--quiet", "-m", "Forget it")
    if state == "ignored":
        old.write(".git/info/exclude", "Makefile")
    if state.startswith("--"):
        git(old, "update-index", state, "Makefile")
    old.write("Makefile", "mine")
    if state == "staged":
        git(old, "add", "Makefile")
    before = snapshot(old.root)
    with pytest.raises(GolfError, match=r"Makefile: .* uncommitted|git init"):
        upgrade(old.root, URL)
    assert snapshot(old.root) == before


def test_the_harness_does_not_upgrade_its_own_clone():
    assert outdated_workflows(PROJECT) == []
    with pytest.raises(GolfError, match="git pull"):
        upgrade(PROJECT, "no URL, so that nothing is written if the guard fails")


def test_a_workflow_ages_with_its_template_and_not_with_edits(repo, tmp_path, monkeypatch):
    templates = shutil.copytree(scaffold.TEMPLATES, tmp_path / "templates")
    monkeypatch.setattr(scaffold, "TEMPLATES", templates)
    start_repository(repo.root, URL, Choices())
    edited = "# Ours.\n" + repo.read(BOARD).replace("ubuntu", "self-hosted") + "# The end.\n"
    repo.write(BOARD, "\ufeff" + edited.replace("\n", "\r\n"))
    repo.write(".github/workflows/copy.yml", edited)
    assert outdated_workflows(repo.root) == []

    with (templates / "dot-github/workflows/board.yml").open("a") as template:
        template.write("# A later harness changes this.\n")
    (templates / "dot-github/workflows/review.yml").unlink()
    assert outdated_workflows(repo.root) == [Path(BOARD), Path(".github/workflows/review.yml")]

    for file in repo.root.glob(".github/workflows/*"):
        file.write_text(re.sub(r"by golf \S+", "by golf 10.0.0", file.read_text()))
    assert outdated_workflows(repo.root) == []
