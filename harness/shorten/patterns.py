"""Rewrites that are written as patterns: `BEFORE -> AFTER`, or `BEFORE -> AFTER :: CONDITION`.

Both sides are Python, and `<->` goes both ways. One that starts with `? ` is wrong more often than
right, so it makes no tip. Capital names stand for parts of the program:

    A B C D    any expression          N M        a whole number, written out
    I J K      what may be a number    X Y        a string, written out
    S T        what may be a string    V W        a variable
    L          what may be a list      Z          a name that the program does not use
    E G        what is not a number    @          any arithmetic operator
    P Q        a truth value           for EACH in LOOPS    a comprehension's clauses
    BODY OTHER   one or more statements          REST MORE  any statements, or none
    ONE          one statement                   *ITEMS *OTHERS **OPTIONS  any arguments, or none

A condition is a Python expression about them, in which N, M, X and Y have their values; `_Match`
has its words. AFTER may use `fold(such an expression)`, `negated(A)` and `put(part, old, new)`.
A pattern from `(A for …)` to another generator holds for lists too, and with an `if`.
"""

import ast
import builtins
import copy
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from harness.shorten.guesses import NUMBERS, Guesses
from harness.shorten.printer import is_compound
from harness.shorten.program import (
    LOOPS,
    Edits,
    Program,
    changed,
    exports,
    is_load,
    listed,
    pair_up,
    walk,
)
from harness.shorten.sums import sums

Parts = dict[str, Any]

_FITS: dict[str, Callable[[ast.AST, type | None], bool]] = {
    letter: fits
    for letters, fits in {
        "ABCD": lambda node, kind: True,
        "IJK": lambda node, kind: kind is None or kind in NUMBERS,
        "ST": lambda node, kind: kind in (None, str),
        "L": lambda node, kind: kind in (None, list),
        "EG": lambda node, kind: kind not in NUMBERS,
        "PQ": lambda node, kind: kind is bool,
        "NM": lambda node, kind: isinstance(node, ast.Constant) and kind is int,
        "XY": lambda node, kind: isinstance(node, ast.Constant) and kind is str,
        "VW": lambda node, kind: isinstance(node, ast.Name),
    }.items()
    for letter in letters
}
_FEWEST = dict(ONE=1, BODY=1, OTHER=1, LOOPS=1, REST=0, MORE=0, ITEMS=0, OTHERS=0, OPTIONS=0)  # noqa: C408
_OPPOSITES = [(ast.Eq, ast.NotEq), (ast.Lt, ast.GtE), (ast.Gt, ast.LtE), (ast.In, ast.NotIn)]
_OPPOSITE: dict[type, type] = {a: b for pair in _OPPOSITES for a, b in (pair, pair[::-1])}
_IGNORED = ("ctx", "kind", "type_comment")


class _Rebound(Exception):
    """AFTER needs a builtin whose name the program has taken."""


class Form:
    """One direction of one pattern."""

    def __init__(self, before: str, after: str, condition: str, seldom: bool = False) -> None:
        self.seldom = seldom
        self.text = f"{before} -> {after}"
        self.before, self.after = _parsed(before), _parsed(after, like=before)
        self.condition = _compiled(condition or "True")
        self.head = _head(listed(self.before)[0])
        self.needs = _landmarks(self.before) - {ast.Name, ast.MatMult}
        tests = [node.test for node in walk(self.after) if isinstance(node, ast.While)]
        self._repeated = {getattr(node, "id", "") for node in walk(tests)} & {*"IJK"}
        self.is_fresh = any(getattr(node, "id", "") == "Z" for node in walk(self.after))

    def edits(self, finder: "Finder") -> Iterator[Edits]:
        for node in finder.starts(self.head):
            match = _Match(finder)
            if isinstance(self.before, list):
                block = finder.program.block_of(node)
                rest = block[block.index(node) :]
                match.nodes = [*rest[: match.run(self.before, rest, is_open=True) or 0]]
            elif match.one(self.before, node):
                match.nodes = [node]
            if match.nodes and match.value(self.condition) and match.bears(self._repeated):
                try:
                    yield dict.fromkeys(match.nodes, ()) | {node: match.filled(self.after)}
                except _Rebound:
                    continue


