"""This module tells whether a program runs code from outside, as `exec(input())` does.

Such code can do anything. The search goes back from each `exec` and `eval`, through variables, to
where their text comes from. A number holds no code, unless it is made into a character.
"""

import ast
import builtins
import re
from collections.abc import Iterator

from harness.pysource.observation.code import Code, text_of
from harness.pysource.observation.vocabulary import INPUTS, RUNS_CODE

_GIVE_NUMBERS = ("int", "float", "len", "ord", "range", "bool", "abs", "round")
_MAKE_CHARACTERS = ("chr", "bytes", "bytearray")
_ON_NUMBERS = (ast.Div, ast.FloorDiv, ast.Pow, ast.LShift, ast.RShift)
_RUNS_MORE = re.compile(r"\b(exec|eval)\b")
_PUTS_INTO = re.compile("append|extend|insert|add|update|setdefault|put|write|__set|__iadd")
_CONTAINERS = (ast.List, ast.ListComp, ast.Set, ast.SetComp, ast.Dict, ast.DictComp)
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
        numbers_count = numbers_count or _makes_characters(code, node)
        origins = {(each, numbers_count) for each in _origins(code, node, numbers_count)}
        waiting += origins - seen
        seen |= origins
    return False


def _texts_run_by(code: Code, read: ast.AST, is_alias: bool = False) -> Iterator[ast.AST | None]:
    """Yield what one mention of `exec` or `eval` is given, or None where there is no telling."""
    match code.parent[read]:
        case ast.Call() as call if call in code.executed:
            return  # Its code is searched with the rest.
        case ast.Call(function, [text, *_]) if function is read:
            yield text
        case ast.Call(ast.Name("map"), [function, texts]) if function is read:
            yield texts
        case ast.Assign([ast.Name() as name]) if not is_alias and code.reads(name):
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
    # Code that is yet to be put together may run some of its own.
    return isinstance(node, ast.arg) or _RUNS_MORE.search(text_of(node)) is not None


def _makes_characters(code: Code, node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Attribute(_, "to_bytes")):
            return True
        case ast.Call(function, arguments):
            return any(_is_builtin(code, each, _MAKE_CHARACTERS) for each in [function, *arguments])
        case ast.BinOp(template, ast.Mod()):
            return any("%c" in text_of(each) for each in ast.walk(template))
        case ast.FormattedValue(format_spec=ast.JoinedStr([*_, last])):
            return text_of(last).endswith("c")
    return False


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
    own = code.scopes.variable_of[name]
    # Code in a string finds whichever variable has the name when it runs.
    tied = [v for v in code.named[name.id] if v is own or "exec" in (v.scope.kind, own.scope.kind)]
    uses = [use for variable in tied for use in variable.uses]
    for use in uses:
        if isinstance(use.node, ast.pattern):
            return [code.tree]
        if use.role == "bind" and not isinstance(use.node, ast.Name):
            values.append(use.node)
        else:
            values += _stored_through(code, use.node)
    is_container = any(isinstance(each, _CONTAINERS) for each in values)
    if is_container and any(_is_shared(code, use.node) for use in uses):
        return [code.tree]  # Anything may be put into it under another name.
    return values


def _is_shared(code: Code, node: ast.AST) -> bool:
    """Tell whether a use of a variable gives its value another name, or hands it to a function."""
    match code.parent[node]:
        case ast.Assign(targets, value):
            return value is node or len(targets) > 1
        case ast.Call(ast.Name(function)):
            return not hasattr(builtins, function)
        case ast.Call(ast.Attribute(_, method)):
            return not hasattr(str, method)
    return False


def _stored_through(code: Code, node: ast.AST) -> list[ast.AST]:
    user = code.parent[node]
    match user:
        case ast.Tuple() | ast.List() | ast.Starred():
            return _stored_through(code, user)
        case ast.Subscript(owner, key, ast.Store()) if owner is node:
            return [key, *_stored_through(code, user)]
        case ast.Subscript(owner) if owner is node:
            return _stored_through(code, user)
        case ast.Attribute(_, method) if _PUTS_INTO.match(method):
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
