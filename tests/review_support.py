"""Pull requests as branches of a scratch repository."""

from tests.git_support import commit, git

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


def review(repo, *flags, **options):
    return repo.json("review", "--base", "main", "--head", "pr", *flags, **options)


def by_path(report):
    return {each["path"]: each for each in report["entries"]}


def problems(report):
    return {problem["kind"]: problem["paths"] for problem in report["problems"]}
