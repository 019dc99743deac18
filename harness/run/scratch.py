"""This module keeps a run's temporary folders, and sweeps up after killed runs."""

import errno
import fcntl
import os
import stat
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from harness.errors import MachineError
from harness.run.facts import MOST_FOLDER_FILES, MOST_FOLDER_MIB

NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
OUT_OF_REACH = "out-of-reach"
"""The probe tries the guards on this file in the scratch folder."""

_MOST_BYTES = MOST_FOLDER_MIB << 20
# Any write moves the second time. The first lies ahead, so that no read moves it (`relatime`).
_TIMES = (4_102_444_800, 1_577_836_800)
_PREFIX = "golf-run-"
# It waits for its input to end, as that does when the harness dies. An entry may write a little
# longer than that, so it sweeps more than once.
_SWEEP = """read -r _
for _ in 1 2 3; do [ -e "$1" ] || exit; chmod -R u+rwx "$1"; rm -rf "$1"; sleep 1; done"""


class DiskFull(MachineError):
    def __init__(self, scratch: Path) -> None:
        super().__init__(
            f"the disk of {scratch.parent} is full, or too nearly so to judge fairly; "
            "make room there, or set TMPDIR to another folder"
        )


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Make a private folder, which is locked for as long as this process lives."""
    with _blaming_the_disk():
        path = Path(tempfile.mkdtemp(prefix=_PREFIX)).resolve()
    lock = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with _blaming_the_disk():
            # Node looks upward for one, and a stray one in /tmp would change how entries run.
            (path / "package.json").write_text("{}")
            (path / OUT_OF_REACH).touch()
        yield path
    finally:
        remove_tree(path)
        os.close(lock)


@contextmanager
def secret_scratch_folder() -> Iterator[Path]:
    """Make one that goes even after `kill -9`, rather than wait for the next run's sweep."""
    with ExitStack() as last, scratch_folder() as folder:
        sweeper = subprocess.Popen(
            ["/bin/sh", "-c", _SWEEP, "sh", folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={"PATH": os.environ.get("PATH", os.defpath)},
            start_new_session=True,
        )
        last.enter_context(sweeper)
        yield folder


@contextmanager
def _blaming_the_disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in NO_ROOM:
            raise DiskFull(Path(tempfile.gettempdir(), _PREFIX)) from error
        raise MachineError(f"cannot make a temporary folder: {error}") from error


def sweep_stale() -> None:
    """Remove the scratch folders that this user's killed runs have left."""
    for path in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        # It may be another user's, in use, or just taken by another sweep. Then it is left.
        with suppress(OSError):
            lock = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            try:
                # An empty one may be so new that its run has yet to lock it.
                if os.fstat(lock).st_uid == os.geteuid() and os.listdir(lock):
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    remove_tree(path)
            finally:
                os.close(lock)


def remove_tree(top: Path) -> None:
    """Remove a tree of any depth and any modes.

    `shutil.rmtree` recurses, and paths have a length limit. So this lifts each inner folder
    up to the top before emptying it.
    """
    top.chmod(stat.S_IRWXU)
    spare_names = (top / f"{os.urandom(8).hex()}-{number}" for number in count())
    folders = [top]
    for folder in folders:
        for item in list(os.scandir(folder)):
            if item.is_dir(follow_symlinks=False):
                os.chmod(item, stat.S_IRWXU)
                folders.append(next(spare_names))
                os.rename(item, folders[-1])
            else:
                os.unlink(item)
    for folder in reversed(folders):
        folder.rmdir()


class _Held(NamedTuple):
    name: str
    source: bytes
    is_readable: bool


class Folder:
    """This is an entry's working folder, which holds only the entry at the start of every run."""

    def __init__(self, path: Path, sharers: int) -> None:
        """`sharers` entries may write to the same disk at once."""
        self.path = path
        self._name = str(path)  # This is on the path of every case, where pathlib is too slow.
        self._sharers = sharers
        self._held: _Held | None = None
        self._file = ""
        self._content = b""
        self._opened: list[int] = []  # The file comes first, then any source that lies elsewhere.
        self._pristine: tuple[int, ...] = ()
        self._was_cramped = False
        self._make()

    def renew(self) -> bool:
        """Make the folder anew if a run has left any trace in it, and tell whether it had."""
        has_traces = self._held is not None and not self._is_as_written()
        if has_traces:
            remove_tree(self.path)
            self._make()
        self._was_cramped = self._is_cramped()
        return has_traces

    def hold(self, name: str, source: bytes, is_readable: bool = True) -> int:
        """Make a renewed folder hold this one file, and return a descriptor of the source.

        A source that is not to be readable lies beside the folder, and its file inside is empty.
        """
        wanted = _Held(name, source, is_readable)
        if self._held != wanted:
            self._replace_file(wanted)
        os.lseek(self._opened[-1], 0, os.SEEK_SET)
        return self._opened[-1]

    def close(self) -> None:
        self._held = None
        while self._opened:
            os.close(self._opened.pop())

    def is_overfull(self) -> bool:
        """Tell whether the entry has stored too much. It may still be running meanwhile."""
        if not self._is_touched():
            return False
        size = -len(self._content)
        found = 0
        folders = [self._name]
        while folders:
            try:
                for item in os.scandir(folders.pop()):
                    found += 1
                    if item.is_dir(follow_symlinks=False):
                        folders.append(item.path)
                    else:
                        size += item.stat(follow_symlinks=False).st_size
                    if found > MOST_FOLDER_FILES or size > _MOST_BYTES:
                        return True
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                return True  # It is too deep or too closed to measure, which would hide any amount.
        return False

    def has_lacked_room(self, look_hard: bool) -> bool:
        """Tell whether the disk may have refused the entry something that the rules allow it.

        The kernel tells only the entry of a refusal, so this goes by the room that there is.
        Unless it is to look hard, it trusts a disk that had ample room when the run began.
        """
        if not (look_hard or self._was_cramped):
            return False
        if self._is_touched():
            return self._was_cramped or self._is_cramped() or self._is_near_a_quota()
        # A file that could not even be made has left no trace.
        return self._has_less_than(size=1, files=1)

    def _is_cramped(self) -> bool:
        return self._has_less_than(self._sharers * _MOST_BYTES, self._sharers * MOST_FOLDER_FILES)

    def _has_less_than(self, size: int, files: int) -> bool:
        disk = os.statvfs(os.path.dirname(self._name))
        # A file system that has no fixed number of blocks or files says that it has none.
        lacks_space = disk.f_blocks > 0 and disk.f_bavail * disk.f_frsize < size
        lacks_files = disk.f_files > 0 and disk.f_favail < files
        return lacks_space or lacks_files

    def _is_near_a_quota(self) -> bool:
        """Try to take an entry's room, because `statvfs` does not show a user's quota."""
        if sys.platform == "darwin":
            return False
        try:
            with tempfile.TemporaryFile(dir=self.path.parent) as file:
                os.posix_fallocate(file.fileno(), 0, _MOST_BYTES)
        except OSError as error:
            return error.errno in NO_ROOM
        return False

    def _make(self) -> None:
        self.close()
        self.path.mkdir()
        self.path.chmod(0o755)

    def _replace_file(self, wanted: _Held) -> None:
        if self._held is not None:
            os.unlink(self._file)
        self.close()
        self._file = f"{self._name}/{wanted.name}"
        if wanted.is_readable:
            self._content = wanted.source
            self._write(self._file, wanted.source)
        else:
            self._content = b""
            self._write(self._file, b"")
            self._write(f"{self._name}.source", wanted.source)
        os.chmod(self._file, 0o644)
        os.utime(self._file, _TIMES)
        os.utime(self.path, _TIMES)
        self._held = wanted
        self._pristine = self._state()

    def _write(self, file: str, content: bytes) -> None:
        Path(file).write_bytes(content)
        self._opened.append(os.open(file, os.O_RDONLY))

    def _is_as_written(self) -> bool:
        if self._is_touched():
            return False
        # A write through a memory map need not move a file's time.
        return os.pread(self._opened[0], len(self._content), 0) == self._content

    def _is_touched(self) -> bool:
        return self._state() != self._pristine

    def _state(self) -> tuple[int, ...]:
        """Return figures of which some change when anything is done in the folder."""
        try:
            folder, file = os.lstat(self._name), os.lstat(self._file)
        except OSError:
            return ()
        return (
            *(folder.st_mtime_ns, folder.st_mode, folder.st_atime_ns),
            *(file.st_mtime_ns, file.st_mode, file.st_ctime_ns, file.st_size),
        )
