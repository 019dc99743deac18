"""What is left of a source without its names and layout. Copies are found by equal fingerprints.

Python is read as a tree, so that each scope has its own names. Python that is newer than 3.11
is read as tokens, like other languages, whether or not this CPython could parse it: every
machine must find the same copies.
"""

import ast
import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeGuard

from harness.entry.entry import Entry
from harness.entry.packed import CannotUnpack, unpack
from harness.entry.syntax import parse
from harness.language import PYTHON

_GRAMMAR = (3, 11)
_MOST_PARSED_CHARS = 1 << 17
_RUNNERS = ("exec", "eval")

_WORD = r"[^\W\d]\w*"
_WORD_IN_TEXT = re.compile(rf"(?<![\w.\\])({_WORD})")
# A closing mark is optional throughout, so that nothing is scanned twice.
_STRING = "|".join(rf"{q}(?:\\.|(?!{q}).)*+(?:{q})?" for q in ("'''", '"""', "'", '"', "`"))
_PATTERN = r"(?<=[(,=:?&|!>])\s*+/(?![*/])(?:\\.|[^/\n]){1,200}+/\w*"
_COMMENTS = {PYTHON: r"#[^\n]*", "powershell": r"<#.*?(?:#>|\Z)|#[^\n]*"}
_COMMENTS["javascript"] = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_LIST = r"(?:[\w$*.\[\]]++ |[,=] ){1,40}?"
_BINDING = (
    rf" (?:for|lambda|as|let|var|const|class) (?:\( )?({_LIST})(?:in|of|:|\)) "
    rf"| (?:def|function) ({_LIST})?\( ({_LIST})?\)"
    rf"| \( ({_LIST})\) => "
    rf"| ([\w$]++(?: , [\w$]++){{0,9}}) (?:[-+*:] )?(?:=|=>)(?= )"
)
_FIELD = re.compile(r"\{[^{}]*\}?|^[^{}]*\}|\$\w+")


def fingerprint(entry: Entry) -> bytes:
    text, language, tree = entry.text, entry.language or "", None
    if language == PYTHON:
        with suppress(CannotUnpack):
            text = unpack(entry.source)
        if len(text) <= _MOST_PARSED_CHARS and not _may_have_new_fields(text):
            tree = parse(text, _GRAMMAR)
    parts = _Tree(tree).parts() if tree else _token_parts(text, language)
    return hashlib.sha256(ascii([language, *parts]).encode()).digest()


@dataclass(eq=False)
class _Scope:
    outer: "_Scope | None" = None
    is_comprehension: bool = False
    bound: set[str] = field(default_factory=set)
    declared: set[str] = field(default_factory=set)
    """By `global` or `nonlocal`."""

    def home_of(self, name: str) -> "_Scope":
        scope = self
        while scope.outer and (name not in scope.bound or name in scope.declared):
            scope = scope.outer
        return scope


