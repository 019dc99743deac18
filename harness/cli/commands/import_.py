from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from harness.cli.console import out, progress
from harness.errors import GolfError
from harness.features.create.adding import ExistsError
from harness.features.create.code_golf import read_clone
from harness.features.create.draft import Draft, LeftOut
from harness.features.create.exercism import read_exercise
from harness.features.create.importing import (
    Entries,
    Imported,
    import_arc,
    import_course,
    import_puzzles,
)
from harness.features.create.kattis.finding import read_packages
from harness.notices import log
from harness.repository import CASES, SOLUTIONS, find_root
from harness.text import plural, some, visible

_CASES_NAMED = 6

command = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Bring in the course's puzzles, or another format's.\n\nExample: golf import course",
)

ForceFlag = Annotated[
    bool,
    typer.Option("--force", help="Replace a puzzle's whole folder, or an entry; a copy is kept."),
]


@command.command()
def course(
    puzzles: Annotated[
        list[str] | None, typer.Argument(metavar="[PUZZLE]...", help="Only these puzzles.")
    ] = None,
    force: ForceFlag = False,
) -> None:
    """Import the harness's own puzzles, without entries, so that a round can open on them.

    Example: golf import course pegs fences
    """
    _show(import_course(_root(), puzzles or (), force, progress))


@command.command()
def arc(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", help="A task's .json file, a folder, a zip or a tar."),
    ] = None,
    entries: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A folder or archive of entries named as the tasks are."),
    ] = None,
    golfer: Annotated[str | None, typer.Option(metavar="NAME", help="Whose they are.")] = None,
    force: ForceFlag = False,
) -> None:
    """Import ARC tasks, under the Google Code Golf Championship's rules.

    Without PATH, it brings in entries for tasks that are here already.

    Example: golf import arc tasks.zip --entries submission --golfer you
    """
    team = None
    if entries is not None and golfer is not None:
        team = Entries(golfer, entries)
    elif entries is not None or golfer is not None:
        raise GolfError("--entries DIR and --golfer NAME go together")
    elif not paths:
        raise GolfError("name the tasks to import: a .json file, a folder or an archive")
    _show(import_arc(_root(), paths or [], team, force, progress), team)


@command.command()
def exercism(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A canonical-data.json.")],
    wanted: Annotated[
        str | None,
        typer.Option("--property", metavar="NAME", help="The function, if it tests several."),
    ] = None,
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="The puzzle's name; else the exercise's."),
    ] = None,
    force: ForceFlag = False,
) -> None:
    """Import an Exercism exercise. Cases that cannot be judged are named, and left out.

    Example: golf import exercism canonical-data.json --property allergicTo
    """
    try:
        _import([read_exercise(file, wanted, name)], force)
    except ExistsError as error:
        # An exercise's second property would take the name, and the place, of its first.
        raise GolfError(f"{error}, and --name NAME puts this one beside it") from error


@command.command()
def kattis(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", help="A package's folder or zip, or a folder of them."),
    ],
    force: ForceFlag = False,
) -> None:
    """Import Kattis problem packages, in the legacy or the current format.

    Example: golf import kattis problemtools/examples
    """
    _import(read_packages(*paths), force)


@command.command("code-golf")
def code_golf(
    clone: Annotated[Path, typer.Argument(metavar="DIR", help="A clone of code-golf/code-golf.")],
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[HOLE]...", help="Only the holes with these ids.")
    ] = None,
    force: ForceFlag = False,
) -> None:
    """Import the holes of code.golf whose answers are data, under its rules.

    Example: golf import code-golf ../code-golf fizz-buzz emojify
    """
    _import(read_clone(clone, ids or ()), force)


def _root() -> Path:
    return find_root(Path()) or Path()


def _import(drafts: Iterable[Draft | LeftOut], force: bool) -> None:
    _show(import_puzzles(_root(), drafts, force, progress))


def _show(done: Imported, entries: Entries | None = None) -> None:
    for line in (*_summary(done, _root(), entries), *_left_out(done)):
        out.print(visible(line), soft_wrap=True)
    for notice in done.notices:
        log.warning(notice)


def _summary(done: Imported, root: Path, entries: Entries | None) -> Iterator[str]:
    names = sorted(draft.name for draft in done.puzzles)
    if names:
        where = some(str(root / CASES / name) for name in names)
        yield f"Imported {plural(len(names), 'puzzle')}, {plural(done.cases, 'case')}: {where}"
    if done.is_ordered:
        yield "golf.toml now lists them in their order of play."
    if entries and done.entry_sizes:
        count = plural(len(done.entry_sizes), "entry")
        size = plural(sum(done.entry_sizes), "byte")
        yield f"Imported {count}, {size}: {root / SOLUTIONS}/*/{entries.golfer}.py"
    if done.unchanged_puzzles:
        yield f"Already here, unchanged: {plural(done.unchanged_puzzles, 'puzzle')}."
    if done.unchanged_entries:
        yield f"Already here, unchanged: {plural(done.unchanged_entries, 'entry')}."


def _left_out(done: Imported) -> Iterator[str]:
    cases: dict[str, list[str]] = defaultdict(list)
    for draft in done.puzzles:
        for reason, names in draft.left_out.items():
            cases[reason] += [f"'{name}'" for name in names]
    for reason, names in cases.items():
        if names:
            yield f"Left out {plural(len(names), 'case')} {reason}: {some(names, _CASES_NAMED)}"
    puzzles = defaultdict(list)
    for each in done.left_out:
        puzzles[each.reason].append(each.name)
    for reason, names in puzzles.items():
        yield f"Left out {plural(len(names), 'puzzle')} ({reason}): {', '.join(names)}"
