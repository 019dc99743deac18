"""Writing a new repository's files."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from harness import files
from harness.create.origin import DISTRIBUTION
from harness.create.scaffold import scaffold_puzzle
from harness.errors import FileError
from harness.repository import CASES, SOLUTIONS

TEMPLATES = Path(__file__).with_name("templates")
FIRST_PUZZLE = "reverse-words"
REQUIREMENTS = "golf-requirements.txt"

# Under their real names, these files would act on the harness's own repository and wheel.
_DOT = "dot-"


class Started(Struct, frozen=True):
    written: list[Path]
    kept: list[Path]
    """Files that were there already."""


def start_repository(root: Path, origin: str) -> Started:
    """Write the files that are missing. Nothing is overwritten, so it is safe to run again."""
    texts = {root / path: text for path, text in _templates(origin)}
    for folder in sorted({root / CASES, root / SOLUTIONS, *(p for t in texts for p in t.parents)}):
        if os.path.lexists(folder) and not folder.is_dir():
            raise FileError(folder, "is not a folder; move it away, or start elsewhere")
    written, kept = [], []
    for path, text in texts.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        if (
            existing := path
            if os.path.lexists(path)
            else files.find(path.parent, path.name.lower())
        ):
            kept.append(existing)
        else:
            files.replace(path, text.encode())
            written.append(path)
    if not (root / CASES).is_dir() or not any(i.is_dir() for i in files.listing(root / CASES)):
        written += scaffold_puzzle(root, FIRST_PUZZLE)
        (root / SOLUTIONS / FIRST_PUZZLE).mkdir(parents=True, exist_ok=True)
    return Started(written, kept)


def _templates(origin: str) -> Iterator[tuple[Path, str]]:
    fields = {
        "@PYTHON@": f"{sys.version_info.major}.{sys.version_info.minor}",
        "@REQUIREMENT@": f"{DISTRIBUTION} @ {origin}",
    }
    for file in sorted(TEMPLATES.rglob("*")):
        parts = file.relative_to(TEMPLATES).parts
        if file.is_file() and not any(map(files.is_clutter, parts)):
            text = file.read_text(encoding="utf-8")
            for field, value in fields.items():
                text = text.replace(field, value)
            yield Path(*(part.replace(_DOT, ".", part.startswith(_DOT)) for part in parts)), text
