"""A puzzle: a folder under `cases/`, and its rules."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from harness import files
from harness.errors import FileError
from harness.puzzle.compare import Compare
from harness.puzzle.config import Config
from harness.puzzle.documents import read_settings
from harness.puzzle.rules import Rules, override

RULES_FILE = "puzzle.toml"
STATEMENT_FILE = "README.md"
REFERENCE_FILE = "reference.py"
CHECKER_FILE = "checker.py"


class Puzzle(Struct, frozen=True):
    name: str
    folder: Path
    rules: Rules

    @property
    def title(self) -> str:
        return self.rules.title or self.name

    @property
    def statement(self) -> Path | None:
        return self.file(STATEMENT_FILE)

    def file(self, name: str) -> Path | None:
        return files.find(self.folder, name)


def load_puzzle(folder: Path, config: Config) -> Puzzle:
    rules, path = config.defaults, files.find(folder, RULES_FILE)
    written = read_settings(path) if path else {}
    if (rules.compare != Compare() or "compare" in written) and files.find(folder, CHECKER_FILE):
        if path and "compare" in written:
            cause = f"has [compare], but {CHECKER_FILE} decides in its place; remove one of them"
            raise FileError(path, cause)
        rules = replace(rules, compare=Compare())
    if path:
        rules = override(rules, path, written, config.languages)
    return Puzzle(files.printable_name(folder.name), folder, rules)
