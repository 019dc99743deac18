"""Files as people save them, and broken ones."""

import json
import os
import subprocess

import pytest

from harness import FileError, Repository, files
from harness.puzzle.cases import MOST_FILE_MIB
from harness.puzzle.suite import Suite
from tests.support import REVERSE_REFERENCE

CLEAN = {
    "golf.toml": "surprise_cases = 3\n[limits]\nseconds = 4",
    "cases/é p/puzzle.toml": 'title = "Mirror ―"\n[par]\npython = 20',
    "cases/é p/a.toml": '[[case]]\ninput = """\na\nb\n"""\noutput = ["b", "a"]',
    "cases/é p/b.json": '[\n{"input": "a―",\n"output": "―a"}]',
    "cases/é p/deep/c.in": "x\ny",
    "cases/é p/deep/c.ans": "y\nx",
    "cases/é p/reference.py": REVERSE_REFERENCE.strip(),
    "solutions/é p/zoë.my try.py": "s=open(0).read()\nprint(s[-2::-1])#―",
}
SAVINGS = {
    "crlf": lambda path, text: (path, text.replace("\n", "\r\n") + "\r\n"),
    "mark": lambda path, text: (path, "\ufeff" + text),
    "blank-lines": lambda path, text: (path, text + ("\n" if "c." in path else "\n\n\n")),
    "upper-case": lambda path, text: (
        path.rpartition(".")[0] + "." + path.rpartition(".")[2].upper(),
        text,
    ),
}


def summary(report):
    [entry] = report["entries"]
    return [entry[key] for key in ("puzzle", "golfer", "verdict", "score", "rank")]


@pytest.mark.parametrize("saving", SAVINGS)
def test_files_as_people_save_them_give_the_clean_result(repo, saving):
    for path, text in CLEAN.items():
        repo.write(*SAVINGS[saving](path, text))
    assert summary(repo.json("score")) == ["é p", "zoë", "pass", 35, 1]
    puzzle = Repository(repo.root).puzzle("é p")
    assert (puzzle.title, puzzle.rules.limits.seconds) == ("Mirror ―", 4)
    assert [case.input for case in Suite(puzzle).cases] == ["a\nb", "a―", "x\ny"]
    assert Suite(puzzle).reference is not None


