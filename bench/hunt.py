"""This module measures how fast `hunt` throws inputs, beside a fresh interpreter for each."""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from bench import words
from bench.measure import Baseline, Row, golf, run


def rows(workspace: Path) -> Iterator[Row]:
    (words.write_cases(workspace, 10) / "reference.py").write_text(words.REFERENCE)
    program, function = words.write_entries(workspace, [words.PROGRAM, words.FUNCTION])

    def seconds_per_input(entry: Path, engine: str) -> float:
        flags = "--seconds", "3", "--engine", engine, "--json"
        hunted = run(golf(workspace, "hunt", str(entry), *flags), workspace)
        return 1 / float(json.loads(hunted.stdout)["hunt"]["rate"])

    on_plain = cache(lambda: seconds_per_input(program, "plain"))
    plain = [Baseline("a program on the plain engine", on_plain)]
    yield Row("`hunt` on a program, per input", lambda: seconds_per_input(program, "fast"), plain)
    yield Row("`hunt` on a function, per input", lambda: seconds_per_input(function, "fast"), plain)
