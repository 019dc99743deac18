"""A repository: any folder with a `cases/` in it."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from harness import files
from harness.entry.entry import Entry, name_entry, with_content, with_file
from harness.entry.round import Round, load_rounds
from harness.entry.seal import KEYS_VARIABLE, keys_in
from harness.errors import FileError, GolfError, did_you_mean
from harness.puzzle.config import load_config
from harness.puzzle.puzzle import Puzzle, load_puzzle
from harness.puzzle.rules import Rules
from harness.puzzle.suite import Suite

CASES = "cases"
SOLUTIONS = "solutions"

_MOST_SEAL_NAME_BYTES = 200


class Repository:
    def __init__(self, root: str | os.PathLike[str], keys: str | None = None) -> None:
        """`keys` holds the secret keys of open rounds; by default, GOLF_ROUND_KEYS does."""
        root = Path(root)
        if not (root / CASES).is_dir():
            raise FileError(root, "has no cases/ folder; `golf init` starts a repository")
        self.root = root
        self.config = load_config(root)
        self._puzzles: dict[str, Puzzle] = {}
        self._keys = keys_in(os.environ.get(KEYS_VARIABLE, "") if keys is None else keys)

    @cached_property
    def _folders(self) -> dict[str, Path]:
        return {
            files.printable_name(item.name): Path(item.path)
            for item in files.listing(self.root / CASES)
            if item.is_dir()
        }

    @property
    def puzzle_names(self) -> list[str]:
        return list(self._folders)

    def has_puzzle(self, name: str) -> bool:
        return name in self._folders

    def puzzle(self, name: str) -> Puzzle:
        if name not in self._puzzles:
            if not self.has_puzzle(name):
                raise GolfError(self._no_such_puzzle(name))
            self._puzzles[name] = load_puzzle(self._folders[name], self.config)
        return self._puzzles[name]

    def puzzles(self, names: Iterable[str] = ()) -> list[Puzzle]:
        """The named puzzles, or all of them, in the order of their names."""
        return [self.puzzle(name) for name in sorted(set(names) or self._folders)]

    def suite(self, name: str) -> Suite:
        """A puzzle's files as they are now."""
        return Suite(self.puzzle(name))

    def rules(self, puzzle: str) -> Rules:
        """A puzzle's rules; the repository's defaults for an unknown one."""
        return self.puzzle(puzzle).rules if self.has_puzzle(puzzle) else self.config.defaults

    @cached_property
    def rounds(self) -> list[Round]:
        return load_rounds(self.root, self._folders)

    @cached_property
    def _rounds_by_puzzle(self) -> dict[str, Round]:
        """An open round comes before a closed one."""
        ordered = sorted(self.rounds, key=lambda each: each.is_open)
        return {puzzle: each for each in ordered for puzzle in each.puzzles}

    def open_round(self, puzzle: str) -> Round | None:
        found = self._rounds_by_puzzle.get(puzzle)
        return found if found and found.is_open else None

    def key(self, puzzle: str) -> str | None:
        """The secret key that opens a puzzle's seals, if it is published or was given."""
        found = self._rounds_by_puzzle.get(puzzle)
        return (found.secret_key or self._keys.get(found.public_key)) if found else None

    @property
    def holds_keys(self) -> bool:
        return bool(self._keys)

    def entries(self, puzzles: Iterable[str] = ()) -> list[Entry]:
        """The entries for the named puzzles, or all that is under `solutions/`."""
        wanted = set(puzzles)
        entries = []
        for path, file in self._solution_files():
            named = self.name_entry(path)
            if named and (not wanted or named.puzzle in wanted):
                entries.append(self._read(self.admit(named), file))
        return entries

    def admit(self, entry: Entry) -> Entry:
        """An entry as the board takes it. A golfer may still work on one that it refuses."""
        if entry.sealed or entry.fault or not (found := self.open_round(entry.puzzle)):
            return entry
        return entry.refused(
            f"only sealed entries count while the round {found.name} is open; `golf seal` makes one"
        )

    def name_entry(self, path: str) -> Entry | None:
        """The still unread entry at a path from the root, or None if it is not meant as one."""
        top, *parts = path.split("/")
        if top != SOLUTIONS or not parts or any(map(files.is_clutter, parts)):
            return None
        entry = name_entry(path, parts[0] if parts[1:] else "", self.config.languages)
        if entry.language is None and entry.golfer.lower() == "readme":
            return None
        if len(parts) != 2:
            return entry.refused("an entry is a file directly in solutions/<puzzle>/")
        if not self.has_puzzle(entry.puzzle):
            return entry.refused(self._no_such_puzzle(entry.puzzle))
        if entry.sealed and entry.puzzle not in self._rounds_by_puzzle:
            return entry.refused("it is sealed, but its puzzle is in no round; enter a plain file")
        if entry.sealed and ("\\" in parts[1] or len(parts[1].encode()) > _MOST_SEAL_NAME_BYTES):
            # Closing must be able to write it out again, or it could hold up its round.
            return entry.refused(
                f"a seal's name is plain text, up to {_MOST_SEAL_NAME_BYTES} bytes"
            )
        return entry

    def entry_from(self, named: Entry, data: bytes) -> Entry:
        """An entry with other bytes as its file: an old version, a pull request's, an edit."""
        return with_content(named, data, self.rules(named.puzzle), self.key(named.puzzle))

    def entry_at(
        self, file: str | os.PathLike[str], puzzle: str | None = None, sealed: bool = False
    ) -> Entry:
        """The entry in a file. One outside `solutions/<puzzle>/` needs its puzzle named.

        Only a caller that shows and keeps nothing of a source may ask for a `sealed` one.
        """
        file = Path(file)
        if not os.path.lexists(file):
            raise FileError(file, "no such file")
        if file.is_dir() and not file.is_symlink():
            raise FileError(file, "is a folder; name the files in it")
        path = self._path_of(file)
        if puzzle is not None:
            named: Entry | None = name_entry(path, self.puzzle(puzzle).name, self.config.languages)
        else:
            named = self.name_entry(path) if self.holds_entry(file) else None
        if named is None:
            raise FileError(file, "is not an entry in solutions/<puzzle>/; say --puzzle NAME")
        if named.sealed and not sealed:
            raise FileError(file, "is sealed, so it can only be judged; name the plain file")
        return self._read(named, file)

    def holds_entry(self, file: str | os.PathLike[str]) -> bool:
        return Path(file).parent.resolve().is_relative_to(self.root.resolve() / SOLUTIONS)

    def _read(self, named: Entry, file: Path) -> Entry:
        return with_file(named, file, self.rules(named.puzzle), self.key(named.puzzle))

    def _path_of(self, file: Path) -> str:
        place, root = file.parent.resolve() / file.name, self.root.resolve()
        path = place.relative_to(root) if place.is_relative_to(root) else file
        return files.printable_name(path.as_posix())

    def _solution_files(self) -> Iterator[tuple[str, Path]]:
        top = self.root / SOLUTIONS
        for item in files.listing(top) if top.is_dir() else ():
            is_folder = item.is_dir(follow_symlinks=False)
            for file in files.listing(Path(item.path)) if is_folder else [item]:
                within = f"{item.name}/{file.name}" if is_folder else file.name
                yield files.printable_name(f"{SOLUTIONS}/{within}"), Path(file.path)

    def _no_such_puzzle(self, name: str) -> str:
        near = did_you_mean(Path(name).name, self._folders)  # A shell completes to `cases/name/`.
        return f"there is no puzzle '{name}' in cases/{near}"


def find_root(start: Path) -> Path | None:
    """The nearest folder at or above `start` that holds `cases/`."""
    start = start.resolve()
    found = next((place for place in (start, *start.parents) if (place / CASES).is_dir()), None)
    # Relative, so that errors name files as the user would type them.
    return found and Path(os.path.relpath(found))
