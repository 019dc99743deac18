"""The contest benchmark measures what it says."""

import json
import statistics
import subprocess
import sys

import pytest

from bench import mock_contest


@pytest.mark.parametrize("scale", [1, 12])
def test_generated_run_times_have_the_teams_spread(scale):
    seconds = mock_contest.team_spread(400, scale)
    assert len(seconds) == 400
    assert statistics.median(seconds) == pytest.approx(1e-4, rel=0.05)
    assert sum(seconds) * mock_contest.CASES == pytest.approx(120 * scale, rel=0.02)
    assert max(seconds) / sum(seconds) == pytest.approx(0.2, rel=0.02)


def test_only_a_changed_entry_runs_and_only_its_cases_are_parsed(repo):
    def observed():
        report = repo.temp / "seen.json"
        command = [sys.executable, "-m", "bench.observer", report, "work", "score", "--strict"]
        subprocess.run(command, cwd=repo.root, env=repo.env, capture_output=True, check=True)
        seen = json.loads(report.read_text())
        return seen["ran"], seen["parsed"]

    for name in "ab":
        repo.puzzle(name, [{"args": [1], "returns": 1}])
        repo.write(f"solutions/{name}/you.py", f"lambda {name}:{name}")
    assert observed() == (["lambda a:a", "lambda b:b"], ["a", "b"])

    repo.write("solutions/b/you.py", "lambda c:c")
    assert observed() == (["lambda c:c"], ["b"])
