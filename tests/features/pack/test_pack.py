"""`pack`: what it writes passes, is no longer, and comes with its reasons."""

import random
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from harness.features.pack.pack import pack
from harness.judge.judge import Judge, Options
from harness.judge.puzzle_judge import PuzzleJudge
from harness.judge.trial import Trial
from harness.repository import Repository
from tests.pythons import since
from tests.shorten.running import behaviour
from tests.support import REVERSE_REFERENCE

pytestmark = pytest.mark.filterwarnings("ignore::SyntaxWarning")

WORDS = ["north", "south", "east", "west", "up", "down", "left", "right", "over", "under", "far"]
REPETITIVE = "".join(f"if s=='{word}':s='{word}'\n" for word in WORDS)
BRIEFLY = "--seconds", "1.5", "--jobs", "1"
COMPLETE = "complete = true"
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
    repo.puzzle("squares", [("any", "0\n1\n4\n9")], COMPLETE)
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


def test_with_few_cases_no_part_is_dropped_blindly(repo):
    repo.puzzle("twice", [{"argv": ["1"], "output": "2"}, {"argv": ["2"], "output": "4"}], COMPLETE)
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
    repo.puzzle(rules=COMPLETE)
    source = f"class Box:\n def show(self,text):return text+'!'\nword=input()\n{last}"
    text = packed(repo, source)[2]
    assert len(text) < len(source)
    assert [behaviour(text, each)[0] for each in ("secret", "tea")] == ["secret!\n", "aet\n"]


def test_an_operand_that_no_case_reaches_is_kept_and_named_in_its_authors_words(repo):
    repo.puzzle(rules=COMPLETE)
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
    repo.puzzle(rules=COMPLETE)
    source = f"s = input()\n{REPETITIVE}print(s[::-1])"
    file = repo.write("solutions/reverse/you.py", source)
    # Once a finalist has passed, it interrupts its own new process group, as a terminal would.
    interrupting = """
import os, signal
from harness.__main__ import main
from harness.features.pack.finalists import Finalists
try_out = Finalists.try_out
Finalists.try_out = lambda *both: try_out(*both) and os.killpg(0, signal.SIGINT)
main()
"""
    repo.command, usual = [sys.executable, "-c", interrupting], repo.command

    process = start(repo, file, "--seconds", "600")

    shown, errors = process.communicate(timeout=120)
    assert process.returncode == 130
    assert re.fullmatch("(note: No case reaches .*\n)?", errors)
    assert "interrupted" in shown
    assert len(file.read_bytes()) < len(source)
    repo.command = usual
    repo.golf("check", file)


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="needs a Python older than the entry's")
@pytest.mark.parametrize("python", since(3, 12)[:1])
def test_syntax_that_is_too_new_to_parse_is_named(repo, python):
    repo.puzzle()
    file = repo.write("solutions/reverse/you.py", 'lambda word: f"{"" + word}"[::-1]')
    assert "cannot parse it" in repo.golf("pack", file, "-o", file, "--python", python).stderr


def test_pack_keeps_to_what_passes_and_is_shorter(repo):
    repo.puzzle(rules=COMPLETE)
    named = repo.write("named.py", "lambda text: text[::-1]  # reversed\n")
    reader = repo.write("reader.py", "lambda s:s[::int(open('entry.py').read()[-2:])]#-1\r\n")
    out = repo.root / "out.py"

    def pack_to(file, to=out):
        return repo.golf("pack", file, "--puzzle", "reverse", "-o", to, "--seconds", "0", "-j1")

    assert "nothing shorter" in pack_to(reader).stdout
    assert out.read_bytes() == reader.read_bytes()
    pack_to(named, to=named)
    assert re.fullmatch(r"lambda (.):\1\[::-1]", named.read_text())
    assert "left as it is" in pack_to(reader, to=named).stderr
    level = repo.write("level.py", "lambda _:_[::-1]")
    pack_to(named, to=level)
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


LEAP = "year=int(input())\nprint(year%4==0 and(year%100!=0 or year%400==0))"
NO_CENTURY = [(str(year), str(year % 4 == 0)) for year in range(1901, 1961)]


def test_without_a_generator_only_proven_steps_are_taken(repo):
    repo.puzzle("leap", NO_CENTURY)
    file = repo.write("solutions/leap/you.py", LEAP)

    done = repo.golf("pack", file, "-o", file, *BRIEFLY)

    assert "complete = true" in done.stderr
    assert "proven" in done.stdout and "judged" not in done.stdout
    assert [behaviour(file.read_text(), year)[0] for year in ("1900", "2000")] == [
        "False\n",
        "True\n",
    ]


def test_code_beside_a_wrapper_is_not_lost_where_no_case_needs_it(repo):
    repo.puzzle()
    inner = b"s=input();print(s[::-1])".hex()
    source = f"exec(bytes.fromhex('{inner}'))\nif s=='rare':print('!')"
    assert packed(repo, source)[2] == source


