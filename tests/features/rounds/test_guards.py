"""These tests cover what opening, sealing and closing refuse, so that nothing is lost or wrong."""

import shutil
import subprocess
import time
from contextlib import contextmanager

import pytest

from harness import GolfError, Judge, Options, Repository
from harness.entry.seal import keys_in
from harness.features.rounds.closing import close_round, write_closing
from harness.features.rounds.ignoring import keep_out_of_git
from harness.features.rounds.opening import open_round
from harness.features.rounds.sealing import seal_file
from tests.git_support import commit, git
from tests.review_support import LONG, LONGER, SHORT, entry
from tests.round_support import KEY, ROUND, WITH_KEY, round_file, sealed, sealed_path, snapshot
from tests.support import GOLF, REVERSE_REFERENCE, Repo, needs_sandbox

pytestmark = needs_sandbox


@pytest.fixture(autouse=True)
def own_cache(repo, monkeypatch):
    monkeypatch.setenv("GOLF_CACHE_DIR", str(repo.cache))


def judge_of(repo, keys="", **options):
    return Judge(Repository(repo.root, keys), Options(jobs=1, **options))


def close(repo, name="spring", python=None, **flags):
    with judge_of(repo, KEY, python=python) as judge:
        return close_round(judge, name, **flags)


def together(repo, *commands):
    """Start the commands at once, and return each one's exit status and errors, success first."""
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    runs = [
        subprocess.Popen([*GOLF, *command], cwd=repo.root, env=repo.env | WITH_KEY, **streams)
        for command in commands
    ]
    errors = [run.communicate()[1] for run in runs]
    return sorted(zip((run.returncode for run in runs), errors, strict=True))


def test_a_round_opens_only_where_a_table_of_answers_cannot_win(repo, tmp_path):
    repo.puzzle("bare")
    repo.puzzle("solved", rules="surprise_cases = 0", reference="solve=lambda s:s[::-1]")
    repo.puzzle("generated", reference=REVERSE_REFERENCE)
    repo.puzzle("complete", rules="complete = true")
    repo.puzzle("fixed", [{"output": "Hi"}])
    key_file = tmp_path / "key"
    with judge_of(repo) as judge:
        for puzzle in ("bare", "solved"):
            with pytest.raises(GolfError, match=rf"{puzzle}: .*generate\(rng\).*complete = true"):
                open_round(judge, "spring", ["fixed", puzzle], key_file)
        assert not key_file.exists()
        open_round(judge, "spring", ["generated", "complete", "fixed"], key_file)
    assert Repository(repo.root).open_round("generated")


@pytest.mark.parametrize(("name", "puzzle"), [("spring", "other"), ("autumn", "reverse")])
def test_of_two_openings_one_wins_and_keeps_its_key(repo, tmp_path, name, puzzle):
    repo.write("golf.toml", "complete = true")
    repo.puzzle()
    repo.puzzle("other")
    with judge_of(repo) as first, judge_of(repo) as second:
        assert second.repository.rounds == []  # It has looked before the first one writes.
        made = open_round(first, "spring", ["reverse"], tmp_path / "first.key")
        with pytest.raises(GolfError, match=r"spring\.toml"):
            open_round(second, name, [puzzle], tmp_path / "second.key")
    assert Repository(repo.root).rounds == [made]
    assert [list(keys_in(file.read_text())) for file in tmp_path.glob("*.key")] == [
        [made.public_key]
    ]


def test_of_two_closings_one_wins_and_the_other_says_so(repo):
    repo.puzzle()
    commit(repo, {ROUND: round_file()} | sealed("anna", SHORT))
    (won, _), (lost, said) = together(repo, *[["round", "close", "spring"]] * 2)
    assert (won, lost) == (0, 2) and "closed already" in said
    [closed] = Repository(repo.root).rounds
    assert [each.golfer for each in closed.standings] == ["anna"]
    assert [each.path for each in Repository(repo.root).entries()] == [entry("anna.spring")]


@pytest.mark.parametrize(
    "change",
    [
        sealed("ben", SHORT),
        sealed("anna", SHORT),
        {sealed_path("anna"): None},
        {sealed_path("ben"): "half of a fi"},
        {"cases/reverse/more.json": '[{"input": "x", "output": "x"}]'},
        {"golf.toml": 'points = "championship"'},
        {ROUND: round_file(deadline="2999-01-01")},
    ],
    ids=["arrives", "changes", "goes", "is arriving", "a case", "the points", "the round"],
)
def test_closing_stops_if_anything_changes_while_it_judges(repo, change):
    repo.puzzle()
    commit(repo, {ROUND: round_file()} | sealed("anna", LONG))
    changed = {}

    @contextmanager
    def meanwhile(label, total):
        yield lambda steps: None
        commit(repo, change)
        changed.update(snapshot(repo.root))

    with pytest.raises(GolfError, match="while the round was judged"):
        close(repo, progress=meanwhile)
    assert snapshot(repo.root) == changed


