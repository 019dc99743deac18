"""These rewrites try whether a part is needed at all."""

import ast
from collections.abc import Iterator
from itertools import permutations

from harness.shorten.matching import Finder
from harness.shorten.program import Changes, changed, children, is_load, loads, walk
from harness.shorten.rewrites import rewrite
from harness.shorten.rewrites.variables import renamed

_SHORTER: dict[type, tuple[type, ...]] = {
    ast.Eq: (ast.Lt, ast.Gt),
    ast.LtE: (ast.Lt,),
    ast.GtE: (ast.Gt,),
    ast.In: (ast.Lt, ast.Gt, ast.Eq),
    ast.NotIn: (ast.Lt, ast.Gt, ast.NotEq),
}
_SIGNS = (ast.Add, ast.Sub, ast.Mult, ast.Mod, ast.BitAnd, ast.BitOr, ast.BitXor, ast.RShift)
_LONGEST_REPLACED = 12
_MOST_STARTS = 6


@rewrite("n=1\nif n>0:print(n)\nn=2", "blind")
def drop_statement(finder: Finder) -> Iterator[Changes]:
    """The answers are the same without it."""
    for node in finder.program.of_type(ast.stmt):
        if not isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef):
            yield {node: []}
        if isinstance(node, ast.If | ast.Try | ast.While):
            yield {node: node.body}
            if node.orelse:
                yield {node: node.orelse}
        if isinstance(node, ast.While):
            yield {node: ast.If(node.test, node.body, [])}


@rewrite("print(max(3,0)%7)", "blind")
def keep_part(finder: Finder) -> Iterator[Changes]:
    """One part of the expression gives the same answers as the whole."""
    for node in _values(finder):
        if finder.guesses.called(node) == "print":
            continue
        parts = children(node)
        if isinstance(node, ast.Call):
            parts = [*node.args, *children(node.func)]
        for part in parts:
            is_piece = isinstance(part, ast.Starred | ast.Slice | ast.FormattedValue)
            if isinstance(part, ast.expr) and not is_piece:
                yield {node: part}


@rewrite("for n in range(1,9):n>6and print(n)", "blind")
def drop_item(finder: Finder) -> Iterator[Changes]:
    """The answers are the same without this argument, bound or condition."""
    for node in finder.program.nodes:
        match node:
            case ast.Call(_, args, keywords) if len(args) + len(keywords) > 1:
                yield from ({each: []} for each in [*args, *keywords])
            case ast.List(items) | ast.Tuple(items) if len(items) > 1 and is_load(node):
                yield from ({each: []} for each in (items[0], items[-1]))
            case ast.Slice():
                yield from ({bound: []} for bound in children(node))
            case ast.comprehension(ifs=tests):
                yield from ({test: []} for test in tests)
            case ast.Compare(_, [_, _, *_] as signs, values):
                yield {node: changed(node, ops=signs[:-1], comparators=values[:-1])}
                yield {node: ast.Compare(values[0], signs[1:], values[1:])}
            case ast.Constant(str(text)) if len(text) > 1:
                yield from ({node: ast.Constant(each)} for each in (text[1:], text[:-1]))


@rewrite("for n in range(100):n*n<50and print(n)", "blind")
def shorter_number(finder: Finder) -> Iterator[Changes]:
    """A number with fewer digits gives the same answers."""
    for node in finder.program.of_type(ast.Constant):
        if type(node.value) is int and 9 < node.value < 1 << 64:
            digits = len(str(node.value))
            nines = 10 ** (digits - 1) - 1
            values = [nines, 9]
            values += [9**power for power in (digits, digits + 1) if power > 4]
            if isinstance(getattr(finder.program.parent[node], "op", None), ast.Mod):
                values += [each for each in range(2, min(nines, 99) + 1) if node.value % each == 0]
            for value in dict.fromkeys(values):
                yield {node: ast.Constant(value)}
        elif type(node.value) is float and node.value < 1e9:
            yield from ({node: ast.Constant(round(node.value, places))} for places in range(1, 6))


@rewrite("for n in range(4):print(n==3,(n+2)*1)", "blind")
def other_operator(finder: Finder) -> Iterator[Changes]:
    """For these values a shorter operator, or one that needs no brackets, gives the same."""
    for node in finder.program.nodes:
        match node:
            case ast.Compare(_, signs):
                for at, sign in enumerate(signs):
                    for other in _SHORTER.get(type(sign), ()):
                        yield {node: changed(node, ops=[*signs[:at], other(), *signs[at + 1 :]])}
            case ast.BinOp(left, _, right) | ast.BoolOp(_, [left, right]):
                yield from ({node: ast.BinOp(left, other(), right)} for other in _SIGNS)
        match node:
            case ast.BinOp(ast.BinOp(a, inner, b), outer, c):
                yield {node: ast.BinOp(a, inner, ast.BinOp(b, outer, c))}
            case ast.BinOp(a, outer, ast.BinOp(b, inner, c)):
                yield {node: ast.BinOp(ast.BinOp(a, outer, b), inner, c)}


@rewrite("n=50\nprint(n,25*2)", "blind")
def any_value(finder: Finder) -> Iterator[Changes]:
    """A variable that is at hand, or a digit, gives the same answers."""
    program, guesses = finder.program, finder.guesses
    for node in _values(finder):
        kind = guesses.type_of(node)
        is_worth_it = 1 < len(program.text(node)) <= _LONGEST_REPLACED
        if kind is None or not is_worth_it or guesses.is_discarded(node):
            continue
        own = {each.id for each in walk(node) if isinstance(each, ast.Name)}
        for scope in program.scopes.scope_of[node].outwards():
            for name, variable in scope.variables.items():
                is_other = variable.bindings and name not in own
                if is_other and any(guesses.type_of(use) is kind for use in loads(variable)[:1]):
                    yield {node: ast.Name(name)}
        if kind in (int, bool):
            yield from ({node: ast.Constant(digit)} for digit in (0, 1, 9))


@rewrite("a=1\nb=2\nfor n in 1,2:a+=n;b+=n\nprint(a>0,b>0)", "blind")
def share_start(finder: Finder) -> Iterator[Changes]:
    """One variable can start as another does, or be that other."""
    program = finder.program
    for block in program.blocks:
        starts = [each for each in block if isinstance(each, ast.Assign)][:_MOST_STARTS]
        for one, other in permutations(starts, 2):
            match other:
                case ast.Assign([ast.Name() as name], ast.Constant() | ast.List([])):
                    yield {one: changed(one, targets=[name, *one.targets]), other: []}
                    target = one.targets[0]
                    if isinstance(target, ast.Name):
                        yield renamed(program.variable[name], target.id) | {other: []}


def _values(finder: Finder) -> Iterator[ast.expr]:
    """Yield each expression in whose place any other could stand."""
    program = finder.program
    for node in program.of_type(ast.expr):
        is_piece = isinstance(program.parent[node], ast.JoinedStr) or isinstance(node, ast.Slice)
        is_spec = getattr(program.parent[node], "format_spec", None) is node
        if is_load(node) and not (is_piece or is_spec) and node in program.scopes.scope_of:
            yield node
