"""A packed source is seen through without being run."""

import base64
import bz2
import gzip
import lzma
import zlib

import pytest

from harness.pysource.packed import (
    MOST_UNPACKED_KIB,
    CannotUnpack,
    is_packed,
    only_unpacks,
    plain,
    unpack,
)
from harness.shorten.deflate.wrappers import Deflated

CODE = b"print(input()[::-1])"
ZLIB = zlib.compress(CODE)


def wrap(code, in_characters=False):
    return Deflated(in_characters=in_characters).around(zlib.compress(code, 9, -15))


@pytest.mark.parametrize(
    "source",
    [
        wrap(CODE),
        wrap(wrap(CODE, in_characters=True)),
        b"import zlib;exec(zlib.decompress(%r))" % ZLIB,
        b"from zlib import*\nz=%r\nexec(decompress(z).decode())" % ZLIB,
        b"from zlib import decompress as d\nexec (d(%r, ~9))" % ZLIB[2:-4],
        b"exec(__import__('bz2').decompress(%r))" % bz2.compress(CODE),
        b"import lzma as l;exec(l.decompress(%r))" % lzma.compress(CODE),
        b"import gzip;exec(gzip.decompress(%r))" % gzip.compress(CODE, mtime=0),
        b"import zlib,base64;exec(zlib.decompress(base64.b85decode(%r)))" % base64.b85encode(ZLIB),
        f"exec(bytes('{CODE.decode('utf-16')}','u16')[2:])".encode(),
    ],
    ids=range(10),
)
def test_packed_sources_are_decoded(source):
    assert is_packed(source)
    assert unpack(source) == CODE.decode()


@pytest.mark.parametrize(
    "source",
    [
        b"exec('print(bytes(3));'*2)",
        b"exec('print(1)'.encode())",
        "exec('print(\"―\".encode());'*2)".encode(),
        b"print(eval(bytes(input(),'u8')))",
        b"import zlib;print(zlib.decompress(%r))" % ZLIB,
        b"import zlib;exec(zlib.decompress(open(0,'rb').read()))",
        b"#exec(zlib.decompress(b'x'))",
        b"print('exec(zlib.decompress(b\"x\"))')",
        b"a=a.encode();exec(a)",
        b"exec(bytes(" * 5000,
    ],
    ids=range(10),
)
def test_other_sources_are_not_packed(source):
    assert not is_packed(source)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (b"exec(zlib.decompress(%r))" % zlib.compress(b"#" * (MOST_UNPACKED_KIB << 11)), "limit"),
        (b"exec(zlib.decompress(%r))" % ZLIB[:-6], "cannot be decoded"),
        (b"exec(bytes(ord(c)-1for c in'qsjou)*'))", "only running it"),
    ],
    ids=["bomb", "cut short", "computed"],
)
def test_what_cannot_be_decoded_says_why(source, cause):
    assert is_packed(source)
    with pytest.raises(CannotUnpack, match=cause):
        unpack(source)


@pytest.mark.parametrize(
    ("imports", "kept"),
    [("import re,zlib", "import re\n"), ("import zlib,os;from re import*", "from re import *\n")],
)
def test_a_wrappers_imports_come_back_with_its_code(imports, kept):
    code = b"re.I" if "os" not in imports else b"I"
    file = b"%b\nexec(zlib.decompress(%r))" % (imports.encode(), zlib.compress(code))
    assert plain(file) == kept + code.decode()


def run_of(inner):
    return f"exec(bytes.fromhex('{inner.encode().hex()}'))"


@pytest.mark.parametrize(
    ("source", "is_bare"),
    [
        (run_of("print(1)"), True),
        ("import re\n" + run_of("print(re.I)"), True),
        ("d='31';exec(bytes.fromhex(d))", True),
        (run_of("import zlib;" + run_of("print(1)")), True),
        (run_of("import re;" + run_of("print(re.I)")), False),
        ("n=1;" + run_of("print(n)"), False),
        (run_of("n=1") + ";print(n)", False),
        ("for n in 1,2:" + run_of("print(1)"), False),
        ("print(eval(bytes.fromhex('31')))", False),
        (run_of("print(2);" + run_of("print(1)")), False),
    ],
)
def test_a_wrapper_that_does_more_than_unpack_is_told_apart(source, is_bare):
    assert only_unpacks(source.encode()) == is_bare