def test_closing_needs_the_deadline_and_a_real_verdict_for_everyone(repo):
    repo.puzzle()
    commit(repo, {ROUND: round_file(deadline="2999-01-01")} | sealed("anna", SHORT))
    with pytest.raises(GolfError, match="--early"):
        close(repo)
    checker = repo.write("cases/reverse/checker.py", "def check(*given):1/0")
    with pytest.raises(GolfError, match=r"anna\.py\.age: is unjudged"):
        close(repo, early=True, force=True)
    checker.unlink()
    repo.write("golf.toml", 'python = "3.99"')
    with pytest.raises(GolfError, match=r"3\.99.*--python"):
        close(repo, early=True, force=True)
    assert Repository(repo.root).open_round("reverse")
    repo.golf("round", "close", "spring", "--early", "--python", GOLF[0], env=WITH_KEY)
    assert not Repository(repo.root).open_round("reverse")


def test_no_failure_that_the_machine_may_have_caused_is_frozen(repo):
    repo.puzzle(rules='forms = ["program"]\nlimits.seconds = 0.2')
    slow = "import time\nwhile time.time()<{}:0\nprint(input()[::-1])"
    commit(repo, {ROUND: round_file()} | sealed("killed", "import os;os.kill(os.getpid(),9)"))
    with pytest.raises(GolfError, match=r"killed\.py\.age: was killed twice.*--force"):
        close(repo)

    with judge_of(repo, KEY) as judge:
        spell_ends = time.time() + 3
        repo.write(*sealed("slow", slow.format(spell_ends)).popitem())
        list(judge.judge_all(judge.repository.entries()))
        time.sleep(max(0, spell_ends - time.time()))
        closing = close_round(judge, "spring", force=True)
    assert [each.golfer for each in closing.standings] == ["slow"]


def test_a_seal_that_reached_the_branch_after_the_deadline_is_named(repo, caplog):
    def on(day, committer="test"):
        date = f"2020-01-{day}T00:00:00Z"
        return {
            "GIT_COMMITTER_DATE": date,
            "GIT_AUTHOR_DATE": date,
            "GIT_COMMITTER_NAME": committer,
        }

    def merge(files, message="Merge"):
        git(repo, "switch", "--quiet", "-C", "fork")
        commit(repo, files, env=on(11))
        git(repo, "switch", "--quiet", "main")
        git(repo, "merge", "--no-ff", "-m", message, "fork", env=on(25))

    repo.puzzle()
    punctual = sealed("punctual", LONG) | sealed("improved", LONG)
    commit(repo, {ROUND: round_file(deadline="2020-01-20")} | punctual, env=on(10))
    received = "Enter\n\nReceived: 2020-01-19T23:59:59Z"
    commit(repo, sealed("form", SHORT), received, env=on(21, "github-actions[bot]"))
    merge(sealed("admitted", SHORT), received)
    merge(sealed("backdated", SHORT))
    commit(repo, sealed("improved", SHORT), env=on(26))
    commit(repo, sealed("claimed", SHORT), received, env=on(27))
    repo.write(*sealed("uncommitted", SHORT).popitem())

    close(repo)

    late = [line.split(".")[0].split("/")[2] for line in caplog.messages if " is late" in line]
    assert late == ["backdated", "claimed", "improved", "uncommitted"]


def test_a_pull_after_closing_leaves_a_golfers_own_files(repo, tmp_path):
    repo.puzzle(rules="complete = true")
    key_file = tmp_path / "key"
    with judge_of(repo) as judge:
        open_round(judge, "spring", ["reverse"], key_file)
    key = key_file.read_text().split()[-1]
    long_name = "x" * 190
    names = ["you", "you.v2", "You", long_name, "ann", "ann.spring"]
    for name, source in zip(names, [LONG, LONGER, SHORT, SHORT, LONG, SHORT], strict=True):
        commit(repo, sealed(name, source, key=key))
    git(repo, "clone", "--quiet", ".", tmp_path / "golfer")
    golfer = Repo(tmp_path / "golfer", tmp_path)
    drafts = [golfer.write(entry(name), "my next idea") for name in ("you", "you.v2", "ann.spring")]

    write_closing(Repository(repo.root, key), "spring", [])
    commit(repo)
    git(golfer, "pull", "--quiet")

    assert [draft.read_text() for draft in drafts] == ["my next idea"] * 3
    assert {each.file_name: each.text for each in Repository(repo.root).entries()} == {
        "ann.spring.2.py": LONG,
        "ann.spring.spring.py": SHORT,
        "You.spring.py": SHORT,
        "you.spring.2.py": LONG,
        "you.v2.spring.py": LONGER,
        f"{long_name}.spring.py": SHORT,
    }


def test_nothing_is_sealed_that_would_open_over_a_draft(repo):
    repo.puzzle()
    commit(repo, {ROUND: round_file()})
    plain, draft = repo.write(entry("you"), SHORT), repo.write(entry("you.spring"), LONG)
    with judge_of(repo) as judge:
        with pytest.raises(GolfError, match=r"you\.spring\.py: .*rename it"):
            seal_file(judge, plain)
        assert not list(repo.root.rglob("*.age"))
        seal_file(judge, draft)
        assert seal_file(judge, plain)[1] == sealed_path("you")


