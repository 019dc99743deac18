"""What a puzzle's rules allow, and what they take away."""

import re
import resource
import sys

import pytest

from tests.support import PROJECT, REVERSE_REFERENCE

BARS = [(str(size), "―" * size + "|") for size in range(9)]
ALLOW_BARS = '[allow]\nsubstitute = { "―" = "-" }'


def test_a_substitute_must_be_used_throughout(repo):
    repo.puzzle(cases=BARS, rules=ALLOW_BARS)
    judged = repo.judge(
        {
            "bars": 'print("―"*int(input())+"|")',
            "dashes": 'lambda n:"-"*int(n)+"|"',
            "mixed-within": 'print(("―-"*9)[:int(input())]+"|")',
            "mixed-between": 'n=int(input());print("―-"[n>6]*n+"|")',
            "dashes-with-a-slip": 'n=int(input());print("-"*min(n,7)+"|")',
        }
    )
    assert [name for name, entry in judged.items() if entry["rank"]] == ["dashes", "bars"]
    slip = judged["dashes-with-a-slip"]["failure"]
    assert (slip["input"], slip["expected"]) == ("8", "--------|")


def test_the_input_s_final_newline_varies_only_where_allowed(repo):
    sources = {
        "program-without": "print(open(0).read()[::-1])",
        "function-with": "lambda s:s[-2::-1]",
        "usual": "lambda s:s[::-1]",
    }
    repo.puzzle()
    assert repo.verdicts(sources) == {**dict.fromkeys(sources, "wrong"), "usual": "pass"}
    repo.puzzle(rules="[allow]\ninput_newline = true")
    assert repo.verdicts(sources) == dict.fromkeys(sources, "pass")


def test_a_forbidden_form_is_invalid(repo):
    sources = {
        "program": "print(input()[::-1])",
        "bare": "lambda s:s[::-1]",
        "p": "p=lambda s:s[::-1];q=lambda:0",
    }
    repo.puzzle(rules='forms = ["program"]')
    assert repo.verdicts(sources) == {"program": "pass", "bare": "invalid", "p": "invalid"}
    repo.puzzle(rules='forms = ["function"]\nfunction = "p"')
    assert repo.verdicts(sources) == {"program": "invalid", "bare": "invalid", "p": "pass"}
    repo.puzzle(rules='function = "p"')
    judged = repo.judge(sources)
    assert [name for name, entry in judged.items() if entry["rank"]] == ["program", "p"]
    assert "a function named p" in judged["bare"]["failure"]["message"]


def test_a_puzzle_s_value_replaces_a_default_whole(repo):
    repo.write("golf.toml", '[count]\ndiscount = { "―" = 1, "ツ" = 1 }\nraw = true')
    repo.puzzle(rules='[count]\ndiscount = { "👍" = 1 }')
    source = "lambda s:s[::-1]#―ツ👍\n"
    assert repo.judge({"a": source})["a"]["score"] == len(source.encode()) - 3


def test_surprise_cases_depend_on_the_source_alone(repo):
    repo.puzzle(reference=REVERSE_REFERENCE)
    cheat = "lambda s:s[::-(len(s)<5)|1]"
    sources = {"a": cheat, "copy": cheat + "\r\n", "renamed": cheat.replace("s", "t")}
    first, second = (repo.judge(sources, "--no-cache", "--jobs", jobs) for jobs in (1, 3))
    assert first == second
    assert first["a"]["failure"] == first["copy"]["failure"] != first["renamed"]["failure"]
    assert first["a"]["failure"]["case"].startswith("surprise #")


def test_the_time_limit_is_per_case_for_a_function_too(repo):
    repo.puzzle(cases=[("ab", "ba"), ("c", "c"), ("de", "ed")], rules="[limits]\nseconds = 0.2")
    source = (
        "import time\ndef f(s,t=time.process_time):\n e=t()+.08\n while t()<e:0\n return s[::-1]"
    )
    assert repo.verdicts({"steady": source}) == {"steady": "pass"}


def test_a_function_s_failure_shows_only_that_call_s_stderr(repo):
    repo.puzzle()
    source = "import sys\nlambda s:print('saw',s,file=sys.stderr)or s[::-1][:3]"
    assert repo.judge({"a": source})["a"]["failure"]["stderr"] == "saw golf\n"


def test_a_call_that_exits_is_said_to_return_nothing(repo):
    repo.puzzle(cases=[{"args": [], "returns": None}])
    failure = repo.judge({"a": "lambda:exit()"})["a"]["failure"]
    assert failure["message"] == "it exited before it returned a result"


def test_the_rules_examples_call_the_function_that_they_say(repo):
    page = (PROJECT / "docs/rules.md").read_text(encoding="utf-8")
    examples = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    repo.puzzle()
    assert repo.verdicts(dict(zip("abc", examples, strict=True))) == dict.fromkeys("abc", "pass")


@pytest.mark.skipif(sys.platform != "linux", reason="macOS has a hard limit of its own")
def test_an_entry_that_the_shell_holds_back_hides_no_other(repo):
    repo.puzzle()
    sources = {"stack": "exit(1)#RLIMIT_STACK", "honest": "print(input()[::-1])"}

    def limit_the_stack():
        resource.setrlimit(resource.RLIMIT_STACK, (16 << 20, 16 << 20))

    assert repo.verdicts(sources, before=limit_the_stack) == {"honest": "pass", "stack": "skipped"}
    notice = repo.golf("score", before=limit_the_stack).stderr
    assert re.search(r"stack\.py: .*ulimit -s 16384", notice)
