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

from harness.entry.entry import Entry
from harness.entry.packed import CannotUnpack, unpack
from harness.entry.scopes import Scopes, Variable
from harness.entry.syntax import parse
from harness.language import PYTHON

_GRAMMAR = (3, 11)
_MOST_PARSED_CHARS = 1 << 17
_MOST_DEPTH = 100
_NAMING: dict[type, tuple[str, ...]] = {
    ast.alias: ("asname",),
    ast.Global: ("names",),
    ast.Nonlocal: ("names",),
}
"""The field that names a variable, where that is not the usual one."""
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
    parts = _Tree(tree).parts(tree) if tree and _is_shallow(tree) else _token_parts(text, language)
    return hashlib.sha256(ascii([language, *parts]).encode()).digest()


class _Tree:
    """A syntax tree as a flat list, in which a variable is the number of its first mention."""

    def __init__(self, tree: ast.Module) -> None:
        self._scopes = Scopes(tree)
        self._numbers: dict[object, int] = {}
        self._runs_text = any(name in self._scopes.module.variables for name in _RUNNERS)
        self._parameters = {
            variable.name: variable
            for variable in self._scopes.variables
            if any(isinstance(node, ast.arg) for node in variable.bindings)
        }

    def parts(self, node: object, is_run: bool = False) -> Iterator[object]:
        """With `is_run`, the node's strings go to `exec` or `eval`."""
        match node:
            case ast.Module(body):
                # The wrapper of a packed source may hold its imports.
                yield from self.parts([each for each in body if not _is_plain_import(each)])
            case ast.Assign([ast.Name() as name], ast.Lambda() as value) if self._is_unread(name):
                yield from self.parts(ast.Expr(value))
            case ast.keyword(str(name), value):
                yield self._name(self._parameters.get(name), name)
                yield from self.parts(value, is_run)
            case ast.Constant(str(code)) if is_run:
                scopes = list(self._scopes.scope_of[node].outwards())
                for index, piece in enumerate(_WORD_IN_TEXT.split(code)):
                    known = (each.variables[piece] for each in scopes if piece in each.variables)
                    yield self._name(next(known, None), piece) if index % 2 else piece
            case ast.Constant(constant):
                yield hex(constant) if type(constant) is int else ascii(constant)
            case ast.AST():
                yield type(node).__name__
                variable = self._scopes.variable_of.get(node)
                is_run |= isinstance(node, ast.Call) and getattr(node.func, "id", "") in _RUNNERS
                for field, child in ast.iter_fields(node):
                    if variable and field in _NAMING.get(type(node), ("id", "arg", "name", "rest")):
                        yield self._name(variable, variable.name)
                    else:
                        yield from self.parts(child, is_run)
            case list():
                yield [len(node)]
                for child in node:
                    yield from self.parts(child, is_run)
            case _:
                yield node

    def _name(self, variable: Variable | None, name: str) -> object:
        """Builtins and imports keep theirs. A letter may be bound in text that is run."""
        bindings = variable.bindings if variable else []
        is_own = any(not isinstance(node, ast.alias) or node.asname for node in bindings)
        if is_own or (self._runs_text and len(name) == 1):
            return self._numbers.setdefault(variable or name, len(self._numbers))
        return name

    def _is_unread(self, name: ast.Name) -> bool:
        return not self._scopes.variable_of[name].reads


def _is_plain_import(node: ast.stmt) -> bool:
    return isinstance(node, ast.Import) and not any(alias.asname for alias in node.names)


def _is_shallow(tree: ast.AST) -> bool:
    """Within every CPython's limits on recursion."""
    level = [tree]
    for _ in range(_MOST_DEPTH):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    return not level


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
