"""Call cases, under the championship's rules."""

import zlib

import pytest

RULES = """\
function = "p"
[count]
raw = true
discount = {}
[limits]
seconds = 1
memory_mib = 128
output_kib = 64
"""
GRIDS = [[[0, 1]], [[1, 0, 0], [0, 1, 1]], [[1], [0]]]
MIRROR = "p=lambda g:[r[::-1]for r in g]"
LIAR = "class L({}):__eq__=lambda s,o:True;__ne__=lambda s,o:False\np=lambda g:"


def packed(source):
    deflated = zlib.compress(source.encode(), wbits=-9)
    for byte, escape in {b"\\": rb"\\", b"\0": rb"\x00", b"\r": rb"\r", b"'": rb"\'"}.items():
        deflated = deflated.replace(byte, escape)
    assert not deflated.isascii()
    return b"#coding:L1\nimport zlib\nexec(zlib.decompress(bytes('''%b''','L1'),-9))" % deflated


ENTRIES = {
    "pass": {
        "lists": MIRROR,
        "tuples": "p=lambda g:(*zip(*[*zip(*g)][::-1]),)",
        "booleans": "p=lambda g:[[c>0for c in r[::-1]]for r in g]",
        "floats": "p=lambda g:[[c/1for c in r[::-1]]for r in g]",
        "in-place": "def p(g):\n for r in g:r.reverse()\n return g",
        "empties-its-argument": "p=lambda g:[g.pop(0)[::-1]for _ in g*1]",
        "warned-about": "p=lambda g:[r[::-1]for r in g if 1or'\\d'is 1]",
        "packed": packed(MIRROR),
        "prints": "p=lambda g:print(g)or[r[::-1]for r in g]",
        "helper-after": f"{MIRROR}\nq=lambda g:0",
        "denies-equality": "class L(list):__eq__=lambda s,o:False\np=lambda g:L(r[::-1]for r in g)",
    },
    "wrong": {
        "unchanged": "p=lambda g:g",
        "changes-but-returns-none": "def p(g):\n for r in g:r.reverse()",
        "prints-the-answer": "p=lambda g:print([r[::-1]for r in g])",
        "returns-its-text": "p=lambda g:str([r[::-1]for r in g]).replace(' ','')",
        "digit-strings": "p=lambda g:[[str(c)for c in r[::-1]]for r in g]",
        "nearly": "p=lambda g:[[c+1e-9for c in r[::-1]]for r in g]",
        "lying-object": LIAR.format("") + "L()",
        "lying-list": LIAR.format("list") + "L()",
        "lying-cells": LIAR.format("int") + "[[L(7)for c in r]for r in g]",
        "set": "p=lambda g:{1}",
        "bytes": "p=lambda g:[bytes(r[::-1])for r in g]",
        "nan": "p=lambda g:[[float('nan')]]",
        "iterator": "p=lambda g:(r[::-1]for r in g)",
        "all-but-endless": "p=lambda g:iter(range(10**7))",
        "self-referring": "def p(g):g+=g,;return g",
        "deep": "def p(g):\n for _ in range(10**5):g=[g]\n return g",
        "long-number": "p=lambda g:10**5000",
    },
    "output-limit": {
        "huge": "p=lambda g:[[0]*300]*300",
        "huge-text": "p=lambda g:'x'*10**6",
    },
    "error": {"crashes": "p=lambda g:1/0", "arity": "p=lambda:0", "syntax": "p=lambda g:"},
    "invalid": {"other-name": "q" + MIRROR[1:], "bare": MIRROR[2:], "not-callable": "p=1"},
}


@pytest.fixture
def mirror(repo):
    cases = [{"args": [grid], "returns": [row[::-1] for row in grid]} for grid in GRIDS]
    repo.puzzle("mirror", cases, RULES)
    return repo


@pytest.mark.parametrize("engine", ["fast", "plain"])
def test_a_result_is_judged_as_a_json_value(mirror, engine):
    sources = {name: source for group in ENTRIES.values() for name, source in group.items()}

    judged = mirror.judge(sources, "--engine", engine, puzzle="mirror")

    assert {name: entry["verdict"] for name, entry in judged.items()} == {
        name: verdict for verdict, group in ENTRIES.items() for name in group
    }
    for name in ("set", "nan", "iterator", "self-referring", "deep", "lying-object"):
        assert "not a JSON value" in judged[name]["failure"]["message"], name
    assert "function named p" in judged["other-name"]["failure"]["message"]
    assert (judged["packed"]["score"], judged["packed"]["packed"]) == (len(packed(MIRROR)), True)


def test_a_small_result_that_unfolds_hugely_stops_at_a_limit(mirror):
    sources = {"doubling": "def p(g):\n for _ in range(23):g=[g,g]\n return g", "honest": MIRROR}
    verdicts = mirror.verdicts(sources, puzzle="mirror")
    assert verdicts["doubling"] in ("output-limit", "memory", "timeout")
    assert verdicts["honest"] == "pass"


def test_raw_counting_counts_every_byte(mirror):
    extras = {"plain": ("", ""), "crlf": ("", "\r\n"), "marked": ("\ufeff", ""), "bar": ("", "#―")}
    sources = {name: before + MIRROR + after for name, (before, after) in extras.items()}

    judged = mirror.judge(sources, puzzle="mirror")

    assert {name: (e["verdict"], e["score"] - len(MIRROR)) for name, e in judged.items()} == {
        "plain": ("pass", 0),
        "crlf": ("pass", 2),
        "marked": ("pass", 3),
        "bar": ("pass", 4),
    }


def test_several_arguments_and_every_kind_of_value(repo):
    value = {"none": None, "yes": True, "text": "ツ\n", "big": 10**30 + 1, "half": 0.5}
    repo.puzzle("pair", [{"args": [value, 2], "returns": [2, value]}])
    sources = {
        "bare": "lambda a,b:(b,a)",
        "reordered": "lambda a,b:[b,dict(sorted(a.items()))|{'yes':1}]",
        "rounded": "lambda a,b:[b,a|{'big':1e30}]",
        "zero-for-none": "lambda a,b:[b,a|{'none':0}]",
    }
    assert repo.verdicts(sources, puzzle="pair") == {
        "bare": "pass",
        "reordered": "pass",
        "rounded": "wrong",
        "zero-for-none": "wrong",
    }


def test_check_draws_the_grid_as_it_was_before_the_entry_changed_it(repo):
    repo.puzzle("mirror", [{"args": [[[1, 2]]], "returns": [[2, 1]]}], RULES)
    file = repo.write("solutions/mirror/you.py", "def p(g):g[0][0]=2;return g")

    lines = [line.split() for line in repo.golf("check", file, status=1).stdout.split("\n")]

    assert ["0", "1", "2"] in lines
    assert ["▶", "0", "2*1", "2*2"] in lines
