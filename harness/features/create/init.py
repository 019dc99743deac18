"""`golf init` starts a repository of one's own."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from harness import files, writing
from harness.errors import FileError
from harness.features.create.adding import Adder, find_in_any_case
from harness.features.create.new import example_of, puzzle_files
from harness.features.create.origin import is_local, own_origin, stated_origin
from harness.features.create.scaffold import REQUIREMENTS, Choices, scaffold
from harness.features.create.workflows import OUTDATED, outdated_workflows
from harness.puzzle.config import CONFIG_FILE
from harness.repository import CASES, SOLUTIONS

FIRST_PUZZLE = "reverse-words"
FIRST_KIND = "input"
LOCAL_PIN = (
    f"{REQUIREMENTS} installs the harness from this machine, which GitHub cannot reach. "
    "Before you push, put the harness's git+https:// URL there."
)


class Started(Struct):
    written: list[Path]
    kept: list[Path]
    """These files were there already."""
    origin: str
    """The workflows install the harness from here."""
    first_entry: str = ""
    """This shell command enters an answer to the first puzzle, if that was written."""
    notices: list[str] = []


def start_repository(root: Path, harness: str | None, choices: Choices) -> Started:
    """Write the files that are missing. Nothing is overwritten, so it is safe to run again."""
    for folder in (root, root / SOLUTIONS):
        if (folder.exists() or folder.is_symlink()) and not folder.is_dir():
            raise FileError(folder, "is not a folder; move it away, or start elsewhere")
    started = Started([], [], origin_for(harness))
    with writing.transaction(root) as changes:
        for path, text in scaffold(root, started.origin, choices).items():
            if there := find_in_any_case(root / path):
                started.kept.append(there)
            else:
                changes.write(path, text.encode())
                started.written.append(root / path)
        if not _has_puzzle(root):
            example = example_of(FIRST_KIND)
            contents = puzzle_files(FIRST_PUZZLE, example)
            Adder(changes).add_puzzle(FIRST_PUZZLE, contents)
            started.written += [root / CASES / FIRST_PUZZLE / name for name in contents]
            started.first_entry = example.saving_command(Path(), FIRST_PUZZLE)
    started.notices = list(_notices(root, started, harness, choices))
    return started


def origin_for(harness: str | None) -> str:
    """Return the URL to pin: the one that the user gave, or else where this harness came from."""
    if harness is None:
        return own_origin()
    return stated_origin(harness)


def _has_puzzle(root: Path) -> bool:
    cases = root / CASES
    return cases.is_dir() and any(item.is_dir() for item in files.listing(cases))


def _notices(root: Path, started: Started, harness: str | None, choices: Choices) -> Iterator[str]:
    if started.written and root / ".gitattributes" in started.kept:
        yield (
            ".gitattributes was kept. So that git converts no line ends in entries and cases, "
            "it needs the lines `solutions/** -text` and `cases/** -text`; "
            "`golf upgrade` adds them."
        )
    if root / CONFIG_FILE in started.kept and choices != Choices():
        yield f"{CONFIG_FILE} was kept, so it has none of the settings that you asked for."
    if root / REQUIREMENTS in started.kept and harness is not None:
        yield f"{REQUIREMENTS} was kept, so --harness changed nothing; use `golf upgrade`."
    if root / REQUIREMENTS in started.written and is_local(started.origin):
        yield LOCAL_PIN
    for path in outdated_workflows(root):
        yield f"{root / path} {OUTDATED}."
