"""Git's answers do not depend on the user's settings, or on the shape of the history."""

import pytest

from harness.git import is_modified, paths_added, read_blobs, read_tree
from tests.git_support import commit, git


@pytest.mark.parametrize("setting", ["no", "normal", "all"])
def test_a_new_file_is_uncommitted_work(repo, setting):
    commit(repo, {"solutions/a/old.py": "1"})
    git(repo, "config", "status.showUntrackedFiles", setting)
    assert not is_modified(repo.root, "solutions")
    repo.write("solutions/b/new.py", "2")
    assert is_modified(repo.root, "solutions")


@pytest.mark.parametrize("within", ["", "golf/"])
def test_paths_added_sees_what_a_merge_adds_but_not_what_it_brings_along(repo, within):
    folder = f"{within}solutions/a"
    commit(repo, {f"{folder}/old.py": "1"})
    git(repo, "switch", "--create", "pr")
    commit(repo, {f"{folder}/own.py": "2"})
    git(repo, "switch", "main")
    commit(repo, {f"{folder}/rival.py": "3"})
    git(repo, "switch", "pr")
    git(repo, "merge", "--no-commit", "main")
    commit(repo, {f"{folder}/slipped.py": "4", f"{folder}/old.py": "5"})
    commit(repo, {f"{folder}/slipped.py": None})

    added = paths_added(repo.root / within, "main", "pr", "solutions")
    assert added == {f"solutions/a/{name}.py" for name in ("own", "slipped", "old")}


def test_a_blobless_clone_gets_a_tree_in_one_request(repo, tmp_path, monkeypatch):
    commit(repo, {f"file{n}": "x" * n for n in range(1, 6)})
    git(repo, "config", "uploadpack.allowFilter", "true")
    clone = tmp_path / "clone"
    git(repo, "clone", "--no-checkout", "--filter=blob:none", repo.root.as_uri(), clone)
    monkeypatch.setenv("GIT_TRACE", str(tmp_path / "trace"))

    tree = read_tree(clone, "HEAD")
    blobs = read_blobs(clone, [file.blob for file in tree.values()], 2)

    assert [file.size for file in tree.values()] == [1, 2, 3, 4, 5]
    assert list(blobs.values()) == [b"x", b"xx"]
    assert (tmp_path / "trace").read_text().count("built-in: git upload-pack") == 1
