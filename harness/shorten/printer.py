"""A syntax tree as the shortest text that parses back to it."""

import ast
import re
import string
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import groupby, zip_longest

from harness.shorten import literals
from harness.shorten.literals import QUOTES, Unprintable

Version = tuple[int, int]

Level = IntEnum(
    "Level",
    "GENERATOR YIELD TUPLE WALRUS TEST OR AND NOT COMPARE "
    "BIT_OR XOR BIT_AND SHIFT SUM PRODUCT UNARY POWER AWAIT ATOM",
)
"""How tightly an expression binds. One that is looser than its place needs brackets."""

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
_WORD = string.ascii_letters + string.digits + "_"
_MAY_TOUCH_A_NUMBER = ("and", "else", "for", "if", "in", "is", "is not", "not in", "or")
_NUMBER = re.compile(r"\d+(e\d+)?j?|0x[\da-f]+")


def glue(*pieces: str) -> str:
    """With a space only where two tokens would run together."""
    text = ""
    for piece in filter(None, pieces):
        if text and _is_word(text[-1]) and _is_word(piece[0]) and not _may_touch(text, piece):
            text += " "
        text += piece
    return text


def _is_word(char: str) -> bool:
    return char in _WORD or not char.isascii()


def _may_touch(text: str, keyword: str) -> bool:
    """As in `1if`. But `0or` starts an octal number, and `0xfor` goes on being hexadecimal."""
    before = text.rstrip(_WORD)
    word = text[len(before) :]
    if not _NUMBER.fullmatch(word) or not before[-1:].isascii():
        return False
    taken = "o" if word == "0" else "aef" if word.startswith("0x") else ""
    return keyword in _MAY_TOUCH_A_NUMBER and keyword[0] not in taken


def is_compound(statement: ast.stmt) -> bool:
    return "body" in statement._fields or isinstance(statement, ast.Match)


