import shutil
import signal
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("tests.support")

from harness import Options  # noqa: E402
from harness.features.review import review  # noqa: E402
from tests.git_support import commit  # noqa: E402
from tests.review_support import KEEPER, LONG, LONGER, entry, propose  # noqa: E402
from tests.support import Repo, Stranger  # noqa: E402

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=200
)
settings.load_profile("seeded")

# A shell starts a background job with Ctrl-C ignored, and every test's process would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def repo(tmp_path):
    """An empty repository, with a cache and a temporary folder of its own."""
    return Repo(tmp_path / "repo", tmp_path)


@pytest.fixture
def course(repo):
    """A git repository with one puzzle and two standing entries, ready for a pull request."""
    repo.puzzle()
    commit(repo, {entry("house"): LONG, entry("you"): LONGER, "Makefile": "all:\n"})
    return repo


@pytest.fixture
def open_folder():
    """A folder that another user can reach too, which pytest's own are not."""
    folder = Path(tempfile.mkdtemp())
    folder.chmod(0o755)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def stranger(open_folder):
    return Stranger(open_folder)


@pytest.fixture
def offer(repo, monkeypatch):
    """Review a pull request in this process, since each test has many."""
    monkeypatch.setenv("GOLF_CACHE_DIR", str(repo.cache))
    repo.puzzle()
    commit(repo, {"golf.toml": KEEPER})

    def offered(files, author="you"):
        propose(repo, files)
        return review.review(repo.root, "main", "pr", "seed", author, Options(jobs=1))

    return offered
