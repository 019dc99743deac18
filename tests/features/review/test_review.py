"""These tests run `golf review` on real branches."""

import json
import re

import msgspec

from harness.features.github.summary import annotations
from harness.features.review.findings import Review
from harness.features.review.page import render
from harness.features.review.sides import export
from harness.git import read_tree
from tests.git_support import commit, git
from tests.review_support import (
    BRANCHES,
    LONG,
    LONGER,
    ONE_CASE,
    SHORT,
    WRONG,
    by_path,
    entry,
    problems,
    propose,
    review,
)
from tests.support import ODD_LETTER, ODD_SHOWN, REVERSE_REFERENCE, needs, needs_sandbox

pytestmark = needs_sandbox


def test_a_record_is_reported_against_the_base_as_it_is_now(course):
    propose(course, {entry("you"): SHORT, "scoreboard.md": "x", "scoreboard/reverse.svg": "x"})
    commit(course, {"Makefile": "moved on:\n", entry("late"): "lambda s:s[::-1]*1*1"})
    for path in ("golf.toml", "cases/reverse/cases.json", entry("house")):
        course.write(path, "the work tree plays no part")
    status = git(course, "status", "--porcelain", "--branch")

    report = review(course, "--author", "YOU")

    [you] = report["entries"]
    assert (you["verdict"], you["score"], you["history"]) == ("pass", 16, [22])
    assert (you["old_rank"], you["rank"], you["is_record"]) == (3, 1, True)
    assert [rival["golfer"] for rival in you["overtakes"]] == ["house", "late"]
    assert [tuple(each.values()) for each in report["standings"]] == [
        ("you", 3, 1, 864, 1000),
        ("house", 1, 2, 1000, 842),
        ("late", 2, 3, 950, 800),
    ]
    assert report["board_files"] == ["scoreboard.md", "scoreboard/reverse.svg"]
    assert git(course, "status", "--porcelain", "--branch") == status

    page = course.golf("review", *BRANCHES).stdout
    assert page.startswith("## 🏆 New record on reverse: 16, 3 fewer\n")
    assert "| 3 → **1** | you | 864 → **1,000** |" in page
    assert "~~22~~ **16** | 3 → **1** | house (19), late (20)" in page
    [command] = [line[2:].split() for line in page.splitlines() if line.startswith("> git restore")]
    git(course, "switch", "--quiet", "--force", "pr")
    git(course, *command[1:])
    assert git(course, "diff", "--name-only", report["merge_base"]) == entry("you")


def test_a_copy_gains_nothing_and_a_rename_loses_nothing(course):
    commit(course, {entry("zed"): LONG.replace("s", "t")})
    renamed = {entry("house"): None, entry("house.z"): LONG}
    propose(course, renamed | {entry("a"): LONG + "\r\n", entry("you"): None})

    report = review(course)

    copy, moved = (by_path(report)[entry(name)] for name in ("a", "house.z"))
    assert (copy["rank"], copy["identical_to"]) == (3, entry("house"))
    assert (moved["old_path"], moved["old_rank"], moved["rank"]) == (entry("house"), 1, 1)
    assert not (moved["is_record"] or moved["identical_to"] or moved["overtakes"])
    assert report["deleted"] == [entry("you")]


def test_the_place_counts_golfers_and_the_gap_is_to_the_record(repo, offer):
    house = {entry("house.eval"): SHORT, entry("house.long"): LONG, entry("you.b"): LONG + "[:]"}
    commit(repo, house | {"cases/reverse/puzzle.toml": "par.python = 20"})
    page = render(offer({entry("you"): LONG + "*1"}))
    assert "**21 bytes**: place 2, 5 behind house (16); 1 byte over par (20)." in page
    page = render(offer({entry("you"): "lambda s:(s)[::-1]+''[::]"}))
    assert "your 22 is shorter, and counts instead" in page


def test_a_golfer_is_overtaken_only_by_passing_their_best_entry(repo, offer):
    commit(repo, {entry("house"): SHORT, entry("house.long"): LONGER, entry("ann"): LONGER + "[:]"})
    page = render(offer({entry("you"): LONG, entry("you.b"): LONG + "*1"}))
    assert page.startswith("## ✅ Place 2 on reverse: 19, 3 behind the record (and 1 other entry)")
    assert "| ann (25) |" in page
    assert "house (22)" not in page