def forms(text: str) -> list[Form]:
    rule, _, condition = text.removeprefix("? ").partition(" :: ")
    before, arrow, after = re.split(" (<?->) ", rule)
    ways = [(before, after), (after, before)] if "<" in arrow else [(before, after)]
    rules = [each for way in ways for each in _with_relatives(*way, condition)]
    return [Form(*each, seldom=text.startswith("? ")) for each in rules]


def _with_relatives(before: str, after: str, condition: str) -> Iterator[tuple[str, str, str]]:
    yield before, after, condition
    old, new = (re.fullmatch(r"\((A |put\(.*\))(for .*)\)", side) for side in (before, after))
    if old and new and " if " not in before:
        yield f"[{before[1:-1]}]", f"[{after[1:-1]}]", condition
        test, condition = new[1].replace("A", "D"), condition.replace(",A)", ",A,D)")
        for opening, closing in "()", "[]":
            yield (
                f"{opening}{before[1:-1]} if D{closing}",
                f"{opening}{after[1:-1]} if {test}{closing}",
                condition,
            )


class Finder:
    """A program, with its nodes filed by how they start: most patterns then meet few of them."""

    def __init__(self, program: Program) -> None:
        self.program, self.guesses = program, Guesses(program)
        self.has = _landmarks(program.tree, is_pattern=False)
        self._by_head: dict[object, list[ast.AST]] = {}
        for node in program.nodes:
            if is_load(node):
                kind, detail = _head(node, program.aliases)
                kind = ast.Attribute if node in program.imported else kind
                for head in {(kind, detail), (kind, None)}:
                    self._by_head.setdefault(head, []).append(node)

    def starts(self, head: object) -> list[ast.AST]:
        return self._by_head.get(head, [])

    def build(self, template: str, **parts: Any) -> Any:
        """The nodes of an AFTER, for a rewrite that is written as a function."""
        return _Match(self, parts).filled(_parsed(template))


def literal(value: Any) -> ast.expr:
    if isinstance(value, int | float) and str(value).startswith("-"):
        return ast.UnaryOp(ast.USub(), ast.Constant(-value))
    return ast.Constant(value)


def negated(node: ast.expr) -> ast.expr:
    match node:
        case ast.UnaryOp(ast.Not(), operand):
            return operand
        case ast.Compare(left, [sign], right) if type(sign) in _OPPOSITE:
            return ast.Compare(left, [_OPPOSITE[type(sign)]()], right)
        case ast.BoolOp(sign, values):
            return ast.BoolOp(
                ast.Or() if type(sign) is ast.And else ast.And(), [*map(negated, values)]
            )
    return ast.UnaryOp(ast.Not(), node)


@cache
def _compiled(expression: str) -> Any:
    return compile(expression, "<pattern>", "eval")


@cache
def _parsed(text: str, like: str = "") -> Any:
    """An expression, or a list of statements. A final `;` makes a statement of an expression."""
    tree = ast.parse(text)
    pair_up(tree)
    if like and isinstance(_parsed(like), list):
        return tree.body
    match tree.body:
        case [ast.Expr(value)] if not text.endswith(";"):
            return value
    return tree.body


def _head(node: ast.AST, aliases: dict[str, str] | None = None) -> tuple[type, object]:
    match node:
        case ast.Name("X") if aliases is None:
            return ast.Constant, None
        case ast.Call(ast.Name(name)) if aliases is not None or name not in _FITS:
            return ast.Call, (aliases or {}).get(name, name)
        case ast.Call(ast.Attribute(_, name)):
            return ast.Call, name
        case ast.BinOp(_, sign) | ast.Compare(_, [sign]) | ast.UnaryOp(sign) | ast.BoolOp(sign):
            return type(node), None if isinstance(sign, ast.MatMult) else type(sign)
    return type(node), None


def _landmarks(tree: Any, is_pattern: bool = True) -> set[object]:
    """Its kinds of node and its words. A pattern matches only where all of its own are found."""
    found: set[object] = set()
    for node in walk(tree):
        word = getattr(node, "id", None) or getattr(node, "attr", None)
        if not is_pattern:
            found.add(getattr(node, "name", None))
        elif _run_name(node) or (word and not word.islower()):
            continue
        elif word and (exports(word) or exports(getattr(getattr(node, "value", 0), "id", ""))):
            continue  # What is in a module can be spelled in several ways.
        found.update([type(node), word], map(type, getattr(node, "ops", ())))
        found.add(type(node.op) if hasattr(node, "op") else None)
    return found - {None}


