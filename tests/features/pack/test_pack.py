"""`pack`: what it writes passes, is no longer, and comes with its reasons."""

import os
import re
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from harness.judge.cache import FILE_NAME
from harness.puzzle.rules import Count, Rules
from harness.shorten.steps import Goal, moves
from harness.shorten.tips import find_tips
from tests.pythons import since
from tests.shorten.test_hints import entry_of
from tests.shorten.test_rewrites import behaviour
from tests.support import REVERSE_REFERENCE

WORDS = ["north", "south", "east", "west", "up", "down", "left", "right", "over", "under", "far"]
REPETITIVE = "".join(f"if s=='{word}':s='{word}'\n" for word in WORDS)
BRIEFLY = "--seconds", "1.5", "--jobs", "1"
TO_THE_END = "--seconds", "100"
"""For a search that stops by itself, and so finds the same on a slow machine."""


def packed(repo, source, *flags, puzzle="reverse"):
    """The JSON's part on the packing, the entry that was written, and its text."""
    file = repo.write(f"solutions/{puzzle}/you.py", source)
    printed = repo.json("pack", file, "-o", file, *(flags or BRIEFLY))
    [entry] = printed["entries"]
    assert entry["verdict"] == "pass"
    saved = sum(step["saving"] for step in printed["pack"]["rewrites"])
    assert saved == printed["pack"]["original_score"] - entry["score"]
    return printed["pack"], entry, file.read_text("latin-1")


