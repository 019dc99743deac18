"""These tests cover `golf import kattis`."""

import shutil
import tomllib

import pytest

from harness.errors import FileError
from harness.features.create.draft import LeftOut
from harness.features.create.importing import import_puzzles
from harness.features.create.kattis.finding import read_packages
from harness.features.create.kattis.latex import to_markdown
from harness.notices import no_progress
from harness.repository import Repository
from tests.features.create.support import bundle, tree
from tests.support import needs_sandbox

CURRENT = "problem_format_version: 2025-09\n"
MISFITS = ["!!bool maybe", "!!int x", "!!float ''", "!!timestamp x", "2030-13-01", "!!odd x"]


def package(folder, metadata="", files=None, case=("2\n", "Half: 1.0\n")):
    data = {"data/secret/1.in": case[0], "data/secret/1.ans": case[1]}
    members = {"problem.yaml": metadata} | data | (files or {})
    return bundle(folder, {name: text.encode() for name, text in members.items()})


def imported(*arguments, **options):
    [draft] = read_packages(package(*arguments, **options))
    return draft


def rules(draft):
    return tomllib.loads(draft.files["puzzle.toml"])


def test_a_folder_of_packages_becomes_puzzles(repo):
    top = repo.temp / "set"
    groups = {"data/sample/1.in": "4\n", "data/sample/1.ans": "Half: 2.0\n"}
    package(top / "half", "limits: {memory: 256}\nvalidator_flags: float_tolerance 1e-3", groups)
    (top / "half/data/secret/linked").symlink_to("../sample")
    package(top / "guess", "validation: custom interactive")
    package(top / "silent", CURRENT, {"output_validator/v.py": ""}, case=("", "Hi\n"))
    bundle(top / "empty", {"problem.yaml": b""})
    (top / "README.md").write_text("")

    done = repo.golf("import", "kattis", top)

    assert "2 puzzles, 4 cases" in done.stdout and "(it is interactive): guess" in done.stdout
    assert "data/secret): empty" in done.stdout
    assert "half: it states no time limit, so 5 s is a guess" in done.stderr
    assert "a guess, the format's usual ones: 2,048 MiB of memory" in done.stderr
    assert "output_validator/v.py, needs a checker.py" in done.stderr
    assert repo.read("cases/half/secret/linked/1.in") == "4\n"
    entries = {
        "near": "print('HALF:\\n',int(input())/2+1e-4)",
        "far": "print('Half:',int(input())/2+1e-2)",
        "more": "print('Half:',int(input())/2,0)",
    }
    assert repo.verdicts(entries, puzzle="half") == {
        "near": "pass",
        "far": "wrong",
        "more": "wrong",
    }
    judged = repo.judge({"same": "lambda:' Hi'", "other": "print('hi')"}, puzzle="silent")
    assert [judged[name]["verdict"] for name in ("same", "other")] == ["pass", "unjudged"]
    assert "rewritten to do what output_validator/v.py" in judged["other"]["failure"]["message"]
    assert "unchanged: 2 puzzles" in repo.golf("import", "kattis", top).stdout


def test_a_refusal_or_a_fault_leaves_nothing(repo):
    before = tree(repo.root)
    guess = package(repo.temp / "set/guess", CURRENT + "type: [scoring, interactive]")
    said = repo.golf("import", "kattis", guess, status=2).stderr
    assert "guess cannot be imported: it is interactive" in said
    package(repo.temp / "set/a")
    package(repo.temp / "set/z", "limits: {memory: 9999999}")
    assert "cases/z/puzzle.toml" in repo.golf("import", "kattis", guess.parent, status=2).stderr
    assert tree(repo.root) == before


@pytest.mark.parametrize(
    ("flags", "compare"),
    [
        ("", ("tokens", "ascii", 0)),
        ("case_sensitive space_change_sensitive", ("exact", False, 0)),
        (
            "float_absolute_tolerance 1e-4 float_relative_tolerance 0.0001",
            ("tokens", "ascii", 1e-4),
        ),
    ],
)
def test_flags_become_rules_wherever_each_version_keeps_them(tmp_path, flags, compare):
    listed = f"output_validator_args: [{', '.join(flags.split())}]"
    for number, (metadata, files) in enumerate(
        [
            (f"validator_flags: {flags}", {}),
            ("", {"data/testdata.yaml": f"output_validator_flags: {flags}"}),
            (CURRENT, {"data/secret/test_group.yaml": listed}),
            (CURRENT, {"data/secret/1.yaml": listed}),
        ]
    ):
        found = rules(imported(tmp_path / f"p{number}", metadata, files))["compare"]
        assert (found["whitespace"], found["ignore_case"], found["tolerance"]) == compare


