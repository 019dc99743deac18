"""This module measures what sealing costs a board on which nothing has changed."""

import json
from collections.abc import Iterator
from pathlib import Path

from bench.measure import Baseline, Measure, Row, golf, scaled, timing, warmed
from harness.entry.seal import KEYS_VARIABLE, SUFFIX, new_key, public_key_of, seal
from harness.git import git

PUZZLES, GOLFERS = 50, 20


def rows(workspace: Path, size: float) -> Iterator[Row]:
    key, puzzles = new_key(), scaled(PUZZLES, size)

    def scoring(root: Path) -> Measure:
        command = ["env", f"{KEYS_VARIABLE}={key}", *golf(root, "score", "--strict")]
        return warmed(timing(command, workspace))

    sealed = _repository(workspace / "sealed", puzzles, public_key_of(key))
    plain = _repository(workspace / "plain", puzzles, None)
    yield Row(
        f"`score` of {puzzles * GOLFERS:,} sealed entries, nothing changed",
        scoring(sealed),
        [Baseline("the same entries, plain", scoring(plain), 2)],
        rounds=7,
    )


def _repository(root: Path, count: int, public_key: str | None) -> Path:
    puzzles = [f"p{number}" for number in range(count)]
    tree = {}
    for puzzle in puzzles:
        tree[f"cases/{puzzle}/cases.json"] = b'[{"input": "ab", "output": "ba"}]'
        for golfer in range(GOLFERS):
            source = f"lambda s:s[::-1]or'{puzzle}{'-' * golfer}'".encode()
            path = f"solutions/{puzzle}/g{golfer}.py"
            if public_key:
                path, source = path + SUFFIX, seal(puzzle, f"g{golfer}", source, public_key)
            tree[path] = source
    if public_key:
        text = f'puzzles = {json.dumps(puzzles)}\npublic_key = "{public_key}"\n'
        tree["rounds/bench.toml"] = text.encode()
    for path, data in tree.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(data)
    git(root, "init", "--quiet")
    git(root, "add", "--all")
    git(root, "-c", "user.name=you", "-c", "user.email=you@example.invalid", "commit", "-qm", "All")
    return root
