"""Every kind of puzzle, through the commands: arguments, no input, checkers and shapes."""

import json
import re

import pytest

from harness import FileError, Judge, Options, Repository
from harness.notices import listening
from tests.support import REVERSE_REFERENCE, needs_sandbox

ARGV_CASES = [
    {"argv": ["-c", "", "a b\nc"], "output": ["2", "0", "5"]},
    {"argv": [], "output": ""},
    {"argv": ["é"] * 2000, "output": ["1"] * 2000},
]
ARGV_REFERENCE = """\
def solve(*words):
    return "\\n".join(str(len(word)) for word in words)

def generate(rng):
    return ["x" * rng.randrange(20) for _ in range(rng.randint(1, 5))]
"""
FACTOR = """\
def check(given, expected, output, source):
    if output == "crash":
        raise KeyError(output)
    for _ in range(10**9 * (output == "hang")):
        pass
    if not (output.isascii() and output.isdigit() and len(output) < 9 and int(output) > 1):
        return f"{output} is not a number above 1"
    return None if int(given) % int(output) == 0 else f"{output} does not divide {given}"
"""
FACTOR_GENERATOR = "def generate(rng):\n return str(rng.randint(2, 99))"


def test_arguments_reach_programs_and_functions(repo):
    repo.puzzle(cases=ARGV_CASES[::-1], reference=ARGV_REFERENCE, rules="surprise_cases = 4")
    judged = repo.judge(
        {
            "program": "import sys\nfor a in sys.argv[1:]:print(len(a))",
            "function": "lambda*a:'\\n'.join(str(len(x))for x in a)",
            "stdin": "print(len(input()))",
        }
    )
    assert [judged[name]["verdict"] for name in ("program", "function")] == ["pass", "pass"]
    assert judged["stdin"]["failure"]["message"].startswith("it crashed: EOFError")


def test_a_program_with_a_helper_may_print_nothing_at_first(repo):
    repo.puzzle(cases=[ARGV_CASES[1], ARGV_CASES[0]])
    source = "import sys\nf=lambda a:print(len(a))\n*map(f,sys.argv[1:]),"
    assert repo.verdicts({"you": source}) == {"you": "pass"}


def test_arguments_are_tried_hunted_and_saved(repo):
    repo.puzzle(cases=ARGV_CASES[:1], reference=ARGV_REFERENCE, rules="surprise_cases = 0")
    file = repo.write("solutions/reverse/you.py", "lambda*a:'\\n'.join(str(len(x)%9)for x in a)")

    inputs = "--input", '["-h"]', "--input", '["123456789"]'
    [entry] = repo.json("check", file, *inputs, status=1)["entries"]
    saved = repo.json("hunt", file, "--save", "--seconds", "60", status=1)["hunt"]["saved"]

    assert [(each["actual"], each["matches"]) for each in entry["samples"]] == [
        ("2", True),
        ("0", False),
    ]
    assert 'argv = [\n  "xxxxxxxxx",\n]\noutput = "9"' in repo.read(saved)
    assert "list of strings" in repo.golf("check", file, "--input", "[1]", status=2).stderr


def test_a_puzzle_without_input_needs_no_generator(repo):
    repo.puzzle(cases=[{"output": "aaaa"}], reference="def solve():\n return 'aaaa'")
    repo.write("cases/reverse/README.md", "Print it.")
    sources = {"program": "print('a'*4);0", "function": "lambda:4*'a'", "reads": "print(input())"}
    assert repo.verdicts(sources) == {"program": "pass", "function": "pass", "reads": "error"}

    [report] = repo.json("verify")["puzzles"]
    hunted = repo.golf("hunt", "solutions/reverse/program.py", "--seconds", "0.2").stdout

    assert "print('a'*4)" in [each["source"] for each in report["savings"]]
    assert "new hash seed" in hunted


