import json

import pytest

from harness.errors import FileError
from harness.features.site.folder import LIST_FILE, check_folder, update_folder


@pytest.fixture
def update(tmp_path_factory):
    def updated(folder, *names):
        built = tmp_path_factory.mktemp("built")
        for name in names:
            (built / name).parent.mkdir(parents=True, exist_ok=True)
            (built / name).write_text(f"new {name}")
        update_folder(folder, built)

    return updated


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and file.name != LIST_FILE)
    return {file.relative_to(folder).as_posix(): file.read_text() for file in files}


def test_a_new_build_removes_only_what_the_last_one_wrote(tmp_path, update):
    update(tmp_path, "index.html", "play/old/index.html", "play/gone/index.html")
    (tmp_path / "CNAME").write_text("mine")
    (tmp_path / "play/old/notes.txt").write_text("mine")
    update(tmp_path, "index.html", "play/new/index.html")
    assert contents(tmp_path) == {
        "CNAME": "mine",
        "play/old/notes.txt": "mine",
        "index.html": "new index.html",
        "play/new/index.html": "new play/new/index.html",
    }
    assert not (tmp_path / "play/gone").exists()


def test_a_folder_of_other_files_is_refused(tmp_path, update):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(FileError, match="not a site's"):
        update(tmp_path, "index.html")
    with pytest.raises(FileError, match="is not a folder"):
        check_folder(tmp_path / "index.html")
    assert contents(tmp_path) == {"index.html": "mine"}


@pytest.mark.parametrize("mine", ["licences.html", "play", "licences.html/inner"])
def test_a_file_in_the_way_stops_the_build_before_any_change(tmp_path, update, mine):
    update(tmp_path, "old.html")
    (tmp_path / mine).parent.mkdir(exist_ok=True)
    (tmp_path / mine).write_text("mine")
    with pytest.raises(FileError, match="in the site's way"):
        update(tmp_path, "licences.html", "play/a/index.html")
    assert contents(tmp_path) == {"old.html": "new old.html", mine: "mine"}


def test_a_planted_list_or_link_reaches_nothing_outside(tmp_path, update):
    folder, outside = tmp_path / "site", tmp_path / "outside"
    update(folder, "index.html")
    outside.mkdir()
    (outside / "work").write_text("mine")
    (folder / "link").symlink_to(outside)
    (folder / "index.html").unlink()
    (folder / "index.html").symlink_to(outside / "work")
    planted = ["index.html", "../outside/work", str(outside / "work"), "link/work"]
    (folder / LIST_FILE).write_text(json.dumps(planted))
    update(folder, "index.html")
    with pytest.raises(FileError, match="in the site's way"):
        update(folder, "link/work")
    assert contents(outside) == {"work": "mine"}
    assert (folder / "index.html").read_text() == "new index.html"
