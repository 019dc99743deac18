"""This module reads files as people save them, and replaces files whole."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from harness.errors import FileError, MachineError

_BACKUP_ENDINGS = ("~", ".bak", ".orig", ".rej", ".swp", ".swo", ".tmp", ".pyc", ".save")
_SYSTEM_NAMES = ("__pycache__", "__macosx", "thumbs.db", "desktop.ini")


def is_clutter(name: str) -> bool:
    """Tell whether an editor or an operating system left this file or folder."""
    name = name.lower()
    return name.startswith((".", "#")) or name.endswith(_BACKUP_ENDINGS) or name in _SYSTEM_NAMES


def listing(folder: Path) -> list[os.DirEntry[str]]:
    """List a folder's contents by name, without clutter."""
    try:
        with os.scandir(folder) as found:
            items = [item for item in found if not is_clutter(item.name)]
    except OSError as error:
        raise FileError(folder, f"cannot be listed: {error.strerror}") from error
    return sorted(items, key=lambda item: item.name)


def find(folder: Path, name: str) -> Path | None:
    """Find the file with this name, in whatever letter case it was saved."""
    exact = folder / name
    if os.path.lexists(exact):
        return exact
    found = (item for item in listing(folder) if item.name.lower() == name.lower())
    return next((Path(item.path) for item in found), None)


def check_size(path: Path, most_mib: int) -> None:
    """Raise FileError unless the path leads to a regular file within the limit."""
    try:
        status = path.stat()
    except OSError as error:
        raise FileError(path, f"cannot be read: {error.strerror}") from error
    if not stat.S_ISREG(status.st_mode):
        raise FileError(path, "is not a regular file")
    if status.st_size > most_mib << 20:
        raise FileError(path, f"is larger than the limit of {most_mib} MiB")


def read_bytes(path: Path, most_mib: int) -> bytes:
    check_size(path, most_mib)
    try:
        with open(path, "rb", buffering=0) as file:  # A buffer would double a small file's time.
            return file.readall()
    except OSError as error:
        raise FileError(path, f"cannot be read: {error.strerror}") from error


def decode(path: Path, data: bytes) -> str:
    """Return the text of a UTF-8 file, without its byte-order mark and with LF line ends."""
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FileError(path, f"line {line} is not valid UTF-8; save it as UTF-8") from error


def replace(path: Path, data: bytes) -> None:
    """Write a file so that a reader, or a crash, sees all of the old or all of the new."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            draft.chmod(stat.S_IMODE(path.stat().st_mode))
        draft.replace(path)
    except OSError as error:
        raise MachineError(f"{path}: cannot be written: {error.strerror}") from error
    finally:
        draft.unlink(missing_ok=True)


def printable_name(name: str) -> str:
    """Return a file's name as valid text, the same under every locale."""
    return os.fsencode(name).decode(errors="backslashreplace")
