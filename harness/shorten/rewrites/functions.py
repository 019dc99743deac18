"""These rewrites define a function in fewer bytes, or not at all."""

import ast
from collections.abc import Iterator
from typing import Any

from harness.shorten.matching import Finder
from harness.shorten.program import Changes, Program, changed, loads, tip_if, walk
from harness.shorten.rewrites import rewrite
from harness.shorten.rewrites.variables import put_at, renamed


@rewrite("def f(n):return n*2\nprint(f(1),f(2))")
def def_to_lambda(finder: Finder) -> Iterator[Changes]:
    """A `lambda` needs no `return`."""
    for function in finder.program.of_type(ast.FunctionDef):
        steps = [_as_expression(each) for each in function.body]
        values = [each for each in steps if each]
        if len(values) < len(steps) or function.decorator_list:
            continue
        bodies = values
        if len(values) > 1:
            bodies = [finder.build("[*ITEMS][-1]", ITEMS=values), ast.List(values)]
            bodies += [ast.BoolOp(ast.And(), values), ast.BoolOp(ast.Or(), values)]
        returns = isinstance(function.body[-1], ast.Return)
        for body in bodies:
            named = ast.Assign([ast.Name(function.name)], ast.Lambda(function.args, body))
            # A list runs every step, but only its last item is what the function returned.
            is_likely = body is bodies[0] or (isinstance(body, ast.List) and not returns)
            yield tip_if(is_likely, {function: named})


@rewrite("t=0\nfor n in 1,2:\n print(n)\n if n>1:t+=n;print(t)")
def block_as_expression(finder: Finder) -> Iterator[Changes]:
    """With `:=` for its assignments, a block is an expression, and can share a line."""
    for node in finder.program.nodes:
        match node:
            case ast.If(test, body, rest):
                then, other = _as_one_expression(body), _as_one_expression(rest)
                if then and not rest:
                    yield {node: ast.Expr(ast.BoolOp(ast.And(), [test, then]))}
                elif then and other:
                    yield {node: ast.Expr(ast.IfExp(test, then, other))}
            case ast.For(target, items, body, []):
                if then := _as_one_expression(body):
                    yield {node: finder.build("[A for B in C];", A=then, B=target, C=items)}


@rewrite("def f(n:int)->int:\n k:int=2;return n*k\nprint(f(1))")
def no_annotations(finder: Finder) -> Iterator[Changes]:
    """Python does not check types."""
    program = finder.program
    changes: Changes = {n: ast.arg(n.arg, None) for n in program.of_type(ast.arg) if n.annotation}
    changes |= {n: changed(n, returns=None) for n in program.of_type(ast.FunctionDef) if n.returns}
    for each in program.of_type(ast.AnnAssign):
        changes[each] = []
        if each.value:
            changes[each] = ast.Assign([each.target], each.value)
    if changes:
        yield changes


@rewrite("def f(s):\n n=0\n for c in s:n+=1\n print(n)\nf('ab');f('c')")
def start_as_default(finder: Finder) -> Iterator[Changes]:
    """A parameter's default sets a variable without a line of its own."""
    for function in finder.program.of_type(ast.FunctionDef):
        for statement in function.body[:-1]:
            match statement:
                case ast.Assign([ast.Name(name)], ast.Constant() | ast.Tuple([]) as value):
                    old = function.args
                    args, defaults = [*old.args, ast.arg(name, None)], [*old.defaults, value]
                    yield {statement: [], old: changed(old, args=args, defaults=defaults)}


@rewrite("f=lambda a,b:a-b\nprint(f(5,3))")
def inline_lambda(finder: Finder) -> Iterator[Changes]:
    """A function that is called once, or is short, can be written out where it is called."""
    program = finder.program
    for statement in program.of_type(ast.Assign):
        match statement:
            case ast.Assign([ast.Name() as name], ast.Lambda() as function):
                calls = _calls(program, name, function)
                is_once = len(calls) == 1
                bodies = {call: _written_out(program, function, call, is_once) for call in calls}
                if bodies:
                    yield {statement: [], **bodies}


def _written_out(program: Program, function: ast.Lambda, call: ast.Call, is_once: bool) -> Any:
    values: Changes = {}
    for parameter, argument in zip(function.args.args, call.args, strict=True):
        uses = loads(program.variable[parameter])
        if is_once:
            values |= put_at(program, argument, uses)
        else:
            values |= dict.fromkeys(uses, argument)
    return program.rewritten(values, function.body)


