"""Starting a puzzle from the small working one in `first_puzzle/`."""

import re
import shutil
from pathlib import Path
from string import Template

from harness import files
from harness.errors import FileError, GolfError, MachineError

_STARTER = Path(__file__).with_name("first_puzzle")
_MOST_CHARACTERS = 64
_SAFE_NAME = re.compile(rf"[A-Za-z0-9][A-Za-z0-9_-]{{0,{_MOST_CHARACTERS - 1}}}")
# Git cannot check out a folder with such a name on Windows.
_DEVICE_NAME = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)


def scaffold_puzzle(root: Path, name: str) -> list[Path]:
    """Write `cases/<name>/` whole or not at all, and return its files. Nothing is overwritten."""
    _check_name(name)
    folder = root / "cases" / name
    if folder.parent.is_dir() and (taken := files.find(folder.parent, name.lower())):
        raise FileError(taken, "already exists; choose another name")
    words = re.sub("[_-]+", " ", name).strip()
    fields = {"name": name, "title": words[0].upper() + words[1:]}
    texts = {
        folder / item.name: Template(Path(item).read_text("utf-8")).substitute(fields)
        for item in files.listing(_STARTER)
    }
    try:
        folder.mkdir(parents=True)
    except OSError as error:
        raise MachineError(f"{folder}: cannot be made: {error.strerror}") from error
    try:
        for path, text in texts.items():
            files.replace(path, text.encode())
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return list(texts)


def _check_name(name: str) -> None:
    if not _SAFE_NAME.fullmatch(name):
        raise GolfError(
            f"'{name}' cannot name a puzzle: use 1 to {_MOST_CHARACTERS} ASCII letters, digits, "
            "'-' and '_', and start with a letter or digit"
        )
    if _DEVICE_NAME.fullmatch(name):
        raise GolfError(f"'{name}' cannot name a puzzle: Windows keeps that name for a device")
