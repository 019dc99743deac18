"""Ties, earlier scores and records, on real git repositories."""

import re
import shutil

import msgspec
import pytest

from harness import Judge, Repository, judge_board, write_board
from harness.board.board import make_board
from harness.board.copies import Original, original_of
from harness.board.history import History
from harness.features.score.timeline import public_originals
from harness.notices import listening
from harness.pages.scoreboard import render
from tests.git_support import commit, git
from tests.support import ODD_LETTER, ODD_SHOWN, Repo

pytestmark = pytest.mark.usefixtures("_reverse")


def right(size, letter="x"):
    return "lambda s:s[::-1]#".ljust(size, letter)


def wrong(size):
    return "lambda s:s#".ljust(size, "x")


def at(name, puzzle="reverse"):
    return f"solutions/{puzzle}/{name}.py"


@pytest.fixture
def _reverse(repo, monkeypatch, tmp_path_factory):
    """One cache for all these tests, which enter the same few sources."""
    monkeypatch.setenv("GOLF_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "history-cache"))
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path_factory.getbasetemp()))
    repo.puzzle()


def board_of(repo, names=()):
    repository = Repository(repo.root)
    with Judge(repository) as judge:
        return judge_board(judge, repository.entries(names), repository.puzzles(names))


def order(repo):
    return [row.file_name.removesuffix(".py") for row in board_of(repo).rows]


def scores(repo):
    return {row.file_name.removesuffix(".py"): list(row.history) for row in board_of(repo).rows}


def records(repo):
    return [(r.golfer, r.score) for r in board_of(repo).history["reverse"].records]


def notices(repo):
    found = []
    with listening(found.append):
        board_of(repo)
    return found


def play(repo, *steps):
    """Commit each step, a source (or None, to delete) by the entry's name."""
    for step in steps:
        commit(repo, {at(name): source for name, source in step.items()})


A, B = right(20, "a"), right(20, "b")

TIES = {
    "first come": ([{"zed": A}, {"ann": B}], "zed ann"),
    "one commit goes by path": ([{"zed": A, "ann": B}], "ann zed"),
    "a copy": ([{"zed": A}, {"ann": A}], "zed ann"),
    "a placeholder": ([{"ann": wrong(20)}, {"zed": A}, {"ann": B}], "zed ann"),
    "a longer entry": ([{"ann": right(30)}, {"zed": A}, {"ann": B}], "zed ann"),
    "a rewrite": ([{"ann": right(20)}, {"zed": A}, {"ann": B}], "zed ann"),
    "a label": ([{"zed": A}, {"ann": B}, {"zed": None, "zed.v2": A}], "zed.v2 ann"),
    "letter case": ([{"Zed": A}, {"Ann": B}, {"Zed": None}, {"zed": A}], "zed Ann"),
    "another's name": ([{"zed": A}, {"bob": B}, {"zed": None, "ann": A}], "bob ann"),
    "deleted and back": ([{"zed": A}, {"zed": None}, {"ann": B}, {"zed": A}], "zed ann"),
    "reverted": ([{"zed": A}, {"zed": right(30)}, {"ann": B}, {"zed": A}], "zed ann"),
    "an editor's bytes": ([{"zed": A}, {"ann": B}, {"zed": f"\ufeff{A}\r\n"}], "zed ann"),
}


@pytest.mark.parametrize(("steps", "expected"), TIES.values(), ids=TIES)
def test_a_tie_goes_to_the_first_source_under_its_golfers_name(repo, steps, expected):
    play(repo, *steps)
    assert order(repo) == expected.split()


