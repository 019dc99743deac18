"""`golf new` starts a puzzle from a small working one of its kind."""

import json
import re
import shlex
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from harness import writing
from harness.errors import FileError, GolfError
from harness.features.create.adding import Adder, find_in_any_case
from harness.features.create.draft import (
    PUZZLE_TEMPLATES,
    checked_name,
    filled,
    setting,
    title_of,
    verbatim,
)
from harness.pages import markdown
from harness.puzzle.puzzle import RULES_FILE, STATEMENT_FILE
from harness.repository import CASES, SOLUTIONS

_COMMENTED_RULE = re.compile(r"^# (?P<key>[\w.]+) = .*?(?P<remark> # .*|$)", re.MULTILINE)


class Example(Struct, frozen=True, forbid_unknown_fields=True):
    """This is one table of `kinds.toml`, which explains the fields."""

    purpose: str
    goal: str
    task: str
    entry: str
    files: dict[str, str]
    rules: dict[str, str] = {}

    def saving_command(self, root: Path, puzzle: str) -> str:
        """Return a shell command that saves the example's entry."""
        path = root / SOLUTIONS / puzzle / "you.py"
        if "\\" in self.entry:  # Some shells' `echo` would change a backslash.
            writer = "printf %s"
        else:
            writer = "echo"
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
    folder = Path(CASES, checked_name(name))
    contents = puzzle_files(name, example)
    with writing.transaction(root) as changes:
        if taken := find_in_any_case(root / folder):
            raise FileError(taken, "already exists; choose another name")
        Adder(changes).add_puzzle(name, contents)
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
    rules = _rules(title_of(name), example.rules)
    return {STATEMENT_FILE: statement, RULES_FILE: rules} | example.files


def _rules(title: str, stated: dict[str, str]) -> str:
    """The template lists every key in a comment. The keys that are stated come out of theirs."""

    def line(found: re.Match[str]) -> str:
        key = found["key"]
        if key not in stated:
            return found[0]
        width = found.start("remark") - found.start()
        return f"{key} = {stated[key]}".ljust(width) + found["remark"]

    template = filled(PUZZLE_TEMPLATES / RULES_FILE, title=setting("title", title))
    return _COMMENTED_RULE.sub(line, template)


def _shown(case: dict[str, Any]) -> str:
    given = _value(case, ("input", "argv", "args"), "no input")
    answer = _value(case, ("output", "returns"), "its source")
    return f"{given} → {answer}"


def _value(case: dict[str, Any], keys: tuple[str, ...], otherwise: str) -> str:
    for key in keys:
        if key in case:
            return json.dumps(case[key], ensure_ascii=False)
    return otherwise