@pytest.mark.parametrize(
    ("flags", "answer", "right", "wrong"),
    [
        ("float_absolute_tolerance 0.5", "1000 Yes", "1.0004e3\nyes ", "1001 Yes"),
        ("float_relative_tolerance 0.1", "0.01", ".0105", "0.02"),
        ("float_relative_tolerance 0.1", "100", "105", "1_00"),
        ("float_relative_tolerance 9", "1", "2", "nan"),
        ("float_absolute_tolerance 2 float_relative_tolerance 0.1", "1 100", "3 110", "3 111"),
        ("float_tolerance 0", "1", "1.0", "1.000001"),
        ("float_tolerance 0.1 space_change_sensitive", "1  2", "1.0  2", "1 2"),
        ("float_tolerance 0", "Åsa", "ÅSA", "åsa"),
    ],
)
def test_flags_that_no_rule_can_say_become_a_checker(tmp_path, flags, answer, right, wrong):
    draft = imported(tmp_path / "p", f"validator_flags: {flags}", case=("1\n", f"{answer}\n"))
    exec(draft.files["checker.py"], checker := {})
    assert "compare" not in rules(draft)
    assert checker["check"]("1", answer, right, b"") is None
    for output in (wrong, "", f"{right} 1"):
        assert checker["check"]("1", answer, output, b"")


def test_each_group_keeps_its_own_flags(repo):
    strict = {
        "1.in": "B\n",
        "1.ans": "B\n",
        "testdata.yaml": "output_validator_flags: case_sensitive",
    }
    files = {f"data/secret/strict/{name}": text for name, text in strict.items()}
    for extension in ("in", "ans"):  # The same case again, in a lenient group.
        files[f"data/secret/z.{extension}"] = "B\n"
    repo.golf("import", "kattis", package(repo.temp / "p", "", files, case=("a\n", "A\n")))
    verdicts = repo.verdicts(
        {"same": "print(input())", "low": "print(input().lower())"}, puzzle="p"
    )
    assert verdicts == {"same": "pass", "low": "wrong"}


def test_a_constant_may_stand_in_a_flag(tmp_path):
    files = {"data/secret/test_group.yaml": "output_validator_args: [float_tolerance, {{eps}}]"}
    draft = imported(tmp_path / "p", "constants: {eps: 0.000001}", files)
    assert rules(draft)["compare"]["tolerance"] == 1e-6


def test_limits(tmp_path):
    stated = imported(tmp_path / "a", "limits: {time_limit: 1.5, memory: 64, output: 2, code: 9}")
    limits = {"seconds": 1.5, "memory_mib": 64, "output_kib": 2048, "source_kib": 9}
    assert rules(stated)["limits"] == limits
    legacy = imported(tmp_path / "b", "limits:", {".timelimit": "3\n"}, case=("1", "x" * (1 << 20)))
    usual = {"memory_mib": 2048, "output_kib": 8192, "source_kib": 128}
    assert rules(legacy)["limits"] == usual | {"seconds": 3}
    assert not stated.timing and not any("guess" in note for note in stated.notes)


@needs_sandbox
def test_an_unstated_time_limit_follows_from_the_slowest_accepted_solution(repo):
    accepted = {
        "submissions/accepted/slow/main.py": "import time\nwhile time.process_time()<.3:0",
        "submissions/accepted/quick.py": "print(1)",
        "submissions/accepted/two.py": "print 1",
        "submissions/time_limit_exceeded/never.py": "while 1:0",
    }
    limits = "limits: {time_multipliers: {ac_to_time_limit: 100}, time_resolution: 7}"
    folder = package(repo.temp / "p", CURRENT + limits, accepted)
    done = import_puzzles(repo.root, read_packages(folder), False, no_progress)
    seconds = Repository(repo.root).rules("p").limits.seconds
    assert seconds >= 21 and seconds % 7 == 0
    assert f"{seconds:g} s is a guess: 100 times" in done.notices[-1]
    assert import_puzzles(repo.root, read_packages(folder), False, no_progress).unchanged_puzzles


