"""A puzzle is a folder under `cases/`, with its rules."""

from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from harness import files
from harness.errors import FileError
from harness.puzzle.compare import Compare
from harness.puzzle.documents import MOST_SETTINGS_MIB, read_settings
from harness.puzzle.rules import Rules, override
from harness.text import clip

# The config gives notices, which bring in threads. A trial must be importable without them.
if TYPE_CHECKING:
    from harness.puzzle.config import Config

RULES_FILE = "puzzle.toml"
STATEMENT_FILE = "README.md"
REFERENCE_FILE = "reference.py"
CHECKER_FILE = "checker.py"
MOST_TITLE_CHARACTERS = 200


class Puzzle(Struct, frozen=True):
    name: str
    folder: Path
    rules: Rules

    @property
    def title(self) -> str:
        return clip(self.rules.title or self.name, MOST_TITLE_CHARACTERS)

    @property
    def statement(self) -> Path | None:
        return self.file(STATEMENT_FILE)

    def file(self, name: str) -> Path | None:
        return files.find(self.folder, name)


def load_puzzle(folder: Path, config: "Config") -> Puzzle:
    """Read a puzzle's rules over the repository's defaults. Its cases are left for `Suite`."""
    if statement := files.find(folder, STATEMENT_FILE):
        files.check_size(statement, MOST_SETTINGS_MIB)
    rules = config.defaults
    if rules.compare != Compare() and files.find(folder, CHECKER_FILE):
        rules = replace(rules, compare=Compare())
    if path := files.find(folder, RULES_FILE):
        written = read_settings(path)
        if "compare" in written and files.find(folder, CHECKER_FILE):
            cause = f"has [compare], but {CHECKER_FILE} decides in its place; remove one of them"
            raise FileError(path, cause)
        rules = override(rules, path, written, config.languages)
    return Puzzle(files.printable_name(folder.name), folder, rules)
