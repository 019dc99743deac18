"""Writing the board's files, and removing the ones that it no longer has."""

from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

import pytest

from harness import writing
from harness.errors import FileError
from harness.features.score.disk import stale_pages, write_pages
from harness.notices import listening
from harness.pages import MARK

SMALL = {"scoreboard.md": f"{MARK}\nsmall\n"}
LARGE = dict.fromkeys(
    ["scoreboard.md", "scoreboard/index-1.md", "scoreboard/puzzles/a.2.md"], f"{MARK}\nlarge\n"
) | {"scoreboard/charts/a.python.svg": f"{MARK}\n<svg/>\n"}


def tree(root):
    return {path.relative_to(root).as_posix() for path in root.rglob("*")}


def test_pages_are_written_once_and_removed_with_their_folders(tmp_path):
    assert stale_pages(tmp_path, LARGE) == list(LARGE)
    assert tree(tmp_path) == set()
    assert write_pages(tmp_path, LARGE) == list(LARGE)
    (tmp_path / "scoreboard.md").write_bytes(f"{MARK}\r\nlarge\r\n".encode())
    assert write_pages(tmp_path, LARGE) == []
    assert sorted(write_pages(tmp_path, SMALL)) == sorted(LARGE)
    assert tree(tmp_path) == {"scoreboard.md"}


def test_pages_wait_for_another_command_that_writes(tmp_path):
    notices = SimpleQueue()
    with listening(notices.put), ThreadPoolExecutor() as threads:
        with writing.locked(tmp_path):
            written = threads.submit(write_pages, tmp_path, SMALL)
            assert "Waiting for another golf command" in notices.get(timeout=30)
            assert tree(tmp_path) == set()
        assert written.result() == list(SMALL)


def test_only_generated_files_are_removed(repo):
    write_pages(repo.root, LARGE)
    kept = {
        "scoreboard/notes.md": "Mine",
        "scoreboard/puzzles/mine.md": f"Pages start with {MARK}",
        "scoreboard/last-year.md": SMALL["scoreboard.md"],
        "scoreboard/archive/a.md": SMALL["scoreboard.md"],
    }
    for path, text in kept.items():
        repo.write(path, text)
    write_pages(repo.root, SMALL)
    assert {path: repo.read(path) for path in kept} == kept
    assert stale_pages(repo.root, SMALL) == []


@pytest.mark.parametrize("folder", ["scoreboard", "scoreboard/puzzles"])
def test_a_linked_folder_is_neither_written_nor_cleared(repo, tmp_path, folder):
    write_pages(repo.root, LARGE)
    outside = (repo.root / folder).rename(tmp_path / "outside")
    (repo.root / folder).symlink_to(outside)
    before = tree(outside)
    with pytest.raises(FileError, match=f"{folder}: is a symbolic link"):
        write_pages(repo.root, LARGE | SMALL)
    assert repo.read("scoreboard.md") == LARGE["scoreboard.md"]
    write_pages(repo.root, SMALL)
    assert tree(outside) == before


@pytest.mark.parametrize("page", ["scoreboard.md", "scoreboard/index-1.md"])
def test_a_linked_page_is_replaced_and_its_target_left(repo, tmp_path, page):
    write_pages(repo.root, LARGE)
    outside = (repo.root / page).rename(tmp_path / "outside")
    (repo.root / page).symlink_to(outside)
    assert stale_pages(repo.root, LARGE) == [page]
    write_pages(repo.root, LARGE | {page: "new"})
    assert (repo.read(page), outside.read_text()) == ("new", LARGE[page])


@pytest.mark.parametrize("obstacle", ["scoreboard", "scoreboard.md/file"])
def test_something_else_in_the_way_is_named_and_kept(repo, obstacle):
    repo.write(obstacle, "Mine")
    with pytest.raises(FileError, match="move it away"):
        write_pages(repo.root, LARGE)
    assert repo.read(obstacle) == "Mine"


def test_check_counts_a_leftover_page_as_stale(repo):
    repo.puzzle()
    repo.golf("score")
    leftover = repo.write("scoreboard/puzzles/gone.md", SMALL["scoreboard.md"])
    assert "scoreboard/puzzles/gone.md" in repo.golf("score", "--check", status=1).stderr
    assert leftover.exists()


@pytest.mark.parametrize("page", ["scoreboard.md", "scoreboard/index-1.md"])
@pytest.mark.parametrize(
    "text", [b"# Our league", f"Mine\n{MARK}".encode(), "Mine".encode("utf-16")]
)
def test_a_page_written_by_hand_is_kept_and_nothing_is_written(repo, page, text):
    file = repo.write(page, text)
    before = tree(repo.root)
    with pytest.raises(FileError, match=f"{page}: was not written by"):
        write_pages(repo.root, LARGE)
    assert (file.read_bytes(), tree(repo.root)) == (text, before)


@pytest.mark.parametrize("text", ["", "\n", f"\ufeff{MARK}\r\n<<<<<<< HEAD\r\n"])
def test_an_empty_or_edited_board_is_replaced(repo, text):
    repo.write("scoreboard.md", text)
    assert write_pages(repo.root, SMALL) == ["scoreboard.md"]


def test_the_ranking_is_shown_before_the_error(repo):
    repo.puzzle()
    repo.write("solutions/reverse/you.py", "lambda s:s[::-1]")
    repo.write("scoreboard.md", "# Our league")
    done = repo.golf("score", status=2)
    assert "you.py" in done.stdout
    assert "scoreboard.md: was not written by `golf score`" in done.stderr
