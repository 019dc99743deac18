"""A fault of the puzzle's own scripts is never the entry's."""

import pytest

from tests.support import REVERSE_REFERENCE

CHECKER = """\
import os
def check(given, expected, output, source):
    if output == expected:
        return None
    if os.path.exists({mended!r}) or output == "wrong":
        return "no"
    if output == "hangs":
        while True:
            pass
    if output == "exits":
        os._exit(0)
    if output == "unwritten":
        raise NotImplementedError("only the known answer is known")
    return 1 / 0
"""


def test_an_answer_on_which_the_checker_fails_is_unjudged_and_not_cached(repo):
    mended = repo.root / "mended"
    repo.puzzle(cases=[("a", "a")])
    repo.write("cases/reverse/checker.py", CHECKER.format(mended=str(mended)))
    faults = ["crashes", "hangs", "exits", "unwritten"]
    sources = {word: f"print({word!r})" for word in [*faults, "wrong", "a"]} | {"dies": "1/0"}

    judged = repo.judge(sources, status=None)

    assert {name: each["verdict"] for name, each in judged.items()} == {
        **dict.fromkeys(faults, "unjudged"),
        "a": "pass",
        "wrong": "wrong",
        "dies": "error",
    }
    assert "checker.py went past its cpu limit" in judged["hangs"]["failure"]["message"]
    assert judged["unwritten"]["failure"]["message"].endswith(": only the known answer is known")
    mended.touch()
    assert set(repo.verdicts(sources).items()) >= {(name, "wrong") for name in faults}


def test_a_hunt_saves_no_case_on_which_the_checker_fails(repo):
    repo.puzzle(reference=REVERSE_REFERENCE, rules="surprise_cases = 0")
    repo.write("cases/reverse/checker.py", CHECKER.format(mended=""))
    file = repo.write("solutions/reverse/you.py", "lambda s:s[3::-1]")
    hunted = repo.json("hunt", file, "--save", "--seconds", "60", status=1)
    assert (hunted["entries"][0]["verdict"], hunted["hunt"]["saved"]) == ("unjudged", None)
    assert not list(repo.root.glob("cases/reverse/hunted*"))


@pytest.mark.parametrize(
    ("generator", "said"),
    [
        ("def generate(rng):\n return rng.generate()", "crashes at line 4"),
        ("", "defines no generate(rng)"),
    ],
)
def test_a_crash_of_the_generator_is_not_taken_for_its_absence(repo, generator, said):
    repo.puzzle(reference=f"def solve(text):\n return text[::-1]\n{generator}")
    assert said in repo.golf("score", status=2).stderr


def test_a_broken_case_file_is_found_without_a_reference_or_an_entry(repo):
    repo.puzzle()
    repo.write("cases/reverse/more.json", "[")
    assert "more.json" in repo.golf("score", status=2).stderr