def start(repo, file, *flags):
    """A `pack` that has begun to search."""
    command = [*repo.command, "pack", file, "-o", file, *flags]
    process = subprocess.Popen(
        command,
        cwd=repo.root,
        env=repo.env,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while process.poll() is None and not list(repo.temp.glob("*/*")):
        time.sleep(0.02)
    return process


def cache_rows(repo):
    with closing(sqlite3.connect(repo.cache / FILE_NAME)) as cache:
        return len([*cache.iterdump()])


def test_pack_deflates_a_long_entry_and_count_shows_its_inside(repo):
    repo.puzzle(reference=REVERSE_REFERENCE, rules="surprise_cases = 4\nfunction = 'flip'")
    source = "def flip(s):\n" + "".join(f"    {line}\n" for line in REPETITIVE.splitlines())
    source += "    return s[::-1]\n"
    original = repo.write("solutions/reverse/you.py", source)

    flags = "-o", "solutions/reverse/you.packed.py", "--proven", "--seconds", "1.5"
    printed = repo.json("pack", original, *flags)
    counted = repo.json("count", "solutions/reverse/you.packed.py")

    [entry] = printed["entries"]
    assert (entry["verdict"], entry["packed"], entry["rank"]) == ("pass", True, 1)
    assert entry["score"] == counted["score"] < len(source)
    assert all(step["proven"] for step in printed["pack"]["rewrites"])
    assert re.search(r"def\sflip\(", counted["inner"])
    assert original.read_text() == source


def test_pack_takes_a_step_that_costs_bytes_and_explains_each(repo):
    repo.puzzle("squares", [("any", "0\n1\n4\n9")])
    source = "import math as m\nfor n in range(4):print( int(m.pow(n,2)))"
    file = repo.write("solutions/squares/you.py", source)

    shown = repo.golf("pack", file, "-o", file, *TO_THE_END).stdout

    assert file.read_text() == "for n in 0,1,2,3:print(n*n)"
    assert re.search(r"\d+ +proven +unused-import: Nothing uses it.\s+import math as m →", shown)
    assert re.search(r"1 +judged +range-written-out: .*\s+range\(4\) → 0,1,2,3", shown)


def test_pack_prints_a_short_answer_outright(repo):
    repo.puzzle("sum", [{"output": "4950"}])
    text = packed(repo, "print(sum(range(100)))", "--seconds", "0", puzzle="sum")[2]
    assert text in ("print(4950)", 'print("4950")')


def test_pack_looks_into_an_exec_loop(repo):
    repo.puzzle("powers", [{"output": "\n".join(str(7**n) for n in range(30))}])
    loop = "n=1;exec('print(n);n=n*7;'*30)"
    assert "n*=7" in packed(repo, loop, *TO_THE_END, puzzle="powers")[2]


def test_a_rewrite_that_only_a_rare_fresh_input_refutes_is_left_out(repo):
    reference = (
        "def solve(text):return str(int(text)==0)\n"
        "def generate(rng):return str(rng.randrange(9) if rng.random()>.006 else -1)"
    )
    repo.puzzle("zero", [("0", "True"), ("5", "False")], "surprise_cases = 0", reference)

    packing, _, text = packed(repo, "lambda s: str(int(s)==0)", puzzle="zero")

    assert [eval(text)(each) for each in ("-1", "0", "1")] == ["False", "True", "False"]
    assert packing["fresh_inputs"] >= 200
    assert packing["fresh_inputs"] == 2000 or all(step["proven"] for step in packing["rewrites"])


def test_without_a_generator_no_part_is_dropped_blindly(repo):
    repo.puzzle("twice", [{"argv": ["1"], "output": "2"}, {"argv": ["2"], "output": "4"}])
    source = "import sys\nprint(int(sys.argv[1]) * 2 % 7)"
    assert "%7" in packed(repo, source, puzzle="twice")[2]


@pytest.mark.parametrize(
    "last",
    [
        "if word=='secret':print(Box().show(text=word))\nelse:print(word[::-1])",
        "print('%(word)s!'%vars()if word=='secret'else word[::-1])",
    ],
)
def test_a_branch_that_none_of_a_few_cases_takes_still_works(repo, last):
    repo.puzzle()
    source = f"class Box:\n def show(self,text):return text+'!'\nword=input()\n{last}"
    text = packed(repo, source)[2]
    assert len(text) < len(source)
    assert [behaviour(text, each)[0] for each in ("secret", "tea")] == ["secret!\n", "aet\n"]


def test_an_operand_that_no_case_reaches_is_kept_and_named_in_its_authors_words(repo):
    repo.puzzle()
    source = "word=input()\nprint(word=='secret'and str(len(word)==0)or word[::-1])"
    file = repo.write("solutions/reverse/you.py", source)
    assert "reaches `str(len(word)==0)`" in repo.golf("pack", file, "-o", file, *TO_THE_END).stderr
    assert "==0" in file.read_text()


def test_pack_counts_in_the_puzzles_unit(repo):
    text = " ".join(f"{word}{len(word)}" for word in [*WORDS, *sorted(WORDS)[::2]]) + "QZ#@JK"
    repo.puzzle("words", [{"output": text}], "count.unit = 'chars'")
    _, entry, _ = packed(repo, f"print({text!r})", "--proven", *BRIEFLY, puzzle="words")
    assert entry["score"] == entry["chars"] < len(text) < entry["file_bytes"]


def test_a_checker_that_looks_at_the_source_has_the_last_word(repo):
    repo.puzzle("quine", [{}])
    checker = "def check(given,expected,output,source):\n if output!=source.decode():return 'no'"
    repo.write("cases/quine/checker.py", checker)
    quine = "s = 's = %r;print(s%%s)';print(s%s)"

    assert packed(repo, quine, puzzle="quine")[2] == quine
    counted = repo.json("count", "solutions/quine/you.py")
    assert counted["hints"] == counted["tips"] == []


def test_an_edit_that_is_saved_during_the_search_stays(repo):
    repo.puzzle()
    file = repo.write("solutions/reverse/you.py", "lambda text: text[::-1]")
    process = start(repo, file, *BRIEFLY)
    file.write_text("lambda text: 'a new idea'")

    assert "saved during the search" in process.communicate(timeout=120)[1]
    assert file.read_text() == "lambda text: 'a new idea'"
    assert repo.read("solutions/reverse/you.packed.py") == "lambda t:t[::-1]"


def test_ctrl_c_writes_the_best_that_has_passed(repo):
    repo.puzzle(rules="surprise_cases = 0")
    source = f"s = input()\n{REPETITIVE}print(s[::-1])"
    file = repo.write("solutions/reverse/you.py", source)
    repo.golf("check", file)
    known, process = cache_rows(repo), start(repo, file, "--seconds", "600")
    while process.poll() is None and cache_rows(repo) == known:  # Until a finalist has a verdict.
        time.sleep(0.05)
    time.sleep(0.5)

    os.killpg(process.pid, signal.SIGINT)

    shown, errors = process.communicate(timeout=60)
    assert process.returncode == 130
    assert re.fullmatch("(note: No case reaches .*\n)?", errors)
    assert "interrupted" in shown
    assert len(file.read_bytes()) < len(source)
    repo.golf("check", file)


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="needs a Python older than the entry's")
@pytest.mark.parametrize("python", since(3, 12)[:1])
def test_syntax_that_is_too_new_to_parse_is_named(repo, python):
    repo.puzzle()
    file = repo.write("solutions/reverse/you.py", 'lambda word: f"{"" + word}"[::-1]')
    assert "cannot parse it" in repo.golf("pack", file, "-o", file, "--python", python).stderr


