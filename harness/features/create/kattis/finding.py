"""This module finds the packages in folders and archives."""

import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import files
from harness.errors import FileError
from harness.features.create.draft import Draft, LeftOut, Names
from harness.features.create.kattis.metadata import METADATA, UnplayableError
from harness.features.create.kattis.package import read_package
from harness.features.create.sources import ARCHIVES, read_sources, reported_as


def read_packages(*paths: Path) -> Iterator[Draft | LeftOut]:
    """Yield a puzzle for each package: a folder, an archive of one, or a folder of either."""
    names = Names()
    for path in paths:
        if not path.exists():
            raise FileError(path, "no such folder")
        if path.name == METADATA:
            path = path.parent
        found = _packages(path, names)
        first = next(found, None)
        if first is None:
            raise FileError(path, f"holds no problem package: a package has a {METADATA}")
        yield first
        yield from found


def _packages(path: Path, names: Names) -> Iterator[Draft | LeftOut]:
    if not path.is_dir():
        yield from _from_archive(path, names)
    elif files.find(path, METADATA):
        yield _from_package(path, names)
    else:
        for item in map(Path, files.listing(path)):
            if item.is_dir() and files.find(item, METADATA):
                yield _from_package(item, names)
            elif (item / "data").is_dir():
                yield LeftOut(item.name, f"it has no {METADATA}")
            elif item.is_file() and item.suffix.lower() in (".kpp", ".zip"):
                yield from _from_archive(item, names)


def _from_archive(path: Path, names: Names) -> Iterator[Draft | LeftOut]:
    if path.suffix.lower() not in ARCHIVES:
        return
    with TemporaryDirectory() as temporary:
        # This names the puzzle, if the archive has no top folder of its own.
        folder = Path(temporary, path.stem.removesuffix(".tar").strip("."))
        folder.mkdir(exist_ok=True)
        for member, data in read_sources(path):
            if member.suffix.lower() not in ARCHIVES:
                file = folder / member.relative_to(path)
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(data)
        with reported_as(folder, path):
            yield from _packages(folder, names)


def _from_package(folder: Path, names: Names) -> Draft | LeftOut:
    name = names.claim(Path(os.path.abspath(folder)).name, folder)
    try:
        return read_package(folder, name)
    except UnplayableError as reason:
        return LeftOut(name, str(reason))
