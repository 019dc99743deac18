"""These rewrites are about imports, and about what is in modules."""

import ast
import math
import re
import string
from collections.abc import Iterator
from itertools import takewhile

from harness.pysource.modules import QUIET_MODULES, exports, is_exported
from harness.pysource.scopes import Variable
from harness.shorten.matching import Finder
from harness.shorten.program import Changes, Program, changed, is_load, loads
from harness.shorten.rewrites import rewrite

_Import = ast.Import | ast.ImportFrom

_FLAGS_PLACE = {"compile": 1, "split": 3, "sub": 4, "subn": 4}
_FLAGS_PLACE |= dict.fromkeys(("search", "match", "fullmatch", "findall", "finditer"), 2)
_HAVE_CONSTANTS = {"string": string, "math": math}


@rewrite("import re,math\nprint(math.e)", "proven")
def unused_import(finder: Finder) -> Iterator[Changes]:
    """Nothing uses it."""
    program = finder.program
    for statement, alias, module in _quiet_imports(program):
        if not _is_used(program, alias, module) and not _has_a_point(program, statement, alias):
            yield {statement: _without(statement, [alias])}


@rewrite("import itertools\nprint(*itertools.chain('ab'),*itertools.repeat(1,2))", "proven")
def shortest_import(finder: Finder) -> Iterator[Changes]:
    """`import m`, `import m as x` and `from m import*` each win for some number of uses."""
    program = finder.program
    imports = list(_quiet_imports(program))
    for statement, _, module in imports:
        aliases = [alias for _, alias, home in imports if home == module]
        uses = {node: name for node, (home, name) in program.imported.items() if home == module}
        if not uses or not _is_only_import(program, statement, aliases):
            continue
        if not _are_all_uses(program, aliases, module, uses):
            continue
        for line, spelling in _ways_to_import(program, module, set(uses.values()), aliases):
            changes: Changes = {statement: [*_without(statement, aliases), *ast.parse(line).body]}
            for use, member in uses.items():
                changes[use] = ast.parse(spelling.format(member), mode="eval").body
            yield changes


@rewrite("import re\nimport math\nprint(re.I,math.e)", "proven")
def one_import(finder: Finder) -> Iterator[Changes]:
    """One `import` takes several modules."""
    groups: list[list[ast.Import]] = []
    crossed: list[ast.ImportFrom] = []
    for statement in _opening(finder.program):
        if isinstance(statement, ast.ImportFrom):
            crossed.append(statement)
        elif groups and all(_may_swap(each, statement) for each in crossed):
            groups[-1].append(statement)
        else:
            groups.append([statement])
            crossed = []
    for group in groups:
        if len(group) > 1:
            joined = ast.Import([alias for each in group for alias in each.names])
            yield dict.fromkeys(group, ()) | {group[0]: joined}


@rewrite("import re\nprint(re.findall('a','aA',re.IGNORECASE))", "proven")
def flag_as_number(finder: Finder) -> Iterator[Changes]:
    """The flags of `re` are just numbers."""
    program = finder.program
    for call in program.of_type(ast.Call):
        module, name = program.imported.get(call.func, ("", ""))
        is_spread = any(isinstance(each, ast.Starred) for each in call.args)
        if module == "re" and name in _FLAGS_PLACE and not is_spread:
            named = [each.value for each in call.keywords if each.arg == "flags"]
            for flags in [*call.args[_FLAGS_PLACE[name] :], *named]:
                if value := _value_of_flags(program, flags):
                    yield {flags: ast.Constant(value)}


@rewrite("import string\nprint(string.digits)", "proven")
def constant_written_out(finder: Finder) -> Iterator[Changes]:
    """A constant that is written out needs no import."""
    program = finder.program
    opening = _opening(program)
    unsure = {module for each, _, module in _quiet_imports(program) if each not in opening}
    for node, (module, name) in program.imported.items():
        if module in _HAVE_CONSTANTS.keys() - unsure and is_exported(module, name):
            value = getattr(_HAVE_CONSTANTS[module], name)
            if isinstance(value, str | float) and name != "nan":
                yield {node: ast.Constant(value)}


def _value_of_flags(program: Program, node: ast.AST) -> int | None:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        left, right = _value_of_flags(program, node.left), _value_of_flags(program, node.right)
        if left is None or right is None:
            return None
        return left | right
    module, name = program.imported.get(node, ("", ""))
    if module == "re" and name in re.RegexFlag.__members__:
        return re.RegexFlag[name].value
    return None


def _opening(program: Program) -> list[_Import]:
    """Return the imports that come before anything else is run."""
    statements = takewhile(lambda each: isinstance(each, _Import), program.tree.body)
    return [each for each in statements if isinstance(each, _Import)]


