"""These tests cover a whole round, what must stay secret, and closing."""

import hashlib
import json
import os
import signal
import sqlite3
import subprocess
import time
import tomllib
import zlib
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

import pytest

from harness import Judge, MachineError, Options, Repository
from harness.entry.seal import new_key
from harness.features.rounds.closing import close_round
from tests.git_support import commit, git
from tests.github_support import Hub
from tests.review_support import LONG, LONGER, SHORT, WRONG, entry, propose, review
from tests.round_support import KEY, ROUND, WITH_KEY, round_file, sealed, sealed_path, snapshot
from tests.support import GOLF, ODD_LETTER, REVERSE_REFERENCE, needs_sandbox

pytestmark = needs_sandbox

SECRET = "kumquat"


def table(standings):
    return [(each["golfer"], each["rank"], each["points"]) for each in standings]


def places(document):
    ranked = (each for each in document["entries"] if each["rank"])
    return [(each["golfer"], each["score"], each["history"]) for each in ranked]


def test_a_whole_round_with_a_copier_a_late_entry_and_a_broken_seal(repo, tmp_path):
    hub, key_file = Hub(repo, tmp_path), tmp_path / "spring.key"
    repo.puzzle("mirror", rules="complete = true")
    repo.write("golf.toml", 'maintainers = ["keeper"]')
    opening = "round", "open", "spring", "mirror", "--key-file", key_file
    repo.golf(*opening, "--deadline", "2999-01-01T00:00Z")
    commit(repo)
    git(repo, "push", "--quiet", "origin", "main")
    key = key_file.read_text().split()[-1]

    def merge():
        git(repo, "pull", "--quiet", "--no-rebase", "origin", "main")
        git(repo, "pull", "--quiet", "--no-ff", "--no-rebase", "origin", "refs/pull/1/head")
        git(repo, "push", "--quiet", "origin", "main")

    def offer(files, author, status=0):
        _, job, _ = hub.review(hub.clone(), files, status, author)
        return job.summary.read_text()

    hub.push(sealed("zoe", LONGER, "mirror", key))
    fork = hub.clone()
    fork.write(entry("zoe", "mirror"), SHORT)
    fork.golf("seal", entry("zoe", "mirror"))
    _, job, _ = hub.review(fork, author="zoe")
    assert job.summary.read_text().startswith("## 🔒 Sealed entry for mirror: its score comes")
    merge()
    leader = (repo.root / sealed_path("zoe", "mirror")).read_bytes()
    assert "is the same seal as" in offer({sealed_path("copier", "mirror"): leader}, "copier")
    merge()
    broken = {sealed_path("broken", "mirror"): leader[:-60]}
    assert "the seal is damaged" in offer(broken, "broken", status=1)
    merge()
    others = sealed("anna", SHORT, "mirror", key) | sealed("ben", LONG, "mirror", key)
    hub.push(others | {ROUND: repo.read(ROUND).replace("2999-", "2020-")})
    assert "too late" in offer(sealed("late", SHORT, "mirror", key), "late", status=1)

    hub.score(shards=2, keys=key_file.read_text()).step("Publish the board")
    board = hub.show("show", "main:scoreboard.md")
    assert "2020-01-01T00:00:00Z" in board
    assert "~~22~~" in board
    assert board.count("lambda") == 1  # The house's entry, outside the round.
    git(repo, "pull", "--quiet", "origin", "main")
    during = repo.json("score", "--check", env={"GOLF_ROUND_KEYS": key})
    result = [("anna", 1, 1000), ("zoe", 1, 1000), ("ben", 3, 842)]
    assert table(during["rounds"][0]["standings"]) == result
    assert places(during)[:3] == [("zoe", 16, [22]), ("anna", 16, []), ("ben", 19, [])]

    told = repo.golf("round", "close", "spring", "--key-file", key_file).stderr
    assert all(f"{name}.py.age does not open, and is kept" in told for name in ("broken", "copier"))
    _, job, _ = hub.review(repo, author="keeper")
    assert job.summary.read_text().startswith("## 🏁 The round spring is closed: anna, zoe share")
    git(repo, "push", "--quiet", "origin", "main")
    hub.score().step("Publish the board")
    anyone = hub.clone()
    after = anyone.json("score", "--check")
    assert (places(after), after["standings"]) == (places(during), during["standings"])
    assert [(each["name"], each["open"]) for each in after["rounds"]] == [("spring", False)]
    assert table(tomllib.loads(anyone.read(ROUND))["standings"]) == result
    assert table(anyone.json("score", "mirror")["standings"]) == [result[1], result[0], result[2]]
    assert not any(each["copy_of"] for each in after["entries"])

    commit(anyone, {entry("late", "mirror"): SHORT, entry("ben.spring", "mirror"): None})
    later = anyone.json("score")
    assert later["rounds"] == after["rounds"]
    assert [each["golfer"] for each in later["entries"] if each["copy_of"]] == ["late"]


