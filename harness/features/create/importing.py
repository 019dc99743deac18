"""One import: puzzles, and a golfer's entries for them."""

import re
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct, field, structs

from harness.errors import FileError, GolfError
from harness.features.create.arc import puzzle_name
from harness.features.create.draft import Draft, LeftOut
from harness.features.create.sources import read_sources, reported_as
from harness.features.create.staging import Staging, staged
from harness.notices import Progress
from harness.puzzle.config import load_config
from harness.puzzle.puzzle import load_puzzle
from harness.puzzle.suite import Suite
from harness.repository import CASES, SOLUTIONS, Repository

_GOLFER = re.compile(r"[^\W_][\w-]{0,63}(\.[\w-]{1,64})?")


class Entries(Struct, frozen=True):
    """A golfer's `<puzzle>.py` files, in a folder or an archive."""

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
    """Those that were written, without their files."""
    cases: int = 0
    left_out: list[LeftOut] = field(default_factory=list)
    entry_sizes: list[int] = field(default_factory=list)
    unchanged_puzzles: int = 0
    unchanged_entries: int = 0
    strays: list[Path] = field(default_factory=list)
    """Entry files that are named after no puzzle."""


def run_import(
    root: Path,
    drafts: Iterable[Draft | LeftOut],
    entries: Entries | None,
    overwrite: bool,
    progress: Progress,
) -> Imported:
    config, done = load_config(root), Imported()
    with staged(root, overwrite) as staging, progress("Importing", None) as advance:
        for draft in drafts:
            if isinstance(draft, LeftOut):
                done.left_out.append(draft)
            elif waiting := staging.add_folder(Path(CASES, draft.name), draft.files):
                # Refuse now what the judge would refuse later.
                with reported_as(waiting, root / CASES / draft.name):
                    cases = len(Suite(load_puzzle(waiting, config)).cases)
                done.puzzles.append(structs.replace(draft, files={}))
                done.cases += cases
            else:
                done.unchanged_puzzles += 1
            advance(1)
        if done.left_out and not (done.puzzles or done.unchanged_puzzles):
            reasons = (f"{each.name} cannot be imported: {each.reason}" for each in done.left_out)
            raise GolfError("; ".join(reasons))
        if entries:
            here = Repository(root).puzzle_names if (root / CASES).is_dir() else []
            _add_entries(staging, done, entries, [*(each.name for each in done.puzzles), *here])
    return done


def _add_entries(staging: Staging, done: Imported, entries: Entries, names: list[str]) -> None:
    puzzles = {name.lower(): name for name in names}
    seen: dict[str, Path] = {}
    for path, data in read_sources(entries.path, ".py"):
        if (name := puzzles.get(puzzle_name(path))) is None or path.suffix.lower() != ".py":
            done.strays.append(path)
            continue
        if name in seen:
            raise FileError(path, f"is a second entry for {name}, after {seen[name]}")
        seen[name] = path
        if staging.add_file(Path(SOLUTIONS, name, f"{entries.golfer}.py"), data):
            done.entry_sizes.append(len(data))
        else:
            done.unchanged_entries += 1
    if not seen:
        raise FileError(entries.path, "holds no entry named after a puzzle, as task001.py is")
