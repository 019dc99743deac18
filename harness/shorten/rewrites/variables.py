"""These rewrites give a value a name, or do without one."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise, permutations

from harness.pysource.scopes import Comprehension, Variable
from harness.pysource.syntax import position
from harness.shorten.matching import Finder
from harness.shorten.printer import is_compound
from harness.shorten.program import (
    LOOPS,
    Changes,
    Node,
    Program,
    changed,
    children,
    is_load,
    loads,
    tip_if,
    walk,
)
from harness.shorten.rewrites import rewrite

_MOST_ORDERED = 8
_NOTHINGS = ("0", "-1", '""', "[]", "()", "None")
_ALL = ast.Name("o")
# Each way to print all of `o` is mapped to the way to print one piece of it.
_PRINTINGS = {
    **dict.fromkeys(("print(o)", 'print("".join(o))', 'print(*o,sep="")'), "print(end=A);"),
    **dict.fromkeys((r'print("\n".join(o))', r'print(*o,sep="\n")'), "print(A);"),
}
_CHANGERS = ("append", "extend", "insert", "pop", "remove", "add", "update", "sort", "reverse")


@rewrite("n=len('abc');print(n*2)")
def inline_variable(finder: Finder) -> Iterator[Changes]:
    """A value that is used once, or is short, needs no name."""
    program = finder.program
    for statement, target, value in _assignments(program):
        uses = _uses_after(program, statement, target)
        if not uses or _changes_before(program, statement, value, uses):
            continue
        is_in_loop = any(isinstance(each, LOOPS) for each in program.ancestors(value))
        is_carried = is_in_loop and target.id in _named(value)
        if is_carried or any(_is_changed_in_place(program, use) for use in uses):
            continue
        is_run_once = len(uses) == 1 and not _repeats(program, statement, uses[0])
        if is_run_once or not finder.guesses.is_consumed(value):
            changes = {statement: _without(statement, target)} | put_at(program, value, uses)
            yield tip_if(is_run_once or _copies_will_do(finder, value, uses), changes)
    for named in program.of_type(ast.NamedExpr):
        variable = program.variable[named.target]
        if len(variable.bindings) == 1 and not finder.guesses.is_consumed(named.value):
            yield {named: named.value} | put_at(program, named.value, loads(variable))


@rewrite("for c in'ab':\n n=ord(c)\n if n>97:print(n)")
def walrus(finder: Finder) -> Iterator[Changes]:
    """`:=` sets a variable where it is first used."""
    program = finder.program
    for statement, target, value in _assignments(program):
        uses = _uses_after(program, statement, target)
        if not uses or len(statement.targets) > 1:
            continue
        first = _first(program, uses)
        if _changes_before(program, statement, value, [first]):
            continue
        is_changed = any(_is_changed_in_place(program, use) for use in uses)
        must_be_made_once = is_changed or finder.guesses.is_consumed(value)
        if not must_be_made_once or not _repeats(program, statement, first):
            yield {statement: [], first: ast.NamedExpr(target, value)}


@rewrite("n=len('a');print(2)")
def unused_variable(finder: Finder) -> Iterator[Changes]:
    """Nothing reads it."""
    program = finder.program
    for statement, target, value in _assignments(program):
        if not loads(program.variable[target]) and target.id not in program.keep:
            if finder.guesses.is_consumed(value) or isinstance(value, ast.Lambda):
                yield {statement: _without(statement, target) or ast.Expr(value)}
            else:
                yield {statement: _without(statement, target)}


@rewrite("o=[]\nfor n in 1,2:o.append(str(n))\nprint('\\n'.join(o))", seldom=True)
def print_at_once(finder: Finder) -> Iterator[Changes]:
    """What is gathered only to be printed can be printed piece by piece."""
    program = finder.program
    for statement, target, value in _assignments(program):
        variable = program.variable[target]
        if program.text(value) not in ('""', "[]") or not loads(variable):
            continue
        last_read = loads(variable)[-1]
        last = program.statement(last_read)
        way = _PRINTINGS.get(program.text(program.rewritten({last_read: _ALL}, last)))
        if way is None or not program.is_builtin("print"):
            continue
        changes: Changes = {statement: _without(statement, target)}
        for use in variable.uses:
            match user := program.statement(use.node):
                case ast.AugAssign(ast.Name(target.id), _, ast.Tuple([piece]) | piece):
                    changes[user] = finder.build(way, A=piece)
                case ast.Expr(ast.Call(ast.Attribute(ast.Name(target.id), "append"), [piece])):
                    changes[user] = finder.build(way, A=piece)
        yield changes | {last: []}
        yield changes | {last: finder.build("print();")}


@rewrite("def f():\n 'Says one.'\n print(1)\nf()", "proven")
def idle_statement(finder: Finder) -> Iterator[Changes]:
    """It does nothing."""
    for block in finder.program.blocks:
        for each in block:
            is_idle = isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant)
            if is_idle and len(block) > 1:
                yield {each: []}


@rewrite("a=0;print(1);b=0;print(a,b)")
def chained_assignment(finder: Finder) -> Iterator[Changes]:
    """Variables that start alike can share one assignment."""
    program = finder.program
    for block in program.blocks:
        firsts: dict[str, ast.Assign] = {}
        for statement in block:
            if not isinstance(statement, ast.Assign) or finder.guesses.is_consumed(statement.value):
                continue
            text = program.text(statement.value)
            # One kind of nothing may well do for another.
            first = firsts.setdefault("0" if text in _NOTHINGS else text, statement)
            if first is statement:
                continue
            is_likely = text == program.text(first.value) and text != "[]"
            joined = changed(first, targets=[*first.targets, *statement.targets])
            with_later_value = changed(joined, value=statement.value)
            yield tip_if(is_likely, {first: joined, statement: []})
            yield tip_if(is_likely, {first: [], statement: with_later_value})
            yield tip_if(is_likely, {first: with_later_value, statement: []})


@rewrite("for n in 1,2:\n a=n\n if n>1:print(a)\n b=n\nprint(b)", seldom=True)
def reorder(finder: Finder) -> Iterator[Changes]:
    """Simple statements that stand together share a line, and its indentation."""
    looked_up = set(finder.program.observation.looked_up.values())
    for block in finder.program.blocks:
        for first, second in pairwise(block):
            if is_compound(first) == is_compound(second) or isinstance(second, ast.Return):
                continue
            pairs = permutations([first, second])
            if not any(_stored(one) & (_named(other) | looked_up) for one, other in pairs):
                yield {first: [second, first], second: []}


@rewrite("for p in'ab','cd':print(p[1],p[0])")
def unpack_items(finder: Finder) -> Iterator[Changes]:
    """What is only ever indexed by numbers can be unpacked into a name for each item."""
    program = finder.program
    for variable in program.variables:
        places = {}
        for use in loads(variable):
            match program.parent[use]:
                case ast.Subscript(_, ast.Constant(int(at)), ast.Load()) as item:
                    places[item] = at
        match variable.bindings:
            case [ast.Name() as store] if places and len(places) == len(variable.uses) - 1:
                *names, rest = map(ast.Name, [variable.name, *program.spare_names])
                most = max(places.values())
                if most < len(names):
                    changes: Changes = {item: names[at] for item, at in places.items()}
                    unpacked = names[: most + 1]
                    yield tip_if(most > 0, changes | {store: ast.Tuple([*unpacked])})
                    yield changes | {store: ast.Tuple([*unpacked, ast.Starred(rest)])}


@rewrite("a,b='3 4'.split();print(int(a)*int(b))")
def convert_once(finder: Finder) -> Iterator[Changes]:
    """`map` converts all the items as they are unpacked."""
    program = finder.program
    for statement in program.of_type(ast.Assign):
        names = [each for each in walk(statement.targets) if isinstance(each, ast.Name)]
        if len(names) < 2 or not program.is_builtin("map"):
            continue
        for function in filter(program.is_builtin, ("int", "float", "ord")):
            uses = [use for name in names for use in loads(program.variable[name])]
            calls = {program.parent[use]: use for use in uses}
            changes: Changes = {
                call: use
                for call, use in calls.items()
                if program.text(call) == f"{function}({use.id})"
            }
            if len(changes) > 1:
                mapped = finder.build(f"map({function},A)", A=statement.value)
                yield changes | {statement.value: mapped}


@rewrite("print(1);print(2);print(3);print(4)", "proven", late=True)
def alias(finder: Finder) -> Iterator[Changes]:
    """What is written often can be given a letter."""
    program = finder.program
    groups: dict[str, list[ast.expr]] = defaultdict(list)
    for node in program.of_type(ast.expr):
        match node, program.parent[node]:
            case ast.Name(name, ast.Load()), _ if program.is_builtin(name) and _is_steady(name):
                groups[name].append(node)
            case ast.Constant(), parent if not isinstance(parent, ast.JoinedStr | ast.Expr):
                groups[program.text(node)].append(node)
    for text, nodes in groups.items():
        if len(nodes) > 1 and len(text) > 1:
            body = program.tree.body
            first = next(each for each in body if not isinstance(each, ast.Import | ast.ImportFrom))
            named = finder.build("Z=A", A=changed(nodes[0]))
            yield dict.fromkeys(nodes, finder.build("Z")) | {first: [*named, first]}


@rewrite("s='ab';print(s.upper()[::-1],s.upper()[::-1])", late=True)
def name_repeat(finder: Finder) -> Iterator[Changes]:
    """What is worked out twice can be kept in a variable, or in a `lambda` if it reads input."""
    program, name = finder.program, finder.build("Z")
    for nodes in _repeated(program):
        if finder.guesses.is_consumed(nodes[0]):
            first, function = program.tree.body[0], finder.build("Z=lambda:A", A=changed(nodes[0]))
            yield dict.fromkeys(nodes, finder.build("Z()")) | {first: [*function, first]}
            continue
        value, named = changed(nodes[0]), dict.fromkeys(nodes, name)
        are_together = len({*map(program.statement, nodes)}) == 1
        is_steady = all(len(each.bindings) < 2 for each in _free(program, nodes[0]))
        # Far apart, the first may not have run, or what it is made of may have changed.
        match program.parent[nodes[0]]:
            case ast.Assign([ast.Name() as target]) | ast.NamedExpr(target):
                yield tip_if(is_steady, dict.fromkeys(nodes[1:], ast.Name(target.id)))
        yield tip_if(are_together, named | {_first(program, nodes): ast.NamedExpr(name, value)})
        for statement in program.ancestors(nodes[0]):
            if isinstance(statement, ast.stmt) and _may_precede(program, statement, nodes):
                yield tip_if(is_steady, named | {statement: [ast.Assign([name], value), statement]})


@rewrite(
    "print('a'.replace('a','b').replace('b','c').replace('c','d').replace('d','e'))", late=True
)
def alias_method(finder: Finder) -> Iterator[Changes]:
    """A method of `str` is a function, which can be given a letter."""
    program = finder.program
    if not program.is_builtin("str"):
        return
    groups: dict[str, Changes] = defaultdict(dict)
    for call in program.of_type(ast.Call):
        if isinstance(call.func, ast.Attribute) and hasattr(str, call.func.attr):
            direct = changed(call, func=finder.build("Z"), args=[call.func.value, *call.args])
            groups[call.func.attr][call] = direct
    for method, changes in groups.items():
        if len(changes) > 2:
            first = program.tree.body[0]
            yield changes | {first: [*finder.build(f"Z=str.{method}"), first]}


def put_at(program: Program, value: ast.expr, uses: Sequence[ast.Name]) -> Changes:
    """Put a value in the place of each use, and rename what would hide the value's variables."""
    changes: Changes = dict.fromkeys(uses, value)
    free = {program.variable[n] for n in walk(value) if isinstance(n, ast.Name)}
    names = {each.name for each in free}
    hiding = [
        variable
        for use in uses
        for scope in program.scopes.scope_of[use].outwards()
        for variable in scope.variables.values()
        if variable.name in names and variable not in free and scope.kind != "module"
    ]
    for variable, name in zip(dict.fromkeys(hiding), program.spare_names, strict=False):
        changes = renamed(variable, name) | changes
    return changes


