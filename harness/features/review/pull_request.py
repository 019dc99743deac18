"""A pull request, read from git with no checkout: what it changes, and both sides as folders."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from harness import files
from harness.entry.entry import SYMLINK, Entry, most_file_bytes, too_large
from harness.entry.round import ROUNDS, Round
from harness.errors import FileError, GolfError
from harness.git import File, GitError, Tree, commit_of, merge_base, read_blobs, read_tree, top_of
from harness.pages import FOLDER, SCOREBOARD
from harness.puzzle.cases import MOST_FILE_MIB
from harness.puzzle.config import CONFIG_FILE, load_config
from harness.puzzle.puzzle import load_puzzle
from harness.puzzle.suite import MOST_FOLDER_DEPTH, TOO_MANY_FOLDERS
from harness.repository import CASES, SOLUTIONS, Repository, find_root
from harness.run.scratch import remove_tree

MOST_CHANGED_MIB = 1024

_MOST_NAME_BYTES = 255
_MOST_PATH_BYTES = 800
_NOWHERE = f"{os.devnull}/nowhere"


def find_checkout() -> Path:
    """The golf repository around the current folder, whatever state its files are in."""
    root = find_root(Path())
    try:
        top = top_of(root or Path())
    except GitError as error:
        raise GolfError(f"{Path.cwd()}: this needs a git repository ({error})") from error
    return root or top


class PullRequest:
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
        self.puzzles_before, self.puzzles_after = _by_puzzle(self.before), _by_puzzle(self.after)
        touched = set(filter(None, map(puzzle_of, self.changes)))
        self.new_puzzles = touched - self.puzzles_before.keys()
        self.changed_puzzles = touched - self.new_puzzles
        self.changes_config = any(map(is_config, self.changes))
        self.changes_rounds = any(map(is_round, self.changes))
        self.needs_judging = any(map(is_reviewed, self.changes))

    @property
    def puzzles_to_rejudge(self) -> set[str]:
        return set(self.puzzles_before if self.changes_config else self.changed_puzzles)

    def entries(self, tree: Tree, repository: Repository) -> list[Entry]:
        """The entries among these files, counted by the repository's rules."""
        named = [
            (entry, file, most_file_bytes(repository.rules(entry.puzzle)))
            for path, file in tree.items()
            if (entry := repository.name_entry(files.printable_name(path)))
        ]
        wanted = [file for _, file, most in named if file.is_regular and file.size <= most]
        largest = max((file.size for file in wanted), default=0)
        blobs = read_blobs(self.checkout, (file.blob for file in wanted), largest)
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
                cause = "is missing from this clone; run `git fetch --refetch`"
                raise FileError(entry.path, cause)
        return entries

    def unusable_files(self) -> Iterator[tuple[str, FileError]]:
        """New files that cannot even be laid out, each with its puzzle."""
        taken = {name.casefold(): name for name in [*self.puzzles_after, *self.puzzles_before]}
        for path, file in self.changes.items():
            parts = os.fsencode(path).split(b"/")
            is_top = path.startswith(f"{CASES}/") and len(parts) == 2
            name = files.printable_name(path.split("/")[1]) if is_top else puzzle_of(path)
            name = CONFIG_FILE if is_round(path) else name
            if file is None or name is None:
                continue
            if not file.is_regular:
                cause = f"is a {'symbolic link' if file.is_symlink else 'submodule'}, not a file"
            elif len(parts) > MOST_FOLDER_DEPTH + 3:
                cause = TOO_MANY_FOLDERS
            elif max(map(len, parts)) > _MOST_NAME_BYTES or sum(map(len, parts)) > _MOST_PATH_BYTES:
                cause = "has a name that is too long"
            elif name in self.new_puzzles and (twin := taken[name.casefold()]) != name:
                cause = f"is in a folder that differs from {CASES}/{twin} only in letter case"
            else:
                continue
            yield name, FileError(files.printable_name(path), cause)


