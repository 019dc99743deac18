"""This repository's Makefile, and the one that `init` writes."""

import os
import shlex
import shutil
import subprocess

import pytest

from tests.support import PROJECT

OLD_MAKES = [each for each in os.environ.get("GOLF_TEST_MAKES", "").split(os.pathsep) if each]
MAKEFILES = [PROJECT / "Makefile", PROJECT / "harness/features/create/templates/Makefile"]
ECHO = '#!/bin/sh\nprintf "%s\\n" "$GOLF_FETCH_PYTHON" "$@"'


@pytest.fixture(params=["make", *OLD_MAKES])
def make(request, repo):
    """Provide a function that runs make, with nothing on PATH but `bin` and the system's tools."""
    for path in ("requirements/run.txt", "pyproject.toml", "golf-requirements.txt"):
        repo.write(path, "")
    env = {"PATH": f"{repo.root}/bin:{os.defpath}"}

    def run(makefile, *arguments):
        shutil.copy(makefile, repo.root)
        command = [shutil.which(request.param), "--silent", *arguments]
        return subprocess.run(command, cwd=repo.root, env=env, capture_output=True, text=True)

    return run


@pytest.mark.parametrize("makefile", MAKEFILES)
def test_flags_are_passed_on_and_the_named_python_may_be_fetched(repo, make, makefile):
    for path in ("bin/golf", ".venv/bin/python"):
        repo.write(path, ECHO).chmod(0o755)
    repo.write(".venv/run.ok", "")
    for target in ("score", "play", "verify", "check", "seal"):
        done = make(makefile, target, "ARGS=--unconfined -j 1", "FILE=a b.py")
        may_fetch, *words = done.stdout.splitlines()
        wanted = [target, "--unconfined", "-j", "1"]
        if target in ("check", "seal"):
            wanted += ["--", "a b.py"]
        assert (may_fetch, words[-len(wanted) :], done.stderr) == ("1", wanted, "")


@pytest.mark.parametrize("makefile", MAKEFILES)
def test_the_advice_for_an_old_python_sets_the_named_one_to_work(repo, make, makefile):
    repo.write("bin/python3.12", '#!/bin/sh\necho "$@" >> used; [ "$1" = -c ]').chmod(0o755)
    refusal = make(makefile, "score", "PYTHON=false").stderr
    [advice] = [line.strip() for line in refusal.splitlines() if "python3.12" in line]
    assert advice == "make score PYTHON=python3.12"
    for arguments in (shlex.split(advice)[1:], ["PYTHON=python3.12"]):
        repo.write("used", "")
        make(makefile, *arguments)
        assert "-m venv" in repo.read("used")


@pytest.mark.parametrize("makefile", MAKEFILES)
def test_make_alone_lists_the_targets_and_installs_nothing(repo, make, makefile):
    assert "make play" in make(makefile).stdout
    assert not (repo.root / ".venv").exists()
