"""A fingerprint is what is left of a source without its names and layout.

Python is read as a tree, so that each scope has its own names. Python that is newer than 3.11
is read as tokens, like other languages, whether or not this CPython could parse it: every
machine must find the same copies.
"""

import ast
import hashlib
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TypeGuard

from harness.entry.entry import Entry
from harness.language import PYTHON
from harness.pysource.packed import CannotUnpack, plain
from harness.pysource.scopes import Scope, Scopes, Variable

_GRAMMAR = (3, 11)
_MOST_PARSED_CHARS = 1 << 17
_MOST_DEPTH = 100
_NAMING: dict[type, tuple[str, ...]] = {
    ast.alias: ("asname",),
    ast.Global: ("names",),
    ast.Nonlocal: ("names",),
}
"""This maps a kind of node to the fields that name its variable, where those are unusual."""
_USUAL_NAMING = ("id", "arg", "name", "rest")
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
_JAVASCRIPT_REGEX = r"(?<=[(,=:?&|!>])\s*+/(?![*/])(?:\\.|[^/\n]){1,200}+/\w*"
_COMMENTS = {
    PYTHON: r"#[^\n]*",
    "powershell": r"<#.*?(?:#>|\Z)|#[^\n]*",
    "javascript": r"//[^\n]*|/\*.*?(?:\*/|\Z)",
}
_NOTHING = "(?!)"
_LIST = r"(?:[\w$*.\[\]]++ |[,=] ){1,40}?"
_BINDING = (
    rf" (?:for|lambda|as|let|var|const|class) (?:\( )?({_LIST})(?:in|of|:|;|\)) "
    rf"| (?:def|function) ({_LIST})?\( ({_LIST})?\)"
    rf"| \( ({_LIST})\) => "
    r"| ([\w$]++) =>(?= )"
    r"|(?<![(,.]) ([\w$]++) (?:[-+*:] )?=(?= )"
)
"""This finds the names that a loop, a function, an arrow or an assignment binds, among tokens."""
_DEFAULT = r"= [^,]*"
_FIELDS = {
    PYTHON: _FIELD,
    "javascript": r"\$\{[^{}]*\}?",
    "powershell": r"\$\w+",
}
"""These find the code within a string that is a template."""


def fingerprint(entry: Entry) -> bytes:
    text, language = entry.text, entry.language or ""
    if language == PYTHON:
        with suppress(CannotUnpack):
            text = plain(entry.source)
    return hashlib.sha256(ascii([language, *_parts(text, language)]).encode()).digest()


def _parts(text: str, language: str) -> Iterator[object]:
    if language == PYTHON and len(text) <= _MOST_PARSED_CHARS and not _may_have_new_fields(text):
        tree = _parse(text)
        if tree and _is_shallow(tree):
            return _Tree(tree).parts(tree)
    return _token_parts(text, language)


def _parse(text: str) -> ast.Module | None:
    """Parse a text by the one grammar that every machine has."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text.removeprefix("\ufeff"), feature_version=_GRAMMAR)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


class _Tree:
    """This flattens a syntax tree, and gives each variable the number of its first mention."""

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
        """Flatten a node. With `is_run`, its strings go to `exec` or `eval`."""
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
            case ast.Constant(constant) if type(constant) is int:
                yield hex(constant)  # Decimals have a limit on their digits.
            case ast.Constant(constant):
                yield ascii(constant)
            case ast.AST():
                yield type(node).__name__
                variable = self._scopes.variable_of.get(node)
                if isinstance(node, ast.Call):
                    is_run = getattr(node.func, "id", "") in _RUNNERS
                for field, child in ast.iter_fields(node):
                    if variable and field in _NAMING.get(type(node), _USUAL_NAMING):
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
        """Number a variable, but leave builtins, imports and attributes their names.

        Text that is run may bind any single letter.
        """
        if variable and variable.scope.kind == "class":
            return name
        is_own = variable is not None and any(map(_is_chosen_name, variable.bindings))
        if is_own or (self._runs_text and len(name) == 1):
            return self._numbers.setdefault(variable or name, len(self._numbers))
        return name

    def _is_unread(self, name: ast.Name) -> bool:
        return not self._scopes.variable_of[name].reads


def _is_chosen_name(binding: ast.AST) -> bool:
    return not isinstance(binding, ast.alias) or binding.asname is not None


def _look_up(name: str, scopes: list[Scope]) -> Variable | None:
    return next((scope.variables[name] for scope in scopes if name in scope.variables), None)


def _renamed(code: str, rename: Callable[[str], object]) -> str:
    def replace(found: re.Match[str]) -> str:
        if found[1]:
            return f"\0{rename(found[1])}"
        if found[0].startswith("f"):
            return _renamed_fields(found[0], PYTHON, rename)
        return found[0]

    return _WORD_IN_CODE.sub(replace, code)


def _renamed_fields(template: str, language: str, rename: Callable[[str], object]) -> str:
    return re.sub(
        _FIELDS.get(language, _NOTHING), lambda found: _renamed(found[0], rename), template
    )


def _is_plain_import(node: ast.stmt) -> TypeGuard[ast.Import]:
    return isinstance(node, ast.Import) and not any(alias.asname for alias in node.names)


def _is_shallow(tree: ast.AST) -> bool:
    """Tell whether a tree is within every CPython's limits on recursion."""
    level = [tree]
    for _ in range(_MOST_DEPTH):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    return not level