def test_a_complete_puzzle_lets_go_what_no_case_needs(repo):
    repo.puzzle("leap", NO_CENTURY, COMPLETE)
    assert "400" not in packed(repo, LEAP, "--seconds", "4", puzzle="leap")[2]


def test_no_output_goes_among_the_cases_by_any_way(repo, tmp_path):
    repo.puzzle()
    file, cases = repo.write("solutions/reverse/you.py", "lambda s: s[::-1]"), repo.root / "cases"
    before = repo.read("cases/reverse/cases.json")
    (repo.root / "folder").symlink_to(cases / "reverse")
    (repo.root / "link.py").symlink_to(cases / "reverse/cases.json")
    (tmp_path / "other/cases/theirs").mkdir(parents=True)
    outputs = ["cases/reverse/cases.json", "solutions/../cases/new.py", "folder/cases.json"]

    for output in [*outputs, "link.py", tmp_path / "other/cases/theirs/reference.py"]:
        assert "under cases/" in repo.golf("pack", file, "-o", output, status=2).stderr

    assert "seal" in repo.golf("pack", file, "-o", "you.py.age", status=2).stderr
    assert repo.read("cases/reverse/cases.json") == before


def test_what_the_output_held_is_kept_and_named(repo):
    repo.puzzle()
    source = b"lambda s: s[::-1]  # my notes\r\n"
    file, thesis = (
        repo.write("solutions/reverse/you.py", source),
        repo.write("a.txt", b"\xffthesis"),
    )

    shown = repo.golf("pack", file, "-o", thesis, "--seconds", "0").stdout
    kept = repo.json("pack", file, "-o", file, "--seconds", "0")["pack"]["kept"]

    assert Path(re.search(r"kept +the old file as (.*)", shown)[1]).read_bytes() == b"\xffthesis"
    assert Path(kept).read_bytes() == source
    assert thesis.read_text() == file.read_text() == "lambda s:s[::-1]"


def test_git_ignores_a_draft_for_an_open_round_and_what_is_made_of_it(repo, tmp_path):
    repo.puzzle(rules=COMPLETE)
    subprocess.run(["git", "init", "-q"], cwd=repo.root, check=True)
    repo.golf("round", "open", "spring", "reverse", "--key-file", tmp_path / "spring.key")
    draft = repo.write("draft.py", "lambda s: s[::-1]")

    repo.golf("pack", draft, "--puzzle", "reverse", "-o", "short.py", "--seconds", "0")
    repo.golf("count", repo.write("other.py", "0"), "--puzzle", "reverse")

    status = subprocess.check_output(["git", "status", "-suall"], cwd=repo.root, text=True)
    assert (repo.root / "short.py").exists()
    assert "cases.json" in status and ".py" not in status


def test_nothing_is_written_that_code_golf_cannot_run(repo):
    text = " ".join(random.Random(0).choices(WORDS, k=150)) + "é" * 40
    source = f"print( {text!r})"
    repo.puzzle("free", [{"output": text}])
    repo.puzzle("site", [{"output": text}], 'source = "https://code.golf/site"')

    assert "zlib" in packed(repo, source, "--seconds", "0", puzzle="free")[2]
    deflated = (repo.root / "solutions/free/you.py").read_bytes()
    for each in source, deflated:
        packed(repo, each, "--seconds", "0", puzzle="site")
        assert "zlib" not in repo.read("solutions/site/you.py")

    file = repo.write(
        "solutions/site/you.py", f"import base64\nprint({text!r}[:len(dir(base64))**9])"
    )
    refusal = repo.golf("pack", file, "-o", file, "--proven", "--seconds", "0", status=2).stderr
    assert "code.golf cannot run it, since it imports base64" in refusal


def test_each_finalist_has_one_trial(repo, monkeypatch):
    repo.puzzle(reference=REVERSE_REFERENCE, rules="surprise_cases = 2")
    file = repo.write("solutions/reverse/you.py", "lambda text: ''.join(list(text))[::-1]")
    tried, decide = [], Trial.decide
    judge_fresh, finalists = PuzzleJudge.judge_fresh, []
    monkeypatch.setattr(Trial, "decide", lambda trial: tried.append(1) or decide(trial))

    def noting(self, entry, *others):
        finalists.append(entry.source)
        return judge_fresh(self, entry, *others)

    monkeypatch.setattr(PuzzleJudge, "judge_fresh", noting)
    repository = Repository(repo.root)

    with Judge(repository, Options(jobs=1, cache=False)) as judge:
        packing = pack(judge, repository.entry_at(file), seconds=1)

    assert packing.data in finalists
    assert len(tried) == len(finalists) == len(set(finalists))
