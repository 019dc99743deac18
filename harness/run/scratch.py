"""A run's temporary folder, each worker's folder in it, and sweeping up after killed runs."""

import fcntl
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from harness.errors import MachineError

MOST_MIB = 32
MOST_FILES = 2048

# Any write moves the second time. The first lies ahead, so that no read moves it (`relatime`).
_TIMES = (4_102_444_800, 1_577_836_800)
_PREFIX = "golf-run-"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A private folder, locked for as long as this process lives."""
    path = Path(tempfile.mkdtemp(prefix=_PREFIX)).resolve()
    lock = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        # Node looks upward for one, and a stray one in /tmp would change how entries run.
        (path / "package.json").write_text("{}")
        yield path
    finally:
        remove_tree(path)
        os.close(lock)


def sweep_stale() -> None:
    for path in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        # Another user's, one in use, or one that another sweep has just taken: leave it.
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


class Folder:
    """An entry's working folder, which holds only the entry at the start of every run."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._name = str(path)  # This is on the path of every case, where pathlib is too slow.
        self._file = ""
        self._held: tuple[str, bytes, bool] | None = None
        self._content = b""
        self._opened: list[int] = []  # The file, and after it a source that lies elsewhere.
        self._pristine: tuple[int, ...] = ()
        self._make()

    def renew(self) -> bool:
        """Make it anew if a run has left any trace in it, and say so."""
        # A write through a memory map need not move a file's time.
        if not self._held or (
            self._state() == self._pristine
            and os.pread(self._opened[0], len(self._content), 0) == self._content
        ):
            return False
        remove_tree(self.path)
        self._make()
        return True

    def hold(self, name: str, source: bytes, is_readable: bool = True) -> int:
        """Make a renewed folder hold this one file. Returns a descriptor of the source.

        One that is not to be readable lies beside the folder, and its file inside is empty.
        """
        if self._held != (name, source, is_readable):
            if self._held:
                os.unlink(self._file)
            self.close()
            self._file, self._content = f"{self._name}/{name}", source if is_readable else b""
            self._write(self._file, self._content)
            if not is_readable:
                self._write(f"{self._name}.source", source)
            os.chmod(self._file, 0o644)
            os.utime(self._file, _TIMES)
            os.utime(self.path, _TIMES)
            self._held, self._pristine = (name, source, is_readable), self._state()
        os.lseek(self._opened[-1], 0, os.SEEK_SET)
        return self._opened[-1]

    def close(self) -> None:
        self._held = None
        while self._opened:
            os.close(self._opened.pop())

    def is_overfull(self) -> bool:
        """Safe while the entry is still running and changing what is counted."""
        if self._state() == self._pristine:
            return False
        size, found, folders = -len(self._content), 0, [str(self.path)]
        while folders and found <= MOST_FILES and size <= MOST_MIB << 20:
            try:
                for item in os.scandir(folders.pop()):
                    found += 1
                    if found > MOST_FILES:
                        break
                    if item.is_dir(follow_symlinks=False):
                        folders.append(item.path)
                    else:
                        size += item.stat(follow_symlinks=False).st_size
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                return True  # Too deep or too closed to measure, which would hide any amount.
        return found > MOST_FILES or size > MOST_MIB << 20

    def check_disk(self) -> None:
        """A full disk is the machine's fault, though the entry is the one to notice."""
        if shutil.disk_usage(self.path.parent).free < 1 << 20:
            raise MachineError(f"the disk of {self.path.parent} is full")

    def _make(self) -> None:
        self.close()
        self.path.mkdir()
        self.path.chmod(0o755)

    def _write(self, file: str, content: bytes) -> None:
        Path(file).write_bytes(content)
        self._opened.append(os.open(file, os.O_RDONLY))

    def _state(self) -> tuple[int, ...]:
        try:
            folder, file = os.lstat(self._name), os.lstat(self._file)
        except OSError:
            return ()
        return (
            *(folder.st_mtime_ns, folder.st_mode, folder.st_atime_ns),
            *(file.st_mtime_ns, file.st_mode, file.st_ctime_ns, file.st_size),
        )
