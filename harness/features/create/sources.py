"""Reading the files of a folder or an archive, one at a time. Nothing in an archive is trusted."""

import bz2
import gzip
import lzma
import os
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from io import BufferedIOBase
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from harness import files
from harness.errors import FileError
from harness.puzzle.cases import MOST_FILE_MIB
from harness.puzzle.suite import MOST_FOLDER_DEPTH, TOO_MANY_FOLDERS

MOST_MEMBERS = 20_000
MOST_UNPACKED_MIB = 1024
MOST_HEADER_KIB = 16
ARCHIVES = (".zip", ".kpp", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".zst", ".7z", ".rar")

_OPENERS: dict[bytes, Callable[[Path], BufferedIOBase]] = {
    b"\x1f\x8b": gzip.GzipFile,
    b"BZh": bz2.BZ2File,
    b"\xfd7zXZ\0": lzma.LZMAFile,
}
_DAMAGE = (
    *(tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError),
    *(EOFError, OSError, ValueError, IndexError, NotImplementedError, RecursionError),
)
_LINK = "is a link or a special file; only plain files are imported"


class Source(NamedTuple):
    path: Path
    """For an archive's member: the archive's path, continued by the member's name."""
    data: bytes


def read_sources(path: Path, extension: str = "") -> Iterator[Source]:
    """The files with this extension in a folder or an archive; any other file, as it is.

    Without an extension, all the files of an archive.
    """
    if path.is_dir():
        yield from _from_folder(path, extension)
        return
    if not path.is_file():
        raise FileError(path, "is not a regular file" if path.exists() else "no such file")
    try:
        with path.open("rb") as file:
            start = file.read(tarfile.BLOCKSIZE)
        opener = next((each for mark, each in _OPENERS.items() if start.startswith(mark)), None)
        if start.startswith((b"PK\3\4", b"PK\5\6")):
            yield from _from_zip(path, extension)
        elif opener or start[257:263] in (b"ustar\0", b"ustar ") or path.suffix.lower() == ".tar":
            with opener(path) if opener else path.open("rb") as stream:
                yield from _from_tar(path, _Metered(path, stream), extension)
        elif path.suffix.lower() in ARCHIVES:
            raise FileError(path, "is not a zip, tar, tar.gz, tar.bz2 or tar.xz archive")
        else:
            yield Source(path, files.read_bytes(path, MOST_FILE_MIB))
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or f"the archive is damaged ({error})"
        raise FileError(path, f"cannot be read: {cause}") from error


def inside(path: Path, folder: Path) -> Path:
    """A link out of the folder could bring a private file into a repository that is published."""
    if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder)):
        raise FileError(path, f"is a link that leads outside {folder.resolve().name}/")
    return path


def read_text(path: Path, folder: Path) -> str:
    """A text file of the folder that is being imported."""
    return files.decode(path, files.read_bytes(inside(path, folder), MOST_FILE_MIB))


@contextmanager
def reported_as(temporary: Path, shown: Path) -> Iterator[None]:
    """An error about a file in a temporary folder names it as the user knows it."""
    try:
        yield
    except FileError as error:
        if not Path(error.path).is_relative_to(temporary):
            raise
        raise FileError(shown / Path(error.path).relative_to(temporary), error.cause) from error


def _from_folder(folder: Path, extension: str, depth: int = 0) -> Iterator[Source]:
    if depth > MOST_FOLDER_DEPTH:
        raise FileError(folder, TOO_MANY_FOLDERS)
    for item in files.listing(folder):
        path = Path(item.path)
        if item.is_dir(follow_symlinks=False):
            yield from _from_folder(path, extension, depth + 1)
        elif path.suffix.lower() == extension:
            if item.is_symlink():
                raise FileError(path, _LINK)
            yield Source(path, files.read_bytes(path, MOST_FILE_MIB))