class Printer:
    """It remembers each node, so a tree that shares most of its nodes with the last is quick."""

    def __init__(self, version: Version, quotes: Sequence[str] = QUOTES) -> None:
        self._version, self._quotes = version, quotes
        self._expressions: dict[ast.expr, tuple[str, Level]] = {}
        self._statements: dict[tuple[ast.stmt, int], str] = {}

    def text(self, node: ast.AST | Sequence[ast.AST]) -> str:
        """Of a module, or of any part of one."""
        match node:
            case ast.Module(body):
                return self._lines(body, 0)
            case ast.stmt():
                return self._lines([node], 0)
            case ast.expr():
                return self._at(node, Level.TUPLE)
            case ast.comprehension():
                return self._loops("", [node])
            case ast.AST():
                return ast.unparse(node)
        statements = [each for each in node if isinstance(each, ast.stmt)]
        return self._lines(statements, 0) if statements else ",".join(map(self.text, node))

    def once(self, node: ast.AST | Sequence[ast.AST]) -> str:
        """`text`, remembering nothing new."""
        sizes = [(known, len(known)) for known in (self._expressions, self._statements)]
        try:
            return self.text(node)
        finally:
            for known, size in sizes:
                while len(known) > size:
                    known.popitem()

    def quoted(self, body: Sequence[ast.stmt]) -> str:
        """For code that is to stand in a string, where a line end costs more than a semicolon."""
        return self._lines(body, 0, is_quoted=True)

    def _lines(self, body: Sequence[ast.stmt], depth: int, is_quoted: bool = False) -> str:
        lines = []
        for stands_alone, run in groupby(body, is_compound):
            texts = [self._statement(each, depth) for each in run]
            # At the margin a line end costs what a semicolon does, and is easier to read.
            lines += texts if stands_alone or not (depth or is_quoted) else [";".join(texts)]
        return ("\n" + " " * depth).join(lines)

    def _block(self, head: str, body: Sequence[ast.stmt], depth: int) -> str:
        indent = "\n" + " " * (depth + 1) if any(map(is_compound, body)) else ""
        return f"{head}:{indent}{self._lines(body, depth + 1) or 0}"

    def _statement(self, node: ast.stmt, depth: int) -> str:
        if (node, depth) not in self._statements:
            if is_compound(node):
                text = ("\n" + " " * depth).join(self._clauses(node, depth))
            else:
                text = self._simple(node)
            self._statements[node, depth] = text
        return self._statements[node, depth]

    def _clauses(self, node: ast.stmt, depth: int) -> Iterator[str]:
        at, start = self._at, "async" * type(node).__name__.startswith("Async")
        for decorator in getattr(node, "decorator_list", ()):
            yield "@" + at(decorator)
        generics = ",".join(map(ast.unparse, getattr(node, "type_params", ())))
        generics = generics and f"[{generics}]"
        match node:
            case ast.If(test, body, [ast.If() as other]):
                yield self._block(glue("if", at(test, Level.WALRUS)), body, depth)
                yield "el" + self._statement(other, depth)
                return
            case ast.If(test, body) | ast.While(test, body):
                head = glue(type(node).__name__.lower(), at(test, Level.WALRUS))
            case ast.For(target, items, body) | ast.AsyncFor(target, items, body):
                head = glue(start, "for", at(target, Level.TUPLE), "in", self._bare(items))
            case ast.FunctionDef(name, args, body) | ast.AsyncFunctionDef(name, args, body):
                result = f"->{at(node.returns)}" if node.returns else ""
                head = glue(start, "def", f"{name}{generics}({self._parameters(args)}){result}")
            case ast.ClassDef(name, bases, keywords, body):
                given = self._arguments(bases, keywords)
                head = f"class {name}{generics}{given and f'({given})'}"
            case ast.With(contexts, body) | ast.AsyncWith(contexts, body):
                head = glue(start, "with", ",".join(map(self._context, contexts)))
            case ast.Try(body) | ast.TryStar(body):
                head = "try"
            case ast.Match(subject, cases):
                yield glue("match", at(subject, Level.WALRUS), ":")
                for case in cases:
                    guard = ("if", at(case.guard, Level.WALRUS)) if case.guard else ()
                    head = glue("case", ast.unparse(case.pattern), *guard)
                    yield " " + self._block(head, case.body, depth + 1)
                return
        yield self._block(head, body, depth)
        for handler in getattr(node, "handlers", ()):
            caught = at(handler.type) if handler.type else ""
            named = ("as", handler.name) if handler.name else ()
            head = glue("except", "*" * isinstance(node, ast.TryStar), caught, *named)
            yield self._block(head, handler.body, depth)
        for head, field in ("else", "orelse"), ("finally", "finalbody"):
            if getattr(node, field, None):
                yield self._block(head, getattr(node, field), depth)

    def _context(self, item: ast.withitem) -> str:
        if item.optional_vars:
            return glue(self._at(item.context_expr), "as", self._at(item.optional_vars))
        text = self._at(item.context_expr)
        return f"({text})" if isinstance(item.context_expr, ast.Tuple) else text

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
                is_plain = is_simple or not isinstance(target, ast.Name)
                name = at(target) if is_plain else f"({at(target)})"
                return f"{name}:{at(annotation)}" + (f"={at(value, Level.YIELD)}" if value else "")
            case ast.Return(value):
                return glue("return", at(value, Level.TUPLE) if value else "")
            case ast.Delete(targets):
                return glue("del", ",".join(map(at, targets)))
            case ast.Raise(error, cause):
                because = ("from", at(cause)) if cause else ()
                return glue("raise", at(error) if error else "", *because)
            case ast.Assert(test, message):
                return glue("assert", ",".join(at(each) for each in (test, message) if each))
            case ast.Import() | ast.ImportFrom() | ast.Global() | ast.Nonlocal():
                return glue(*ast.unparse(node).split())
        return ast.unparse(node)

    def _bare(self, node: ast.expr) -> str:
        """Where a tuple needs no brackets, though before 3.9 one with a star did."""
        return self._at(node, self._for_tuple(node, since=(3, 9)))

    def _for_tuple(self, node: ast.expr, since: Version) -> Level:
        has_star = any(isinstance(each, ast.Starred) for each in getattr(node, "elts", ()))
        return Level.TEST if has_star and self._version < since else Level.TUPLE

    def _at(self, node: ast.expr, place: int = Level.TEST) -> str:
        if node not in self._expressions:
            self._expressions[node] = self._expression(node)
        text, level = self._expressions[node]
        if level >= place and (level != Level.WALRUS or place == Level.WALRUS):
            return text
        if isinstance(node, ast.Tuple):
            text = self._items(node.elts, Level.WALRUS) + "," * (len(node.elts) == 1)
        return f"({text})"

    def _items(self, nodes: Sequence[ast.expr], place: Level) -> str:
        return ",".join([self._at(node, place) for node in nodes])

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
            case ast.Tuple([_, *others] as items):
                return self._items(items, Level.TEST) + "," * (not others), Level.TUPLE
            case ast.GeneratorExp(item, loops):
                return self._loops(at(item, Level.WALRUS), loops), Level.GENERATOR
            case ast.Await(value):
                return glue("await", at(value, Level.ATOM)), Level.AWAIT
            case ast.Yield(value):
                return glue("yield", at(value, Level.TUPLE) if value else ""), Level.YIELD
            case ast.YieldFrom(value):
                return glue("yield from", at(value)), Level.YIELD
        return self._atom(node), Level.ATOM

    def _atom(self, node: ast.expr) -> str:
        at = self._at
        in_set = Level.WALRUS if self._version >= (3, 10) else Level.TEST
        match node:
            case ast.Name(name):
                return name
            case ast.Constant(str(value) | bytes(value)):
                return literals.string(value, self._quotes)
            case ast.Constant(int() | float() | complex() as amount):
                return str(amount) if isinstance(amount, bool) else literals.number(amount)
            case ast.Call(function, [ast.GeneratorExp() as only], []):
                return at(function, Level.ATOM) + at(only)
            case ast.Call(function, args, keywords):
                return f"{at(function, Level.ATOM)}({self._arguments(args, keywords)})"
            case ast.Attribute(owner, name):
                text = at(owner, Level.ATOM)
                return f"{text}{' ' * text.isdigit()}.{name}"
            case ast.Subscript(owner, index):
                place = in_set if isinstance(index, ast.NamedExpr) else None
                inner = at(index, place or self._for_tuple(index, since=(3, 11)))
                return f"{at(owner, Level.ATOM)}[{inner}]"
            case ast.Slice(lower, upper, step):
                parts = (lower, upper, step) if step else (lower, upper)
                return ":".join(at(part) if part else "" for part in parts)
            case ast.Starred(items):
                return "*" + at(items, Level.BIT_OR)
            case ast.List(elements):
                return f"[{self._items(elements, Level.WALRUS)}]"
            case ast.Set(elements):
                return f"{{{self._items(elements, in_set) or '*()'}}}"
            case ast.Dict(keys, values):
                pairs = (
                    f"{at(key)}:{at(each)}" if key else f"**{at(each, Level.BIT_OR)}"
                    for key, each in zip(keys, values, strict=True)
                )
                return f"{{{','.join(pairs)}}}"
            case ast.ListComp(item, loops):
                return f"[{self._loops(at(item, Level.WALRUS), loops)}]"
            case ast.SetComp(item, loops):
                return f"{{{self._loops(at(item, in_set), loops)}}}"
            case ast.DictComp(key, item, loops):
                return f"{{{self._loops(f'{at(key)}:{at(item)}', loops)}}}"
            case ast.JoinedStr(pieces):
                if spellings := list(self._formatted(pieces)):
                    return min(spellings, key=literals.size)
                raise Unprintable
        return ast.unparse(node)

    def _loops(self, item: str, loops: Sequence[ast.comprehension]) -> str:
        pieces = [item]
        for loop in loops:
            pieces += "async" * loop.is_async, "for", self._at(loop.target, Level.TUPLE)
            pieces += "in", self._at(loop.iter, Level.OR)
            for test in loop.ifs:
                pieces += "if", self._at(test, Level.OR)
        return glue(*pieces)

    def _arguments(self, args: Sequence[ast.expr], keywords: Sequence[ast.keyword]) -> str:
        at = self._at
        given = [
            "*" + at(each.value) if isinstance(each, ast.Starred) else at(each, Level.WALRUS)
            for each in args
        ]
        given += [(f"{each.arg}=" if each.arg else "**") + at(each.value) for each in keywords]
        return ",".join(given)

    def _parameters(self, args: ast.arguments) -> str:
        def one(parameter: ast.arg, default: ast.expr | None = None) -> str:
            note = f":{self._at(parameter.annotation)}" if parameter.annotation else ""
            return parameter.arg + note + (f"={self._at(default)}" if default else "")

        backwards = zip_longest([*args.posonlyargs, *args.args][::-1], args.defaults[::-1])
        parts = [one(*pair) for pair in backwards][::-1]
        if args.posonlyargs:
            parts.insert(len(args.posonlyargs), "/")
        if args.vararg or args.kwonlyargs:
            parts.append("*" + (one(args.vararg) if args.vararg else ""))
        parts += map(one, args.kwonlyargs, args.kw_defaults)
        return ",".join([*parts, f"**{one(args.kwarg)}"] if args.kwarg else parts)

    def _formatted(self, pieces: Sequence[ast.expr]) -> Iterator[str]:
        """An f-string, in each kind of quote that can hold it."""
        for quote in self._quotes:
            is_free = self._version >= (3, 12)
            inner = Printer(self._version, [q for q in self._quotes if is_free or quote not in q])
            has_backslash = any("\\" in str(getattr(piece, "value", "")) for piece in pieces)
            for prefix in ("f", "rf") if has_backslash else ("f",):
                try:
                    yield f"{prefix}{quote}{inner._fields(pieces, quote, prefix == 'rf')}{quote}"
                except Unprintable:
                    continue

    def _fields(self, pieces: Sequence[ast.expr], quote: str, is_raw: bool) -> str:
        text = waiting = ""
        for piece in [*pieces, None]:
            if isinstance(piece, ast.Constant):
                waiting += str(piece.value)
                continue
            field = ""
            if isinstance(piece, ast.FormattedValue):
                code, spec = self._field(piece.value, quote), piece.format_spec
                suffix = "" if piece.conversion < 0 else f"!{chr(piece.conversion)}"
                # `{x=}` is short for `x={x!r}`, and `{x=:3}` for `x={x:3}`.
                if waiting.endswith(f"{code}=") and (suffix or spec):
                    waiting = waiting.removesuffix(f"{code}=")
                    suffix = "=" if suffix == "!r" and not spec else f"={suffix}"
                if isinstance(spec, ast.JoinedStr):
                    if any({*str(getattr(each, "value", ""))} & {*"{}"} for each in spec.values):
                        raise Unprintable
                    suffix += ":" + self._fields(spec.values, quote, is_raw)
                field = f"{{{code}{suffix}}}"
            if is_raw and not literals.can_be_raw(waiting, quote):
                raise Unprintable
            waiting = waiting if is_raw else literals.escaped(waiting, quote)
            text, waiting = text + waiting.replace("{", "{{").replace("}", "}}") + field, ""
        return text

    def _field(self, node: ast.expr, quote: str) -> str:
        code = self._at(node, Level.TUPLE)
        if "lambda" in code and any(isinstance(n, ast.Lambda) for n in _loose_ends(node)):
            code = f"({code})"
        unfit = ("\\", quote, "\n" if len(quote) == 1 else quote)
        if self._version < (3, 12) and any(each in code for each in unfit):
            raise Unprintable
        return " " * code.startswith("{") + code


def _loose_ends(node: ast.expr) -> Iterator[ast.expr]:
    """The parts of an expression that may be printed with no bracket around them."""
    yield node
    for part in [node.orelse] if isinstance(node, ast.IfExp) else getattr(node, "elts", ()):
        yield from _loose_ends(part)
