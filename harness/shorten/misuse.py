"""This module finds code that is bound to fail, so that no tip leads to it."""

import ast

from harness.pysource.scopes import Variable
from harness.shorten.guesses import NUMBERS, Guesses
from harness.shorten.program import Program

_SEQUENCES = (str, bytes, list, tuple)
_ON_BITS = (ast.BitAnd, ast.BitOr, ast.BitXor, ast.LShift, ast.RShift)
_ON_SETS = (ast.BitAnd, ast.BitOr, ast.BitXor, ast.Sub)


def count_misuses(program: Program) -> int:
    """Count the operations that their values' types lack, and the locals that are never set."""
    guesses = Guesses(program)
    wrong_types = [node for node in program.nodes if _has_wrong_type(guesses, node)]
    never_set = [each for each in program.variables if _is_never_set(program, each)]
    return len(wrong_types) + len(never_set)


def _has_wrong_type(guesses: Guesses, node: ast.AST) -> bool:
    kind = guesses.evident_type
    match node:
        case ast.Attribute(owner, name):
            return kind(owner) is not None and not hasattr(kind(owner), name)
        case ast.Subscript(owner, ast.Slice()):
            return kind(owner) not in (None, range, *_SEQUENCES)
        case ast.Subscript(owner):
            return kind(owner) in (set, map, *NUMBERS)
        case ast.Call(ast.Name("len" | "reversed"), [items]):
            return kind(items) is map
        case ast.UnaryOp(ast.Invert(), operand):
            return kind(operand) is float
        case ast.AugAssign(target, ast.Add()) if kind(target) is list:
            return False  # It takes any iterable.
        case ast.BinOp(left, sign, right) | ast.AugAssign(left, sign, right):
            return not _can_combine({kind(left), kind(right)} - {None}, sign)
    return False


def _can_combine(kinds: set[type | None], sign: ast.operator) -> bool:
    """Tell whether an operator may take operands of the types that are known."""
    if kinds.issubset(NUMBERS):
        return float not in kinds or not isinstance(sign, _ON_BITS)
    if kinds == {set}:
        return isinstance(sign, _ON_SETS)
    if kinds == {dict}:
        return isinstance(sign, ast.BitOr)
    if isinstance(sign, ast.Add):
        return len(kinds) == 1 and kinds.issubset(_SEQUENCES)
    if isinstance(sign, ast.Mult):
        return kinds.issubset({int, bool, *_SEQUENCES})
    return isinstance(sign, ast.Mod)


def _is_never_set(program: Program, variable: Variable) -> bool:
    """Tell whether a function only updates a name, as by `+=`, which makes the name its own."""
    setters = [program.parent[each] for each in variable.bindings]
    is_only_updated = all(isinstance(each, ast.AugAssign) for each in setters)
    return variable.scope.kind == "function" and is_only_updated
