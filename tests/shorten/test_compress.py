"""Packing a source into a wrapper, and seeing through a packed one."""

import ast
import base64
import bz2
import gzip
import itertools
import lzma
import math
import random
import subprocess
import warnings
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.pysource.packed import MOST_UNPACKED_KIB, CannotUnpack, is_packed, plain, unpack
from harness.shorten import huffman
from harness.shorten.block import Block, Streams
from harness.shorten.compress import compressed, estimate
from harness.shorten.spelling import Spellings
from harness.shorten.wrappers import Deflated, literal, widened
from tests.pythons import on_every_python

pytestmark = pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore::DeprecationWarning")

CODE = b"print(input()[::-1])"
ZLIB = zlib.compress(CODE)
AWKWARD = [bytes([byte]) for byte in b"\0\r\n\\'\"07nNx\xff\x85\x1a\x0c"] + [b'"""', b"'''"]
GRIDS = """import re,math
def p(G):
 A=[(B,C)for B,D in enumerate(G)for C,E in enumerate(D)if E>0];F='a b'
 for H in 1,2:F+="c;d";A+=[(J*2,K+1)for J,K in A if J<K]
 for(L,M)in[(N,O)for N,P in enumerate(G)for O,Q in enumerate(P)if Q==0]:
  if L>M:G[L][M]=1+L;F+=f'{L} {M}'
  else:G[L][M]=math.gcd(L,M)*-2or 7
 return[[U+len(A)for T,U in enumerate(S)if T<3]for R,S in enumerate(G)],re.sub('c','―',F)
print(ascii(p([[0,1,0],[0,0,2],[3,0,0]])))"""


def wrap(code, in_characters=False):
    return Deflated(in_characters=in_characters).around(zlib.compress(code, 9, -15))


def printed_by(source):
    lines = []
    exec(source, {"print": lines.append})
    return lines


def first(files, count):
    return list(itertools.islice(files, count))


@given(st.lists(st.sampled_from(AWKWARD) | st.binary(max_size=2), max_size=30).map(b"".join))
def test_a_literal_reads_back_as_its_bytes(data):
    with warnings.catch_warnings(action="ignore"):
        [statement] = ast.parse(b"#coding:L1\n" + literal(data)).body
    assert statement.value.value.encode("latin-1") == data


def test_a_literal_escapes_no_more_than_it_must():
    assert literal(b'a"b') == b"'a\"b'"
    assert literal(b"\\q\08") == rb'"\q\08"'
    assert literal(b"\n" * 5) == b'"""\n\n\n\n\n"""'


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


@settings(max_examples=30)
@given(
    st.lists(st.sampled_from([*AWKWARD, CODE, b"a" * 300]) | st.binary(), min_size=1, max_size=9)
)
def test_a_block_inflates_to_its_text_and_has_the_bits_that_it_says(parts):
    block = Block(text := b"".join(parts) or b"x")
    codes = block.codes(block.first_codes().shaken(random.Random(len(text))))
    stream = Streams(block.ways(codes)).cheapest(lambda before, byte: 0, limit=10**6)
    assert zlib.decompress(stream, -15) == text
    assert len(stream) <= math.ceil(codes.bits / 8)


@pytest.mark.parametrize("seed", range(20))
def test_code_lengths_are_the_cheapest_with_the_header_counted(seed):
    rng = random.Random(seed)
    counts = [rng.randint(1, 6) for _ in range(6)]
    header = [rng.randint(1, 4) for _ in range(16)] + [99] * 3

    def bits(lengths):
        return sum(uses * n + header[n] for uses, n in zip(counts, lengths, strict=True))

    codes = itertools.product(range(1, 6), repeat=len(counts))
    best = min(bits(each) for each in codes if sum(32 >> n for n in each) == 32)
    assert bits(huffman.cheapest_lengths(counts, header)) == best


def test_the_encoder_goes_round_bytes_that_need_escapes():
    saved = 0
    for size in range(200, 400, 40):
        block = Block(GRIDS.encode()[:size])
        ways = block.ways(block.first_codes())
        blind = Streams(ways).cheapest(lambda before, byte: 0, limit=999)
        careful = Deflated().best_stream(ways, under=999)
        assert zlib.decompress(careful, -9) == block.text
        saved += len(literal(blind)) - len(literal(careful))
    assert saved >= 5