def test_a_checker_decides_and_takes_the_blame_for_its_own_faults(repo):
    repo.puzzle(cases=[{"input": "6"}, {"input": "35", "output": "5"}], reference=FACTOR_GENERATOR)
    repo.write("cases/reverse/checker.py", FACTOR)
    repo.write("golf.toml", '[compare]\nany_order = " "')
    judged = repo.judge(
        {
            "itself": "print(input())",
            "least": "lambda s:str(min(k for k in range(2,100)if int(s)%k<1))",
            "two": "print(2)",
            "crash": "print('crash')",
            "binary": "open(1,'wb').write(b'\\xff')",
        }
    )
    verdicts = {name: entry["verdict"] for name, entry in judged.items()}
    assert verdicts == {
        "itself": "pass",
        "least": "pass",
        "crash": "unjudged",
        "two": "wrong",
        "binary": "wrong",
    }
    two, crash = (judged[name]["failure"] for name in ("two", "crash"))
    assert (two["message"], "2" in two["reason"]) == ("2 does not divide 35", False)
    assert "checker.py crashes at line 3: KeyError" in crash["message"]
    assert "expected" not in repo.golf("check", "solutions/reverse/two.py", status=1).stdout

    file = repo.write("solutions/reverse/you.py", "lambda s:s*(int(s)<40)or'2'")
    [entry] = repo.json("hunt", file, "--seconds", "60", status=1)["entries"]
    assert entry["failure"]["message"] == "2 does not divide 41"


def test_verify_finds_a_bad_checker(repo):
    checkers = {
        "sound": (FACTOR, "survives"),
        "fragile": ("def check(g, e, o, s):\n return 'no' * (int(o) != 2) or None", "ValueError"),
        "lax": ("def check(g, e, o, s):\n pass", "accepts every"),
        "strict": ("def check(g, e, o, s):\n return 'no'", "refuses 1 right answer"),
        "boolean": ("def check(g, e, o, s):\n return o == e", "None or a sentence, not True"),
        "unloadable": ("def check(", "SyntaxError"),
        "misnamed": ("def judge(g, e, o, s):\n pass", "defines no check("),
        "narrow": ("def check(g, e, o, s):\n return {'6': 'no' * (o != '2') or None}[g]", "input"),
        "tripped": (FACTOR, "fails on solutions/tripped/you.py"),
    }
    repo.write("cases/narrow/reference.py", FACTOR_GENERATOR)
    repo.write("solutions/tripped/you.py", "print('crash')")
    for name, (checker, _) in checkers.items():
        repo.puzzle(name, [("6", "2")])
        repo.write(f"cases/{name}/checker.py", checker)
    for report in repo.json("verify", "--quick", status=1)["puzzles"]:
        [check] = [each for each in report["checks"] if each["name"] == "checker"]
        assert checkers[report["puzzle"]][1] in check["summary"]
        assert (check["status"] == "ok") == (report["puzzle"] == "sound")


def test_a_checker_of_calls_gets_values(repo):
    repo.puzzle(cases=[{"args": [5]}])
    checker = "def check(given, expected, output, source):\n"
    repo.write(
        "cases/reverse/checker.py",
        checker + " return (given, expected) != ([sum(output)], None) and 'no' or None",
    )
    assert repo.verdicts({"a": "lambda n:(1,n-1)", "b": "lambda n:[]"}) == {
        "a": "pass",
        "b": "wrong",
    }


@pytest.mark.parametrize("env", [{}, {"GOLF_LANDLOCK_ABI": "0"}], ids=["confined", "unconfined"])
def test_a_quine_is_honest(repo, env):
    repo.puzzle(cases=[{}], rules="[allow]\nread_source = false")
    checker = "def check(given, expected, output, source):\n"
    repo.write("cases/reverse/checker.py", checker + " if output.encode() != source: return 'no'")
    honest = repo.write("solutions/reverse/honest.py", "s='s=%r;print(s%%s)';print(s%s)")
    cheat = repo.write("solutions/reverse/cheat.py", "print(open(__file__).read())")
    entries = repo.json("check", honest, cheat, status=1, env=env)["entries"]
    assert [entry["verdict"] for entry in entries] == ["pass", "wrong"]
    assert entries[1]["advice"]["setting"] == "allow.read_source = true"


def test_an_entry_passes_if_one_shape_fits_all_its_cases(repo):
    rules = (
        '[allow]\ntakes = ["lines", "grid"]\ngives = ["lines", "grid"]\n[limits]\noutput_kib = 8'
    )
    repo.puzzle(cases=[("ab\ncd", "cd\nab"), ("x\ny\nz", "z\ny\nx")], rules=rules)
    judged = repo.judge(
        {
            "lines": "lambda l:l[::-1]",
            "text": "lambda s:reversed(s.split())",
            "mixed": "lambda s:'cd\\nab'if'a'in s else[*'zyx']",
            "unsorted": "lambda l:l+[]",
            "endless": "lambda s:('x'for _ in range(10**8))",
            "crash": "lambda s:(1/0 for _ in s)",
            "holes": "lambda s:[None]",
            "number": "lambda l:len(l+[])",
        }
    )
    assert [judged[name]["verdict"] for name in ("lines", "text", "mixed", "endless")] == [
        *("pass", "pass", "wrong", "output-limit")
    ]
    assert judged["unsorted"]["failure"]["actual"] == "ab\ncd\n"
    for name, words in {
        "crash": "it crashed: ZeroDivisionError",
        "holes": "list holding None, not lines",
        "number": "int, not a string or lines or a grid",
    }.items():
        assert words in judged[name]["failure"]["message"]
    shown = repo.golf("check", "solutions/reverse/lines.py").stdout
    assert re.search("uses +takes lines; gives lines", shown)


