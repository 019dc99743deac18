"""`check` and `post`: the place of one's own entry, one input, and an answer to paste."""

import re
import zlib

import pytest

from harness.pages.post import hex_dump
from tests.git_support import commit
from tests.support import REVERSE_REFERENCE

YOU = "solutions/reverse/you.py"
SHORT = "lambda s:s[::-1]"


def test_check_shows_the_rank_the_next_one_and_par(repo):
    repo.puzzle(rules="[par]\npython = 15")
    commit(repo, {"solutions/reverse/zed.py": SHORT, YOU: "print(input()[::-1])"})
    repo.write("solutions/reverse/broken.py", "1/0")
    repo.write("solutions/reverse/utf16.py", "s".encode("utf-16"))
    repo.write(YOU, "lambda t:t[::-1]")
    draft = repo.write("../draft one.py", "lambda s: s[::-1]")

    [entry] = repo.json("check", YOU)["entries"]
    shown = repo.golf("check", YOU, draft, "--puzzle", "reverse").stdout

    assert (entry["rank"], entry["history"]) == (2, [20])
    assert "2; 1 byte to overtake zed.py (16)" in shown
    assert "shares place 1 and its points; tied, zed was first" in shown
    assert "15; 1 byte to go" in shown
    assert "3; 2 bytes to overtake" in shown
    assert re.search(r"free +1 byte", shown)


def test_check_says_where_the_board_differs_from_the_rank(repo):
    repo.puzzle()
    names = "zed.py", "zed.more.py", "you.py"
    files = [repo.write(f"solutions/reverse/{n}", SHORT + "#" * i) for i, n in enumerate(names)]

    assert re.findall(r"(?m)^  board +([^,\n]*)", repo.golf("check", *files).stdout) == [
        "your zed.py holds place 1",
        "place 2",
    ]


def test_a_slow_rival_is_not_waited_for(repo):
    repo.puzzle(rules="[limits]\nseconds = 60")
    repo.write("solutions/reverse/slow.py", "import time;time.sleep(99)")
    repo.write(YOU, SHORT + "#" * 20)

    assert "1 at best; 1 rival not judged yet" in repo.golf("check", YOU).stdout


@pytest.mark.parametrize(
    ("source", "told"),
    [
        ("print(", "SyntaxError"),
        ("lambda s:1/0", "ZeroDivisionError"),
        ("lambda s:[s]", r"expected ·\s+returned \['a'\]"),
        ("import os;input();os.kill(os.getpid(),11)", "it crashed: a segmentation fault"),
        ("import os;lambda s:os.abort()", "called again: Abort"),
        ("a=[];lambda s:a.append(0)or' '*len(a)", "keep state between calls"),
    ],
)
def test_a_failure_names_its_cause_and_blames_no_blank(repo, source, told):
    repo.puzzle(cases=[("a", " ")])
    shown = repo.golf("check", repo.write(YOU, source), status=1).stdout
    assert re.search(told, shown)
    assert "whitespace" not in shown
    assert ("keep state" in shown) == ("keep state" in told)


def test_input_shows_the_entry_beside_the_reference(repo):
    repo.puzzle(reference=REVERSE_REFERENCE, rules="surprise_cases = 2")
    repo.write(YOU, "print(input()[::-1][:4])")
    repo.write("solutions/reverse/good.py", SHORT)

    shown = repo.golf("check", YOU, "--input", "golfer", status=1).stdout
    [entry] = repo.json("check", "solutions/reverse/good.py", "--input", "a\nb\n")["entries"]

    assert re.search(r"reference +entry", shown)
    assert re.search(r"reflog↵ +refl↵", shown)
    assert (entry["sample"]["actual"], entry["sample"]["matches"]) == ("b\na", True)


def test_input_takes_arguments_and_needs_no_reference(repo):
    repo.puzzle("add", [{"args": [1, 2], "returns": 3}])
    file = repo.write("solutions/add/you.py", "lambda a,b:a|b")

    unknown = repo.golf("check", file, "--input", "[8, 32]")
    [known] = repo.json("check", file, "--input", "[1, 2]")["entries"]

    assert re.search(r"result +40", unknown.stdout)
    assert "no reference.py" in unknown.stderr
    assert (known["sample"]["expected"], known["sample"]["matches"]) == ("3", True)
    assert repo.golf("check", file, "--input", "[8]", status=1).stdout.startswith("fails")
    assert "JSON list" in repo.golf("check", file, "--input", "8 32", status=2).stderr


def test_post_strikes_earlier_scores_and_notes_what_the_entry_uses(repo):
    repo.puzzle("bar", [("a", "a―|")], rules="[allow]\nsubstitute = {'|' = '!'}")
    for source in "lambda text:text+'―!'", "broken", "lambda s: s+'―!'", "lambda s:s+'―!'":
        commit(repo, {"solutions/bar/you.py": source})

    answer = repo.golf("post", "solutions/bar/you.py").stdout

    assert re.match(r"# Python 3\.\d+\.\d+, <s>21</s> <s>16</s> 15 bytes\n", answer)
    assert "```python\nlambda s:s+'―!'\n```" in answer
    assert "`!` in place of `|`" in answer
    assert "17 bytes in UTF-8; the score counts 1 × `―` as one byte each" in answer
    assert "xxd" not in answer


@pytest.mark.parametrize(
    ("case", "rules", "source", "told"),
    [
        ({"argv": ["a"], "output": "a"}, "", "import sys;print(sys.argv[1])", "command-line arg"),
        (
            {"output": "é"},
            "count.unit = 'chars'",
            "print('é')",
            "10 characters.*no input.*11 bytes",
        ),
        (
            {"input": "ab\ncd", "output": "cd\nab"},
            "allow = {takes = ['lines'], gives = ['lines', 'number']}",
            "lambda a:a[::-1]",
            "takes the input as a list of lines. It gives its answer as a sequence of lines",
        ),
    ],
    ids=["arguments", "no input, in characters", "shapes"],
)
def test_post_says_how_the_entry_is_fed_and_counted(repo, case, rules, source, told):
    repo.puzzle(cases=[case], rules=rules)
    repo.write(YOU, source)
    assert re.search(told, repo.golf("post", YOU).stdout, re.DOTALL)


def test_post_dumps_what_is_not_printable_and_refuses_a_failure(repo):
    repo.puzzle()
    stored = zlib.compress(SHORT.encode(), wbits=-9).replace(b"\0", rb"\0")
    packed = b"#coding:l1\nimport zlib;exec(zlib.decompress(bytes('%s','l1'),-9))" % stored
    repo.write(YOU, packed)
    repo.write("solutions/reverse/bad.py", "lambda s:s")

    answer = repo.golf("post", YOU).stdout

    dump = re.findall(r"^[0-9a-f]{8}: (.{39})", answer, re.MULTILINE)
    assert bytes.fromhex("".join(dump)) == packed
    assert f"```python\n{SHORT}\n```" in answer
    assert answer.replace("\n", "").isprintable()
    assert repo.golf("post", "solutions/reverse/bad.py", status=1).stdout == ""


def test_a_hex_dump_is_laid_out_as_xxd_does():
    assert hex_dump(b"print('\xe9')#123456\n") == (
        "00000000: 7072 696e 7428 27e9 2729 2331 3233 3435  print('.')#12345\n"
        "00000010: 360a                                     6."
    )
