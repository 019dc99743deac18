"""This module makes rewrites of patterns, whose notation is laid out in `notation`."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from harness.pysource.modules import QUIET_MODULES
from harness.shorten.matching import Finder, Match, Unavailable, head_of, landmarks_of
from harness.shorten.notation import FITS, parsed, run_name
from harness.shorten.program import Changes, listed, tip_if, walk


class Direction:
    """A direction leads from one side of a pattern to the other."""

    def __init__(self, before: str, after: str, condition: str, seldom: bool = False) -> None:
        self.seldom = seldom
        self.text = f"{before} -> {after}"
        self._before = parsed(before)
        self._after = parsed(after, as_statements=isinstance(self._before, list))
        self._condition = condition or "True"
        self._head = _head_of_pattern(listed(self._before)[0])
        self.needs = _needed_landmarks(self._before)
        self.needs_new_name = "Z" in _names_in(self._after)
        tests = [node.test for node in walk(self._after) if isinstance(node, ast.While)]
        self._worked_out_again = _names_in(tests) & set("IJK")

    def changes(self, finder: Finder) -> Iterator[Changes]:
        for node in finder.starts(self._head):
            match = Match(finder)
            if not match.starts_at(self._before, node) or not match.value(self._condition):
                continue
            if any(finder.guesses.is_consumed(match.parts[n]) for n in self._worked_out_again):
                continue
            try:
                changes = dict.fromkeys(match.nodes, ()) | {node: match.filled(self._after)}
            except Unavailable:
                continue
            yield tip_if(match.has_evident_types(), changes)


def forms(pattern: str) -> list[Direction]:
    rule, _, condition = pattern.removeprefix("? ").partition(" :: ")
    before, arrow, after = re.split(" (<?->) ", rule)
    rules = list(_with_relatives(before, after, condition))
    if arrow == "<->":
        rules += _with_relatives(after, before, condition)
    return [Direction(*each, seldom=pattern.startswith("? ")) for each in rules]


def _with_relatives(before: str, after: str, condition: str) -> Iterator[tuple[str, str, str]]:
    """Yield a rule. For one about generators, also yield it for lists, and both with an `if`."""
    yield before, after, condition
    old, new = (re.fullmatch(r"\((A |put\(.*\))(for .*)\)", side) for side in (before, after))
    if not old or not new or " if " in before:
        return
    before, after = before[1:-1], after[1:-1]
    yield f"[{before}]", f"[{after}]", condition
    before += " if D"
    after += " if " + new[1].replace("A", "D")
    condition = condition.replace(",A)", ",A,D)")
    yield f"({before})", f"({after})", condition
    yield f"[{before}]", f"[{after}]", condition


def _head_of_pattern(pattern: ast.AST) -> tuple[type, object]:
    match pattern:
        case ast.Name("X"):
            return ast.Constant, None
        case ast.Call(ast.Name(name)) if name in FITS:
            return ast.Call, None
        case ast.BinOp(_, ast.MatMult()):
            return ast.BinOp, None
    return head_of(pattern, aliases={})


def _needed_landmarks(pattern: Any) -> set[object]:
    """Return the landmarks that a program must have for the pattern to match anywhere."""
    found: set[object] = set()
    for node in walk(pattern):
        match node:
            case ast.Name(name) if not name.islower():
                continue
            case ast.Name(name) | ast.Attribute(ast.Name(name)) if name in QUIET_MODULES:
                continue  # What is in a module can be spelled in several ways.
        if not run_name(node):
            found |= landmarks_of(node)
    return found - {ast.Name, ast.MatMult}


def _names_in(pattern: Any) -> set[str]:
    return {node.id for node in walk(pattern) if isinstance(node, ast.Name)}
