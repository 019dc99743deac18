"""Which failure is reported, and what a struggling machine does to a verdict."""

import pytest
from msgspec.structs import replace

from harness import Judge, Options, Repository
from harness.judge.batches import divide
from harness.judge.result import Judgement
from harness.judge.secrecy import concealed
from harness.puzzle.kinds import Case


def test_an_entry_is_shown_the_earliest_case_that_it_fails(repo):
    sizes = [0, 1, 9, *range(2, 9), *range(10, 30)]
    repo.puzzle(cases=[("a" * size + "b", "b" + "a" * size) for size in sizes])
    functions = {f"f{n}": f"lambda s:s[::-1][:3]#{n}" for n in range(4)}
    judged = repo.judge(functions | {f"p{n}": f"print(input()[::-1][:3])#{n}" for n in range(4)})
    assert {entry["failure"]["input"] for entry in judged.values()} == {"a" * 9 + "b"}


def test_a_kill_while_the_form_is_found_is_not_kept(repo):
    """The entry kills itself for as long as it sees the flag, as a machine out of memory would."""
    repo.puzzle()
    flag = repo.write("flag", "")
    source = {
        "a": f"import os\nos.path.exists({str(flag)!r})and os.kill(os.getpid(),9)\nlambda s:s[::-1]"
    }
    assert repo.verdicts(source) != {"a": "pass"}
    flag.unlink()
    assert repo.verdicts(source) == {"a": "pass"}


@pytest.mark.parametrize("rules", ['function = "f"', '[compare]\nwhitespace = "tokens"'])
def test_the_order_of_cases_does_not_change_a_verdict(repo, rules):
    cases = [
        {"argv": [], "output": ""},
        {"argv": [" "], "output": " "},
        {"argv": ["a"], "output": "a"},
    ]
    sources = {
        "program": "import sys\nfor a in sys.argv[1:]:print(a)",
        "with-helper": "import sys\nf=lambda a,b:print(a)\nfor a in sys.argv[1:]:f(a,0)",
        "function": "f=lambda*a:''.join(a)",
        "silent": "0",
        "stateful": "f=lambda*a,n=[]:(n.append(a),''.join(a*(n[0]!=('a',))))[1]",
    }
    for number, order in enumerate([cases, cases[::-1], cases[1:] + cases[:1]]):
        repo.puzzle(f"p{number}", order, rules)
        for name, source in sources.items():
            repo.write(f"solutions/p{number}/{name}.py", source)
    verdicts = {name: set() for name in sources}
    for entry in repo.json("score")["entries"]:
        verdicts[entry["golfer"]].add(entry["verdict"])
    assert [len(each) for each in verdicts.values()] == [1] * len(sources)
    assert verdicts["program"] == verdicts["with-helper"] == verdicts["function"] == {"pass"}


@pytest.mark.parametrize("engine", ["fast", "plain"])
def test_an_entry_that_fails_in_two_ways_gets_the_verdict_of_the_shorter_input(repo, engine):
    cases = [("a" * size + "b", "b" + "a" * size) for size in range(6)]
    answers = {
        "wrong": "[s[::-1],s,s[::-1],s[::-1]][len(s)-1]",
        "error": "s[::-1]if s=='b'else s*(1//(len(s)-2)+2)",
    }
    for number, order in enumerate([cases, cases[::-1], cases[3:] + cases[:3]]):
        repo.puzzle(f"p{number}", order)
        for verdict, answer in answers.items():
            repo.write(f"solutions/p{number}/{verdict}.program.py", f"s=input();print({answer})")
            repo.write(f"solutions/p{number}/{verdict}.function.py", f"lambda s:{answer}")
    entries = repo.json("score", "--engine", engine)["entries"]
    assert len(entries) == 12
    for entry in entries:
        assert entry["verdict"] == entry["golfer"]
        assert entry["failure"]["crashed"] == (entry["verdict"] == "error")


def test_a_named_function_is_not_needed_where_no_case_expects_output(repo):
    repo.puzzle(cases=[{"argv": ["a"], "output": ""}], rules='function = "f"')
    assert repo.verdicts({"a": "0"}) == {"a": "pass"}


def test_a_foreign_import_is_told_the_rule(repo):
    repo.puzzle()
    sources = {
        "a": "import numpy as n;print(input())",
        "b": "from numpy.linalg import*\nlambda s:s",
    }
    judged = repo.judge(sources | {"typo": "import os.nothing"})
    for name in sources:
        assert judged[name]["failure"]["message"].endswith("only the standard library")
    assert "standard library" not in judged["typo"]["failure"]["message"]


def test_a_pass_carries_its_time_and_its_standard_error(repo):
    repo.puzzle()
    debug = "s=='golf'and print('seen',s,file=sys.stderr);sum(range(3000000*(s=='golf')))"
    repo.write("solutions/reverse/a.py", f"import sys;s=input();{debug};print(1and s[::-1])")
    repo.write("solutions/reverse/b.py", f"import sys\ndef f(s):{debug};return s[::-1]")
    repository = Repository(repo.root)
    with Judge(repository, Options(cache=False)) as judge:
        judgements = [result.judgement for result in judge.judge_all(repository.entries())]
    sealed = replace(repository.entries()[0], path="solutions/reverse/a.py.age")
    for judgement in judgements:
        assert (judgement.stderr, judgement.stderr_case) == ("seen golf\n", "cases.json #2")
        assert judgement.slowest_seconds > 0
        assert concealed(sealed, judgement) == Judgement("pass")


@pytest.mark.parametrize("form", ["program", "function"])
@pytest.mark.parametrize("size", [1, 3, 17, 400])
def test_a_case_meets_the_same_hash_seed_in_any_order(form, size):
    cases = [Case(str(number), str(number), "") for number in range(size)]

    def meetings(cases):
        batches = divide(cases, form, b"source")
        return {(case, batch.hash_seed) for batch in batches for case in batch.cases}

    assert meetings(cases) == meetings(cases[::-1]) == meetings(cases[1:] + cases[:1])
