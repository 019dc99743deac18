"""A parsed program, what a rewrite may ask about it, and how a rewrite changes it."""

import ast
import builtins
import copy
import re
import string
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property, reduce
from importlib import import_module
from typing import Any, TypeVar

from harness.pysource.scopes import Scopes, Variable
from harness.pysource.syntax import identifiers
from harness.shorten.printer import Printer, Version
from harness.shorten.self_reading import PURE_MODULES, may_read_itself

Node = TypeVar("Node", bound=ast.AST)
Edits = dict[Any, Any]
"""For each node, the node that takes its place; or a list of several, or of none."""


class Gamble(Edits):
    """Edits that are worth a try, but make no tip."""


LOOPS = (ast.For, ast.While)
MIRRORED: dict[type[ast.AST], type[ast.cmpop]] = {
    ast.Lt: ast.Gt,
    ast.Gt: ast.Lt,
    ast.LtE: ast.GtE,
    ast.GtE: ast.LtE,
    ast.Eq: ast.Eq,
    ast.NotEq: ast.NotEq,
}

_SEES_NAMES = (
    "exec eval compile vars globals locals dir getattr setattr builtins __builtins__ __dict__ "
    "__doc__ __annotations__ __defaults__ __globals__ __qualname__ __import__ modules "
    "id getsizeof StopIteration RuntimeError"
)
_LISTS_NAMES = ("vars", "locals", "globals", "dir")
_SIGNS = (ast.expr_context, ast.operator, ast.unaryop, ast.boolop, ast.cmpop)


@cache
def exports(module: str) -> frozenset[str] | None:
    """What `from module import*` defines, or None if that is not known."""
    if module not in PURE_MODULES | {"os", "sys"}:
        return None
    loaded = import_module(module)
    return frozenset(getattr(loaded, "__all__", [n for n in dir(loaded) if n[0] != "_"]))


def children(node: ast.AST) -> list[ast.AST]:
    found: list[Any] = []
    for name in node._fields:
        value = getattr(node, name, None)
        found += value if type(value) is list else [value]
    return [each for each in found if isinstance(each, ast.AST) and not isinstance(each, _SIGNS)]


def walk(nodes: ast.AST | Sequence[ast.AST]) -> Iterator[ast.AST]:
    """Each node before its children."""
    stack = [nodes] if isinstance(nodes, ast.AST) else [*nodes][::-1]
    while stack:
        yield (node := stack.pop())
        stack += children(node)[::-1]


def pair_up(tree: ast.AST) -> None:
    """Make `a and b and c` into `(a and b)and c`, so that a pattern needs only two operands."""
    for node in walk(tree):
        if isinstance(node, ast.BoolOp) and node.values[2:]:
            sign, (*first, last) = node.op, node.values
            node.values = [reduce(lambda a, b: ast.BoolOp(sign, [a, b]), first), last]


def loads(variable: Variable) -> list[ast.Name]:
    return [
        use.node for use in variable.uses if isinstance(use.node, ast.Name) and is_load(use.node)
    ]


