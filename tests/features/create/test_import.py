"""`golf import`: archives, writing all or nothing, and the formats arc and exercism."""

import gzip
import io
import json
import os
import signal
import stat
import tarfile
import zipfile
from pathlib import Path

import pytest

from harness.errors import FileError, GolfError, MachineError
from harness.features.create import sources
from harness.features.create.arc import read_tasks
from harness.features.create.exercism import read_exercise
from harness.features.create.importing import Entries
from harness.features.create.staging import staged
from harness.repository import Repository

EXAMPLE = {"input": [[1, 2]], "output": [[2, 1]]}
TASK = json.dumps({"train": [EXAMPLE] * 2, "test": [EXAMPLE], "arc-gen": [EXAMPLE]}).encode()
ENTRY = b"#coding:L1\r\np=lambda g:[r[::-1]for r in g]#\xe9\r\n"


def tree(root):
    return {path: path.is_file() and path.read_bytes() for path in root.rglob("*")}


def bundle(path, members):
    """A folder or an archive, by the path's extension."""
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in members.items():
                archive.writestr(name, data)
    elif path.suffix:
        with tarfile.open(path, f"w:{path.suffix[1:]}") as archive:
            for name, data in members.items():
                info = tarfile.TarInfo(name)
                info.size = len(data)
                archive.addfile(info, io.BytesIO(data))
    else:
        for name, data in members.items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_bytes(data)
    return path


def refused(path, cause):
    with pytest.raises(FileError, match=cause) as caught:
        list(read_tasks(path))
    assert str(path) in str(caught.value)


def test_tasks_and_entries_become_a_contest(repo):
    tasks = bundle(repo.temp / "tasks.tar.xz", {"t/task001.json": TASK, "t/task002.json": TASK})
    team = bundle(repo.temp / "team", {"task001.py": ENTRY, "TASK002.PY": ENTRY, "util.py": b""})

    done = repo.golf("import", "arc", tasks, "--entries", team, "--golfer", "you")

    assert "2 puzzles, 8 cases" in done.stdout and "util.py" in done.stderr
    assert (repo.root / "solutions/task002/you.py").read_bytes() == ENTRY
    assert sorted(os.listdir(repo.root)) == ["cases", "solutions"]
    assert "ARC-AGI" in repo.read("cases/task001/README.md")
    assert '{"name":"arc-gen 1","args":[[[1,2]]],"returns":[[2,1]]}' in repo.read(
        "cases/task001/cases.json"
    )
    rules = Repository(repo.root).rules("task001")
    assert (rules.function, rules.count.raw, rules.count.discount) == ("p", True, {})
    assert rules.limits.seconds >= 30
    repo.golf("import", "arc", "--entries", team, "--golfer", "rival")
    assert [e["score"] for e in repo.json("score", "--strict")["entries"]] == [len(ENTRY)] * 4


def test_nothing_is_overwritten_unasked(repo):
    tasks = bundle(repo.temp / "tasks", {"a.json": TASK, "b.json": TASK})
    team = bundle(repo.temp / "team", {"b.py": ENTRY})
    command = "import", "arc", tasks, "--entries", team, "--golfer", "you"
    repo.golf(*command)
    imported = tree(repo.root)
    assert "unchanged: 2 puzzles" in repo.golf(*command).stdout

    for path, named in [("solutions/b/you.py", "you.py"), ("cases/b/README.md", "cases/b")]:
        repo.write(path, "mine")
        before = tree(repo.root)
        assert f"{named}: exists and differs" in repo.golf(*command, status=2).stderr
        assert tree(repo.root) == before

    repo.golf(*command, "--force")
    assert tree(repo.root) == imported


def test_a_fault_in_the_last_task_leaves_nothing(repo):
    tasks = bundle(repo.temp / "tasks.zip", {"a.json": TASK, "z.json": TASK[:-9]})
    (repo.root / "cases").rmdir()
    assert "z.json: is not valid JSON" in repo.golf("import", "arc", tasks, status=2).stderr
    assert tree(repo.root) == {}


