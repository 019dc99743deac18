"""These tests play the workflows by their own scripts, and hold them to their permissions."""

import re
import shutil
from datetime import timedelta

import pytest
import yaml

from harness.errors import GolfError
from harness.features.github.closing import check_ready, publish_closing
from harness.features.github.form import read_form
from harness.features.github.plan import check_pages, make_plan
from harness.repository import Repository
from tests.features.github.mock_api import START
from tests.git_support import commit, git
from tests.review_support import KEEPER, LONG, SHORT, entry
from tests.round_support import KEY, ROUND, round_file, sealed, sealed_path
from tests.support import PROJECT, needs_sandbox

DEADLINE = START + timedelta(minutes=1)
OPENING = {ROUND: round_file(deadline=DEADLINE.isoformat()), entry("house"): None}


def workflow(name):
    return yaml.safe_load((PROJECT / f".github/workflows/{name}.yml").read_text())


@needs_sandbox
def test_a_round_from_a_fork_through_the_gate_to_its_closing(contest, github, hub):
    hub.push(OPENING | sealed("ann", LONG))
    # The review starts years after the deadline, as if it had waited for approval.
    head, _, annotations = hub.review(hub.clone(), sealed("you", SHORT), at=START)
    assert annotations.startswith(f"::notice file={sealed_path('you')},title=Sealed::")
    number = github.open_pull("you", head)

    reviewer, writer = hub.job("gate.yml"), hub.job("gate.yml")
    reviewer.step("Collect the offers", **github.variables)
    assert reviewer.output.read_text() == "count=1\n"
    reviewer.step("Review the offers", GOLF_ROUND_KEYS=KEY)
    shutil.copytree(reviewer.temp / "reports", writer.temp / "reports")
    writer.step("Admit what passes", **github.variables)
    writer.step("Post the comments", **github.variables)
    assert github.said(number).startswith("## 🏆 New record on reverse: 16, 3 fewer\n")

    judge, writer = hub.job("close.yml"), hub.job("close.yml")
    closing = github.variables | {"ROUND": "spring", "GOLF_ROUND_KEYS": KEY}
    judge.step("Check that the round may close", ACTOR="keeper", **closing)
    git(judge.repo, "remote", "set-url", "origin", judge.temp / "needs-credentials")
    late = judge.step("Judge the round", EARLY="", FORCE="", **closing).stderr
    assert sealed_path("ann") in late  # A maintainer pushed it after the deadline.
    assert sealed_path("you") not in late
    assert "fetch" not in late
    shutil.copy(judge.temp / "standings.json", writer.temp)
    writer.step("Publish the result", **closing)
    changed = hub.show("show", "--format=", "--name-only", "--no-renames", "main").split()
    opened = [entry("ann.spring"), entry("you.spring"), sealed_path("ann"), sealed_path("you")]
    assert changed == sorted([ROUND, *opened])
    assert contest.file(ROUND) == judge.repo.read(ROUND).strip()
    assert github.started == ["board.yml", "board.yml", "gate.yml"]


@needs_sandbox
def test_of_two_boards_in_quick_succession_the_newer_is_published(hub):
    planner = hub.job("board.yml")
    planner.step("Plan the shards", PUBLIC="--public")
    commit_line = f"commit={hub.show('rev-parse', 'main')}"
    assert planner.output.read_text().split() == [
        commit_line,
        "count=1",
        "shares=[1]",
        "site=false",
    ]
    first = hub.score()
    hub.push({entry("next"): SHORT})
    second = hub.score(shards=2)
    second.step("Join the caches")
    assert "is published" in second.step("Publish the board").stdout
    assert "moved on" in first.step("Publish the board").stdout

    changed = hub.show("show", "--format=", "--name-only", "main").split("\n")
    assert all(path.startswith("scoreboard") for path in changed)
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


