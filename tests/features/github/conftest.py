import pytest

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


@pytest.fixture
def contest(hub, github, probe_once, monkeypatch):
    monkeypatch.setattr(self_test, "check_python", probe_once)
    return Contest(hub, github)