def test_no_accepted_solution_runs_unconfined(repo):
    mark = repo.temp / "ran"
    folder = package(repo.temp / "p", "", {"submissions/accepted/a.py": f"open('{mark}','w')"})
    said = repo.golf("import", "kattis", folder, env={"GOLF_LANDLOCK_ABI": "0"}).stderr
    assert "were not timed" in said and not mark.exists()


def test_a_case_that_the_package_withdraws_goes_with_force_and_is_kept_elsewhere(repo):
    extra = {"data/secret/2.in": "4\n", "data/secret/2.ans": "Withdrawn\n"}
    folder = package(repo.temp / "p", "", extra)
    repo.golf("import", "kattis", folder)
    repo.write("cases/p/hunted.toml", "# Mine.")
    for path in extra:
        (folder / path).unlink()
    with pytest.raises(FileError, match="exists and differs"):
        import_puzzles(repo.root, read_packages(folder), False, no_progress)

    said = repo.golf("import", "kattis", folder, "--force").stderr

    assert [case.name for case in Repository(repo.root).suite("p").cases] == ["secret/1"]
    assert f"is kept in {repo.cache}" in said
    assert {b"Withdrawn\n", b"# Mine."} <= set(tree(repo.cache).values())


def test_input_reaches_a_program_byte_for_byte_and_only_asciis_letter_case_is_free(repo):
    cases = {"2.in": "\n", "2.ans": "1 Åsa\n", "3.in": "ab\n", "3.ans": "3 Åsa\n"}
    files = {f"data/secret/{name}": text for name, text in cases.items()}
    folder = package(repo.temp / "p", "", files, case=("", "0 Åsa\n"))
    import_puzzles(repo.root, read_packages(folder), False, no_progress)
    words = {"upper": "ÅSA", "lower": "åsa", "long": "Åſa"}
    entries = {name: f"print(len(open(0).read()),'{word}')" for name, word in words.items()}
    assert repo.verdicts(entries, puzzle="p") == {
        "upper": "pass",
        "lower": "wrong",
        "long": "wrong",
    }


def test_names_that_the_format_ignores_are_left_out_and_named(tmp_path):
    odd = ["1 copy.in", "1 (old).in", "1 (old).ans", "å.in", "-x.in", "old group/1.in"]
    files = {f"data/secret/{name}": "9\n" for name in odd}
    files |= {"output_validator/old copy.py": "", "include/default/.gitkeep": ""}
    draft = imported(tmp_path / "p", CURRENT, files)
    assert sorted(draft.files) == ["README.md", "puzzle.toml", "secret/1.ans", "secret/1.in"]
    assert any("data/secret/1 copy.in" in note for note in draft.notes)


def test_no_is_a_word_and_a_language(tmp_path):
    files = {"statement/problem.no.md": "Nei."}
    draft = imported(tmp_path / "p", "name: {no: Off}\nlanguages: [cpp, python3]", files)
    assert rules(draft)["title"] == "Off"
    assert any("only for cpp, python3" in note for note in draft.notes)


@pytest.mark.parametrize(
    "text",
    [
        "    if a<b: first",
        "$$\na<b\n$$",
        "So\n$$\na<b\n+ c<d\n=\ne<f\n$$\nand\n$$\n- g<h\n$$",
        "```\n$$\n```\n\n```\n$$\n<a>\n```",
        "So $$a<b$$ and $c<d\n<e$.",
        "Code:\n\n\tvector<int> v;\n\tif a<b",
        "- item\n\n      a<b\n\n  ```\n  <c>\n  ```",
        ">     a<b",
        "``a`<b`` and `c\n<d` \\<e <https://example.com>",
    ],
)
def test_code_and_maths_in_markdown_stay_as_they_are_and_html_becomes_text(tmp_path, text):
    html = "\n\n<div>\n    <script> costs $1\n\n# <b> $"
    draft = imported(tmp_path / "p", "", {"statement/problem.en.md": text + html})
    assert draft.files["README.md"].startswith(f"# p\n\n{text}{html.replace('<', '&lt;')}\n")


def test_cases_with_arguments_alone_keep_them(tmp_path):
    draft = imported(tmp_path / "p", CURRENT, {"data/secret/1.yaml": "args: [a b, 2]"}, ("", "3"))
    assert b'"argv":["a b","2"]' in draft.files["cases.json"]


