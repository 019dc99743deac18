"""Parsing a Python source, without running it."""

import ast
import warnings


def parse(text: str, grammar: tuple[int, int] | None = None) -> ast.Module | None:
    """None for what the harness's own Python cannot parse."""
    try:
        with warnings.catch_warnings(action="ignore"):  # Golfed code is full of `1if` and `\_`.
            return ast.parse(text.removeprefix("\ufeff"), feature_version=grammar)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def shape(text: str) -> str | None:
    """The program without its layout: two texts of one shape are the same program."""
    tree = parse(text)
    try:
        return ast.dump(tree) if tree else None
    except (ValueError, RecursionError):
        return None


def identifiers(tree: ast.AST) -> set[str]:
    """The variables, attributes and modules that a program names."""
    found = set()
    for node in ast.walk(tree):
        match node:
            case ast.Name(name) | ast.Attribute(_, name) | ast.alias(name):
                found.update(name.split("."))
            case ast.ImportFrom(str(module)):
                found.update(module.split("."))
    return found
