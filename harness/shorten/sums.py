"""The ways to write a sum of whole numbers, once its constants are added up."""

import ast
from collections.abc import Iterator
from functools import reduce

Term = tuple[int, ast.expr]
"""A sign, 1 or -1, and what it stands before."""


def sums(node: ast.AST) -> Iterator[ast.expr]:
    """Nothing for a sum with no number written in it, which may be one of strings or lists."""
    if not isinstance(getattr(node, "op", None), ast.Add | ast.Sub | ast.USub | ast.Invert):
        return
    assert isinstance(node, ast.expr)
    terms, numbers = _flat(node, 1)
    if not numbers or not terms:
        return
    total = sum(numbers)
    yield _added([*terms, (1 if total > 0 else -1, ast.Constant(abs(total)))] if total else terms)
    for at, (sign, term) in enumerate(terms if abs(total) == 1 else ()):
        # `~n` is `-n-1`, so it can take a 1 with it.
        inner = term if sign == total else ast.UnaryOp(ast.USub(), term)
        yield _added([*terms[:at], (-total, ast.UnaryOp(ast.Invert(), inner)), *terms[at + 1 :]])


def _flat(node: ast.expr, sign: int) -> tuple[list[Term], list[int]]:
    match node:
        case ast.Constant(int(number)):
            return [], [sign * number]
        case ast.UnaryOp(ast.USub() | ast.Invert() as operator, operand):
            terms, numbers = _flat(operand, -sign)
            return terms, numbers + [-sign] * isinstance(operator, ast.Invert)
        case ast.BinOp(left, ast.Add() | ast.Sub() as operator, right):
            terms, numbers = _flat(left, sign)
            more = _flat(right, sign if isinstance(operator, ast.Add) else -sign)
            return terms + more[0], numbers + more[1]
    return [(sign, node)], []


def _added(terms: list[Term]) -> ast.expr:
    """One that is added goes first, where it needs no sign."""
    at = next((at for at, (sign, _) in enumerate(terms) if sign > 0), 0)
    (sign, first), others = terms[at], terms[:at] + terms[at + 1 :]
    return reduce(
        lambda total, term: ast.BinOp(total, ast.Add() if term[0] > 0 else ast.Sub(), term[1]),
        others,
        first if sign > 0 else ast.UnaryOp(ast.USub(), first),
    )
