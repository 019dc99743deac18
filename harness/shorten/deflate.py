"""A Python source as a deflate stream in a Latin-1 wrapper that runs it."""

import re
import zlib
from collections.abc import Iterator

from harness.extra import need

_QUOTES = (b'"', b"'", b'"""', b"'''")
# What a backslash would join with, or what is itself written with one.
_AFTER_BACKSLASH = rb"""[\\'"abfnrtvxNuU0-7\0\r\n]|\Z"""
_ESCAPES = {b"\0": rb"\0", b"\r": rb"\r", b"\n": rb"\n"}
_LEADING_IMPORT = re.compile(rb"import ([\w,]+)(?:\n|;)")


def _must_escape(quote: bytes) -> re.Pattern[bytes]:
    """CPython rejects a NUL, and turns a CR into LF even inside a literal."""
    ends = rb"\n|%b" % quote if len(quote) == 1 else rb"%b(?=%b|\Z)" % (quote[:1], quote[1:])
    return re.compile(rb"\0[0-7]?|\r|\\(?=%b)|%b" % (_AFTER_BACKSLASH, ends))


_MUST_ESCAPE = {quote: _must_escape(quote) for quote in _QUOTES}


def literal(data: bytes) -> bytes:
    """The shortest string literal that, in a Latin-1 source, stands for these bytes."""
    return min((q + _MUST_ESCAPE[q].sub(_escape, data) + q for q in _QUOTES), key=len)


def _escape(found: re.Match[bytes]) -> bytes:
    if found[0][1:]:
        return rb"\000" + found[0][1:]  # A digit follows, which `\0` would take for its own.
    return _ESCAPES.get(found[0], b"\\" + found[0])


def quick_size(code: bytes) -> int:
    """Close to the size of the stream in `wrap`, and a hundred times sooner."""
    return len(zlib.compress(code, 9, -15))


def wrap(code: bytes, iterations: int = 15) -> bytes:
    """The shortest wrapper found for UTF-8 code."""
    splits = [(b"", code)]
    if found := _LEADING_IMPORT.match(code):
        splits.append((b"," + found[1], code[found.end() :]))  # It can share the wrapper's import.
    wrappers = (
        b'#coding:L1\nimport zlib%b\nexec(zlib.decompress(bytes(%b,"L1"),%d))'
        % (modules, literal(stream), _window(stream))
        for modules, rest in splits
        for stream in _streams(rest, iterations)
    )
    return min(wrappers, key=len)


def _streams(code: bytes, iterations: int) -> Iterator[bytes]:
    """The shortest stream is not always the cheapest to escape, so there are several."""
    yield need("zopfli.zlib").compress(code, numiterations=iterations)[2:-4]
    for strategy in (zlib.Z_DEFAULT_STRATEGY, zlib.Z_FILTERED, zlib.Z_FIXED):
        packer = zlib.compressobj(9, wbits=-15, memLevel=9, strategy=strategy)
        yield packer.compress(code) + packer.flush()


def _window(stream: bytes) -> int:
    """The one-digit window saves a byte, and zlib checks it only in a long stream."""
    try:
        zlib.decompress(stream, -9)
    except zlib.error:
        return -15
    return -9
