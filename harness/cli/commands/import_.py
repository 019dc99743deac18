from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from harness.cli.console import out, progress
from harness.errors import GolfError
from harness.features.create.arc import read_tasks
from harness.features.create.code_golf import read_holes
from harness.features.create.draft import Draft, LeftOut
from harness.features.create.exercism import read_exercise
from harness.features.create.importing import Entries, Imported, run_import
from harness.features.create.kattis import read_packages
from harness.features.create.staging import ExistsError
from harness.notices import log
from harness.puzzle.config import load_config
from harness.repository import CASES, SOLUTIONS, find_root
from harness.text import plural, visible

_CASES_NAMED = 6

command = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Bring in puzzles from another format.\n\nExample: golf import arc tasks.zip",
)

ForceFlag = Annotated[
    bool,
    typer.Option("--force", help="Replace what differs: a puzzle's whole folder, an entry's file."),
]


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
    """ARC tasks, under the Google Code Golf Championship's rules.

    Without PATH, it brings in entries for tasks that are here already.

    Example: golf import arc tasks.zip --entries submission --golfer you
    """
    if (entries is None) != (golfer is None):
        raise GolfError("--entries DIR and --golfer NAME go together")
    team = None if entries is None or golfer is None else Entries(golfer, entries)
    if not (paths or team):
        raise GolfError("name the tasks to import: a .json file, a folder or an archive")
    done = _import(read_tasks(*paths or ()), force, team)
    if done.puzzles and load_config(_root()).points != "championship":
        log.warning('For the championship\'s points, put points = "championship" in golf.toml.')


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
    """An Exercism exercise. Cases that cannot be judged are named, and left out.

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
    """Kattis problem packages, in the legacy or the current format.

    Example: golf import kattis problemtools/examples
    """
    _import(read_packages(*paths), force)


@command.command("code-golf")
def code_golf(
    clone: Annotated[Path, typer.Argument(metavar="DIR", help="A clone of code-golf/code-golf.")],
    holes: Annotated[
        list[str] | None, typer.Argument(metavar="[HOLE]...", help="Only the holes with these ids.")
    ] = None,
    force: ForceFlag = False,
) -> None:
    """The holes of code.golf whose answers are data, under its rules.

    Example: golf import code-golf ../code-golf fizz-buzz emojify
    """
    _import(read_holes(clone, holes or ()), force)


def _root() -> Path:
    return find_root(Path()) or Path()


def _import(
    drafts: Iterable[Draft | LeftOut], force: bool, entries: Entries | None = None
) -> Imported:
    root = _root()
    done = run_import(root, drafts, entries, force, progress)
    for line in _summary(done, root, entries):
        out.print(visible(line), soft_wrap=True)
    for draft in done.puzzles:
        for note in draft.notes:
            log.warning(note)
    if done.strays:
        count = plural(len(done.strays), "file")
        log.warning(f"Left out {count} named after no puzzle here, such as {done.strays[0]}.")
    return done


def _summary(done: Imported, root: Path, entries: Entries | None) -> Iterator[str]:
    if names := sorted(draft.name for draft in done.puzzles):
        where = f"{root / CASES / names[0]}{f' to {names[-1]}' if names[1:] else ''}"
        yield f"Imported {plural(len(names), 'puzzle')}, {plural(done.cases, 'case')}: {where}"
    if entries and (sizes := done.entry_sizes):
        count, where = plural(len(sizes), "entry"), str(root / SOLUTIONS)
        yield f"Imported {count}, {plural(sum(sizes), 'byte')}: {where}/*/{entries.golfer}.py"
    if done.unchanged_puzzles:
        yield f"Already here, unchanged: {plural(done.unchanged_puzzles, 'puzzle')}."
    if done.unchanged_entries:
        yield f"Already here, unchanged: {plural(done.unchanged_entries, 'entry')}."
    yield from _left_out(done)


def _left_out(done: Imported) -> Iterator[str]:
    cases: dict[str, list[str]] = defaultdict(list)
    for draft in done.puzzles:
        for reason, names in draft.left_out.items():
            cases[reason] += names
    for reason, names in cases.items():
        if names:
            named = [f"'{name}'" for name in names[:_CASES_NAMED]] + ["…"] * (
                len(names) > _CASES_NAMED
            )
            yield f"Left out {plural(len(names), 'case')} {reason}: {', '.join(named)}"
    puzzles = defaultdict(list)
    for each in done.left_out:
        puzzles[each.reason].append(each.name)
    for reason, names in puzzles.items():
        yield f"Left out {plural(len(names), 'puzzle')} ({reason}): {', '.join(names)}"