def test_every_spelling_does_the_same():
    spellings, rng, seen = Spellings(GRIDS, ["p"], proven=True), random.Random(0), set()
    spelling, expected = spellings.given, printed_by(GRIDS)
    assert spelling.code == GRIDS.encode()
    for _ in range(300):
        if spellings.is_sound(near := spellings.near(spelling, rng)):
            seen.add((spelling := near).code)
            assert printed_by(spelling.code) == expected
    assert all(b"p(" in code for code in seen)
    assert any(b"\n\t" in code for code in seen)
    assert len({len(code) for code in seen}) > 5


@on_every_python
@pytest.mark.parametrize("unit", ["bytes", "chars"])
def test_packed_files_get_ever_shorter_and_run(python, unit, tmp_path):
    text = GRIDS if unit == "bytes" else GRIDS.replace("―", "-")
    files = first(compressed(text, ["p"], unit, math.inf, seed=0), 3)
    sizes = [len(file if unit == "bytes" else file.decode()) for file in files]
    assert sizes == sorted(set(sizes), reverse=True)
    assert 0.9 * estimate(text, unit) < sizes[-1] <= estimate(text, unit)
    (tmp_path / "packed.py").write_bytes(files[-1])
    printed = subprocess.check_output([python, "-Wignore", tmp_path / "packed.py"], text=True)
    assert printed.splitlines() == printed_by(text) == printed_by(plain(files[-1]))
    assert unit == "chars" or b"import zlib,re,math\n" in files[-1]


def test_the_search_beats_zopfli():
    from zopfli.zlib import compress

    rival = len(Deflated().around(compress(GRIDS.encode(), numiterations=100)[2:-4]))
    assert any(len(file) <= 0.93 * rival for file in compressed(GRIDS, [], "bytes", math.inf, 0))


@pytest.mark.parametrize("unit", ["bytes", "chars"])
def test_nothing_comes_of_a_source_that_packing_cannot_shorten(unit):
    assert list(compressed(CODE.decode(), [], unit, math.inf, seed=0)) == []


def test_a_deadline_that_has_passed_leaves_the_quick_streams():
    text = GRIDS.replace("import re,math\n", "")
    assert {plain(file) for file in compressed(text, [], "bytes", deadline=0, seed=0)} == {text}


@pytest.mark.parametrize("copies", [3, 12, 40])
def test_a_long_source_runs_however_far_its_matches_reach(copies):
    filler = base64.b64encode(random.Random(0).randbytes(1000)).decode()
    text = "import re\n" + f"x='{filler}'\n" * copies + "print((re.I,'―',len(x)))"
    for file in first(compressed(text, [], "bytes", math.inf, seed=0), 2):
        assert printed_by(file) == [(2, "―", len(filler))]


def test_syntax_too_new_for_this_python_is_packed_as_it_is():
    text = GRIDS.replace("import re,math\n", "") + "\nlazy dance x"
    assert {plain(file) for file in first(compressed(text, [], "bytes", math.inf, 0), 2)} == {text}


@settings(max_examples=50)
@given(st.text(st.characters(min_codepoint=32, max_codepoint=126) | st.sampled_from("\t\né―ا")))
def test_wide_characters_hold_their_code(text):
    for file in widened(f"#{text}".encode()):
        ran = []
        exec(file, {"exec": ran.append})
        assert ran[0].decode().strip() == unpack(file).strip() == f"#{text}".strip()


@pytest.mark.parametrize(
    ("part", "copies", "characters"),
    [("x", 60, 25 + 30), ("x", 300, 49 + 100), ("x\n", 150, 50 + 100), ("é", 100, 25 + 100)],
)
def test_two_or_three_bytes_go_into_a_character(part, copies, characters):
    assert min(len(file.decode()) for file in widened(part.encode() * copies)) == characters


@pytest.mark.parametrize(
    ("imports", "kept"),
    [("import re,zlib", "import re\n"), ("import zlib,os;from re import*", "from re import *\n")],
)
def test_a_wrappers_imports_come_back_with_its_code(imports, kept):
    code = b"re.I" if "os" not in imports else b"I"
    file = b"%b\nexec(zlib.decompress(%r))" % (imports.encode(), zlib.compress(code))
    assert plain(file) == kept + code.decode()
