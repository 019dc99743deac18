"""These tests send pull requests and forms through the gate, with real git repositories."""

import signal
import time
from datetime import timedelta
from types import SimpleNamespace

import pytest

from harness.errors import GolfError, MachineError
from harness.features.github import admitting, reviewing
from harness.features.github.closing import check_ready
from harness.git import git as harness_git
from harness.repository import Repository
from tests.features.github.contest import AUTO
from tests.features.github.mock_api import START, form_body
from tests.git_support import git
from tests.review_support import KEEPER, LONG, LONGER, SHORT, WRONG, entry
from tests.round_support import ROUND, WITH_KEY, round_file, sealed, sealed_path
from tests.support import REVERSE_REFERENCE, needs_sandbox

pytestmark = needs_sandbox

DEADLINE = START + timedelta(minutes=1)
HOUSE = entry("house")


def open_round(contest, files=()):
    opening = {ROUND: round_file(deadline=DEADLINE.isoformat()), HOUSE: None}
    contest.hub.push(opening | dict(files))


def seal(login, source):
    return sealed(login, source)[sealed_path(login)]


def test_both_ways_in_get_one_review_and_the_board_follows(contest, github, hub):
    packed = b"#coding:L1\r\nlambda s:s[::-1]*1#\xff\r\n"
    pull = contest.pull("ann", {entry("ann"): LONGER + "#"}, {entry("ann"): LONG})
    form = contest.form("Ben", packed)
    record = contest.form("cy", SHORT)
    github.open_issue("dee", "A question about the rules")

    assert contest.gate() == dict.fromkeys([pull, form, record], "admitted")

    assert hub.clone().root.joinpath(entry("Ben")).read_bytes() == packed
    assert hub.show("log", "-1", "--format=%an <%ae>%n%(trailers)", "main").split("\n") == [
        "cy <1003+cy@users.noreply.github.com>",
        "Received: 2020-01-01T00:00:03Z",
    ]
    assert hub.show("rev-parse", "main~2^2") == github.issues[pull]["head"]["sha"]
    assert [each["state"] for each in github.issues.values()] == [*["closed"] * 3, "open"]
    assert github.said(pull).startswith("## 🏆 New record on reverse: 19, 3 fewer\n\n**✅ Admitted")
    assert github.said(record).startswith(
        "## 🏆 New record on reverse: 16, 3 fewer\n\n**✅ Admitted"
    )
    assert github.started == ["board.yml"]


def test_thirty_in_the_last_minute_all_get_in_and_the_earlier_wins_a_tie(contest, github, hub):
    open_round(contest)
    golfers = [f"g{number * 7 % 30}" for number in range(30)]
    # Pull requests get their numbers before their entries, and in the other order.
    empty = contest.commits({})
    pulls = {login: github.open_pull(login, empty) for login in reversed(golfers[::2])}
    for login in golfers:
        if login in pulls:
            github.push(pulls[login], contest.commits(sealed(login, SHORT)))
        else:
            contest.form(login, seal(login, SHORT))
    assert github.now < DEADLINE
    github.now = DEADLINE
    late = [contest.pull("late", sealed("late", SHORT)), contest.form("slow", seal("slow", SHORT))]
    for number in github.issues:
        github.comment(number, "keeper", "This moves the time of the last update.")

    states = contest.gate()

    assert [number for number, state in states.items() if state != "admitted"] == late
    assert not contest.unsaid(dict.fromkeys(late, "too late"))
    board = hub.clone().json("score", env=WITH_KEY | {"GOLF_CACHE_DIR": str(hub.maintainer.cache)})
    assert [each["golfer"] for each in board["entries"]] == golfers
    assert github.started == ["board.yml"]
    github.calls.clear()
    assert contest.gate() == {}
    assert len(github.calls) == 6  # Each job reads three lists, however many offers stay open.


def test_what_fails_or_is_worse_is_refused(contest, github, hub):
    hub.push({entry("you"): LONG, entry("you.b"): SHORT})
    expected = {
        contest.pull("new", {entry("new"): WRONG}): "Only what passes",
        contest.form("House", SHORT): "the name house is the maintainers’",
        contest.form("YOU", SHORT + "*1*1"): "would replace its author’s better entry",
        contest.pull("you", {entry("you.b"): None, entry("you.c"): LONG}): "better entry",
    }

    assert contest.gate() == dict.fromkeys(expected, "refused")

    assert not contest.unsaid(expected)
    assert github.started == []


