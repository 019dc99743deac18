"""A stand-in for GitHub: its API on the loopback, and the workflows' scripts on local clones."""

import json
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count
from urllib.parse import parse_qs, urlsplit

from tests.git_support import GIT_ENVIRONMENT, commit, git
from tests.support import PROJECT, Repo

TOKEN = "test-token"
REPOSITORY = "house/golf"


def clone(source, home):
    repo = Repo(home / "work", home)
    (repo.root / "cases").rmdir()
    git(repo, "clone", "--quiet", "--no-local", source, ".")
    return repo


class Job:
    """A fresh checkout, in which a workflow's steps run by their names."""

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
        }
        self._env |= {name: value for name, value in GIT_ENVIRONMENT.items() if "CONFIG" in name}

    def step(self, name, status=0, **variables):
        """`variables` must cover all that the step's `env` sets."""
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
    """A bare repository, with the maintainer's clone and a new folder for every job."""

    def __init__(self, maintainer, home):
        self.maintainer, self.remote = maintainer, home / "remote.git"
        self._homes = (home / f"machine-{number}" for number in count())
        maintainer.puzzle()
        commit(maintainer, {"solutions/reverse/house.py": "lambda s:s[::-1]+''+''"})
        git(maintainer, "clone", "--quiet", "--bare", ".", self.remote)
        git(maintainer, "remote", "add", "origin", self.remote)

    def clone(self):
        return clone(self.remote, next(self._homes))

    def job(self, workflow):
        return Job(workflow, self.remote, next(self._homes))

    def push(self, files):
        git(self.maintainer, "pull", "--quiet", "origin", "main")
        commit(self.maintainer, files)
        git(self.maintainer, "push", "--quiet", "origin", "main")

    def show(self, *arguments):
        return git(self.maintainer, "--git-dir", self.remote, *arguments)

    def review(self, fork, files=None, status=0, author="you"):
        head = commit(fork, files)
        git(fork, "push", "--quiet", "--force", "origin", "HEAD:refs/pull/1/head")
        job = self.job("review.yml")
        job.step("Fetch the head", GH_TOKEN="", HEAD_COMMIT=head)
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


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, state = urlsplit(self.path), self.server
        query = {key: values[0] for key, values in parse_qs(url.query).items()}
        if listed := re.fullmatch(rf"/repos/{REPOSITORY}/issues/(\d+)/comments", url.path):
            items = [comment for comment in state.comments if comment["on"] == int(listed[1])]
        elif (url.path, query.get("state")) == (f"/repos/{REPOSITORY}/pulls", "open"):
            items = state.pulls
        else:
            return self._answer(404)
        size = min(100, int(query.get("per_page", 30)))
        return self._answer(200, items[size * (int(query.get("page", 1)) - 1) :][:size])

    def do_POST(self):
        number = re.fullmatch(rf"/repos/{REPOSITORY}/issues/(\d+)/comments", self.path)[1]
        body = self._body()
        if self._is_allowed():
            self.server.add_comment(int(number), "github-actions[bot]", body)
        self._answer(201)

    def do_PATCH(self):
        number = re.fullmatch(rf"/repos/{REPOSITORY}/issues/comments/(\d+)", self.path)[1]
        body = self._body()
        if self._is_allowed():
            self.server.comments[int(number)]["body"] = body
        self._answer(200)

    def log_message(self, *_):
        pass

    def _body(self):
        return json.loads(self.rfile.read(int(self.headers["Content-Length"])))["body"]

    def _is_allowed(self):
        return self.headers["Authorization"] == f"Bearer {TOKEN}"

    def _answer(self, status, value=None):
        """A mishap comes after the work is done, which is the worst moment for it."""
        mishaps, headers = self.server.mishaps.get(self.command), {}
        if mishaps:
            status, headers, value = mishaps.pop(0)
        if status is None:
            return
        self.send_response(status if self._is_allowed() else 403)
        for name, text in headers.items():
            self.send_header(name, text)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())


class _Api(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pulls, self.comments = [], []
        self.mishaps = {}
        """By method: the status, headers and body of the next answers. No status hangs up."""
        self.variables = {
            "GITHUB_API_URL": f"http://127.0.0.1:{self.server_port}",
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_TOKEN": TOKEN,
            "no_proxy": "127.0.0.1",
        }

    def open_pull(self, sha, fork):
        head = {"sha": sha, "ref": "golf", "repo": {"id": fork}}
        self.pulls.append({"number": len(self.pulls) + 1, "head": head})
        return self.pulls[-1]

    def add_comment(self, number, login, body):
        self.comments.append(
            {"id": len(self.comments), "on": number, "user": {"login": login}, "body": body}
        )


@contextmanager
def mock_api():
    with _Api() as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()


def write_event(path, sha, fork):
    run = {
        "html_url": "https://example.invalid/runs/1",
        "head_sha": sha,
        "head_branch": "golf",
        "head_repository": {"id": fork},
        "pull_requests": [],
    }
    path.write_text(json.dumps({"workflow_run": run}))
    return path
