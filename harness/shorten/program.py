"""This module holds a parsed program, answers a rewrite's questions, and applies its changes."""

import ast
import builtins
import copy
import re
import string
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, filterfalse, islice
from typing import Any, TypeVar

from harness.pysource.modules import exports, is_exported
from harness.pysource.observation.observation import Observation
from harness.pysource.scopes import Scopes, Variable
from harness.pysource.syntax import has_unknown_syntax, identifiers, is_star_import, parse
from harness.shorten.literals import Unprintable
from harness.shorten.printer import Printer, Version

Node = TypeVar("Node", bound=ast.AST)
Changes = dict[Any, Any]
"""Changes map a node to the node that takes its place, or to a list of several or of none."""

LOOPS = (ast.For, ast.While)
MIRRORED: dict[type[ast.AST], type[ast.cmpop]] = {
    ast.Lt: ast.Gt,
    ast.Gt: ast.Lt,
    ast.LtE: ast.GtE,
    ast.GtE: ast.LtE,
    ast.Eq: ast.Eq,
    ast.NotEq: ast.NotEq,
}

_MOST_NODES = 6000
_MOST_DEPTH = 100
"""The rewrites recurse over a tree, with several calls for each level."""
_SPARE_NAMES = 9
_REBIND_MEMBERS = frozenset({"redirect_stdout", "redirect_stderr", "tzset"})
"""These give new values to members of a module, which `from … import` would not follow."""
_SIGNS = (ast.expr_context, ast.operator, ast.unaryop, ast.boolop, ast.cmpop)


class Gamble(Changes):
    """These changes are worth a try, but make no tip."""


def tip_if(is_likely: bool, changes: Changes) -> Changes:
    if is_likely:
        return changes
    return Gamble(changes)


def read_program(text: str, version: Version, keep: Collection[str] = ()) -> "Program | None":
    """Return None for a text that is too large or deep to rewrite, or that cannot be printed."""
    tree = parse(text)
    if tree is None or has_unknown_syntax(tree):
        return None
    pair_up(tree)
    if not _is_within_limits(tree):
        return None
    try:
        return Program(tree, version, keep)
    except (Unprintable, RecursionError):
        return None


def _is_within_limits(tree: ast.Module) -> bool:
    level: list[ast.AST] = [tree]
    nodes = 0
    for _ in range(_MOST_DEPTH):
        nodes += len(level)
        level = [child for node in level for child in children(node)]
        if not level:
            return nodes <= _MOST_NODES
    return False


