"""Defining a function in fewer bytes, or not at all."""

import ast
from collections.abc import Iterator

from harness.shorten.patterns import Finder
from harness.shorten.program import Edits, Program, changed, loads, walk
from harness.shorten.rewrites import rewrite
from harness.shorten.rewrites.variables import put_at, renamed


@rewrite("def f(n):return n*2\nprint(f(1),f(2))")
def def_to_lambda(finder: Finder) -> Iterator[Edits]:
    """A `lambda` needs no `return`."""
    for function in finder.program.of_type(ast.FunctionDef):
        steps = [_as_expression(each) for each in function.body]
        values = [each for each in steps if each]
        if len(values) < len(steps) or function.decorator_list:
            continue
        bodies = (
            [finder.build("[*ITEMS][-1]", ITEMS=values), ast.List(values)] if values[1:] else []
        )
        for sign in ast.And(), ast.Or():
            bodies.append(ast.BoolOp(sign, values) if values[1:] else values[0])
        for body in bodies:
            yield {function: ast.Assign([ast.Name(function.name)], ast.Lambda(function.args, body))}


@rewrite("t=0\nfor n in 1,2:\n print(n)\n if n>1:t+=n;print(t)")
def block_as_expression(finder: Finder) -> Iterator[Edits]:
    """With `:=` for its assignments, a block is an expression, and can share a line."""

    def joined(block: list[ast.stmt]) -> ast.expr | None:
        values = [_as_expression(each) for each in block if not isinstance(each, ast.Return)]
        if len(found := [*filter(None, values)]) < len(block):
            return None
        return ast.Tuple(found) if found[1:] else next(iter(found), None)

    for node in finder.program.nodes:
        match node:
            case ast.If(test, body, []) if then := joined(body):
                yield {node: ast.Expr(ast.BoolOp(ast.And(), [test, then]))}
            case ast.If(test, body, rest) if (then := joined(body)) and (other := joined(rest)):
                yield {node: ast.Expr(ast.IfExp(test, then, other))}
            case ast.For(target, items, body, []) if then := joined(body):
                yield {node: finder.build("[A for B in C];", A=then, B=target, C=items)}


@rewrite("def f(n:int)->int:\n k:int=2;return n*k\nprint(f(1))")
def no_annotations(finder: Finder) -> Iterator[Edits]:
    """Python does not check types."""
    program = finder.program
    edits: Edits = {n: ast.arg(n.arg, None) for n in program.of_type(ast.arg) if n.annotation}
    edits |= {n: changed(n, returns=None) for n in program.of_type(ast.FunctionDef) if n.returns}
    for each in program.of_type(ast.AnnAssign):
        edits[each] = ast.Assign([each.target], each.value) if each.value else []
    if edits:
        yield edits


@rewrite("def f(s):\n n=0\n for c in s:n+=1\n print(n)\nf('ab');f('c')")
def start_as_default(finder: Finder) -> Iterator[Edits]:
    """A parameter's default sets a variable without a line of its own."""
    for function in finder.program.of_type(ast.FunctionDef):
        for statement in function.body[:-1]:
            match statement:
                case ast.Assign([ast.Name(name)], ast.Constant() | ast.Tuple([]) as value):
                    old = function.args
                    args, defaults = [*old.args, ast.arg(name, None)], [*old.defaults, value]
                    yield {statement: [], old: changed(old, args=args, defaults=defaults)}


@rewrite("f=lambda a,b:a-b\nprint(f(5,3))")
def inline_lambda(finder: Finder) -> Iterator[Edits]:
    """A function that is called once, or is short, can be written out where it is called."""
    program = finder.program
    for function in program.of_type(ast.Lambda):
        match statement := program.parent[function]:
            case ast.Assign([ast.Name() as name]) if calls := _calls(program, name, function):
                parameters = [program.variable[each] for each in function.args.args]
                edits: Edits = {statement: []}
                for call in calls:
                    given = zip(parameters, call.args, strict=True)
                    values: Edits = {use: new for old, new in given for use in loads(old)}
                    if len(calls) == 1:
                        for old, new in zip(parameters, call.args, strict=True):
                            values |= put_at(program, new, loads(old))
                    edits[call] = program.edited(values, function.body)
                yield edits


