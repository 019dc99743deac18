"""This module reads the files of a folder or an archive. It trusts nothing in an archive."""

import lzma
import os
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple, Self

from harness import files
from harness.errors import FileError
from harness.puzzle.cases import MOST_FILE_MIB
from harness.puzzle.suite import MOST_FOLDER_DEPTH, TOO_MANY_FOLDERS

MOST_MEMBERS = 20_000
MOST_UNPACKED_MIB = 1024
MOST_HEADER_KIB = 16
ARCHIVES = (".zip", ".kpp", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".zst", ".7z", ".rar")

_DAMAGE: tuple[type[Exception], ...] = (
    *(tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError),
    *(EOFError, OSError, ValueError, IndexError, NotImplementedError, RecursionError),
)
with suppress(ImportError):  # From Python 3.14, `tarfile` also reads Zstandard.
    _DAMAGE += (import_module("compression.zstd").ZstdError,)
_LINK = "is a link or a special file; only plain files are imported"


class Source(NamedTuple):
    path: Path
    """A member's path is its archive's, continued by the member's name."""
    data: bytes


def read_sources(path: Path, extension: str = "") -> Iterator[Source]:
    """Yield the files with this extension in a folder or an archive, or any other file as it is.

    Without an extension, yield all the files of an archive.
    """
    if path.is_dir():
        yield from _from_folder(path, extension)
        return
    if not path.exists():
        raise FileError(path, "no such file")
    if not path.is_file():
        raise FileError(path, "is not a regular file")
    try:
        if tar := _open_tar(path):
            with tar:
                yield from _from_tar(path, _Metered(path, tar.fileobj), extension)
        elif zipfile.is_zipfile(path):
            yield from _from_zip(path, extension)
        elif path.suffix.lower() in ARCHIVES:
            raise FileError(path, "is damaged, or is not a zip, tar, tar.gz, tar.bz2 or tar.xz")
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
    """Read a text file of the folder that is being imported."""
    return files.decode(path, files.read_bytes(inside(path, folder), MOST_FILE_MIB))


@contextmanager
def reported_as(temporary: Path, shown: Path) -> Iterator[None]:
    """Have an error about a file in a temporary folder name it as the user knows it."""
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


class _Screen:
    """The screen checks an archive's members by their headers, before any content is read."""

    def __init__(self, archive: Path, extension: str) -> None:
        self._archive, self._extension = archive, extension
        self._members = self._bytes = 0

    def admit(self, name: str, size: int, is_plain: bool) -> Path | None:
        """Return the member's path, or None if it is of no interest."""
        member = PureWindowsPath(name)  # It knows both kinds of slash, and drives.
        if member.anchor or ".." in member.parts:
            raise FileError(self._archive, f"the member '{name}' points outside the archive")
        path = self._archive.joinpath(*member.parts)
        self._members += 1
        self._bytes += size
        if not is_plain:
            raise FileError(path, f"{_LINK} from an archive, so unpack it first")
        if not 0 <= size <= MOST_FILE_MIB << 20:
            raise FileError(path, f"is larger than the limit of {MOST_FILE_MIB} MiB")
        if self._members > MOST_MEMBERS:
            raise FileError(self._archive, f"has more than the limit of {MOST_MEMBERS:,} members")
        _check_unpacked(self._archive, self._bytes)
        if not self._extension:
            return path
        if member.suffix.lower() != self._extension or any(map(files.is_clutter, member.parts)):
            return None
        return path


def _check_unpacked(archive: Path, size: int) -> None:
    if size > MOST_UNPACKED_MIB << 20:
        raise FileError(archive, f"unpacks to more than the limit of {MOST_UNPACKED_MIB:,} MiB")


def _from_zip(path: Path, extension: str) -> Iterator[Source]:
    screen, wanted = _Screen(path, extension), []
    with zipfile.ZipFile(path) as archive:
        for info in archive.infolist():
            is_plain = stat.S_IFMT(info.external_attr >> 16) in (0, stat.S_IFREG, stat.S_IFDIR)
            member = screen.admit(info.filename, info.file_size, is_plain)
            if member and not info.is_dir():
                wanted.append((member, info))
        for member, info in wanted:
            if info.flag_bits & 1:
                raise FileError(member, "is encrypted")
            # For other methods `zipfile` unpacks without bound, whatever size is declared.
            if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise FileError(member, "is compressed by a method other than deflate")
            with archive.open(info) as file:
                yield Source(member, file.read(info.file_size + 1))


class _FirstHeader(tarfile.TarInfo):
    """This reads one block and no more, where a real header may ask for gigabytes."""

    @classmethod
    def fromtarfile(cls, archive: Any) -> Self:
        return cls.frombuf(archive.fileobj.read(tarfile.BLOCKSIZE), "utf-8", "replace")


def _open_tar(path: Path) -> tarfile.TarFile | None:
    """Have `tarfile` tell whether this is a tar, and how it is compressed."""
    try:
        return tarfile.open(path, "r:*", tarinfo=_FirstHeader)
    except tarfile.ReadError:
        return None


class _Metered:
    """This is a tar's unpacked stream. It holds headers to a limit, which `tarfile` does not."""

    def __init__(self, archive: Path, stream: Any) -> None:
        self._archive = archive
        self._stream = stream
        self.seek = stream.seek
        self.tell = stream.tell
        self.last_read = b""

    def read(self, size: int) -> bytes:
        if not 0 <= size <= MOST_HEADER_KIB << 10:
            raise FileError(self._archive, f"has a header over the limit of {MOST_HEADER_KIB} KiB")
        _check_unpacked(self._archive, self.tell() + size)
        self.last_read = bytes(self._stream.read(size))
        return self.last_read

    def content(self, info: tarfile.TarInfo) -> bytes:
        self.seek(info.offset_data)
        data: bytes = self._stream.read(info.size)
        if len(data) < info.size:
            raise EOFError("it is cut short")
        return data


def _from_tar(path: Path, stream: _Metered, extension: str) -> Iterator[Source]:
    screen = _Screen(path, extension)
    stream.seek(0)
    with tarfile.TarFile(fileobj=stream) as archive:  # type: ignore[arg-type]
        for info in archive:
            is_plain = info.isdir() or (info.isfile() and not info.issparse())
            member = screen.admit(info.name, info.size, is_plain)
            if member and info.isfile():
                yield Source(member, stream.content(info))
    # `tarfile` takes a broken header for the end, and stops short of the checksum.
    if stream.last_read != bytes(tarfile.BLOCKSIZE):
        raise EOFError("it is cut short, or a header is broken")
    while stream.read(MOST_HEADER_KIB << 10):
        pass
