"""Counting: from a file's bytes to the source that runs, and its score."""

import codecs
import re
from collections import Counter

from msgspec import Struct

from harness.language import PYTHON
from harness.puzzle.rules import Count

# PEP 263: a comment on the first line, or on the second when the first holds no code.
_CODING = re.compile(
    rb"(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n|\r|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)"
)


class WideCharacter(Struct, frozen=True):
    """A character that takes several bytes, and what all its uses cost."""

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
    """What the score counts."""


def count(data: bytes, rule: Count, language: str = PYTHON) -> tuple[bytes, Receipt]:
    """The source that is counted and run, and how its score comes about."""
    unmarked = body = source = data
    if not rule.raw:
        unmarked = data.removeprefix(codecs.BOM_UTF8)
        body = unmarked.rstrip(b"\r\n")
        source = body.replace(b"\r\n", b"\n")
    encoding = declared_encoding(source) if language == PYTHON else "utf-8"
    text = source_text(source, encoding)
    wide = _wide_characters(text, rule) if encoding == "utf-8" else ()
    discount = sum(character.saving for character in wide)
    return source, Receipt(
        file_bytes=len(data),
        byte_order_mark=len(data) - len(unmarked),
        carriage_returns=len(body) - len(source),
        final_line_ends=len(unmarked) - len(body),
        discount=discount,
        score=len(source) - discount if rule.unit == "bytes" else len(text),
        chars=len(text),
        encoding=encoding,
        wide=wide,
        noun=rule.noun,
    )


def declared_encoding(source: bytes) -> str:
    """The encoding in which CPython reads a source."""
    declared = _CODING.match(source)
    if not declared:
        return "utf-8"
    name = declared[1].decode().lower().replace("_", "-")
    # CPython's tokenizer takes any suffix after these, as Emacs writes them.
    name = re.sub(r"^(utf-8|latin-1|iso-8859-1|iso-latin-1)-.*", r"\1", name)
    try:
        return codecs.lookup(name.replace("iso-latin", "latin")).name
    except LookupError:
        return name


def source_text(source: bytes, encoding: str) -> str:
    """A source as characters. A byte that is none stays one, as a surrogate escape."""
    try:
        # Escape codecs warn, and the others here are slow on long input.
        if not re.search("escape|punycode|idna", encoding):
            return source.decode(encoding, "surrogateescape")
    except (LookupError, ValueError):
        pass
    return source.decode("ascii", "surrogateescape")


def _wide_characters(text: str, rule: Count) -> tuple[WideCharacter, ...]:
    if text.isascii():
        return ()
    discount = rule.discount if rule.unit == "bytes" else {}
    return tuple(
        WideCharacter(char, uses, width, min(uses, discount.get(char, 0)))
        for char, uses in Counter(text).items()
        if (width := len(char.encode(errors="surrogateescape"))) > 1
    )
