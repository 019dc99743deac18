"""This module keeps plain entries out of git while their round is open."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from harness import files, writing
from harness.entry.seal import SUFFIX
from harness.git import GitError, exclude_file, git, is_tracked, prefix_of, would_add
from harness.notices import log
from harness.puzzle.puzzle import CHECKER_FILE, REFERENCE_FILE
from harness.repository import CASES, SOLUTIONS, Repository

_MARK = b"# Plain entries stay out of git until `golf round close`.\n"
_RULES = _MARK + b"*\n!.gitignore\n!*.age\n"
_SCRIPTS = (REFERENCE_FILE, CHECKER_FILE)


def ignore_folders(root: Path, puzzles: Collection[str], changes: writing.Transaction) -> None:
    """Put a `.gitignore` in each puzzle's folder of entries. It reaches every golfer's clone."""
    for name in puzzles:
        path = Path(SOLUTIONS, name, ".gitignore")
        changes.write(path, _appended(root / path, _RULES))


def stop_ignoring_folders(
    root: Path, puzzles: Collection[str], changes: writing.Transaction
) -> None:
    """Undo `ignore_folders`, and keep any other line of those files."""
    for name in puzzles:
        path = Path(SOLUTIONS, name, ".gitignore")
        text = _read(root / path)
        if text == _RULES:
            changes.remove(path)
        elif _RULES in text:
            changes.write(path, text.replace(_RULES, b""))


def keep_out_of_git(repository: Repository, puzzle: str, file: Path) -> None:
    """Have git ignore a plain source for a puzzle, if that puzzle is in an open round.

    Call it once the file exists. It does nothing for a seal, for a puzzle's reference,
    or outside a clone.
    """
    if repository.open_round(puzzle) is None or file.name.lower().endswith(SUFFIX):
        return
    file = file.resolve()
    is_among_cases = file.is_relative_to((repository.root / CASES).resolve())
    if not file.is_file() or (is_among_cases and file.name.lower() in _SCRIPTS):
        return
    with suppress(GitError):  # Outside a clone there is nothing to commit it to.
        if is_tracked(file) and not _unstage(file):
            log.warning(
                f"git tracks the plain {file.name}, and whoever sees it can copy it. Take it out "
                "with `git rm --cached`, and push no commit that holds it."
            )
        elif would_add(file):
            _exclude(file)


def stop_excluding(root: Path, puzzles: Collection[str]) -> None:
    """Undo `keep_out_of_git` for the files in these puzzles' folders of entries."""
    with suppress(GitError):
        path = exclude_file(root)
        top = prefix_of(root) + SOLUTIONS
        folders = b"|".join(re.escape(_pattern(f"{top}/{name}")) for name in puzzles)
        text, found = re.subn(rb"%b(%b)/.*\n" % (re.escape(_MARK), folders), b"", _read(path))
        if found:
            files.replace(path, text)


def _unstage(file: Path) -> bool:
    """Take back `git add` for a file that is in no commit yet, and tell whether that was done."""
    status = git(file.parent, "status", "--porcelain", "--", file.name)
    if b"A" not in status[:2]:
        return False
    try:
        git(file.parent, "rm", "--quiet", "--cached", "--", file.name)
    except GitError:  # Only the index holds the version that was added.
        return False
    log.warning(f"{file.name} is no longer staged: a commit would have published it.")
    return True


def _exclude(file: Path) -> None:
    """Add a file to the list of what its clone alone ignores."""
    path = exclude_file(file.parent)
    lines = _MARK + _pattern(prefix_of(file.parent) + file.name) + b"\n"
    path.parent.mkdir(exist_ok=True)
    with writing.locked(path.parent):
        if lines not in _read(path):
            files.replace(path, _appended(path, lines))
    if would_add(file):
        log.warning(
            f"A .gitignore tells git to take {file.name}, which anyone could then copy. "
            f"Move it into {SOLUTIONS}/ until its round closes."
        )
    else:
        log.warning(f"git now ignores {file.name}, since its puzzle is in an open round.")


def _pattern(path: str) -> bytes:
    """Return the ignore pattern that matches this path from the top of a clone."""
    escaped = re.sub(rb"[][*?\\ ]", rb"\\\g<0>", os.fsencode(f"/{path}"))
    return escaped.replace(b"\n", b"?")


def _read(path: Path) -> bytes:
    if not path.exists():
        return b""
    return files.read_bytes(path, 1).replace(b"\r\n", b"\n")


def _appended(path: Path, lines: bytes) -> bytes:
    text = _read(path)
    if text and not text.endswith(b"\n"):
        text += b"\n"
    return text + lines
