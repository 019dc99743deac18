"""This module takes the steps that need no search: those of layout, literals and names."""

import ast
import gc
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from harness.pysource.observation.observation import observe
from harness.pysource.syntax import has_unknown_syntax, parse, shape
from harness.shorten import excerpts, literals
from harness.shorten.edits import Edit, edited
from harness.shorten.goal import LONG_SOURCE, Goal
from harness.shorten.hints import layout_hints
from harness.shorten.literals import Unprintable
from harness.shorten.names import shortest_names
from harness.shorten.printer import Printer, tightened
from harness.shorten.program import walk
from harness.shorten.steps import Move, Step

WHY = {
    "layout": "Python needs none of these spaces, comments and blank lines.",
    "raw-character": "Nearly any character may stand in a string as itself.",
    "needless-backslash": "A backslash needs no second one where it starts no escape.",
    "shortest-literal": "The same value has a shorter spelling.",
    "join-lines": "Simple statements can share a line, after a `:` or a `;`.",
    "drop-brackets": "It is parsed the same without these brackets or spaces.",
    "short-names": "One letter is name enough.",
    "print-the-answer": "There is only one answer, and it is shorter than its working.",
}

_RESPELLINGS = ("raw-character", "needless-backslash", "shortest-literal")
_MOST_LITERALS = 200
_EXCERPTS = {"short-names": excerpts.changed_words, "print-the-answer": excerpts.differing_parts}


class Respelling(NamedTuple):
    """A respelling writes one literal more briefly."""

    name: str
    edit: Edit[str]
    line: int


def openings(text: str, goal: Goal) -> list[Move]:
    """Return the steps that come first, each going on from the one before."""
    is_proven = _is_blind_to_its_text(text)
    if not is_proven and "judged" not in goal.trusts:
        return []
    found = _tidyings(text, goal, is_proven)
    if len(text) >= LONG_SOURCE:
        gc.collect()  # Its tree is large, and renaming makes two more.
    if found:
        text = found[-1].text
    return found + renamings(text, goal)


def _tidyings(text: str, goal: Goal, is_proven: bool) -> list[Move]:
    """Return the steps that leave the parsed program as it is."""
    tree = parse(text)
    if tree is None:
        return []
    found: list[Move] = []

    def take(name: str, after: str) -> None:
        nonlocal text
        if goal.score(after) < goal.score(text):
            found.append(_move(name, text, after, goal, is_proven))
            text = after

    if len(text) < LONG_SOURCE:
        take("layout", layout_hints(text, goal.score).tidied)
    for name in _RESPELLINGS:
        after = edited(text, [each.edit for each in respellings(text, goal) if each.name == name])
        if after != text and shape(after) == shape(text):
            take(name, after)
    if tight := tightened(tree, goal.version):
        if re.search(r"\n[ \t]", text) and tight.count("\n") < text.count("\n"):
            take("join-lines", tight)
        else:
            take("drop-brackets", tight)
    return found


def renamings(text: str, goal: Goal) -> list[Move]:
    """Return the careful renaming, and then one that trusts the input to name no variable."""
    may_guess = "judged" in goal.trusts
    is_blind = _is_blind_to_its_text(text)
    if not is_blind and not may_guess:
        return []
    cares = [True]
    if may_guess and re.search("exec|eval", text):
        cares.append(False)
    found = []
    for is_careful in cares:
        after = shortest_names(text, goal.keep, is_careful)
        if goal.score(after) < goal.score(text):
            found.append(_move("short-names", text, after, goal, is_careful and is_blind))
            text = after
    return found


def printing(output: str, text: str, goal: Goal) -> Move:
    """Return the move to a program that just prints the output."""
    return _move("print-the-answer", text, f"print({literals.string(output)})", goal, False)


def respellings(text: str, goal: Goal) -> Iterator[Respelling]:
    if len(text) >= LONG_SOURCE or (tree := parse(text)) is None:
        return
    if has_unknown_syntax(tree):
        return
    printer = Printer(goal.version)
    # The parser counts its columns in bytes, and has not seen a byte-order mark.
    body = text.removeprefix("\ufeff")
    data = body.encode()
    line_starts = [0, 0, *accumulate(map(len, data.splitlines(keepends=True)))]

    def offset(line: int, column: int) -> int:
        return len(text) - len(data[line_starts[line] + column :].decode())

    for node in _outermost_literals(tree)[:_MOST_LITERALS]:
        assert node.end_lineno is not None and node.end_col_offset is not None
        start = offset(node.lineno, node.col_offset)
        end = offset(node.end_lineno, node.end_col_offset)
        try:
            old, new = text[start:end], printer.text(node)
        except (Unprintable, RecursionError):
            continue
        if goal.score(new) < goal.score(old):
            yield Respelling(_name_of_respelling(old, new), Edit(start, end, new), node.lineno)


def _outermost_literals(tree: ast.Module) -> list[ast.expr]:
    found = [node for node in walk(tree) if isinstance(node, ast.Constant | ast.JoinedStr)]
    inner = {each for node in found for each in walk(node) if each is not node}
    return [node for node in found if node not in inner]


def _name_of_respelling(old: str, new: str) -> str:
    if old.count("\\") > new.count("\\") and old[-1] in "'\"":
        if any(char not in old for char in new.strip("'\"rbf")):
            return "raw-character"
        if "\\\\" in old:
            return "needless-backslash"
    return "shortest-literal"


def _is_blind_to_its_text(text: str) -> bool:
    observation = observe(parse(text))
    return observation is not None and not observation.may_read_source


def _move(name: str, before: str, after: str, goal: Goal, is_proven: bool) -> Move:
    shown = _EXCERPTS.get(name, excerpts.first_change)(before, after)
    saving = goal.score(before) - goal.score(after)
    return Move(Step(name, *shown, saving, WHY[name], is_proven), after, goal.size(after))