@pytest.mark.parametrize("name", ["in", "a.zip", "a.tar", "a.tar.gz", "a.tar.bz2", "a.tar.xz"])
def test_every_container_and_way_of_saving_gives_the_same_puzzle(tmp_path, name):
    saved = b"\xef\xbb\xbf" + TASK.replace(b", ", b",\r\n") + b"\r\n\r\n"
    clutter = {"__MACOSX/x.json": b"\0", "é x/._task001.json": b"\0", "LICENSE": b"text"}
    (tmp_path / "task001.json").write_bytes(TASK)

    found = read_tasks(bundle(tmp_path / name, {"./é x/Task001.JSON": saved} | clutter))

    assert list(found) == list(read_tasks(tmp_path / "task001.json"))


def test_several_paths_are_one_import(repo):
    folder = bundle(repo.temp / "in", {"a.json": TASK, "b.json": TASK})
    assert "2 puzzles" in repo.golf("import", "arc", *folder.iterdir()).stdout
    with pytest.raises(FileError, match="would be the puzzle 'a'"):
        list(read_tasks(folder, folder / "a.json"))


def test_keys_that_hold_no_examples_are_passed_over(tmp_path):
    task = json.dumps({"name": "input", "tags": [{"kind": "flip"}], "train": [EXAMPLE]}).encode()
    [draft] = read_tasks(bundle(tmp_path / "in", {"a.json": task}))
    assert len(json.loads(draft.files["cases.json"])) == 1


def test_an_example_without_an_output_is_named(tmp_path):
    task = json.dumps({"train": [EXAMPLE], "test": [{"input": [[1]]}]}).encode()
    [draft] = read_tasks(bundle(tmp_path / "in", {"a.json": task}))
    assert len(json.loads(draft.files["cases.json"])) == 1
    assert draft.left_out == {"without an output": ["a test 1"]}


@pytest.mark.parametrize("name", ["a.zip", "a.tar"])
@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"../a.json": TASK}, "points outside"),
        ({"/a.json": TASK}, "points outside"),
        ({"x\\..\\..\\a.txt": TASK}, "points outside"),
        ({"<b>.json": TASK}, "cannot name a puzzle"),
        ({"x/a.json": TASK, "y/A.json": TASK}, "would be the puzzle 'a'"),
        ({"a.json": b'{"train": []}'}, "has no example"),
        ({"a.json": b'{"train": [{"input": "x"}]}'}, r"train\[0\].input"),
        ({"a.json": TASK.replace(b"arc-gen", b"arc_gen")}, "did you mean 'arc-gen'"),
        ({"a.json": TASK, "metadata.json": b'{"id": 1}'}, "is not an ARC task"),
        ({"a.txt": b""}, "holds no task"),
    ],
)
def test_bad_members_are_refused(tmp_path, name, members, cause):
    refused(bundle(tmp_path / name, members), cause)


def test_links_are_refused(tmp_path):
    for kind in (tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE):
        info = tarfile.TarInfo("a.json")
        info.type, info.linkname = kind, "b.json"
        (tmp_path / "a.tar").write_bytes(info.tobuf() + bytes(1024))
        refused(tmp_path / "a.tar", "is a link")
    link = zipfile.ZipInfo("a.json")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    refused(bundle(tmp_path / "a.zip", {link: b"b.json"}), "is a link")
    (bundle(tmp_path / "in", {"b.json": TASK}) / "a.json").symlink_to("b.json")
    refused(tmp_path / "in", "is a link")


@pytest.mark.parametrize("kind", [tarfile.REGTYPE, tarfile.XHDTYPE, tarfile.GNUTYPE_LONGNAME])
def test_a_tar_bomb_is_refused_by_its_header(tmp_path, kind):
    info = tarfile.TarInfo("a.bin")
    info.type, info.size = kind, 33 << 20
    (tmp_path / "a.tgz").write_bytes(gzip.compress(info.tobuf()))
    refused(tmp_path / "a.tgz", "limit of 32 MiB" if kind == tarfile.REGTYPE else "16 KiB")


@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz"])
def test_limits_on_a_whole_archive(tmp_path, name, monkeypatch):
    monkeypatch.setattr(sources, "MOST_MEMBERS", 3)
    monkeypatch.setattr(sources, "MOST_UNPACKED_MIB", 1)
    refused(bundle(tmp_path / name, dict.fromkeys("abcd", b"")), "limit of 3 members")
    refused(bundle(tmp_path / name, dict.fromkeys("ab", bytes(600_000))), "limit of 1 MiB")


