"""This module matches a pattern's BEFORE against a program, and fills in its AFTER."""

import ast
import builtins
import math
from collections import defaultdict
from functools import cache
from types import CodeType
from typing import Any

from harness.pysource.modules import QUIET_MODULES
from harness.shorten.conditions import Words
from harness.shorten.guesses import Guesses
from harness.shorten.notation import FEWEST, FITS, MAY_BE_OF_A_TYPE, Parts, parsed, run_name
from harness.shorten.program import Program, changed, is_load
from harness.shorten.sums import sums

_OPPOSITES = [(ast.Eq, ast.NotEq), (ast.Lt, ast.GtE), (ast.Gt, ast.LtE), (ast.In, ast.NotIn)]
_OPPOSITE: dict[type, type] = {a: b for pair in _OPPOSITES for a, b in (pair, pair[::-1])}
_IGNORED_FIELDS = ("ctx", "kind", "type_comment")


class Unavailable(Exception):
    """AFTER needs a builtin whose name the program has taken, or a module that it lacks."""


class Finder:
    """A finder files a program's nodes by how they start, so that a pattern meets few of them."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.guesses = Guesses(program)
        self.has = {landmark for node in program.nodes for landmark in landmarks_of(node)}
        self._by_head: dict[object, list[ast.AST]] = defaultdict(list)
        for node in filter(is_load, program.nodes):
            kind, detail = head_of(node, program.aliases)
            if node in program.imported:
                kind = ast.Attribute
            for head in {(kind, detail), (kind, None)}:
                self._by_head[head].append(node)

    def starts(self, head: object) -> list[ast.AST]:
        return self._by_head.get(head, [])

    def build(self, template: str, **parts: Any) -> Any:
        """Fill in an AFTER, for a rewrite that is written as a function."""
        return Match(self, parts).filled(parsed(template))


def head_of(node: ast.AST, aliases: dict[str, str]) -> tuple[type, object]:
    """Return a node's type, with the name that it calls or its operator."""
    match node:
        case ast.Call(ast.Name(name)):
            return ast.Call, aliases.get(name, name)
        case ast.Call(ast.Attribute(_, name)):
            return ast.Call, name
        case ast.BinOp(_, sign) | ast.Compare(_, [sign]) | ast.UnaryOp(sign) | ast.BoolOp(sign):
            return type(node), type(sign)
    return type(node), None


def landmarks_of(node: ast.AST) -> set[object]:
    """Return what a node adds to a program, wherever it stands: its type, word and operators."""
    match node:
        case ast.Name(word) | ast.Attribute(_, word) | ast.alias(word):
            return {type(node), word}
        case ast.Compare(_, signs):
            return {type(node), *map(type, signs)}
        case ast.BinOp(op=sign) | ast.UnaryOp(sign) | ast.BoolOp(sign) | ast.AugAssign(op=sign):
            return {type(node), type(sign)}
    return {type(node)}


def literal(value: Any) -> ast.expr:
    """Return the tree of a constant. A negative number's has a minus sign of its own."""
    is_negative_float = isinstance(value, float) and math.copysign(1, value) < 0
    if is_negative_float or (isinstance(value, int) and value < 0):
        return ast.UnaryOp(ast.USub(), ast.Constant(-value))
    return ast.Constant(value)


def negated(node: ast.expr) -> ast.expr:
    match node:
        case ast.UnaryOp(ast.Not(), operand):
            return operand
        case ast.Compare(left, [sign], right) if type(sign) in _OPPOSITE:
            return ast.Compare(left, [_OPPOSITE[type(sign)]()], right)
        case ast.BoolOp(ast.And(), values):
            return ast.BoolOp(ast.Or(), [negated(each) for each in values])
        case ast.BoolOp(ast.Or(), values):
            return ast.BoolOp(ast.And(), [negated(each) for each in values])
    return ast.UnaryOp(ast.Not(), node)


