"""This module lays out both sides of a pull request as folders, which the judge can read."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from harness import files
from harness.entry.round import ROUNDS, Round
from harness.errors import FileError
from harness.features.review.pull_request import PullRequest, is_config, is_round
from harness.git import Tree, read_blobs
from harness.pages import SEALED_SCORES
from harness.puzzle.cases import MOST_FILE_MIB
from harness.puzzle.config import CONFIG_FILE, Config, load_config
from harness.puzzle.puzzle import load_puzzle
from harness.repository import CASES, Repository
from harness.run.scratch import remove_tree

_NOWHERE = f"{os.devnull}/nowhere"


class Sides:
    """These are the rules, rounds and puzzles before and after the merge, as two repositories.

    Neither reads GOLF_ROUND_KEYS, since a review is public. Seals are opened only by the `keys`
    that are given, and by a key that the pull request itself publishes.
    """

    def __init__(self, pull: PullRequest, scratch: Path, keys: str = "") -> None:
        self._pull, self._scratch = pull, scratch
        self.faults: dict[str, FileError] = dict(pull.unusable_files())
        """The head brings these faults, by puzzle. One in a round counts as `golf.toml`'s."""
        self.merged: Repository | None = None
        """It is None if it would be broken. Nobody has approved its languages, so never run it."""
        if pull.needs_judging and CONFIG_FILE not in self.faults:
            with self.blaming(CONFIG_FILE):
                self.merged = self._lay_out_merged()
        self.base = Repository(self._lay_out_base(), keys=" ".join([keys, *self._published_keys()]))
        """A new puzzle is in here too, with its own files."""
        self.merged_config = self.base.config
        if self.merged:
            self.merged_config = self.merged.config
            self.merged.config = _with_languages_of(self.base.config, self.merged_config)

    @contextmanager
    def blaming(self, name: str) -> Iterator[None]:
        """Keep a broken file as a fault of the head, so that the rest is still reviewed."""
        try:
            yield
        except FileError as error:
            self.faults[name] = as_committed(error, self._scratch)

    def changed_rounds(self) -> dict[str, tuple[Round | None, Round | None]]:
        """Return each round that changes, as it is before and after."""
        if self.merged is None:
            return {}
        old = {each.name: each for each in self.base.rounds}
        new = {each.name: each for each in self.merged.rounds}
        return {
            name: (old.get(name), new.get(name))
            for name in sorted(old | new)
            if old.get(name) != new.get(name)
        }

    def _published_keys(self) -> list[str]:
        if self.merged is None:
            return []
        return [each.secret_key for each in self.merged.rounds if each.secret_key]

    def _lay_out_merged(self) -> Repository:
        pull = self._pull
        root = self._start("merged", pull.after)
        for name in sorted(pull.puzzles_after.keys() - self.faults.keys()):
            tree = pull.puzzles_after[name]
            with self.blaming(name):
                _folder(root, tree).mkdir(exist_ok=True)
                if name in pull.puzzles_to_rejudge:
                    export(pull.checkout, tree, root)
        repository = Repository(root, keys="")
        repository.rounds  # noqa: B018 (Reading a broken round raises.)
        return repository

    def _lay_out_base(self) -> Path:
        pull = self._pull
        root = self._start("base", pull.before)
        config = load_config(root)
        new = {name: pull.puzzles_after[name] for name in pull.new_puzzles - self.faults.keys()}
        for name, tree in sorted((new | pull.puzzles_before).items()):
            self._lay_out_puzzle(root, config, name, tree)
        try:
            Repository(root, keys="").rounds  # noqa: B018 (Reading a broken round raises.)
        except FileError:
            if pull.needs_judging and not pull.changes_rounds:
                raise
            # Without its broken round, the base lets the pull request that mends it pass.
            remove_tree(root / ROUNDS)
        return root

    def _lay_out_puzzle(self, root: Path, config: Config, name: str, tree: Tree) -> None:
        """Write one of the base's puzzles. If the head brings or mends a fault, leave it empty."""
        pull = self._pull
        folder = _folder(root, tree)
        folder.mkdir(exist_ok=True)
        try:
            if pull.needs_judging:
                export(pull.checkout, tree, root)
            load_puzzle(folder, config)
        except FileError as error:
            if name in pull.new_puzzles:
                self.faults[name] = as_committed(error, self._scratch)
            elif name not in pull.changed_puzzles:
                raise
            remove_tree(folder)
            folder.mkdir()

    def _start(self, side: str, tree: Tree) -> Path:
        root = self._scratch / side
        (root / CASES).mkdir(parents=True)
        settings = {
            path: file
            for path, file in tree.items()
            if is_config(path) or is_round(path) or path == SEALED_SCORES
        }
        export(self._pull.checkout, settings, root)
        return root


def _with_languages_of(base: Config, merged: Config) -> Config:
    """Keep the head's own languages as names, for its pars, but let no extension lead to them."""
    names = {name: replace(each, extension="/") for name, each in merged.languages.items()}
    return replace(merged, languages=names | base.languages)


def as_committed(error: FileError, scratch: Path) -> FileError:
    """Return an error about an exported file, with the names that files have in the repository."""
    path, cause = str(error.path), error.cause
    for side in ("base", "merged"):
        prefix = f"{scratch / side}/"
        path, cause = path.replace(prefix, ""), cause.replace(prefix, "")
    return FileError(path, cause)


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
