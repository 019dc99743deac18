"""The ways in for a newcomer: the board, the wheel and `make`."""

import shutil
import subprocess
import sys
import zipfile

from tests.support import PROJECT


def test_a_shorter_file_takes_first_place_and_the_board_follows(repo):
    repo.puzzle()
    repo.judge({"old": "print(input()[::-1])"})
    assert not (repo.root / "scoreboard.md").exists()
    repo.golf("score", "--check", status=1)
    repo.golf("score")
    repo.golf("score", "--check")
    board = repo.read("scoreboard.md")

    repo.write("solutions/reverse/new.py", "lambda s:s[::-1]\n")
    repo.golf("score", "--check", status=1)
    assert repo.read("scoreboard.md") == board
    entries = repo.json("score", "--strict")["entries"]
    assert [(entry["golfer"], entry["rank"]) for entry in entries] == [("new", 1), ("old", 2)]
    repo.write("solutions/reverse/bad.py", "")
    repo.golf("score", "--strict", status=1)


def test_the_wheel_holds_every_file_of_the_package(tmp_path):
    build = [
        sys.executable,
        "-m",
        "hatchling",
        "build",
        "--target",
        "wheel",
        "--directory",
        tmp_path,
    ]
    subprocess.run(build, cwd=PROJECT, check=True, capture_output=True)
    [wheel] = tmp_path.glob("golf_harness-*.whl")
    wanted = {
        file.relative_to(PROJECT).as_posix()
        for file in (PROJECT / "harness").rglob("*")
        if file.is_file() and {"__pycache__", "node_modules"}.isdisjoint(file.parts)
    }
    assert wanted <= set(zipfile.ZipFile(wheel).namelist())


def test_make_says_what_to_install(tmp_path):
    for name in ("Makefile", "pyproject.toml"):
        shutil.copy(PROJECT / name, tmp_path)
    shutil.copytree(PROJECT / "requirements", tmp_path / "requirements")
    done = subprocess.run(["make", "score", "PYTHON=false"], cwd=tmp_path, capture_output=True)
    assert done.returncode != 0
    assert b"needs Python 3.11 or later" in done.stderr


def test_make_works_in_a_clone_that_was_moved(repo):
    """Of a moved virtual environment only the interpreter still works."""
    repo.write("requirements/run.txt", "")
    repo.write("pyproject.toml", "")
    repo.write(".venv/bin/python", f'#!/bin/sh\nexec "{sys.executable}" "$@"').chmod(0o755)
    repo.write(".venv/run.ok", "")
    make = ["make", "--file", PROJECT / "Makefile", "score"]
    subprocess.run(make, cwd=repo.root, env=repo.env, check=True, capture_output=True)
    assert repo.read("scoreboard.md")
