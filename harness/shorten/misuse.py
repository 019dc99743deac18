"""This module finds code that is bound to fail, so that no tip leads to it."""

import ast

from harness.pysource.scopes import Comprehension, Variable
from harness.shorten.guesses import NUMBERS, Guesses
from harness.shorten.program import LOOPS, Program, is_load, walk

_SEQUENCES = (str, bytes, list, tuple)
_MAY_SKIP = (ast.If, ast.IfExp, ast.BoolOp, ast.Compare, ast.Try, Comprehension, *LOOPS)
_ON_BITS = (ast.BitAnd, ast.BitOr, ast.BitXor, ast.LShift, ast.RShift)
_ON_SETS = (ast.BitAnd, ast.BitOr, ast.BitXor, ast.Sub)


def count_misuses(program: Program) -> int:
    guesses = Guesses(program)
    calls = program.of_type(ast.Call)
    wrong_types = [node for node in program.nodes if _has_wrong_type(guesses, node)]
    never_set = [each for each in program.variables if _is_never_set(program, each)]
    endless = [call for call in calls if _always_recurses(program, call)]
    in_vain = [call for call in calls if _sets_a_local_in_vain(program, call)]
    return len([*wrong_types, *never_set, *endless, *in_vain])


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


def _always_recurses(program: Program, call: ast.Call) -> bool:
    """Tell whether a function calls itself here, and has no way to decide against it."""
    if call.func not in program.variable:
        return False
    bindings = program.variable[call.func].bindings
    for outer in program.ancestors(call):
        match outer:
            case ast.Lambda():
                names = getattr(program.parent[outer], "targets", [])
                return any(name in bindings for name in names)
            case ast.FunctionDef():
                returns = [node for node in walk(outer) if isinstance(node, ast.Return)]
                return outer in bindings and len(returns) < 2
            case _ if isinstance(outer, _MAY_SKIP):
                return False
    return False


def _sets_a_local_in_vain(program: Program, call: ast.Call) -> bool:
    """Tell whether a function runs a string that assigns, which never reaches its variables."""
    executed = program.observation.code.executed.get(call)
    if executed is None or program.scopes.scope_of[call].kind == "module":
        return False
    return any(isinstance(node, ast.Name) and not is_load(node) for node in walk(executed))


def _is_never_set(program: Program, variable: Variable) -> bool:
    """Tell whether a function only updates a name, as by `+=`, which makes the name its own."""
    setters = [program.parent[each] for each in variable.bindings]
    is_only_updated = all(isinstance(each, ast.AugAssign) for each in setters)
    return variable.scope.kind == "function" and is_only_updated
