"""Starting a repository of one's own from the files in `templates/`."""

import sys
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from harness import files
from harness.errors import FileError
from harness.features.create.draft import filled, title_of, toml_value
from harness.features.create.new import example_of, puzzle_files
from harness.features.create.origin import DISTRIBUTION
from harness.features.create.staging import existing, staged
from harness.repository import CASES, SOLUTIONS
from harness.text import visible

TEMPLATES = Path(__file__).with_name("templates")
FIRST_PUZZLE = "reverse-words"
FIRST_KIND = "input"
REQUIREMENTS = "golf-requirements.txt"

# Under their real names, these files would act on the harness's own repository and wheel.
_DOT = "dot-"


class Started(Struct, frozen=True):
    written: list[Path]
    kept: list[Path]
    """Files that were there already."""


def start_repository(root: Path, origin: str) -> Started:
    """Write the files that are missing. Nothing is overwritten, so it is safe to run again."""
    for folder in (root, root / SOLUTIONS):
        if (folder.exists() or folder.is_symlink()) and not folder.is_dir():
            raise FileError(folder, "is not a folder; move it away, or start elsewhere")
    started, cases = Started([], []), root / CASES
    is_first = not (cases.is_dir() and any(item.is_dir() for item in files.listing(cases)))
    with staged(root) as staging:
        for path, text in _templates(root, origin):
            if there := existing(root / path):
                started.kept.append(there)
            else:
                staging.add_file(path, text)
                started.written.append(root / path)
        if is_first:
            contents = puzzle_files(FIRST_PUZZLE, example_of(FIRST_KIND))
            staging.add_folder(Path(CASES, FIRST_PUZZLE), contents)
            started.written.extend(cases / FIRST_PUZZLE / name for name in contents)
    if is_first:
        (root / SOLUTIONS / FIRST_PUZZLE).mkdir(parents=True, exist_ok=True)
    return started


def _templates(root: Path, origin: str) -> Iterator[tuple[Path, str]]:
    fields = {
        "name": toml_value(title_of(visible(root.resolve().name)) or "Code golf"),
        "python": f"{sys.version_info.major}.{sys.version_info.minor}",
        "requirement": f"{DISTRIBUTION} @ {origin}",
    }
    for file in sorted(TEMPLATES.rglob("*")):
        parts = file.relative_to(TEMPLATES).parts
        if file.is_file() and not any(map(files.is_clutter, parts)):
            path = Path(*(part.replace(_DOT, ".", part.startswith(_DOT)) for part in parts))
            yield path, filled(file, **fields)