def renamed(variable: Variable, name: str) -> Changes:
    changes: Changes = {}
    for use in variable.uses:
        if isinstance(use.node, ast.arg):
            changes[use.node] = ast.arg(name, None)
        elif isinstance(use.node, ast.Name):
            changes[use.node] = ast.Name(name)
    return changes


def _is_steady(builtin: str) -> bool:
    """Tell whether a builtin is the same under any name, and at any time."""
    return builtin != "super" and not builtin.startswith("_")


def _first(program: Program, nodes: Sequence[Node]) -> Node:
    """Return the node that is worked out first, which is not always the leftmost."""

    def turns(node: ast.AST) -> Iterator[int]:
        for parent in program.ancestors(node):
            parts = children(parent)
            if isinstance(parent, Comprehension):
                parts.sort(key=lambda part: not isinstance(part, ast.comprehension))
            elif isinstance(parent, ast.Assign):
                parts.reverse()
            yield parts.index(node)
            node = parent

    return min(nodes[:_MOST_ORDERED], key=lambda node: [*turns(node)][::-1])


def _free(program: Program, node: ast.AST) -> frozenset[Variable]:
    """Return the variables that an expression uses but does not bind."""
    variables = {program.variable[each] for each in walk(node) if each in program.variable}
    inside = set(walk(node))
    return frozenset(each for each in variables if inside.isdisjoint(each.bindings))


