import pytest

from tests.support import REVERSE_CASES, REVERSE_REFERENCE

RIGHT = "lambda s:s[::-1]"
FAILS_ON_Z = "print(input().replace('z','')[::-1])"
NO_SURPRISES = "surprise_cases = 0\n"


def hunt(repo, source, *flags, status=1):
    file = repo.write("solutions/reverse/you.py", source)
    document = repo.json("hunt", file, "--seconds", "60", *flags, status=status)
    [entry] = document["entries"]
    return entry, document["hunt"]


@pytest.fixture
def weak(repo):
    repo.puzzle(rules=NO_SURPRISES, reference=REVERSE_REFERENCE)
    return repo


def test_a_right_entry_survives_and_nothing_is_saved(weak):
    entry, facts = hunt(weak, RIGHT, "--seconds", "0.3", "--save", status=0)
    assert (entry["verdict"], entry["rank"], entry["failure"]) == ("pass", 1, None)
    assert facts["inputs"] > 0 and facts["rate"] > 0
    assert (facts["luck"], facts["saved"]) == (None, None)


def test_a_failure_is_shrunk_saved_once_and_breaks_entries(weak):
    weak.write("solutions/reverse/right.py", RIGHT)
    weak.write("solutions/reverse/twin.py", FAILS_ON_Z)
    weak.write("solutions/reverse/fallen.py", "print()")
    entry, facts = hunt(weak, FAILS_ON_Z, "--save")
    assert (entry["verdict"], entry["rank"], entry["failure"]["input"]) == ("wrong", None, "z")
    assert facts["saved"] == "cases/reverse/hunted.toml"
    assert facts["breaks"] == ["solutions/reverse/twin.py", "solutions/reverse/you.py"]
    saved = weak.read(facts["saved"])
    shown = weak.golf(
        "hunt", "solutions/reverse/you.py", "--save", "--seconds", "60", status=1
    ).stdout
    assert "already fails the shared case 'hunted #1'" in shown
    assert "Nothing saved" in shown
    assert weak.read(facts["saved"]) == saved


def test_a_failed_surprise_case_is_shrunk(repo):
    repo.puzzle(reference=REVERSE_REFERENCE)
    entry, _ = hunt(repo, "lambda s:s[:4][::-1]")
    assert entry["failure"]["input"] == "aaaaa"


def test_a_shared_failure_that_no_generated_input_shows_is_reported(weak):
    entry, facts = hunt(weak, "lambda s:s[::-1]*s.isascii()", "--seconds", "0.2", "--save")
    assert (entry["failure"]["input"], facts["saved"]) == (REVERSE_CASES[-1][0], None)


def test_a_call_puzzle_is_hunted_and_saved_as_json(repo):
    reference = (
        "def solve(numbers):\n return max(numbers, default=None)\n"
        "def generate(rng):\n return [[rng.randint(1, 9) for _ in range(rng.randint(0, 5))]]"
    )
    repo.puzzle(cases=[{"args": [[1, 2]], "returns": 2}], rules=NO_SURPRISES, reference=reference)
    entry, facts = hunt(repo, "lambda n:max(n)", "--save", "--engine", "plain")
    assert (entry["verdict"], entry["failure"]["input"]) == ("error", "[[]]")
    assert '"returns": null' in repo.read(facts["saved"])


def test_an_entry_is_held_to_any_one_reading_that_fits_all(repo):
    """The shared cases fit both readings, and only generated inputs tell which is meant."""
    rules = NO_SURPRISES + '[allow]\ninput_newline = true\nsubstitute = {z = "-"}'
    repo.puzzle(rules=rules, reference=REVERSE_REFERENCE)
    source = "lambda s:s[-2::-1].replace('z','-')"
    entry, facts = hunt(repo, source, "--seconds", "0.5", status=0)
    assert (entry["verdict"], facts["luck"]) == ("pass", None)


def test_an_endless_loop_is_found(repo):
    repo.puzzle(rules=NO_SURPRISES + "[limits]\nseconds = 0.1", reference=REVERSE_REFERENCE)
    entry, _ = hunt(repo, "lambda s:'z'in s and all(range(1,10**9))or s[::-1]")
    assert (entry["verdict"], entry["failure"]["input"]) == ("timeout", "z")


@pytest.mark.parametrize(
    ("cause", "source"),
    [
        ("hash-seed", "lambda s:s[::hash('k')%2*2-1]"),
        ("random", "from random import*\nlambda s:s[::-1]*(random()<.85)"),
        ("order", "def f(s,seen=[]):seen+=s,;return s[::-1]*(seen[-2:]!=['golf','ab'])"),
    ],
)
def test_luck_is_measured_and_never_saved(weak, cause, source):
    _, facts = hunt(weak, source, "--save")
    luck = facts["luck"]
    assert (luck["cause"], facts["saved"]) == (cause, None)
    assert 0 < luck["passes"] < luck["runs"]


def test_luck_that_the_judges_own_hash_seeds_hide_is_exposed(weak):
    file = weak.write(
        "mine.py", "import os\nprint(input()[::-1]*(os.getenv('PYTHONHASHSEED')in'1234'))"
    )
    shown = weak.golf("hunt", file, "--puzzle", "reverse", "--seconds", "1", status=1).stdout
    assert shown.startswith("lucky")
    assert "depends on the hash seed" in shown
    assert "--save" not in shown


def test_a_generator_that_crashes_is_the_puzzles_fault(repo):
    reference = REVERSE_REFERENCE.replace("randint(1, 9)", "randint(9, 1)")
    repo.puzzle(rules=NO_SURPRISES, reference=reference)
    done = repo.golf("hunt", repo.write("solutions/reverse/you.py", RIGHT), status=2)
    assert "cases/reverse/reference.py: crashes at line 6 on the seed" in done.stderr


def test_an_entry_that_cannot_run_is_told_so(weak):
    entry, facts = hunt(weak, RIGHT.encode("utf-16"))
    assert (entry["verdict"], facts["inputs"]) == ("invalid", 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["you.py", "--puzzle", "reverse"], "has no reference.py"),
        (["you.py", "--puzzle", "revrse"], "did you mean 'reverse'"),
        (["me.py"], "me.py: no such file"),
        (["you.py", "--seconds", "nan"], "above 0"),
    ],
)
def test_wrong_usage_is_explained(repo, arguments, message):
    repo.puzzle()
    repo.write("you.py", RIGHT)
    assert message in repo.golf("hunt", *arguments, status=2).stderr
