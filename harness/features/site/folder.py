"""This module puts the site into its folder, and leaves every other file there alone.

The folder holds a list of the site's files. Only a file on that list is replaced or removed, and
nothing is written through a symbolic link.
"""

import filecmp
import os
import shutil
from contextlib import suppress
from pathlib import Path

import msgspec

from harness import files
from harness.errors import FileError
from harness.writing import locked

DEFAULT_FOLDER = "site"
LIST_FILE = ".golf-site.json"

_MOST_LIST_MIB = 64


def check_folder(folder: Path) -> None:
    """Refuse a place that is neither new, nor empty, nor an earlier site."""
    if not os.path.lexists(folder):
        return
    if not folder.is_dir():
        raise FileError(folder, "is not a folder; name another with -o")
    if files.listing(folder) and not (folder / LIST_FILE).exists():
        raise FileError(folder, "holds files that are not a site's; name a new folder with -o")


def update_folder(folder: Path, built: Path) -> None:
    """Make the site's files in `folder` those that are in `built`."""
    names = {file.relative_to(built) for file in built.rglob("*") if file.is_file()}
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder):
        check_folder(folder)
        earlier = _listed(folder)
        for name in names:
            _check_way(folder, name, is_ours=name in earlier)
        # A build that is killed must leave no file of the site's off the list.
        _write_list(folder, earlier | names)
        # The pages come last, so that none refers to a file that is not there yet.
        for name in sorted(names, key=lambda name: name.suffix == ".html"):
            _copy(built / name, folder / name)
        for name in earlier - names:
            _remove(folder, name)
        _write_list(folder, names)


def _listed(folder: Path) -> set[Path]:
    file = folder / LIST_FILE
    if not file.exists():
        return set()
    try:
        names = msgspec.json.decode(files.read_bytes(file, _MOST_LIST_MIB), type=list[str])
    except msgspec.DecodeError as error:
        raise FileError(file, "is damaged; name a new folder with -o") from error
    # The list could have come with a clone, so it may name nothing outside the folder.
    return {name for name in map(Path, names) if _is_inside(folder, name)}


def _is_inside(folder: Path, name: Path) -> bool:
    if name.is_absolute() or ".." in name.parts:
        return False
    return not any((folder / parent).is_symlink() for parent in name.parents[:-1])


def _check_way(folder: Path, name: Path, is_ours: bool) -> None:
    cause = "is in the site's way, so nothing was written; move it away"
    for parent in name.parents[:-1]:
        if (folder / parent).is_symlink() or (folder / parent).is_file():
            raise FileError(folder / parent, cause)
    file = folder / name
    if file.is_dir() or (os.path.lexists(file) and not is_ours):
        raise FileError(file, cause)


def _write_list(folder: Path, names: set[Path]) -> None:
    files.replace(folder / LIST_FILE, msgspec.json.encode(sorted(map(Path.as_posix, names))))


def _copy(source: Path, target: Path) -> None:
    if target.is_file() and not target.is_symlink() and filecmp.cmp(source, target, shallow=False):
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    target.unlink(missing_ok=True)
    shutil.copyfile(source, target)


def _remove(folder: Path, name: Path) -> None:
    if (folder / name).is_file():
        (folder / name).unlink()
    with suppress(OSError):  # A folder that still holds something stays.
        for parent in name.parents[:-1]:
            (folder / parent).rmdir()