@pytest.mark.parametrize("arrives", ["before", "meanwhile"])
def test_a_clone_that_lacks_a_merged_seal_closes_no_round(repo, tmp_path, arrives):
    repo.puzzle()
    commit(repo, {ROUND: round_file()} | sealed("anna", LONG))
    git(repo, "clone", "--quiet", ".", tmp_path / "organiser")
    organiser = Repo(tmp_path / "organiser", tmp_path)
    before = snapshot(organiser.root)
    if arrives == "before":
        commit(repo, sealed("ben", SHORT))

    @contextmanager
    def meanwhile(label, total):
        yield lambda steps: None
        commit(repo, sealed("ben", SHORT))

    with pytest.raises(GolfError, match=r"origin/main has .*git pull"):
        close(organiser, progress=meanwhile)
    assert snapshot(organiser.root) == before

    git(organiser, "pull", "--quiet")
    commit(repo, {"scoreboard.md": "This has no bearing on the round."})
    if arrives == "before":
        shutil.rmtree(repo.root)  # An upstream that is out of reach stops nothing.
    assert [each.golfer for each in close(organiser).standings] == ["ben", "anna"]


def test_the_longest_names_do_not_hold_up_a_round(repo):
    repo.puzzle()
    name = "é" * 100
    commit(repo, {f"rounds/{name}.toml": round_file()} | sealed("x" * 190, SHORT))
    assert close(repo, name).is_done
    [opened] = Repository(repo.root).entries()
    assert (opened.golfer, opened.text, opened.sealed) == ("x" * 190, SHORT, False)


def test_a_worse_entry_is_not_sealed_over_a_better_one(repo, caplog):
    repo.puzzle()
    commit(repo, {ROUND: round_file()})
    seal = repo.root / sealed_path("you")
    discounted, shorter_file = f"{SHORT}#―――", f"{SHORT}#1234"  # They score 20 and 21.

    def enter(source, keys="", **flags):
        with judge_of(repo, keys) as judge:
            return seal_file(judge, repo.write(entry("you"), source), **flags)

    def refuses(source, cause, keys=""):
        before = seal.read_bytes()
        with pytest.raises(GolfError, match=f"{cause}.*--force"):
            enter(source, keys)
        assert seal.read_bytes() == before

    enter(discounted)
    refuses(shorter_file, "scores 20, and this one 21")
    enter(f"{SHORT}#123")
    enter(discounted)

    shutil.rmtree(repo.cache)  # The golfer moves to another machine.
    refuses(shorter_file, "scores 20", KEY)
    refuses(discounted + "1", "holds 26 bytes, and this one 27")
    repo.golf("score", env=WITH_KEY)
    refuses(shorter_file, "scores 20 on the board")
    old = seal.read_bytes()
    enter(SHORT)
    assert "is kept as" in caplog.text and old in snapshot(repo.cache).values()

    repo.write(entry("you"), LONGER)
    repo.golf("seal", entry("you"), "--force")
    assert Repository(repo.root, KEY).entry_at(seal, sealed=True).text == LONGER


def test_git_ignores_a_draft_for_an_open_round_and_nothing_else(repo, caplog):
    repo.puzzle()
    repo.puzzle("free")
    commit(repo, {ROUND: round_file(), "kept/.gitignore": "!*.py"})
    (repo.root / "link.py").symlink_to("drafts/linked.py")
    repository = Repository(repo.root)
    for puzzle, path in [
        *(("reverse", path) for path in ("a.py", "drafts/[b] *.py", "link.py", "a.py")),
        ("reverse", "cases/reverse/reference.py"),
        ("reverse", "cases/reverse/draft.py"),
        ("reverse", "you.py.age"),
        ("reverse", "kept/c.py"),
        ("free", "free.py"),
    ]:
        (repo.root / "drafts").mkdir(exist_ok=True)
        keep_out_of_git(repository, puzzle, repo.write(path, SHORT))
    assert git(repo, "ls-files", "--others", "--exclude-standard").split("\n") == [
        "cases/reverse/reference.py",
        "free.py",
        "kept/c.py",
        "link.py",
        "you.py.age",
    ]
    assert "tells git to take c.py" in caplog.text
    assert repo.read(".git/info/exclude").count("/a.py") == 1


def test_a_draft_that_was_staged_is_taken_back_unless_that_would_lose_it(repo, caplog):
    repo.puzzle()
    commit(repo, {ROUND: round_file(), "committed.py": LONG})
    drafts = [repo.write(name, SHORT) for name in ("added.py", "edited.py", "committed.py")]
    git(repo, "add", "--all")
    repo.write("edited.py", LONG)
    for draft in drafts:
        keep_out_of_git(Repository(repo.root), "reverse", draft)
    assert git(repo, "status", "--porcelain").split("\n") == ["M  committed.py", "AM edited.py"]
    assert repo.read("added.py") == SHORT
    assert caplog.text.count("git tracks the plain") == 2
