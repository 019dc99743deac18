"""Saying once what two comparisons or two branches both say."""

import ast
from collections.abc import Iterator
from itertools import product
from typing import Any

from harness.shorten.literals import shared_ends
from harness.shorten.patterns import Finder, literal
from harness.shorten.program import MIRRORED, Edits, Program, changed, children, is_load
from harness.shorten.rewrites import rewrite


@rewrite("for n in range(9):print(n>2 and n<6,n>1 and n%2>0)")
def chain_comparisons(finder: Finder) -> Iterator[Edits]:
    """`a<b<c` is `a<b and b<c`, and a link between two constants joins any two comparisons."""
    for node in finder.program.nodes:
        match node:
            case ast.BoolOp(ast.And(), [ast.BoolOp(ast.And(), [before, left]), right]):
                for chain in _chains(finder.program, left, right):
                    yield {node: ast.BoolOp(ast.And(), [before, chain])}
            case ast.BoolOp(ast.And(), [left, right]) | ast.BinOp(
                left, ast.Mult() | ast.BitAnd(), right
            ):
                yield from ({node: chain} for chain in _chains(finder.program, left, right))


@rewrite("for n in range(9):print(2<=n<=5)")
def strict_chain(finder: Finder) -> Iterator[Edits]:
    """At the end of a chain too, `<=n` is `<n+1` and `==0` is `<1`."""
    for node in finder.program.of_type(ast.Compare):
        for chain in _turns(node) if node.ops[1:] else ():
            (*signs, sign), (*values, end) = chain.ops, chain.comparators
            if isinstance(end, ast.Constant) and type(end.value) is int:
                for strict, bound in (ast.Lt(), end.value + 1), (ast.Gt(), end.value - 1):
                    if isinstance(sign, ast.LtE if bound > end.value else ast.GtE) or (
                        isinstance(sign, ast.Eq) and end.value == 0 < bound
                    ):
                        yield {
                            node: ast.Compare(
                                chain.left, [*signs, strict], [*values, literal(bound)]
                            )
                        }


@rewrite("for n in 0,1:print('yes')if n else print('no')")
def factor_branches(finder: Finder) -> Iterator[Edits]:
    """Where two branches differ in one part, only that part needs choosing."""
    for node in finder.program.nodes:
        match node:
            case ast.IfExp(test, one, other):
                yield from _factored(finder, node, one, other, "A if C else B", test)
            case ast.If(test, [first], [second]):
                yield from _factored(finder, node, first, second, "A if C else B", test)
            case ast.Subscript(ast.List([one, other]), index) if not isinstance(index, ast.Slice):
                yield from _factored(finder, node, one, other, "[A,B][C]", index)


@rewrite("print('to',1,end='!');print('to',2,end='!');print('to',3,end='!')")
def roll_up(finder: Finder) -> Iterator[Edits]:
    """Statements that differ in one part are a loop over that part."""
    program = finder.program
    for block in program.blocks:
        for at, first in enumerate(block[:-1]):
            for part, _ in _differences(program, first, block[at + 1]):
                values, edits = [part], {}
                for later in block[at + 1 :]:
                    if not (value := dict(_differences(program, first, later)).get(part)):
                        break
                    values.append(value)
                    edits[later] = ()
                body = [program.edited({part: finder.build("Z")}, first)]
                if _is_value(program, part):
                    loop = finder.build("for Z in A:BODY", A=ast.Tuple(values), BODY=body)
                    yield edits | {first: loop}


def _differences(program: Program, one: ast.AST, other: ast.AST) -> Iterator[tuple[Any, Any]]:
    """Ever smaller parts, outside which the two are the same."""
    while type(one) is type(other):
        pairs = zip(children(one), children(other), strict=False)
        differing = [(a, b) for a, b in pairs if program.text(a) != program.text(b)]
        if len(differing) != 1:
            return
        [(a, b)] = differing
        if program.text(program.edited({a: b}, one)) != program.text(other):
            return
        yield a, b
        one, other = a, b


def _factored(
    finder: Finder, node: ast.AST, one: ast.AST, other: ast.AST, choice: str, test: ast.expr
) -> Iterator[Edits]:
    program, whole = finder.program, one
    for a, b in _differences(program, one, other):
        one, other = a, b
        if all(_is_value(program, each) for each in (a, b)):
            yield {node: program.edited({a: finder.build(choice, A=a, B=b, C=test)}, whole)}
    match one, other:
        case ast.Constant(str(first)), ast.Constant(str(second)) if _is_value(program, one):
            start, end = shared_ends(first, second)
            a, b = (
                ast.Constant(each[len(start) : len(each) - len(end)]) for each in (first, second)
            )
            template = f"{start!r}+" * bool(start) + f"({choice})" + f"+{end!r}" * bool(end)
            if start or end:
                yield {node: program.edited({one: finder.build(template, A=a, B=b, C=test)}, whole)}


def _is_value(program: Program, node: ast.AST) -> bool:
    is_part = isinstance(node, ast.Starred | ast.Slice) or isinstance(
        program.parent[node], ast.JoinedStr
    )
    return isinstance(node, ast.expr) and is_load(node) and not is_part


def _chains(program: Program, left: ast.expr, right: ast.expr) -> Iterator[ast.Compare]:
    for one, other in [
        *product(_turns(left), _turns(right)),
        *product(_turns(right), _turns(left)),
    ]:
        end, start = one.comparators[-1], other.left
        link: list[ast.cmpop] = []
        if program.text(end) != program.text(start):
            match end, start:
                case ast.Constant(int(a)), ast.Constant(int(b)):
                    link = [ast.Lt() if a < b else ast.Gt()]
                case ast.Constant(str(x)), ast.Constant(str(y)):
                    link = [ast.Lt() if x < y else ast.Gt()]
                case ast.Constant(), _:
                    link = [ast.NotEq()]
                case _:
                    continue
        values = [*one.comparators, *[start] * len(link), *other.comparators]
        yield changed(one, ops=[*one.ops, *link, *other.ops], comparators=values)


def _turns(node: ast.expr) -> list[ast.Compare]:
    """A comparison, read from either end."""
    if not isinstance(node, ast.Compare):
        return []
    if any(type(sign) not in MIRRORED for sign in node.ops):
        return [node]
    last, *others = [node.left, *node.comparators][::-1]
    return [node, ast.Compare(last, [MIRRORED[type(sign)]() for sign in node.ops[::-1]], others)]
