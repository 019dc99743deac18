"""Giving variables one-letter names, and choosing the letters so that a source deflates better."""

import ast
import builtins
import keyword
import random
import re
import string
from collections import Counter
from collections.abc import Callable, Collection

from harness.entry.syntax import identifiers, parse

_LETTERS = string.ascii_letters + "_"
_WORD = re.compile(r"(?<![\w\\!])([A-Za-z_]\w*+)(?!['\"])")
_RESERVED = {*keyword.kwlist, *dir(builtins)} - {"_"}


class Renamer:
    """A name changes all through the source or not at all, so no two variables can merge."""

    def __init__(self, text: str, keep: Collection[str] = ()) -> None:
        self._pieces = pieces = _WORD.split(text)
        tree = parse(text) or ast.Module([], [])
        own = _bound(tree) - _RESERVED - {*keep}
        # Number each use of such a word, and let the parser say which of them are variables.
        numbered = {
            at: f"{pieces[at]}_{at}_" for at in range(1, len(pieces), 2) if pieces[at] in own
        }
        marked = parse("".join(numbered.get(at, piece) for at, piece in enumerate(pieces)))
        variables = _variables(marked, set(numbered.values())) if marked else set()
        fixed = {*keep, *(variables - {*numbered.values()} if marked else _LETTERS)}
        if identifiers(tree) & {"exec", "eval"}:
            fixed |= {p for at, p in enumerate(pieces) if numbered.get(at) not in variables}
        self._slots = [
            at for at, name in numbered.items() if name in variables and pieces[at] not in fixed
        ]
        self._free = [letter for letter in _LETTERS if letter not in fixed]

    def shortened(self) -> str:
        """The most used of the longer names get the letters that are not taken."""
        uses = Counter(self._pieces[at] for at in self._slots)
        longer = [name for name, _ in uses.most_common() if name[1:]]
        spare = [letter for letter in self._free if letter not in uses]
        return "".join(self._renamed(self._pieces, dict(zip(longer, spare, strict=False))))

    def search(self, size: Callable[[bytes], int], steps: int, seed: int = 0) -> bytes:
        """A walk that takes every swap of two names that is no worse."""
        rng, pieces = random.Random(seed), self._pieces
        best = "".join(pieces).encode()
        least = size(best)
        for _ in range(steps if self._slots and self._free else 0):
            # Letters that the source already uses are the cheap ones.
            common = chr(rng.choice(best))
            one = pieces[rng.choice(self._slots)]
            other = common if common in self._free else rng.choice(self._free)
            swapped = self._renamed(pieces, {one: other, other: one})
            code = "".join(swapped).encode()
            if code != best and (now := size(code)) <= least:
                pieces, best, least = swapped, code, now
        return best

    def _renamed(self, pieces: list[str], names: dict[str, str]) -> list[str]:
        renamed = pieces.copy()
        for at in self._slots:
            renamed[at] = names.get(pieces[at], pieces[at])
        return renamed


def _bound(tree: ast.AST) -> set[str]:
    """The names that a program chose, but for those that it shares with a module or a class."""
    own, shared = set(), set()
    has_class = any(isinstance(node, ast.ClassDef) for node in ast.walk(tree))
    for node in ast.walk(tree):
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name) | ast.FunctionDef(name):
                own.add(name)
            case ast.alias(_, str(name)) | ast.ExceptHandler(_, str(name)) | ast.ClassDef(name):
                own.add(name)
            case ast.alias(name):
                shared.add(name.partition(".")[0])
            case ast.Attribute(_, name) if has_class:
                shared.add(name)
    return {name for name in own - shared if not name.startswith("__")}


def _variables(tree: ast.AST, own: set[str]) -> set[str]:
    """Every word that stands for a variable. A keyword does only in a call of the program's own."""
    found = set()
    for node in ast.walk(tree):
        match node:
            case ast.Name(name) | ast.arg(name) | ast.FunctionDef(name) | ast.ClassDef(name):
                found.add(name)
            case ast.alias(_, str(name)) | ast.alias(name) | ast.ExceptHandler(_, str(name)):
                found.add(name)
            case ast.Global(names) | ast.Nonlocal(names):
                found.update(names)
            case ast.Call(ast.Name(function), _, keywords) if function in own:
                found.update(each.arg for each in keywords if each.arg)
    return found
