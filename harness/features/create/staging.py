"""Adding the files of `init`, `new` or `import` to a repository: all of them, or none."""

import os
import shutil
import signal
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from harness import files, writing
from harness.errors import FileError, MachineError

_FOLDER = ".golf.tmp"


class ExistsError(FileError):
    """Something would be overwritten, and that was not asked for."""


class Staging:
    """Collects new files and folders in a hidden one."""

    def __init__(self, root: Path, overwrite: bool) -> None:
        self._root, self._overwrite = root, overwrite
        self._moves: list[tuple[Path, Path]] = []

    def add_file(self, path: Path, content: str | bytes) -> Path | None:
        return self.add_folder(path, {"": content})

    def add_folder(self, path: Path, contents: Mapping[str, str | bytes]) -> Path | None:
        """Where it waits, or None if the repository holds all of it already."""
        data = {name: c.encode() if isinstance(c, str) else c for name, c in contents.items()}
        target = self._target(path)
        if all(_holds(target / name, data[name]) for name in data):
            return None
        if os.path.lexists(target) and not self._overwrite:
            raise ExistsError(
                target, "exists and differs, so nothing was written; --force replaces it"
            )
        waiting = self._root / _FOLDER / str(len(self._moves))
        self._moves.append((waiting, target))
        for name in data:
            (waiting / name).parent.mkdir(parents=True, exist_ok=True)
            (waiting / name).write_bytes(data[name])
        return waiting

    def _target(self, path: Path) -> Path:
        for depth, parent in enumerate(self._root / each for each in reversed(path.parents[:-1])):
            if (os.path.lexists(parent) and not parent.is_dir()) or (depth and parent.is_symlink()):
                raise FileError(parent, "is not a folder, so nothing was written; move it away")
        return existing(self._root / path) or self._root / path

    def commit(self) -> None:
        """Rename everything into place, and back again if one rename fails."""
        with _uninterrupted(), ExitStack() as undo:
            for waiting, target in self._moves:
                for parent in reversed(target.parents):
                    if not parent.exists():
                        parent.mkdir()
                        undo.callback(parent.rmdir)
                if self._overwrite and os.path.lexists(target):
                    undo.callback(target.rename(waiting.with_suffix(".old")).rename, target)
                undo.callback(waiting.rename(target).rename, waiting)
            undo.pop_all()


@contextmanager
def staged(root: Path, overwrite: bool = False) -> Iterator[Staging]:
    """What the block adds reaches the repository only if the block ends normally."""
    folder = root / _FOLDER
    try:
        root.mkdir(parents=True, exist_ok=True)
        with writing.locked(root, wait=False):
            shutil.rmtree(folder, ignore_errors=True)  # A killed command leaves it behind.
            try:
                folder.mkdir()
                staging = Staging(root, overwrite)
                yield staging
                staging.commit()
            finally:
                with _uninterrupted():
                    shutil.rmtree(folder, ignore_errors=True)
    except OSError as error:
        place = error.filename2 or error.filename or root.absolute()
        raise MachineError(
            f"{place}: cannot be written: {error.strerror}; nothing was changed"
        ) from error


def existing(path: Path) -> Path | None:
    """What is there in any letter case: two such names could not both be checked out on macOS."""
    return files.find(path.parent, path.name) if path.parent.is_dir() else None


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold Ctrl-C back until the block is done. A signal mask would bind only one thread."""
    held: list[int] = []
    stops = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    handlers = {stop: signal.signal(stop, lambda got, _: held.append(got)) for stop in stops}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if held:
            signal.raise_signal(held[0])


def _holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data
