"""This module measures `pack` against the packed entries that a championship team handed in."""

import ast
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from bench.measure import Finding, golf, run, two_cores
from harness.features.create.arc import puzzle_name
from harness.features.create.sources import read_sources
from harness.pysource.packed import is_packed, plain
from harness.pysource.syntax import parse
from harness.shorten.names import find_names

_FUNCTION = "p"
_REACH = 1.0


def findings(
    workspace: Path, tasks: Path | None, entries: Path | None, seconds: float, sample: int | None
) -> Iterator[Finding]:
    """`tasks` and `entries` are what `golf import arc` takes. Entries that are not packed are
    left out, and a `sample` is spread evenly over the rest.
    """
    work = f"`pack --seconds {seconds:g}` on two cores, from a team's packed entries"
    if not tasks or not entries:
        yield Finding(work, "", "not measured: it needs --tasks and --entries")
        return
    team = {
        puzzle_name(path): data for path, data in read_sources(entries, ".py") if is_packed(data)
    }
    if not team:
        sys.exit(f"{entries} holds no packed entry.")
    count = min(sample or len(team), len(team))
    names = [sorted(team)[at * len(team) // count] for at in range(count)]
    root, chosen = workspace / "repo", workspace / "tasks"
    for folder in root / "cases", chosen:
        folder.mkdir(parents=True)
    for path, data in read_sources(tasks, ".json"):
        if puzzle_name(path) in names:
            (chosen / path.name).write_bytes(data)
    run(golf(root, "import", "arc", str(chosen)), workspace)
    with two_cores():
        sizes = [(_packed_size(root, name, team[name], seconds), len(team[name])) for name in names]
    ours, theirs = map(sum, zip(*sizes, strict=True))
    measured = (
        f"{ours / theirs:.3f} of the size ({ours:,} bytes against {theirs:,}); of {count}, "
        f"{sum(a < b for a, b in sizes)} are shorter and {sum(a > b for a, b in sizes)} longer"
    )
    work += ", unpacked and given plain names"
    is_met = ours <= _REACH * theirs
    yield Finding(work, "what the team handed in", measured, f"at most {_REACH:.2f}", is_met)


def _packed_size(root: Path, puzzle: str, theirs: bytes, seconds: float) -> int:
    entry, packed = root / "entry.py", root / f"{puzzle}.py"
    entry.write_text(_as_first_written(theirs), "utf-8")
    flags = "--puzzle", puzzle, "-o", str(packed), "--seconds", str(seconds), "--json"
    done = run(golf(root, "pack", str(entry), *flags), root.parent)
    [result] = json.loads(done.stdout)["entries"]
    if result["verdict"] != "pass":
        sys.exit(f"What pack wrote for {puzzle} does not pass.")
    size = packed.stat().st_size
    print(f"{puzzle}: {size} bytes against {len(theirs)}, in {done.seconds:.0f} s", file=sys.stderr)
    return size


def _as_first_written(packed: bytes) -> str:
    """Unpack an entry, and leave none of the team's letters or layout in it."""
    naming = find_names(plain(packed), [_FUNCTION])
    for number, name in enumerate(naming.names):
        if not name.is_fixed:
            for place in name.places:
                naming.pieces[place] = f"value{number}"
    tree = parse("".join(naming.pieces))
    assert tree
    return ast.unparse(tree)
