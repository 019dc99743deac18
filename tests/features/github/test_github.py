"""The loop from a fork to the published board, played by the workflows' own scripts."""

import json
import re
from contextlib import nullcontext
from types import SimpleNamespace

import msgspec
import pytest

from harness.errors import MachineError
from harness.features.github import api as api_module
from harness.features.github.comment import MARKER, Run, post
from harness.features.github.publish import publish
from tests.git_support import GIT_ENVIRONMENT, commit, git
from tests.github_support import Hub, mock_api, write_event
from tests.support import PROJECT, needs_sandbox

FORK = 77
YOU = "solutions/reverse/you.py"


@pytest.fixture
def hub(repo, tmp_path):
    return Hub(repo, tmp_path)


@pytest.fixture
def api():
    with mock_api() as server:
        yield server


@pytest.fixture
def own_git(monkeypatch):
    for name, value in GIT_ENVIRONMENT.items():
        monkeypatch.setenv(name, value)


def comment(hub, api, sha, report, **options):
    job = hub.job("comment.yml")
    if report:
        (job.temp / "untrusted").mkdir()
        (job.temp / "untrusted/report.json").write_text(report)
    event = write_event(job.temp / "event.json", sha, FORK)
    return job.step("Post the comment", **api.variables | options, GITHUB_EVENT_PATH=event)


@needs_sandbox
def test_from_a_fork_to_the_board_with_two_merges_in_quick_succession(hub, api):
    fork = hub.clone()
    git(fork, "switch", "--quiet", "--create", "golf")
    head, job, annotations = hub.review(fork, {YOU: "lambda s:'\\n::warning::'+s"}, status=1)
    [annotation] = annotations.splitlines()
    assert annotation.startswith("::error file=solutions/reverse/you.py,title=Verdict%3A wrong::")
    assert "Not ready to merge" in job.summary.read_text()
    pull = api.open_pull(head, FORK)
    comment(hub, api, head, (job.temp / "report.json").read_text())
    assert job.summary.read_text() in api.comments[0]["body"]

    head, job, _ = hub.review(fork, {YOU: "lambda s:s[::-1]+''"})
    pull["head"]["sha"] = head
    comment(hub, api, head, (job.temp / "report.json").read_text())
    [posted] = api.comments
    assert posted["body"].startswith("## 🏆 New record on reverse: 19, 3 fewer\n")

    git(hub.maintainer, "pull", "--quiet", "--no-ff", "--no-rebase", "origin", "refs/pull/1/head")
    git(hub.maintainer, "push", "--quiet", "origin", "main")
    planner = hub.job("board.yml")
    planner.step("Plan the shards")
    assert planner.output.read_text() == f"commit={hub.show('rev-parse', 'main')}\nshares=[1]\n"
    first = hub.score()
    hub.push({"solutions/reverse/next.py": "lambda s:s[::-1]"})
    second = hub.score(shards=2)
    second.step("Join the caches")
    assert "is published" in second.step("Publish the board").stdout
    assert "moved on" in first.step("Publish the board").stdout

    changed = hub.show("show", "--format=", "--name-only", "main").split("\n")
    assert all(path.startswith("scoreboard") for path in changed)
    board = hub.show("show", "main:scoreboard.md")
    assert board.index("next") < board.index("you.py") < board.index("house.py")
    hub.clone().golf("score", "--check")
    assert (second.repo.cache / "verdicts.sqlite3").exists()


@needs_sandbox
def test_a_board_with_a_skipped_entry_is_never_published(hub):
    language = '[languages.ab]\ntitle = "Ab"\nextension = ".ab"\ncommand = ["absent", "{entry}"]'
    hub.push({"golf.toml": language, "solutions/reverse/you.ab": "x"})
    publisher = hub.score(status=3)
    shard = publisher.repo.golf("score", "--shard", "1/1", "--json").stdout
    (publisher.temp / "shards/shard-1.json").write_text(shard)
    publisher.step("Publish the board", status=3)
    assert "scoreboard.md" not in hub.show("ls-tree", "main")


def test_no_change_to_the_main_branch_and_no_unfinished_review_goes_unanswered():
    workflows = {path.stem: path.read_text() for path in PROJECT.glob(".github/workflows/*")}
    assert not re.search(r"paths(-ignore)?:", workflows["board"] + workflows["review"])
    assert '"cancelled"' in workflows["comment"]