class Program:
    def __init__(self, tree: ast.Module, version: Version, keep: Collection[str] = ()) -> None:
        """`keep` holds the names by which the puzzle calls it."""
        pair_up(tree)
        self.tree, self.version, self.keep = tree, version, keep
        self.nodes = list(walk(tree))
        self.parent = {child: node for node in self.nodes for child in children(node)}
        self.printer = Printer(version)
        self.text = self.printer.text
        self.tight = self.text(tree)
        self.stars = [
            node.module or ""
            for node in self.nodes
            if isinstance(node, ast.ImportFrom) and node.names[0].name == "*"
        ]
        self.scopes = Scopes(tree)
        self.variable, self.variables = self.scopes.variable_of, self.scopes.variables
        self.bound = {each.name for each in self.variables if each.bindings}

    @cached_property
    def is_opaque(self) -> bool:
        """It may look at its own names, objects or source. Nothing of it is proven."""
        # A variable of its own may be called `dir` or `id`.
        own = {each.name for each in self.variables} - {
            each.name for each in self.scopes.module.variables.values() if _may_be_given(each)
        }
        words = identifiers(self.tree) - own | {each.attr for each in self.of_type(ast.Attribute)}
        if not words.isdisjoint(_SEES_NAMES.split()) or None in map(exports, self.stars):
            return True
        return any(map(self._pries, self.nodes)) or may_read_itself(self.tree)

    def _pries(self, node: ast.AST) -> bool:
        match node:
            case ast.ClassDef() | ast.Match() | ast.Attribute(_, "__name__"):
                return True
            case ast.ExceptHandler(_, str()):  # `list(5)` and `[*5]` fail in different words.
                return bool(self.variable[node].reads)
            case ast.Constant(str(text)):
                return ".__" in text  # As in "{0.__doc__}".
            case ast.Attribute(ctx=ast.Store()) if node in self.imported:
                return self.imported[node][0] != "sys"
            case ast.Compare(left, signs, right) if {ast.Is, ast.IsNot} & {*map(type, signs)}:
                return {"None", "True", "False"}.isdisjoint(map(self.text, [left, *right]))
            case ast.ImportFrom(module, [ast.alias("*")]):  # It may replace what came before it.
                names, earlier = exports(module or "") or (), self.nodes[: self.nodes.index(node)]
                return any(self.variable[n].name in names for n in earlier if n in self.variable)
        return False

    @cached_property
    def observed(self) -> set[Variable]:
        """The variables that it may reach by their names, with no mention of them in the code."""
        found: set[Variable] = set()
        texts = (each.value for each in self.of_type(ast.Constant) if isinstance(each.value, str))
        words = {*re.findall(r"\w+", " ".join(texts))}
        for name, variable in self.scopes.module.variables.items():
            if name in (*_LISTS_NAMES, "exec", "eval") and _may_be_given(variable):
                scopes = {scope for use in variable.reads for scope in use.scope.outwards()}
                seen = (each for scope in scopes for each in scope.variables.values())
                found.update(each for each in seen if name in _LISTS_NAMES or each.name in words)
        if any(each.attr in ("__name__", "__qualname__") for each in self.of_type(ast.Attribute)):
            found.update(self.variable[each] for each in self.of_type(ast.FunctionDef))
        return found

    def spares_observed(self, edits: Edits) -> bool:
        """No case need reach the line that looks a variable up, so the judge would not miss it."""
        if not self.observed:
            return True
        made = {_binding(node) for new in edits.values() for node in walk(listed(new))}
        gone = (node for node in walk([*edits]) if self.variable.get(node) in self.observed)
        return all(_binding(n) in made for n in gone if n in self.variable[n].bindings)

    def is_builtin(self, name: str) -> bool:
        is_imported = any(name in (exports(module) or ()) for module in self.stars)
        return hasattr(builtins, name) and name not in self.bound and not is_imported

    @cached_property
    def aliases(self) -> dict[str, str]:
        """The builtin that each of these names always stands for, as after `r=range`."""
        names = [each.name for each in self.variables if each.bindings]
        return {
            each.name: value.id
            for each in self.variables
            if isinstance(value := self.only_value(each), ast.Name)
            if self.is_builtin(value.id) and names.count(each.name) == 1
            if self.parent[self.parent[value]] is self.tree and not hasattr(builtins, each.name)
        }

    @cached_property
    def spare_names(self) -> list[str]:
        texts = [n.value for n in self.nodes if isinstance(n, ast.Constant) and self.is_opaque]
        taken = {each.name for each in self.variables} | {*self.keep}
        taken.update(*(exports(module) or () for module in self.stars))
        taken.update(
            word
            for text in texts
            if isinstance(text, str)
            for word in "".join(c if c.isalnum() else " " for c in text).split()
        )
        pairs = (a + b for a in string.ascii_uppercase for b in string.ascii_letters)
        return [name for name in (*string.ascii_letters, *pairs) if name not in taken][:9]

    def only_value(self, variable: Variable) -> ast.expr | None:
        """What a variable is set to, if it is set in just one place."""
        if len(variable.bindings) != 1:
            return None
        [store] = variable.bindings
        parent = self.parent[store]
        return parent.value if isinstance(parent, ast.Assign | ast.NamedExpr) else None

    def of_type(self, kind: type[Node]) -> list[Node]:
        return [node for node in self.nodes if isinstance(node, kind)]

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parent:
            yield (node := self.parent[node])

    def statement(self, node: ast.AST) -> ast.stmt:
        return next(each for each in (node, *self.ancestors(node)) if isinstance(each, ast.stmt))

    @cached_property
    def blocks(self) -> list[list[ast.stmt]]:
        found = (
            getattr(n, name, 0) for n in self.nodes for name in ("body", "orelse", "finalbody")
        )
        return [block for block in found if block and isinstance(block, list)]

    def block_of(self, statement: ast.AST) -> list[Any]:
        owner = self.parent[statement]
        return next(v for _, v in ast.iter_fields(owner) if isinstance(v, list) and statement in v)

    @cached_property
    def imported(self) -> dict[ast.AST, tuple[str, str]]:
        """The module and the name of each node that stands for something in a module."""
        found: dict[ast.AST, tuple[str, str]] = {}
        for variable in self.variables:
            match variable.bindings:
                case []:
                    homes = [each for each in self.stars if variable.name in (exports(each) or ())]
                    found |= {
                        use: (home, variable.name) for home in homes for use in loads(variable)
                    }
                case [ast.alias(name) as alias]:
                    for use in loads(variable):
                        match self.parent[alias], self.parent[use]:
                            case ast.ImportFrom(str(module)), _:
                                found[use] = module, name
                            case ast.Import(), ast.Attribute(_, member) as attribute:
                                found[attribute] = name, member
        return found

    def edited(self, edits: Edits, part: ast.AST | None = None) -> Any:
        """A new tree, or part of one. It shares with the old every node that has not changed."""
        above = {ancestor for node in edits for ancestor in self.ancestors(node)}
        waiting = dict(edits)

        def replaced(node: Any, owner: ast.AST | None) -> list[Any]:
            if not isinstance(node, ast.AST) or node not in waiting:
                return [rebuilt(node)]
            if not waiting[node] and self.parent[node] is not owner:
                return [rebuilt(node)]  # It was taken from its place to stand here.
            new = waiting.pop(node)  # It may hold the very node that it replaces.
            made = [rebuilt(each) for each in listed(new)]
            waiting[node] = new
            return made

        def rebuilt(node: Any) -> Any:
            if not isinstance(node, ast.AST) or isinstance(node, _SIGNS):
                return node
            if node in self.parent and node not in above:
                return node
            made = copy.copy(node)
            for name, value in ast.iter_fields(node):
                if isinstance(value, list):
                    setattr(made, name, [new for each in value for new in replaced(each, node)])
                else:
                    setattr(made, name, next(iter(replaced(value, node)), None))
            return made

        return replaced(part or self.tree, None)[0]


def _may_be_given(variable: Variable) -> bool:
    """Whether a global may hold what the program did not put in it, such as a builtin."""
    is_imported = any(isinstance(each, ast.alias) for each in variable.bindings)
    return is_imported or any(use.is_early for use in variable.uses)


def _binding(node: ast.AST) -> tuple[str, bool]:
    name = getattr(node, "id", "") or getattr(node, "arg", "") or getattr(node, "name", "")
    return name, isinstance(node, ast.FunctionDef)


def listed(nodes: ast.AST | Iterable[ast.AST]) -> list[ast.AST]:
    return [nodes] if isinstance(nodes, ast.AST) else [*nodes]


def changed(node: Node, **fields: Any) -> Node:
    """A copy of a node, with other values in these fields."""
    made = copy.copy(node)
    vars(made).update(fields)
    return made


def is_load(node: ast.AST) -> bool:
    return not isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
