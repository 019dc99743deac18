"""Keeping plain entries out of git while their round is open, and letting them in afterwards."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from harness import files
from harness.git import GitError, exclude_file, is_tracked, prefix_of, would_add
from harness.notices import log
from harness.repository import SOLUTIONS

_MARK = b"# Plain entries stay out of git until `golf round close`.\n"
_RULES = _MARK + b"*\n!.gitignore\n!*.age\n"


def ignoring(root: Path, puzzles: Collection[str]) -> dict[Path, bytes | None]:
    """The `.gitignore` files that go with a new round, and so reach every golfer."""
    paths = (root / SOLUTIONS / name / ".gitignore" for name in puzzles)
    return {path: _appended(path, _RULES) for path in paths}


def no_longer_ignoring(root: Path, puzzles: Collection[str]) -> dict[Path, bytes | None]:
    """What undoes `ignoring`, and `exclude` for files in these puzzles' folders."""
    changes = {}
    for name in puzzles:
        path = root / SOLUTIONS / name / ".gitignore"
        if _RULES in (text := _text(path)):
            changes[path] = text.replace(_RULES, b"") or None
    with suppress(GitError):
        path, top = exclude_file(root), prefix_of(root) + SOLUTIONS
        folders = b"|".join(re.escape(_pattern(f"{top}/{name}")) for name in puzzles)
        text, found = re.subn(rb"%b(%b)/.*\n" % (re.escape(_MARK), folders), b"", _text(path))
        if found:
            changes[path] = text
    return changes


def exclude(file: Path) -> None:
    """Have the clone around a plain file ignore it, or say that it is too late for that."""
    with suppress(GitError):  # Outside a clone there is nothing to commit it to.
        if is_tracked(file):
            log.warning(
                f"git tracks the plain {file}, and whoever sees it can copy it. Take it out with "
                "`git rm --cached`, and push no commit that holds it."
            )
        elif would_add(file):
            path, line = exclude_file(file.parent), _pattern(prefix_of(file.parent) + file.name)
            path.parent.mkdir(exist_ok=True)
            files.replace(path, _appended(path, _MARK + line + b"\n"))


def _pattern(path: str) -> bytes:
    return re.sub(rb"[][*?\\ ]", rb"\\\g<0>", os.fsencode(f"/{path}")).replace(b"\n", b"?")


def _text(path: Path) -> bytes:
    return files.read_bytes(path, 1).replace(b"\r\n", b"\n") if path.exists() else b""


def _appended(path: Path, lines: bytes) -> bytes:
    text = _text(path)
    return text + b"\n" * (text[-1:] not in b"\n") + lines
