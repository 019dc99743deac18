"""Endless output, truthy results, and answers that are left to the reference."""

import json

import pytest

from harness.errors import FileError
from harness.repository import Repository
from tests.support import REVERSE_REFERENCE

ENDLESS = "[limits]\nseconds = 1\noutput_kib = 64\n[allow]\nendless = true\n"


def named_verdicts(sources):
    return {name: name.partition("-")[0] for name in sources}


def test_an_endless_entry_is_stopped_once_it_has_printed_enough(repo):
    repo.puzzle(cases=[{"output": "1\n2\n4\n8"}], rules=ENDLESS + 'gives = ["lines"]')
    sources = {
        "pass-quick": "n=1\nwhile 1:print(n);n*=2",
        "pass-then-silent": "for n in 1,2,4,8:print(n)\nwhile 1:0",
        "pass-exact": "print(end='1\\n2\\n4\\n8')",
        "pass-longer": "for n in range(9):print(1<<n)",
        "pass-printing-function": "def f(n=1):\n while 1:print(n);n*=2",
        "pass-generator": "def f(n=1):\n while 1:yield n;n*=2",
        "pass-string": "lambda:'1\\n2\\n4\\n8\\nand so on'",
        "wrong-term": "n=1\nwhile 1:print(n);n*=3",
        "wrong-line-goes-on": "print(1,2,4,80,1,sep='\\n')",
        "wrong-short": "print(1)",
    }
    assert repo.verdicts(sources) == named_verdicts(sources)


def test_enough_follows_the_way_of_comparing(repo):
    repo.puzzle(
        cases=[("3", "3 4 5"), ("9", "9 10")], rules=ENDLESS + '[compare]\nwhitespace="tokens"'
    )
    sources = {
        "pass-in-lines": "n=int(input())\nwhile 1:print(n);n+=1",
        "pass-in-one-line": "n=int(input())\nwhile 1:print(n,end=' ');n+=1",
        "wrong-joined": "n=int(input())\nwhile 1:print(n,n,sep='');n+=1",
    }
    assert repo.verdicts(sources) == named_verdicts(sources)


def test_an_endless_iterator_stands_for_the_start_of_a_list(repo):
    cases = [{"args": [3], "returns": [3, 4, 5]}, {"args": [0], "returns": [0]}]
    repo.puzzle(cases=cases, rules=ENDLESS + 'gives = ["iterator"]')
    sources = {
        "pass-count": "from itertools import count as f",
        "pass-list": "lambda n:[*range(n,99)]",
        "wrong-step": "from itertools import*\nlambda n:count(n,2)",
    }
    assert repo.verdicts(sources) == named_verdicts(sources)


def test_without_the_allowance_an_endless_entry_fails(repo):
    repo.puzzle(cases=[{"output": "1\n1"}])
    assert repo.verdicts({"a": "while 1:print(1)"}) == {"a": "output-limit"}


def test_truthy_frees_only_the_cases_that_return_true_or_false(repo):
    returns = {"": False, "aba": True, "ab": False, "x": 7}
    cases = [{"args": [given], "returns": wanted} for given, wanted in returns.items()]
    sources = {
        "pass-and": "lambda v:7*(v=='x')or v and v[0]==v[-1]",
        "pass-object": "import re\nlambda v:7*(v=='x')or re.match('aba',v)",
        "pass-huge": "lambda v:7*(v=='x')or v=='aba'and v*10**6",
        "wrong-number": "lambda v:v and v[0]==v[-1]",
        "wrong-truth": "lambda v:7*(v=='x')or v",
    }
    repo.puzzle(cases=cases, rules='[allow]\ngives = ["truthy"]')
    assert repo.verdicts(sources) == named_verdicts(sources)

    repo.puzzle(cases=cases, rules="")
    [entry] = repo.json("check", "solutions/reverse/pass-and.py", status=1)["entries"]
    assert entry["advice"]["setting"] == 'allow.gives = ["truthy"]'


def test_a_case_without_its_answer_takes_it_from_solve(repo):
    cases = [{"input": "ab", "output": "ba"}, {"input": "golf"}]
    repo.puzzle(cases=cases, reference=REVERSE_REFERENCE, rules="surprise_cases = 0")
    repo.write("cases/reverse/long.in", "a longer one\n")
    repo.write("cases/reverse/README.md", "Reverse it.")
    judged = repo.judge({"a": "lambda s:s[::-1]", "b": "print('ba')", "c": "lambda s:s[3::-1]"})

    assert judged["a"]["verdict"] == "pass"
    assert [judged[name]["failure"]["expected"] for name in "bc"] == ["flog", "eno regnol a"]
    assert "gives 2 more" in repo.golf("verify", "--quick").stdout

    repo.write("cases/reverse/reference.py", "def solve(text):\n return {'ab': 'ba'}[text]")
    assert "reference.py: crashes at line 2 on case" in repo.golf("score", status=2).stderr
    (repo.root / "cases/reverse/reference.py").unlink()
    with pytest.raises(FileError, match="has no answer"):
        assert Repository(repo.root).suite("reverse").cases


def test_case_files_in_subfolders_are_read(repo):
    repo.puzzle()
    repo.write("cases/reverse/more/A.JSON", json.dumps([{"input": "abcde", "output": "edcba"}]))
    repo.write("cases/reverse/more/deep/b.toml", '[[case]]\ninput = "x y"\noutput = "y x"')
    repo.write("cases/reverse/tools/package.json", '{"name": "no cases"}')
    judged = repo.judge({"a": "lambda s:s[3::-1]", "b": "lambda s:s[::-1].replace(' ','')"})
    assert [judged[name]["failure"]["case"] for name in "ab"] == [
        "more/A.JSON #1",
        "more/deep/b.toml #1",
    ]
    for broken in '[{"input": "a", "outptu": "a"}]', "[{":
        repo.write("cases/reverse/more/c.json", broken)
        with pytest.raises(FileError, match=r"more/c\.json"):
            assert Repository(repo.root).suite("reverse").cases


def test_an_empty_input_file_is_no_line_at_all(repo):
    for name, given in {"none": "", "mark": "\ufeff", "blank": "\n"}.items():
        repo.write(f"cases/reverse/{name}.in", given)
        repo.write(f"cases/reverse/{name}.out", str(given.count("\n")))
    assert repo.verdicts({"a": "print(len(open(0).read()))"}) == {"a": "pass"}


@pytest.mark.parametrize("generator", ["", "def generate(rng):\n return 'other'"])
def test_no_other_input_matters_in_a_complete_puzzle(repo, generator):
    reference = f"def solve(text):\n return text[::-1]\n{generator}"
    repo.puzzle(cases=[{"input": "ab"}], rules="complete = true", reference=reference)
    repo.write("cases/reverse/README.md", "Reverse it.")
    assert repo.verdicts({"table": "lambda s:'ba'"}) == {"table": "pass"}
    repo.golf("verify", "--quick")
    repo.golf("hunt", "solutions/reverse/table.py", "--seconds", "0.1")