@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
def test_a_branch_arrives_when_it_lands_whatever_its_dates(repo, how):
    commit(repo)
    git(repo, "switch", "--create", "early")
    long_ago = dict.fromkeys(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"], "2001-01-01T00:00:00Z")
    commit(repo, {at("ann"): right(30)}, env=long_ago)
    commit(repo, {at("ann"): B}, env=long_ago)
    git(repo, "switch", "main")
    play(repo, {"zed": A})
    if how == "rebase":
        git(repo, "rebase", "--committer-date-is-author-date", "main", "early")
        git(repo, "switch", "main")
    git(repo, "merge", {"merge": "--no-ff", "squash": "--squash"}.get(how, "--ff-only"), "early")
    play(repo, {}, {"abe": right(20)})
    assert order(repo) == ["zed", "ann", "abe"]
    assert scores(repo)["ann"] == ([30] if how == "rebase" else [])


EARLIER = {
    "oldest first": ([{"a": right(40)}, {"a": right(30)}, {"a": A}], {"a": [40, 30]}),
    "only passing": ([{"a": right(40)}, {"a": wrong(30)}, {"a": A}], {"a": [40]}),
    "once each": ([{"a": right(30)}, {"a": right(30, "y")}, {"a": A}, {"a": B}], {"a": [30]}),
    "line ends": ([{"a": f"\n{A}"}, {"a": f"\r\n{A}\r\n"}], {"a": []}),
    "now failing": ([{"a": A}, {"a": wrong(20)}], {"a": [20]}),
    "reverted": ([{"a": A}, {"a": right(30)}, {"a": A}], {"a": [20, 30]}),
    "deleted and back": ([{"a": right(30)}, {"a": None}, {"a": A}], {"a": [30]}),
    "labels apart": ([{"a": right(30)}, {"a.b": A}], {"a": [], "a.b": []}),
    "renamed": ([{"a": right(30)}, {"a": A}, {"a": None, "A.b": A}], {"A.b": [30]}),
    "renamed in two steps": ([{"a": right(30)}, {"a": A}, {"a": None}, {"a.b": A}], {"a.b": [30]}),
    "renamed and golfed": ([{"a": right(30)}, {"a": None, "a.b": A}], {"a.b": [30]}),
    "swapped": (
        [{"a.x": right(40), "a.y": right(30)}, {"a.x": A, "a.y": B}, {"a.x": B, "a.y": A}],
        {"a.x": [30], "a.y": [40]},
    ),
    "taken by another": ([{"a": right(30)}, {"a": A}, {"a": None, "b": A}], {"b": []}),
    "too large": ([{"a": right(200_000)}, {"a": right(300_000)}, {"a": A}], {"a": []}),
}


@pytest.mark.parametrize(("steps", "expected"), EARLIER.values(), ids=EARLIER)
def test_earlier_scores(repo, steps, expected):
    play(repo, *steps)
    assert scores(repo) == expected


@pytest.mark.parametrize("steps", [each[0] for each in (*TIES.values(), *EARLIER.values())])
def test_committing_an_entry_and_its_board_changes_nothing(repo, steps):
    play(repo, {"old": right(40)}, *steps[:-1])
    for name, source in steps[-1].items():
        repo.write(at(name), source) if source else (repo.root / at(name)).unlink()
    assert "scoreboard.md" in write_board(board_of(repo), str(repo.root))
    commit(repo)
    commit(repo, {"solutions/README.md": "Hello", "notes.txt": "Hello"})
    assert write_board(board_of(repo), repo.root) == []


SAME, OTHER, PADDED = "lambda t:t[::-1]", "lambda s:s[-1::-1]", "lambda s : s[::-1]"

COPIES = {
    "later": ([{"zed": A}, {"ann": SAME}, {"bob": OTHER}], {"ann": "zed"}),
    "shorter": ([{"zed": PADDED}, {"ann": SAME}], {"ann": "zed"}),
    "in one commit": ([{"zed": A, "ann": A}], {}),
    "one's own": ([{"zed": A}, {"Zed.b": SAME}], {}),
    "the first of many": ([{"zed": A}, {"bob": B}, {"ann": B}], {"ann": "zed", "bob": "zed"}),
    "the first of a golfer's": ([{"z": A}, {"z.b": SAME}, {"ann": B}], {"ann": "z"}),
    "the original is tidied": ([{"zed": PADDED}, {"ann": SAME}, {"zed": A}], {"ann": "zed"}),
    "the original is golfed on": ([{"zed": OTHER}, {"ann": OTHER}, {"zed": A}], {"ann": "zed"}),
    "the original is renamed": ([{"z": A}, {"a": B}, {"z": None, "z.b": A}], {"a": "z.b"}),
    "the original is withdrawn": ([{"zed": A}, {"ann": B}, {"zed": None}], {}),
    "one of two is withdrawn": ([{"z.a": OTHER, "z.b": A}, {"z.a": None}, {"ann": OTHER}], {}),
    "the copy moves on": ([{"zed": OTHER}, {"ann": OTHER}, {"ann": A}], {}),
}


@pytest.mark.parametrize(("steps", "expected"), COPIES.values(), ids=COPIES)
def test_a_copy_is_of_another_golfers_earlier_entry(repo, steps, expected):
    play(repo, *steps)
    for _ in "cold", "warm":
        copies = {row.entry.path: row.copy_of for row in board_of(repo).rows if row.copy_of}
        assert copies == {at(copy): at(original) for copy, original in expected.items()}


LONG = "lambda s:''.join(reversed(s))"
EARNINGS = {
    "a copy alone": ([{"zed": SAME}, {"ann": SAME}], {"zed": 16}),
    "a tidied copy takes no record": ([{"zed": PADDED}, {"ann": SAME}], {"zed": 18}),
    "another entry": ([{"zed": SAME}, {"ann": OTHER, "ann.b": SAME}], {"zed": 16, "ann": 18}),
    "the best earlier version": (
        [{"zed": SAME, "ann": OTHER}, {"ann": LONG}, {"ann": "0"}, {"ann": SAME}],
        {"zed": 16, "ann": 18},
    ),
    "an earlier copy": (
        [{"zed": OTHER, "ann": LONG}, {"ann": OTHER}, {"zed": SAME}, {"ann": SAME}],
        {"zed": 16, "ann": 29},
    ),
    "an earlier version that leads": (
        [{"zed": OTHER}, {"ann": SAME}, {"ann": OTHER}],
        {"ann": 16, "zed": 18},
    ),
    "a copy that is golfed on": (
        [{"zed": OTHER}, {"ann": OTHER}, {"ann": SAME}],
        {"ann": 16, "zed": 18},
    ),
}


@pytest.mark.parametrize(("steps", "expected"), EARNINGS.values(), ids=EARNINGS)
def test_a_copy_earns_nothing_but_its_golfers_own_work_counts(repo, steps, expected):
    play(repo, *steps)
    board = board_of(repo)
    [ranking] = board.rankings
    (holder, record), *_ = expected.items()

    assert {each.golfer: each.score for each in ranking.positions.values()} == expected
    assert (ranking.holder, ranking.record) == records(repo)[-1] == (holder, record)
    assert {each.golfer: each.points for each in board.standings} == {
        golfer: round(1000 * record / score) for golfer, score in expected.items()
    }
    assert all(row.entry.path in render(board)["scoreboard.md"] for row in ranking.copies)


@pytest.mark.parametrize("later", [{}, {"zed": f"f={OTHER}"}], ids=["today", "in the past"])
def test_a_failing_source_is_no_original(repo, later):
    repo.puzzle(rules='function = "f"')
    play(repo, {"zed": f"g={SAME}"}, later, {"ann": f"f={SAME}"}, {"bob": f"f={PADDED}"})
    copies = {row.entry.golfer: row.copy_of for row in board_of(repo).rows if row.copy_of}
    assert copies == {"bob": at("ann")}
    assert repo.json("check", at("ann"))["entries"][0]["copy_of"] is None
    shown = repo.golf("check", at("ann"), at("bob")).stdout
    assert re.findall(r"(?m)^  copy +it is (\w+)", shown) == ["ann"]


def test_copies_count_where_the_repository_says_so(repo):
    repo.write("golf.toml", 'copies = "count"')
    play(repo, {"zed": PADDED}, {"ann": SAME})
    board = board_of(repo)
    assert [(each.golfer, each.points) for each in board.standings] == [("ann", 1000), ("zed", 889)]
    assert "It costs nothing" in render(board)["scoreboard.md"]


def test_a_draft_is_told_beforehand_what_the_board_would_call_a_copy(repo):
    play(repo, {"zed": OTHER}, {"zed": A, "bob": B})
    repository = Repository(repo.root)
    sent = msgspec.json.encode(public_originals(repository, None)["reverse"])
    originals = msgspec.json.decode(sent, type=list[Original])

    def is_copy(golfer, source):
        draft = repository.entry_from(repository.name_entry(at(golfer)), source.encode())
        return original_of(draft, originals) is not None

    assert is_copy("ann", SAME) and is_copy("ann", OTHER) and is_copy("bob", OTHER)
    assert not (is_copy("ann", LONG) or is_copy("Zed", OTHER) or is_copy("bob", SAME))


def test_earlier_versions_are_judged_by_todays_cases(repo):
    repo.puzzle(cases=[("aba", "aba")])
    play(repo, {"ann": wrong(30)}, {"ann": A})
    assert (scores(repo), records(repo)) == ({"ann": [30]}, [("ann", 30), ("ann", 20)])
    repo.puzzle()
    assert (scores(repo), records(repo)) == ({"ann": []}, [("ann", 20)])


def test_records_fall_to_todays_best(repo):
    repo.write("golf.toml", 'copies = "count"')
    play(repo, {"ann": right(40), "bob": right(50)}, {"cy": right(40, "y")}, {"bob": wrong(20)})
    play(repo, {"cy": right(30)}, {"dee": right(18)}, {"eve": B}, {"bob": A})
    assert records(repo) == [("ann", 40), ("cy", 30), ("dee", 18)]
    play(repo, {"ann": None, "dee": None, "eve": None})
    assert records(repo) == [("ann", 40), ("cy", 30), ("bob", 20)]


def test_a_renamed_puzzle_keeps_its_history(repo):
    play(repo, {"gone": right(40)}, {"gone": None, "zed": right(30)}, {"zed": A}, {"ann": B})
    for old, new in ("reverse", "flip"), ("flip", "mirror"):
        for top in "cases", "solutions":
            git(repo, "mv", f"{top}/{old}", f"{top}/{new}")
        before = board_of(repo)
        commit(repo)
        assert render(board_of(repo)) == render(before)
        assert (order(repo), scores(repo)["zed"]) == (["zed", "ann"], [30])
        assert [record.score for record in before.history[new].records] == [40, 30, 20]


def test_a_symbolic_link_holds_no_place(repo):
    repo.write(at("ann"), "").unlink()
    (repo.root / at("ann")).symlink_to(B)
    play(repo, {}, {"zed": A}, {"ann": None}, {"ann": B})
    assert order(repo) == ["zed", "ann"]


def test_odd_names_in_a_subfolder_under_odd_settings(repo, tmp_path, monkeypatch):
    inner = Repo(repo.root / "sub [é]*", tmp_path)
    inner.puzzle()
    names = ["ツ", "z\n\t\\", ":x", '"q" é', "-*", ODD_LETTER]
    play(repo, dict.fromkeys(reversed(names), A))  # Those of another repository.
    for name in names:
        for source in right(30), A:
            commit(repo, {f"sub [é]*/{at(name)}": source})
    settings = {
        "log.showSignature": "true",
        "log.follow": "true",
        "log.showRoot": "false",
        "diff.renames": "copies",
        "diff.relative": "true",
        "diff.noprefix": "true",
        "diff.orderFile": "absent",
        "color.ui": "always",
        "core.abbrev": "4",
        "format.pretty": "fuller",
        "i18n.logOutputEncoding": "UTF-16",
    }
    for key, value in settings.items():
        git(repo, "config", key, value)
    monkeypatch.setenv("GIT_DIR", ".git")  # As in a hook.
    monkeypatch.setenv("GIT_ICASE_PATHSPECS", "1")
    assert list(scores(inner).items()) == [(name, [30]) for name in [*names[:-1], ODD_SHOWN]]


def test_history_as_of_a_revision_for_a_copy_elsewhere(repo, tmp_path):
    play(repo, {"zed": right(30)}, {"zed": A})
    copy = Repo(shutil.copytree(repo.root, tmp_path / "copy", ignore=lambda *_: [".git"]), tmp_path)
    play(repo, {"ann": right(40)})
    copy.write(at("ann"), B)
    repository = Repository(copy.root)
    with Judge(repository) as judge:
        history = judge_board(judge, revision="HEAD~1", checkout=str(repo.root)).history
    zed, ann = (history["reverse"].pasts[at(name)] for name in ("zed", "ann"))
    assert (zed.scores, ann.scores) == ((30,), ())
    assert zed.arrival < ann.arrival


def test_histories_of_single_puzzles_join_through_json(repo):
    repo.puzzle("other")
    for size in 40, 30, 20:
        commit(repo, {at("zed"): right(size)})
        commit(repo, {at("ann"): right(size), at("ann", "other"): right(size)})
    whole, joined = board_of(repo), {}
    for name in "reverse", "other":
        sent = msgspec.json.encode(board_of(repo, [name]).history)
        joined |= msgspec.json.decode(sent, type=History)
    results = [row.result for row in reversed(whole.rows)]
    assert make_board(whole.config, whole.puzzles, results, joined).rows == whole.rows
    assert joined == whole.history


def test_missing_history_is_noticed_and_scoring_goes_on(repo, tmp_path, monkeypatch):
    repo.write(at("zed"), A)
    [notice] = notices(repo)
    assert "git init" in notice
    git(repo, "init")
    assert notices(repo) == []
    play(repo, {"zed": right(30)}, {"zed": A}, {"ann": B})
    assert notices(repo) == []
    monkeypatch.setenv("PATH", str(tmp_path / "empty"))
    [notice] = notices(repo)
    assert "install git" in notice


def clone_of(repo, tmp_path, *flags):
    git(repo, "config", "uploadpack.allowFilter", "true")
    git(repo, "clone", *flags, repo.root.as_uri(), tmp_path / "clone")
    return Repo(tmp_path / "clone", tmp_path)


@pytest.mark.parametrize(
    ("flag", "advice", "cause"),
    [
        ("--depth=1", "git fetch --unshallow", "a shallow clone"),
        ("--depth=2", "git fetch --unshallow", "a shallow clone"),
        ("--filter=tree:0", "--filter", "without git history"),
        ("--no-tags", "git init", "without git history"),
    ],
)
def test_without_the_whole_history_nobody_is_first(repo, tmp_path, flag, advice, cause):
    play(repo, {"zed": right(30)}, {"zed": A}, {"bob": B}, {"ann": B, "cy": right(21)})
    clone = clone_of(repo, tmp_path, flag)
    if advice == "git init":
        shutil.rmtree(clone.root / ".git")
    [notice] = notices(clone)
    board = board_of(clone)
    page = render(board)["scoreboard.md"]

    assert advice in notice
    assert [row.rank for row in board.rows] == [1, 1, 1, 4]
    assert board.rankings[0].holder is None
    assert [each.leads for each in board.standings] == [1, 1, 1, 0]
    assert f"{cause}, so nobody is first among equals" in page
    assert "**20** 3 golfers" in page
    assert not re.search(r"was first ·|same as", page)


def test_a_blobless_clone_fetches_its_history_at_once(repo, tmp_path, monkeypatch):
    play(repo, *({"zed": right(size)} for size in (40, 30, 20)), {"ann": B})
    clone = clone_of(repo, tmp_path, "--filter=blob:none")
    moved = repo.root.rename(tmp_path / "unreachable")
    [notice] = notices(clone)
    assert "--filter" in notice
    moved.rename(repo.root)
    monkeypatch.setenv("GIT_TRACE", str(tmp_path / "trace"))

    assert render(board_of(clone)) == render(board_of(clone)) == render(board_of(repo))
    assert (tmp_path / "trace").read_text().count("built-in: git upload-pack") == 1


def test_the_command_shows_history_with_as_many_git_processes_for_any_length(repo, tmp_path):
    def score():
        trace = tmp_path / "trace"
        trace.write_text("")
        entries = repo.json("score", env={"GIT_TRACE": str(trace)})["entries"]
        return entries, trace.read_text().count("built-in: git")

    play(repo, {"zed": right(40)})
    _, few = score()
    play(repo, {"zed": right(30)}, {"zed": A}, *({f"ann{n}": B} for n in range(8)))
    entries, many = score()
    assert 0 < few == many
    assert (entries[0]["golfer"], entries[0]["history"]) == ("zed", [40, 30])
    assert "~~40~~ ~~30~~ 20" in repo.read("scoreboard.md")
    assert ">−10<" in repo.read("scoreboard/charts/reverse.python.svg")
    assert "same as [zed's entry](solutions/reverse/zed.py), entered earlier" in repo.read(
        "scoreboard.md"
    )
    commit(repo)
    repo.golf("score", "--check")
