"""Adding many files to a repository: all of them, or none."""

import fcntl
import os
import shutil
import signal
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from harness.errors import FileError, GolfError, MachineError

_FOLDER = ".import.tmp"


class ExistsError(FileError):
    """The import would overwrite something, and was not asked to."""


class Staging:
    """Collects files in a hidden folder. Its methods say whether there is anything to change."""

    def __init__(self, root: Path, overwrite: bool) -> None:
        self._root, self._overwrite = root, overwrite
        self._moves: list[tuple[Path, Path]] = []

    def add_file(self, path: Path, data: bytes) -> bool:
        if _holds(self._root / path, data):
            return False
        self._claim(path).write_bytes(data)
        return True

    def add_folder(self, path: Path, contents: Mapping[str, bytes]) -> bool:
        if all(_holds(self._root / path / name, data) for name, data in contents.items()):
            return False
        draft = self._claim(path)
        draft.mkdir()
        for name, data in contents.items():
            (draft / name).write_bytes(data)
        return True

    def _claim(self, path: Path) -> Path:
        target = self._root / path
        for parent in (self._root / each for each in path.parents[:-1]):
            if parent.is_symlink() or (parent.exists() and not parent.is_dir()):
                raise FileError(parent, "is not a plain folder; nothing was imported")
        if os.path.lexists(target) and not self._overwrite:
            raise ExistsError(
                target, "exists and differs, so nothing was imported; --force replaces it"
            )
        draft = self._root / _FOLDER / str(len(self._moves))
        self._moves.append((draft, target))
        return draft

    def commit(self) -> None:
        """Rename everything into place, and back again if one rename fails."""
        with _uninterrupted(), ExitStack() as undo:
            for draft, target in self._moves:
                for parent in reversed(target.parents):
                    if not parent.exists():
                        parent.mkdir()
                        undo.callback(parent.rmdir)
                if self._overwrite and os.path.lexists(target):
                    undo.callback(target.rename(draft.with_suffix(".old")).rename, target)
                undo.callback(draft.rename(target).rename, draft)
            undo.pop_all()


@contextmanager
def staged(root: Path, overwrite: bool) -> Iterator[Staging]:
    """What the block adds reaches the repository only if the block ends normally."""
    folder = root / _FOLDER
    try:
        with _locked(root):
            shutil.rmtree(folder, ignore_errors=True)  # A killed import leaves it behind.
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
            f"{place}: cannot be written: {error.strerror}; nothing was imported"
        ) from error


@contextmanager
def _locked(root: Path) -> Iterator[None]:
    descriptor = os.open(root, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise GolfError(f"{root.absolute()}: another import is running here") from error
        yield
    finally:
        os.close(descriptor)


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