def test_without_its_key_a_board_is_printed_and_left_alone(repo):
    repo.puzzle()
    repo.puzzle("free")
    entries = sealed("anna", LONG) | {entry("plain"): SHORT, entry("house", "free"): SHORT}
    commit(repo, {ROUND: round_file(), "scoreboard.md": "published"} | entries)
    wrong = {"GOLF_ROUND_KEYS": new_key()}

    house, anna, plain = repo.json("score")["entries"]

    assert (anna["verdict"], anna["score"], anna["rank"]) == ("sealed", None, None)
    assert [each["sealed"] for each in (house, anna, plain)] == [False, True, False]
    assert (house["rank"], plain["rank"]) == (1, None)
    assert "1 sealed entry" in repo.golf("score", env=wrong).stderr
    for flag in ("--check", "--require-languages"):
        assert "GOLF_ROUND_KEYS" in repo.golf("score", flag, status=3).stderr
    assert repo.read("scoreboard.md") == "published"
    (repo.root / "scoreboard.md").unlink()
    assert "1 entry is sealed" in repo.golf("check", entry("plain")).stdout
    assert table(repo.json("score", env=WITH_KEY)["rounds"][0]["standings"]) == [("anna", 1, 1000)]
    unconfined = WITH_KEY | {"GOLF_LANDLOCK_ABI": "0"}
    assert "never run unconfined" in repo.golf("score", env=unconfined, status=3).stderr


def cached(folder):
    with closing(sqlite3.connect(folder / "verdicts.sqlite3")) as database:
        rows = database.execute("SELECT key, value FROM kept")
        return {key: zlib.decompress(value) for key, value in rows}