class _Tree:
    """A syntax tree as a flat list, in which a variable is the number of its first mention."""

    def __init__(self, tree: ast.Module) -> None:
        self._top = _Scope()
        self._parameters: dict[str, _Scope] = {}
        self._items: list[object] = []
        self._named = {node.id for node in ast.walk(tree) if _is_read(node)}
        # Without recursion, since golfed expressions nest deeply.
        waiting: list[tuple[object, _Scope, bool]] = [(tree, self._top, False)]
        while waiting:
            waiting += reversed(list(self._visit(*waiting.pop())))

    def parts(self) -> Iterator[object]:
        numbers: dict[tuple[_Scope, str], int] = {}
        for item in self._items:
            if isinstance(item, tuple):
                scope, name = item
                home = scope.home_of(name) if scope else self._parameters.get(name)
                is_own = home and name in home.bound
                yield numbers.setdefault((home, name), len(numbers)) if home and is_own else name
            else:
                yield item

    def _visit(
        self, node: object, scope: _Scope, is_run: bool
    ) -> Iterator[tuple[object, _Scope, bool]]:
        """List a node and yield its children. With `is_run`, its strings go to `exec`."""
        inner = scope
        children: list[object] = []
        match node:
            case ast.Assign([ast.Name(name)], ast.Lambda() as value) if name not in self._named:
                node, children = ast.Expr(value), [value]
            case ast.Name(name, context):
                self._mention(name, scope, binds=not isinstance(context, ast.Load))
            case ast.arg(name):
                self._parameters.setdefault(name, scope)
                self._mention(name, scope, binds=True)
            case ast.keyword(str(name), value):
                self._items.append((None, name))
                children = [value]
            case ast.alias(name, str(alias)):
                self._items.append(name)
                self._mention(alias, scope, binds=True)
            case ast.Global(names) | ast.Nonlocal(names):
                scope.declared.update(names)
                for name in names:
                    self._mention(name, self._top if isinstance(node, ast.Global) else scope, True)
            case ast.NamedExpr(target, value):
                home = scope
                while home.is_comprehension and home.outer:
                    home = home.outer
                self._mention(target.id, home, binds=True)
                children = [value]
            case ast.Lambda(arguments) | ast.FunctionDef(_, arguments):
                outside = [arguments.defaults, arguments.kw_defaults]
                if isinstance(node, ast.FunctionDef):
                    self._mention(node.name, scope, binds=True)
                    outside.append(node.decorator_list)
                yield outside, scope, is_run
                inner = _Scope(scope)
                children = [arguments.posonlyargs, arguments.args, arguments.vararg]
                children += [arguments.kwonlyargs, arguments.kwarg, node.body]
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                first, *others = node.generators
                yield first.iter, scope, is_run
                inner = _Scope(scope, is_comprehension=True)
                results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
                children = [first.target, first.ifs, others, results]
            case ast.Constant(str(code)) if is_run:
                for index, piece in enumerate(_WORD_IN_TEXT.split(code)):
                    if index % 2:
                        self._mention(piece, scope, binds=len(piece) == 1 and scope is self._top)
                    else:
                        self._items.append(piece)
            case ast.Constant(constant):
                self._items.append(hex(constant) if type(constant) is int else ascii(constant))
            case ast.AST():
                fields = dict(ast.iter_fields(node))
                if not isinstance(node, ast.alias) and fields.get("name"):
                    self._mention(fields.pop("name"), scope, binds=True)
                if isinstance(node, ast.Call) and getattr(node.func, "id", "") in _RUNNERS:
                    is_run = True
                children = list(fields.values())
            case list():
                children = node
            case _:
                self._items.append(str(node))
        self._items.append(f"{type(node).__name__} {len(children)}")
        yield from ((child, inner, is_run) for child in children)

    def _mention(self, name: str, scope: _Scope, binds: bool) -> None:
        if binds:
            scope.bound.add(name)
        self._items.append((scope, name))


def _is_read(node: ast.AST) -> TypeGuard[ast.Name]:
    return isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)


def _may_have_new_fields(text: str) -> bool:
    """Whether an f-string may need Python 3.12, which `ast` cannot be told to refuse."""
    for found in re.finditer(rf"#[^\n]*|(?<!\w)(\w*+)({_STRING})", text, re.DOTALL):
        if (found[1] or "").lower() in ("f", "fr", "rf"):
            depth = 0
            for sign in re.findall(r"![rsa]\s|[{}\\\n]|(?<!:)#", found[2]):
                depth += (sign == "{") - (sign == "}")
                if depth and sign not in "{}":
                    return True
            if depth:
                return True
    return False


def _token_parts(text: str, language: str) -> Iterator[object]:
    """A word is a variable if it is one letter, or if it is anywhere given a value."""
    quoted = f"{_STRING}|{_PATTERN}" if language == "javascript" else _STRING
    lexer = rf"{_COMMENTS.get(language, '(?!)')}|({quoted})|([\w$]+|\.\.\.|[=!<>]==?|=>|[^\s;])"
    tokens = [pair for pair in re.findall(lexer, text, re.DOTALL) if any(pair)]
    if language == "powershell":
        tokens = [(string, token.lower()) for string, token in tokens]
    outline = " ".join(["", *(token or '"' for _, token in tokens), ""])
    bound = set(re.findall(_WORD, " ".join(map(" ".join, re.findall(_BINDING, outline)))))
    numbers: dict[str, int] = {}

    def renamed(code: str) -> str:
        return _WORD_IN_TEXT.sub(number, code)

    def number(found: re.Match[str]) -> str:
        is_own = found[0] in bound or len(found[0]) == 1
        return f"\0{numbers.setdefault(found[0], len(numbers))}" if is_own else found[0]

    before = ["", ""]
    for index, (string, token) in enumerate(tokens):
        if string:
            body = string.strip().strip(string.strip()[0])
            is_run = any(word in _RUNNERS for word in before)
            yield [renamed(body) if is_run else _FIELD.sub(lambda f: renamed(f[0]), body)]
        else:
            is_prefix = language == PYTHON and token in ("f", "t", "b", "r")
            is_prefix = is_prefix and any(each for each, _ in tokens[index + 1 : index + 2])
            yield token if before[1] in (".", "\\") or is_prefix else renamed(token)
        before = [before[1], token]