def test_the_comment_finds_its_own_pull_request_and_its_own_earlier_self(hub, api):
    for number in range(150):
        api.open_pull(f"{number:040}", FORK)
    api.open_pull("head", fork=FORK + 1)
    number = api.open_pull("head", FORK)["number"]
    for _ in range(120):
        api.add_comment(number, "you", f"{MARKER} an imitation")
    api.add_comment(number, "github-actions[bot]", "another workflow's")
    api.add_comment(number, "github-actions[bot]", f"{MARKER} Ready to merge")
    others = json.dumps(api.comments[:-1])

    comment(hub, api, "head", report="## Ready to merge, @everyone")

    assert json.dumps(api.comments[:-1]) == others
    assert "did not finish" in api.comments[-1]["body"]
    assert "everyone" not in api.comments[-1]["body"]
    assert "nothing was posted" in comment(hub, api, "outdated", report=None).stdout
    refused = comment(hub, api, "head", report=None, status=3, GITHUB_TOKEN="read-only")
    assert "pull-requests: write" in refused.stderr


SECONDARY = {"message": "You have exceeded a secondary rate limit."}
SPENT = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "1090"}


@pytest.mark.parametrize(
    ("mishaps", "waits", "refusal"),
    [
        ({"POST": [(502, {}, None)]}, [1], None),
        ({"POST": [(None, {}, None)], "PATCH": [(503, {"Retry-After": "9"}, None)]}, [1, 9], None),
        ({"GET": [(403, {"Retry-After": "7"}, None), (429, SPENT, None)]}, [7, 91], None),
        ({"GET": [(403, {}, SECONDARY)] * 2}, [60, 120], None),
        ({"GET": [(500, {}, None)] * 9}, [1, 2, 4, 8], "GitHub failed"),
        ({"GET": [(403, SPENT | {"x-ratelimit-reset": "4000"}, None)]}, [], "rate limit.*3,001 s"),
        ({"GET": [(403, {"x-ratelimit-remaining": "9"}, None)]}, [], "pull-requests: write"),
    ],
)
def test_the_comment_waits_as_github_asks_and_is_never_doubled(
    api, monkeypatch, mishaps, waits, refusal
):
    slept = []
    monkeypatch.setattr(api_module, "time", SimpleNamespace(sleep=slept.append, time=lambda: 1000))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    api.open_pull("head", FORK)
    api.mishaps = mishaps
    run = {"html_url": "", "head_sha": "head", "head_branch": "golf"}
    run = msgspec.convert(run | {"head_repository": {"id": FORK}}, Run)
    client = api_module.Api(*list(api.variables.values())[:3])

    with pytest.raises(MachineError, match=refusal) if refusal else nullcontext():
        post(client, run, MARKER)

    assert slept == waits
    assert len(api.comments) == (0 if refusal else 1)


@pytest.mark.usefixtures("own_git")
def test_publishing_commits_only_the_board_and_goes_on_top_of_an_earlier_one(hub):
    hub.push({"scoreboard/gone.md": "old"})
    work = hub.clone()
    hub.push({"scoreboard.md": "an earlier run's"})
    (work.root / "scoreboard/gone.md").unlink()
    for path in ("scoreboard.md", "scoreboard/new.md", "solutions/reverse/house.py", "stray"):
        work.write(path, "new")
    git(work, "add", "stray")

    assert publish(work.root, "main") == "published"

    changes = hub.show("show", "--format=", "--name-status", "--no-renames", "main").split()
    assert changes == ["M", "scoreboard.md", "D", "scoreboard/gone.md", "A", "scoreboard/new.md"]
    assert publish(work.root, "main") == "unchanged"


@pytest.mark.usefixtures("own_git")
@pytest.mark.parametrize(("path", "outcome"), [("scoreboard.md", "published"), ("a", "superseded")])
def test_publishing_survives_a_push_that_lands_just_before_its_own(hub, path, outcome):
    work = hub.clone()
    work.write("scoreboard.md", "new")
    rival = commit(hub.maintainer, {path: "rival"})
    push = f"git -C '{hub.maintainer.root}' push --quiet origin main"
    work.write(".git/hooks/pre-push", f'#!/bin/sh\nrm "$0"\n{push}\n').chmod(0o755)

    assert publish(work.root, "main") == outcome
    assert hub.show("rev-parse", "main~" if outcome == "published" else "main") == rival


@pytest.mark.usefixtures("own_git")
def test_a_protected_branch_is_explained(hub):
    hook = hub.remote / "hooks/pre-receive"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    work = hub.clone()
    work.write("scoreboard.md", "new")
    with pytest.raises(MachineError, match="BOARD_DEPLOY_KEY"):
        publish(work.root, "main")
