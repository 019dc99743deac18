"""`check` and `post`: the place of one's own entry, one input, and an answer to paste."""

import json
import re
import subprocess
import zlib

import pytest

from tests.git_support import commit
from tests.support import REVERSE_REFERENCE

YOU = "solutions/reverse/you.py"
SHORT = "lambda s:s[::-1]"


def facts(shown, label):
    return re.findall(rf"(?m)^  {label} +(.*)", shown)


def test_check_gives_the_place_among_golfers_and_spoils_no_trick(repo):
    repo.puzzle(rules="[par]\npython = 19")
    rivals = {"house.trick": SHORT, "house.other": "lambda s:s[-1::-1]", "broken": "1/0"}
    commit(repo, {f"solutions/reverse/{name}.py": source for name, source in rivals.items()})
    repo.write("solutions/reverse/utf16.py", "s".encode("utf-16"))
    repo.write(YOU, "print(input()[::-1])")
    draft = repo.write("../draft one.py", "lambda s: ''.join(reversed(s))")
    files = YOU, draft, "solutions/reverse/house.other.py", "--puzzle", "reverse"

    shown = repo.golf("check", *files).stdout
    as_you = repo.golf("check", draft, "--puzzle", "reverse", "--golfer", "YOU").stdout
    passing, failing = repo.json("check", YOU, "solutions/reverse/broken.py", status=1)["entries"]

    assert facts(shown, "board") == [
        "place 2, 4 behind house (16)",
        "place 3, 14 behind house (16)",
        "place 1, 2 ahead of you (20)",
    ]
    assert facts(shown, "par")[0] == "1 byte over par (19)"
    assert facts(shown, "free")[0].startswith("1 byte")
    assert "trick" not in shown
    assert facts(as_you, "board") == ["place 2, 14 behind house (16)"]
    assert facts(as_you, "yours") == ["your 20 is shorter, and counts instead"]
    assert (passing["rank"], passing["advice"]["record"], failing["advice"]["record"]) == (
        3,
        16,
        16,
    )
    assert 0 <= passing["advice"]["slowest_seconds"] < 5


def test_check_warns_of_a_copy_and_takes_none_for_a_rival(repo):
    repo.puzzle()
    commit(repo, {"solutions/reverse/zed.trick.py": "lambda s : s[::-1]"})
    commit(repo, {"solutions/reverse/ann.py": "print(input()[::-1])"})
    commit(repo, {"solutions/reverse/ann.py": SHORT})
    repo.write(YOU, "lambda t:t[::-1]")
    own = repo.write("../own.py", "lambda s:''.join(reversed(s))")

    shown = repo.golf("check", YOU, own, "--puzzle", "reverse").stdout
    repo.write("golf.toml", 'copies = "count"')

    assert re.fullmatch("it is zed's earlier entry .* earns nothing; .*", *facts(shown, "copy"))
    assert facts(shown, "board") == ["the record is 18, by zed", "place 3, 11 behind zed (18)"]
    assert "trick" not in shown
    assert facts(repo.golf("check", YOU).stdout, "board") == ["place 1, level with ann (16)"]


def test_a_pass_shows_its_time_its_standard_error_and_a_language_without_points(repo):
    repo.puzzle(cases=[("ab", "ba")], rules="[limits]\nseconds = 1")
    repo.write("golf.toml", 'standings = ["javascript"]')
    busy = "import sys,time\nwhile time.process_time()<.6:0\n"
    repo.write(YOU, f"{busy}s=input();print(s[::-1]);print('saw',s,'\\x1b',file=sys.stderr)")
    quick = repo.write("solutions/reverse/quick.py", SHORT)

    shown = repo.golf("check", YOU, quick).stdout

    assert ["near the limit of 1 s" in each for each in facts(shown, "time")] == [True, False]
    assert "saw ab ␛" in shown
    assert len(facts(shown, "stderr")) == 1
    assert "Python is ranked apart, and earns no points" in shown


def test_a_cached_pass_loads_no_shortener_and_its_free_bytes_follow_the_source(repo):
    repo.puzzle()
    repo.write(YOU, "lambda s: s[::-1]")
    repo.golf("check", YOU)
    again = repo.golf("check", YOU, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert facts(again.stdout, "free")[0].startswith("1 byte")
    assert "harness.board.board" in again.stderr
    assert not re.search(r"harness\.shorten|rich\.table", again.stderr)
    repo.write(YOU, SHORT)
    assert facts(repo.golf("check", YOU).stdout, "free") == []


def test_a_source_on_standard_input(repo):
    repo.puzzle()
    commit(repo, {"solutions/reverse/zed.py": SHORT})

    def check(source, *flags):
        command = [*repo.command, "check", "-", *flags]
        return subprocess.run(
            command, input=source, cwd=repo.root, env=repo.env, capture_output=True
        )

    passed = check(b"print(input()[::-1])\r\n", "--puzzle", "reverse")
    [entry] = json.loads(check(b"lambda s:s", "--puzzle", "reverse", "--json").stdout)["entries"]

    assert facts(passed.stdout.decode(), "board") == ["place 2, 4 behind zed (16)"]
    assert (entry["path"], entry["verdict"], entry["score"]) == ("-", "wrong", 10)
    assert b"larger than the limit" in check(b"\n" * 300_000, "--puzzle", "reverse").stdout
    assert b"--puzzle NAME" in check(b"").stderr


def test_a_huge_case_name_is_cut_in_a_failure_and_in_an_error(repo):
    case = {"name": "x" * 500_000, "input": "ab", "output": "ba"}
    repo.puzzle(cases=[case])
    repo.write(YOU, "lambda s:s")
    failure = repo.golf("check", YOU, status=1)
    repo.puzzle(cases=[case | {"output": "no"}], reference=REVERSE_REFERENCE)
    error = repo.golf("check", YOU, status=2)
    assert len(failure.stdout + error.stderr) < 6000


def test_no_command_prints_what_a_workflow_obeys(repo):
    orders = "##[error]a\n::error::b\n \t::stop-commands::c"
    repo.puzzle(cases=[{"name": "::warning::d", "input": orders, "output": orders[::-1]}])
    repo.write(YOU, f"import sys;print({orders!r});sys.exit({orders!r})")
    poster = repo.write("solutions/reverse/::error::e.py", f'lambda s:s[::-1]or"""\n{orders}"""')

    runs = [("score",), ("check", YOU), ("check", YOU, "--json"), ("post", poster), ("list",)]
    printed = [repo.golf(*run, status=None) for run in runs]

    for done in printed:
        assert not re.search(r"##\[|^\s*::", done.stdout + done.stderr, re.MULTILINE)
    assert json.loads(printed[2].stdout)["entries"][0]["failure"]["input"] == orders
    dump = re.findall(r"^[0-9a-f]{8}: (.{39})", printed[3].stdout, re.MULTILINE)
    assert bytes.fromhex("".join(dump)) == poster.read_bytes()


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
