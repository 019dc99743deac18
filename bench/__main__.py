"""Runs the benchmarks, and prints their findings as a Markdown table."""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from bench.measure import Finding

BENCHMARKS = (
    "engine",
    "kinds",
    "watch",
    "hunt",
    "history",
    "languages",
    "rounds",
    "drafts",
    "contest",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--tasks", type=Path, help="contest: ARC tasks, in place of generated ones")
    parser.add_argument("--entries", type=Path, help="contest: a team's taskNNN.py files")
    parser.add_argument("--scale", type=float, default=1, help="contest: scales generated CPU time")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(BENCHMARKS):
        parser.error(
            f"no benchmark {', '.join(sorted(unknown))}; there are {', '.join(BENCHMARKS)}"
        )
    print("| work | against | measured | reach |\n|---|---|---|---|")
    for name in arguments.names or BENCHMARKS:
        for work, against, measured, reach, is_met in _findings(name, arguments):
            verdict = "" if is_met is None else ": met" if is_met else ": **missed**"
            print(f"| {work} | {against} | {measured} | {reach}{verdict} |", flush=True)


def _findings(name: str, arguments: argparse.Namespace) -> Iterator[Finding]:
    print(f"Measuring: {name}", file=sys.stderr)
    findings = import_module(f"bench.{name}").findings
    with tempfile.TemporaryDirectory(prefix="golf-bench-") as workspace:
        if name == "contest":
            tasks, entries = (
                path and path.resolve() for path in (arguments.tasks, arguments.entries)
            )
            yield from findings(Path(workspace), tasks, entries, arguments.scale)
        else:
            yield from findings(Path(workspace))


main()