@pytest.mark.parametrize(
    ("metadata", "files", "reason"),
    [
        ("type: multi-pass", {}, "multi-pass"),
        ("type: submit-answer", {}, "submit-answer"),
        ("languages: [cpp]", {}, "leave out Python 3: cpp"),
        ("languages: java python2", {}, "leave out Python 3"),
        ("", {"include/python3/main.py": ""}, "include/python3"),
        ("", {"data/secret/1.files/a.txt": ""}, "files to read"),
        ("", {"data/secret/1.yaml": "args: [x]"}, "both arguments and standard input"),
    ],
)
def test_what_cannot_be_played_is_left_out_by_name(tmp_path, metadata, files, reason):
    left_out = imported(tmp_path / "p", metadata, files)
    assert isinstance(left_out, LeftOut) and left_out.name == "p" and reason in left_out.reason


@pytest.mark.parametrize(
    ("metadata", "files", "fault"),
    [
        ("name: [", {}, "problem.yaml: is not valid YAML.*line 1"),
        *((f"name: {value}", {}, "is not valid YAML") for value in MISFITS),
        ("name: 0x" + "f" * 5000, {}, "limit of 1,000 digits"),
        ("limits: {time_multiplier: .inf}", {}, "time_multiplier"),
        ("- a list", {}, "problem.yaml: Expected"),
        ("a: &a [1]\nb: [" + "*a," * 21 + "]", {}, "limit of 20 aliases"),
        ("a: " + "[" * 200, {}, "nested deeper"),
        ("limits: {memory: lots}", {}, "limits.memory"),
        ("validator_flags: case_sensitiv", {}, "did you mean 'case_sensitive'"),
        ("limits: {memory: -5}", {}, "problem.yaml: limits.memory"),
        ("validator_flags: float_tolerance", {}, "needs a number"),
        ("", {"data/secret/2.in": ""}, "2.in: has no 2.ans"),
        ("", {"data/secret/2.ans": ""}, "2.ans: has no 2.in"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_broken_package_is_refused(tmp_path, metadata, files, fault):
    with pytest.raises(FileError, match=fault):
        imported(tmp_path / "p", metadata, files)


@pytest.mark.parametrize(
    ("link", "target", "fault"),
    [
        ("data/secret/1.ans", "../../../other/problem.yaml", "leads outside"),
        ("data/sample", "../../other/data/secret", "leads outside"),
        ("statement/problem.en.md", "../../other/problem.yaml", "leads outside"),
        ("statement/a.png", "../../other/problem.yaml", "leads outside"),
        ("data/secret/1.ans", "nowhere", "cannot be read"),
        ("data/secret/again", ".", "in a circle"),
    ],
)
def test_a_link_must_stay_inside_the_package(tmp_path, link, target, fault):
    package(tmp_path / "other")
    folder = package(tmp_path / "p", "", {"statement/problem.en.md": "![](a.png)"})
    (folder / link).unlink(missing_ok=True)
    (folder / link).symlink_to(target)
    with pytest.raises(FileError, match=fault):
        list(read_packages(folder))


def test_every_way_of_saving_a_package_gives_the_same_puzzle(tmp_path):
    files = {".timelimit": "2\n", "problem_statement/problem.tex": "One.\n\nTwo.\n"}
    clean = imported(tmp_path / "p", "name: P\n", files)
    saved = shutil.copytree(tmp_path / "p", tmp_path / "saved/p")
    for path, data in tree(saved).items():
        if data:
            path.write_bytes(b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"))
    (saved / "data/secret/1.ans").rename(saved / "data/secret/1.ANS")
    bundle(saved, {"data/secret/._1.in": b"\0", "data/invalid_input/1.in": b""})
    with_top = shutil.make_archive(tmp_path / "set", "zip", saved.parent)
    (tmp_path / "zips").mkdir()
    shutil.move(shutil.make_archive(tmp_path / "p", "zip", saved), tmp_path / "zips/p.kpp")
    for path in (saved, saved / "problem.yaml", tmp_path / with_top, tmp_path / "zips"):
        assert list(read_packages(path)) == [clean]


def test_a_fault_in_an_archive_is_named_within_it(tmp_path):
    archive = bundle(tmp_path / "p.zip", {"p/problem.yaml": b"name: ["})
    with pytest.raises(FileError, match=f"^{archive}/p/problem.yaml"):
        list(read_packages(archive))


def test_the_readme_has_the_statement_the_samples_and_the_credit(tmp_path):
    metadata = """
        name: {sv: Halva, en: "Half <b>"}
        credits: {authors: [A. Uthor <a@example.com>, {name: B. Uthor}], translators: {sv: T}}
        source: [{name: A Contest, url: "https://example.com/c"}, {name: X, url: "javascript:x"}]
        license: cc by-sa
        constants: {most: {value: 1000, tex: 10^3}}
    """
    files = {
        "statement/problem.en.md": "Up to ${{most.tex}}$. `a<b` <script> ![](a.png){{nextsample}}",
        "statement/problem.sv.md": "Halvera.",
        "statement/a.png": "picture",
        "data/sample/1.in": "```\n",
        "data/sample/1.ans": "for the validator alone",
        "data/sample/1.out": "\x1b[2J\n",
    }
    draft = imported(tmp_path / "p", metadata, files)
    readme = draft.files["README.md"]
    assert readme.startswith("# Half &#60;b&#62;\n\nUp to $10^3$. `a<b` &lt;script> ![](a.png)\n")
    assert "Input:\n\n    ```\n\nOutput:\n\n    ␛[2J\n" in readme
    assert readme.split("## Source\n\n")[1].splitlines() == [
        "- From: [A Contest](<https://example.com/c>)",
        "- From: X",
        "- Authors: A. Uthor, B. Uthor",
        "- Licence: [CC BY-SA](https://creativecommons.org/licenses/by-sa/4.0/)",
    ]
    assert draft.files["a.png"] == b"picture" and not any("licence" in n for n in draft.notes)
    assert (rules(draft)["title"], rules(draft)["source"]) == ("Half <b>", "https://example.com/c")


def test_a_legacy_package_is_named_by_its_statement_and_warns_of_its_terms(tmp_path):
    files = {"problem_statement/problem.en.tex": "\\problemname{Halves}\nHalve it."}
    draft = imported(tmp_path / "p", "author: A. Uthor\nembargo_until: 2999-01-01", files)
    assert draft.files["README.md"].startswith("# Halves\n\nHalve it.\n")
    assert "- Authors: A. Uthor" in draft.files["README.md"]
    assert ["unknown" in draft.notes[0], "2999-01-01" in draft.notes[1]] == [True, True]


@pytest.mark.parametrize(
    ("latex", "markdown"),
    [
        ("\\section*{Input} % why\n  5\\% of \\(a_1 < b\\)", "## Input\n\n5\\% of $a_1 \\lt b$"),
        ("``\\textbf{a \\emph{b}}''~--- \\texttt{x\\_y--}", "“**a *b***” — `x_y--`"),
        ("\\begin{itemize}\n  \\item a\n  \\item b\n\\end{itemize}", "- a\n- b"),
        ("\\begin{verbatim}\n  $a % b\n\\end{verbatim}", "```\n  $a % b\n```"),
        (
            "\\begin{tabular}{|l|l|}\\hline a & $b$ \\\\ 1 & 2\\end{tabular}",
            "| a | $b$ |\n| --- | --- |\n| 1 | 2 |",
        ),
        (
            "\\href{https://example.com/~a%20b}{<i>} \\odd{x}",
            "[&lt;i>](https://example.com/~a%20b) \\odd{x}",
        ),
        ("a\\\\[2pt]\nb $$x$$", "a  \nb\n\n$$x$$"),
        ("\\includegraphics[width=3cm]{cave}", "![](cave.jpg)"),
        ("Erd\\H{o}s caf\\'e \\ldots{} 2*3*4", "Erdős café … 2\\*3\\*4"),
        (
            "\\begin{enumerate}\\item a\\begin{itemize}\\item b\\end{itemize}\\end{enumerate}",
            "1. a\n   \n   - b",
        ),
        ("\\begin{lstlisting}[a=b]\n  $x<y\n\\end{lstlisting}", "```\n  $x<y\n```"),
        ("\\begin{align}a&<b % c\n\\end{align}", "$$\\begin{align}a&\\lt b \\end{align}$$"),
        ("{\\bf a} {\\tt b--} \\verb|<c>|", "**a** `b--` `<c>`"),
    ],
)
def test_latex_becomes_markdown(tmp_path, latex, markdown):
    (tmp_path / "cave.jpg").touch()
    assert to_markdown(latex, tmp_path) == ("", markdown)


@pytest.mark.parametrize("latex", ["\\input", "a \\verb", "\\begin\\title", "{" * 5000], ids=len)
def test_broken_latex_is_shown_as_it_is(tmp_path, latex):
    assert to_markdown(latex, tmp_path) == ("", f"```\n{latex}\n```")