def test_nothing_of_a_sealed_entry_reaches_any_output_or_file(repo, tmp_path):
    wordy = "solve=lambda s:s[::-1]\ngenerate=lambda rng:f'drawn{rng.getrandbits(64)}'"
    repo.puzzle(reference=wordy, rules="surprise_cases = 3")
    repo.puzzle("checked")
    repo.write("cases/checked/checker.py", "check=lambda *given:repr(given)")
    snoop = (
        "import os\ntry:os.listdir('..')\nexcept OSError:"
        "\n try:open(f'/proc/{os.getppid()}/environ')"
        "\n except OSError:'AGE-' in str(os.environ)or print(input()[::-1])"
    )
    sources = {
        "passes": f"lambda {SECRET}:{SECRET}[::-1] ",
        "prints": f"print('{SECRET}'.upper())",
        "crashes": f"lambda s:print('{SECRET}')or {SECRET}",
        "returns": f"lambda s:type('{SECRET}',(),{{}})()",
        "syntax": f"{SECRET} {SECRET}(",
        "surprised": f"lambda s:s[:4][::-1]#{SECRET}",
        "snoops": f"{snoop}#{SECRET}",
    }
    entries = sealed("quoted", sources["passes"], "checked")
    entries |= {sealed_path("bare"): sealed(f"{SECRET}", SECRET)[sealed_path(SECRET)]}
    for name, source in sources.items():
        entries |= sealed(name, source)
    commit(repo, {ROUND: round_file("reverse", "checked")} | sealed("passes", f"{SHORT}#{SECRET}"))
    commit(repo, entries)
    path = sealed_path("passes")

    shard = repo.golf("score", "--shard", "1/1", "--json", env=WITH_KEY).stdout
    repo.write("../shard.json", shard)
    said = [shard, repo.golf("merge", "../shard.json", "--json").stdout]
    for command, status in [
        (["score", "--check"], 0),
        (["check", *entries], 1),
        (["check", "--json", *entries], 1),
        (["check", path, "--input", "x"], 2),
        (["check", path, "--watch"], 2),
        (["check", path, "--restore"], 2),
        *(([tool, path], 2) for tool in ("count", "hunt", "post", "seal")),
        (["pack", path, "-o", "packed.py"], 2),
        (["verify"], None),
        (["review", "--base", "HEAD~"], 0),
    ]:
        done = repo.golf(*command, env=WITH_KEY, status=status)
        said += [done.stdout, done.stderr]
    first = "\nimport random;FIRST=random.Random('a first try').random()"
    repo.write("cases/reverse/reference.py", wordy + "if rng.random()==FIRST else 1/0" + first)
    said += [repo.golf("score", env=WITH_KEY, status=2).stderr]

    verdicts = {each["golfer"]: each["verdict"] for each in json.loads(said[1])["entries"]}
    assert verdicts == {
        **dict.fromkeys(["passes", "snoops"], "pass"),
        **dict.fromkeys(["prints", "returns", "surprised", "quoted"], "wrong"),
        **dict.fromkeys(["crashes", "syntax"], "error"),
        "bare": "invalid",
    }
    assert "sealed entry" in said[-1]
    in_cache = cached(repo.cache)
    found = b"\0".join([*map(str.encode, said), *snapshot(tmp_path).values(), *in_cache.values()])
    planted = [SECRET.encode(), KEY.encode(), b"surprise #"]
    for source in map(str.encode, sources.values()):
        for digest in (hashlib.new(name, source) for name in ("md5", "sha1", "sha256")):
            planted += [digest.digest(), digest.hexdigest()[:10].encode()]
    assert [each for each in planted if each.lower() in found.lower()] == []
    assert found.count(b"drawn") == 1  # In the reference.
    assert list(repo.temp.iterdir()) == []

    repo.write("cases/reverse/reference.py", wordy)
    guesses = [repo.write(f"{name}.py", source) for name, source in sources.items()]
    repo.golf("check", "--puzzle", "reverse", *guesses, status=1)
    assert len(cached(repo.cache)) >= len(in_cache) + len(guesses)  # The cache knew none of them.


def test_a_killed_run_leaves_no_sealed_source_on_disk(repo):
    repo.puzzle()
    commit(repo, {ROUND: round_file()} | sealed("slow", f"import time;time.sleep(9)#{SECRET}"))

    def wait_until(is_there):
        for _ in range(1500):
            with suppress(OSError):
                if any(SECRET.encode() in data for data in sources()) == is_there:
                    return
            time.sleep(0.02)
        pytest.fail("the source never came" if is_there else "the source stays")

    def sources():
        return (path.read_bytes() for path in repo.temp.rglob("entry.py"))

    with subprocess.Popen(
        [*GOLF, "score"], cwd=repo.root, env=repo.env | WITH_KEY, start_new_session=True
    ) as run:
        try:
            wait_until(True)
        finally:
            os.killpg(run.pid, signal.SIGKILL)
    wait_until(False)


