"""Starting a puzzle from a small working one of its kind."""

import re
import shlex
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from harness.errors import FileError, GolfError
from harness.features.create.draft import (
    PUZZLE_TEMPLATES,
    check_name,
    filled,
    title_of,
    toml_value,
    verbatim,
)
from harness.features.create.staging import existing, staged
from harness.pages import markdown
from harness.puzzle.puzzle import RULES_FILE, STATEMENT_FILE
from harness.repository import CASES, SOLUTIONS


class Example(Struct, frozen=True, forbid_unknown_fields=True):
    """One table of `kinds.toml`, which explains these."""

    purpose: str
    goal: str
    task: str
    entry: str
    files: dict[str, str]
    rules: dict[str, Any] = {}

    def saving_command(self, root: Path, puzzle: str) -> str:
        """A shell command that saves its entry. Some shells' `echo` would change a backslash."""
        path = root / SOLUTIONS / puzzle / "you.py"
        writer = "printf %s" if "\\" in self.entry else "echo"
        return f"{writer} {shlex.quote(self.entry)} > {shlex.quote(str(path))}"


@cache
def examples() -> dict[str, Example]:
    kinds = tomllib.loads((PUZZLE_TEMPLATES / "kinds.toml").read_text(encoding="utf-8"))
    return msgspec.convert(kinds, dict[str, Example])


def example_of(kind: str) -> Example:
    if kind not in examples():
        raise GolfError(f"there is no kind '{kind}'; choose from {', '.join(examples())}")
    return examples()[kind]


def start_puzzle(root: Path, name: str, example: Example) -> list[Path]:
    """Write `cases/<name>/`, and return its files. Nothing is overwritten."""
    folder = Path(CASES, check_name(name))
    if taken := existing(root / folder):
        raise FileError(taken, "already exists; choose another name")
    contents = puzzle_files(name, example)
    with staged(root) as staging:
        staging.add_folder(folder, contents)
    (root / SOLUTIONS / name).mkdir(parents=True, exist_ok=True)
    return [root / folder / file for file in contents]


def puzzle_files(name: str, example: Example) -> dict[str, str]:
    statement = filled(
        PUZZLE_TEMPLATES / STATEMENT_FILE,
        title=markdown.text(title_of(name)),
        goal=example.goal,
        task=example.task.strip(),
        examples=verbatim(map(_shown, tomllib.loads(example.files["cases.toml"])["case"])),
        entry=shlex.quote(f"{SOLUTIONS}/{name}/NAME.py"),
    )
    rules = _rules({"title": title_of(name)} | example.rules)
    return {STATEMENT_FILE: statement, RULES_FILE: rules} | example.files


def _rules(stated: dict[str, Any]) -> str:
    """The template lists every key in a comment; those that are stated come out of theirs."""

    def line(found: re.Match[str]) -> str:
        key, remark = found.groups("")
        if key not in stated:
            return found[0]
        return f"{f'{key} = {toml_value(stated[key])}':{found.start(2) - found.start()}}{remark}"

    template = (PUZZLE_TEMPLATES / RULES_FILE).read_text(encoding="utf-8")
    return re.sub(r"^# ([\w.]+) = .*?( # .*|$)", line, template, flags=re.MULTILINE)


def _shown(case: dict[str, Any]) -> str:
    given = next((toml_value(case[k]) for k in ("input", "argv", "args") if k in case), "no input")
    answer = next((toml_value(case[k]) for k in ("output", "returns") if k in case), "its source")
    return f"{given} → {answer}"
