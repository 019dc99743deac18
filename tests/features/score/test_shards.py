"""`score --shard` and `merge`."""

import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.entry.entry import Entry
from harness.errors import GolfError
from harness.features.score.shards import Shard, digest, divide, suggest_shards, weigh
from harness.repository import Repository
from tests.git_support import commit
from tests.support import PROJECT, Repo

SHORT, TIED, LONG = "lambda s:s[::-1]", "lambda t:t[::-1]", "lambda text:text[::-1]"
WEIGHTS = st.dictionaries(st.text("abc", max_size=4), st.integers(0, 1000), max_size=40)


@given(WEIGHTS, st.integers(1, 12))
def test_every_puzzle_is_in_one_shard_and_no_shard_is_overloaded(weights, count):
    shards = divide(weights, count)

    assert len(shards) == count
    assert sorted(name for shard in shards for name in shard) == sorted(weights)
    assert shards == divide(dict(reversed(weights.items())), count)
    loads = [sum(weights[name] for name in shard) for shard in shards]
    assert max(loads) <= sum(loads) / count + 2 * max(weights.values(), default=0)
    assert sum(map(bool, loads)) == min(count, sum(map(bool, weights.values())))


@given(st.integers(1, 100), st.integers(1, 12))
def test_equal_puzzles_are_divided_evenly(puzzles, count):
    sizes = [len(shard) for shard in divide({str(n): 7 for n in range(puzzles)}, count)]
    assert max(sizes) - min(sizes) <= 1


def test_a_new_entry_leaves_nearly_all_puzzles_with_their_cache():
    weights = {f"task{n:03}": 4 * (10 + n * 37 % 90) for n in range(400)}
    before, after = divide(weights, 8), divide(weights | {"task007": weights["task007"] + 99}, 8)
    assert sum(len(set(old) - set(new)) for old, new in zip(before, after, strict=True)) <= 8


def test_weight_follows_entries_and_cases_but_not_clutter(repo):
    for name, cases in {"small": 1, "twice": 1, "large": 999, "empty": 999}.items():
        repo.puzzle(name, [("ab", "ba")] * cases)
    for path in ("small/a", "twice/a", "twice/b", "large/a", "unknown/a"):
        repo.write(f"solutions/{path}.py", SHORT)
    repo.write("cases/small/.DS_Store", "x" * 9999)
    repository = Repository(repo.root)

    weights = weigh(repository.puzzles(), repository.entries())

    assert weights["large"] > weights["twice"] == 2 * weights["small"]
    assert weights["empty"] == weights["unknown"] == 0


@pytest.mark.parametrize(
    ("puzzles", "golfers", "shards"),
    [(0, 0, 1), (3, 5, 1), (400, 1, 4), (400, 4, 16), (4000, 4, 16), (2, 900, 2)],
)
def test_suggested_shards(puzzles, golfers, shards):
    entries = [Entry("", str(p), str(g), "python") for p in range(puzzles) for g in range(golfers)]
    assert suggest_shards(entries) == shards


@pytest.mark.parametrize("text", ["", "1", "0/2", "3/2", "1/0", "-1/2", "a/b", "1/2/3", "1/1001"])
def test_a_malformed_shard_is_refused(text):
    with pytest.raises(GolfError, match="write I/N"):
        Shard.parse(text)


def make_shard(repo, shard, name, *flags, **options):
    file = repo.temp / name
    file.write_text(repo.golf("score", "--shard", shard, "--json", *flags, **options).stdout)
    return file


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    """A repository with a history and every kind of entry, and its two shards."""
    home = tmp_path_factory.mktemp("shards")
    repo = Repo(home / "repo", home)
    for name in ("one", "two", "unentered"):
        repo.puzzle(name)
    commit(repo, {"solutions/one/zed.py": LONG, "solutions/two/zed.py": SHORT})
    commit(repo, {"solutions/one/zed.py": SHORT, "solutions/two/wrong.py": "lambda s:s"})
    commit(repo, {"solutions/one/abe.py": TIED, "solutions/nowhere/abe.py": SHORT})
    commit(repo, {"solutions/loose.py": SHORT, "solutions/two/abe.txt": SHORT})
    return repo, [make_shard(repo, f"{n}/2", f"shard-{n}.json") for n in (1, 2)]


@pytest.fixture
def shards(judged, repo):
    """The shards, with `repo` made a copy of their repository and its cache."""
    shutil.copytree(judged[0].root, repo.root, dirs_exist_ok=True)
    shutil.copytree(judged[0].cache, repo.cache)
    return judged[1]


def pages(repo):
    return {file: file.read_bytes() for file in repo.root.rglob("*.md")}


def refusal(repo, *files):
    done = repo.golf("merge", *files, status=2)
    assert not done.stdout and not pages(repo)
    return done.stderr


def test_merge_writes_what_one_run_writes_without_git_or_a_runtime(repo, shards):
    assert not pages(repo), "a shard writes no board"
    single = repo.golf("score", "--json").stdout
    board = pages(repo)
    for file in board:
        file.unlink()
    shutil.rmtree(repo.root / ".git")
    shutil.rmtree(repo.cache)

    assert "stale" in repo.golf("merge", "--check", *shards, status=1).stderr
    assert not pages(repo)
    merged = repo.golf("merge", "--json", *reversed(shards), env={"PATH": ""}).stdout

    assert (merged, pages(repo)) == (single, board)
    assert not repo.cache.exists()
    entries = json.loads(merged)["entries"]
    assert len(entries) == 7
    [leader] = [e for e in entries if e["puzzle"] == "one" and e["rank"] == 1]
    assert (leader["golfer"], leader["history"]) == ("zed", [len(LONG)])
    assert [e["copy_of"] for e in entries if e["copy_of"]] == ["solutions/one/zed.py"]
    assert json.loads(merged)["standings"] == [
        {"golfer": "zed", "rank": 1, "points": 2000, "solved": 2}
    ]
    repo.golf("merge", "--check", *shards)
    repo.golf("merge", "--strict", *shards, status=1)