def test_a_copy_is_told_that_it_earns_nothing_and_no_rivals_label_is_shown(repo, offer):
    commit(repo, {entry("house.eval"): SHORT, entry("you"): LONGER})
    copy = {entry("you"): SHORT.replace("s", "t")}

    found = offer(copy)

    assert not (found.entries[0].place or found.entries[0].is_record or found.standings)
    assert render(found).startswith("## ⚠️ A copy earns nothing on reverse: 16\n")
    broken = offer({"cases/reverse/a.json": '[{"input": "a", "output": "b"}]'}, "keeper")
    for report in found, broken:
        unfolded = re.sub(r"</summary>.*?</details>", "", render(report), flags=re.DOTALL)
        assert "house’s entry" in unfolded
        assert "eval" not in unfolded + "".join(annotations(report))
    commit(repo, {"golf.toml": 'copies = "count"'})
    assert render(offer(copy)).startswith("## ✅ Ties the record")


@needs("node")
def test_a_renamed_entry_is_told_of_once_and_a_javascript_error_is_shown(course):
    crashes = {"solutions/reverse/you.js": "console.log(nothing)"}
    propose(course, {entry("house"): None, entry("home"): LONG} | crashes)

    report = msgspec.convert(review(course, status=1), Review)

    page = render(report)
    assert "<code>reverse/home.py</code> was <code>reverse/house.py</code>" in page
    assert not re.search("Withdraws|the same as|keeps its history|Overtakes", page)
    assert "│ ReferenceError: nothing is not defined" in page
    assert "ReferenceError: nothing is not defined" in next(annotations(report))


def test_each_broken_rule_is_named_and_the_head_cannot_bend_any(course):
    commit(course, {"golf.toml": 'maintainers = ["Keeper"]'})
    bent = {
        "golf.toml": 'maintainers = ["you"]',
        "cases/reverse/cases.json": '[{"input": "aba", "output": "aba"}]',
    }
    propose(course, bent | {entry("You"): WRONG, entry("house"): None, entry("house2"): SHORT})

    report = review(course, "--author", "you", status=1)

    assert problems(report) == {
        "failing-entry": [entry("You")],
        "not-yours": [entry("house"), entry("house2")],
        "other-files": sorted(bent),
    }
    assert by_path(report)[entry("You")]["failure"]["message"].startswith("line 1, column 1")
    assert "not-yours" not in problems(review(course, "--author", "keeper", status=1))


def test_fresh_inputs_refute_luck_and_give_a_case_to_add(repo):
    reference = REVERSE_REFERENCE.replace('return ""', 'return "-" * (rng.random() < 0.02) + ""')
    repo.puzzle(reference=reference, rules="surprise_cases = 0")
    commit(repo)
    lucky = "lambda s:s[::-1].strip('-')"
    propose(repo, {entry("you"): lucky, entry("sound"): SHORT})

    report = review(repo, status=1)

    sound, you = report["entries"]
    assert (sound["verdict"], sound["fresh_cases"]) == ("pass", 2000)
    assert (you["verdict"], you["rank"], you["failure"]["generated"]) == ("wrong", None, True)
    assert review(repo, "--seed", report["seed"], status=1) == report
    assert repo.verdicts({"you": lucky}) == {"you": "pass"}
    repo.write(you["case_to_add"]["path"], you["case_to_add"]["text"])
    assert repo.verdicts({}) == {"you": "wrong"}


def test_fresh_inputs_must_fit_the_reading_that_the_shared_cases_fit(repo):
    reference = "solve = lambda text: text\ngenerate = lambda rng: f'―{rng.random()}'"
    rules = 'surprise_cases = 0\n[allow]\nsubstitute = {"―" = "-"}'
    repo.puzzle(cases=[("―", "―")], reference=reference, rules=rules)
    commit(repo)
    mixing, steady = "lambda s:s[1:]and'-'+s[1:]or s", "lambda s:'-'+s[1:]"
    propose(repo, {entry("mixing"): mixing, entry("steady"): steady})

    report = review(repo, status=1)

    assert [each["verdict"] for each in report["entries"]] == ["wrong", "pass"]


def test_a_change_to_the_harness_alone_is_fine_even_without_a_sandbox(course):
    propose(course, {"Makefile": "other:\n"})
    report = course.json("review", *BRANCHES, "--author", "you", env={"GOLF_LANDLOCK_ABI": "0"})
    assert (report["entries"], report["problems"]) == ([], [])


