"""These tests cover `golf import arc`, archives, and what an import may replace."""

import gzip
import json
import os
import stat
import tarfile
import zipfile

import pytest

from harness.errors import FileError, GolfError
from harness.features.create import sources
from harness.features.create.arc import read_tasks
from harness.features.create.importing import Entries
from harness.repository import Repository
from tests.features.create.support import bundle, tree

EXAMPLE = {"input": [[1, 2]], "output": [[2, 1]]}
TASK = json.dumps({"train": [EXAMPLE] * 2, "test": [EXAMPLE], "arc-gen": [EXAMPLE]}).encode()
ENTRY = b"#coding:L1\r\np=lambda g:[r[::-1]for r in g]#\xe9\r\n"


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
    assert rules.complete and rules.limits.seconds >= 30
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
