import pytest

from harness.judge.puzzle_judge import PuzzleJudge
from harness.run import self_test
from tests.features.github.contest import Contest
from tests.features.github.mock_api import mock_github
from tests.git_support import GIT_ENVIRONMENT
from tests.github_support import Hub


@pytest.fixture
def hub(repo, tmp_path, monkeypatch):
    for name, value in GIT_ENVIRONMENT.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("GOLF_CACHE_DIR", str(repo.cache))
    return Hub(repo, tmp_path)


@pytest.fixture
def github():
    with mock_github() as server:
        yield server


@pytest.fixture(scope="session")
def probe_once():
    """Return a probe of the confinement that runs once, and not for each of a hundred reviews."""
    probe, guards = self_test.check_python, {}

    def remembered(pool, python, engine):
        key = python.executable, engine
        if key not in guards:
            guards[key] = probe(pool, python, engine)
        return guards[key]

    return remembered


@pytest.fixture(scope="session")
def trial_once():
    """Return a trial that really runs a source once, however many golfers then send it.

    A puzzle with a reference gives other cases each time, so its trials are never remembered.
    """
    decide, judgements = PuzzleJudge._decide, {}

    def remembered(judge, entry, cases, *later, **options):
        if judge.suite.reference or entry.fault or entry.receipt is None:
            return decide(judge, entry, cases, *later, **options)
        key = judge.suite.digest, entry.language, entry.source, repr(cases)
        if key not in judgements:
            judgements[key] = decide(judge, entry, cases, *later, **options)
        return judgements[key]

    return remembered


@pytest.fixture
def contest(hub, github, probe_once, trial_once, monkeypatch):
    monkeypatch.setattr(PuzzleJudge, "_decide", trial_once)
    monkeypatch.setattr(self_test, "check_python", probe_once)
    return Contest(hub, github)