def _repeated(program: Program) -> Iterator[list[ast.expr]]:
    """Yield each group of like expressions, of the same variables, that is worth naming."""
    alike: dict[str, list[ast.expr]] = defaultdict(list)
    for node in program.of_type(ast.expr):
        parent = program.parent[node]
        is_piece = isinstance(parent, ast.JoinedStr) or getattr(parent, "format_spec", 0) is node
        is_named = isinstance(node, ast.Name) and node not in program.imported
        is_value = is_load(node) and not isinstance(node, ast.Starred | ast.Slice)
        if is_value and not is_piece and not is_named:
            alike[program.text(node)].append(node)
    for text, nodes in alike.items():
        if len(nodes) < 2:
            continue
        groups: dict[frozenset[Variable], list[ast.expr]] = defaultdict(list)
        for node in nodes:
            groups[_free(program, node)].append(node)
        yield from (each for each in groups.values() if (len(text) - 1) * (len(each) - 1) > 2)


def _may_precede(program: Program, statement: ast.stmt, nodes: list[ast.expr]) -> bool:
    """Tell whether a variable set just before a statement would give each node its value."""
    block = program.block_of(statement)
    bindings = {each for variable in _free(program, nodes[0]) for each in variable.bindings}
    inside = {each for each in walk(statement) if program.parent[each] is not statement}
    if isinstance(statement, ast.For | ast.FunctionDef):
        inside.update(walk(statement))
    reaches = set(walk(block[block.index(statement) :])).issuperset(nodes)
    return reaches and bindings.isdisjoint(inside)


