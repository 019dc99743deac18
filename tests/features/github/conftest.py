import pytest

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


@pytest.fixture
def contest(hub, github):
    return Contest(hub, github)
