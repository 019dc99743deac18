"""This module parses a Python source, and tells whether the harness knows all of its syntax."""

import ast
import warnings
from typing import TypeGuard

_KNOWN_NODES = """
    Module FunctionDef AsyncFunctionDef ClassDef Return Delete Assign AugAssign AnnAssign For
    AsyncFor While If With AsyncWith Match Raise Try TryStar Assert Import ImportFrom Global
    Nonlocal Expr Pass Break Continue BoolOp NamedExpr BinOp UnaryOp Lambda IfExp Dict Set ListComp
    SetComp DictComp GeneratorExp Await Yield YieldFrom Compare Call FormattedValue JoinedStr
    Constant Attribute Subscript Starred Name List Tuple Slice Load Store Del And Or Add Sub Mult
    MatMult Div Mod Pow LShift RShift BitOr BitXor BitAnd FloorDiv Invert Not UAdd USub Eq NotEq Lt
    LtE Gt GtE Is IsNot In NotIn comprehension ExceptHandler arguments arg keyword alias withitem
    match_case MatchValue MatchSingleton MatchSequence MatchMapping MatchClass MatchStar MatchAs
    MatchOr
"""
_KNOWN_FIELDS = """
    annotation arg args asname attr bases body cases cause cls comparators context_expr conversion
    ctx decorator_list defaults elt elts exc finalbody format_spec func generators guard handlers id
    ifs is_async items iter key keys keywords kind kw_defaults kwarg kwd_attrs kwd_patterns
    kwonlyargs left level lower module msg name names op operand ops optional_vars orelse pattern
    patterns posonlyargs rest returns right simple slice step subject target targets test type
    type_comment type_ignores upper value values vararg
"""
# These are the nodes of Python 3.11, each with the fields that later versions have added to it.
_NEWER_FIELDS = {
    node: set(node._fields) - set(_KNOWN_FIELDS.split())
    for node in (getattr(ast, name) for name in _KNOWN_NODES.split())
}


def parse(text: str) -> ast.Module | None:
    """Return a source's tree, or None if the harness's own Python cannot parse it."""
    try:
        with warnings.catch_warnings(action="ignore"):  # Golfed code is full of `1if` and `\_`.
            return ast.parse(text.removeprefix("\ufeff"))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def compiles(text: str) -> bool:
    """Tell whether a source is a program. The parser alone lets a misplaced `:=` through."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(text, "<source>", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def shape(text: str) -> str | None:
    """Describe a program without its layout: two texts of one shape are the same program."""
    tree = parse(text)
    if tree is None:
        return None
    try:
        return ast.dump(tree)
    except (ValueError, RecursionError):
        return None


def identifiers(tree: ast.AST) -> set[str]:
    """Return the names of the variables, attributes and modules in a tree."""
    found = set()
    for node in ast.walk(tree):
        match node:
            case ast.Name(name) | ast.Attribute(_, name) | ast.alias(name):
                found.update(name.split("."))
            case ast.ImportFrom(str(module)):
                found.update(module.split("."))
    return found


def position(node: ast.AST) -> tuple[int, int]:
    """Return a node's line and column, or zeros for a node that has no place in a source."""
    return getattr(node, "lineno", 0), getattr(node, "col_offset", 0)


def is_star_import(node: ast.AST) -> TypeGuard[ast.ImportFrom]:
    return isinstance(node, ast.ImportFrom) and node.names[0].name == "*"


def is_unknown(node: ast.AST) -> bool:
    """Tell whether a node is syntax that came after Python 3.11.

    The harness cannot print such syntax, nor follow its names.
    """
    if type(node) not in _NEWER_FIELDS:
        return True
    match node:
        case ast.DictComp(value=None):
            return True
        case (
            ast.ListComp(ast.Starred())
            | ast.SetComp(ast.Starred())
            | ast.GeneratorExp(ast.Starred())
        ):
            return True
    return any(getattr(node, field, None) for field in _NEWER_FIELDS[type(node)])


def has_unknown_syntax(tree: ast.AST) -> bool:
    return any(map(is_unknown, ast.walk(tree)))
