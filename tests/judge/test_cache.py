import os
import shutil
import subprocess

import pytest

from harness.judge import cache
from tests.support import GOLF, PROJECT, REVERSE_REFERENCE, needs_sandbox

# Its failure holds a new number each time that it really runs.
WITNESS = {"witness": "import os;print(os.urandom(9).hex())"}


def witnessed(repo, *flags, **options):
    return repo.judge(WITNESS, *flags, **options)["witness"]["failure"]["actual"]


@needs_sandbox
def test_an_entry_runs_again_exactly_when_something_that_matters_changes(repo, tmp_path):
    repo.puzzle()
    seen = [witnessed(repo)]
    repo.puzzle(rules='title = "New"\n[par]\npython = 9')
    repo.write("cases/reverse/README.md", "A statement.")
    assert witnessed(repo) == seen[0]

    seen.append(witnessed(repo, "--no-cache"))
    seen.append(witnessed(repo, "--engine", "plain"))
    seen.append(witnessed(repo, env={"GOLF_LANDLOCK_ABI": "0"}))
    shutil.copytree(PROJECT / "harness", tmp_path / "other/harness")
    with open(tmp_path / "other/harness/judge/explain.py", "a") as code:
        code.write("# changed\n")
    other = {"PYTHONPATH": str(tmp_path / "other")}
    seen.append(witnessed(repo, env=other))
    (tmp_path / "other/harness/.#errors.py").symlink_to("an editor's lock")
    assert witnessed(repo, env=other) == seen[-1]
    assert witnessed(repo) == seen[0]
    for name, content in [
        ("puzzle.toml", "[limits]\nseconds = 4"),
        ("more.json", '[{"input": "a", "output": "a"}]'),
        ("reference.py", REVERSE_REFERENCE),
    ]:
        repo.write(f"cases/reverse/{name}", content)
        seen.append(witnessed(repo))
    assert len(set(seen)) == len(seen)


def test_a_verdict_outlives_changes_above_the_judge_and_no_others(repo, tmp_path):
    repo.puzzle()
    package = shutil.copytree(
        PROJECT / "harness",
        tmp_path / "other/harness",
        ignore=shutil.ignore_patterns("node_modules"),
    )

    def witnessed_after_changing(*names):
        for name in names:
            (package / name).parent.mkdir(exist_ok=True)
            with open(package / name, "a") as code:
                code.write("# changed\n")
        return witnessed(repo, env={"PYTHONPATH": str(package.parent)})

    seen = [witnessed_after_changing()]
    assert witnessed_after_changing("cli/app.py", "pages/new.py", "board/new.py") == seen[0]
    for name in "puzzle/compare.py", "new.py", "new_room/data.txt":
        seen.append(witnessed_after_changing(name))
    assert len(set(seen)) == len(seen)


@pytest.mark.parametrize("kept", [0, 100, 4096])
def test_a_damaged_cache_is_rebuilt(repo, kept):
    repo.puzzle()
    before = witnessed(repo)
    file = repo.cache / "verdicts.sqlite3"
    file.write_bytes(file.read_bytes()[:kept].ljust(file.stat().st_size, b"\xa5"))
    assert before != witnessed(repo) == witnessed(repo)


def test_an_unusable_cache_is_only_a_notice(repo):
    repo.puzzle()
    repo.cache.write_text("a file where its folder should be")
    assert repo.golf("score").stderr.count("judging without it") == 1


def test_two_runs_can_share_the_cache(repo):
    repo.puzzle()
    for number in range(8):
        repo.write(f"solutions/reverse/{number}.py", f"lambda s:s[::-1]#{number}")
    command = [*GOLF, "score", "--strict", "--json"]
    runs = [
        subprocess.Popen(command, cwd=repo.root, env=repo.env, stdout=-1, stderr=-1) for _ in "ab"
    ]
    (first, notes), (second, more_notes) = (run.communicate() for run in runs)
    assert [run.returncode for run in runs] == [0, 0]
    assert first == second
    assert b"cache" not in notes + more_notes


def test_the_cache_is_bounded_and_drops_the_oldest(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "MOST_MIB", 1)
    store = cache.Cache(tmp_path / "cache")
    for number in range(40):
        store.put(bytes([number]), os.urandom(60_000).hex())
    store.close()
    store = cache.Cache(tmp_path / "cache")
    kept = [number for number in range(40) if store.get(bytes([number]), str)]
    store.close()
    assert kept == list(range(kept[0], 40))
    assert len(kept) < 18


def test_a_death_by_sigkill_is_not_kept(repo):
    """It may be the kernel's answer to a machine short of memory."""
    repo.puzzle()
    source = {"a": "import os;print(os.urandom(9).hex(),flush=1);os.kill(os.getpid(),9)"}
    assert repo.judge(source) != repo.judge(source)


def slow_while_busy(repo):
    """Enter a function that is right, but loops for as long as the returned file is there."""
    repo.puzzle(rules="[limits]\nseconds = 0.2")
    busy = repo.write("busy", "")
    source = f"import os\ndef f(s):\n while os.path.exists({str(busy)!r}):0\n return s[::-1]"
    repo.write("solutions/reverse/you.py", source)
    return busy


def test_one_slow_run_keeps_no_entry_off_the_board(repo):
    busy = slow_while_busy(repo)
    assert repo.verdicts({}) == {"you": "timeout"}
    busy.unlink()
    assert repo.verdicts({}) == {"you": "pass"}


def test_two_entries_with_one_source_are_still_one_slow_run(repo):
    busy = slow_while_busy(repo)
    repo.write("solutions/reverse/twin.py", (repo.root / "solutions/reverse/you.py").read_text())
    assert repo.verdicts({}) == {"you": "timeout", "twin": "timeout"}
    busy.unlink()
    assert repo.verdicts({}) == {"you": "pass", "twin": "pass"}


@pytest.mark.parametrize(
    "command", [["check", "solutions/reverse/you.py"], ["score", "--no-cache"]], ids=" ".join
)
def test_a_pass_takes_the_place_of_a_timeout_that_two_runs_agree_on(repo, command):
    busy = slow_while_busy(repo)
    assert repo.verdicts({}) == repo.verdicts({}) == {"you": "timeout"}
    busy.unlink()
    assert repo.verdicts({}) == {"you": "timeout"}
    repo.golf(*command)
    busy.touch()
    assert repo.verdicts({}) == {"you": "pass"}
