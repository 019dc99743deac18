"""Nobody changes the rules for themselves."""

import json

import pytest

from harness.features.review.page import render
from tests.git_support import commit, git
from tests.review_support import (
    BRANCHES,
    KEEPER,
    LONG,
    ONE_CASE,
    SHORT,
    entry,
    problems,
    propose,
    review,
)
from tests.round_support import ROUND, round_file, sealed, sealed_path
from tests.support import REVERSE_CASES, REVERSE_REFERENCE, needs_sandbox

pytestmark = needs_sandbox

CASES, RULES = "cases/reverse/cases.json", "cases/reverse/puzzle.toml"
REFERENCE, MORE = "cases/reverse/reference.py", "cases/reverse/more.json"
LAZY = "lambda s:'ba'"
SHAKY = "lambda s:s[:4][::-1]"
LONG_CASE = '[{"input": "12345", "output": "54321"}]'


def said(found):
    return [(each.kind, each.paths[0], each.cause) for each in found.problems]


def test_a_golfer_gains_nothing_from_their_own_change_to_a_puzzle(repo, offer):
    changes = [  # The entry, its puzzle's files, the change, and the gain.
        (LAZY, {}, {CASES: ONE_CASE}, "would pass, and is wrong today"),
        (SHAKY, {MORE: LONG_CASE}, {MORE: None}, "would pass"),
        (SHAKY, {MORE: LONG_CASE}, {MORE: LONG_CASE.replace("5", "")}, "would pass"),
        (SHAKY, {REFERENCE: REVERSE_REFERENCE}, {REFERENCE: None}, "would pass"),
        (LAZY, {}, {"cases/reverse/checker.py": "check=lambda*_:None"}, "would pass"),
        (SHORT + "#" * 9000, {RULES: "limits.source_kib = 1"}, {RULES: None}, "is invalid today"),
        (LAZY + "#é", {}, {RULES: 'count.unit = "chars"'}, "would score 15"),
        (LAZY, {}, {CASES: ONE_CASE, entry("you"): None}, "an earlier version"),
    ]
    base, head, gains = {}, {}, {}
    for name, (source, files, change, gain) in zip("abcdefgh", changes, strict=True):
        repo.puzzle(name)
        for side, each in (base, files | {entry("you"): source}), (head, change):
            side |= {path.replace("reverse", name): text for path, text in each.items()}
        gains["own-gain", entry("you", name)] = gain
    commit(repo, base)

    causes = {(kind, path): cause for kind, path, cause in said(offer(head))}

    assert causes.keys() == gains.keys()
    assert [key for key, gain in gains.items() if gain not in causes[key]] == []


def test_a_golfer_gains_nothing_from_their_own_change_to_the_config(repo, offer):
    commit(repo, {entry("YOU.x"): SHORT + "#é", entry("you"): "print("})
    found = offer({"golf.toml": KEEPER + 'python = "3.99"\ncount.discount = {"é" = 1}'})
    assert said(found) == [
        ("own-gain", entry("you"), "is error today, and might pass on the changed runtime"),
        ("own-gain", entry("YOU.x"), "it would score 18 in place of 19"),
    ]


def test_withdrawing_an_entry_first_does_not_help_but_a_maintainer_or_a_rival_may(repo, offer):
    commit(repo, {entry("you"): LAZY, entry("house"): SHORT})
    found = offer({CASES: ONE_CASE}, "house")
    assert said(found) == said(offer({CASES: ONE_CASE}, "keeper")) == []
    assert [(each.path, each.rank) for each in found.revives] == [(entry("you"), 1)]
    assert render(found).startswith(
        "## ⚠️ Changes the puzzle <code>reverse</code>: removes 2 cases; that revives 1 entry"
    )
    commit(repo, {entry("you"): LONG})
    assert "an earlier version of it would pass" in said(offer({CASES: ONE_CASE}))[0][2]


def test_other_rules_may_change_and_the_report_says_what_follows(repo, offer):
    commit(repo, {entry("you"): LONG, entry("house"): SHORT})
    commit(repo, {entry("shaky"): SHAKY})

    found = offer({"golf.toml": KEEPER + 'points = "championship"'})
    assert said(found) == []
    assert [(each.golfer, each.points) for each in found.standings] == [
        ("house", 2484),
        ("you", 2481),
        ("shaky", 2480),
    ]
    assert "<code>points</code> goes from" in render(found)
    found = offer({MORE: LONG_CASE})
    assert (said(found), [each.path for each in found.breaks]) == ([], [entry("shaky")])