def _run_name(pattern: Any) -> str | None:
    """The name of a pattern that stands for a run of nodes."""
    match pattern:
        case ast.Expr(ast.Name(name)) | ast.Starred(ast.Name(name)):
            return name if name in _FEWEST else None
        case ast.keyword(None, ast.Name(name)) | ast.comprehension(_, ast.Name(name)):
            return name if name in _FEWEST else None
    return None


class _Match:
    def __init__(self, finder: Finder, parts: Parts | None = None) -> None:
        self._program, self._guesses = finder.program, finder.guesses
        self._parts = parts or {}
        self.nodes: list[ast.AST] = []

    def one(self, pattern: Any, node: Any) -> bool:
        if isinstance(pattern, ast.Name):
            if pattern.id not in _FITS:
                return isinstance(node, ast.Name) and self._is_called(node.id, pattern.id)
            is_value = isinstance(node, ast.expr) and not isinstance(node, ast.Starred | ast.Slice)
            fits = is_value and _FITS[pattern.id](node, self._guesses.type_of(node))
            return fits and self._bind(pattern.id, node)
        if isinstance(pattern, ast.Attribute) and getattr(pattern.value, "id", "A").islower():
            return self._program.imported.get(node) == (ast.unparse(pattern.value), pattern.attr)
        if isinstance(pattern, ast.MatMult):
            return type(self._parts.setdefault("@", node)) is type(node)
        if type(pattern) is not type(node):
            return False
        if isinstance(pattern, list):
            return self.run(pattern, node) is not None
        if isinstance(pattern, ast.arg) and pattern.arg in _FITS:
            return self._bind(pattern.arg, ast.Name(node.arg))
        if not isinstance(pattern, ast.AST):
            return bool(pattern == node)
        fields = (name for name in pattern._fields if name not in _IGNORED)
        return all(self.one(getattr(pattern, name), getattr(node, name)) for name in fields)

    def run(self, patterns: list[Any], nodes: list[Any], is_open: bool = False) -> int | None:
        """How many of the nodes match. That must be all of them, unless the list `is_open`."""
        if not patterns:
            return 0 if is_open or not nodes else None
        first, *rest = patterns
        name = _run_name(first)
        lengths = range(_FEWEST[name], len(nodes) + 1) if name else range(1, len(nodes[:1]) + 1)
        lengths = lengths[:1] if name == "ONE" else lengths
        before = dict(self._parts)
        for length in lengths if rest else lengths[-1:]:
            fits = self._bind(name, nodes[:length]) if name else self.one(first, nodes[0])
            if fits and (more := self.run(rest, nodes[length:], is_open)) is not None:
                return length + more
            self._parts = dict(before)
        return None

    def bears(self, repeated: set[str]) -> bool:
        """These parts can be worked out again and again."""
        return not any(self._guesses.is_consumed(self._parts[name]) for name in repeated)

    def _bind(self, name: str, part: Any) -> bool:
        known: Any = self._parts.setdefault(name, part)
        return known is part or self._program.text(known) == self._program.text(part)

    def _is_called(self, name: str, wanted: str) -> bool:
        program = self._program
        is_same = program.aliases.get(name, name) == wanted
        return is_same and (program.is_builtin(wanted) or not hasattr(builtins, wanted))

    def filled(self, template: Any) -> Any:
        match template:
            case list():
                return [node for each in template for node in self._items(each)]
            case ast.Name("Z"):
                return ast.Name(self._program.spare_names[0])
            case ast.Name(name) if name in self._parts:
                return self._parts[name]
            case ast.Name(name):
                if not self._is_called(name, name):
                    raise _Rebound
                return ast.Name(name)
            case ast.Attribute(ast.Name(module), member) if exports(module):
                if module in self._program.stars:
                    return ast.Name(member)
                aliases = (n for n in self._program.of_type(ast.alias) if n.name == module)
                return ast.Attribute(
                    ast.Name(next((n.asname for n in aliases), None) or module), member
                )
            case ast.arg(name):
                return ast.arg(self.filled(ast.Name(name)).id, None)
            case ast.MatMult():
                return self._parts["@"]
            case ast.Call(ast.Name("fold"), [expression]):
                return literal(self.value(_compiled(ast.unparse(expression))))
            case ast.Call(ast.Name("negated"), [operand]):
                return negated(self.filled(operand))
            case ast.Call(ast.Name("put"), [part, old, new]):
                return self._put(self.filled(part), self._program.text(self.filled(old)), new)
            case ast.AST():
                fields = {name: self.filled(value) for name, value in ast.iter_fields(template)}
                return changed(template, **fields)
        return template

    def _items(self, template: Any) -> Sequence[Any]:
        if name := _run_name(template):
            return list(self._parts[name])
        made = self.filled(template)
        is_run = isinstance(made, ast.Expr) and isinstance(made.value, list)
        return made.value if is_run else [made]

    def _put(self, part: Any, old: str, new: ast.expr) -> Any:
        if isinstance(part, list):
            return [self._put(each, old, new) for each in part]
        if not isinstance(part, ast.AST):
            return part
        if isinstance(part, ast.expr) and self._program.text(part) == old:
            return self.filled(new)
        made = copy.copy(part)
        vars(made).update((k, self._put(v, old, new)) for k, v in ast.iter_fields(part))
        is_same = not isinstance(part, ast.expr) or self.text(made) == self.text(part)
        return made if is_same else min([made, *sums(made)], key=lambda each: len(self.text(each)))

    def value(self, code: Any) -> Any:
        return eval(code, {}, self)  # type: ignore[arg-type]

    def __getitem__(self, word: str) -> Any:
        """A word of a condition: a part, or one of the members below."""
        if word in self._parts:
            return self._parts[word].value if word in "NMXY" else self._parts[word]
        if word in ("tested", "iterated", "indexed", "printed", "discarded"):
            return getattr(self._guesses, f"is_{word}")(self.nodes[0])
        if hasattr(_Match, word):
            return getattr(self, word)
        raise KeyError(word)

    @property
    def truthy(self) -> bool:
        """Like `tested`, but a guess: it may be only its truth that counts."""
        return self._guesses.may_be_tested(self.nodes[0])

    @property
    def version(self) -> tuple[int, int]:
        return self._program.version

    @property
    def last(self) -> bool:
        """Nothing follows in its block."""
        statement = self._program.statement(self.nodes[-1])
        return self._program.block_of(statement)[-1] is statement

    def kind(self, part: ast.AST) -> type | None:
        return self._guesses.type_of(part)

    def uses(self, name: ast.Name, *parts: Any) -> int:
        nodes = (node for part in parts for node in walk(part))
        return sum(isinstance(node, ast.Name) and node.id == name.id for node in nodes)

    def times(self, text: str, *parts: Any) -> int:
        """How often an expression, given as an AFTER, occurs in the parts."""
        wanted = self._program.text(self.filled(_parsed(text)))
        nodes = (node for part in parts for node in walk(part))
        return sum(isinstance(n, ast.expr) and self._program.text(n) == wanted for n in nodes)

    def simple(self, *parts: list[ast.stmt]) -> bool:
        """They fit on one line."""
        return not any(is_compound(statement) for part in parts for statement in part)

    def jumps(self, part: Any) -> bool:
        """It holds a `return`, or a `break` or `continue` of a loop around it."""
        inner = {node for loop in walk(part) if isinstance(loop, LOOPS) for node in walk(loop)}
        return any(
            isinstance(node, ast.Return)
            or (isinstance(node, ast.Break | ast.Continue) and node not in inner)
            for node in walk(part)
        )

    def text(self, part: Any) -> str:
        return self._program.text(part)

    def code(self, part: list[ast.stmt], more: str = "") -> str:
        """Statements as text, which can be repeated."""
        whole = [*part, *ast.parse(more).body]
        return self._program.printer.quoted(whole) + (";" if self.simple(whole) else "\n")

    def ascends(self, text: str) -> bool:
        """It is a run of the alphabet, or of the digits."""
        return len(text) > 3 and text in bytes(range(33, 126)).decode()

    def has(self, part: Any, node_type: str) -> bool:
        return any(type(node).__name__ == node_type for node in walk(part))
