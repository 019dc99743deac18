"""This module changes several files at once: all of them or none, and one command at a time."""

import os
import shutil
import signal
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import platformdirs

from harness.errors import FileError, MachineError
from harness.notices import log

_STAGE = ".golf.tmp"

# These are the values in Linux's and macOS's headers.
_AT_FDCWD = -100
_RENAME_EXCHANGE = _RENAME_SWAP = 2


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait until no other command writes in a folder, and keep the others out for the block.

    The lock is on the folder itself, so it leaves no file, and ends with a killed process.
    Do not nest it for one folder: the inner block would wait for the outer.
    """
    from filelock import lock_descriptor

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # NFS cannot lock a folder.
            if not lock_descriptor(descriptor, blocking=False):
                log.warning(f"Waiting for another golf command that writes in {folder.absolute()}.")
                lock_descriptor(descriptor)
        yield
    finally:
        os.close(descriptor)


class Transaction:
    """A transaction collects changes in a hidden folder. Its paths start at the root."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._changes: list[tuple[Path, Path]] = []
        """Each has a place in the hidden folder and a target. An empty place removes its target."""

    def __bool__(self) -> bool:
        return bool(self._changes)

    def write(self, path: Path, data: bytes) -> None:
        """Add a file, or replace one and keep its permissions."""
        place = self._add_change(path)
        with place.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if (self.root / path).is_file():
            shutil.copymode(self.root / path, place)

    def write_folder(self, path: Path, contents: Mapping[str, bytes]) -> Path:
        """Add a folder, or replace one whole. Return where it waits, so that it can be checked."""
        place = self._add_change(path)
        place.mkdir()
        _fill(place, contents)
        return place

    def remove(self, path: Path) -> None:
        self._add_change(path)

    def _add_change(self, path: Path) -> Path:
        """Note a change to a path, and return the place where its new content waits."""
        for folder in reversed(path.parents[:-1]):
            found = self.root / folder
            # Only a folder at the top, such as cases/, may be a link: a stranger can add others.
            is_stray_link = found.is_symlink() and len(folder.parts) > 1
            if is_stray_link or (os.path.lexists(found) and not found.is_dir()):
                raise FileError(found, "is not a folder, so nothing was written; move it away")
        place = self.root / _STAGE / str(len(self._changes))
        self._changes.append((place, self.root / path))
        return place

    def _commit(self) -> None:
        """Make the changes in their order, and undo them all if one fails."""
        with _uninterrupted(), ExitStack() as undo:
            for place, target in self._changes:
                is_removal = not place.exists()
                if is_removal:
                    target.rename(place)
                    undo.callback(place.rename, target)
                elif not os.path.lexists(target):
                    _make_parents(target, undo)
                    place.rename(target)
                    undo.callback(target.rename, place)
                elif place.is_dir() or target.is_dir():
                    old = _swap(place, target)
                    undo.callback(_swap, old, target)
                else:
                    old = place.with_suffix(".old")
                    shutil.copy2(target, old, follow_symlinks=False)
                    place.rename(target)
                    undo.callback(old.rename, target)
            undo.pop_all()


@contextmanager
def transaction(root: Path) -> Iterator[Transaction]:
    """Lock a folder, and make the block's changes to it only if the block ends normally.

    An error or Ctrl-C leaves all of them or none. After `kill -9`, each file or folder is
    either the old one or the new, and the changes that were made are the first ones.
    """
    stage = root / _STAGE
    try:
        root.mkdir(parents=True, exist_ok=True)
        with locked(root):
            _clear(stage)
            try:
                stage.mkdir()
                (stage / ".gitignore").write_bytes(b"*\n")  # What a killed command left is private.
                changes = Transaction(root)
                yield changes
                changes._commit()
            finally:
                with _uninterrupted():
                    _clear(stage)
    except OSError as error:
        place = error.filename2 or error.filename or root.absolute()
        raise MachineError(
            f"{place}: cannot be written: {error.strerror}; nothing was changed"
        ) from error


def kept_folder() -> Path:
    """Return the user's folder, outside any repository, for what a command must not lose."""
    try:
        home = os.environ.get("GOLF_CACHE_DIR") or platformdirs.user_state_dir("golf-harness")
    except RuntimeError as error:
        raise MachineError("there is no home folder; GOLF_CACHE_DIR names one") from error
    return Path(home, "kept").absolute()


def keep_copies(contents: Mapping[str, bytes]) -> Path:
    """Copy files that are about to be replaced into a new folder, and return that folder."""
    home = kept_folder()
    home.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix=time.strftime("replaced-%Y-%m-%d-"), dir=home))
    _fill(folder, contents)
    return folder


def _fill(folder: Path, contents: Mapping[str, bytes]) -> None:
    for name, data in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def _make_parents(path: Path, undo: ExitStack) -> None:
    for parent in reversed(path.parents):
        if not parent.exists():
            parent.mkdir()
            undo.callback(parent.rmdir)


def _swap(new: Path, target: Path) -> Path:
    """Put a folder in a target's place, and return where the old one has gone.

    Where that takes two steps, `_clear` undoes the first if the second never comes.
    """
    if _exchange(new, target):
        return new
    aside = new.with_name(f"{new.name}.aside")
    aside.with_suffix(".home").write_bytes(os.fsencode(target.relative_to(new.parent.parent)))
    target.rename(aside)
    new.rename(target)
    return aside


def _exchange(first: Path, second: Path) -> bool:
    """Have the kernel exchange two names in one step. Tell whether the file system could."""
    import ctypes

    libc = ctypes.CDLL(None)
    one, other = os.fsencode(first), os.fsencode(second)
    status = -1
    if sys.platform == "darwin":
        status = libc.renamex_np(one, other, _RENAME_SWAP)
    elif hasattr(libc, "renameat2"):
        status = libc.renameat2(_AT_FDCWD, one, _AT_FDCWD, other, _RENAME_EXCHANGE)
    return status == 0


def _clear(stage: Path) -> None:
    """Remove the hidden folder, after putting back what a killed `_swap` had moved aside."""
    for aside in stage.glob("*.aside"):
        path = Path(os.fsdecode(aside.with_suffix(".home").read_bytes()))
        # The hidden folder could have come with a clone, so it may not name `..` or `.git`.
        is_plain = not path.is_absolute() and not any(part.startswith(".") for part in path.parts)
        if is_plain and not os.path.lexists(stage.parent / path):
            aside.rename(stage.parent / path)
    shutil.rmtree(stage, ignore_errors=True)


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