@pytest.mark.parametrize("locale", ["C", "latin-1"])
def test_the_locale_changes_nothing(repo, tmp_path, locale):
    for path, text in CLEAN.items():
        repo.write(path, text)
    environment = {"LC_ALL": locale, "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    if locale != "C":
        made = f"localedef -i en_US -f ISO-8859-1 {tmp_path}/{locale}"
        if subprocess.run(made, shell=True, capture_output=True).returncode:
            pytest.skip("needs localedef and its sources")
        environment["LOCPATH"] = str(tmp_path)
    assert "zoë" in repo.golf("score", "--strict", env=environment).stdout
    repo.golf("score", "--check")


def test_clutter_is_ignored_and_strays_are_invalid(repo):
    repo.puzzle()
    for name in (
        ".DS_Store",
        "__pycache__/a.pyc",
        "a.py~",
        "a.py.bak",
        "#a.py#",
        ".a.py.swp",
        "README.md",
    ):
        repo.write(f"solutions/reverse/{name}", "x")
        repo.write(f"solutions/{name}", "x")
    repo.write("cases/reverse/._cases.json", b"\0\5")
    for path in ("reverse/a.txt", "revers/a.py", "loose.py", "reverse/folder/a.py"):
        repo.write(f"solutions/{path}", "lambda s:s[::-1]")
    (repo.root / "solutions/reverse/link.py").symlink_to("../loose.py")
    os.mkfifo(repo.root / "solutions/reverse/pipe.py")
    with repo.write("solutions/reverse/huge.py", "").open("wb") as huge:
        huge.truncate(1 << 34)
    entries = {entry["path"]: entry for entry in repo.json("score")["entries"]}
    causes = {
        "loose.py": "directly in solutions/<puzzle>/",
        "revers/a.py": "did you mean 'reverse'?",
        "reverse/a.txt": "unknown extension",
        "reverse/folder": "",
        "reverse/huge.py": "128 KiB",
        "reverse/link.py": "symbolic link",
        "reverse/pipe.py": "not a regular file",
    }
    assert set(entries) == {f"solutions/{path}" for path in causes}
    for path, cause in causes.items():
        assert entries[f"solutions/{path}"]["verdict"] == "invalid"
        assert cause in entries[f"solutions/{path}"]["failure"]["message"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.toml", "[[case]\n", "not valid TOML"),
        ("a.toml", "[[case]]\ninput =\xa0'a'", "line 2, column 8"),
        ("z.json", "```json\n[]\n```", "line 1"),
        ("z.json", "\n", "not valid JSON"),
        ("a.toml", "[[cases]]\n", "did you mean 'case'?"),
        ("a.toml", "[case]\ninput='a'\noutput='a'", "double brackets"),
        ("a.toml", "[[case]]\ninput='a'\nouptut='a'", "did you mean 'output'?"),
        ("a.toml", "[[case]]\ninput=1\noutput='a'", "input"),
        ("a.toml", "[[case]]\ninput='a'", "needs output"),
        ("a.toml", "[[case]]\nargs=[nan]\nreturns=1", "not a JSON value"),
        ("a.toml", "[[case]]\nargs=" + "[" * 5000, "deeper than the limit"),
        ("a.toml", "x".encode("utf-16"), "save it as UTF-8"),
        ("a.toml", b"#\n#\xe9", "line 2 is not valid UTF-8"),
        ("z.json", '[\n{"input": "a",}]', "line 2"),
        ("z.json", '{"input": "a", "output": "a"}', "Expected `array`"),
        ("z.json", '[{"args": [], "returns": null}]', "differ in kind"),
        ("z.json", '[{"args": 1, "returns": 1}]', "args must be a list"),
        ("z.json", '[{"returns": 1, "args": ' + "[" * 101 + "]" * 101 + "}]", "100 levels"),
        ("z.json", '[{"returns": 1, "args": ' + "[" * 10**5 + "]" * 10**5 + "}]", "100 levels"),
        ("z.json", json.dumps([{"input": "", "output": "x" * (1 << 21)}]), "1024 KiB"),
        ("z.json", " " * (MOST_FILE_MIB << 20) + "[]", "32 MiB"),
        ("README.md", "x" * (1 << 20) + "x", "limit of 1 MiB"),
        ("puzzle.toml", "compare.ignore_case = 'yes'", "one of: true, false, ascii"),
        ("../../golf.toml", "repository = 'javascript:alert(1)'", "repository"),
        ("lone.in", "a", "has no answer"),
        ("lone.out", "a", "lone.in"),
        ("puzzle.toml", "suprise_cases = 1", "did you mean 'surprise_cases'?"),
        ("puzzle.toml", "seconds = 1", "belongs under [limits]"),
        ("puzzle.toml", "[limits]\nsecond = 1", "did you mean 'seconds'?"),
        ("puzzle.toml", "[limits]\nseconds = 0", "limits.seconds"),
        ("puzzle.toml", "[par]\npyton = 1", "did you mean 'python'?"),
        ("puzzle.toml", "forms = ['lambda']", "lambda"),
        ("../../golf.toml", "maintainer = []", "did you mean 'maintainers'?"),
        ("../../golf.toml.txt", "points = 'championship'", "rename it to golf.toml"),
        ("../../Golf.TOML.toml", "", "rename it to golf.toml"),
        ("../../golf.toml", "python = 3.10", "in quotes"),
        ("../../golf.toml", "standings = ['js']", "unknown language"),
        ("../../golf.toml", "[languages.x]\nextension='.py'\ncommand=['x','{entry}']", "both have"),
        ("../../golf.toml", "[languages.x]\nextension='.x'\ncommand=['x']", "{entry}"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_broken_file_is_named_with_its_cause(repo, name, content, cause):
    repo.puzzle()
    file = repo.write(f"cases/reverse/{name}", content)
    with pytest.raises(FileError) as caught:
        _ = Suite(Repository(repo.root).puzzle("reverse")).cases
    assert caught.value.path == file.resolve()
    assert cause in caught.value.cause


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cases.json", "[]", "cases/reverse: has no cases"),
        ("reference.py", "def solve(text:", "reference.py: crashes: SyntaxError"),
        ("reference.py", "\ndef solve(text): 1/0", "at line 2 on case 'cases.json #1': ZeroDiv"),
        ("reference.py", "def solve(text): return text", "disagrees with case 'cases.json #1'"),
        ("reference.py", "def solve(text): return 1", "solve() must return a string"),
        ("reference.py", "def solve(text): return text[::-1]", "no generate(rng)"),
    ],
)
def test_a_broken_puzzle_stops_the_run_and_spares_the_board(repo, name, content, cause):
    repo.puzzle()
    repo.write(f"cases/reverse/{name}", content)
    repo.write("scoreboard.md", "the old board")
    done = repo.golf("score", "--json", status=2)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert cause in done.stderr
    assert repo.read("scoreboard.md") == "the old board"


def test_puzzles_come_in_their_order_of_play_and_the_rest_by_name(repo, caplog):
    for name in ("a", "b", "easy", "hard"):
        repo.puzzle(name)
    repo.write("golf.toml", 'order = ["hard", "easy", "hard", "hrad"]')
    repository = Repository(repo.root)
    assert [puzzle.name for puzzle in repository.puzzles()] == ["hard", "easy", "a", "b"]
    assert [puzzle.name for puzzle in repository.puzzles(["a", "easy"])] == ["easy", "a"]
    assert "order: there is no puzzle 'hrad'" in caplog.text


def test_a_replaced_file_keeps_its_mode(tmp_path):
    file = tmp_path / "entry.py"
    file.touch(0o600)
    files.replace(file, b"new")
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (b"new", 0o600)
