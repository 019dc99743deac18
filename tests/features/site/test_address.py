import pytest

from harness.errors import FileError
from harness.features.site.address import address_of
from harness.repository import Repository
from tests.git_support import commit, git

ADDRESS = "https://github.com/owner/con.test"


@pytest.fixture(autouse=True)
def outside_a_workflow(monkeypatch):
    monkeypatch.delenv("GITHUB_REPOSITORY", raising=False)
    monkeypatch.delenv("GITHUB_SERVER_URL", raising=False)


def test_any_spelling_of_a_remote_gives_the_address_and_no_token(repo):
    assert address_of(Repository(repo.root)) is None
    commit(repo)
    git(repo, "remote", "add", "origin", "x")
    remotes = {
        "git@github.com:owner/con.test.git": ADDRESS,
        "ssh://git@ssh.github.com:443/owner/con.test.git": ADDRESS,
        "https://x-access-token:hush@github.com/owner/con.test/": ADDRESS,
        "https://github.com.example.invalid/owner/con.test": None,
        "../owner/con.test": None,
    }
    for remote, address in remotes.items():
        git(repo, "remote", "set-url", "origin", remote)
        assert address_of(Repository(repo.root)) == address, remote


def test_the_setting_comes_before_the_workflow_and_that_before_a_fork(repo, monkeypatch):
    commit(repo)
    git(repo, "remote", "add", "origin", "https://github.com/you/fork")
    git(repo, "remote", "add", "upstream", ADDRESS)
    assert address_of(Repository(repo.root)) == ADDRESS
    monkeypatch.setenv("GITHUB_REPOSITORY", "work/flow")
    assert address_of(Repository(repo.root)) == "https://github.com/work/flow"
    repo.write("golf.toml", 'repository = "https://github.com/in/settings.git"')
    assert address_of(Repository(repo.root)) == "https://github.com/in/settings"


@pytest.mark.parametrize("stated", ["javascript:alert(1)//a/b", "owner/name", "https://u:p@h/a/b"])
def test_a_setting_that_is_no_address_is_refused(repo, stated):
    repo.write("golf.toml", f'repository = "{stated}"')
    with pytest.raises(FileError, match=r"golf\.toml: repository"):
        address_of(Repository(repo.root))
