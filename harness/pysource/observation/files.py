"""This module tells whether a program may open or measure a file, which could be its source."""

import ast
from collections.abc import Iterator

from harness.pysource.modules import exports
from harness.pysource.observation.code import Code
from harness.pysource.observation.vocabulary import STREAMS, is_harmless


def may_reach_a_file(code: Code) -> bool:
    if not all(_opens_a_stream(code, read) for read in code.given_reads("open")):
        return True
    if not all(exports(star.module or "") for star in code.stars):
        return True
    return not all(_is_harmless_use(code, path, use) for path, use in _imported(code))


def _imported(code: Code) -> Iterator[tuple[str, ast.AST]]:
    """Yield each node that stands for a module or a module's member, with its dotted path."""
    for node in code.nodes:
        if isinstance(node, ast.alias) and node.name != "*":
            path = _path_bound_by(node, code.parent[node])
            yield from ((path, read) for read in code.reads(node))
    for star in code.stars:
        # `open` must be given a stream, whichever module it comes from.
        for name in (exports(star.module or "") or set()) & code.named.keys() - {"open"}:
            yield from ((f"{star.module}.{name}", read) for read in code.given_reads(name))
    for read in code.given_reads("__import__"):
        match code.call_of(read):
            case ast.Call(_, [ast.Constant(str(module))]) as call:
                yield module.partition(".")[0], call
            case _:
                yield "__import__", read


def _path_bound_by(alias: ast.alias, statement: ast.AST) -> str:
    if isinstance(statement, ast.ImportFrom):
        return f"{statement.module}.{alias.name}"
    if alias.asname:
        return alias.name
    return alias.name.partition(".")[0]


def _is_harmless_use(code: Code, path: str, use: ast.AST, is_alias: bool = False) -> bool:
    if is_harmless(path):
        return True
    if path == "fileinput.input":
        return _reads_standard_input(code, use)
    match code.parent[use]:
        case ast.Attribute(_, member) as attribute:
            return _is_harmless_use(code, f"{path}.{member}", attribute, is_alias)
        case ast.Assign([ast.Name() as name]) if not is_alias:
            reads = code.reads(name)
            return all(_is_harmless_use(code, path, read, is_alias=True) for read in reads)
    return False


def _reads_standard_input(code: Code, function: ast.AST) -> bool:
    """Tell whether `fileinput.input` is given no file, neither in its call nor by `argv`."""
    call = code.call_of(function)
    if call is None or call.args or call.keywords:
        return False
    attributes = {node.attr for node in code.nodes if isinstance(node, ast.Attribute)}
    return "argv" not in attributes and "argv" not in code.named


def _opens_a_stream(code: Code, read: ast.AST, is_alias: bool = False) -> bool:
    match code.parent[read]:
        case ast.Call(function, [first, *_]):
            return function is read and _is_stream(code, first)
        case ast.Assign([ast.Name() as name]) if not is_alias:
            return all(_opens_a_stream(code, each, is_alias=True) for each in code.reads(name))
    return False


def _is_stream(code: Code, node: ast.AST, is_value: bool = False) -> bool:
    match node:
        case ast.Constant(value):
            return isinstance(value, int) or value in STREAMS
        case ast.Call(ast.Attribute(_, "fileno")):
            return True
        case ast.NamedExpr(_, inner):
            return _is_stream(code, inner, is_value)
        case ast.Name() if not is_value:
            setters = [code.parent[each] for each in code.scopes.variable_of[node].bindings]
            values = [getattr(each, "value", each) for each in setters]
            return bool(values) and all(_is_stream(code, each, is_value=True) for each in values)
    return False
