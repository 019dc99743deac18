"""These rewrites say once what two comparisons or two branches both say."""

import ast
from collections.abc import Iterator
from itertools import product
from typing import Any

from harness.shorten.excerpts import shared_ends
from harness.shorten.matching import Finder, literal
from harness.shorten.program import MIRRORED, Changes, Program, changed, children, is_load
from harness.shorten.rewrites import rewrite


@rewrite("for n in range(9):print(n>2 and n<6,n>1 and n%2>0)")
def chain_comparisons(finder: Finder) -> Iterator[Changes]:
    """`a<b<c` is `a<b and b<c`, and a link between two constants joins any two comparisons."""
    for node in finder.program.nodes:
        match node:
            case ast.BoolOp(ast.And(), [ast.BoolOp(ast.And(), [before, left]), right]):
                for chain in _chains(finder.program, left, right):
                    yield {node: ast.BoolOp(ast.And(), [before, chain])}
            case ast.BoolOp(ast.And(), [left, right]):
                yield from ({node: chain} for chain in _chains(finder.program, left, right))
            case ast.BinOp(left, ast.Mult() | ast.BitAnd(), right):
                yield from ({node: chain} for chain in _chains(finder.program, left, right))


@rewrite("for n in range(9):print(2<=n<=5)")
def strict_chain(finder: Finder) -> Iterator[Changes]:
    """At the end of a chain too, `<=n` is `<n+1` and `==0` is `<1`."""
    for node in finder.program.of_type(ast.Compare):
        if len(node.ops) < 2:
            continue
        for chain in _turns(node):
            *signs, sign = chain.ops
            *values, end = chain.comparators
            if strict := _strict(sign, end):
                sign, bound = strict
                yield {node: ast.Compare(chain.left, [*signs, sign], [*values, literal(bound)])}


def _strict(sign: ast.cmpop, end: ast.expr) -> tuple[ast.cmpop, int] | None:
    match sign, end:
        case ast.LtE(), ast.Constant(int(bound)):
            return ast.Lt(), bound + 1
        case ast.GtE(), ast.Constant(int(bound)):
            return ast.Gt(), bound - 1
        case ast.Eq(), ast.Constant(int(0)):
            return ast.Lt(), 1
    return None


@rewrite("for n in 0,1:print('yes')if n else print('no')")
def factor_branches(finder: Finder) -> Iterator[Changes]:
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
def roll_up(finder: Finder) -> Iterator[Changes]:
    """Statements that differ in one part are a loop over that part."""
    program = finder.program
    for block in program.blocks:
        for at, first in enumerate(block[:-1]):
            for part, _ in _differences(program, first, block[at + 1]):
                values, changes = [part], {}
                for later in block[at + 1 :]:
                    value = dict(_differences(program, first, later)).get(part)
                    if value is None:
                        break
                    values.append(value)
                    changes[later] = ()
                body = [program.rewritten({part: finder.build("Z")}, first)]
                if _is_value(program, part):
                    loop = finder.build("for Z in A:BODY", A=ast.Tuple(values), BODY=body)
                    yield changes | {first: loop}


def _differences(program: Program, one: ast.AST, other: ast.AST) -> Iterator[tuple[Any, Any]]:
    """Yield ever smaller pairs of parts, outside which two trees are the same."""
    while type(one) is type(other):
        pairs = zip(children(one), children(other), strict=False)
        differing = [(a, b) for a, b in pairs if program.text(a) != program.text(b)]
        if len(differing) != 1:
            return
        [(a, b)] = differing
        if not _are_interchangeable(a, b):
            return
        if program.text(program.rewritten({a: b}, one)) != program.text(other):
            return
        yield a, b
        one, other = a, b


def _are_interchangeable(one: ast.AST, other: ast.AST) -> bool:
    """Tell whether one node could stand in the place of another, as no keyword can for a value."""
    kinds = (ast.expr, ast.stmt, type(one))
    return any(isinstance(one, kind) and isinstance(other, kind) for kind in kinds)


def _factored(
    finder: Finder, node: ast.AST, one: ast.AST, other: ast.AST, choice: str, test: ast.expr
) -> Iterator[Changes]:
    """Yield `one` in the place of `node`, with a `choice` only where `other` differs from it."""
    program, whole = finder.program, one
    for a, b in _differences(program, one, other):
        one, other = a, b
        if all(_is_value(program, each) for each in (a, b)):
            yield {node: program.rewritten({a: finder.build(choice, A=a, B=b, C=test)}, whole)}
    match one, other:
        case ast.Constant(str(first)), ast.Constant(str(second)) if _is_value(program, one):
            start, end = shared_ends(first, second)
            a, b = (ast.Constant(each[start : len(each) - end]) for each in (first, second))
            chosen = finder.build(choice, A=a, B=b, C=test)
            if start:
                chosen = ast.BinOp(ast.Constant(first[:start]), ast.Add(), chosen)
            if end:
                chosen = ast.BinOp(chosen, ast.Add(), ast.Constant(first[-end:]))
            if start or end:
                yield {node: program.rewritten({one: chosen}, whole)}


def _is_value(program: Program, node: ast.AST) -> bool:
    if isinstance(node, ast.Starred | ast.Slice) or isinstance(program.parent[node], ast.JoinedStr):
        return False
    return isinstance(node, ast.expr) and is_load(node)


def _chains(program: Program, left: ast.expr, right: ast.expr) -> Iterator[ast.Compare]:
    lefts, rights = _turns(left), _turns(right)
    for one, other in [*product(lefts, rights), *product(rights, lefts)]:
        end, start = one.comparators[-1], other.left
        signs, values = [*one.ops], [*one.comparators]
        if program.text(end) != program.text(start):
            link = _link(end, start)
            if link is None:
                continue
            signs.append(link)
            values.append(start)
        yield changed(one, ops=signs + other.ops, comparators=values + other.comparators)


def _link(end: ast.expr, start: ast.expr) -> ast.cmpop | None:
    """Return a comparison that holds, or is likely to, between two operands."""
    match end, start:
        case ast.Constant(int(one)), ast.Constant(int(other)):
            ascends = one < other
        case ast.Constant(str(first)), ast.Constant(str(second)):
            ascends = first < second
        case ast.Constant(), _:
            return ast.NotEq()
        case _:
            return None
    return ast.Lt() if ascends else ast.Gt()


def _turns(node: ast.expr) -> list[ast.Compare]:
    """Return a comparison as it reads from either end."""
    if not isinstance(node, ast.Compare):
        return []
    if any(type(sign) not in MIRRORED for sign in node.ops):
        return [node]
    last, *others = [node.left, *node.comparators][::-1]
    return [node, ast.Compare(last, [MIRRORED[type(sign)]() for sign in node.ops[::-1]], others)]
