"""Packing a source."""

import re

from tests.support import REVERSE_REFERENCE

WORDS = ["north", "south", "east", "west", "up", "down", "left", "right", "over", "under", "far"]
REPETITIVE = "".join(f"if s=='{word}':s='{word}'\n" for word in WORDS)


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
