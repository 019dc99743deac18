"""One puzzle's judge runs on any engine, and makes each generated case once."""

import json
import subprocess
import sys
from pathlib import Path

from harness import Judge, Options, Repository
from harness.run.facts import Programs, Questions
from tests.support import PROJECT, REVERSE_REFERENCE


def test_the_house_entries_are_judged_without_processes_or_threads(repo):
    script = Path(__file__).with_name("minimal_engine.py")
    printed = subprocess.check_output(
        [sys.executable, script, PROJECT], env=repo.env, stdin=subprocess.DEVNULL, timeout=300
    )
    verdicts = json.loads(printed)
    entries = [path.relative_to(PROJECT).as_posix() for path in PROJECT.glob("solutions/*/*.py")]
    assert {path: verdicts.pop(path) for path in entries} == dict.fromkeys(entries, "pass")
    assert len(verdicts) >= 9
    assert set(verdicts.values()) <= {"wrong", "invalid"}


def test_the_rules_can_be_imported_where_there_are_no_threads(repo):
    script = "import sys; sys.modules['threading'] = None; import harness.judge.puzzle_judge"
    subprocess.run([sys.executable, "-c", script], env=repo.env, cwd=PROJECT, check=True)


def test_fresh_inputs_are_made_once_and_faced_in_one_trial(repo):
    repo.puzzle(reference=REVERSE_REFERENCE, rules="surprise_cases = 4")
    repo.write("solutions/reverse/a.py", "print(input()[::-1])")
    repo.write("solutions/reverse/b.py", "print(input()[::-1]) ")
    repository, orders = Repository(repo.root), []
    with Judge(repository, Options(cache=False, engine="plain")) as judge:
        start = judge.processes.start

        def noting(order, *rest, **flags):
            orders.append(order)
            return start(order, *rest, **flags)

        judge.processes.start = noting
        for entry, count in zip(repository.entries(), (4, 6), strict=True):
            puzzle_judge = judge.puzzle_judge(repository.suite("reverse"))
            fresh = puzzle_judge.judge_fresh(entry, "seed", count)
            assert (fresh.result.verdict, fresh.inputs) == ("pass", count)

    asked = [each for order in orders if isinstance(order, Questions) for each in order.requests]
    assert [each for each in asked if "seed" in each] == [
        f'["generate","seed:{n}"]' for n in range(6)
    ]
    given = [each.stdin for order in orders if isinstance(order, Programs) for each in order.inputs]
    assert given.count(b"golf\n") == 2  # Each of the two entries met it once.
