"""Where nothing confines an entry, only those run that the user answers for."""

import shutil

import pytest

from tests.git_support import commit, git
from tests.support import REVERSE_REFERENCE

UNCONFINED = {"GOLF_LANDLOCK_ABI": "0"}


@pytest.fixture
def traces(tmp_path):
    (tmp_path / "traces").mkdir()
    return tmp_path / "traces"


def entry(traces, name, trace=None):
    """An entry that passes, and leaves a file behind when it runs."""
    source = f"open({str(traces / (trace or name))!r},'w')\nlambda s:s[::-1]\n"
    return {f"solutions/reverse/{name}.py": source}


def ran(traces):
    return {file.name for file in traces.iterdir()}


def verdicts(repo, *flags):
    done = repo.json("score", *flags, env=UNCONFINED, status=None)
    return {each["golfer"]: each["verdict"] for each in done["entries"]}


def test_only_the_house_maintainers_and_uncommitted_work_run(repo, traces):
    repo.puzzle()
    commit(repo, {"golf.toml": 'maintainers = ["Keeper"]'} | entry(traces, "you", "your-old"))
    commit(repo, entry(traces, "gone") | entry(traces, "rival", "rival-old"))
    git(repo, "rm", "solutions/reverse/gone.py")
    commit(repo, entry(traces, "House") | entry(traces, "keeper") | entry(traces, "rival"))
    for path, source in (
        entry(traces, "you") | entry(traces, "new") | entry(traces, "added")
    ).items():
        repo.write(path, source)
    git(repo, "add", "solutions/reverse/added.py")
    trusted = {"House", "keeper", "you", "new", "added"}

    assert verdicts(repo) == dict.fromkeys(trusted, "pass") | {"rival": "skipped"}
    assert ran(traces) == trusted
    assert repo.golf("score", env=UNCONFINED, status=None).stderr.count("--unconfined") == 1

    assert verdicts(repo, "--unconfined")["rival"] == "pass"
    assert verdicts(repo)["rival"] == "skipped"


def test_every_command_runs_the_named_file_and_none_of_its_rivals(repo, traces):
    repo.puzzle(reference=REVERSE_REFERENCE, rules="surprise_cases = 0")
    repo.write("cases/reverse/README.md", "Reverse it.")
    repo.write(
        "cases/reverse/checker.py", "def check(g, e, o, s):\n return None if e == o else 'no'"
    )
    commit(repo, entry(traces, "a") | entry(traces, "named", "named-old"))
    commit(repo, entry(traces, "named"))
    file = "solutions/reverse/named.py"
    repo.golf("verify", env=UNCONFINED)
    assert not ran(traces)
    for command in ["check"], ["post"], ["hunt", "--seconds", "0.1"]:
        repo.golf(*command, file, env=UNCONFINED)
    assert ran(traces) == {"named"}


@pytest.mark.parametrize("way", ["merge", "checkout", "crlf", "respelt", "download", "unreadable"])
def test_a_strangers_file_does_not_pass_for_uncommitted_work(repo, traces, way):
    repo.puzzle()
    commit(repo, {".gitattributes": "*.py text eol=crlf\n"})
    git(repo, "switch", "-c", "theirs")
    commit(repo, entry(traces, "rival"))
    if way in ("merge", "checkout"):
        git(repo, "switch", "main")
    if way == "merge":
        git(repo, "merge", "--no-ff", "--no-commit", "theirs")
        git(repo, "branch", "-D", "theirs")
    elif way == "checkout":
        git(repo, "checkout", "theirs", "--", "solutions")
    elif way == "crlf":
        shutil.rmtree(repo.root / "solutions")
        git(repo, "restore", "solutions")
    elif way == "respelt":
        (repo.root / "solutions/reverse/rival.py").rename(repo.root / "solutions/reverse/rival.PY")
    elif way == "download":
        shutil.rmtree(repo.root / ".git")
    else:
        repo.write(".git/HEAD", "damaged")

    assert verdicts(repo) == {"rival": "skipped"}
    assert not ran(traces)


@pytest.mark.parametrize("way", ["link", "link outside", "solutions", "solutions/reverse"])
def test_entries_that_git_keeps_elsewhere_are_not_uncommitted_work(repo, traces, tmp_path, way):
    repo.puzzle()
    commit(repo, {"golf.toml": ""})
    for path, source in entry(traces, "rival").items():
        repo.write(path, source)
    solutions = repo.root / "solutions"
    if way == "link":
        solutions.symlink_to(solutions.rename(repo.root / "entries"))
        git(repo, "add", "--all")
        git(repo, "commit", "-m", "Keep the entries in another folder")
    elif way == "link outside":
        solutions.symlink_to(solutions.rename(tmp_path / "entries"))
    else:
        git(repo, "init", way)

    assert verdicts(repo) == {"rival": "skipped"}
    assert not ran(traces)


def test_the_work_in_a_repository_without_a_commit_runs(repo, traces):
    repo.puzzle()
    git(repo, "init")
    for path, source in entry(traces, "you").items():
        repo.write(path, source)
    assert verdicts(repo) == {"you": "pass"}
