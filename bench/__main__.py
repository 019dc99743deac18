"""This module runs the benchmarks, and prints their findings as a Markdown table.

A benchmark is a module with `rows`, which are timed here, or with `findings`, which it has
measured itself. Either takes a workspace, and by name any of the options below.
"""

import argparse
import inspect
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from contextvars import Context, copy_context
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from bench.measure import (
    CHECKOUT,
    PROJECT,
    Finding,
    Row,
    at_most,
    run,
    side_by_side,
    two_cores,
)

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
    "site",
)
_SIZE_AGAINST = 0.2
_FEWEST_ROUNDS_AGAINST = 2
_NOISE = 1.05


def main() -> None:
    options = _parse_options()
    print("| work | against | measured | reach |\n|---|---|---|---|")
    for name in options.names:
        print(f"Measuring: {name}", file=sys.stderr)
        with tempfile.TemporaryDirectory(prefix="golf-bench-") as folder, two_cores():
            for finding in _findings(name, Path(folder).resolve(), options):
                print(_line(finding), flush=True)


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make bench ARGS=")
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    add("--only", default="", metavar="TEXT", help="only the timed rows whose work has this text")
    add("--against", type=_absolute, metavar="DIR", help="compare with this other checkout")
    add("--size", type=float, help=f"scales the larger work: 1, or {_SIZE_AGAINST} with --against")
    add("--rounds", type=int, help="measure each timed row this many times")
    add("--tasks", type=_absolute, help="contest, pack: ARC tasks")
    add("--entries", type=_absolute, help="contest, pack: a team's taskNNN.py")
    add("--scale", type=float, default=1, help="contest: scales generated CPU time")
    add("--seconds", type=float, default=15, help="pack: the search for each entry")
    add("--sample", type=int, help="pack: only this many of the packed entries")
    add("--full", action="store_true", help="contest: at full size, in ten minutes")
    options = parser.parse_args()
    for name in options.names:
        if name not in BENCHMARKS:
            parser.error(f"no benchmark {name}; there are {', '.join(BENCHMARKS)}")
    if options.against and not (options.against / "harness").is_dir():
        parser.error(f"{options.against} is no checkout of the harness")
    if not options.names:
        options.names = list(BENCHMARKS)
        if options.against:
            options.names.remove("site")  # It takes minutes, and has baselines of its own.
    if options.size is None:
        options.size = 1
        if options.against:
            options.size = _SIZE_AGAINST
    if not 0 < options.size <= 1:
        parser.error("--size must be above 0, and at most 1")
    return options


def _absolute(path: str) -> Path:
    return Path(path).resolve()


def _findings(name: str, folder: Path, options: argparse.Namespace) -> Iterator[Finding]:
    module = import_module(f"bench.{name}")
    if hasattr(module, "rows"):
        benchmark = _with_options(module.rows, options)
    elif options.only:
        return
    else:
        benchmark = _with_options(module.findings, options)
    if options.against:
        yield from _against_checkout(benchmark, folder, options)
        return
    _save_bytecode(folder)
    with closing(benchmark(folder)) as items:
        for item in items:
            if isinstance(item, Finding):
                yield item
            elif options.only in item.work:
                yield from _against_baselines(item, options.rounds or item.rounds)


def _with_options(function: Callable[..., Any], options: argparse.Namespace) -> Callable[..., Any]:
    wanted = inspect.signature(function).parameters
    return partial(function, **{name: vars(options)[name] for name in wanted if name in options})


def _save_bytecode(workspace: Path) -> None:
    """Keep the first command from being timed while it compiles the harness."""
    run([sys.executable, "-m", "compileall", "-q", str(CHECKOUT.get() / "harness")], workspace)


def _against_baselines(row: Row, rounds: int) -> Iterator[Finding]:
    others = [baseline.measure for baseline in row.baselines]
    ours, *figures = side_by_side(row.measure, *others, rounds=rounds)
    for baseline, theirs in zip(row.baselines, figures, strict=True):
        yield at_most(row.work, baseline.name, ours, theirs, baseline.at_most, row.unit)


def _against_checkout(
    benchmark: Callable[..., Any], folder: Path, options: argparse.Namespace
) -> Iterator[Finding]:
    """Set the benchmark up once for each checkout, and let the two take turns at each row."""
    here = _context_of(PROJECT, folder / "ours")
    there = _context_of(options.against, folder / "them")
    against = f"`{options.against.name}`"
    with closing(benchmark(folder / "ours")) as ours, closing(benchmark(folder / "them")) as theirs:
        while item := here.run(next, ours, None):
            other = there.run(next, theirs)
            if isinstance(item, Finding):
                yield Finding(item.work, against, f"{item.measured}; there {other.measured}")
            elif options.only in item.work:
                sides = partial(here.run, item.measure), partial(there.run, other.measure)
                rounds = options.rounds or max(item.rounds, _FEWEST_ROUNDS_AGAINST)
                our_figure, their_figure = side_by_side(*sides, rounds=rounds)
                yield at_most(item.work, against, our_figure, their_figure, _NOISE, item.unit)


def _context_of(checkout: Path, workspace: Path) -> Context:
    """Return a context whose commands run this checkout, and make its workspace."""
    workspace.mkdir()
    context = copy_context()
    context.run(CHECKOUT.set, checkout)
    context.run(_save_bytecode, workspace)
    return context


def _line(finding: Finding) -> str:
    reach = finding.reach
    if finding.is_met:
        reach += ": met"
    elif finding.is_met is not None:
        reach += ": **missed**"
    return f"| {finding.work} | {finding.against} | {finding.measured} | {reach} |"


main()