def test_a_tip_is_likely_to_be_right_and_comes_once(repo):
    repo.puzzle()
    source = (
        "rows=[]\nfor char in input():rows.append(char+'')\nprint(''.join(rows[::-1]+rows[:0]))"
    )
    tips = repo.json("count", repo.write("solutions/reverse/you.py", source))["tips"]
    assert [tip["after"] for tip in tips] == [
        "r, c",
        'rows=[char+""for char in input()]',
        'rows+=char+"",',
        "char",
        'print(*rows[::-1]+rows[:0],sep="")',
    ]


@pytest.mark.parametrize(
    "source",
    [
        "for k in range(1,int(input())+1):print(k*k)",
        "s=[1,2,2]\nfor i in 2,3:s+=[i]*s[i]\nprint(s[3])",
        "n=int(input())\nprint('none')if n>1else print(n,n)",
        "b=c=0\nfor x in 1,2:c=max(x,c+x);b=max(b,c)\nprint(b)",
        "r=[1]\nr=[0]+r+[0];print([r[i]+i for i in range(len(r)-1)])",
        "r=''\nfor c in'ab':r=c+r\nprint(r)",
        "print(len([w[0]for w in('ab','cd')]))",
        "o='';i=0;o+='a';i+=1;print(o,o,i,i)",
        "p='abc';i=0\nc=p[i];i+=1;print(c,p[i],c,p[i])",
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_no_tip_is_wrong_whatever_the_values(source):
    goal = Goal(Count(), sys.version_info[:2])
    texts = {(move.step.before, move.step.after): move.text for move in moves(source, goal)}
    for tip in find_tips(entry_of(source), Rules()):
        text = texts.get((tip.before, tip.after), source)
        assert behaviour(text, "3\n") == behaviour(source, "3\n"), tip


def test_count_takes_several_files_and_gives_tips(repo):
    repo.puzzle()
    one = repo.write(
        "solutions/reverse/one.py", "s=input()\nif len(s)>0:print(''.join(list(s)[::-1]))"
    )
    two = repo.write("solutions/reverse/two.py", r"print('\\_\x1f')")

    first, second = repo.json("count", one, two)["files"]
    shown = repo.golf("count", one, two).stdout

    assert repo.json("count", one) == {"format": 1, **first}
    tips = [(tip["line"], tip["before"], tip["after"], tip["saving"]) for tip in first["tips"]]
    assert tips[0] == (2, "list(s)", "[*s]", 3)
    assert (2, "len(s)>0", 's>""', 4) in tips
    assert [(tip["name"], tip["saving"]) for tip in second["tips"]] == [("raw-character", 4)]
    assert re.search(r"3 +proven +star-display, line 2: ", shown)
    assert "two.py" in shown and "\x1f" not in shown


def test_pack_keeps_to_what_passes_and_is_shorter(repo):
    repo.puzzle()
    named = repo.write("named.py", "flip = lambda text: text[::-1]  # reversed\n")
    reader = repo.write("reader.py", "lambda s:s[::int(open('entry.py').read()[-2:])]#-1\r\n")
    out = repo.root / "out.py"

    def pack(file, to=out):
        return repo.golf("pack", file, "--puzzle", "reverse", "-o", to, *BRIEFLY)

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

    repo.golf("pack", file, "-o", file, *BRIEFLY)

    assert file.read_text() == "lambda s:s[::-1]"
    assert "defines no generate(rng)" in repo.golf("hunt", file, status=2).stderr


def test_one_reading_must_fit_the_shared_and_the_fresh_inputs(repo):
    reference = "def solve(text):return text+'|'\ndef generate(rng):return str(rng.random())"
    rules = "surprise_cases = 0\n[allow]\nsubstitute = {'|' = '!'}"
    repo.puzzle(cases=[("a", "a|")], reference=reference, rules=rules)
    file = repo.write("solutions/reverse/you.py", "lambda s: s+'|!'[s<'a']")

    assert "fails on a fresh input" in repo.golf("pack", file, "-o", file, status=2).stderr