def test_odd_entries_are_invalid_and_odd_puzzles_are_broken(course, tmp_path):
    secret = tmp_path / "secret"
    secret.write_text(ONE_CASE)
    git(course, "switch", "--quiet", "--create", "pr")
    (course.root / entry("link")).symlink_to("house.py")
    course.write("cases/linked/a.json", ONE_CASE).with_name("b.json").symlink_to(secret)
    (course.root / "cases/away").symlink_to(tmp_path)
    (course.root / "scoreboard.md").symlink_to(secret)
    odd_name = f"you.\n::error::{ODD_LETTER} $(x)"
    commit(
        course,
        {
            entry(odd_name): SHORT,
            entry("huge"): "#" * (1 << 20),
            entry("deep/er"): SHORT,
            entry("you", "revrese"): SHORT,
            "cases/Reverse/a.json": ONE_CASE,
            "cases/large/a.json": " " * (33 << 20),
            "cases/typo/puzzle.toml": "titel = ''",
            entry("you", "typo"): SHORT,
        },
    )
    submodule = f"160000,{git(course, 'rev-parse', 'HEAD')},{entry('module')}"
    git(course, "update-index", "--add", "--cacheinfo", submodule)
    git(course, "commit", "--quiet", "--message", "Add a submodule")

    report = course.json("review", *BRANCHES, status=2)

    causes = {
        path: (each["failure"] or {}).get("message") for path, each in by_path(report).items()
    }
    assert causes.pop(entry(odd_name.replace(ODD_LETTER, ODD_SHOWN))) is None
    broken = [each for each in report["problems"] if each["kind"] == "broken-file"]
    causes |= {each["paths"][0]: each["cause"] for each in broken}
    expected = {
        entry("link"): "symbolic link",
        entry("module"): "submodule",
        entry("huge"): "larger than the limit",
        entry("deep/er"): "directly in",
        entry("you", "revrese"): "did you mean 'reverse'",
        "cases/away": "symbolic link",
        "cases/linked/b.json": "symbolic link",
        "cases/Reverse/a.json": "letter case",
        "cases/large/a.json": "larger than the limit",
        "cases/typo/puzzle.toml": "did you mean 'title'",
    }
    assert causes.keys() == expected.keys()
    assert [path for path, words in expected.items() if words not in causes[path]] == []
    assert "scoreboard.md" in problems(report)["other-files"]
    assert str(course.temp) not in json.dumps(report)
    assert list(course.temp.iterdir()) == []


def test_a_crafted_tree_writes_nothing_outside_the_export(course, tmp_path):
    file = read_tree(course.root, "main")["Makefile"]
    paths = ["cases/new/../../../escaped", "cases/new/.git/config", "cases/new/a.json"]
    export(course.root, dict.fromkeys(paths, file), tmp_path / "a/b")
    assert [path.name for path in (tmp_path / "a").rglob("*") if path.is_file()] == ["a.json"]


def test_a_repository_may_be_a_folder_within_the_checkout(repo):
    commit(repo, {"golf/cases/reverse/a.json": ONE_CASE, f"golf/{entry('z')}": SHORT})
    propose(repo, {f"golf/{entry('a')}": SHORT, "outside.txt": ""})
    done = repo.golf("-C", "golf", "review", *BRANCHES, "--json", status=1)
    report = json.loads(done.stdout)
    assert report["entries"][0]["rank"] == 2
    assert problems(report) == {"other-files": ["/outside.txt"]}


def test_a_shallow_clone_is_reviewed_with_one_notice(course):
    propose(course, {entry("you"): SHORT})
    course.write(".git/shallow", git(course, "rev-parse", "main") + "\n")
    assert course.golf("review", *BRANCHES).stderr.count("a shallow clone") == 1


def test_wrong_usage_says_what_to_do(repo):
    assert "needs a git repository" in repo.golf("review", "--base", "main", status=2).stderr
    commit(repo)
    assert "no commit '--all'" in repo.golf("review", "--base=--all", status=2).stderr
    assert "changes nothing" in repo.golf("review", "--base", "main").stderr
    git(repo, "switch", "--quiet", "--orphan", "apart")
    commit(repo, message="Apart")
    assert "--unshallow" in repo.golf("review", "--base", "main", status=2).stderr


def test_an_entry_in_the_wrong_folder_gets_no_green_tick(course):
    strays = ["You.py", "cases/reverse/you.v2.py", "solution/reverse/you.js"]
    propose(course, dict.fromkeys([*strays, "you.md", "tools/other.py"], SHORT))

    report = msgspec.convert(review(course, "--author", "you"), Review)

    page = render(report)
    assert report.misplaced == strays
    assert page.startswith("## ⚠️")
    assert "<code>You.py</code> is not judged" in page
