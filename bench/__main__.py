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
    "pack",
    "contest",
)
_OPTIONS = {
    "contest": ("tasks", "entries", "scale", "full"),
    "pack": ("tasks", "entries", "seconds", "sample"),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--tasks", type=_absolute, help="contest, pack: ARC tasks")
    parser.add_argument("--entries", type=_absolute, help="contest, pack: a team's taskNNN.py")
    parser.add_argument("--scale", type=float, default=1, help="contest: scales generated CPU time")
    parser.add_argument("--seconds", type=float, default=15, help="pack: the search for each entry")
    parser.add_argument("--sample", type=int, help="pack: only this many of the packed entries")
    parser.add_argument("--full", action="store_true", help="contest: at full size, in ten minutes")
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
        options = (getattr(arguments, option) for option in _OPTIONS.get(name, ()))
        yield from findings(Path(workspace), *options)


def _absolute(path: str) -> Path:
    return Path(path).resolve()


main()