class Sides:
    """The rules, rounds and puzzles before and after the merge, as repositories in `scratch`.

    Neither reads GOLF_ROUND_KEYS, since a review is public. Only a key that the pull request
    itself publishes opens seals.
    """

    def __init__(self, pull: PullRequest, scratch: Path) -> None:
        self._pull, self._scratch = pull, scratch
        self.faults: dict[str, FileError] = dict(pull.unusable_files())
        """What the head brings that is broken, by puzzle; for config and rounds, as `golf.toml`."""
        self.merged: Repository | None = None
        """None if it would be broken. Never judge on it: nobody has approved its languages."""
        if pull.needs_judging and CONFIG_FILE not in self.faults:
            with self.blaming(CONFIG_FILE):
                self.merged = self._merged()
        keys = [each.secret_key or "" for each in self.merged.rounds] if self.merged else []
        self.base = Repository(self._base(), keys=" ".join(keys))
        """A new puzzle is in here too, with its own files."""
        self.merged_config = self.merged.config if self.merged else self.base.config
        if self.merged:
            # The head's own languages stay as names, for its pars; no extension leads to them.
            languages = self.merged_config.languages
            names = {name: replace(each, extension="/") for name, each in languages.items()}
            known = names | self.base.config.languages
            self.merged.config = replace(self.merged_config, languages=known)

    @contextmanager
    def blaming(self, name: str) -> Iterator[None]:
        """Keep a broken file as a fault of the head, so that the rest is still reviewed."""
        try:
            yield
        except FileError as error:
            self.faults[name] = as_committed(error, self._scratch)

    def changed_rounds(self) -> dict[str, tuple[Round | None, Round | None]]:
        old = {each.name: each for each in self.base.rounds}
        new = {each.name: each for each in self.merged.rounds} if self.merged else old
        pairs = {name: (old.get(name), new.get(name)) for name in sorted(old | new)}
        return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}

    def _merged(self) -> Repository:
        pull = self._pull
        root = self._start("merged", pull.after)
        for name in sorted(pull.puzzles_after.keys() - self.faults.keys()):
            tree = pull.puzzles_after[name]
            with self.blaming(name):
                _folder(root, tree).mkdir(exist_ok=True)
                export(pull.checkout, tree if name in pull.puzzles_to_rejudge else {}, root)
        repository = Repository(root, keys="")
        repository.rounds  # noqa: B018 (a broken one raises)
        return repository

    def _base(self) -> Path:
        pull = self._pull
        root = self._start("base", pull.before)
        config = load_config(root)
        puzzles = {name: pull.puzzles_after[name] for name in pull.new_puzzles - self.faults.keys()}
        for name, tree in sorted((puzzles | pull.puzzles_before).items()):
            folder = _folder(root, tree)
            folder.mkdir(exist_ok=True)
            try:
                export(pull.checkout, tree if pull.needs_judging else {}, root)
                load_puzzle(folder, config)
            except FileError as error:
                if name in pull.new_puzzles:
                    self.faults[name] = as_committed(error, self._scratch)
                elif name not in pull.changed_puzzles:
                    raise
                remove_tree(folder)
                folder.mkdir()
        try:
            Repository(root, keys="").rounds  # noqa: B018
        except FileError:
            if pull.needs_judging and not pull.changes_rounds:
                raise
            remove_tree(root / ROUNDS)  # So that the pull request that mends it can pass.
        return root

    def _start(self, side: str, tree: Tree) -> Path:
        root = self._scratch / side
        (root / CASES).mkdir(parents=True)
        settings = {path: file for path, file in tree.items() if is_config(path) or is_round(path)}
        export(self._pull.checkout, settings, root)
        return root


def as_committed(error: FileError, scratch: Path) -> FileError:
    """An error about an exported file, with the names that files have in the repository."""
    path, cause = str(error.path), error.cause
    for side in ("base", "merged"):
        path, cause = (text.replace(f"{scratch / side}/", "") for text in (path, cause))
    return FileError(path, cause)


def puzzle_of(path: str) -> str | None:
    """The puzzle whose folder holds this path."""
    top, *parts = path.split("/")
    if top == CASES and len(parts) > 1 and not files.is_clutter(parts[0]):
        return files.printable_name(parts[0])
    return None


def is_config(path: str) -> bool:
    return path.lower() == CONFIG_FILE


def is_round(path: str) -> bool:
    return path.lower().partition("/")[0] == ROUNDS


def is_generated(path: str) -> bool:
    """Whether the main branch writes this file, as part of the board."""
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


def _folder(root: Path, puzzle: Tree) -> Path:
    return root / CASES / next(iter(puzzle)).split("/")[1]


def export(checkout: Path, tree: Tree, folder: Path) -> None:
    """Write files under a folder, as plain data that never replaces or leads to another file."""
    # A crafted tree can hold `..` and `.git`. Both count as clutter, which no puzzle reads.
    wanted = {
        path: file for path, file in tree.items() if not any(map(files.is_clutter, path.split("/")))
    }
    regular = (file.blob for file in wanted.values() if file.is_regular)
    blobs = read_blobs(checkout, regular, MOST_FILE_MIB << 20)
    for path, file in wanted.items():
        place = folder / path
        try:
            place.parent.mkdir(parents=True, exist_ok=True)
            # What is not read keeps its kind and its size, and so gets the usual error.
            if not file.is_regular:
                place.symlink_to(_NOWHERE)
                continue
            with place.open("xb") as written:
                written.write(blobs.get(file.blob, b""))
                written.truncate(file.size)
        except (FileExistsError, NotADirectoryError) as error:
            raise FileError(path, "clashes with the name of another file") from error
