"""This module states a puzzle's rules in one line."""

import json
from collections.abc import Iterator

from harness.puzzle.compare import Compare
from harness.puzzle.kinds import shape_name
from harness.puzzle.puzzle import CHECKER_FILE, REFERENCE_FILE, Puzzle
from harness.puzzle.rules import Allow, Count, Limits, Rules
from harness.text import plural

_SEPARATORS = {"\n": "lines", " ": "words", "\n\n": "paragraphs"}


def rules_line(puzzle: Puzzle) -> str:
    """Word the rules as plain text, from `puzzle.toml` and the names of the files alone."""
    rules = puzzle.rules
    clauses = [
        counting(rules.count),
        _comparing(puzzle),
        *_forms(rules),
        *_allowances(rules.allow),
        *_generated_cases(puzzle),
        *_limits(rules.limits),
    ]
    return " · ".join(clauses)


def counting(count: Count) -> str:
    """Word how a score is counted. This is the first clause of a puzzle's line."""
    if count.unit == "chars":
        return "Fewest characters"
    words = "Fewest bytes"
    if count.raw:
        words += " as saved"
    cheap = [f"{most} × {char}" for char, most in count.discount.items() if most]
    if cheap:
        words += f" (up to {' and '.join(cheap)} cost 1 each)"
    return words


def _comparing(puzzle: Puzzle) -> str:
    if puzzle.file(CHECKER_FILE):
        return "any answer that its checker accepts"
    return ", ".join(_freedoms(puzzle.rules.compare)) or "exact output"


def _freedoms(compare: Compare) -> Iterator[str]:
    if compare.any_order:
        parts = f"parts between {json.dumps(compare.any_order, ensure_ascii=False)}"
        yield f"{_SEPARATORS.get(compare.any_order, parts)} in any order"
    if compare.tolerance:
        yield f"numbers within {compare.tolerance:g}"
    elif compare.whitespace == "tokens":
        yield "any white space"
    elif compare.whitespace == "trailing":
        yield "trailing space is free"
    if compare.ignore_case == "ascii":
        yield "any letter case from A to Z"
    elif compare.ignore_case:
        yield "any letter case"


def _forms(rules: Rules) -> Iterator[str]:
    function = "a function"
    if rules.function:
        function += f" named {rules.function}"
    if "function" not in rules.forms:
        yield "a program only"
    elif "program" not in rules.forms:
        yield f"{function} only"
    elif rules.function:
        yield f"a program, or {function}"


def _allowances(allow: Allow) -> Iterator[str]:
    shapes = []
    for verb, named in ("take", allow.takes), ("give", allow.gives):
        if named:
            shapes.append(f"{verb} {' or '.join(map(shape_name, named))}")
    if shapes:
        yield f"a function may {', and '.join(shapes)}"
    if allow.endless:
        yield "the output may go on for ever"
    if allow.input_newline:
        yield "input with or without a final newline"
    for usual, printed in allow.substitute.items():
        if not printed.strip():
            printed = json.dumps(printed)
        yield f"{printed} may stand for {usual}"
    if not allow.read_source:
        yield "no reading its own source"


def _generated_cases(puzzle: Puzzle) -> Iterator[str]:
    """Yield how many generated cases an entry faces, unless that is the usual number."""
    count = puzzle.rules.surprise_cases
    if count == 0 or puzzle.rules.complete or not puzzle.file(REFERENCE_FILE):
        yield "no generated cases"
    elif count != Rules().surprise_cases:
        yield plural(count, "generated case")


def _limits(limits: Limits) -> Iterator[str]:
    if limits.seconds != Limits().seconds:
        yield f"{limits.seconds:g} s a case"
    if limits.memory_mib != Limits().memory_mib:
        yield f"{limits.memory_mib:,} MiB of memory"