def test_characters_are_counted_without_the_discount(repo):
    repo.puzzle(rules='[count]\nunit = "chars"')
    file = repo.write("solutions/reverse/you.py", "lambda ツ:ツ[::-1]#―👍\r\n")
    assert "19 characters" in repo.golf("check", file).stdout


def test_check_names_the_setting_that_would_let_an_entry_pass(repo):
    repo.puzzle(cases=[("1 2", "2\n1"), ("3", "3"), ("4 5", "5\n4")])
    settings = {
        "print(*input().split()[::-1],sep=' \\n')": 'compare.whitespace = "trailing"',
        "print(*input().split(),sep='\\n')": 'compare.any_order = "\\n"',
        "for x in input().split()[::-1]:print(x+'.0')": "compare.tolerance = 1e-09",
        "lambda s:s.split()[::-1]": 'allow.gives = ["lines"]',
        "lambda b:b.decode().split()[::-1]": 'allow.takes = ["bytes"] and allow.gives = ["lines"]',
        "print(*input().split(),sep='\\t\\n')": (
            'compare.whitespace = "trailing" and compare.any_order = "\\n"'
        ),
        "print(2,1,sep=' \\n')": None,
    }
    files = [repo.write(f"solutions/reverse/{n}.py", source) for n, source in enumerate(settings)]
    repo.puzzle("rule", [("2", "|――|")])
    files.append(repo.write("solutions/rule/plain.py", "print('|--|')"))
    *advice, dash = (entry["advice"] for entry in repo.json("check", *files, status=1)["entries"])
    assert [each["setting"] for each in advice] == list(settings.values())
    assert [each["failed"] for each in advice] == [2, 2, 3, 3, 3, 2, 3]
    assert dash["setting"] == 'allow.substitute = {"―" = "-"}'


def test_a_failure_names_its_true_cause(repo):
    repo.puzzle(cases=[("a", " ")])
    repo.puzzle("blank", [("ab", "ba")])
    repo.write("cases/blank/2.in", "cd\n")
    repo.write("cases/blank/2.out", "dc\n\n")
    files = {
        "reverse/crash.py": "print(",
        "reverse/debug.py": "lambda s:print('seen',s)or s",
        "reverse/list.py": "lambda s:[s,1]",
        "blank/right.py": "print(input()[::-1])if 1else 0;0",
    }
    repo.write("cases/blank/3.in", "ef\n\n")
    repo.write("cases/blank/3.out", "fe\n")
    files["blank/right.py"] = "for l in open(0):print(l[-2::-1])"
    paths = [repo.write(f"solutions/{name}", source) for name, source in files.items()]
    shown = repo.golf("check", *paths, status=1).stdout
    crash, debug, listed, blank = re.split(r"\n(?=wrong)", shown)
    assert "it crashed: SyntaxError" in crash and "expected" not in crash
    assert re.search("printed +seen a", debug)
    assert "['a', 1]" in listed and "(nothing)" not in listed
    assert "3.in ends with a blank line" in blank and "1 of 3 shared cases" in blank


@pytest.mark.parametrize("name", ["1.in", "1.out"])
@pytest.mark.parametrize(
    ("text", "note"),
    [
        *((f"a{end}", "ends with a blank line") for end in ("\n\n", "\r\n\r\n", "\n \t\n", "\n ")),
        ("a\rb\r", "holds a lone carriage return"),
        *((text, "") for text in ("a\r\nb\r\n", " \n", "\na")),
    ],
)
def test_what_an_editor_hides_in_a_case_file_is_noted(repo, name, text, note):
    for each, content in ({"1.in": "a", "1.out": "a"} | {name: text}).items():
        repo.write(f"cases/echo/{each}", content)
    [case] = Repository(repo.root).suite("echo").cases
    assert case.note == (note and f"{name} {note}, which is part of the case")


