"""This module lists what a pull request changes in the puzzles, the rules and the rounds."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import msgspec

from harness.errors import FileError
from harness.features.review.findings import PuzzleChange, RoundChange, RuleChange
from harness.features.review.pull_request import PullRequest
from harness.features.review.sides import Sides
from harness.puzzle.suite import Suite


def puzzle_changes(pull: PullRequest, sides: Sides) -> Iterator[PuzzleChange]:
    for name in sorted(pull.new_puzzles):
        yield PuzzleChange(name, "added")
    for name in sorted(pull.changed_puzzles):
        if name in pull.puzzles_after:
            yield _edits(name, sides)
        else:
            yield PuzzleChange(name, "removed")


def _edits(name: str, sides: Sides) -> PuzzleChange:
    if sides.merged is None or not sides.merged.has_puzzle(name):
        return PuzzleChange(name, "changed")
    try:
        old, new = sides.base.suite(name), sides.merged.suite(name)
        had, has = _cases_of(old), _cases_of(new)
        programs = []
        if old.reference != new.reference:
            programs.append("reference")
        if old.checker != new.checker:
            programs.append("checker")
    except FileError:
        return PuzzleChange(name, "changed")  # A broken side has nothing to compare.
    return PuzzleChange(name, "changed", (has - had).total(), (had - has).total(), tuple(programs))


def _cases_of(suite: Suite) -> Counter[object]:
    return Counter((case.kind.name, case.identity, case.output) for case in suite.cases)


def rule_changes(pull: PullRequest, sides: Sides) -> Iterator[RuleChange]:
    yield from _differences(None, sides.base.config, sides.merged_config)
    for name in sorted(pull.changed_puzzles - sides.faults.keys()):
        if sides.merged and sides.merged.has_puzzle(name):
            yield from _differences(name, sides.base.rules(name), sides.merged.rules(name))


def _differences(puzzle: str | None, before: object, after: object) -> Iterator[RuleChange]:
    old = dict(_settings(msgspec.to_builtins(before)))
    new = dict(_settings(msgspec.to_builtins(after)))
    for key in new | old:
        if old.get(key) != new.get(key):
            yield RuleChange(puzzle, key, old.get(key, "null"), new.get(key, "null"))


def _settings(table: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield each value as JSON, under the dotted key that a file would give it."""
    for key, value in table.items():
        if key == "defaults":
            yield from _settings(value)
        elif isinstance(value, dict):
            for inner, item in value.items():
                yield f"{key}.{inner}", _as_json(item)
        else:
            yield key, _as_json(value)


def _as_json(value: object) -> str:
    return msgspec.json.encode(value, order="sorted").decode()


def round_changes(sides: Sides) -> Iterator[RoundChange]:
    for name, (old, new) in sides.changed_rounds().items():
        if new is None:
            yield RoundChange(name, "removed")
        elif old is None:
            yield RoundChange(name, "opened")
        elif old.is_open and not new.is_open:
            yield RoundChange(name, "closed", new.standings)
        else:
            yield RoundChange(name, "changed")