@needs_sandbox
def test_closing_waits_for_a_maintainer_and_for_every_punctual_entry(contest, github, hub):
    hub.push(OPENING | {"golf.toml": KEEPER})
    contest.pull("ann", sealed("ann", SHORT))
    contest.pull("ben", sealed("ben", "fails"))
    contest.gate()
    contest.form("cy", sealed("cy", SHORT)[sealed_path("cy")])
    github.now = DEADLINE
    contest.pull("late", sealed("late", SHORT))

    def check(actor):
        check_ready(github.client, Repository(hub.clone().root, ""), "main", "spring", actor)

    with pytest.raises(GolfError, match="only a maintainer"):
        check("ann")
    with pytest.raises(GolfError, match=r"still wait at the gate: #1, #3\. "):
        check("keeper")
    github.label(1, "keeper")
    github.issues[3]["state"] = "closed"
    contest.gate()
    check("keeper")


def test_a_seal_that_gets_in_during_the_closing_stops_it_and_no_key_is_published(hub, github):
    hub.push(OPENING)
    job = hub.clone()
    hub.push(sealed("ann", SHORT))
    with pytest.raises(GolfError, match="nothing is published"):
        publish_closing(github.client, Repository(job.root, KEY), "main", "spring", [])
    assert KEY not in hub.show("log", "--all", "--patch")


@pytest.mark.parametrize(
    ("site", "if_public", "if_private"),
    [("false", False, False), ("true", True, False), ('"public"', True, True)],
)
def test_a_private_repositorys_site_is_published_only_if_it_says_so(
    repo, site, if_public, if_private
):
    commit(repo, {"golf.toml": f"site = {site}"})
    plans = [make_plan(Repository(repo.root), is_public) for is_public in (True, False)]
    assert [plan.publishes_site for plan in plans] == [if_public, if_private]


def test_pages_that_are_off_or_built_from_a_branch_get_the_address_of_their_setting(github):
    for github.pages in None, {"build_type": "legacy"}:
        with pytest.raises(GolfError, match=r"https://example\.invalid/house/golf/settings/pages"):
            check_pages(github.client, "https://example.invalid")
    github.pages = {"build_type": "workflow"}
    check_pages(github.client, "https://example.invalid")


@pytest.mark.parametrize("name", ["review", "gate", "board", "close"])
def test_no_job_both_runs_entries_and_may_write(name):
    document = workflow(name)
    for job in document["jobs"].values():
        scripts = " ".join(step.get("run", "") for step in job["steps"])
        runs_entries = re.search(r"golf (score|review|round|github review)", scripts)
        may_write = "write" in job.get("permissions", document["permissions"]).values()
        assert not (runs_entries and may_write)
        assert not runs_entries or "--require-sandbox" in scripts
        assert "${{" not in scripts


def test_no_event_goes_unanswered_and_the_site_holds_up_nothing():
    board, gate = workflow("board")["jobs"], workflow("gate")
    assert not re.search("paths", str([workflow("board"), workflow("review")]))
    assert "if" not in gate["jobs"]["review"]  # A run that skips would still oust one that waits.
    assert gate[True]["workflow_run"]["workflows"] == [workflow("review")["name"]]
    # Each of these can make a refused pull request fit to get in.
    mending = {"synchronize", "reopened", "ready_for_review", "labeled", "edited"}
    assert mending <= set(workflow("review")[True]["pull_request"]["types"])
    assert not any("site" in job.get("needs", "") for job in board.values())
    assert "secrets." not in str(board["site"])


def test_the_form_is_read_by_the_labels_that_its_template_gives():
    template = yaml.safe_load((PROJECT / ".github/ISSUE_TEMPLATE/entry.yml").read_text())
    labels = {part["id"]: part["attributes"]["label"] for part in template["body"][1:]}
    for encoded in "+/8=", "```text\r\n+/\r\n8=\r\n```", " +/8= \n\n### Notes\nHello":
        form = read_form(
            f"### {labels['puzzle']}\r\n\r\n a b\n\n### {labels['entry']}\n\n{encoded}"
        )
        assert (form.puzzle, form.file) == ("a b", b"\xfb\xff")