def _quiet_imports(program: Program) -> Iterator[tuple[_Import, ast.alias, str]]:
    """Yield each import that does nothing but define names, with its statement and its module."""
    for statement in program.nodes:
        match statement:
            case ast.Import(aliases):
                yield from ((statement, a, a.name) for a in aliases if a.name in QUIET_MODULES)
            case ast.ImportFrom(str(module), aliases, 0) if module in QUIET_MODULES:
                yield from ((statement, alias, module) for alias in aliases)


def _is_used(program: Program, alias: ast.alias, module: str) -> bool:
    if alias.name != "*":
        variable = program.variable[alias]
        return len(variable.uses) > 1 or variable.name in program.keep
    if exports(module) is None or any(is_exported(module, name) for name in program.keep):
        return True
    return any(is_exported(module, v.name) and _may_be_unbound(v) for v in program.variables)


def _has_a_point(program: Program, statement: _Import, alias: ast.alias) -> bool:
    """Tell whether an import may matter although nothing reads its name."""
    # In a `try`, it may be a test of whether it works.
    if any(isinstance(each, ast.Try | ast.TryStar) for each in program.ancestors(statement)):
        return True
    if isinstance(statement, ast.Import) or alias.name == "*":
        return False
    may_fail = not is_exported(statement.module or "", alias.name)
    # `from math import gcd` is a whole entry, if a function is wanted.
    may_be_the_answer = _opening(program) == program.tree.body or statement is program.tree.body[-1]
    return may_fail or may_be_the_answer


def _may_be_unbound(variable: Variable) -> bool:
    return any(use.is_early for use in variable.uses)


def _may_swap(earlier: ast.ImportFrom, later: ast.Import) -> bool:
    """Tell whether the order of two imports is sure not to matter."""
    module = earlier.module or ""
    if earlier.level or module not in QUIET_MODULES:
        return False
    defined = {alias.asname or alias.name for alias in earlier.names}
    if "*" in defined:
        defined = set(exports(module) or ())
    return all(
        alias.name in QUIET_MODULES and (alias.asname or alias.name) not in defined
        for alias in later.names
    )


def _without(statement: _Import, aliases: list[ast.alias]) -> list[ast.AST]:
    if names := [each for each in statement.names if each not in aliases]:
        return [changed(statement, names=names)]
    return []


def _is_only_import(program: Program, statement: _Import, aliases: list[ast.alias]) -> bool:
    """Tell whether a statement at the top holds all of these imports of one module."""
    return statement in _opening(program) and all(each in statement.names for each in aliases)


def _are_all_uses(
    program: Program, aliases: list[ast.alias], module: str, uses: dict[ast.AST, str]
) -> bool:
    """Tell whether all that the program does with these imports is to read the `uses`."""
    if aliases[0].name == "*":
        # A name that is also bound, or that two stars define, is not among the uses.
        for variable in program.variables:
            is_taken_from_it = is_exported(module, variable.name) and _may_be_unbound(variable)
            is_listed = not variable.bindings and all(read in uses for read in loads(variable))
            if is_taken_from_it and not is_listed:
                return False
        return not any(is_exported(module, name) for name in program.keep)
    own = [program.variable[alias] for alias in aliases]
    reads = [read for variable in own for read in loads(variable)]
    return (
        all(read in uses or program.parent[read] in uses for read in reads)
        and all(len(each.uses) == len(loads(each)) + 1 for each in own)
        and all(each.name not in program.keep for each in own)
        and all(map(is_load, uses))
    )


def _ways_to_import(
    program: Program, module: str, members: set[str], aliases: list[ast.alias]
) -> Iterator[tuple[str, str]]:
    """Yield each import that would do, with the format by which a member is then spelled."""
    spare = program.spare_names[0]
    yield f"import {module} as {spare}", spare + ".{}"
    is_taken = any(each.name == module and each.bindings != aliases for each in program.variables)
    if not is_taken and not any(is_exported(star, module) for star in {*program.stars} - {module}):
        yield f"import {module}", module + ".{}"
    if len(members) == 1 and is_exported(module, min(members)):
        yield f"from {module} import {min(members)} as {spare}", spare
    if _may_star(program, module, members, aliases):
        yield f"from {module} import*", "{}"


def _may_star(program: Program, module: str, members: set[str], aliases: list[ast.alias]) -> bool:
    """A star must neither hide a name that the program reads, nor have one of its own hidden."""
    if not all(is_exported(module, member) for member in members):
        return False
    for variable in program.variables:
        if is_exported(module, variable.name) and set(variable.bindings).isdisjoint(aliases):
            is_imported = any(isinstance(each, ast.alias) for each in variable.bindings)
            if variable.name in members or is_imported or _may_be_unbound(variable):
                return False
    others = set(program.stars) - {module}
    return not any(is_exported(other, member) for other in others for member in members)