@rewrite("def main():\n for n in 1,2:print(n)\nmain()")
def inline_def(finder: Finder) -> Iterator[Changes]:
    """The body of a function that is called once can stand where it is called."""
    program = finder.program
    for function in program.of_type(ast.FunctionDef):
        calls = _calls(program, function, function)
        body = [each for each in function.body if not isinstance(each, ast.Global)]
        result = None
        if body and isinstance(body[-1], ast.Return):
            result = body[-1].value
            body.pop()
        if len(calls) != 1 or any(isinstance(node, ast.Return | ast.Yield) for node in walk(body)):
            continue
        [call] = calls
        statement = program.statement(call)
        renames = _renames(program, function, call)
        inlined: list[ast.stmt] = []
        for parameter, argument in zip(function.args.args, call.args, strict=True):
            name = renames.get(parameter, parameter).arg
            if program.text(argument) != name:
                inlined.append(ast.Assign([ast.Name(name)], argument))
        inlined += [program.rewritten(renames, each) for each in body]
        if isinstance(program.parent[call], ast.Expr):
            if result:
                inlined.append(ast.Expr(program.rewritten(renames, result)))
            yield {function: [], statement: inlined}
        elif result:
            value = program.rewritten(renames, result)
            yield {function: [], call: value, statement: [*inlined, statement]}


@rewrite("n=3\nf=lambda k:k and f(k-1)+k\ng=lambda m,k:m*k\nprint(g(n,1),g(n,2))")
def needless_parameter(finder: Finder) -> Iterator[Changes]:
    """A parameter that is always given the same can be left out."""
    program = finder.program
    for function in [n for n in program.nodes if isinstance(n, ast.Lambda | ast.FunctionDef)]:
        name = getattr(program.parent[function], "targets", [function])[0]
        calls = _calls(program, name, function, may_recurse=True)
        if not calls:
            continue
        for at, parameter in enumerate(function.args.args):
            variable = program.variable[parameter]
            given = [c.args[at] for c in calls if program.variable.get(c.args[at]) is not variable]
            changes: Changes = {parameter: [], **{call.args[at]: [] for call in calls}}
            if not loads(variable):
                yield changes
            elif len({*map(program.text, given)}) == 1 and isinstance(given[0], ast.Name):
                yield renamed(variable, given[0].id) | changes


def _renames(program: Program, function: ast.FunctionDef, call: ast.Call) -> Changes:
    """Rename the function's own variables that would spoil others of their names at the call."""
    scopes = program.scopes.scope_of
    taken = {name for scope in scopes[call].outwards() for name in scope.variables}
    pairs = zip(function.args.args, call.args, strict=True)
    passed_on = {program.variable[old] for old, new in pairs if program.text(new) == old.arg}
    clashing = [
        variable
        for name, variable in scopes[function.body[0]].variables.items()
        if name in taken and (variable not in passed_on or len(variable.bindings) > 1)
    ]
    names = zip(clashing, program.spare_names, strict=False)
    return {node: new for each, name in names for node, new in renamed(each, name).items()}


def _as_one_expression(block: list[ast.stmt]) -> ast.expr | None:
    found = [_as_expression(each) for each in block if not isinstance(each, ast.Return)]
    values = [each for each in found if each]
    if not values or len(values) < len(block):
        return None
    if len(values) == 1:
        return values[0]
    return ast.Tuple(values)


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
    """Return every use of the function that `name` binds, if each is a plain call."""
    variable = program.variable.get(name)
    if variable is None or variable.name in program.keep:
        return []
    calls = []
    for use in loads(variable):
        call = program.parent[use]
        if not isinstance(call, ast.Call) or call.func is not use or not _fits(call, function):
            return []
        calls.append(call)
    inside = set(walk(function))
    is_bound_once = len(variable.uses) == len(calls) + 1
    if not is_bound_once or inside.issuperset(calls):
        return []
    if not may_recurse and not inside.isdisjoint(calls):
        return []
    return calls


def _fits(call: ast.Call, function: ast.Lambda | ast.FunctionDef) -> bool:
    """Tell whether a call gives just one plain argument for each parameter."""
    is_spread = any(isinstance(each, ast.Starred) for each in call.args)
    return len(call.args) == len(function.args.args) and not call.keywords and not is_spread