class _Gate:
    """Checks an archive's members by their headers, before any of their content is read."""

    def __init__(self, archive: Path, extension: str) -> None:
        self._archive, self._extension = archive, extension
        self._members = self._bytes = 0

    def admit(self, name: str, size: int, is_plain: bool) -> Path | None:
        """The member's path, or None if it is of no interest."""
        member = PureWindowsPath(name)  # It knows both kinds of slash, and drives.
        if member.anchor or ".." in member.parts:
            raise FileError(self._archive, f"the member '{name}' points outside the archive")
        path = self._archive.joinpath(*member.parts)
        self._members += 1
        self._bytes += size
        if not is_plain:
            advice = "" if self._extension else " from an archive, so unpack it first"
            raise FileError(path, _LINK + advice)
        if not 0 <= size <= MOST_FILE_MIB << 20:
            raise FileError(path, f"is larger than the limit of {MOST_FILE_MIB} MiB")
        if self._members > MOST_MEMBERS:
            raise FileError(self._archive, f"has more than the limit of {MOST_MEMBERS:,} members")
        _check_unpacked(self._archive, self._bytes)
        is_clutter = any(map(files.is_clutter, member.parts))
        is_wanted = member.suffix.lower() == self._extension and not is_clutter
        return path if is_wanted or not self._extension else None


def _check_unpacked(archive: Path, size: int) -> None:
    if size > MOST_UNPACKED_MIB << 20:
        raise FileError(archive, f"unpacks to more than the limit of {MOST_UNPACKED_MIB:,} MiB")


def _from_zip(path: Path, extension: str) -> Iterator[Source]:
    gate, wanted = _Gate(path, extension), []
    with zipfile.ZipFile(path) as archive:
        for info in archive.infolist():
            is_plain = stat.S_IFMT(info.external_attr >> 16) in (0, stat.S_IFREG, stat.S_IFDIR)
            if (
                member := gate.admit(info.filename, info.file_size, is_plain)
            ) and not info.is_dir():
                wanted.append((member, info))
        for member, info in wanted:
            if info.flag_bits & 1:
                raise FileError(member, "is encrypted")
            # For other methods `zipfile` unpacks without bound, whatever size is declared.
            if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise FileError(member, "is compressed by a method other than deflate")
            with archive.open(info) as file:
                yield Source(member, file.read(info.file_size + 1))


class _Metered:
    """A tar stream. `tarfile` would read a header of any size, so the limits hold here too."""

    def __init__(self, archive: Path, stream: BufferedIOBase) -> None:
        self._archive, self._stream = archive, stream
        self.seek, self.tell = stream.seek, stream.tell
        self.last_read = b""

    def read(self, size: int) -> bytes:
        if not 0 <= size <= MOST_HEADER_KIB << 10:
            raise FileError(self._archive, f"has a header over the limit of {MOST_HEADER_KIB} KiB")
        _check_unpacked(self._archive, self.tell() + size)
        self.last_read = self._stream.read(size)
        return self.last_read

    def content(self, info: tarfile.TarInfo) -> bytes:
        self.seek(info.offset_data)
        if len(data := self._stream.read(info.size)) < info.size:
            raise EOFError("it is cut short")
        return data


def _from_tar(path: Path, stream: _Metered, extension: str) -> Iterator[Source]:
    gate = _Gate(path, extension)
    with tarfile.TarFile(fileobj=stream) as archive:  # type: ignore[arg-type]
        for info in archive:
            is_plain = info.isdir() or (info.isfile() and not info.issparse())
            if (member := gate.admit(info.name, info.size, is_plain)) and info.isfile():
                yield Source(member, stream.content(info))
    # `tarfile` takes a broken header for the end, and stops short of the checksum.
    if stream.last_read != bytes(tarfile.BLOCKSIZE):
        raise EOFError("it is cut short, or a header is broken")
    for _ in iter(partial(stream.read, MOST_HEADER_KIB << 10), b""):
        pass