def test_no_report_can_let_in_what_the_rules_keep_out(contest, github, hub):
    for name in "mirror", "ended":
        hub.maintainer.puzzle(name)
    ended = round_file("ended", deadline=START.isoformat())
    hub.push({entry("you"): LONG, entry("old"): LONG, ROUND: ended, "LICENSE": "Free"})
    before = hub.show("rev-parse", "main")
    mine = {entry("new"): SHORT}
    honest = contest.pull("new", mine)
    reports = contest.review()
    [praise] = [report.read_bytes() for report in reports.iterdir()]
    github.issues[honest]["state"] = "closed"

    rival = contest.commits({entry("rival"): SHORT})
    burying = contest.commits({entry("rival"): None} | mine, start=rival)
    case, licence = "cases/reverse/breaks-new.toml", "LICENSE"
    more = "more than its author’s own"
    expected = {
        contest.pull("new", mine, draft=True): "draft",
        contest.pull("new", mine, base={"ref": "other"}): "only looks at pull requests into main",
        contest.pull("new", mine | {".github/workflows/review.yml": "on: push"}): more,
        contest.pull("new", mine | {"scoreboard.md": "I win"}): more,
        contest.pull("new", mine | {entry("old"): None}): more,
        contest.pull("keeper", {entry("old"): SHORT}): more,
        contest.form("house", SHORT): more,
        contest.pull("new", {"README.md": "Hello"}): "only admits entries",
        contest.pull("new", mine | sealed("new", SHORT, "ended")): "the round spring ended",
        contest.pull("new", {entry("new.a:b"): SHORT}): "Not every system",
        contest.pull("sam", {entry("ſam"): SHORT}): "Not every system",
        contest.pull("old", {entry("old"): None}): "withdraws no entry",
        contest.pull("old", {entry("old"): None, entry("old", "mirror"): SHORT}): "withdraws no",
        github.open_pull("new", burying): "holds another golfer’s entry",
        contest.pull("new", {case: ""}, {case: None} | mine): "earlier commit here changes cases/",
        contest.pull("new", {licence: None}, {licence: "Free"} | mine): "here changes LICENSE",
        contest.pull("new", {entry("old"): None}, {entry("old"): LONG} | mine): "or withdraws it",
        contest.pull("new", {".github/a": ""}, {".github/a": None} | mine): "changes the workflows",
        contest.pull("new", {"junk": bytes(17 << 20)}, {"junk": None} | mine): "limit of 16 MiB",
        contest.pull("new", mine, body="Closes: #2"): "would close an issue",
        github.open_pull("new", contest.commits(mine, message="fix GH-2")): "would close an issue",
        contest.form("new", SHORT, "../.github"): "there is no puzzle",
        contest.form("new", SHORT, "revrese @all"): "no puzzle 'revrese &#64;&#8203;all'",
        github.open_issue("new", f"### Puzzle\nreverse\n### Entry\n{SHORT}"): "not base64",
    }
    if not (contest.fork.root / entry("YOU")).exists():  # A Mac's disk cannot hold both names.
        expected[contest.pull("you", {entry("YOU"): SHORT})] = "only in letter case"
    edited = contest.form("new", LONG)
    github.edit(edited, "colleague", form_body("reverse", SHORT))
    expected[edited] = "edited by colleague"
    for offer in reviewing.collect(github.client, Repository(hub.clone().root)):
        reviewing.report_path(reports, offer).write_bytes(praise)

    assert contest.admit(reports) == dict.fromkeys(expected, "refused")

    assert not contest.unsaid(expected)
    assert (hub.show("rev-parse", "main"), github.started) == (before, [])


