"""This module writes programs that hold another, deflated or as wide characters, and run it."""

import math
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import permutations
from typing import NamedTuple

from harness.shorten.deflate.block import NearShortest, Ways

_QUOTES = (b'"', b"'", b'"""', b"'''")
# A backslash would join with one of these, or with the escape in which it is written.
_AFTER_BACKSLASH = b"\\'\"abfnrtvxNuU01234567\0\r\n"
_ESCAPES = {b"\0": rb"\0", b"\r": rb"\r", b"\n": rb"\n"}
_LEADING_IMPORTS = re.compile(rb"import[ \t]([\w,.]+)[\n;]")
# zlib holds a stream to its window only once the first output buffer is full.
_FIRST_BUFFER = 16384


def _must_escape(quote: bytes) -> re.Pattern[bytes]:
    """Match what cannot stand raw in a literal. CPython refuses a NUL, and turns a CR into LF."""
    ends = rb"\n|%b" % quote
    if len(quote) > 1:
        ends = rb"%b(?=%b|\Z)" % (quote[:1], quote[1:])
    return re.compile(rb"\0[0-7]?|\r|\\(?=[%b]|\Z)|%b" % (re.escape(_AFTER_BACKSLASH), ends))


_MUST_ESCAPE = {quote: _must_escape(quote) for quote in _QUOTES}


def literal(data: bytes) -> bytes:
    """Return the shortest string literal that, in a Latin-1 source, stands for these bytes."""
    return min((q + _MUST_ESCAPE[q].sub(_escape, data) + q for q in _QUOTES), key=len)


def _escape(found: re.Match[bytes]) -> bytes:
    if len(found[0]) > 1:
        return rb"\000" + found[0][1:]  # A digit follows, which `\0` would take for its own.
    return _ESCAPES.get(found[0], b"\\" + found[0])


def _escape_size(escaped: bytes, before: int, byte: int) -> int:
    """Count the bytes that `literal` adds for one byte."""
    added = 0
    if byte in escaped:
        added += 1
    if before == ord("\\") and byte in _AFTER_BACKSLASH:
        added += 1
    if before == 0 and byte in b"01234567":
        added += 2
    return added


class Deflated(NamedTuple):
    """This wraps a deflate stream. It is Latin-1, so that a byte of the stream is one byte."""

    modules: bytes = b""
    """It imports these for the code inside, each after a comma."""
    is_long: bool = False
    in_characters: bool = False

    def around(self, stream: bytes) -> bytes:
        window = -15 if self.is_long else -9  # A negative one means no header and no checksum.
        source = b'import zlib%b\nexec(zlib.decompress(bytes(%b,"L1"),%d))'
        source %= self.modules, literal(stream), window
        if self.in_characters:
            return source.decode("latin-1").encode()
        return b"#coding:L1\n" + source

    def size(self, stream: bytes) -> int:
        return size(self.around(stream), self.in_characters)

    def best_stream(self, ways: Ways, under: int) -> bytes | None:
        """Return the stream that makes the shortest file, escapes and all, if under this size."""
        best, streams = None, NearShortest(ways)
        # Each kind of quote has bytes to escape, and triple quotes cost four bytes more.
        for escaped, quotes in (b'\0\r\n"', 0), (b"\0\r\n'", 0), (b"\0\r", 4):
            limit = under - 1 - self.size(b"") - quotes
            stream = streams.cheapest(partial(_escape_size, escaped), limit)
            if stream and self.size(stream) < under:
                best, under = stream, self.size(stream)
        return best


def size(file: bytes, in_characters: bool) -> int:
    if in_characters:
        return len(file.decode())
    return len(file)


def deflated(code: bytes, in_characters: bool) -> Iterator[tuple[Deflated, bytes]]:
    """Yield a wrapper with all the code, and one that takes over the code's leading imports."""
    wrapper = Deflated(b"", len(code) > _FIRST_BUFFER, in_characters)
    yield wrapper, code
    modules = b""
    while found := _LEADING_IMPORTS.match(code):
        modules += b"," + found[1]
        code = code[found.end() :]
    if modules:
        yield wrapper._replace(modules=modules), code


def zlib_streams(code: bytes) -> Iterator[bytes]:
    for strategy in (zlib.Z_DEFAULT_STRATEGY, zlib.Z_FILTERED, zlib.Z_FIXED):
        packer = zlib.compressobj(9, wbits=-15, memLevel=9, strategy=strategy)
        yield packer.compress(code) + packer.flush()


def widened(code: bytes) -> Iterator[bytes]:
    """Yield files in UTF-8 that hold two or three bytes of the code in each character."""
    for shifted in (code, b"\n" + code):  # Some pairs of bytes are no character.
        with suppress(UnicodeError):
            text = _padded(shifted, 2).decode("utf-16-le")
            yield f"exec(bytes({_quoted(text)},'u16')[2:])".encode()
    # The second takes a character more, and has room for tabs and line ends.
    for undo, remainders in ("+32", lambda byte: byte - 32), ("^106", lambda byte: byte ^ 106):
        digits = [*map(remainders, _padded(code, 3))]
        if all(0 <= digit <= 100 for digit in digits):
            for moduli in map(bytes, permutations(b"efg")):
                text = _quoted(_with_remainders(digits, moduli))
                yield f"exec(bytes(ord(c)%i{undo}for c in{text}for i in {moduli!r}))".encode()


def _padded(code: bytes, multiple: int) -> bytes:
    return code + b" " * (-len(code) % multiple)


def _with_remainders(digits: list[int], moduli: bytes) -> str:
    """Make one character of every three digits, by the Chinese remainder theorem.

    The product of the moduli, 101 × 102 × 103, is just under the last code point.
    """
    whole = math.prod(moduli)
    a, b, c = (whole // each * pow(whole // each, -1, each) for each in moduli)
    triples = zip(digits[::3], digits[1::3], digits[2::3], strict=True)
    points = ((a * x + b * y + c * z) % whole for x, y, z in triples)
    # An ASCII character might need an escape, so the next one with its remainders is taken.
    return "".join(chr(point + whole if point < 128 else point) for point in points)


def _quoted(text: str) -> str:
    return "'" + text.encode(errors="backslashreplace").decode() + "'"
