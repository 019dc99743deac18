"""One import writes puzzles, and a golfer's entries for them: all of these, or none."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path

from msgspec import Struct, field, structs

from harness import writing
from harness.errors import FileError, GolfError
from harness.features.create import course, timing
from harness.features.create.adding import Adder
from harness.features.create.arc import puzzle_name, read_tasks
from harness.features.create.draft import Draft, LeftOut
from harness.features.create.sources import read_sources, reported_as
from harness.notices import Progress
from harness.puzzle.config import load_config
from harness.puzzle.puzzle import load_puzzle
from harness.puzzle.suite import Suite
from harness.repository import CASES, SOLUTIONS, Repository
from harness.text import plural, some

_GOLFER = re.compile(r"[^\W_][\w-]{0,63}(\.[\w-]{1,64})?")


class Entries(Struct, frozen=True):
    """These are a golfer's `<puzzle>.py` files, in a folder or an archive."""

    golfer: str
    path: Path

    def __post_init__(self) -> None:
        if not _GOLFER.fullmatch(self.golfer):
            raise GolfError(
                f"'{self.golfer}' cannot name a golfer: use letters, digits, _ and -, "
                "and then a .label if you like"
            )
        if not self.path.exists():
            raise FileError(self.path, "no such folder")


class Imported(Struct):
    puzzles: list[Draft] = field(default_factory=list)
    """These puzzles were written. They no longer hold their files."""
    cases: int = 0
    left_out: list[LeftOut] = field(default_factory=list)
    entry_sizes: list[int] = field(default_factory=list)
    unchanged_puzzles: int = 0
    unchanged_entries: int = 0
    is_ordered: bool = False
    """The import put an order of play in `golf.toml`."""
    notices: list[str] = field(default_factory=list)


def import_puzzles(
    root: Path, drafts: Iterable[Draft | LeftOut], overwrite: bool, progress: Progress
) -> Imported:
    with writing.transaction(root) as changes:
        job = _Import(changes, overwrite)
        job.add_puzzles(drafts, progress)
        return job.finish()


def import_arc(
    root: Path, paths: list[Path], entries: Entries | None, overwrite: bool, progress: Progress
) -> Imported:
    with writing.transaction(root) as changes:
        job = _Import(changes, overwrite)
        job.add_puzzles(read_tasks(*paths), progress)
        if entries:
            job.add_entries(entries)
        done = job.finish()
    if done.puzzles and load_config(root).points != "championship":
        advice = 'For the championship\'s points, put points = "championship" in golf.toml.'
        done.notices.append(advice)
    return done


def import_course(
    root: Path, wanted: Collection[str], overwrite: bool, progress: Progress
) -> Imported:
    with writing.transaction(root) as changes:
        job = _Import(changes, overwrite)
        job.add_puzzles(course.read_course(wanted), progress)
        done = job.finish()
        if done.puzzles:
            done.is_ordered = course.add_order(changes, job.puzzle_names())
            done.notices.append(
                "The harness's own repository has public answers to these puzzles. "
                "For a round with a prize, write new ones."
            )
    return done


class _Import:
    def __init__(self, changes: writing.Transaction, overwrite: bool) -> None:
        self._root = changes.root
        self._config = load_config(changes.root)
        self._adder = Adder(changes, overwrite)
        self._done = Imported()

    def puzzle_names(self) -> list[str]:
        """Return the puzzles that the repository will have."""
        names = [draft.name for draft in self._done.puzzles]
        if (self._root / CASES).is_dir():
            names += Repository(self._root).puzzle_names
        return names

    def add_puzzles(self, drafts: Iterable[Draft | LeftOut], progress: Progress) -> None:
        done = self._done
        with progress("Importing", None) as advance:
            for draft in drafts:
                if isinstance(draft, LeftOut):
                    done.left_out.append(draft)
                else:
                    self._add_puzzle(draft)
                advance(1)
        if done.left_out and not (done.puzzles or done.unchanged_puzzles):
            reasons = (f"{each.name} cannot be imported: {each.reason}" for each in done.left_out)
            raise GolfError("; ".join(reasons))

    def _add_puzzle(self, draft: Draft) -> None:
        if draft.timing:
            draft = timing.as_imported_before(draft, self._root)
        if self._adder.holds_puzzle(draft):
            self._done.unchanged_puzzles += 1
            return
        if draft.timing:
            draft = timing.timed(draft, draft.timing)
        waiting = self._adder.add_puzzle(draft.name, draft.files)
        # Loading it refuses now what the judge would refuse later.
        with reported_as(waiting, self._root / CASES / draft.name):
            self._done.cases += len(Suite(load_puzzle(waiting, self._config)).cases)
        self._done.puzzles.append(structs.replace(draft, files={}, timing=None))
        self._done.notices += draft.notes

    def add_entries(self, entries: Entries) -> None:
        puzzles = {name.lower(): name for name in self.puzzle_names()}
        seen: dict[str, Path] = {}
        strays = []
        for path, data in read_sources(entries.path, ".py"):
            name = puzzles.get(puzzle_name(path))
            if name is None or path.suffix.lower() != ".py":
                strays.append(path)
                continue
            if name in seen:
                raise FileError(path, f"is a second entry for {name}, after {seen[name]}")
            seen[name] = path
            if self._adder.add_file(Path(SOLUTIONS, name, f"{entries.golfer}.py"), data):
                self._done.entry_sizes.append(len(data))
            else:
                self._done.unchanged_entries += 1
        if not seen:
            raise FileError(entries.path, "holds no entry named after a puzzle, as task001.py is")
        if strays:
            count = plural(len(strays), "file")
            notice = f"Left out {count} named after no puzzle here, such as {strays[0]}."
            self._done.notices.append(notice)

    def finish(self) -> Imported:
        """Keep a copy of whatever is about to be replaced, and return the import's account."""
        replaced = self._adder.replaced
        if replaced:
            folder = writing.keep_copies(replaced)
            self._done.notices.append(
                f"What was replaced or removed is kept in {folder}: {some(sorted(replaced))}."
            )
        return self._done