class Program:
    """`keep` holds the names by which others call the program."""

    def __init__(self, tree: ast.Module, version: Version, keep: Collection[str] = ()) -> None:
        self.tree = tree
        self.version = version
        self.keep = keep
        self.nodes = list(walk(tree))
        self.parent = {child: node for node in self.nodes for child in children(node)}
        self.printer = Printer(version)
        self.text = self.printer.text
        self.tight = self.text(tree)
        self.observation = Observation(tree)
        self.stars = [node.module or "" for node in self.nodes if is_star_import(node)]
        self.scopes = self.observation.code.scopes
        if self.observation.code.executed:
            self.scopes = Scopes(tree)  # To the rewrites, code in a string is just a string.
        self.variable = self.scopes.variable_of
        self.variables = self.scopes.variables
        self.bound = {each.name for each in self.variables if each.bindings}

    # What can be proven of it.

    @cached_property
    def is_opaque(self) -> bool:
        """Tell whether no rewrite of it can be proven."""
        return self.observation.may_notice_rewrites or self._has_unclear_imports()

    def lets_prove(self, changes: Changes) -> bool:
        """Tell whether a proven rewrite's proof holds for these changes."""
        if self.is_opaque:
            return False
        # CPython builds a set of constants in another way, which can give it another order.
        ancestors = (ancestor for node in changes for ancestor in self.ancestors(node))
        return not any(isinstance(each, ast.Set) and len(each.elts) > 1 for each in ancestors)

    def _has_unclear_imports(self) -> bool:
        """Tell whether a name may stand for something other than `imported` says."""
        if not _REBIND_MEMBERS.isdisjoint(identifiers(self.tree)):
            return True
        members = {member for module, member in self.imported.values() if module != "sys"}
        if any(each.attr in members for each in self.of_type(ast.Attribute) if not is_load(each)):
            return True
        for star in filter(is_star_import, self.nodes):
            if self.parent[star] is not self.tree:
                return True
            # A star may replace what came before it.
            earlier = self.nodes[: self.nodes.index(star)]
            names = {self.variable[node].name for node in earlier if node in self.variable}
            if not names.isdisjoint(exports(star.module or "") or ()):
                return True
        return False

    def spares_looked_up(self, changes: Changes) -> bool:
        """Tell whether changes keep each variable that the program may look up by its name.

        No case need reach the line that looks it up, so a test would not miss it.
        """
        looked_up = self.observation.looked_up
        if not looked_up:
            return True
        made = {_binding(node) for new in changes.values() for node in walk(listed(new))}
        return all(_binding(node) in made for node in walk(list(changes)) if node in looked_up)

    # Its names.

    def is_builtin(self, name: str) -> bool:
        return hasattr(builtins, name) and name not in self.bound and not self.is_starred(name)

    def is_starred(self, name: str) -> bool:
        return any(is_exported(module, name) for module in self.stars)

    @cached_property
    def aliases(self) -> dict[str, str]:
        """Map each name that always stands for a builtin, as after `r=range`, to that builtin."""
        names = [each.name for each in self.variables if each.bindings]
        found = {}
        for variable in self.variables:
            name, value = variable.name, self._only_value(variable)
            if not isinstance(value, ast.Name) or not self.is_builtin(value.id):
                continue
            is_unique = names.count(name) == 1 and not hasattr(builtins, name)
            is_at_top = self.parent[self.parent[value]] is self.tree
            if is_unique and is_at_top and not self.is_starred(name):
                found[name] = value.id
        return found

    def _only_value(self, variable: Variable) -> ast.expr | None:
        """Return what a variable is set to, if it is set in just one place."""
        match [self.parent[store] for store in variable.bindings]:
            case [ast.Assign(_, value) | ast.NamedExpr(_, value)]:
                return value
        return None

    @cached_property
    def spare_names(self) -> list[str]:
        """Return a few of the shortest names that mean nothing to the program."""
        taken = {each.name for each in self.variables} | set(self.keep)
        if self.is_opaque:
            taken.update(re.findall(r"[^\W_]+", " ".join(self.observation.code.strings)))
        pairs = (a + b for a in string.ascii_uppercase for b in string.ascii_letters)
        names = (name for name in chain(string.ascii_letters, pairs) if name not in taken)
        return list(islice(filterfalse(self.is_starred, names), _SPARE_NAMES))

    @cached_property
    def imported(self) -> dict[ast.AST, tuple[str, str]]:
        """Map each node that stands for a member of a module to the module and the member."""
        found: dict[ast.AST, tuple[str, str]] = {}
        for variable in self.variables:
            match variable.bindings:
                case []:
                    for module in self.stars:
                        if is_exported(module, variable.name):
                            found |= dict.fromkeys(loads(variable), (module, variable.name))
                case [ast.alias() as alias]:
                    found |= self._imported_by(alias)
        return found

    def _imported_by(self, alias: ast.alias) -> Iterator[tuple[ast.AST, tuple[str, str]]]:
        for use in loads(self.variable[alias]):
            match self.parent[alias], self.parent[use]:
                case ast.ImportFrom(str(module), _, 0), _:
                    yield use, (module, alias.name)
                case ast.Import(), ast.Attribute(_, member) as attribute:
                    yield attribute, (alias.name, member)

    # Its tree.

    def of_type(self, kind: type[Node]) -> list[Node]:
        return [node for node in self.nodes if isinstance(node, kind)]

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parent:
            node = self.parent[node]
            yield node

    def statement(self, node: ast.AST) -> ast.stmt:
        return next(each for each in (node, *self.ancestors(node)) if isinstance(each, ast.stmt))

    @cached_property
    def blocks(self) -> list[list[ast.stmt]]:
        fields = ("body", "orelse", "finalbody")
        found = (getattr(node, field, None) for node in self.nodes for field in fields)
        return [block for block in found if block and isinstance(block, list)]

    def block_of(self, statement: ast.AST) -> list[Any]:
        fields = (value for _, value in ast.iter_fields(self.parent[statement]))
        return next(value for value in fields if isinstance(value, list) and statement in value)

    def rewritten(self, changes: Changes, part: ast.AST | None = None) -> Any:
        """Return a new tree, or part of one, that shares every unchanged node with the old."""
        above = {ancestor for node in changes for ancestor in self.ancestors(node)}
        waiting = dict(changes)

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


def _binding(node: ast.AST) -> tuple[str, bool]:
    """Return the name that a node could bind, and whether it defines a function."""
    name = getattr(node, "id", "") or getattr(node, "arg", "") or getattr(node, "name", "")
    return name, isinstance(node, ast.FunctionDef)


def children(node: ast.AST) -> list[ast.AST]:
    """Return a node's children, without its operators and its context."""
    found: list[Any] = []
    for name in node._fields:
        value = getattr(node, name, None)
        if type(value) is list:
            found += value
        else:
            found.append(value)
    return [each for each in found if isinstance(each, ast.AST) and not isinstance(each, _SIGNS)]


def walk(nodes: ast.AST | Sequence[ast.AST]) -> Iterator[ast.AST]:
    """Yield each node before its children, in the order of their fields."""
    stack = listed(nodes)[::-1]
    while stack:
        node = stack.pop()
        yield node
        stack += children(node)[::-1]


def pair_up(tree: ast.AST) -> None:
    """Make `a and b and c` into `(a and b)and c`, so that a pattern needs only two operands."""
    for node in walk(tree):
        if isinstance(node, ast.BoolOp):
            while len(node.values) > 2:
                node.values[:2] = [ast.BoolOp(node.op, node.values[:2])]


def listed(nodes: ast.AST | Iterable[ast.AST]) -> list[ast.AST]:
    if isinstance(nodes, ast.AST):
        return [nodes]
    return list(nodes)


def changed(node: Node, **fields: Any) -> Node:
    """Return a copy of a node, with other values in these fields."""
    made = copy.copy(node)
    vars(made).update(fields)
    return made


def is_load(node: ast.AST) -> bool:
    return not isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)


def loads(variable: Variable) -> list[ast.Name]:
    nodes = (use.node for use in variable.uses)
    return [node for node in nodes if isinstance(node, ast.Name) and is_load(node)]