def test_what_looks_odd_but_is_fair_gets_in(contest, github, hub):
    hub.push({entry("broken"): WRONG, entry("moved"): LONG})
    old = contest.commits({entry("synced"): LONG + "#"})
    conflicting = contest.commits({entry("moved"): SHORT + "#"})
    hub.push({entry("moved"): LONG[:-1] + "\\\n'", entry("rival"): SHORT + "*1"})
    git(contest.fork, "fetch", "--quiet")
    git(contest.fork, "switch", "--quiet", "--detach", old)
    git(contest.fork, "merge", "--quiet", "--no-edit", "origin/main")
    numbers = [
        github.open_pull("synced", contest.commits(start="HEAD")),
        github.open_pull("moved", conflicting),
        contest.form("broken", LONG + "##"),
        contest.pull("keeper", {entry("house.b"): SHORT + "##"}),
        contest.pull("tidy", {"scoreboard.md": "x"}, {"scoreboard.md": None, entry("tidy"): LONG}),
        contest.pull("lost", {"lost.py": LONG}, {"lost.py": None, entry("lost"): LONG + "###"}),
        contest.form("copier", SHORT.replace("s", "t")),
    ]

    assert contest.gate() == dict.fromkeys(numbers, "admitted")

    assert contest.file(entry("moved")) == SHORT + "#"
    assert github.said(numbers[-1]).startswith("## ⚠️ A copy earns nothing")


def test_a_seal_is_opened_to_be_judged_and_its_source_stays_secret(contest, github):
    reference = REVERSE_REFERENCE.replace('return ""', 'return "-" * (rng.random() < 0.02) + ""')
    rules = {
        "cases/reverse/reference.py": reference,
        "cases/reverse/puzzle.toml": "surprise_cases=0",
    }
    standing = sealed("ann", LONG + "#secret")
    open_round(contest, standing | rules)
    exposing = [{"solutions/reverse/cy.py": SHORT}, {entry("cy"): None} | sealed("cy", SHORT)]
    expected = {
        contest.form("ann", seal("ann", LONGER + "#secret")): "better entry",
        contest.form("ann", seal("ann", "print('secret')")): "Only what passes",
        contest.form("ben", standing[sealed_path("ann")]): "Only what passes",
        contest.form("ben", seal("ben", SHORT + ".strip('-')#secret")): "No shared case catches",
        contest.form("cy", SHORT): "Only sealed entries count",
        contest.pull("cy", *exposing): "holds a plain entry for an open round",
    }
    better = contest.form("dee", seal("dee", LONGER + "#secret"))

    reports = contest.review()

    assert contest.admit(reports) == dict.fromkeys(expected, "refused") | {better: "admitted"}
    assert not contest.unsaid(expected | {better: "place 2, 3 behind ann (26)"})
    assert contest.entries() == [sealed_path("ann"), sealed_path("dee")]
    shown = [each["body"] for each in github.comments] + [f.read_text() for f in reports.iterdir()]
    assert not any("secret" in text for text in shown)


def test_a_seal_that_waits_for_the_key_is_still_punctual(contest, github):
    open_round(contest)
    number = contest.pull("ann", sealed("ann", SHORT))
    assert contest.gate(keys="") == {number: "postponed"}
    assert "lacks the round’s key" in github.said(number)
    github.now = DEADLINE + timedelta(days=1)
    assert contest.gate() == {number: "admitted"}


def test_a_push_that_starts_no_run_keeps_its_time_while_it_waits(contest, github):
    open_round(contest, {"golf.toml": KEEPER})
    number = github.open_pull("ann", contest.commits({}))
    github.push(number, contest.commits(sealed("ann", SHORT)), starts_run=False)
    assert contest.gate() == {number: "waiting"}
    github.now = DEADLINE
    github.label(number, "keeper")
    assert contest.gate() == {number: "admitted"}


def test_commits_that_cannot_be_fetched_are_not_forgotten(contest, github, hub):
    open_round(contest)
    number = github.open_pull("ann", "1" * 40)
    assert contest.gate() == {number: "postponed"}
    assert "did not hand over its commits" in github.said(number)
    assert github.started == []
    with pytest.raises(GolfError, match="still wait at the gate: #1"):
        check_ready(github.client, Repository(hub.clone().root, ""), "main", "spring", "keeper")


