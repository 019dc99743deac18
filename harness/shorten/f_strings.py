"""This module finds the shortest spelling of an f-string."""

import ast
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from harness.shorten import literals
from harness.shorten.literals import Unprintable

PrintCode = Callable[[ast.expr, Sequence[str]], str]
"""It prints the code of a field, using only the given quotes."""

_FREE_QUOTES_SINCE = (3, 12)


def shortest_f_string(
    pieces: Sequence[ast.expr], quotes: Sequence[str], version: tuple[int, int], code: PrintCode
) -> str:
    """Try each kind of quote, raw and not. Raise Unprintable if none can hold the pieces."""
    prefixes = ["f"]
    if any("\\" in _text_of(piece) for piece in pieces):
        prefixes.append("rf")
    is_free = version >= _FREE_QUOTES_SINCE
    spellings = []
    for quote in quotes:
        inner_quotes = [each for each in quotes if is_free or quote not in each]
        for prefix in prefixes:
            style = _Style(quote, prefix == "rf", is_free, inner_quotes, code)
            with suppress(Unprintable):
                spellings.append(f"{prefix}{quote}{style.inside(pieces)}{quote}")
    if not spellings:
        raise Unprintable
    return min(spellings, key=literals.size)


class _Style(NamedTuple):
    quote: str
    is_raw: bool
    is_free: bool
    """A field may hold any quote, a backslash or a line end."""
    inner_quotes: Sequence[str]
    print_code: PrintCode

    def inside(self, pieces: Sequence[ast.expr]) -> str:
        """Spell what stands between the quotes, or a field's format."""
        spelled = text = ""
        for piece in pieces:
            if not isinstance(piece, ast.FormattedValue):
                text += _text_of(piece)
                continue
            code, conversion = self._code(piece.value), _conversion(piece)
            # `{x=}` is short for `x={x!r}`, and `{x=:3}` for `x={x:3}`.
            if text.endswith(f"{code}=") and (conversion or piece.format_spec):
                text = text.removesuffix(f"{code}=")
                code += "="
                if conversion == "!r" and not piece.format_spec:
                    conversion = ""
            spelled += self._text(text) + "{" + code + conversion + self._format(piece) + "}"
            text = ""
        return spelled + self._text(text)

    def _text(self, text: str) -> str:
        if not self.is_raw:
            text = literals.escaped(text, self.quote)
        elif not literals.can_be_raw(text, self.quote):
            raise Unprintable
        return text.replace("{", "{{").replace("}", "}}")

    def _code(self, node: ast.expr) -> str:
        code = self.print_code(node, self.inner_quotes)
        if any(isinstance(each, ast.Lambda) for each in _loose_ends(node)):
            code = f"({code})"  # Its colon would start the format.
        unfit = ["\\", self.quote]
        if len(self.quote) == 1:
            unfit.append("\n")
        if not self.is_free and any(each in code for each in unfit):
            raise Unprintable
        if code.startswith("{"):
            return " " + code  # Two braces would stand for one.
        return code

    def _format(self, field: ast.FormattedValue) -> str:
        if not isinstance(field.format_spec, ast.JoinedStr):
            return ""
        pieces = field.format_spec.values
        if any(brace in _text_of(piece) for piece in pieces for brace in "{}"):
            raise Unprintable
        return ":" + self.inside(pieces)


def _text_of(piece: ast.expr) -> str:
    if isinstance(piece, ast.Constant):
        return str(piece.value)
    return ""


def _conversion(field: ast.FormattedValue) -> str:
    if field.conversion < 0:
        return ""
    return "!" + chr(field.conversion)


def _loose_ends(node: ast.expr) -> Iterator[ast.expr]:
    """Yield the parts of an expression that may be printed with no bracket around them."""
    yield node
    match node:
        case ast.IfExp(_, _, other):
            yield from _loose_ends(other)
        case ast.Tuple(items):
            for item in items:
                yield from _loose_ends(item)
