"""This module defines the notation of patterns, in which most rewrites are written.

A pattern is `BEFORE -> AFTER`, or `BEFORE -> AFTER :: CONDITION`. Both sides are Python, and `<->`
goes both ways. One that starts with `? ` is wrong more often than right, so it makes no tip.
Capital names stand for parts of the program:

    A B C D    any expression          N M        a whole number, written out
    I J K      what may be a number    X Y        a string, written out
    S T        what may be a string    V W        a variable
    L          what may be a list      Z          a name that the program does not use
    E G        what is not a number    @          any arithmetic operator
    P Q        a truth value           for EACH in LOOPS    a comprehension's clauses
    BODY OTHER   one or more statements          REST MORE  any statements, or none
    ONE          one statement                   *ITEMS *OTHERS **OPTIONS  any arguments, or none

A pattern makes a tip only where the program shows that each I, J, K, S, T and L has its type.

A condition is a Python expression about the parts, in which N, M, X and Y have their values;
`conditions.Words` has its words. AFTER may use `fold(such an expression)`, `negated(A)` and
`put(part, old, new)`. A pattern from `(A for …)` to another generator holds for lists too, and
with an `if`.
"""

import ast
from collections.abc import Callable
from functools import cache
from typing import Any

from harness.shorten.guesses import NUMBERS
from harness.shorten.program import pair_up

Parts = dict[str, Any]
"""Parts map each capital name of a pattern to the node, or the run of nodes, that it stands for."""

_FITS_BY_LETTERS: dict[str, Callable[[ast.AST, type | None], bool]] = {
    "ABCD": lambda node, kind: True,
    "IJK": lambda node, kind: kind is None or kind in NUMBERS,
    "ST": lambda node, kind: kind in (None, str),
    "L": lambda node, kind: kind in (None, list),
    "EG": lambda node, kind: kind not in NUMBERS,
    "PQ": lambda node, kind: kind is bool,
    "NM": lambda node, kind: isinstance(node, ast.Constant) and kind is int,
    "XY": lambda node, kind: isinstance(node, ast.Constant) and kind is str,
    "VW": lambda node, kind: isinstance(node, ast.Name),
}
FITS = {letter: fits for letters, fits in _FITS_BY_LETTERS.items() for letter in letters}
"""Each letter has a test of whether it can stand for a node, given that node's likely type."""
MAY_BE_OF_A_TYPE = frozenset("IJKSTL")
WRITTEN_OUT = frozenset("NMXY")
FEWEST = dict.fromkeys(["ONE", "BODY", "OTHER", "LOOPS"], 1)
"""Each name of a run stands for at least this many nodes."""
FEWEST |= dict.fromkeys(["REST", "MORE", "ITEMS", "OTHERS", "OPTIONS"], 0)


@cache
def parsed(text: str, as_statements: bool = False) -> Any:
    """Parse one side of a pattern into an expression, or into a list of statements.

    A final `;` makes a statement of an expression.
    """
    tree = ast.parse(text)
    pair_up(tree)
    match tree.body:
        case [ast.Expr(value)] if not as_statements and not text.endswith(";"):
            return value
    return tree.body


def run_name(pattern: Any) -> str | None:
    """Return the name of a piece of a pattern, if it stands for a run of nodes."""
    match pattern:
        case (
            ast.Expr(ast.Name(name))
            | ast.Starred(ast.Name(name))
            | ast.keyword(None, ast.Name(name))
            | ast.comprehension(_, ast.Name(name))
        ) if name in FEWEST:
            return name
    return None
