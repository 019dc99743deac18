"""What sealing costs a board on which nothing has changed."""

import json
from collections.abc import Iterator
from pathlib import Path

from bench.measure import Finding, at_most, golf, run, side_by_side
from harness.entry.seal import KEYS_VARIABLE, SUFFIX, new_key, public_key_of, seal
from harness.git import git

PUZZLES, GOLFERS = 50, 20


def findings(workspace: Path) -> Iterator[Finding]:
    key = new_key()
    sealed = _repository(workspace / "sealed", public_key_of(key))
    plain = _repository(workspace / "plain", None)

    def score(root: Path) -> float:
        command = golf(root, "score", "--strict")
        return run(["env", f"{KEYS_VARIABLE}={key}", *command], workspace).seconds

    score(sealed), score(plain)
    ours, theirs = side_by_side(lambda: score(sealed), lambda: score(plain), rounds=7)
    doing = f"`score` of {PUZZLES * GOLFERS:,} sealed entries, nothing changed"
    yield at_most(doing, "the same entries, plain", ours, theirs, 2)


def _repository(root: Path, public_key: str | None) -> Path:
    puzzles = [f"p{number}" for number in range(PUZZLES)]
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