def test_a_change_after_the_deadline_is_late_however_it_is_dressed(contest, github):
    open_round(contest)
    first, second = (contest.commits(sealed("ann", source)) for source in (SHORT, LONG))
    returning, silent = github.open_pull("ann", first), github.open_pull("ann", second)
    github.push(returning, second)
    form = contest.form("ben", seal("ben", LONG))
    github.now = DEADLINE
    github.push(returning, first)
    github.push(silent, first, starts_run=False)
    github.edit(form, "ben", form_body("reverse", seal("ben", SHORT)))
    borrowing = github.open_pull("ann", second)

    numbers = [returning, silent, form, borrowing]
    assert contest.gate() == dict.fromkeys(numbers, "refused")
    assert not contest.unsaid(
        dict.fromkeys(numbers, "GitHub got it at 2020-01-01T00&#58;&#8203;01")
    )


def test_without_auto_merge_a_maintainers_label_admits_what_it_was_put_on(contest, github, hub):
    hub.push({"golf.toml": KEEPER})
    pull, changed = (contest.pull(name, {entry(name): LONG}) for name in ("ann", "ben"))
    form, by_self, failing = (contest.form("cy", source) for source in (LONG, SHORT, WRONG))
    waiting = dict.fromkeys([pull, changed, form, by_self], "waiting")
    assert contest.gate() == waiting | {failing: "refused"}
    for number in pull, changed, form, failing:
        github.label(number, "Keeper")
    github.label(by_self, "cy")
    github.push(changed, contest.commits({entry("ben"): SHORT}))

    admitted = dict.fromkeys([pull, form], "admitted")
    held = {changed: "postponed", by_self: "postponed", failing: "refused"}
    assert contest.gate() == admitted | held
    assert not contest.unsaid({changed: "has changed since", by_self: "only from one of the"})
    github.label(changed, "keeper")
    assert contest.gate()[changed] == "admitted"


def test_a_report_counts_only_for_what_was_reviewed(contest, github, hub):
    pushed, drafted, retargeted = (contest.pull(n, {entry(n): SHORT}) for n in ("a", "b", "c"))
    edited, overtaken, steady = (contest.form(name, LONG) for name in ("d", "e", "f"))
    reports = contest.review()
    github.push(pushed, contest.commits({entry("a"): WRONG}))
    github.issues[drafted]["draft"] = True
    github.issues[retargeted]["base"] = {"ref": "other"}
    github.edit(edited, "d", form_body("reverse", WRONG))
    job = hub.clone()
    hub.push({entry("e"): SHORT})

    assert contest.admit(reports, job) == {overtaken: "postponed", steady: "admitted"}
    assert github.started == ["board.yml", "gate.yml"]
    assert set(contest.gate().values()) == {"refused"}
    assert contest.entries() == [entry("e"), entry("f"), HOUSE]


def test_an_authors_second_offer_is_held_against_their_first(contest):
    sources = LONG, SHORT + "*1*1", LONGER, SHORT
    for source in sources:
        contest.form("ann", source)
    assert list(contest.gate().values()) == ["admitted", "refused", "refused", "admitted"]
    assert contest.file(entry("ann")) == SHORT


def test_an_offer_that_was_held_against_a_withdrawn_one_is_reviewed_again(contest, github):
    withdrawn, kept = contest.form("ann", SHORT), contest.form("ann", LONG)
    reports = contest.review()
    github.issues[withdrawn]["state"] = "closed"
    assert contest.admit(reports) == {kept: "postponed"}
    assert github.started == ["gate.yml"]


def test_what_cannot_be_judged_waits_until_the_repository_is_mended(contest, github, hub):
    language = '[languages.ab]\ntitle = "Ab"\nextension = ".ab"\ncommand = ["absent", "{entry}"]'
    checker = "cases/reverse/checker.py"
    hub.push({"golf.toml": AUTO + language, checker: "def check(*given): 1 / 0"})
    skipped = contest.pull("ann", {"solutions/reverse/ann.ab": "x"})
    unjudged = contest.form("ben", SHORT)
    assert contest.gate() == {skipped: "waiting", unjudged: "waiting"}
    assert not contest.unsaid({skipped: "judged (skipped)", unjudged: "judged (unjudged)"})
    hub.push({checker: None})
    assert contest.gate() == {skipped: "waiting", unjudged: "admitted"}


