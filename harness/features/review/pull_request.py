"""This module reads from git what a pull request changes."""

import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from harness import files
from harness.entry.entry import SYMLINK, Entry, most_file_bytes, too_large
from harness.entry.round import ROUNDS
from harness.errors import FileError, GolfError
from harness.git import File, GitError, Tree, commit_of, merge_base, read_blobs, read_tree, top_of
from harness.pages import FOLDER, SCOREBOARD
from harness.puzzle.cases import MOST_FILE_MIB
from harness.puzzle.config import CONFIG_FILE
from harness.puzzle.suite import MOST_FOLDER_DEPTH, TOO_MANY_FOLDERS
from harness.repository import CASES, SOLUTIONS, Repository, find_root

MOST_CHANGED_MIB = 1024

_MOST_NAME_BYTES = 255
_MOST_PATH_BYTES = 800


def find_checkout() -> Path:
    """Find the golf repository around the current folder, whatever state its files are in."""
    root = find_root(Path())
    try:
        top = top_of(root or Path())
    except GitError as error:
        raise GolfError(f"{Path.cwd()}: this needs a git repository ({error})") from error
    return root or top


def tree_at(checkout: Path, commit_id: str) -> Tree:
    """Return a commit's files. The gate asks for the same few commits again and again."""
    return dict(_remembered_tree(checkout.resolve(), commit_id))


_remembered_tree = lru_cache(maxsize=4)(read_tree)


class PullRequest:
    """This holds the head's changes since the merge base, laid over the base as it is now."""

    def __init__(self, checkout: Path, base: str, head: str) -> None:
        self.checkout = checkout
        self.base, self.head = commit_of(checkout, base), commit_of(checkout, head)
        self.before = tree_at(checkout, self.base)
        self.merge_base = merge_base(checkout, self.base, self.head)
        forked = tree_at(checkout, self.merge_base)
        offered = tree_at(checkout, self.head)
        self.changes: dict[str, File | None] = {
            path: offered.get(path)
            for path in sorted(forked.keys() | offered.keys())
            if offered.get(path) not in (forked.get(path), self.before.get(path))
        }
        """A deleted file is None."""
        self.after = {path: file for path, file in (self.before | self.changes).items() if file}
        sizes = (min(file.size, MOST_FILE_MIB << 20) for file in self.changes.values() if file)
        if sum(sizes) > MOST_CHANGED_MIB << 20:
            raise FileError(head, f"changes more than the limit of {MOST_CHANGED_MIB:,} MiB")
        self.puzzles_before, self.puzzles_after = _by_puzzle(self.before), _by_puzzle(self.after)
        touched = set(filter(None, map(puzzle_of, self.changes)))
        self.new_puzzles = touched - self.puzzles_before.keys()
        self.changed_puzzles = touched - self.new_puzzles
        self.changes_config = any(map(is_config, self.changes))
        self.changes_rounds = any(map(is_round, self.changes))
        self.needs_judging = any(map(is_reviewed, self.changes))

    @property
    def puzzles_to_rejudge(self) -> set[str]:
        if self.changes_config:
            return set(self.puzzles_before)
        return set(self.changed_puzzles)

    def entries(self, tree: Tree, repository: Repository) -> list[Entry]:
        """Read the entries among these files, and count them by the repository's rules."""
        entries, readable = [], []
        for path, file in tree.items():
            entry = repository.name_entry(files.printable_name(path))
            if entry is None:
                continue
            rules = repository.rules(entry.puzzle)
            if file.is_symlink:
                entries.append(entry.refused(SYMLINK))
            elif not file.is_regular:
                entries.append(entry.refused("it is a submodule; an entry is one file"))
            elif file.size > most_file_bytes(rules):
                entries.append(entry.refused(too_large(rules)))
            else:
                readable.append((entry, file))
        largest = max((file.size for _, file in readable), default=0)
        blobs = read_blobs(self.checkout, (file.blob for _, file in readable), largest)
        for entry, file in readable:
            if file.blob not in blobs:
                raise FileError(entry.path, "is missing from this clone; run `git fetch --refetch`")
            entries.append(repository.entry_from(entry, blobs[file.blob]))
        return sorted(entries, key=lambda entry: entry.path)

    def unusable_files(self) -> Iterator[tuple[str, FileError]]:
        """Yield the new files that cannot even be laid out, each with what it would break."""
        taken = {name.casefold(): name for name in [*self.puzzles_after, *self.puzzles_before]}
        for path, file in self.changes.items():
            name = _broken_by(path)
            if file is None or name is None:
                continue
            cause = _why_unusable(path, file)
            if cause is None and name in self.new_puzzles and taken[name.casefold()] != name:
                twin = f"{CASES}/{taken[name.casefold()]}"
                cause = f"is in a folder that differs from {twin} only in letter case"
            if cause:
                yield name, FileError(files.printable_name(path), cause)


def _broken_by(path: str) -> str | None:
    """Name the puzzle, or the config, that an unusable file at this path would break."""
    if is_round(path):
        return CONFIG_FILE
    folder, _, name = path.rpartition("/")
    if folder == CASES:
        return files.printable_name(name)
    return puzzle_of(path)


def _why_unusable(path: str, file: File) -> str | None:
    lengths = [len(part) for part in os.fsencode(path).split(b"/")]
    if file.is_symlink:
        return "is a symbolic link, not a file"
    if not file.is_regular:
        return "is a submodule, not a file"
    if len(lengths) > MOST_FOLDER_DEPTH + 3:
        return TOO_MANY_FOLDERS
    if max(lengths) > _MOST_NAME_BYTES or sum(lengths) > _MOST_PATH_BYTES:
        return "has a name that is too long"
    return None


def puzzle_of(path: str) -> str | None:
    """Name the puzzle whose folder holds this path."""
    top, *parts = path.split("/")
    if top == CASES and len(parts) > 1 and not files.is_clutter(parts[0]):
        return files.printable_name(parts[0])
    return None


def is_config(path: str) -> bool:
    return path.lower() == CONFIG_FILE


def is_round(path: str) -> bool:
    return path.lower().partition("/")[0] == ROUNDS


def is_generated(path: str) -> bool:
    """Tell whether the main branch writes this file, as part of the board."""
    return path == SCOREBOARD or path.startswith(f"{FOLDER}/")


def is_reviewed(path: str) -> bool:
    is_rule = puzzle_of(path) is not None or is_config(path) or is_round(path)
    return is_rule or path.startswith(f"{SOLUTIONS}/")


def _by_puzzle(tree: Tree) -> dict[str, Tree]:
    grouped: dict[str, Tree] = {}
    for path, file in tree.items():
        if name := puzzle_of(path):
            grouped.setdefault(name, {})[path] = file
    return grouped
