import shlex
from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from harness.cli.console import out
from harness.features.create.init import (
    FIRST_KIND,
    FIRST_PUZZLE,
    REQUIREMENTS,
    Started,
    start_repository,
)
from harness.features.create.new import example_of
from harness.features.create.origin import is_local, own_origin, stated_origin
from harness.notices import log
from harness.puzzle.config import CONFIG_FILE
from harness.text import visible


def command(
    folder: Annotated[
        Path, typer.Argument(metavar="[DIR]", help="Where to start it.", show_default=False)
    ] = Path(),
    harness: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            help="Where to install the harness from; by default, where this came from.",
        ),
    ] = None,
) -> None:
    """Start a repository of your own, with workflows and a first puzzle.

    Files that are there already are left as they are.

    Example: golf init my-course
    """
    origin = own_origin() if harness is None else stated_origin(harness)
    started = start_repository(folder, origin)
    for label, style, paths in (
        ("wrote", "green", started.written),
        ("kept ", "yellow", started.kept),
    ):
        for path in paths:
            out.print(Text.assemble("  ", (label, style), "  ", visible(str(path))), soft_wrap=True)
    if not started.written:
        out.print("", "Everything was there already.", sep="\n")
        return
    steps = [] if folder == Path() else [f"cd {shlex.quote(str(folder))}"]
    if not (folder / ".git").exists():
        steps.append("git init --initial-branch=main")
    if any(FIRST_PUZZLE in path.parts for path in started.written):
        steps.append(example_of(FIRST_KIND).saving_command(Path(), FIRST_PUZZLE))
    _show_choices(folder, started.written, origin)
    out.print("", Text("Next:", "bold"), sep="\n")
    steps.append("make score" if folder / "Makefile" in started.written else "golf score")
    for step in steps:
        out.print(f"  {visible(step)}", soft_wrap=True)
    if folder / "README.md" in started.written:
        out.print("", "README.md says how to add puzzles and how to put it on GitHub.", sep="\n")
    _warn(folder, started, origin, is_stated=harness is not None)


def _show_choices(folder: Path, written: list[Path], origin: str) -> None:
    """What was decided for the organiser, and where to decide otherwise."""
    if folder / CONFIG_FILE in written:
        out.print(
            "\nThe `―` discount is on: up to ten of them in an entry count as one byte each.",
            "To count plain bytes, set `count.discount = {}` in golf.toml.",
            sep="\n",
        )
    if folder / REQUIREMENTS in written and not is_local(origin):
        out.print(f"\n{REQUIREMENTS} installs the harness from {origin}", soft_wrap=True)


def _warn(folder: Path, started: Started, origin: str, is_stated: bool) -> None:
    if folder / ".gitattributes" in started.kept:
        log.warning(
            ".gitattributes was kept. So that git converts no line ends in entries and cases, "
            "it needs the lines `solutions/** -text` and `cases/** -text`."
        )
    if folder / REQUIREMENTS in started.kept and is_stated:
        log.warning(f"{REQUIREMENTS} was kept, so --harness changed nothing; edit that file.")
    elif folder / REQUIREMENTS in started.written and is_local(origin):
        log.warning(
            f"{REQUIREMENTS} installs the harness from this machine, which GitHub cannot reach. "
            "Before you push, put the harness's git+https:// URL there."
        )
