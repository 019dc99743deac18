"""This module reads ARC tasks, under the rules of the 2025 Google Code Golf Championship."""

import re
from collections.abc import Iterator
from itertools import chain, zip_longest
from pathlib import Path

from msgspec import Raw, Struct, field

from harness.errors import FileError, did_you_mean
from harness.features.create.draft import CallCase, Draft, Names, cases_file, verbatim
from harness.features.create.sources import Source, read_sources
from harness.puzzle.documents import parse_json
from harness.puzzle.puzzle import RULES_FILE, STATEMENT_FILE
from harness.text import plural

Grid = list[list[int]]

_RULES = """\
source = "https://github.com/fchollet/ARC-AGI"
function = "p"
forms = ["function"]
complete = true # The championship judged an entry on these cases alone.

[count]
raw = true
discount = {}

[limits]
seconds = 60 # Winning entries take up to 6 s on one case.
"""

_STATEMENT = """\
# {name}

Work out the rule that turns each input grid into its output, and define a function `p` that
applies it. A grid is a list of rows, and a row is a list of colours, each a number from 0 to 9.
The result is compared as a JSON value, so tuples and booleans will do, and `p` may change its
argument. Every byte of your file counts, a final newline too.

## Examples

{examples}

An entry must get all of [cases.json](cases.json) right: {cases}.

## Source

A task in the format of François Chollet's [ARC-AGI](https://github.com/fchollet/ARC-AGI).
{generated}The rules are those of the NeurIPS 2025 Google Code Golf Championship.
The data stays under its authors' licence, which for the championship's tasks is Apache-2.0.
"""
_GENERATED = "The `arc-gen` cases are from Google's [ARC-GEN](https://github.com/google/ARC-GEN).\n"
_GROUPS = ("train", "test", "arc-gen")
_EXAMPLES = re.compile(rb'\[\s*\{[^{}]*"input"')
_EXAMPLES_SHOWN = 3
_WIDEST_ALIGNED = 100


class _Example(Struct):
    input: Grid
    output: Grid | None = None


class _Task(Struct):
    train: list[_Example]
    test: list[_Example] = field(default_factory=list)
    generated: list[_Example] = field(default_factory=list, name="arc-gen")


def read_tasks(*paths: Path) -> Iterator[Draft]:
    """Yield a puzzle for each task in files, folders or archives, named after the task's file."""
    names = Names()
    for source in chain.from_iterable(map(_task_files, paths)):
        yield _draft(names.claim(puzzle_name(source.path), source.path), source)


def puzzle_name(file: Path) -> str:
    """Return the puzzle that a task's or an entry's file stands for."""
    return file.stem.lower()


def _task_files(path: Path) -> Iterator[Source]:
    sources = read_sources(path, ".json")
    first = next(sources, None)
    if first is None:
        raise FileError(path, "holds no task: a task is a .json file")
    return chain([first], sources)


def _parse(path: Path, data: bytes) -> _Task:
    keys = parse_json(path, data, dict[str, Raw])
    if "train" not in keys:
        raise FileError(path, "is not an ARC task: it has no 'train' list of examples")
    # Passing over a misspelt group would let wrong entries pass on the few cases that are left.
    for key, value in keys.items():
        if key not in _GROUPS and _EXAMPLES.match(bytes(value)):
            advice = did_you_mean(key, _GROUPS) or f"; use {', '.join(_GROUPS)}"
            raise FileError(path, f"has examples under the unknown key '{key}'{advice}")
    return parse_json(path, data, _Task)


def _draft(name: str, source: Source) -> Draft:
    task = _parse(*source)
    groups = dict(zip(_GROUPS, (task.train, task.test, task.generated), strict=True))
    examples = [
        CallCase(f"{group} {number}", [example.input], example.output)
        for group, examples in groups.items()
        for number, example in enumerate(examples, 1)
    ]
    cases = [case for case in examples if case.returns is not None]
    if not cases:
        raise FileError(source.path, "has no example with an output")
    shown = cases[: min(_EXAMPLES_SHOWN, max(1, len(task.train)))]
    generated = ""
    if task.generated:
        generated = _GENERATED
    statement = _STATEMENT.format(
        name=name,
        examples="\n\n".join(map(_drawn, shown)),
        cases=plural(len(cases), "case"),
        generated=generated,
    )
    files: dict[str, str | bytes] = {
        STATEMENT_FILE: statement,
        RULES_FILE: _RULES,
        "cases.json": cases_file(cases),
    }
    unanswered = [f"{name} {case.name}" for case in examples if case.returns is None]
    return Draft(name, files, {"without an output": unanswered})


def _drawn(case: CallCase) -> str:
    """Set a case's input and output side by side, with an arrow in the first row."""
    left, right = _rows(case.args[0]), _rows(case.returns)
    width = min(_WIDEST_ALIGNED, max(map(len, left), default=0))
    lines = []
    arrow = "→"
    for before, after in zip_longest(left, right, fillvalue=""):
        lines.append(f"{before:{width}}  {arrow}  {after}")
        arrow = " "
    return f"{case.name}:\n\n{verbatim(lines)}"


def _rows(grid: Grid) -> list[str]:
    return [" ".join(map(str, row)) for row in grid]