@pytest.mark.parametrize("name", ["a.zip", "a.tar", "a.tar.gz", "a.tar.bz2", "a.tar.xz"])
def test_an_archive_cut_short_is_never_taken_for_a_whole_one(tmp_path, name):
    path = bundle(tmp_path / name, {"a.json": TASK, "b.json": TASK})
    whole = path.read_bytes()
    for length in (600, 1024, 1100, 2048) if name == "a.tar" else (9, 99, len(whole) - 3):
        path.write_bytes(whole[:length])
        refused(path, "damaged")


@pytest.mark.parametrize("golfer", ["", "../x", "a/b", ".hidden", "a b", "x\n"])
def test_a_golfer_is_a_plain_name(tmp_path, golfer):
    with pytest.raises(GolfError, match="cannot name a golfer"):
        Entries(golfer, tmp_path)


def replace_three(root):
    with staged(root, overwrite=True) as staging:
        staging.add_folder(Path("cases/old"), {"cases.json": b"new"})
        staging.add_file(Path("solutions/old/you.py"), b"new")
        staging.add_folder(Path("cases/new"), {"cases.json": b"new"})


@pytest.mark.parametrize("failing", range(4))
def test_a_failed_rename_undoes_the_others(repo, monkeypatch, failing):
    repo.write("cases/old/cases.json", "old")
    before, rename, calls = tree(repo.root), Path.rename, iter(range(99))

    def unreliable(path, target):
        if next(calls) == failing:
            raise OSError(28, "No space left on device")
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", unreliable)
    with pytest.raises(MachineError, match="nothing was changed"):
        replace_three(repo.root)
    assert tree(repo.root) == before


def test_ctrl_c_leaves_nothing_or_everything(repo, monkeypatch):
    before, rename = tree(repo.root), Path.rename
    with pytest.raises(KeyboardInterrupt), staged(repo.root, overwrite=False) as staging:
        staging.add_file(Path("cases/a/x"), b"")
        signal.raise_signal(signal.SIGINT)
    assert tree(repo.root) == before

    monkeypatch.setattr(Path, "rename", lambda *a: signal.raise_signal(signal.SIGINT) or rename(*a))
    with pytest.raises(KeyboardInterrupt):
        replace_three(repo.root)
    assert [data for data in tree(repo.root).values() if data] == [b"new"] * 3


def test_imports_take_turns_and_clear_up_after_a_killed_one(repo):
    repo.write(".golf.tmp/0/left", "behind")
    with staged(repo.root, overwrite=False), pytest.raises(GolfError, match="another golf command"):
        replace_three(repo.root)
    assert os.listdir(repo.root) == ["cases"]


def case(uuid, given, expected, function="minus", **more):
    known = {"uuid": uuid, "description": uuid, "property": function}
    return known | {"input": given, "expected": expected} | more


def exercise(folder, cases, name="sums"):
    data = {"exercise": name, "comments": ["poem.txt holds: la la"], "cases": cases}
    (folder / "data.json").write_text(json.dumps(data, indent=2))
    return folder / "data.json"


def test_an_exercise_becomes_a_call_puzzle(repo):
    inner = [
        case("first", {"a": 1, "b": 1}, 9),
        case("second", {"a": 1, "b": 1}, 8, reimplements="first"),
        case("swapped", {"b": 1, "a": 10**30}, 10**30 - 1),
    ]
    cases = [
        {"description": "outer", "cases": [{"description": "inner", "cases": inner}]},
        case("third", {"a": 1, "b": 1}, 0, reimplements="second"),
        case("bad", {"a": 1, "b": "x"}, {"error": "no number"}),
        case("other", {"a": 1}, {"error": 0, "more": 1}, "wrap"),
    ]
    command = "import", "exercism", exercise(repo.temp, cases)

    assert "minus (2 cases), wrap (1 case)" in repo.golf(*command, status=2).stderr
    report = repo.golf(*command, "--property", "minus").stdout
    assert "--name" in repo.golf(*command, "--property", "wrap", status=2).stderr
    repo.golf(*command, "--property", "wrap", "--name", "wrap")

    assert "1 case expecting an error" in report and "2 cases re-implemented" in report
    assert json.loads(repo.read("cases/sums/cases.json")) == [
        {"name": "outer / inner / swapped", "args": [10**30, 1], "returns": 10**30 - 1},
        {"name": "third", "args": [1, 1], "returns": 0},
    ]
    assert len(json.loads(repo.read("cases/wrap/cases.json"))) == 1
    assert "minus(a, b)" in repo.read("cases/sums/README.md")
    assert "Exercism" in repo.read("cases/sums/README.md")
    assert repo.verdicts({"you": "lambda a,b:a-b"}, puzzle="sums") == {"you": "pass"}