@rewrite("def main():\n for n in 1,2:print(n)\nmain()")
def inline_def(finder: Finder) -> Iterator[Edits]:
    """The body of a function that is called once can stand where it is called."""
    program = finder.program
    for function in program.of_type(ast.FunctionDef):
        calls = _calls(program, function, function)
        *body, last = [each for each in function.body if not isinstance(each, ast.Global)] or [
            ast.Pass()
        ]
        result = last.value if isinstance(last, ast.Return) else None
        body += [] if isinstance(last, ast.Return) else [last]
        if len(calls) != 1 or any(isinstance(node, ast.Return | ast.Yield) for node in walk(body)):
            continue
        [call], statement = calls, program.statement(calls[0])
        renames = _renames(program, function, call)
        start = [
            ast.Assign([ast.Name(renames.get(old, old).arg)], new)
            for old, new in zip(function.args.args, call.args, strict=True)
            if program.text(new) != renames.get(old, old).arg
        ]
        body = [program.edited(renames, each) for each in body]
        result = result and program.edited(renames, result)
        if isinstance(program.parent[call], ast.Expr):
            yield {function: [], statement: [*start, *body, *[ast.Expr(r) for r in [result] if r]]}
        elif result:
            yield {function: [], call: result, statement: [*start, *body, statement]}


@rewrite("n=3\nf=lambda k:k and f(k-1)+k\ng=lambda m,k:m*k\nprint(g(n,1),g(n,2))")
def needless_parameter(finder: Finder) -> Iterator[Edits]:
    """A parameter that is always given the same can be left out."""
    program = finder.program
    for function in [n for n in program.nodes if isinstance(n, ast.Lambda | ast.FunctionDef)]:
        name = getattr(program.parent[function], "targets", [function])[0]
        calls = (
            _calls(program, name, function, may_recurse=True) if name in program.variable else []
        )
        for at, parameter in enumerate(function.args.args if calls else ()):
            variable = program.variable[parameter]
            given = [c.args[at] for c in calls if program.variable.get(c.args[at]) is not variable]
            edits: Edits = {parameter: [], **{call.args[at]: [] for call in calls}}
            if not loads(variable):
                yield edits
            elif len({*map(program.text, given)}) == 1 and isinstance(given[0], ast.Name):
                yield renamed(variable, given[0].id) | edits


def _renames(program: Program, function: ast.FunctionDef, call: ast.Call) -> Edits:
    """For the function's own variables that would spoil others of their names at the call."""
    scopes = program.scopes.scope_of
    taken = {name for scope in scopes[call].outwards() for name in scope.variables}
    pairs = zip(function.args.args, call.args, strict=True)
    passed_on = {program.variable[old] for old, new in pairs if program.text(new) == old.arg}
    clashing = [
        variable
        for name, variable in scopes[function.body[0]].variables.items()
        if name in taken and (variable not in passed_on or variable.bindings[1:])
    ]
    names = zip(clashing, program.spare_names, strict=False)
    return {node: new for each, name in names for node, new in renamed(each, name).items()}


def _as_expression(statement: ast.stmt) -> ast.expr | None:
    match statement:
        case ast.Return(value) | ast.Expr(value):
            return value
        case ast.Assign([ast.Name() as name], value):
            return ast.NamedExpr(name, value)
        case ast.AugAssign(ast.Name() as name, sign, value):
            return ast.NamedExpr(name, ast.BinOp(name, sign, value))
    return None


def _calls(
    program: Program,
    name: ast.AST,
    function: ast.Lambda | ast.FunctionDef,
    may_recurse: bool = False,
) -> list[ast.Call]:
    """Every use of a function, if each is a plain call."""
    variable, inside = program.variable[name], set(walk(function))
    calls = [
        call
        for use in loads(variable)
        if isinstance(call := program.parent[use], ast.Call) and call.func is use
        if len(call.args) == len(function.args.args) and not call.keywords
        if not any(isinstance(each, ast.Starred) for each in call.args)
        if may_recurse or call not in inside
    ]
    is_plain = len(variable.uses) == len(calls) + 1 and variable.name not in program.keep
    return calls if is_plain and not inside.issuperset(calls) else []
