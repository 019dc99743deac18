"""Imports, and what is in modules."""

import ast
import math
import re
import string
from collections.abc import Iterator

from harness.shorten.patterns import Finder
from harness.shorten.program import Edits, Program, changed, exports, is_load, loads
from harness.shorten.rewrites import rewrite

_FLAGS_PLACE = {"compile": 1, "split": 3, "sub": 4, "subn": 4}
_FLAGS_PLACE |= dict.fromkeys(("search", "match", "fullmatch", "findall", "finditer"), 2)


@rewrite("import re,math\nprint(math.e)", "proven")
def unused_import(finder: Finder) -> Iterator[Edits]:
    """Nothing uses it."""
    program = finder.program
    for statement, alias, module in _imports(program):
        if alias.name == "*":
            is_used = any(
                each.name in (exports(module) or ()) and any(use.is_early for use in each.uses)
                for each in program.variables
            )
        else:
            variable = program.variable[alias]
            is_used = len(variable.uses) > 1 or variable.name in program.keep
        if not is_used:
            yield {statement: _without(statement, [alias])}


@rewrite("import itertools\nprint(*itertools.chain('ab'),*itertools.repeat(1,2))", "proven")
def shortest_import(finder: Finder) -> Iterator[Edits]:
    """`import m`, `import m as x` and `from m import*` each win for some number of uses."""
    program, spare = finder.program, finder.program.spare_names[0]
    imports = list(_imports(program))
    for statement, _, module in imports:
        aliases = [alias for _, alias, home in imports if home == module]
        uses = {node: name for node, (home, name) in program.imported.items() if home == module}
        if not uses or not _is_plain(program, statement, aliases, module, uses):
            continue
        members = set(uses.values())
        ways = {f"import {module} as {spare}": f"{spare}.{{}}"}
        if all(each.name != module or each.bindings == aliases for each in program.variables):
            ways[f"import {module}"] = f"{module}.{{}}"
        if len(members) == 1:
            ways[f"from {module} import {min(members)} as {spare}"] = spare
        if _may_star(program, module, members, aliases):
            ways[f"from {module} import*"] = "{}"
        for line, spelling in ways.items():
            edits: Edits = {statement: [*_without(statement, aliases), *ast.parse(line).body]}
            yield edits | {use: _spelled(spelling.format(name)) for use, name in uses.items()}


@rewrite("import re\nimport math\nprint(re.I,math.e)", "proven")
def one_import(finder: Finder) -> Iterator[Edits]:
    """One `import` takes several modules."""
    plain = [each for each in _opening(finder.program) if isinstance(each, ast.Import)]
    if plain[1:]:
        joined = ast.Import([alias for each in plain for alias in each.names])
        yield dict.fromkeys(plain, ()) | {plain[0]: joined}


@rewrite("import re\nprint(re.findall('a','aA',re.IGNORECASE))", "proven")
def flag_as_number(finder: Finder) -> Iterator[Edits]:
    """The flags of `re` are just numbers."""
    program = finder.program
    for call in program.of_type(ast.Call):
        module, name = program.imported.get(call.func, ("", ""))
        is_spread = any(isinstance(each, ast.Starred) for each in call.args)
        if module == "re" and name in _FLAGS_PLACE and not is_spread:
            named = [each.value for each in call.keywords if each.arg == "flags"]
            for flags in [*call.args[_FLAGS_PLACE[name] :], *named]:
                if value := _flags(program, flags):
                    yield {flags: ast.Constant(value)}


@rewrite("import string\nprint(string.digits)", "proven")
def constant_written_out(finder: Finder) -> Iterator[Edits]:
    """Written out, it needs no import."""
    for node, (module, name) in finder.program.imported.items():
        value = getattr({"string": string, "math": math}.get(module), name, None)
        if isinstance(value, str | float) and name != "nan" and name[0] != "_":
            yield {node: ast.Constant(value)}


def _flags(program: Program, node: ast.AST) -> int:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        left, right = _flags(program, node.left), _flags(program, node.right)
        return left and right and left | right
    module, name = program.imported.get(node, ("", ""))
    return int(re.RegexFlag.__members__.get(name, 0)) if module == "re" else 0


def _opening(program: Program) -> Iterator[ast.Import | ast.ImportFrom]:
    """The imports that come before anything else is run."""
    for statement in program.tree.body:
        if not isinstance(statement, ast.Import | ast.ImportFrom):
            return
        yield statement


def _imports(program: Program) -> Iterator[tuple[ast.Import | ast.ImportFrom, ast.alias, str]]:
    """Those of modules that do nothing when they are imported."""
    for alias in program.of_type(ast.alias):
        statement = program.parent[alias]
        assert isinstance(statement, ast.Import | ast.ImportFrom)
        module = getattr(statement, "module", alias.name)
        if module and exports(module) and not getattr(statement, "level", 0):
            yield statement, alias, module


def _without(statement: ast.Import | ast.ImportFrom, aliases: list[ast.alias]) -> list[ast.AST]:
    names = [each for each in statement.names if each not in aliases]
    return [changed(statement, names=names)] if names else []


def _is_plain(
    program: Program,
    statement: ast.AST,
    aliases: list[ast.alias],
    module: str,
    uses: dict[ast.AST, str],
) -> bool:
    """The module is imported once, at the top, and all that is done with it is in `uses`."""
    if statement not in [*_opening(program)] or any(
        program.parent[a] is not statement for a in aliases
    ):
        return False
    own = [program.variable[alias] for alias in aliases if alias.name != "*"]
    reads = [read for variable in own for read in loads(variable)]
    if aliases[0].name == "*":
        shadowed = [each for each in program.variables if each.name in (exports(module) or ())]
        if any(each.bindings and any(use.is_early for use in each.uses) for each in shadowed):
            return False
    return (
        all(read in uses or program.parent[read] in uses for read in reads)
        and all(len(each.bindings) == 1 and each.name not in program.keep for each in own)
        and all(map(is_load, uses))
    )


def _may_star(program: Program, module: str, members: set[str], aliases: list[ast.alias]) -> bool:
    """A star must neither hide a name that the program reads, nor have one of its own hidden."""
    names = exports(module) or frozenset()
    for variable in program.variables:
        if variable.name in names and not set(variable.bindings) & set(aliases):
            is_imported = any(isinstance(each, ast.alias) for each in variable.bindings)
            if variable.name in members or is_imported or any(u.is_early for u in variable.uses):
                return False
    others = (exports(other) or () for other in program.stars if other != module)
    return members <= names and not members & set().union(*others)


def _spelled(code: str) -> ast.expr:
    return ast.parse(code, mode="eval").body
