"""Packing a source, and seeing through a packed one."""

import ast
import base64
import bz2
import gzip
import lzma
import re
import warnings
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.entry.packed import MOST_UNPACKED_KIB, CannotUnpack, is_packed, unpack
from harness.shorten.deflate import literal, wrap
from harness.shorten.rename import Renamer
from tests.support import REVERSE_REFERENCE

CODE = b"print(input()[::-1])"
ZLIB = zlib.compress(CODE)
WORDS = ["north", "south", "east", "west", "up", "down", "left", "right", "over", "under", "far"]
REPETITIVE = "".join(f"if s=='{word}':s='{word}'\n" for word in WORDS)
AWKWARD = [bytes([byte]) for byte in b"\0\r\n\\'\"07nNx\xff\x85\x1a\x0c"] + [b'"""', b"'''"]


@given(st.lists(st.sampled_from(AWKWARD) | st.binary(max_size=2), max_size=30).map(b"".join))
def test_a_literal_reads_back_as_its_bytes(data):
    with warnings.catch_warnings(action="ignore"):
        [statement] = ast.parse(b"#coding:L1\n" + literal(data)).body
    assert statement.value.value.encode("latin-1") == data


def test_a_literal_escapes_no_more_than_it_must():
    assert literal(b'a"b') == b"'a\"b'"
    assert literal(b"\\q\08") == rb'"\q\08"'
    assert literal(b"\n" * 5) == b'"""\n\n\n\n\n"""'


def test_a_wrapper_runs_its_code_however_far_its_matches_reach():
    filler = base64.b64encode(bytes(range(256)) * 3 + zlib.compress(REPETITIVE.encode()))
    code = b"import re\n" + b"x='%b'\n" % filler * 40 + "y=re.I,'―'".encode()
    scope = {}
    with warnings.catch_warnings(action="ignore"):
        exec(wrap(code), scope)
    assert scope["y"] == (2, "―")


@pytest.mark.parametrize(
    "source",
    [
        wrap(CODE),
        wrap(wrap(CODE).decode("latin-1").removeprefix("#coding:L1\n").encode()),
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


@pytest.mark.parametrize("seed", range(5))
def test_renaming_keeps_the_meaning(seed):
    text = (
        "import re as r\ndef g(a,b=2):return f'{a!r:s}{b:d}\\n a'\np=lambda c:g(b=r.I+int(0e0),a=c)"
    )
    renamed = Renamer(text, keep=["p"]).search(lambda code: 0, 50, seed)
    scope = {}
    exec(renamed, scope)
    assert renamed != text.encode()
    assert scope["p"]("x") == "'x'2\n a"


def test_long_names_shrink_but_not_those_that_belong_to_others():
    text = "import re\nflip=lambda key,a,count:max(key.count(a),re.I,key=count) or 'key'"
    assert Renamer(text, keep=["flip"]).shortened() == (
        "import re\nflip=lambda b,a,c:max(b.count(a),re.I,key=c) or 'key'"
    )
    assert Renamer("word=1;n=2;exec('print(word)')").shortened() == "word=1;n=2;exec('print(word)')"


def test_pack_deflates_a_long_entry_and_count_shows_its_inside(repo):
    repo.puzzle(reference=REVERSE_REFERENCE, rules="surprise_cases = 4\nfunction = 'flip'")
    source = "def flip(s):\n" + "".join(f"    {line}\n" for line in REPETITIVE.splitlines())
    source += "    return s[::-1]\n"
    original = repo.write("solutions/reverse/you.py", source)

    printed = repo.json("pack", original, "-o", "solutions/reverse/you.packed.py")
    counted = repo.json("count", "solutions/reverse/you.packed.py")

    [entry] = printed["entries"]
    assert (entry["verdict"], entry["packed"], entry["rank"]) == ("pass", True, 1)
    assert entry["score"] == counted["score"] < len(source)
    assert "def flip(" in counted["inner"]
    assert original.read_text() == source


def test_pack_keeps_to_what_passes_and_is_shorter(repo):
    repo.puzzle()
    named = repo.write("named.py", "flip = lambda text: text[::-1]  # reversed\n")
    reader = repo.write("reader.py", "lambda s:s[::int(open('entry.py').read()[-2:])]#-1\r\n")
    out = repo.root / "out.py"

    def pack(file, to=out):
        return repo.golf("pack", file, "--puzzle", "reverse", "-o", to)

    assert "nothing shorter" in pack(reader).stdout
    assert out.read_bytes() == reader.read_bytes()
    pack(named, to=named)
    assert re.fullmatch(r"lambda (.):\1\[::-1]", named.read_text())
    assert "left as it is" in pack(reader, to=named).stderr
    level = repo.write("level.py", "lambda _:_[::-1]")
    pack(named, to=level)
    assert level.read_text() == "lambda _:_[::-1]"
    assert re.fullmatch(r"lambda (.):\1\[::-1]", named.read_text())


def test_pack_refuses_what_it_cannot_vouch_for(repo):
    repo.puzzle(reference=REVERSE_REFERENCE, rules="surprise_cases = 0")
    for name, source, out, cause in [
        ("wrong.py", "lambda s:s", "out.py", "does not pass"),
        ("lucky.py", "lambda s:s[::-1]*('x'not in s)", "out.py", "fails on a fresh input"),
        ("you.js", "s=>s", "out.js", "only Python"),
        ("you.py", "lambda s:s[::-1]", "nowhere/out.py", "folder does not exist"),
    ]:
        file = repo.write(f"solutions/reverse/{name}", source)
        assert cause in repo.golf("pack", file, "-o", out, status=2).stderr
        assert not (repo.root / out).exists()


def test_pack_needs_no_generator_where_the_puzzle_promises_none(repo):
    repo.puzzle(reference="def solve(text):return text[::-1]", rules="surprise_cases = 0")
    file = repo.write("solutions/reverse/you.py", "lambda s: s[::-1]")

    repo.golf("pack", file, "-o", file)

    assert file.read_text() == "lambda s:s[::-1]"
    assert "defines no generate(rng)" in repo.golf("hunt", file, status=2).stderr


def test_one_reading_must_fit_the_shared_and_the_fresh_inputs(repo):
    reference = "def solve(text):return text+'|'\ndef generate(rng):return str(rng.random())"
    rules = "surprise_cases = 0\n[allow]\nsubstitute = {'|' = '!'}"
    repo.puzzle(cases=[("a", "a|")], reference=reference, rules=rules)
    file = repo.write("solutions/reverse/you.py", "lambda s: s+'|!'[s<'a']")

    assert "fails on a fresh input" in repo.golf("pack", file, "-o", file, status=2).stderr
