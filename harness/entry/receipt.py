"""This module counts: it takes a file's bytes to the source that runs, and to its score."""

import codecs
from collections import Counter

from msgspec import Struct

from harness.language import PYTHON
from harness.puzzle.rules import Count
from harness.pysource.encoding import declared_encoding, source_text


class WideCharacter(Struct, frozen=True):
    """This character takes several bytes, and each of its uses costs them unless discounted."""

    char: str
    uses: int
    width: int
    discounted: int

    @property
    def saving(self) -> int:
        return self.discounted * (self.width - 1)

    @property
    def cost(self) -> int:
        return self.uses * self.width - self.saving


class Receipt(Struct, frozen=True):
    """A receipt shows each step from the size of a file to its score."""

    file_bytes: int
    byte_order_mark: int
    carriage_returns: int
    final_line_ends: int
    discount: int
    score: int
    chars: int
    encoding: str
    wide: tuple[WideCharacter, ...]
    noun: str = "byte"
    """The score counts these."""


def count(data: bytes, rule: Count, language: str = PYTHON) -> tuple[bytes, Receipt]:
    """Return the source that is counted and run, and the receipt for its score."""
    unmarked = body = source = data
    if not rule.raw:
        unmarked = data.removeprefix(codecs.BOM_UTF8)
        body = unmarked.rstrip(b"\r\n")
        source = body.replace(b"\r\n", b"\n")
    encoding = "utf-8"
    if language == PYTHON:
        encoding = declared_encoding(source)
    text = source_text(source, encoding)
    chars = _characters(source, text, encoding)
    wide = _wide_characters(text, encoding, rule)
    discount = sum(character.saving for character in wide)
    score = len(source) - discount
    if rule.unit == "chars":
        score = chars
    return source, Receipt(
        file_bytes=len(data),
        byte_order_mark=len(data) - len(unmarked),
        carriage_returns=len(body) - len(source),
        final_line_ends=len(unmarked) - len(body),
        discount=discount,
        score=score,
        chars=chars,
        encoding=encoding,
        wide=wide,
        noun=rule.noun,
    )


def _characters(source: bytes, text: str, encoding: str) -> int:
    """Count a source's characters, or its bytes if the characters are not all that it holds.

    Some encodings have bytes that decode to nothing, or several spellings of one character.
    An entry could hide its program in those, and read it from its own file.
    """
    if len(text) == len(source):
        return len(source)
    try:
        if text.encode(encoding, "surrogateescape") == source:
            return len(text)
    except ValueError:
        pass
    return len(source)


def _wide_characters(text: str, encoding: str, rule: Count) -> tuple[WideCharacter, ...]:
    if encoding != "utf-8" or text.isascii():
        return ()
    wide = []
    for char, uses in Counter(text).items():
        width = len(char.encode(errors="surrogateescape"))
        discounted = 0
        if rule.unit == "bytes":
            discounted = min(uses, rule.discount.get(char, 0))
        if width > 1:
            wide.append(WideCharacter(char, uses, width, discounted))
    return tuple(wide)