def test_some_changes_are_for_maintainers(repo, offer):
    repo.puzzle("open")
    repo.puzzle("next")
    commit(repo, {entry("house"): SHORT, ROUND: round_file("open")} | sealed("you", LAZY, "open"))
    cases = "cases/open/cases.json"
    more = [{"input": given, "output": given[::-1]} for given, _ in [*REVERSE_CASES, ("xy", "")]]
    assert said(offer({cases: json.dumps(more)})) == []
    assert said(offer({"golf.toml": KEEPER + 'name = "Ours"'})) == []
    for change, path in [
        ({"golf.toml": 'maintainers = ["keeper", "YOU"]'}, "golf.toml"),
        ({"golf.toml": None}, "golf.toml"),
        ({"golf.toml": KEEPER + "auto_merge = true"}, "golf.toml"),
        ({ROUND: round_file("open", deadline="2999-01-01")}, ROUND),
        ({ROUND: None}, ROUND),
        ({"solutions/.gitattributes": "* ident"}, "solutions/.gitattributes"),
        ({"solutions/open/.gitignore": ""}, "solutions/open/.gitignore"),
        ({cases: json.dumps(more[1:])}, "cases/open"),
        ({cases: json.dumps(more), "cases/open/README.md": "Easier"}, "cases/open"),
        ({cases: json.dumps(more), "cases/open/Puzzle.toml": "limits.seconds = 9"}, "cases/open"),
        ({"cases/open/checker.py": "check=lambda*_:None"}, "cases/open"),
        ({"golf.toml": KEEPER + "count.raw = true"}, "golf.toml"),
        ({"golf.toml": KEEPER + 'points = "championship"'}, "golf.toml"),
    ]:
        assert [each[:2] for each in said(offer(change))] == [("maintainers-only", path)], change
    assert said(offer({"golf.toml": KEEPER + "count.raw = true"}, "keeper")) == []
    [(kind, path, _)] = said(offer({ROUND: round_file("open", "reverse")}, "keeper"))
    assert (kind, path) == ("round", entry("house"))
    assert said(offer({ROUND: "puzzles = ["}, "keeper"))[0][:2] == ("broken-file", ROUND)


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({ROUND: round_file().replace("age1", "age2")}, 1),
        ({CASES: None, REFERENCE: None}, 1),
        ({REFERENCE: "def solve("}, 1),
        ({MORE: "["}, 2),
    ],
)
def test_a_change_that_is_not_the_golfers_to_make_is_refused_even_if_broken(repo, change, status):
    repo.puzzle(reference=REVERSE_REFERENCE)
    commit(repo, {ROUND: round_file()})
    propose(repo, change)
    assert "broken-file" in problems(review(repo, "--author", "you", status=status))


def test_without_the_key_a_seal_gets_every_check_but_its_score(repo, offer):
    commit(repo, {ROUND: round_file(), RULES: "limits.source_kib = 1"} | sealed("you", LONG))
    [mine] = offer(sealed("you", SHORT)).entries
    assert (mine.verdict, mine.score, mine.old_path) == ("sealed", None, sealed_path("you"))
    for change, kind in [
        ({entry("you"): SHORT}, "failing-entry"),
        ({sealed_path("you"): SHORT}, "failing-entry"),
        (sealed("you", "#" * 3000), "failing-entry"),
        (sealed("anna", SHORT), "not-yours"),
    ]:
        assert [each[0] for each in said(offer(change))] == [kind], change
    git(repo, "switch", "--quiet", "--force-create", "pr", "main")
    commit(repo, {entry("you"): SHORT})
    commit(repo, {entry("you"): None} | sealed("you", SHORT))
    git(repo, "switch", "--quiet", "main")
    assert review(repo)["exposed"] == [entry("you")]
    commit(repo, {ROUND: round_file(deadline="2020-01-01T00:00:00Z")})
    for change in (sealed("you", SHORT), {sealed_path("you"): None}):
        assert [each[0] for each in said(offer(change))] == ["late"]


def test_the_deadline_holds_against_the_time_that_is_given(repo):
    repo.puzzle()
    scores = {"scores": {"reverse": {"python": [{"golfer": "ann", "score": 17}]}}}
    standing = sealed("ann", SHORT + "#") | {"scoreboard/sealed.json": json.dumps(scores)}
    commit(repo, standing | {ROUND: round_file(deadline="2020-01-01T00:00:00Z")})
    propose(repo, sealed("you", SHORT))
    assert problems(review(repo, "--at", "2020-01-01T01:00:01+01:00", status=1)).keys() == {"late"}
    page = repo.golf("review", *BRANCHES, "--at", "2020-01-01t00:00z").stdout
    assert "The best public score is ann’s 17." in page
    assert "--at soon" in repo.golf("review", *BRANCHES, "--at", "soon", status=2).stderr


def test_an_entry_that_ignores_its_input_gets_a_warning(repo, offer):
    kinds = {
        "text": ({"input": "3 5", "output": "8 2286"}, "print(8,2286)"),
        "argv": ({"argv": ["3", "5"], "output": "8"}, "lambda a,b:'8'"),
        "call": ({"args": [3, [5]], "returns": 8}, "lambda a,b:8"),
        "none": ({"output": "8"}, "print(8)"),
    }
    for name, (case, _) in kinds.items():
        repo.puzzle(name, [case])
    repo.write("cases/call/puzzle.toml", 'count.unit = "chars"')
    commit(repo)
    honest = {
        entry("you.sum", "text"): "print(sum(map(int,input().split())),2286)",
        entry("you.words", "text"): "print(4*len(input().split()),2286)",
        entry("you.sum", "call"): "lambda a,b:a+b[0]",
    }

    found = offer(honest | {entry("you", name): source for name, (_, source) in kinds.items()})

    warned = [each.path for each in found.entries if each.ignores_input]
    assert (said(found), warned) == ([], [entry("you", name) for name in ("argv", "call", "text")])
    assert "<code>text/you.py</code> **ignores its input**" in render(found)
    assert "with **12 characters**" in render(found)