class Match:
    """A match is one try of one pattern at one place."""

    def __init__(self, finder: Finder, parts: Parts | None = None) -> None:
        self.parts = parts or {}
        self.nodes: list[ast.AST] = []
        """The whole of BEFORE has matched these nodes."""
        self._program = finder.program
        self._guesses = finder.guesses

    # BEFORE.

    def starts_at(self, pattern: Any, node: ast.AST) -> bool:
        if isinstance(pattern, list):
            block = self._program.block_of(node)
            rest = block[block.index(node) :]
            self.nodes = rest[: self._run(pattern, rest, is_open=True) or 0]
        elif self._one(pattern, node):
            self.nodes = [node]
        return bool(self.nodes)

    def has_evident_types(self) -> bool:
        """Tell whether the program shows that each part which may be of some type is of it."""
        for letter in MAY_BE_OF_A_TYPE & self.parts.keys():
            kind = self._guesses.evident_type(self.parts[letter])
            if kind is None or not FITS[letter](self.parts[letter], kind):
                return False
        return True

    def _one(self, pattern: Any, node: Any) -> bool:
        if isinstance(pattern, ast.Name):
            return self._name(pattern.id, node)
        if isinstance(pattern, ast.Attribute) and _is_module(pattern.value):
            return self._program.imported.get(node) == (ast.unparse(pattern.value), pattern.attr)
        if isinstance(pattern, ast.MatMult):
            return type(self.parts.setdefault("@", node)) is type(node)
        if type(pattern) is not type(node):
            return False
        if isinstance(pattern, list):
            return self._run(pattern, node) is not None
        if isinstance(pattern, ast.arg) and pattern.arg in FITS:
            return self._bind(pattern.arg, ast.Name(node.arg))
        if not isinstance(pattern, ast.AST):
            return bool(pattern == node)
        fields = (name for name in pattern._fields if name not in _IGNORED_FIELDS)
        return all(self._one(getattr(pattern, name), getattr(node, name)) for name in fields)

    def _name(self, name: str, node: Any) -> bool:
        if name not in FITS:
            return isinstance(node, ast.Name) and self._stands_for(node.id, name)
        if not isinstance(node, ast.expr) or isinstance(node, ast.Starred | ast.Slice):
            return False
        return FITS[name](node, self._guesses.type_of(node)) and self._bind(name, node)

    def _run(self, patterns: list[Any], nodes: list[Any], is_open: bool = False) -> int | None:
        """Count the nodes that match. That must be all of them, unless the list `is_open`."""
        if not patterns:
            if nodes and not is_open:
                return None
            return 0
        first, *rest = patterns
        name = run_name(first)
        parts_before = dict(self.parts)
        for length in _lengths(name, len(nodes), is_last=not rest):
            fits = self._bind(name, nodes[:length]) if name else self._one(first, nodes[0])
            if fits:
                more = self._run(rest, nodes[length:], is_open)
                if more is not None:
                    return length + more
            self.parts = dict(parts_before)
        return None

    def _bind(self, name: str, part: Any) -> bool:
        known: Any = self.parts.setdefault(name, part)
        return known is part or self._program.text(known) == self._program.text(part)

    def _stands_for(self, name: str, wanted: str) -> bool:
        """Tell whether a name in the program means what `wanted` means in a pattern."""
        if self._program.aliases.get(name, name) != wanted:
            return False
        return self._program.is_builtin(wanted) or not hasattr(builtins, wanted)

    # CONDITION and AFTER.

    def value(self, expression: str) -> Any:
        """Work out a condition, or what `fold` is given."""
        words = Words(self._program, self._guesses, self.parts, self.nodes, self.filled)
        return eval(_compiled(expression), {}, words)  # type: ignore[arg-type]

    def filled(self, template: Any) -> Any:
        match template:
            case list():
                return [node for each in template for node in self._filled_items(each)]
            case ast.Name("Z"):
                return ast.Name(self._program.spare_names[0])
            case ast.Name(name) if name in self.parts:
                return self.parts[name]
            case ast.Name(name):
                if not self._stands_for(name, name):
                    raise Unavailable
                return ast.Name(name)
            case ast.Attribute(ast.Name(module), member) if module in QUIET_MODULES:
                return self._member(module, member)
            case ast.arg(name):
                return ast.arg(self.filled(ast.Name(name)).id, None)
            case ast.MatMult():
                return self.parts["@"]
            case ast.Call(ast.Name("fold"), [expression]):
                return literal(self.value(ast.unparse(expression)))
            case ast.Call(ast.Name("negated"), [operand]):
                return negated(self.filled(operand))
            case ast.Call(ast.Name("put"), [part, old, new]):
                return self._put(self.filled(part), self._program.text(self.filled(old)), new)
            case ast.AST():
                fields = {name: self.filled(value) for name, value in ast.iter_fields(template)}
                return changed(template, **fields)
        return template

    def _filled_items(self, template: Any) -> list[Any]:
        if name := run_name(template):
            return list(self.parts[name])
        made = self.filled(template)
        if isinstance(made, ast.Expr) and isinstance(made.value, list):
            return made.value  # `put` was given a run of statements.
        return [made]

    def _member(self, module: str, member: str) -> ast.expr:
        """Spell a module's member in the way that the program's import calls for."""
        if module in self._program.stars:
            return ast.Name(member)
        for statement in self._program.of_type(ast.Import):
            for alias in statement.names:
                if alias.name == module:
                    return ast.Attribute(ast.Name(alias.asname or module), member)
        raise Unavailable

    def _put(self, part: Any, old: str, new: ast.expr) -> Any:
        """Copy a part with `new` in the place of each `old`, and tidy the sums around it."""
        text = self._program.text
        if isinstance(part, list):
            return [self._put(each, old, new) for each in part]
        if not isinstance(part, ast.AST):
            return part
        if isinstance(part, ast.expr) and text(part) == old:
            return self.filled(new)
        fields = {name: self._put(value, old, new) for name, value in ast.iter_fields(part)}
        made = changed(part, **fields)
        if not isinstance(made, ast.expr) or text(made) == text(part):
            return made
        return min([made, *sums(made)], key=lambda each: len(text(each)))


def _is_module(pattern: ast.expr) -> bool:
    return isinstance(pattern, ast.Name) and pattern.id in QUIET_MODULES


def _lengths(name: str | None, available: int, is_last: bool) -> range:
    """Return how many of the available nodes a piece of a pattern may take."""
    if name is None or name == "ONE":
        return range(1, min(1, available) + 1)
    lengths = range(FEWEST[name], available + 1)
    if is_last:
        return lengths[-1:]
    return lengths


@cache
def _compiled(expression: str) -> CodeType:
    return compile(expression, "<pattern>", "eval")
