import shutil

import pytest

from tests.features.site.engine import puzzles
from tests.support import PROJECT, Repo


@pytest.fixture(scope="session")
def proving_ground(publish, tmp_path_factory):
    """The site of the course without its entries, and of the puzzles in `puzzles.py`."""
    home = tmp_path_factory.mktemp("proving-ground")
    repo = Repo(home / "repo", home)
    shutil.copytree(PROJECT / "cases", repo.root / "cases", dirs_exist_ok=True)
    puzzles.write_all(repo)
    return publish(repo)


@pytest.fixture(scope="module")
def play(proving_ground, new_page):
    """A function that opens a puzzle's page. One tab serves all, as a new one compiles anew."""
    page = new_page()

    def opened(puzzle):
        page.goto(proving_ground.play_url(puzzle))
        return page

    return opened