def test_more_shards_than_puzzles(repo):
    repo.puzzle()
    repo.write("solutions/reverse/you.py", SHORT)
    files = [make_shard(repo, f"{n}/3", f"{n}.json") for n in (1, 2, 3)]

    assert [len(json.loads(file.read_text())["entries"]) for file in files] == [1, 0, 0]
    assert repo.golf("score", "--shard", "3/3").stdout == "This shard holds no entries.\n"
    assert "shard 3/3 is missing" in refusal(repo, *files[:2])
    repo.golf("merge", "--strict", *files)
    repo.golf("score", "--check")


def test_a_broken_puzzle_without_entries_fails_one_shard(repo):
    repo.write("cases/broken/cases.json", "[")
    runs = [repo.golf("score", "--shard", f"{n}/2", "--json", status=None) for n in (1, 2)]
    assert sorted(run.returncode for run in runs) == [0, 2]


def test_missing_doubled_and_miscounted_shards_are_refused(repo, shards):
    first, second = shards
    twin = shutil.copy(first, repo.temp / "twin.json")
    third = make_shard(repo, "3/3", "third.json")

    assert "shard 2/2 is missing" in refusal(repo, first)
    assert "twin.json: shard 1/2 is doubled" in refusal(repo, first, second, twin)
    assert "third.json: is a foreign shard: it is 3/3" in refusal(repo, third, first, second)


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("solutions/one/abe.py", SHORT),
        ("solutions/unentered/new.py", SHORT),
        ("cases/two/more.json", '[{"input": "a", "output": "a"}]'),
        ("golf.toml", 'points = "championship"'),
    ],
)
def test_shards_of_other_content_are_refused(repo, shards, path, content):
    repo.write(path, content)
    assert "shard-1.json: is a foreign shard: it was made from other" in refusal(repo, *shards)


def test_a_shard_of_another_history_is_refused(repo, shards):
    shutil.rmtree(repo.root / ".git")
    commit(repo)
    squashed = make_shard(repo, "2/2", "squashed.json")
    assert "squashed.json: is a foreign shard: it saw another git" in refusal(
        repo, shards[0], squashed
    )


def test_a_shard_of_another_harness_is_refused(repo, shards):
    copy = shutil.copytree(PROJECT / "harness", repo.temp / "other/harness")
    (copy / "added.py").write_text("ADDED = True\n")
    repo.env["PYTHONPATH"] = str(copy.parent)
    assert "shard-1.json: is a foreign shard: another version" in refusal(repo, *shards)


def test_damage_is_refused_but_another_layout_is_not(repo, shards):
    text, file = shards[1].read_text(), repo.temp / "odd.json"
    for damaged, cause in [
        (text[: len(text) // 2], "is not valid JSON"),
        (text.replace('"wrong"', '"pass"'), "is damaged"),
        ('{"format": 1, "entries": []}', "is not a shard"),
    ]:
        file.write_text(damaged)
        assert f"odd.json: {cause}" in refusal(repo, shards[0], file)

    laid_out = json.dumps(json.loads(text), sort_keys=True, indent=4, ensure_ascii=False)
    file.write_text(laid_out, encoding="utf-8-sig", newline="\r\n")
    repo.golf("merge", shards[0], file)


def with_runtimes(repo, shard, name, **versions):
    document = json.loads(shard.read_text())
    del document["checksum"]
    document["runtimes"] |= versions
    file = repo.temp / name
    file.write_text(json.dumps(document | {"checksum": digest(document)}))
    return file


def test_a_shard_of_another_python_is_refused(repo, shards):
    file = with_runtimes(repo, shards[1], "old.json", python="3.8.0")
    assert "old.json: is a foreign shard: its python is 3.8.0" in refusal(repo, shards[0], file)


def test_other_runtimes_may_differ_and_the_oldest_is_named(repo, shards):
    first = with_runtimes(repo, shards[0], "a.json", javascript="20.19.0", powershell="7.4.6")
    second = with_runtimes(repo, shards[1], "b.json", javascript="20.9.0", powershell="7.5.0")
    for files in (first, second), (second, first):
        done = repo.golf("merge", "--json", *files)
        runtimes = json.loads(done.stdout)["runtimes"]
        assert (runtimes["javascript"], runtimes["powershell"]) == ("20.9.0", "7.4.6")
        assert "javascript on 20.9.0 and 20.19.0" in done.stderr
    assert pages(repo)


def test_a_board_with_skipped_entries_can_be_refused(repo):
    repo.puzzle()
    repo.write("solutions/reverse/you.js", "0")
    bare = {"PATH": ""}
    file = make_shard(repo, "1/1", "only.json", env=bare)

    for command in (["merge", file], ["score"]):
        done = repo.golf(*command, "--require-languages", status=3, env=bare)
        assert "you.js; install JavaScript" in done.stderr
    assert not pages(repo)
    assert repo.json("merge", file)["entries"][0]["verdict"] == "skipped"


@pytest.mark.parametrize("extra", ["--check", "reverse"])
def test_a_shard_is_of_the_whole_repository(repo, extra):
    repo.puzzle()
    assert "whole" in repo.golf("score", "--shard", "1/2", extra, status=2).stderr
