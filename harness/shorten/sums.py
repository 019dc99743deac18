"""This module finds the ways to write a sum of whole numbers, with its constants added up."""

import ast
from collections.abc import Iterator

Term = tuple[int, ast.expr]
"""A term is a sign, 1 or -1, and what it stands before."""


def sums(node: ast.AST) -> Iterator[ast.expr]:
    """Yield the ways. A sum with no number written in it has none: it may add strings or lists."""
    if not isinstance(getattr(node, "op", None), ast.Add | ast.Sub | ast.USub | ast.Invert):
        return
    assert isinstance(node, ast.expr)
    terms, numbers = _flat(node, 1)
    if not numbers or not terms:
        return
    total = sum(numbers)
    if total > 0:
        yield _added([*terms, (1, ast.Constant(total))])
    elif total < 0:
        yield _added([*terms, (-1, ast.Constant(-total))])
    else:
        yield _added(terms)
    if abs(total) == 1:
        # `~n` is `-n-1`, so any term can take the 1 with it.
        for at, (sign, term) in enumerate(terms):
            inverted = ast.UnaryOp(ast.Invert(), _signed(sign * total, term))
            yield _added([*terms[:at], (-total, inverted), *terms[at + 1 :]])


def _flat(node: ast.expr, sign: int) -> tuple[list[Term], list[int]]:
    """Split a sum into its numbers and its other terms."""
    match node:
        case ast.Constant(int(number)):
            return [], [sign * number]
        case ast.UnaryOp(ast.USub(), operand):
            return _flat(operand, -sign)
        case ast.UnaryOp(ast.Invert(), operand):
            terms, numbers = _flat(operand, -sign)
            return terms, [*numbers, -sign]
        case ast.BinOp(left, ast.Add() | ast.Sub() as operator, right):
            terms, numbers = _flat(left, sign)
            if isinstance(operator, ast.Sub):
                sign = -sign
            more_terms, more_numbers = _flat(right, sign)
            return terms + more_terms, numbers + more_numbers
    return [(sign, node)], []


def _added(terms: list[Term]) -> ast.expr:
    """Write the sum. A term that is added goes first, where it needs no sign."""
    first = next((at for at, (sign, _) in enumerate(terms) if sign > 0), 0)
    total = _signed(*terms[first])
    for sign, term in terms[:first] + terms[first + 1 :]:
        if sign > 0:
            total = ast.BinOp(total, ast.Add(), term)
        else:
            total = ast.BinOp(total, ast.Sub(), term)
    return total


def _signed(sign: int, term: ast.expr) -> ast.expr:
    if sign > 0:
        return term
    return ast.UnaryOp(ast.USub(), term)
