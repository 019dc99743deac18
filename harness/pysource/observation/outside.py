"""This module tells whether a program runs code from outside, as `exec(input())` does.

Such code can do anything. The search goes back from each `exec` and `eval`, through variables, to
where their text comes from. A number holds no code, unless it is made into a character.
"""

import ast
import re
from collections.abc import Iterator

from harness.pysource.observation.code import Code
from harness.pysource.observation.vocabulary import INPUTS, RUNS_CODE

_GIVE_NUMBERS = ("int", "float", "len", "ord", "range", "bool", "abs", "round")
_MAKE_CHARACTERS = ("chr", "bytes", "bytearray")
_ON_NUMBERS = (ast.Div, ast.FloorDiv, ast.Pow, ast.LShift, ast.RShift)
_NUMBER_FORMAT = re.compile(r"%[-+ #\d.]*[diouxXeEfgG%]")


def runs_outside_code(code: Code) -> bool:
    reads = [read for name in RUNS_CODE for read in code.given_reads(name)]
    # Each node comes with whether even a number in it may end up as code.
    waiting = [(text, False) for read in reads for text in _texts_run_by(code, read)]
    seen = set(waiting)
    while waiting:
        node, numbers_count = waiting.pop()
        if node is None or _is_input(code, node):
            return True
        numbers_count = numbers_count or _is_builtin_call(code, node, _MAKE_CHARACTERS)
        origins = {(each, numbers_count) for each in _origins(code, node, numbers_count)}
        waiting += origins - seen
        seen |= origins
    return False


def _texts_run_by(code: Code, read: ast.AST, is_alias: bool = False) -> Iterator[ast.AST | None]:
    """Yield what one mention of `exec` or `eval` is given, or None where there is no telling."""
    match code.parent[read]:
        case ast.Call(function, [text, *_]) if function is read:
            yield text
        case ast.Call(ast.Name("map"), [function, texts]) if function is read:
            yield texts
        case ast.Assign([ast.Name() as name]) if not is_alias:
            for each in code.reads(name):
                yield from _texts_run_by(code, each, is_alias=True)
        case _:
            yield None


def _is_input(code: Code, node: ast.AST) -> bool:
    match node:
        case ast.Attribute(_, name) | ast.alias(name):
            return name in INPUTS
        case ast.Name(name):
            return name in INPUTS and node in code.given_reads(name)
    return isinstance(node, ast.arg)


def _origins(code: Code, node: ast.AST, numbers_count: bool) -> list[ast.AST]:
    """Return the nodes whose text can get into the value of a node."""
    if isinstance(node, ast.Name):
        return _values_of(code, node)
    if numbers_count:
        return list(ast.iter_child_nodes(node))
    if _gives_numbers(code, node):
        return []
    match node:
        case ast.BinOp(text, ast.Mult(), _) if _is_text(text):
            return [text]
        case ast.BinOp(_, ast.Mult(), text) if _is_text(text):
            return [text]
        case ast.Subscript(value) | ast.ListComp(value) | ast.GeneratorExp(value):
            return [value]
        case ast.IfExp(_, one, other):
            return [one, other]
    return list(ast.iter_child_nodes(node))


def _gives_numbers(code: Code, node: ast.AST) -> bool:
    match node:
        case ast.Compare() | ast.UnaryOp():
            return True
        case ast.BinOp(ast.Constant(str(template)), ast.Mod()):
            return "%" not in _NUMBER_FORMAT.sub("", template)
        case ast.BinOp(_, operator):
            return isinstance(operator, _ON_NUMBERS)
        case ast.Call(ast.Name("map"), [function, _]):
            return _is_builtin(code, function, _GIVE_NUMBERS)
    return _is_builtin_call(code, node, _GIVE_NUMBERS)


def _is_text(node: ast.AST) -> bool:
    match node:
        case ast.Constant(str() | bytes()) | ast.JoinedStr():
            return True
        case ast.BinOp(left, ast.Add() | ast.Mult(), right):
            return _is_text(left) or _is_text(right)
        case ast.BinOp(left, ast.Mod()):
            return _is_text(left)
    return False


def _values_of(code: Code, name: ast.Name) -> list[ast.AST]:
    """Return whatever is assigned to a variable, or is put into the list that it holds."""
    values: list[ast.AST] = []
    for use in code.scopes.variable_of[name].uses:
        if use.role == "bind" and not isinstance(use.node, ast.Name):
            values.append(use.node)
        else:
            values += _stored_through(code, use.node)
    return values


def _stored_through(code: Code, node: ast.AST) -> list[ast.AST]:
    user = code.parent[node]
    match user:
        case ast.Tuple() | ast.List() | ast.Starred():
            return _stored_through(code, user)
        case ast.Subscript(owner) if owner is node:
            return _stored_through(code, user)
        case ast.Attribute(_, "append" | "extend" | "insert" | "add" | "update" | "setdefault"):
            return [code.parent[user]]
        case (
            ast.Assign(value=value)
            | ast.NamedExpr(value=value)
            | ast.AugAssign(value=value)
            | ast.AnnAssign(value=ast.expr() as value)
            | ast.withitem(context_expr=value)
            | ast.For(iter=value)
            | ast.comprehension(iter=value)
        ) if isinstance(getattr(node, "ctx", None), ast.Store):
            return [value]
    return []


def _is_builtin_call(code: Code, node: ast.AST, names: tuple[str, ...]) -> bool:
    return isinstance(node, ast.Call) and _is_builtin(code, node.func, names)


def _is_builtin(code: Code, node: ast.AST, names: tuple[str, ...]) -> bool:
    if not isinstance(node, ast.Name):
        return False
    return node.id in names and not code.scopes.variable_of[node].bindings
