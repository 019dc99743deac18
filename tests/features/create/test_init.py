"""These tests cover `golf init`, and the files that it ships."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from hatchling.builders.wheel import WheelBuilder

from harness.errors import GolfError
from harness.features.create.origin import public_url, recorded_origin, stated_origin
from harness.features.create.scaffold import TEMPLATES
from harness.repository import Repository
from tests.support import PROJECT

URL = "git+https://example.invalid/golf@0123abc"
OLD_MAKES = os.environ.get("GOLF_TEST_MAKES", "").split(os.pathsep)


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def test_a_wheel_starts_a_repository_that_scores(repo, tmp_path):
    [wheel] = WheelBuilder(str(PROJECT)).build(directory=str(tmp_path), versions=["standard"])
    site = tmp_path / "site"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    installed = {"PYTHONPATH": str(site)}
    (repo.root / "cases").rmdir()
    assert "say --harness" in repo.golf("init", env=installed, status=2).stderr
    assert contents(repo.root) == {}
    origin = {
        "url": "https://example.invalid/golf",
        "vcs_info": {"vcs": "git", "commit_id": "0123abc"},
    }
    (next(site.glob("*.dist-info")) / "direct_url.json").write_text(json.dumps(origin))

    said = repo.golf("init", env=installed).stdout

    assert f"\ngolf-harness @ {URL}\n" in repo.read("golf-requirements.txt")
    assert "solutions/** -text" in repo.read(".gitattributes")
    assert "`―` discount is on" in said and "`count.discount = {}` in golf.toml" in said
    assert Repository(repo.root).config.name == "Repo"
    repo.write("golf.toml", repo.read("golf.toml").replace("# count.", "count."))
    assert Repository(repo.root).config.defaults.count.discount == {}
    assert (repo.root / ".github/workflows/review.yml").is_file()
    [first_entry] = [line for line in said.splitlines() if "echo" in line]
    script = f"{first_entry} && make score GOLF='{sys.executable} -m harness'"
    subprocess.run(["sh", "-c", script], cwd=repo.root, env=repo.env | installed, check=True)
    assert [each["rank"] for each in repo.json("score", env=installed)["entries"]] == [1]
    assert "you.py" in repo.read("scoreboard.md")
    repo.golf("import", "course", env=installed)
    assert set(os.listdir(repo.root / "cases")) == {"reverse-words", *os.listdir(PROJECT / "cases")}
    assert Repository(repo.root).config.order == Repository(PROJECT).config.order
    version = ".".join(map(str, sys.version_info[:2]))
    assert repo.golf("github", "python").stdout == f"version={version}\n"


def test_nothing_of_a_users_is_overwritten(repo):
    repo.puzzle()
    for path in ("readme.md", "Makefile", ".gitattributes", ".github/workflows/board.yml"):
        repo.write(path, "mine")
    (repo.root / "golf.toml").symlink_to("nowhere")
    before = contents(repo.root)

    done = repo.golf("init", "--harness", PROJECT)

    after = contents(repo.root)
    assert before.items() < after.items()
    assert done.stdout.count("kept") == 5
    assert done.stdout.endswith("golf score\n")
    assert "solutions/** -text" in done.stderr
    assert os.listdir(repo.root / "cases") == ["reverse"]
    assert f"@ {PROJECT.resolve().as_uri()}\n" in repo.read("golf-requirements.txt")
    assert "GitHub cannot reach" in done.stderr
    assert "discount" not in done.stdout
    assert "there already" in repo.golf("init", "--harness", URL).stdout
    assert contents(repo.root) == after


def test_a_file_in_the_way_stops_it_before_anything_is_written(repo):
    blocker = repo.write("new/.github", "")
    assert "new/.github: is not a folder" in repo.golf("init", "new", status=2).stderr
    assert list(contents(repo.root)) == [blocker]


@pytest.mark.parametrize(
    "given", ["golf-harness", "golf-harness==1", f"{URL}\nother", f"{URL} -i x", ""]
)
def test_the_harness_is_never_installed_by_name(given, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(GolfError, match="neither a URL"):
        stated_origin(given)


def test_an_archive_is_pinned_by_its_hash():
    record = {"url": "https://example.invalid/a.zip", "subdirectory": "golf"}
    recorded = json.dumps(record | {"archive_info": {"hashes": {"sha256": "ab"}}})
    assert recorded_origin(recorded) == "https://example.invalid/a.zip#sha256=ab&subdirectory=golf"


@pytest.mark.parametrize(
    ("remote", "public"),
    [
        ("https://example.com/o/golf.git", "https://example.com/o/golf.git"),
        ("https://you:secret@example.com:8443/o/golf/", "https://example.com:8443/o/golf"),
        ("git@example.com:o/golf.git", "https://example.com/o/golf.git"),
        ("ssh://git@ssh.github.com:443/o/golf", "https://github.com/o/golf"),
        ("git://example.com/golf", "https://example.com/golf"),
        *((private, None) for private in ("/srv/golf.git", "../golf", "file:///srv/golf")),
        *((private, None) for private in ("work:o/golf", "http://localhost/golf")),
        *((private, None) for private in ("git@10.0.0.2:golf", "https://nas.local/golf")),
        ("https://example.com/golf?token=secret", None),
    ],
)
def test_a_remote_is_installed_from_without_a_key(remote, public):
    assert public_url(remote) == public


def test_a_clone_is_installed_from_its_remote_at_a_commit_that_is_there(repo, caplog):
    def git(*arguments):
        who = "-c", "user.name=you", "-c", "user.email=you@example.com"
        command = ["git", *who, "-C", repo.root, *arguments]
        return subprocess.check_output(command, env=repo.env, text=True).strip()

    def origin():
        caplog.clear()
        return recorded_origin(json.dumps({"url": repo.root.as_uri(), "dir_info": {}}))

    repo.write("pyproject.toml", "")
    assert origin() == repo.root.as_uri()
    git("init", "--quiet")
    git("commit", "--allow-empty", "-m", "Another project")
    git("remote", "add", "origin", "git@example.com:you/golf.git")
    assert origin() == repo.root.as_uri()

    git("add", ".")
    git("commit", "-m", "First")
    first = git("rev-parse", "HEAD")
    assert origin() == f"git+https://example.com/you/golf.git@{first}" and "push" in caplog.text
    git("update-ref", "refs/remotes/origin/main", "HEAD")
    assert origin().endswith(first) and not caplog.text

    git("commit", "--allow-empty", "-m", "Second")
    assert origin().endswith(first) and "instead" in caplog.text
    git("remote", "add", "fork", "https://you:secret@example.org/golf")
    git("update-ref", "refs/remotes/fork/main", "HEAD")
    assert origin() == f"git+https://example.org/golf@{git('rev-parse', 'HEAD')}"


@pytest.mark.parametrize("make", ["make", *filter(None, OLD_MAKES)])
def test_the_makefiles_hand_a_name_to_the_installed_golf_as_text(repo, make):
    for path in ("bin/golf", ".venv/bin/python"):
        repo.write(path, '#!/bin/sh\nprintf "%s\\n" "$@"').chmod(0o755)
    for path in ("requirements/run.txt", "pyproject.toml", ".venv/run.ok"):
        repo.write(path, "")
    env, name = repo.env | {"PATH": f"{repo.root}/bin:{os.environ['PATH']}"}, "a $(b) 'c'.py"
    for makefile in (TEMPLATES / "Makefile", PROJECT / "Makefile"):
        shutil.copy(makefile, repo.root)
        command = [make, "--silent", "check", f"FILE={name}"]
        done = subprocess.run(command, cwd=repo.root, env=env, capture_output=True, text=True)
        assert (done.stdout.splitlines()[-3:], done.stderr) == (["check", "--", name], "")


def test_the_templates_hold_this_repositorys_own_workflows():
    ours, shipped = (
        {path.relative_to(top).as_posix(): data for path, data in contents(top).items()}
        for top in (PROJECT / ".github", TEMPLATES / "dot-github")
    )
    del (
        ours["workflows/ci.yml"],
        ours["actions/golf/install.sh"],
        shipped["actions/golf/install.sh"],
    )
    assert shipped == ours
