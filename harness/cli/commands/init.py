import shlex
from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from harness.cli.console import out
from harness.features.create.init import Started, start_repository
from harness.features.create.origin import is_local
from harness.features.create.scaffold import REQUIREMENTS, Choices
from harness.notices import log
from harness.puzzle.config import CONFIG_FILE
from harness.text import every_blank_shown

HarnessOption = Annotated[
    str | None,
    typer.Option(
        metavar="URL", help="Where to install the harness from; by default, where this came from."
    ),
]


def command(
    folder: Annotated[
        Path, typer.Argument(metavar="[DIR]", help="Where to start it.", show_default=False)
    ] = Path(),
    harness: HarnessOption = None,
    maintainer: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="An organiser's GitHub name; repeat it for several."),
    ] = None,
    auto_merge: Annotated[
        bool, typer.Option("--auto-merge", help="Admit passing entries with no maintainer's label.")
    ] = False,
    site: Annotated[
        bool, typer.Option("--site", help="Publish a site to play on, on GitHub Pages.")
    ] = False,
) -> None:
    """Start a repository of your own, with workflows and a first puzzle.

    Files that are there already are left as they are.

    Example: golf init contest --maintainer you --auto-merge --site
    """
    choices = Choices(tuple(maintainer or ()), auto_merge, site)
    started = start_repository(folder, harness, choices)
    show_paths("wrote", "green", started.written)
    show_paths("kept ", "yellow", started.kept)
    if started.written:
        _show_defaults(folder, started)
        _show_next_steps(folder, started)
    else:
        out.print("\nEverything was there already.")
    for notice in started.notices:
        log.warning(notice)


def show_paths(label: str, style: str, paths: list[Path]) -> None:
    for path in paths:
        out.print(
            Text.assemble("  ", (label, style), "  ", every_blank_shown(str(path))), soft_wrap=True
        )


def _show_defaults(folder: Path, started: Started) -> None:
    """Say what was chosen for the organiser, and where to choose otherwise."""
    if folder / CONFIG_FILE in started.written:
        out.print("\nThe `―` discount is on: up to ten of them in an entry count as one byte each.")
        out.print("To count plain bytes, set `count.discount = {}` in golf.toml.")
    if folder / REQUIREMENTS in started.written and not is_local(started.origin):
        out.print(f"\n{REQUIREMENTS} installs the harness from {started.origin}", soft_wrap=True)


def _show_next_steps(folder: Path, started: Started) -> None:
    steps = []
    if folder != Path():
        steps.append(f"cd {shlex.quote(str(folder))}")
    if not (folder / ".git").exists():
        steps.append("git init --initial-branch=main")
    if started.first_entry:
        steps.append(started.first_entry)
    if folder / "Makefile" in started.written:
        steps.append("make score")
    else:
        steps.append("golf score")
    out.print(Text("\nNext:", "bold"))
    for step in steps:
        out.print(f"  {every_blank_shown(step)}", soft_wrap=True)
    if folder / "README.md" in started.written:
        out.print("\nREADME.md says how to add puzzles, put it on GitHub, and hold a round.")
