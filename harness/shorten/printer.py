"""This module prints a syntax tree as the shortest text that parses back to it."""

import ast
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import chain, groupby, repeat

from harness.pysource.syntax import has_unknown_syntax
from harness.shorten import literals
from harness.shorten.f_strings import shortest_f_string
from harness.shorten.literals import QUOTES, Unprintable
from harness.shorten.spacing import glue

Version = tuple[int, int]

Level = IntEnum(
    "Level",
    "GENERATOR YIELD TUPLE WALRUS TEST OR AND NOT COMPARE "
    "BIT_OR XOR BIT_AND SHIFT SUM PRODUCT UNARY POWER AWAIT ATOM",
)
"""A level is how tightly an expression binds. One that is looser than its place needs brackets."""

_OPERATORS: dict[type[ast.AST], tuple[str, Level]] = {
    ast.Or: ("or", Level.OR),
    ast.And: ("and", Level.AND),
    ast.Not: ("not", Level.NOT),
    ast.BitOr: ("|", Level.BIT_OR),
    ast.BitXor: ("^", Level.XOR),
    ast.BitAnd: ("&", Level.BIT_AND),
    ast.LShift: ("<<", Level.SHIFT),
    ast.RShift: (">>", Level.SHIFT),
    ast.Add: ("+", Level.SUM),
    ast.Sub: ("-", Level.SUM),
    ast.Mult: ("*", Level.PRODUCT),
    ast.MatMult: ("@", Level.PRODUCT),
    ast.Div: ("/", Level.PRODUCT),
    ast.FloorDiv: ("//", Level.PRODUCT),
    ast.Mod: ("%", Level.PRODUCT),
    ast.UAdd: ("+", Level.UNARY),
    ast.USub: ("-", Level.UNARY),
    ast.Invert: ("~", Level.UNARY),
    ast.Pow: ("**", Level.POWER),
}
_COMPARISONS: dict[type[ast.AST], str] = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Is: "is",
    ast.IsNot: "is not",
    ast.In: "in",
    ast.NotIn: "not in",
}
_KEYWORDS: dict[type[ast.AST], str] = {
    ast.If: "if",
    ast.While: "while",
    ast.For: "for",
    ast.AsyncFor: "async for",
    ast.FunctionDef: "def",
    ast.AsyncFunctionDef: "async def",
    ast.ClassDef: "class",
    ast.With: "with",
    ast.AsyncWith: "async with",
    ast.Try: "try",
    ast.TryStar: "try",
}


def _unparsed(node: ast.AST) -> str:
    """Print what has no shorter spelling, or is only compared and shown, as CPython does."""
    try:
        return ast.unparse(node)
    except ValueError as error:  # It holds a very long number, or an f-string with a backslash.
        raise Unprintable from error


def is_compound(statement: ast.stmt) -> bool:
    return "body" in statement._fields or isinstance(statement, ast.Match)


def tightened(tree: ast.Module, version: Version) -> str | None:
    """Print a whole program, or return None if that cannot be done."""
    if has_unknown_syntax(tree):
        return None
    try:
        return Printer(version).text(tree)
    except (Unprintable, RecursionError):
        return None


