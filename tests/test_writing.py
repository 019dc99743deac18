"""These tests cover the one writer: all or nothing, and one command at a time."""

import os
import signal
import threading
from itertools import count
from pathlib import Path

import pytest

from harness import writing
from harness.errors import FileError, MachineError
from tests.features.create.support import tree


@pytest.fixture
def root(repo):
    repo.write("cases/old/cases.json", "old")
    repo.write("file", "old").chmod(0o751)
    repo.write("gone", "old")
    return repo.root


@pytest.fixture(params=["one step", "several steps"])
def exchange(request, monkeypatch):
    if request.param == "several steps":
        monkeypatch.setattr(writing, "_exchange", lambda *_: False)
    return request.param


def change_all(root):
    with writing.transaction(root) as changes:
        changes.write_folder(Path("cases/old"), {"cases.json": b"new"})
        changes.write(Path("file"), b"new")
        changes.write(Path("solutions/old/you.py"), b"new")
        changes.remove(Path("gone"))


def at_rename(monkeypatch, number, action):
    rename, calls = Path.rename, count()

    def disturbed(path, target):
        if next(calls) == number:
            action()
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", disturbed)


def test_all_changes_are_made_and_a_file_keeps_its_permissions(root, exchange):
    change_all(root)
    assert [data for data in tree(root).values() if data] == [b"new"] * 3
    assert (root / "file").stat().st_mode & 0o777 == 0o751


@pytest.mark.parametrize("failing", range(3))
def test_a_failed_rename_undoes_the_others(root, monkeypatch, exchange, failing):
    def fail():
        raise OSError(28, "No space left on device")

    before = tree(root)
    at_rename(monkeypatch, failing, fail)
    with pytest.raises(MachineError, match="nothing was changed"):
        change_all(root)
    assert tree(root) == before


def test_ctrl_c_leaves_nothing_or_everything(root, monkeypatch):
    before = tree(root)
    with pytest.raises(KeyboardInterrupt), writing.transaction(root) as changes:
        changes.write(Path("cases/a/x"), b"")
        signal.raise_signal(signal.SIGINT)
    assert tree(root) == before

    at_rename(monkeypatch, 1, lambda: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        change_all(root)
    assert [data for data in tree(root).values() if data] == [b"new"] * 3


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("step", range(3))
def test_kill_9_leaves_the_old_or_the_new(root, monkeypatch, exchange, step):
    child = os.fork()
    if child == 0:
        try:
            at_rename(monkeypatch, step, lambda: os.kill(os.getpid(), signal.SIGKILL))
            change_all(root)
        finally:
            os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL

    if exchange == "several steps":
        with writing.transaction(root):
            pass
    assert {(root / path).read_text() for path in ("cases/old/cases.json", "file")} <= {
        "old",
        "new",
    }
    with writing.transaction(root):
        pass
    assert not (root / ".golf.tmp").exists()


def test_a_hidden_folder_that_came_with_a_clone_moves_nothing_out(repo):
    repo.write(".git/config", "")
    for number, home in enumerate(["../escaped", ".git/hook", str(repo.temp / "escaped")]):
        repo.write(f".golf.tmp/{number}.aside", "planted")
        repo.write(f".golf.tmp/{number}.home", home)
    with writing.transaction(repo.root):
        pass
    assert b"planted" not in tree(repo.root.parent).values()


def test_nothing_is_written_through_a_strangers_link(repo):
    (repo.root / "cases/link").symlink_to(repo.temp)
    with pytest.raises(FileError, match="not a folder"), writing.transaction(repo.root) as changes:
        changes.write(Path("cases/link/x"), b"")
    assert not list(repo.temp.iterdir())


def test_a_second_writer_waits_for_the_first(root, caplog):
    order = []

    def second():
        with writing.locked(root):
            order.append("second")

    with writing.locked(root):
        thread = threading.Thread(target=second)
        thread.start()
        while "Waiting for another" not in caplog.text and thread.is_alive():
            thread.join(0.01)
        order.append("first")
    thread.join()
    assert order == ["first", "second"]
