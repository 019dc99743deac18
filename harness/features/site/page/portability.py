"""This module warns of what may run differently in the page than in the repository.

The page has a 32-bit CPython of its own version, with no threads, processes or signals.
"""

import ast
import io
import sys
import tokenize
import warnings
from collections.abc import Iterator
from contextlib import suppress

from harness.entry.entry import Entry
from harness.pysource.packed import CannotUnpack, plain
from harness.pysource.syntax import identifiers, parse

Version = tuple[int, int]

_WORD_SIZED = ("hash", "__hash__", "id", "maxsize", "getsizeof", "__sizeof__", "calcsize")
_MISSING_HERE = (
    *("threading", "_thread", "multiprocessing", "concurrent", "subprocess", "socket", "ctypes"),
    *("fork", "popen", "system", "signal"),
)
_ADDED_IN = {
    (3, 9): ("removeprefix", "removesuffix", "lcm", "nextafter", "randbytes", "graphlib"),
    (3, 10): ("pairwise", "bit_count", "aiter", "anext"),
    (3, 11): ("cbrt", "exp2", "tomllib"),
    (3, 12): ("batched", "sumprod", "binomialvariate"),
    (3, 13): ("fma", "z85encode", "z85decode"),
    (3, 14): ("compression", "zstd", "Placeholder", "heappop_max", "heappush_max", "heapify_max"),
}
_REMOVED_IN = {
    (3, 12): ("imp", "distutils"),
    (3, 13): ("audioop", "cgi", "crypt", "lib2to3", "pipes", "uu", "xdrlib"),
}
_SEE_LOCALS = {"eval", "exec", "locals", "vars", "dir"}
_KEEP_ORDER = {"list", "tuple", "str", "print", "join", "zip", "map", "filter", "enumerate", "iter"}


def portability_warnings(entry: Entry, python: Version) -> list[str]:
    """Return a sentence for each risk. `python` is the version that the repository judges on."""
    text = entry.text
    with suppress(CannotUnpack):
        text = plain(entry.source)
    tree = parse(text)
    if tree is None:
        return []
    names = identifiers(tree)
    return [*_about_version(text, tree, names, python), *_about_machine(tree, names)]


def _about_version(text: str, tree: ast.Module, names: set[str], python: Version) -> Iterator[str]:
    theirs = f"the repository’s Python {python[0]}.{python[1]}"
    if python < sys.version_info[:2] and not _parses_on(python, text):
        yield f"Its syntax is newer than {theirs}, where it will not compile."
    elif python < (3, 12) and _has_new_f_string(text):
        yield (
            "An f-string’s field holds its own quote, a backslash or a line break. "
            f"That will not compile on {theirs}."
        )
    for version, added in _ADDED_IN.items():
        if python < version:
            yield from (f"{name} is newer than {theirs}." for name in added if name in names)
    for version, removed in _REMOVED_IN.items():
        if python < version:
            yield from (
                f"{name} is gone here, but is in {theirs}." for name in removed if name in names
            )
    if python < (3, 12) and _evaluates_in_comprehension(tree):
        yield f"Inside a comprehension, eval and exec see fewer local names on {theirs} than here."
    elif python < (3, 13) and _executes_in_function(tree):
        yield f"What exec assigns inside a function lasts longer on {theirs} than here."


def _about_machine(tree: ast.Module, names: set[str]) -> Iterator[str]:
    for name in _WORD_SIZED:
        if name in names:
            yield f"{name} gives other values on this 32-bit Python than in the repository."
    if any(map(_takes_set_in_order, ast.walk(tree))):
        yield "A set’s order may differ in the repository, unless it holds small integers."
    if missing := [name for name in _MISSING_HERE if name in names]:
        yield f"This page cannot run {missing[0]} as the repository does; `golf check` can."


def _parses_on(python: Version, text: str) -> bool:
    with warnings.catch_warnings(action="ignore"), suppress(SyntaxError):
        return bool(ast.parse(text.removeprefix("\ufeff"), feature_version=python))
    return False


def _has_new_f_string(text: str) -> bool:
    """Find what Python 3.12 first allowed in a field, and what `ast` does not hold against it."""
    quotes: list[str] = []
    with warnings.catch_warnings(action="ignore"), suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(text, newline=None).readline):
            kind = tokenize.tok_name[token.type]
            if kind == "FSTRING_END":
                quotes.pop()
            fields = quotes
            if kind == "FSTRING_MIDDLE":  # It is no part of a field of its own string.
                fields = quotes[:-1]
            if any(_breaks_field(kind, token.string, quote) for quote in fields):
                return True
            if kind == "FSTRING_START":
                quotes.append(token.string.lstrip("fFrR"))
    return False


def _breaks_field(kind: str, token: str, quote: str) -> bool:
    if kind == "COMMENT" or quote in token or "\\" in token:
        return True
    return "\n" in token and len(quote) == 1


def _called_name(node: ast.AST) -> str:
    match node:
        case ast.Call(func=ast.Name(name) | ast.Attribute(attr=name)):
            return name
    return ""


def _within_functions(tree: ast.Module) -> list[ast.AST]:
    """Return every node that is inside a function or a lambda."""
    inside: list[ast.AST] = []
    outside: list[ast.AST] = [tree]
    while outside:
        node = outside.pop()
        if isinstance(node, ast.Lambda | ast.FunctionDef):
            inside += ast.walk(node)
        else:
            outside += ast.iter_child_nodes(node)
    return inside


def _evaluates_in_comprehension(tree: ast.Module) -> bool:
    for node in _within_functions(tree):
        is_inlined = isinstance(node, ast.ListComp | ast.SetComp | ast.DictComp)
        if is_inlined and _SEE_LOCALS.intersection(map(_called_name, ast.walk(node))):
            return True
    return False


def _executes_in_function(tree: ast.Module) -> bool:
    """Find an exec whose assignments a later call may look for, which Python 3.13 forgets."""
    called = [name for name in map(_called_name, _within_functions(tree)) if name in _SEE_LOCALS]
    return "exec" in called and len(called) > 1


def _takes_set_in_order(node: ast.AST) -> bool:
    match node:
        case ast.For(iter=taken) | ast.comprehension(iter=taken) | ast.Starred(value=taken):
            return _is_set(taken)
        case ast.Assign(targets=[ast.Tuple()], value=taken):
            return _is_set(taken)
        case ast.Call(func=ast.Attribute(value=taken, attr="pop")):
            return _is_set(taken)
        case ast.Call(args=arguments, keywords=keywords):
            keeps_order = _called_name(node) in _KEEP_ORDER or bool(keywords)
            return keeps_order and any(map(_is_set, arguments))
    return False


def _is_set(node: ast.expr) -> bool:
    while isinstance(node, ast.BinOp):
        node = node.left
    return isinstance(node, ast.Set | ast.SetComp) or _called_name(node) in ("set", "frozenset")
