"""What is left of a source without its names and layout. Copies are found by equal fingerprints.

Python is read as a tree, so that each scope has its own names. Python that is newer than 3.11
is read as tokens, like other languages, whether or not this CPython could parse it: every
machine must find the same copies.
"""

import ast
import hashlib
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TypeGuard

from harness.entry.entry import Entry
from harness.language import PYTHON
from harness.pysource.packed import CannotUnpack, plain
from harness.pysource.scopes import Scope, Scopes, Variable
from harness.pysource.syntax import parse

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
_PREFIXES = ("f", "t", "b", "r")

_WORD = r"[^\W\d]\w*"
_WORD_IN_CODE = re.compile(rf"""f?'[^']*'|f?"[^"]*"|%[cdorsx]\b|(?<![\w.\\])({_WORD})""")
"""Strings and `%` formats are matched only to be passed over."""
# A closing mark is optional throughout, so that nothing is scanned twice.
_QUOTES = ("'" * 3, '"' * 3, "'", '"', "`")
_STRING = "|".join(rf"{q}(?:\\.|(?!{q}).)*+(?:{q})?" for q in _QUOTES)
_FIELD = rf"\{{\{{|\{{(?:{_STRING}|\{{[^{{}}]*+\}}?|[^}}])*+\}}?"
_F_STRING = "|".join(rf"(?<=\b[ft]){q}(?:\\.|{_FIELD}|(?!{q}).)*+(?:{q})?" for q in _QUOTES)
_PATTERN = r"(?<=[(,=:?&|!>])\s*+/(?![*/])(?:\\.|[^/\n]){1,200}+/\w*"
_COMMENTS = {PYTHON: r"#[^\n]*", "powershell": r"<#.*?(?:#>|\Z)|#[^\n]*"}
_COMMENTS["javascript"] = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_LIST = r"(?:[\w$*.\[\]]++ |[,=] ){1,40}?"
_BINDING = (
    rf" (?:for|lambda|as|let|var|const|class) (?:\( )?({_LIST})(?:in|of|:|;|\)) "
    rf"| (?:def|function) ({_LIST})?\( ({_LIST})?\)"
    rf"| \( ({_LIST})\) => "
    r"| ([\w$]++) =>(?= )"
    r"|(?<![(,.]) ([\w$]++) (?:[-+*:] )?=(?= )"
)
_DEFAULT = r"= [^,]*"
_FIELDS = {
    PYTHON: _FIELD,
    "javascript": r"\$\{[^{}]*\}?",
    "powershell": r"\$\w+",
}
"""Where a string that is a template holds code."""


def fingerprint(entry: Entry) -> bytes:
    text, language, tree = entry.text, entry.language or "", None
    if language == PYTHON:
        with suppress(CannotUnpack):
            text = plain(entry.source)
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
                # Packing moves imports to the front.
                imports = [each for each in body if _is_plain_import(each)]
                yield sorted(alias.name for each in imports for alias in each.names)
                yield from self.parts([each for each in body if each not in imports])
            case ast.Assign([ast.Name() as name], ast.Lambda() as value) if self._is_unread(name):
                yield from self.parts(ast.Expr(value))
            case ast.keyword(str(name), value):
                yield self._name(self._parameters.get(name), name)
                yield from self.parts(value, is_run)
            case ast.Constant(str(code)) if is_run:
                scopes = list(self._scopes.scope_of[node].outwards())
                yield _renamed(code, lambda name: self._name(_look_up(name, scopes), name))
            case ast.Constant(constant):
                yield hex(constant) if type(constant) is int else ascii(constant)
            case ast.AST():
                yield type(node).__name__
                variable = self._scopes.variable_of.get(node)
                if isinstance(node, ast.Call):
                    is_run = getattr(node.func, "id", "") in _RUNNERS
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
        """Builtins, imports and attributes keep theirs. Text that is run may bind a letter."""
        if variable and variable.scope.kind == "class":
            return name
        bindings = variable.bindings if variable else []
        is_own = any(not isinstance(node, ast.alias) or node.asname for node in bindings)
        if is_own or (self._runs_text and len(name) == 1):
            return self._numbers.setdefault(variable or name, len(self._numbers))
        return name

    def _is_unread(self, name: ast.Name) -> bool:
        return not self._scopes.variable_of[name].reads


def _look_up(name: str, scopes: list[Scope]) -> Variable | None:
    return next((scope.variables[name] for scope in scopes if name in scope.variables), None)


def _renamed(code: str, rename: Callable[[str], object]) -> str:
    def replace(found: re.Match[str]) -> str:
        if found[1]:
            return f"\0{rename(found[1])}"
        return _renamed_fields(found[0], PYTHON, rename) if found[0][0] == "f" else found[0]

    return _WORD_IN_CODE.sub(replace, code)


def _renamed_fields(template: str, language: str, rename: Callable[[str], object]) -> str:
    return re.sub(_FIELDS.get(language, "(?!)"), lambda found: _renamed(found[0], rename), template)


def _is_plain_import(node: ast.stmt) -> TypeGuard[ast.Import]:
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


def _tokens(text: str, language: str) -> list[str]:
    """Without comments, and without the semicolons that a line end could stand for."""
    quoted = {PYTHON: f"{_F_STRING}|{_STRING}", "javascript": f"{_STRING}|{_PATTERN}"}
    plain_token = r"[\w$]+|\.\.\.|[=!<>]==?|=>|\+\+|\S"
    lexer = rf"{_COMMENTS.get(language, '(?!)')}|({quoted.get(language, _STRING)}|{plain_token})"
    tokens, brackets = [], ["{"]
    for token in filter(None, re.findall(lexer, text, re.DOTALL)):
        if token in ("(", "{"):
            brackets.append(token)
        elif token in (")", "}") and brackets[1:]:
            brackets.pop()
        if token != ";" or brackets[-1] == "(":
            is_caseless = language == "powershell" and not _is_string(token)
            tokens.append(token.lower() if is_caseless else token.lstrip())
    return tokens


def _is_string(token: str) -> bool:
    return token[0] in "'\"`/" and len(token) > 1


def _token_parts(text: str, language: str) -> Iterator[object]:
    """A word is a variable if it is one letter, or if it is anywhere given a value."""
    tokens = _tokens(text, language)
    outline = " ".join(["", *('"' if _is_string(token) else token for token in tokens), ""])
    lists = (names for found in re.findall(_BINDING, outline) for names in found)
    bound = set(re.findall(_WORD, re.sub(_DEFAULT, "", ",".join(lists))))
    numbers: dict[str, int] = {}

    def number(name: str) -> object:
        is_own = name in bound or (len(name) == 1 and (language, name) != ("powershell", "_"))
        return numbers.setdefault(name, len(numbers)) if is_own else name

    padded = ["", "", *tokens, " "]
    for earlier, last, token, following in zip(*(padded[n:] for n in range(4)), strict=False):
        if not _is_string(token):
            is_key = language == "javascript" and last in "{," and following == ":"
            is_prefix = token in _PREFIXES and language == PYTHON and _is_string(following)
            yield token if is_key or is_prefix or last in (".", "\\") else _renamed(token, number)
            continue
        body = token.strip(token[0])
        if earlier in _RUNNERS or last in _RUNNERS:
            body = _renamed(body, number)
        elif last in ("f", "t", "rf", "fr") if language == PYTHON else token[0] in '`"':
            body = _renamed_fields(body, language, number)
        yield [token[0] == "/", body]
