"""These helpers make pull requests as branches of a scratch repository."""

import json
from contextlib import chdir

import typer
from typer.testing import CliRunner

from harness.cli.commands.review import command
from tests.git_support import commit, git

BRANCHES = "--base", "main", "--head", "pr"
SHORT = "lambda s:s[::-1]"
LONG = "lambda s:s[::-1]+''"
LONGER = "lambda s:s[::-1]+''+''"
WRONG = "lambda s:s"
KEEPER = 'maintainers = ["keeper"]\n'
ONE_CASE = '[{"input": "ab", "output": "ba"}]'


def entry(name, puzzle="reverse"):
    return f"solutions/{puzzle}/{name}.py"


def propose(repo, files, branch="pr"):
    """Commit on a branch from main, and leave main checked out."""
    git(repo, "switch", "--quiet", "--force-create", branch, "main")
    commit(repo, files)
    git(repo, "switch", "--quiet", "main")


def review(repo, *flags, status=0):
    """Return the JSON of the command, which runs in this process to spare the start of another."""
    app = typer.Typer()
    app.command()(command)
    with chdir(repo.root):
        done = CliRunner().invoke(app, [*BRANCHES, "--json", "--jobs=1", *flags], env=repo.env)
    assert getattr(done.exception, "exit_code", done.exit_code) == status, done.exception
    return json.loads(done.stdout)


def by_path(report):
    return {each["path"]: each for each in report["entries"]}


def problems(report):
    return {problem["kind"]: problem["paths"] for problem in report["problems"]}
