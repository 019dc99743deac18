"""This module measures JavaScript and PowerShell entries against one start of their runtimes."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from bench.measure import Baseline, Finding, Measure, Row, printed_by, scaled, timing

_NODE_PROGRAM = 'console.log(require("fs").readFileSync(0,"utf8").trim())'
_PWSH_PROGRAM = "$input"
# This times judging on one core, by a harness that has started and tested the runtime already.
_JUDGING = """
import time
from harness import Judge, Options, Repository
repository = Repository({root!r})
[entry] = repository.entries()
with Judge(repository, Options(cache=False, jobs=1)) as judge:
    judge.judge(entry)
    started = time.perf_counter()
    assert judge.judge(entry).passed
    print(time.perf_counter() - started)
"""


def rows(workspace: Path, size: float) -> Iterator[Row | Finding]:
    if shutil.which("node"):
        start = _one_start(workspace / "echo.js", _NODE_PROGRAM, ["node"])
        function = _judging(workspace / "function", ".js", "s=>s", 200)
        yield Row("a JavaScript function, 200 cases", function, [start._replace(at_most=3)], 7)
        program = _per_case(workspace / "node", ".js", _NODE_PROGRAM, scaled(40, size))
        yield Row("a JavaScript program, per case", program, [start], rounds=3)
    else:
        yield Finding("JavaScript entries", "", "not measured: it needs `node`")
    if shutil.which("pwsh"):
        start = _one_start(workspace / "echo.ps1", _PWSH_PROGRAM, ["pwsh", "-NoProfile", "-File"])
        program = _per_case(workspace / "pwsh", ".ps1", _PWSH_PROGRAM, 4)
        yield Row("a PowerShell program, per case", program, [start], rounds=3)
    else:
        yield Finding("PowerShell entries", "", "not measured: it needs `pwsh`")


def _one_start(file: Path, source: str, command: list[str]) -> Baseline:
    file.write_text(source)
    return Baseline(f"one start of `{command[0]}`", timing([*command, str(file)], file.parent))


def _per_case(root: Path, extension: str, source: str, cases: int) -> Measure:
    judging = _judging(root, extension, source, cases)
    return lambda: judging() / cases


def _judging(root: Path, extension: str, source: str, cases: int) -> Measure:
    (root / "cases/echo").mkdir(parents=True)
    (root / "solutions/echo").mkdir(parents=True)
    objects = [{"input": str(number), "output": str(number)} for number in range(cases)]
    (root / "cases/echo/cases.json").write_text(json.dumps(objects))
    (root / f"solutions/echo/house{extension}").write_text(source)
    return lambda: printed_by(_JUDGING.format(root=str(root)), root)