def test_closing_changes_all_or_nothing(repo, monkeypatch):
    rare = REVERSE_REFERENCE.replace('return ""', 'return "-" * (rng.random() < 0.02) + ""')
    repo.puzzle(reference=rare, rules="surprise_cases = 0")
    lucky = f"lambda s:s[::-1].strip('-')#{SECRET}"
    entries = sealed("anna", SHORT + "\r\n") | sealed("lucky", lucky) | sealed("off", WRONG)
    odd = sealed(f"odd.{ODD_LETTER}\\", SHORT) | sealed(f"odd.{'x' * 243}", SHORT)
    commit(repo, odd)
    commit(repo, {ROUND: "# Ours.\n" + round_file(), entry("anna"): LONG} | entries)
    before = snapshot(repo.root)

    refused = repo.golf("round", "close", "spring", env={"GOLF_ROUND_KEYS": new_key()}, status=2)
    assert "GOLF_ROUND_KEYS" in refused.stderr
    told = repo.golf("round", "close", "spring", env=WITH_KEY, status=1).stdout
    assert all(words in told for words in (sealed_path("lucky"), 'input = "-', "--force"))
    assert SECRET not in told

    rename, renames = Path.rename, count()

    def rename_until_the_disk_fails(path, target):
        if next(renames) == 3:
            raise OSError(5, "Input/output error")
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", rename_until_the_disk_fails)
    judge = Judge(Repository(repo.root, KEY), Options(cache=False))
    with judge, pytest.raises(MachineError, match="nothing was changed"):
        close_round(judge, "spring", force=True)
    assert snapshot(repo.root) == before

    repo.golf("round", "close", "spring", "--force", env=WITH_KEY)
    closed = snapshot(repo.root)
    assert all((repo.root / path).exists() for path in odd)
    assert {path.name: data for path, data in closed.items() if path.match("solutions/*/*.py")} == {
        "anna.py": LONG.encode(),
        "anna.spring.py": f"{SHORT}\r\n".encode(),
        "lucky.spring.py": lucky.encode(),
        "off.spring.py": WRONG.encode(),
    }
    assert repo.read(ROUND).startswith(f'# Ours.\n{round_file()}secret_key = "{KEY}"')
    assert "closed already" in repo.golf("round", "close", "spring", status=2).stderr

    (repo.root / entry("lucky.spring")).unlink()  # As a power cut would leave it.
    repo.write(sealed_path("lucky"), entries[sealed_path("lucky")])
    repo.golf("round", "close", "spring")
    assert snapshot(repo.root) == closed


def test_a_closing_pull_request_must_hold_what_the_seals_held(repo, offer):
    entries = sealed("anna", SHORT) | sealed("ben", LONG) | sealed("off", WRONG)
    commit(repo, {ROUND: round_file(), entry("plain"): SHORT} | entries)
    repo.write("cases/reverse/more.json", '[{"input": "xyz", "output": "zyx"}]')
    with Judge(Repository(repo.root, KEY), Options(cache=False, jobs=1)) as judge:
        close_round(judge, "spring")
    honest = dict.fromkeys(entries) | snapshot(repo.root)
    forged = {repo.root / ROUND: repo.read(ROUND).replace("842", "1000")}
    git(repo, "add", "--all")
    git(repo, "reset", "--quiet", "--hard")

    def kinds(files, author="keeper"):
        return {problem.kind for problem in offer(files, author).problems}

    found = offer(honest, "keeper")
    assert (found.problems, found.entries, found.deleted, found.revives) == ([], [], [], [])
    assert [(s.golfer, s.points) for s in found.rounds[0].standings] == [
        ("anna", 1000),
        ("ben", 842),
    ]
    assert kinds(honest, "anna") == {"maintainers-only"}
    assert kinds(honest | forged) == {"round"}
    assert "other-files" in kinds(honest | {repo.root / entry("ben.spring"): SHORT})
    commit(repo, sealed("newer", LONGER))
    assert kinds(honest) == {"round"}
    commit(repo, honest)
    assert kinds(forged) == {"round"}
    assert kinds(sealed("late", SHORT)) == {"late"}


def test_a_seal_that_outlasts_its_round_is_a_rival_like_any_other(repo):
    repo.puzzle()
    commit(repo, {ROUND: round_file() + f'secret_key = "{KEY}"'} | sealed("zoe", SHORT))
    propose(repo, {entry("you"): SHORT})
    assert review(repo, "--no-cache")["entries"][0]["rank"] == 2
