"""A packed file is short, and runs the code that it holds."""

import ast
import base64
import itertools
import math
import random
import subprocess
import warnings
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.pysource.packed import plain, unpack
from harness.shorten.deflate import huffman
from harness.shorten.deflate.block import Block, NearShortest
from harness.shorten.deflate.compress import Packer
from harness.shorten.deflate.spelling import Spellings
from harness.shorten.deflate.wrappers import Deflated, literal, widened
from tests.pythons import on_every_python

pytestmark = pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore::DeprecationWarning")

CODE = b"print(input()[::-1])"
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


@settings(max_examples=30)
@given(
    st.lists(st.sampled_from([*AWKWARD, CODE, b"a" * 300]) | st.binary(), min_size=1, max_size=9)
)
def test_a_block_inflates_to_its_text_and_has_the_bits_that_it_says(parts):
    block = Block(text := b"".join(parts) or b"x")
    codes = block.codes(block.first_codes().shaken(random.Random(len(text))))
    stream = NearShortest(block.ways(codes)).cheapest(lambda before, byte: 0, limit=10**6)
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
        blind = NearShortest(ways).cheapest(lambda before, byte: 0, limit=999)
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
    files = first(Packer(unit == "chars").files(text, ["p"], math.inf, seed=0), 3)
    sizes = [len(file if unit == "bytes" else file.decode()) for file in files]
    assert sizes == sorted(set(sizes), reverse=True)
    estimate = Packer(unit == "chars").estimate(text)
    assert 0.9 * estimate < sizes[-1] <= estimate
    (tmp_path / "packed.py").write_bytes(files[-1])
    printed = subprocess.check_output([python, "-Wignore", tmp_path / "packed.py"], text=True)
    assert printed.splitlines() == printed_by(text) == printed_by(plain(files[-1]))
    assert unit == "chars" or b"import zlib,re,math\n" in files[-1]


def test_the_search_beats_zopfli():
    from zopfli.zlib import compress

    rival = len(Deflated().around(compress(GRIDS.encode(), numiterations=100)[2:-4]))
    assert any(len(file) <= 0.93 * rival for file in Packer().files(GRIDS, [], math.inf, 0))


@pytest.mark.parametrize("unit", ["bytes", "chars"])
def test_nothing_comes_of_a_source_that_packing_cannot_shorten(unit):
    assert list(Packer(unit == "chars").files(CODE.decode(), [], math.inf, seed=0)) == []


def test_a_deadline_that_has_passed_leaves_the_quick_streams():
    text = GRIDS.replace("import re,math\n", "")
    assert {plain(file) for file in Packer().files(text, [], deadline=0, seed=0)} == {text}


@pytest.mark.parametrize("copies", [3, 12, 40])
def test_a_long_source_runs_however_far_its_matches_reach(copies):
    filler = base64.b64encode(random.Random(0).randbytes(1000)).decode()
    text = "import re\n" + f"x='{filler}'\n" * copies + "print((re.I,'―',len(x)))"
    for file in first(Packer().files(text, [], math.inf, seed=0), 2):
        assert printed_by(file) == [(2, "―", len(filler))]


def test_syntax_too_new_for_this_python_is_packed_as_it_is():
    text = GRIDS.replace("import re,math\n", "") + "\nlazy dance x"
    assert {plain(file) for file in first(Packer().files(text, [], math.inf, 0), 2)} == {text}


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


def test_without_zlib_only_wide_characters_pack():
    text = GRIDS.replace("―", "-")
    assert Packer(may_deflate=False).shortest_file(text, [], math.inf, 0) is None
    file = Packer(in_characters=True, may_deflate=False).shortest_file(text, [], math.inf, 0)
    assert b"zlib" not in file
    assert unpack(file).strip() == text
