"""A repository is any folder with a `cases/` in it. This module finds its puzzles and entries."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from harness import files
from harness.entry.entry import Entry, name_entry, with_content, with_file
from harness.entry.round import Round, load_rounds
from harness.entry.seal import KEYS_VARIABLE, keys_in
from harness.errors import FileError, GolfError, did_you_mean
from harness.notices import log
from harness.puzzle.config import CONFIG_FILE, load_config
from harness.puzzle.puzzle import Puzzle, load_puzzle
from harness.puzzle.rules import Rules
from harness.puzzle.suite import Suite

CASES = "cases"
SOLUTIONS = "solutions"

_MOST_SEAL_NAME_BYTES = 200


class Repository:
    def __init__(self, root: str | os.PathLike[str], keys: str | None = None) -> None:
        """Open a repository. The secret `keys` of open rounds default to GOLF_ROUND_KEYS."""
        root = Path(root)
        if not (root / CASES).is_dir():
            raise FileError(root, "has no cases/ folder; `golf init` starts a repository")
        self.root = root
        self.config = load_config(root)
        self._puzzles: dict[str, Puzzle] = {}
        if keys is None:
            keys = os.environ.get(KEYS_VARIABLE, "")
        self._keys = keys_in(keys)

    @cached_property
    def _folders(self) -> dict[str, Path]:
        return {
            files.printable_name(item.name): Path(item.path)
            for item in files.listing(self.root / CASES)
            if item.is_dir()
        }

    @property
    def puzzle_names(self) -> list[str]:
        """Return the puzzles' names in their order of play."""
        return self._in_order_of_play(self._folders)

    def has_puzzle(self, name: str) -> bool:
        return name in self._folders

    def puzzle(self, name: str) -> Puzzle:
        if name not in self._puzzles:
            if not self.has_puzzle(name):
                raise GolfError(self._no_such_puzzle(name))
            self._puzzles[name] = load_puzzle(self._folders[name], self.config)
        return self._puzzles[name]

    def puzzles(self, names: Iterable[str] = ()) -> list[Puzzle]:
        """Return the named puzzles, or all of them, in their order of play."""
        ordered = self._in_order_of_play(names)
        if not ordered:
            ordered = self.puzzle_names
            for name in self.config.order:
                if not self.has_puzzle(name):
                    log.warning(f"{CONFIG_FILE}: order: {self._no_such_puzzle(name)}")
        return [self.puzzle(name) for name in ordered]

    def suite(self, name: str) -> Suite:
        """Read a puzzle's files as they are now."""
        return Suite(self.puzzle(name))

    def rules(self, puzzle: str) -> Rules:
        """Return a puzzle's rules, or the repository's defaults if there is no such puzzle."""
        if not self.has_puzzle(puzzle):
            return self.config.defaults
        return self.puzzle(puzzle).rules

    @cached_property
    def rounds(self) -> list[Round]:
        return load_rounds(self.root, self._folders)

    @cached_property
    def _rounds_by_puzzle(self) -> dict[str, Round]:
        """Map each puzzle to its round, which is the open one if it has several."""
        ordered = sorted(self.rounds, key=lambda each: each.is_open)
        return {puzzle: each for each in ordered for puzzle in each.puzzles}

    def open_round(self, puzzle: str) -> Round | None:
        found = self._rounds_by_puzzle.get(puzzle)
        if found is None or not found.is_open:
            return None
        return found

    def key(self, puzzle: str) -> str | None:
        """Return the secret key that opens a puzzle's seals, if it is published or was given."""
        found = self._rounds_by_puzzle.get(puzzle)
        if found is None:
            return None
        return found.secret_key or self._keys.get(found.public_key)

    @property
    def holds_keys(self) -> bool:
        return bool(self._keys)

    def entries(self, puzzles: Iterable[str] = ()) -> list[Entry]:
        """Read the entries for the named puzzles, or all that is under `solutions/`."""
        wanted = set(puzzles)
        entries = []
        for path, file in self._solution_files():
            named = self.name_entry(path)
            if named and (not wanted or named.puzzle in wanted):
                entries.append(self._read(self.admit(named), file))
        return entries

    def admit(self, entry: Entry) -> Entry:
        """Return an entry as the board takes it: an open round refuses a plain one."""
        found = self.open_round(entry.puzzle)
        if found is None or entry.sealed or entry.fault:
            return entry
        return entry.refused(
            f"only sealed entries count while the round {found.name} is open; `golf seal` makes one"
        )

    def name_entry(self, path: str) -> Entry | None:
        """Make the still unread entry at a path from the root, unless it is not meant as one."""
        top, *parts = path.split("/")
        if top != SOLUTIONS or not parts or any(map(files.is_clutter, parts)):
            return None
        puzzle = ""
        if len(parts) > 1:
            puzzle = parts[0]
        entry = name_entry(path, puzzle, self.config.languages)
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
        """Give an entry other bytes as its file: an old version, a pull request's, an edit."""
        return with_content(named, data, self.rules(named.puzzle), self.key(named.puzzle))

    def entry_at(
        self, file: str | os.PathLike[str], puzzle: str | None = None, sealed: bool = False
    ) -> Entry:
        """Read a file that the user named. One outside `solutions/<puzzle>/` needs a `puzzle`.

        Only a caller that shows and keeps nothing of a source may ask for a `sealed` one.
        """
        file = Path(file)
        if not os.path.lexists(file):
            raise FileError(file, "no such file")
        if file.is_dir() and not file.is_symlink():
            raise FileError(file, "is a folder; name the files in it")
        path = self._path_of(file)
        named = None
        if puzzle is not None:
            named = name_entry(path, self.puzzle(puzzle).name, self.config.languages)
        elif self.holds_entry(file):
            named = self.name_entry(path)
        if named is None:
            raise FileError(file, "is not an entry in solutions/<puzzle>/; say --puzzle NAME")
        if named.sealed and not sealed:
            raise FileError(file, "is sealed, so it can only be judged; name the plain file")
        return self._read(replace(named, is_named=True), file)

    def holds_entry(self, file: str | os.PathLike[str]) -> bool:
        return Path(file).parent.resolve().is_relative_to(self.root.resolve() / SOLUTIONS)

    def _read(self, named: Entry, file: Path) -> Entry:
        return with_file(named, file, self.rules(named.puzzle), self.key(named.puzzle))

    def _in_order_of_play(self, names: Iterable[str]) -> list[str]:
        wanted = set(names)
        first = [name for name in dict.fromkeys(self.config.order) if name in wanted]
        return first + sorted(wanted.difference(first))

    def _path_of(self, file: Path) -> str:
        """Return a file's path from the root, or as it was given if it lies outside."""
        place, root = file.parent.resolve() / file.name, self.root.resolve()
        if place.is_relative_to(root):
            file = place.relative_to(root)
        return files.printable_name(file.as_posix())

    def _solution_files(self) -> Iterator[tuple[str, Path]]:
        """Yield the path from the root, and the file, of all in `solutions/` and its folders."""
        top = self.root / SOLUTIONS
        if not top.is_dir():
            return
        for item in files.listing(top):
            path = f"{SOLUTIONS}/{item.name}"
            if item.is_dir(follow_symlinks=False):
                for file in files.listing(Path(item.path)):
                    yield files.printable_name(f"{path}/{file.name}"), Path(file.path)
            else:
                yield files.printable_name(path), Path(item.path)

    def _no_such_puzzle(self, name: str) -> str:
        near = did_you_mean(Path(name).name, self._folders)  # A shell completes to `cases/name/`.
        return f"there is no puzzle '{name}' in cases/{near}"


def find_root(start: Path) -> Path | None:
    """Return the nearest folder at or above `start` that holds `cases/`."""
    start = start.resolve()
    for place in (start, *start.parents):
        if (place / CASES).is_dir():
            # It is relative, so that errors name files as the user would type them.
            return Path(os.path.relpath(place))
    return None