@pytest.mark.parametrize(
    ("path", "state"), [("scoreboard.md", "admitted"), ("cases/reverse/a.toml", "postponed")]
)
def test_a_push_that_lands_just_before_the_gates_own_is_kept(contest, hub, path, state):
    number = contest.form("ann", SHORT)
    reports, job = contest.review(), hub.clone()
    rival = contest.commits({path: ""})
    push = f"git -C '{contest.fork.root}' push --quiet origin HEAD:main"
    job.write(".git/hooks/pre-push", f'#!/bin/sh\nrm "$0"\n{push}\n').chmod(0o755)

    assert contest.admit(reports, job) == {number: state}
    assert rival in hub.show("rev-list", "main")


def test_a_protected_branch_and_a_failed_comment_lose_nothing(contest, github, hub):
    number, second = contest.form("ann", LONG), contest.form("ann", SHORT)
    hook = hub.protect()
    assert contest.gate() == {number: "postponed", second: "postponed"}
    assert not contest.unsaid(dict.fromkeys([number, second], "BOARD&#95;DEPLOY&#95;KEY"))
    assert github.started == []
    github.issues[second]["state"] = "closed"
    hook.unlink()
    github.mishaps["PATCH"] = [(422, {})]
    with pytest.raises(MachineError, match="1 of 1 comments failed"):
        contest.gate()
    github.issues[number]["state"] = "open"
    assert contest.gate() == {number: "admitted"}
    assert "on main already" in github.said(number)
    assert github.issues[number]["state"] == "closed"


def test_a_review_that_hangs_or_crashes_holds_up_nobody(contest, github, monkeypatch):
    real = reviewing.review

    def troubled(*arguments, author, **options):
        if author == "hang":
            signal.raise_signal(signal.SIGALRM)
        if author == "crash":
            raise RecursionError
        return real(*arguments, author=author, **options)

    monkeypatch.setattr(reviewing, "review", troubled)
    hang, first, crash, second = (contest.form(n, SHORT) for n in ("hang", "a", "crash", "b"))
    with pytest.raises(RecursionError):
        contest.review()

    opening = admitting.Candidate

    def open_untroubled(repository, offer, tip):
        assert offer.number not in (hang, crash)
        return opening(repository, offer, tip)

    monkeypatch.setattr(admitting, "Candidate", open_untroubled)
    assert contest.admit(contest.reports) == {hang: "waiting", first: "admitted", crash: "waiting"}
    assert github.started == ["board.yml", "gate.yml"]
    assert contest.gate() == {second: "admitted"}


def test_one_authors_slow_offers_leave_time_for_the_others(contest, github, monkeypatch):
    real, lost = reviewing.review, []

    def slow(*arguments, author, **options):
        if author == "slow":
            lost.append(reviewing.MOST_REVIEW_MINUTES * 60)
            signal.raise_signal(signal.SIGALRM)
        return real(*arguments, author=author, **options)

    monkeypatch.setattr(reviewing, "review", slow)
    clock = SimpleNamespace(monotonic=lambda: time.monotonic() + sum(lost))
    monkeypatch.setattr(reviewing, "time", clock)
    first, *_, other = (contest.form(name, SHORT) for name in [*["slow"] * 4, "ann"])

    assert contest.gate() == {first: "waiting", other: "admitted"}
    assert github.started == ["board.yml", "gate.yml"]


def test_a_small_commit_that_names_a_vast_tree_is_refused_unread(contest, github):
    def make(*arguments, lines=()):
        return harness_git(contest.fork.root, *arguments, stdin="".join(lines).encode()).decode()

    tree = make("mktree").strip()
    for _ in range(3):  # That makes some 27,000 folders, with long names.
        folders = [f"040000 tree {tree}\t{number:0100}\n" for number in range(30)]
        tree = make("mktree", lines=folders).strip()
    vast = make("commit-tree", tree, "-p", "origin/main", "-m", "Add").strip()
    undone = make("commit-tree", "origin/main^{tree}", "-p", vast, "-m", "Undo").strip()
    head = contest.commits({entry("ann"): SHORT}, start=undone)
    numbers = [github.open_pull("ann", vast), github.open_pull("ann", head)]

    assert contest.gate() == dict.fromkeys(numbers, "refused")
    assert not contest.unsaid(dict.fromkeys(numbers, "limit of 4 MiB of file names"))
