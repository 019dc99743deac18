"""This module measures how much shorter `pack` makes first drafts than python-minifier does."""

import json
import subprocess
import sys
import tomllib
import warnings
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from bench.measure import Finding, golf, run

_DRAFTS = Path(__file__).with_name("drafts.toml")
_TITLES = {"first": "written before the rewrites", "later": "golfed by habit and written later"}
_REACH = 0.87
_SECONDS = 3


def findings(workspace: Path, size: float = 1) -> Iterator[Finding]:
    warnings.simplefilter("ignore")  # Golfed code is full of `1if`.
    for name, drafts in tomllib.loads(_DRAFTS.read_text("utf-8")).items():
        drafts = drafts[:: round(1 / size)]
        ours = theirs = shortened = 0
        for draft in drafts:
            entry = set_up(workspace / "drafts", draft)
            flags = "-o", str(entry.with_name("packed.py")), "--seconds", str(_SECONDS), "--json"
            printed = run(golf(workspace / "drafts", "pack", str(entry), *flags), workspace).stdout
            score, rival = json.loads(printed)["entries"][0]["score"], minified(draft["source"])
            ours += score
            theirs += rival
            if score < rival:
                shortened += 1
        work = f"`pack --seconds {_SECONDS}` on {len(drafts)} first drafts, {_TITLES[name]}"
        measured = (
            f"{ours / theirs:.2f} of the size ({ours:,} bytes against {theirs:,}); "
            f"shorter on {shortened}"
        )
        yield Finding(work, "python-minifier", measured, f"{_REACH}", ours <= _REACH * theirs)


def minified(source: str) -> int:
    """Return python-minifier's best size, with every option that helps, or else the draft's."""
    minify = import_module("python_minifier").minify
    options = [(renames, hoists) for renames in (False, True) for hoists in (False, True)]
    texts = [
        minify(source, rename_globals=r, rename_locals=r, hoist_literals=h) for r, h in options
    ]
    return min(len(text.encode()) for text in [source, *texts])


def set_up(root: Path, draft: dict[str, Any]) -> Path:
    """Write a puzzle whose answers are the draft's own, and return the draft as its entry."""
    name: str = draft["name"]
    puzzle, entry = root / "cases" / name, root / "solutions" / name / "draft.py"
    for folder in puzzle, entry.parent:
        folder.mkdir(parents=True, exist_ok=True)
    entry.write_text(draft["source"], "utf-8")
    (root / "golf.toml").touch()
    given: list[dict[str, Any]] = [{}]
    for key in "input", "argv", "args":
        if key in draft:
            given = [{key: each} for each in draft[key]]
    cases = [case | _answer(draft["source"], case) for case in given]
    (puzzle / "cases.json").write_text(json.dumps(cases))
    (puzzle / "puzzle.toml").write_text(
        f'complete = true\ncompare.whitespace = "{draft.get("whitespace", "exact")}"'
    )
    return entry


def _answer(source: str, case: dict[str, Any]) -> dict[str, Any]:
    command = [sys.executable, "-Wignore", "-c", source, *case.get("argv", ())]
    text = case.get("input", "") + "\n"
    if printed := subprocess.check_output(command, input=text, encoding="utf-8"):
        return {"output": printed.removesuffix("\n")}
    defined: dict[str, Any] = {}
    exec(source, defined)
    function = [*defined.values()][-1]
    if "args" in case:
        return {"returns": function(*case["args"])}
    return {"output": function(case["input"])}