def _assignments(program: Program) -> Iterator[tuple[ast.Assign, ast.Name, ast.expr]]:
    for statement in program.of_type(ast.Assign):
        for target in statement.targets:
            if isinstance(target, ast.Name) and program.variable[target].scope.kind != "class":
                yield statement, target, statement.value


def _without(statement: ast.Assign, target: ast.Name) -> list[ast.AST]:
    if others := [each for each in statement.targets if each is not target]:
        return [changed(statement, targets=others)]
    return []


def _uses_after(program: Program, statement: ast.stmt, target: ast.Name) -> list[ast.Name]:
    """Return the reads that get the value of an assignment, or none if that is not plain."""
    variable, block = program.variable[target], program.block_of(statement)
    reads, writes = set(loads(variable)), set(variable.bindings)
    if target.id in program.keep or (not reads.isdisjoint(walk(statement)) and len(writes) == 1):
        return []
    if len(writes) == 1:
        return loads(variable)
    found: list[ast.Name] = []
    for later in block[block.index(statement) + 1 :]:
        nodes = list(walk(later))
        if not writes.isdisjoint(nodes) and not isinstance(later, ast.Assign):
            if isinstance(later, ast.For) and later.target in writes:
                return found
            return []
        found += [node for node in nodes if isinstance(node, ast.Name) and node in reads]
        if not writes.isdisjoint(nodes):
            break
    return found


def _is_changed_in_place(program: Program, use: ast.AST) -> bool:
    parent = program.parent[use]
    if isinstance(parent, ast.Subscript) and parent.value is use:
        return _is_changed_in_place(program, parent)
    return not is_load(use) or getattr(parent, "attr", "") in _CHANGERS


def _copies_will_do(finder: Finder, value: ast.expr, uses: list[ast.Name]) -> bool:
    """Tell whether each use could have a value of its own, since none changes it or uses it up."""
    guesses = finder.guesses
    if guesses.type_of(value) in (list, set, dict):
        return all(guesses.is_indexed(use) or guesses.is_iterated(use) for use in uses)
    return guesses.type_of(value) is not map


def _repeats(program: Program, statement: ast.stmt, use: ast.AST) -> list[ast.AST]:
    """Return the loops that repeat a use but not the statement."""
    path, outer = [use, *program.ancestors(use)], set(program.ancestors(statement))
    return [
        node
        for node in path
        if node not in outer and isinstance(node, (*LOOPS, Comprehension))
        if _run_once_in(node) not in path
    ]


def _run_once_in(loop: ast.AST) -> ast.expr | None:
    if isinstance(loop, Comprehension):
        return loop.generators[0].iter
    return getattr(loop, "iter", None)


def _changes_before(
    program: Program, statement: ast.stmt, value: ast.expr, uses: list[ast.Name]
) -> bool:
    """Tell whether something that a value is made of is set anew before one of its uses."""
    block, last = program.block_of(statement), program.statement(uses[-1])
    between = [each for each in block[block.index(statement) + 1 :] if last not in walk(each)]
    between = [each for each in between if position(each) < position(last)]
    loops = [loop for use in uses for loop in _repeats(program, statement, use)]
    own = {program.variable[node] for node in walk(value) if isinstance(node, ast.Name)}
    return any(not is_load(n) and program.variable.get(n) in own for n in walk([*between, *loops]))


def _named(node: ast.AST) -> set[str]:
    return {each.id for each in walk(node) if isinstance(each, ast.Name)}


def _stored(node: ast.AST) -> set[str]:
    return {each.id for each in walk(node) if isinstance(each, ast.Name) and not is_load(each)}
