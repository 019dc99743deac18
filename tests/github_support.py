"""This stand-in for GitHub runs the workflows' own scripts on local clones."""

import json
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
from datetime import UTC, datetime
from itertools import count

from tests.features.github.mock_api import mock_github
from tests.git_support import GIT_ENVIRONMENT, commit, git
from tests.support import PROJECT, Repo


def clone(source, home):
    repo = Repo(home / "work", home)
    (repo.root / "cases").rmdir()
    git(repo, "clone", "--quiet", "--no-local", "--config=maintenance.auto=false", source, ".")
    return repo


class Job:
    """A job is a fresh checkout, in which a workflow's steps run by their names."""

    def __init__(self, workflow, remote, home):
        self.repo = clone(remote, home)
        self.temp = self.repo.temp
        self.summary, self.output = home / "summary.md", home / "output"
        self._workflow = (PROJECT / ".github/workflows" / workflow).read_text()
        tools = home / "bin"
        tools.mkdir()
        python = shlex.quote(sys.executable)
        for name, command in {"golf": f"{python} -m harness", "python3": python}.items():
            (tools / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
            (tools / name).chmod(0o755)
        self._env = self.repo.env | {
            "PATH": f"{tools}:{self.repo.env['PATH']}",
            "RUNNER_TEMP": str(self.temp),
            "GITHUB_STEP_SUMMARY": str(self.summary),
            "GITHUB_OUTPUT": str(self.output),
            "GITHUB_REF_NAME": "main",
            "BRANCH": "main",
        }
        self._env |= {name: value for name, value in GIT_ENVIRONMENT.items() if "CONFIG" in name}

    def step(self, name, status=0, **variables):
        """Run a step. The `variables` must cover all that its `env` sets."""
        step = re.search(rf"- name: {name}\n((?: {{8}}.*\n)+)", self._workflow)[1]
        settings, script = re.split(r" +run: (?:\|\n)?", step)
        assert set(re.findall(r"^ {10}(\w+):", settings, re.MULTILINE)) <= variables.keys()
        done = subprocess.run(
            ["bash", "-e", "-c", textwrap.dedent(script)],
            cwd=self.repo.root,
            env=self._env | {key: str(value) for key, value in variables.items()},
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done


class Hub:
    """A hub is a bare repository, with the maintainer's clone and a new folder for every job."""

    def __init__(self, maintainer, home):
        self.maintainer, self.remote = maintainer, home / "remote.git"
        self._homes = (home / f"machine-{number}" for number in count())
        maintainer.puzzle()
        commit(maintainer, {"solutions/reverse/house.py": "lambda s:s[::-1]+''+''"})
        git(
            maintainer,
            "clone",
            "--quiet",
            "--bare",
            "--config=receive.autogc=false",
            ".",
            self.remote,
        )
        git(maintainer, "remote", "add", "origin", self.remote)

    def clone(self):
        return clone(self.remote, next(self._homes))

    def job(self, workflow):
        return Job(workflow, self.remote, next(self._homes))

    def push(self, files):
        git(self.maintainer, "pull", "--quiet", "origin", "main")
        commit(self.maintainer, files)
        git(self.maintainer, "push", "--quiet", "origin", "main")

    def protect(self):
        """Refuse every push, until the hook that this returns is deleted."""
        hook = self.remote / "hooks/pre-receive"
        hook.parent.mkdir(exist_ok=True)
        hook.write_text("#!/bin/sh\nexit 1\n")
        hook.chmod(0o755)
        return hook

    def show(self, *arguments):
        return git(self.maintainer, "--git-dir", self.remote, *arguments)

    def review(self, fork, files=None, status=0, author="you", at=None):
        """Run review.yml on a pull request that arrived `at` some time, or else now."""
        head = commit(fork, files)
        git(fork, "push", "--quiet", "--force", "origin", "HEAD:refs/pull/1/head")
        job = self.job("review.yml")
        with mock_github() as github:
            github.now = at or datetime.now(UTC)
            number = github.open_pull(author, head)
            github.now = datetime.now(UTC)
            github.label(number, "keeper")
            event = job.temp / "event.json"
            event.write_text(json.dumps({"pull_request": github.issues[number]}))
            job.step(
                "Fetch the head", HEAD_COMMIT=head, GITHUB_EVENT_PATH=event, **github.variables
            )
        job.step("Review", status, HEAD_COMMIT=head, AUTHOR=author)
        annotations = job.step("Write the summary and annotations").stdout
        return head, job, annotations

    def score(self, shards=1, status=0, keys=""):
        """Run the board's read-only jobs, and return its last job, ready to publish."""
        publisher = self.job("board.yml")
        for shard in range(1, shards + 1):
            job = self.job("board.yml")
            job.step("Score a shard", status, SHARD=shard, SHARDS=shards, GOLF_ROUND_KEYS=keys)
            shutil.copytree(job.temp / "shard", publisher.temp / "shards", dirs_exist_ok=True)
        return publisher