def test_null_is_a_result_and_stands_in_for_a_missing_argument(tmp_path):
    cases = [case("one", {"a": 1, "b": 2}, None), case("two", {"b": 2}, None)]
    made = read_exercise(exercise(tmp_path, cases))
    assert b'"args":[null,2],"returns":null' in made.files["cases.json"]


@pytest.mark.parametrize(
    ("cases", "name", "wanted", "cause"),
    [
        ([], "sums", None, "has no cases"),
        ([case("a", {}, 1)], "../up", None, "cannot name a puzzle"),
        ([case("a", {}, 1)], "sums", "minsu", "did you mean 'minus'"),
        ([case("a", {}, {"error": ""})], "sums", None, "1 case expecting an error"),
        ([{"description": "a"}], "sums", None, "case 'a' needs"),
    ],
)
def test_a_bad_exercise_is_refused(tmp_path, cases, name, wanted, cause):
    with pytest.raises(FileError, match=cause):
        read_exercise(exercise(tmp_path, cases, name), wanted)


def test_what_the_judge_would_refuse_is_not_imported(repo):
    data = exercise(repo.temp, [case("a", {}, json.loads("[" * 150 + "]" * 150))])
    said = repo.golf("import", "exercism", data, status=2).stderr
    assert "cases/sums/cases.json" in said and "nested deeper" in said
    assert tree(repo.root) == {repo.root / "cases": False}


@pytest.mark.parametrize(
    ("odd", "reason"),
    [
        ([case("odd", {"a": 5}, 3, scenarios=["random"])], "chance"),
        ([case("odd", {"a": 5, "f": "(x, y) -> x + y"}, 3)], "function in words"),
        ([case("odd", {"a": 5, "f": "fn(x) -> true"}, 3)], "function in words"),
        ([case("odd", {"a": 5}, {"size": "size >= 3 && size <= 9"})], "expression"),
        ([case("odd", {"a": 5, "b": "sums.minus"}, 3)], "expression"),
        ([case("odd", {"a": 5, "b": "minus(a)"}, 3)], "expression"),
        ([case("odd", {"a": [0, "ln(2)/2"]}, 3)], "expression"),
        ([case("odd", {"a": 5}, "pi")], "expression"),
        ([case("odd", {"a": 5, "from": ["poem.txt"]}, 3)], "files"),
        ([case("odd", {"a": 5, "files": ["other.txt"]}, 3)], "files"),
        ([case("odd", {"a": 5, "b": 6}, 3), case("odd", {"b": 6, "a": 5}, 4)], "different results"),
    ],
)
def test_a_case_that_only_describes_a_test_is_named_and_left_out(tmp_path, odd, reason):
    made = read_exercise(exercise(tmp_path, [case("plain", {"a": 1}, 2), *odd]))
    [(why, names)] = made.left_out.items()
    assert reason in why and names == ["odd"] * len(odd)
    assert json.loads(made.files["cases.json"]) == [{"name": "plain", "args": [1], "returns": 2}]


def test_text_that_only_looks_like_code_is_kept(tmp_path):
    texts = ["A + A == B", "x(y)z", "e", "pi", "example.com", "(a) b"]
    cases = [case(text, {"text": text, "size": 1}, text) for text in texts]
    assert read_exercise(exercise(tmp_path, cases)).left_out == {}


def test_a_property_that_cannot_be_judged_is_passed_over_or_refused(tmp_path):
    steps = [case("steps", {"operations": [{"do": "pop", "expected": 1}]}, {}, "run")]
    data = exercise(tmp_path, [*steps, case("plain", {"a": 1}, 2)])
    assert list(read_exercise(data).left_out.values()) == [["steps"]]
    with pytest.raises(FileError, match=r"'run' cannot be judged.*steps.*these can: minus"):
        read_exercise(data, "run")
