"""Which failure is reported, and what a struggling machine does to a verdict."""


def test_a_function_is_shown_the_earliest_case_that_it_fails(repo):
    repo.puzzle(cases=[("a" * size + "b", "b" + "a" * size) for size in range(30)])
    judged = repo.judge({str(n): f"lambda s:s[::-1][:3]#{n}" for n in range(4)})
    assert {entry["failure"]["input"] for entry in judged.values()} == {"aaab"}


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