class Printer:
    """A printer remembers each node, so it is quick on a tree that shares most with the last."""

    def __init__(self, version: Version, quotes: Sequence[str] = QUOTES) -> None:
        self._version = version
        self._quotes = quotes
        # Before 3.10, a `:=` in a set or in an index needed brackets.
        self._in_set = Level.WALRUS if version >= (3, 10) else Level.TEST
        self._expressions: dict[ast.expr, tuple[str, Level]] = {}
        self._statements: dict[tuple[ast.stmt, int], str] = {}

    def text(self, node: ast.AST | Sequence[ast.AST]) -> str:
        """Print a module, or any part of one."""
        match node:
            case ast.Module(body):
                return self._lines(body, 0)
            case ast.stmt():
                return self._lines([node], 0)
            case ast.expr():
                return self._at(node, Level.TUPLE)
            case ast.comprehension():
                return self._loops("", [node])
            case ast.arguments():
                return self._parameters(node)
            case ast.keyword():
                return self._arguments([], [node])
            case ast.AST():
                return _unparsed(node)
        statements = [each for each in node if isinstance(each, ast.stmt)]
        if statements:
            return self._lines(statements, 0)
        return ",".join(map(self.text, node))

    def once(self, node: ast.AST | Sequence[ast.AST]) -> str:
        """Print as `text` does, but remember nothing new."""
        sizes = [(known, len(known)) for known in (self._expressions, self._statements)]
        try:
            return self.text(node)
        finally:
            for known, size in sizes:
                while len(known) > size:
                    known.popitem()

    def quoted(self, body: Sequence[ast.stmt]) -> str:
        """Print code that is to stand in a string, where a line end costs more than a semicolon."""
        return self._lines(body, 0, is_quoted=True)

    def _lines(self, body: Sequence[ast.stmt], depth: int, is_quoted: bool = False) -> str:
        lines = []
        for stands_alone, run in groupby(body, is_compound):
            texts = [self._statement(each, depth) for each in run]
            # At the margin a line end costs what a semicolon does, and is easier to read.
            if stands_alone or (depth == 0 and not is_quoted):
                lines += texts
            else:
                lines.append(";".join(texts))
        return ("\n" + " " * depth).join(lines)

    def _block(self, head: str, body: Sequence[ast.stmt], depth: int) -> str:
        if not body:
            return f"{head}:0"
        lines = self._lines(body, depth + 1)
        if any(map(is_compound, body)):
            return f"{head}:\n{' ' * (depth + 1)}{lines}"
        return f"{head}:{lines}"

    def _statement(self, node: ast.stmt, depth: int) -> str:
        if (node, depth) not in self._statements:
            if is_compound(node):
                text = ("\n" + " " * depth).join(self._clauses(node, depth))
            else:
                text = self._simple(node)
            self._statements[node, depth] = text
        return self._statements[node, depth]

    def _clauses(self, node: ast.stmt, depth: int) -> Iterator[str]:
        for decorator in getattr(node, "decorator_list", ()):
            yield "@" + self._at(decorator)
        match node:
            case ast.If(_, body, [ast.If() as other]):
                yield self._block(self._head(node), body, depth)
                yield "el" + self._statement(other, depth)
                return
            case ast.Match(subject, cases):
                yield glue("match", self._at(subject, Level.WALRUS), ":")
                for case in cases:
                    head = glue("case", _unparsed(case.pattern))
                    if case.guard:
                        head = glue(head, "if", self._at(case.guard, Level.WALRUS))
                    yield " " + self._block(head, case.body, depth + 1)
                return
        yield self._block(self._head(node), getattr(node, "body", []), depth)
        for handler in getattr(node, "handlers", ()):
            head = "except*" if isinstance(node, ast.TryStar) else "except"
            head = glue(head, self._optional("", handler.type))
            if handler.name:
                head = glue(head, "as", handler.name)
            yield self._block(head, handler.body, depth)
        for head, field in ("else", "orelse"), ("finally", "finalbody"):
            if getattr(node, field, None):
                yield self._block(head, getattr(node, field), depth)

    def _head(self, node: ast.stmt) -> str:
        """Print a compound statement up to its first colon."""
        keyword = _KEYWORDS[type(node)]
        match node:
            case ast.If(test) | ast.While(test):
                return glue(keyword, self._at(test, Level.WALRUS))
            case ast.For(target, items) | ast.AsyncFor(target, items):
                return glue(keyword, self._at(target, Level.TUPLE), "in", self._bare(items))
            case ast.FunctionDef(name, args) | ast.AsyncFunctionDef(name, args):
                result = self._optional("->", node.returns)
                return f"{keyword} {name}({self._parameters(args)}){result}"
            case ast.ClassDef(name, [], []):
                return f"{keyword} {name}"
            case ast.ClassDef(name, bases, keywords):
                return f"{keyword} {name}({self._arguments(bases, keywords)})"
            case ast.With(contexts) | ast.AsyncWith(contexts):
                return glue(keyword, ",".join(map(self._context, contexts)))
        return keyword

    def _context(self, item: ast.withitem) -> str:
        text = self._at(item.context_expr)
        if item.optional_vars:
            return glue(text, "as", self._at(item.optional_vars))
        if isinstance(item.context_expr, ast.Tuple):
            return f"({text})"  # With one pair of brackets, each item would be a context.
        return text

    def _simple(self, node: ast.stmt) -> str:
        at = self._at
        match node:
            case ast.Expr(value):
                return at(value, Level.YIELD)
            case ast.Assign(targets, value):
                return "=".join(at(each, Level.YIELD) for each in [*targets, value])
            case ast.AugAssign(target, operator, value):
                return f"{at(target)}{_OPERATORS[type(operator)][0]}={self._bare(value)}"
            case ast.AnnAssign(target, annotation, value, is_simple):
                name = at(target)
                if isinstance(target, ast.Name) and not is_simple:
                    name = f"({name})"
                return f"{name}:{at(annotation)}" + self._optional("=", value, Level.YIELD)
            case ast.Return(value):
                return glue("return", self._optional("", value, Level.TUPLE))
            case ast.Delete(targets):
                return glue("del", ",".join(map(at, targets)))
            case ast.Raise(error, cause):
                return glue("raise", self._optional("", error), self._optional("from", cause))
            case ast.Assert(test, message):
                return glue("assert", at(test), self._optional(",", message))
            case ast.Import() | ast.ImportFrom() | ast.Global() | ast.Nonlocal():
                return glue(*_unparsed(node).split())
        return _unparsed(node)

    def _optional(self, sign: str, node: ast.expr | None, place: int = Level.TEST) -> str:
        """Print a part that may be missing, after the sign or keyword that comes with it."""
        if node is None:
            return ""
        return glue(sign, self._at(node, place))

    def _bare(self, node: ast.expr, star_since: Version = (3, 9)) -> str:
        """Print where a tuple needs no brackets, though before some version one with a star did."""
        has_star = any(isinstance(each, ast.Starred) for each in getattr(node, "elts", ()))
        if has_star and self._version < star_since:
            return self._at(node)
        return self._at(node, Level.TUPLE)

    def _at(self, node: ast.expr, place: int = Level.TEST) -> str:
        """Print an expression for a place that binds this tightly, in brackets if need be."""
        if node not in self._expressions:
            self._expressions[node] = self._expression(node)
        text, level = self._expressions[node]
        if level >= place and (level != Level.WALRUS or place == Level.WALRUS):
            return text
        if isinstance(node, ast.Tuple):
            text = self._tuple(node.elts, Level.WALRUS)
        return f"({text})"

    def _items(self, nodes: Sequence[ast.expr], place: Level) -> str:
        return ",".join([self._at(node, place) for node in nodes])

    def _tuple(self, nodes: Sequence[ast.expr], place: Level) -> str:
        if len(nodes) == 1:
            return self._at(nodes[0], place) + ","
        return self._items(nodes, place)

    def _pair(self, key: ast.expr | None, value: ast.expr) -> str:
        if key is None:
            return "**" + self._at(value, Level.BIT_OR)
        return f"{self._at(key)}:{self._at(value)}"

    def _expression(self, node: ast.expr) -> tuple[str, Level]:
        at = self._at
        match node:
            case ast.BinOp(left, ast.Pow(), right):
                return f"{at(left, Level.AWAIT)}**{at(right, Level.UNARY)}", Level.POWER
            case ast.BinOp(left, operator, right):
                sign, level = _OPERATORS[type(operator)]
                return at(left, level) + sign + at(right, level + 1), level
            case ast.UnaryOp(operator, operand):
                sign, level = _OPERATORS[type(operator)]
                return glue(sign, at(operand, level)), level
            case ast.BoolOp(operator, values):
                sign, level = _OPERATORS[type(operator)]
                pieces = [piece for value in values for piece in (sign, at(value, level))]
                return glue(*pieces[1:]), level
            case ast.Compare(left, operators, values):
                pieces = [at(left, Level.BIT_OR)]
                for comparison, value in zip(operators, values, strict=True):
                    pieces += _COMPARISONS[type(comparison)], at(value, Level.BIT_OR)
                return glue(*pieces), Level.COMPARE
            case ast.IfExp(test, body, other):
                pieces = [at(body, Level.OR), "if", at(test, Level.OR), "else", at(other)]
                return glue(*pieces), Level.TEST
            case ast.Lambda(args, body):
                return glue("lambda", self._parameters(args), ":", at(body)), Level.TEST
            case ast.NamedExpr(target, value):
                return f"{at(target)}:={at(value)}", Level.WALRUS
            case ast.Tuple([_, *_] as items):
                return self._tuple(items, Level.TEST), Level.TUPLE
            case ast.GeneratorExp(item, loops):
                return self._loops(at(item, Level.WALRUS), loops), Level.GENERATOR
            case ast.Await(value):
                return glue("await", at(value, Level.ATOM)), Level.AWAIT
            case ast.Yield(value):
                return glue("yield", self._optional("", value, Level.TUPLE)), Level.YIELD
            case ast.YieldFrom(value):
                return glue("yield from", at(value)), Level.YIELD
        return self._atom(node), Level.ATOM

    def _atom(self, node: ast.expr) -> str:
        at = self._at
        match node:
            case ast.Name(name):
                return name
            case ast.Constant(str(value) | bytes(value)):
                return literals.string(value, self._quotes)
            case ast.Constant(bool(truth)):
                return str(truth)
            case ast.Constant(int() | float() | complex() as amount):
                return literals.number(amount)
            case ast.Call(function, [ast.GeneratorExp() as only], []):
                return at(function, Level.ATOM) + at(only)
            case ast.Call(function, args, keywords):
                return f"{at(function, Level.ATOM)}({self._arguments(args, keywords)})"
            case ast.Attribute(owner, name):
                text = at(owner, Level.ATOM)
                if text.isdigit():
                    text += " "  # The dot would make it a float.
                return f"{text}.{name}"
            case ast.Subscript(owner, ast.NamedExpr() as index):
                return f"{at(owner, Level.ATOM)}[{at(index, self._in_set)}]"
            case ast.Subscript(owner, index):
                return f"{at(owner, Level.ATOM)}[{self._bare(index, star_since=(3, 11))}]"
            case ast.Slice(lower, upper, step):
                bounds = f"{self._optional('', lower)}:{self._optional('', upper)}"
                return bounds + self._optional(":", step)
            case ast.Starred(items):
                return "*" + at(items, Level.BIT_OR)
            case ast.List(elements):
                return f"[{self._items(elements, Level.WALRUS)}]"
            case ast.Set([]):
                return "{*()}"
            case ast.Set(elements):
                return "{" + self._items(elements, self._in_set) + "}"
            case ast.Dict(keys, values):
                return "{" + ",".join(map(self._pair, keys, values)) + "}"
            case ast.ListComp(item, loops):
                return f"[{self._loops(at(item, Level.WALRUS), loops)}]"
            case ast.SetComp(item, loops):
                return "{" + self._loops(at(item, self._in_set), loops) + "}"
            case ast.DictComp(key, item, loops):
                return "{" + self._loops(self._pair(key, item), loops) + "}"
            case ast.JoinedStr(pieces):
                return shortest_f_string(pieces, self._quotes, self._version, self._in_field)
            case ast.FormattedValue():
                return self._atom(ast.JoinedStr([node]))
        return _unparsed(node)

    def _loops(self, item: str, loops: Sequence[ast.comprehension]) -> str:
        pieces = [item]
        for loop in loops:
            if loop.is_async:
                pieces.append("async")
            pieces += "for", self._at(loop.target, Level.TUPLE)
            pieces += "in", self._at(loop.iter, Level.OR)
            for test in loop.ifs:
                pieces += "if", self._at(test, Level.OR)
        return glue(*pieces)

    def _arguments(self, args: Sequence[ast.expr], keywords: Sequence[ast.keyword]) -> str:
        given = []
        for each in args:
            if isinstance(each, ast.Starred):
                given.append("*" + self._at(each.value))
            else:
                given.append(self._at(each, Level.WALRUS))
        for keyword in keywords:
            if keyword.arg:
                given.append(f"{keyword.arg}={self._at(keyword.value)}")
            else:
                given.append("**" + self._at(keyword.value))
        return ",".join(given)

    def _parameters(self, args: ast.arguments) -> str:
        def one(parameter: ast.arg, default: ast.expr | None = None) -> str:
            annotation = self._optional(":", parameter.annotation)
            return parameter.arg + annotation + self._optional("=", default)

        # The defaults belong to the last parameters, so both are paired from their ends.
        positional = [*args.posonlyargs, *args.args]
        defaults = chain(reversed(args.defaults), repeat(None))
        parts = list(map(one, reversed(positional), defaults))[::-1]
        if args.posonlyargs:
            parts.insert(len(args.posonlyargs), "/")
        if args.vararg:
            parts.append("*" + one(args.vararg))
        elif args.kwonlyargs:
            parts.append("*")
        parts += map(one, args.kwonlyargs, args.kw_defaults)
        if args.kwarg:
            parts.append("**" + one(args.kwarg))
        return ",".join(parts)

    def _in_field(self, node: ast.expr, quotes: Sequence[str]) -> str:
        """Print an expression for a field of an f-string, where only these quotes are left."""
        return Printer(self._version, quotes)._at(node, Level.TUPLE)
