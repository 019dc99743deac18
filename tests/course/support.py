"""The project's own puzzles, as their files hold them."""

import json
import runpy
import shutil
import tomllib

from tests.support import PROJECT

CASES = PROJECT / "cases"
PUZZLES = sorted(folder.name for folder in CASES.iterdir() if folder.is_dir())


def read_toml(path):
    return tomllib.loads(path.read_text(encoding="utf-8"))


def settings(puzzle):
    return read_toml(CASES / puzzle / "puzzle.toml")


def statement(puzzle):
    """Return the statement on one line, so that a phrase is found wherever it wraps."""
    return " ".join((CASES / puzzle / "README.md").read_text(encoding="utf-8").split())


def reference(puzzle):
    return runpy.run_path(str(CASES / puzzle / "reference.py"))


def shared_inputs(puzzle):
    """Return each shared case's input in the shape that `generate` gives it."""
    inputs = []
    for file in sorted((CASES / puzzle).glob("*.toml")):
        for case in read_toml(file).get("case", []):
            if isinstance(case.get("input"), list):
                inputs.append("\n".join(case["input"]))
            else:
                inputs += [case[key] for key in ("input", "argv", "args") if key in case]
    return inputs


def copy_without_surprises(repo):
    """Copy the puzzles into a repository in which the shared cases alone decide."""
    shutil.copytree(CASES, repo.root / "cases", dirs_exist_ok=True)
    for puzzle in PUZZLES:
        path = f"cases/{puzzle}/puzzle.toml"
        kept = [line for line in repo.read(path).splitlines() if "surprise_cases" not in line]
        repo.write(path, "\n".join(["surprise_cases = 0", *kept]))


def copy_with_two_cases(repo):
    """Copy the puzzles with only the last two of their small cases, so that judging is quick."""
    copy_without_surprises(repo)
    for puzzle in PUZZLES:
        folder = repo.root / "cases" / puzzle
        cases = read_toml(folder / "cases.toml")["case"][-2:]
        (folder / "cases.toml").unlink()
        (folder / "large.toml").unlink(missing_ok=True)
        (folder / "cases.json").write_text(json.dumps(cases))
