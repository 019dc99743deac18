"""`golf upgrade` brings the files that `init` owns, and the pin, up to this harness."""

import os
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from harness import files, writing
from harness.errors import FileError, GolfError
from harness.features.create.init import LOCAL_PIN, origin_for
from harness.features.create.origin import PIN, is_local
from harness.features.create.scaffold import REQUIREMENTS, Choices, is_harness, scaffold
from harness.features.create.workflows import retired_workflows
from harness.git import GitError, git
from harness.notices import log
from harness.puzzle.config import CONFIG_FILE

# `init` only starts these files. They are the organiser's.
_LEFT_ALONE = (CONFIG_FILE, "README.md")
# An organiser's own line in one of these may keep a secret out of git, so lines are only added.
_LISTS = (".gitignore", ".gitattributes")


class Upgraded(Struct, frozen=True):
    written: list[Path]
    removed: list[Path]
    origin: str


def upgrade(root: Path, harness: str | None = None) -> Upgraded:
    """Rewrite what differs from a new repository's. Git holds all that is replaced."""
    if is_harness(root):
        raise GolfError("this repository holds the harness itself; `git pull` upgrades it")
    origin = origin_for(harness)
    with writing.transaction(root) as changes:
        wanted = {
            path: _upgraded(root / path, text)
            for path, text in scaffold(root, origin, Choices()).items()
            if str(path) not in _LEFT_ALONE
        }
        written = [path for path, text in wanted.items() if text != _text(root / path)]
        removed = retired_workflows(root)
        if written or removed:
            _refuse_uncommitted(root, [*wanted, *removed])
        for path in written:
            changes.write(path, wanted[path].encode())
        for path in removed:
            changes.remove(path)
    _show_in_diff(root, written)
    if is_local(origin):
        log.warning(LOCAL_PIN)
    return Upgraded(written, removed, origin)


def _upgraded(file: Path, new: str) -> str:
    """Return what a file is to hold, given the text that a new repository gets."""
    old = _text(file)
    if not old:
        return new
    if file.name in _LISTS:
        return _with_missing_lines(old, new)
    if file.name == REQUIREMENTS:
        [pin] = PIN.findall(new)
        if PIN.search(old):
            return PIN.sub(lambda _: pin, old)
        raise FileError(file, "names no golf-harness to move; delete it, commit, and upgrade again")
    return new


def _with_missing_lines(old: str, new: str) -> str:
    """Put the missing lines first: later lines overrule them, so the organiser's still decide."""
    present = {line.strip() for line in old.splitlines()}
    rules = [line for line in new.splitlines() if line and not line.startswith("#")]
    missing = [f"{line}\n" for line in rules if line not in present]
    return "".join(missing) + old


def _text(file: Path) -> str:
    if not os.path.lexists(file):
        return ""
    return files.decode(file, files.read_bytes(file, 1))


def _refuse_uncommitted(root: Path, paths: list[Path]) -> None:
    for path in paths:
        try:
            status = git(
                root, "status", "--porcelain", "--untracked-files=all", "--ignored", "--", str(path)
            )
        except GitError as error:
            raise GolfError(
                f"nothing was changed, since only git could show and undo an upgrade ({error}); "
                "run `git init`, and commit everything first"
            ) from error
        if status:
            cause = "has uncommitted changes, which an upgrade could lose; commit them first"
            raise FileError(root / path, cause)
        _refuse_unwatched(root, path)


def _refuse_unwatched(root: Path, path: Path) -> None:
    """Refuse a file whose changes git was told to overlook, as neither status nor diff has them."""
    tag = git(root, "ls-files", "-v", "--", str(path))[:1]
    if tag not in (b"", b"H"):
        raise FileError(
            root / path,
            "may have uncommitted changes that git was told to overlook; undo that with "
            "`git update-index --no-assume-unchanged`, or `--no-skip-worktree`",
        )


def _show_in_diff(root: Path, written: list[Path]) -> None:
    """Tell git of the new files. Otherwise `git diff` and `git commit -a` would leave them out."""
    for path in written:
        with suppress(GitError):  # The organiser has git ignore it.
            git(root, "add", "--intent-to-add", "--", str(path))