def test_values_are_compared_exactly(repo):
    huge = "1" + "0" * 5000
    repo.write("cases/power/a.json", f'[{{"args": [5000], "returns": {huge}}}]')
    repo.write("cases/digits/a.toml", f"[[case]]\nargs = [{huge}]\nreturns = 1")
    repo.puzzle("thumb", [{"args": [], "returns": "👍"}])
    repo.puzzle("near", [{"args": [3], "returns": [0.333, 1]}], "[compare]\ntolerance = 1e-3")
    for name, source in {
        "power/pass.py": "lambda n:10**n",
        "power/wrong.py": "lambda n:10**n+1",
        "digits/pass.py": "lambda n:n//10**5000",
        "thumb/pass.py": "lambda:'👍'",
        "thumb/wrong.py": r"lambda:'\ud83d\udc4d'",
        "near/pass.py": "lambda n:[1/n,True]",
        "near/wrong.py": "lambda n:[1/n,float('nan')]",
    }.items():
        repo.write(f"solutions/{name}", source)
    entries = repo.json("score")["entries"]
    assert [entry["verdict"] for entry in entries] == [entry["golfer"] for entry in entries]
    told = {entry["puzzle"]: entry["failure"] for entry in entries if entry["failure"]}
    assert told["power"]["message"].endswith("0001")
    assert "<U+D83D>" in told["thumb"]["message"]


@pytest.mark.parametrize(
    ("files", "blamed", "cause"),
    [
        ({"puzzle.toml": "[compare]", "checker.py": ""}, "puzzle.toml", "checker.py decides"),
        ({"puzzle.toml": '[compare]\nany_order=" "\ntolerance=1'}, "puzzle.toml", "does not go"),
        ({"puzzle.toml": "[compare]\ntolerance=nan"}, "puzzle.toml", "tolerance"),
        ({"more.json": [{"argv": ["a"], "output": ""}]}, "more.json", "differ in kind"),
        ({"more.json": [{"output": ""}]}, "more.json", "has no input"),
        ({"more.json": [{"input": "a"}]}, "more.json", "needs output"),
        ({"cases.json": [{"argv": ["a\0"], "output": ""}]}, "cases.json", "NUL"),
        ({"cases.json": [{"argv": [1], "output": ""}]}, "cases.json", "list of strings"),
        ({"cases.json": [{"argv": ["a" * 2**17], "output": ""}]}, "cases.json", "127 KiB"),
        ({"cases.json": [{"argv": [], "input": "", "output": ""}]}, "cases.json", "it needs"),
        ({"cases.json": [{"argv": [], "returns": 1}]}, "cases.json", "it needs"),
    ],
)
def test_a_broken_puzzle_is_refused_by_its_file(repo, files, blamed, cause):
    repo.puzzle()
    for name, content in files.items():
        repo.write(
            f"cases/reverse/{name}", content if isinstance(content, str) else json.dumps(content)
        )
    with pytest.raises(FileError, match=f"{blamed}: .*{cause}"):
        assert Repository(repo.root).suite("reverse").cases


def test_files_that_look_like_cases_are_read_or_named(repo):
    repo.puzzle()
    strays = ["2.in.txt", "2.out.txt", "x.toml.txt", "reference.py.txt", "in3.txt"]
    strays += ["1.txt", "sample-output.txt", "input1.dat", "tests/01", "tests/01.a", "expected"]
    for name in [*strays, "README.md", "LICENSE.txt", "figure1.png", "film.mp4"]:
        repo.write(f"cases/reverse/{name}", "x")
    repository, notices = Repository(repo.root), []
    with Judge(repository, Options(cache=False)) as judge, listening(notices.append):
        judge.check_puzzle(repository.suite("reverse"))
    named = re.findall(r"cases/reverse/(\S+) is not read", "\n".join(notices))
    assert sorted(named) == sorted(strays)


@needs_sandbox
def test_a_function_that_wears_out_is_not_called_lucky(repo):
    repo.puzzle(reference=REVERSE_REFERENCE, rules="surprise_cases = 0")
    file = repo.write("solutions/reverse/you.py", "def f(s,n=[]):n+=0,;return s[::-1]*(len(n)<20)")
    shown = repo.golf("hunt", file, "--seconds", "60", status=1).stdout
    assert shown.startswith("wrong")
    assert "keeps state between calls: call 20" in shown
