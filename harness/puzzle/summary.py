"""A puzzle's rules in one line."""

import json
from collections.abc import Iterator

from harness.puzzle.compare import Compare
from harness.puzzle.kinds import shape_name
from harness.puzzle.puzzle import CHECKER_FILE, Puzzle
from harness.puzzle.rules import Allow, Count, Limits, Rules

_SEPARATORS = {"\n": "lines", " ": "words", "\n\n": "paragraphs"}


def rules_line(puzzle: Puzzle) -> str:
    """Plain text, from `puzzle.toml` and the names of the files alone."""
    rules = puzzle.rules
    checked = puzzle.file(CHECKER_FILE) is not None
    clauses = [
        _counting(rules.count),
        "any answer that its checker accepts" if checked else _comparing(rules.compare),
        *_forms(rules),
        *_allowances(rules.allow),
        *_limits(rules.limits),
    ]
    return " · ".join(clauses)


def _counting(count: Count) -> str:
    if count.unit == "chars":
        return "Fewest characters"
    cheap = [f"{most} × {char}" for char, most in count.discount.items() if most]
    discount = f" (up to {' and '.join(cheap)} cost 1 each)" if cheap else ""
    return f"Fewest bytes{' as saved' * count.raw}{discount}"


def _comparing(compare: Compare) -> str:
    free = []
    if compare.any_order:
        parts = f"parts between {json.dumps(compare.any_order, ensure_ascii=False)}"
        free.append(f"{_SEPARATORS.get(compare.any_order, parts)} in any order")
    if compare.tolerance:
        free.append(f"numbers within {compare.tolerance:g}")
    elif compare.whitespace != "exact":
        free.append("any white space" if compare.is_by_words else "trailing space is free")
    if compare.ignore_case:
        free.append("any letter case")
    return ", ".join(free) or "exact output"


def _forms(rules: Rules) -> Iterator[str]:
    function = f"a function named {rules.function}" if rules.function else "a function"
    if len(set(rules.forms)) == 1:
        yield f"{function if 'function' in rules.forms else 'a program'} only"
    elif rules.function:
        yield f"a program, or {function}"


def _allowances(allow: Allow) -> Iterator[str]:
    shapes = [
        f"{verb} {' or '.join(map(shape_name, named))}"
        for verb, named in (("take", allow.takes), ("give", allow.gives))
        if named
    ]
    if shapes:
        yield f"a function may {', and '.join(shapes)}"
    if allow.input_newline:
        yield "input with or without a final newline"
    for usual, printed in allow.substitute.items():
        yield f"{printed if printed.strip() else json.dumps(printed)} may stand for {usual}"
    if not allow.read_source:
        yield "no reading its own source"


def _limits(limits: Limits) -> Iterator[str]:
    if limits.seconds != Limits().seconds:
        yield f"{limits.seconds:g} s a case"
    if limits.memory_mib != Limits().memory_mib:
        yield f"{limits.memory_mib:,} MiB of memory"
