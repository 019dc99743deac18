"""This module turns a Python source's bytes into the characters that CPython reads."""

import codecs
import re
import tokenize

_MOST_DECLARING_LINES = 2
_LINE = re.compile(rb"[^\r\n]*(?:\r\n|\r|\n|\Z)")
# The escape codecs warn, and the other two are slow on a long input.
_UNFIT_CODECS = re.compile("escape|punycode|idna")


def declared_encoding(source: bytes) -> str:
    """Return the name of the encoding in which CPython reads a source.

    A source that declares an unknown one does not run. It is read as ASCII.
    """
    if b"coding" not in source:
        return "utf-8"  # Scoring asks this of every version of every entry.
    try:
        name, _ = tokenize.detect_encoding(iter(_first_lines(source)).__next__)
    except SyntaxError:
        return "ascii"
    return codecs.lookup(name).name


def _first_lines(source: bytes) -> list[bytes]:
    """Return the lines that may declare an encoding, as CPython's own tokenizer sees them.

    Unlike `tokenize`, it ends a line at a lone CR, and lets these lines hold any byte.
    """
    lines = zip(range(_MOST_DECLARING_LINES), _LINE.finditer(source), strict=False)
    return [re.sub(rb"[\0\x80-\xff]", b"?", line[0]) for _, line in lines]


def source_text(source: bytes, encoding: str) -> str:
    """Decode a source. A byte that is no character stays one, as a surrogate escape."""
    try:
        if not _UNFIT_CODECS.search(encoding):
            return source.decode(encoding, "surrogateescape")
    except (LookupError, ValueError):
        pass
    return source.decode("ascii", "surrogateescape")
