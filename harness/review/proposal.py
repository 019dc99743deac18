"""A pull request as data: the files that it changes, sorted by what they are."""

import os
from collections.abc import Iterator
from pathlib import Path

from harness import files
from harness.entry.entry import SYMLINK, Entry, most_file_bytes, too_large
from harness.errors import FileError
from harness.git import File, Tree, commit_of, merge_base, read_blobs, read_tree
from harness.puzzle.cases import MOST_FILE_MIB
from harness.puzzle.suite import MOST_FOLDER_DEPTH
from harness.repository import CASES, Repository
from harness.review.trees import by_puzzle, is_config, puzzle_of

MOST_CHANGED_MIB = 1024

_MOST_NAME_BYTES = 255
_MOST_PATH_BYTES = 800


class Proposal:
    """The head's changes since the merge base, laid over the base as it is now."""

    def __init__(self, checkout: Path, base: str, head: str) -> None:
        self.checkout = checkout
        self.base, self.head = commit_of(checkout, base), commit_of(checkout, head)
        self.before = read_tree(checkout, self.base)
        self.merge_base = merge_base(checkout, self.base, self.head)
        forked = read_tree(checkout, self.merge_base)
        offered = read_tree(checkout, self.head)
        self.changes: dict[str, File | None] = {
            path: offered.get(path)
            for path in sorted(forked.keys() | offered.keys())
            if offered.get(path) not in (forked.get(path), self.before.get(path))
        }
        self.after = {path: file for path, file in (self.before | self.changes).items() if file}
        sizes = (min(file.size, MOST_FILE_MIB << 20) for file in self.changes.values() if file)
        if sum(sizes) > MOST_CHANGED_MIB << 20:
            raise FileError(head, f"changes more than the limit of {MOST_CHANGED_MIB:,} MiB")
        self.puzzles_before, self.puzzles_after = by_puzzle(self.before), by_puzzle(self.after)
        touched = set(filter(None, map(puzzle_of, self.changes)))
        self.new_puzzles = touched - self.puzzles_before.keys()
        self.changed_puzzles = touched - self.new_puzzles
        self.changes_config = any(map(is_config, self.changes))

    def unusable_files(self) -> Iterator[tuple[str, FileError]]:
        """Puzzles whose new files cannot even be laid out, each with the cause."""
        taken = {name.casefold(): name for name in [*self.puzzles_after, *self.puzzles_before]}
        for path, file in self.changes.items():
            parts = os.fsencode(path).split(b"/")
            is_top = path.startswith(f"{CASES}/") and len(parts) == 2
            name = files.printable_name(path.split("/")[1]) if is_top else puzzle_of(path)
            if file is None or name is None:
                continue
            if not file.is_regular:
                kind = "symbolic link" if file.is_symlink else "submodule"
                cause = f"is a {kind}; a puzzle holds its own files"
            elif len(parts) > MOST_FOLDER_DEPTH + 3:
                cause = f"is nested deeper than the limit of {MOST_FOLDER_DEPTH} folders"
            elif max(map(len, parts)) > _MOST_NAME_BYTES or sum(map(len, parts)) > _MOST_PATH_BYTES:
                cause = "has a name that is too long"
            elif name in self.new_puzzles and (twin := taken[name.casefold()]) != name:
                cause = f"is in a folder that differs from {CASES}/{twin} only in letter case"
            else:
                continue
            yield name, FileError(files.printable_name(path), cause)


def read_entries(checkout: Path, tree: Tree, repository: Repository) -> list[Entry]:
    """The entries among these files, counted by the repository's rules."""
    named = [
        (entry, file, most_file_bytes(repository.rules(entry.puzzle)))
        for path, file in tree.items()
        if (entry := repository.name_entry(files.printable_name(path)))
    ]
    wanted = [file for _, file, most in named if file.is_regular and file.size <= most]
    largest = max((file.size for file in wanted), default=0)
    blobs = read_blobs(checkout, (file.blob for file in wanted), largest)
    entries = []
    for entry, file, most in named:
        if file.is_symlink:
            entries.append(entry.refused(SYMLINK))
        elif not file.is_regular:
            entries.append(entry.refused("it is a submodule; an entry is one file"))
        elif file.size > most:
            entries.append(entry.refused(too_large(repository.rules(entry.puzzle))))
        elif file.blob in blobs:
            entries.append(repository.entry_from(entry, blobs[file.blob]))
        else:
            raise FileError(entry.path, "is missing from this clone; run `git fetch --refetch`")
    return entries