def _may_have_new_fields(text: str) -> bool:
    """Tell whether an f-string may need Python 3.12, which `ast` cannot be told to refuse."""
    for found in re.finditer(rf"#[^\n]*|(?<!\w)(\w*+)({_STRING})", text, re.DOTALL):
        if (found[1] or "").lower() in ("f", "fr", "rf"):
            depth = 0
            for sign in re.findall(r"![rsa]\s|[{}\\\n]|(?<!:)#", found[2]):
                if sign == "{":
                    depth += 1
                elif sign == "}":
                    depth -= 1
                elif depth:
                    return True
            if depth:
                return True
    return False


def _tokens(text: str, language: str) -> list[str]:
    """Split a text, and drop its comments and the semicolons that a line end could stand for."""
    quoted = {PYTHON: f"{_F_STRING}|{_STRING}", "javascript": f"{_STRING}|{_JAVASCRIPT_REGEX}"}
    plain_token = r"[\w$]+|\.\.\.|[=!<>]==?|=>|\+\+|\S"
    lexer = rf"{_COMMENTS.get(language, _NOTHING)}|({quoted.get(language, _STRING)}|{plain_token})"
    tokens, brackets = [], ["{"]
    for token in filter(None, re.findall(lexer, text, re.DOTALL)):
        if token in ("(", "{"):
            brackets.append(token)
        elif token in (")", "}") and len(brackets) > 1:
            brackets.pop()
        if token == ";" and brackets[-1] != "(":
            continue
        if language == "powershell" and not _is_string(token):
            token = token.lower()
        tokens.append(token.lstrip())
    return tokens


def _is_string(token: str) -> bool:
    return token[0] in "'\"`/" and len(token) > 1


def _token_parts(text: str, language: str) -> Iterator[object]:
    """Yield the tokens, with each variable as the number of its first mention.

    A word is a variable if it is one letter, or if it is anywhere given a value.
    """
    tokens = _tokens(text, language)
    bound = _bound_names(tokens)
    numbers: dict[str, int] = {}

    def number(name: str) -> object:
        is_letter = len(name) == 1 and (language, name) != ("powershell", "_")
        if is_letter or name in bound:
            return numbers.setdefault(name, len(numbers))
        return name

    padded = ["", "", *tokens, " "]
    for at in range(len(tokens)):
        earlier, last, token, following = padded[at : at + 4]
        if _is_string(token):
            body = token.strip(token[0])
            if earlier in _RUNNERS or last in _RUNNERS:
                body = _renamed(body, number)
            elif _is_template(last, token, language):
                body = _renamed_fields(body, language, number)
            yield [token.startswith("/"), body]
        elif _is_fixed(last, token, following, language):
            yield token
        else:
            yield _renamed(token, number)


def _bound_names(tokens: list[str]) -> set[str]:
    outline = " "
    for token in tokens:
        if _is_string(token):
            token = '"'
        outline += f"{token} "
    lists = (names for found in re.findall(_BINDING, outline) for names in found)
    return set(re.findall(_WORD, re.sub(_DEFAULT, "", ",".join(lists))))


def _is_template(last: str, string: str, language: str) -> bool:
    if language == PYTHON:
        return last in ("f", "t", "rf", "fr")
    return string.startswith(("`", '"'))


def _is_fixed(last: str, token: str, following: str, language: str) -> bool:
    """Tell whether a word is an attribute, an object's key or a string's prefix."""
    is_key = language == "javascript" and last in "{," and following == ":"
    is_prefix = language == PYTHON and token in _PREFIXES and _is_string(following)
    return is_key or is_prefix or last in (".", "\\")
