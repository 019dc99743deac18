from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from harness.cli.console import notify, out, progress
from harness.create.importers.arc import read_tasks
from harness.create.importers.draft import Draft
from harness.create.importers.exercism import read_exercise
from harness.create.importers.importing import Report, Team, add_entries, add_puzzle
from harness.create.importers.staging import ExistsError, staged
from harness.errors import GolfError
from harness.puzzle.config import load_config
from harness.repository import CASES, SOLUTIONS, Repository, find_root
from harness.text import plural, visible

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
    """ARC tasks, under the rules of the Google Code Golf Championship.

    Without PATH, it brings in entries for tasks that are here already.

    Example: golf import arc tasks.zip --entries submission --golfer you
    """
    if (entries is None) != (golfer is None):
        raise GolfError("--entries DIR and --golfer NAME go together")
    team = None if entries is None or golfer is None else Team(golfer, entries)
    if not (paths or team):
        raise GolfError("name the tasks to import: a .json file, a folder or an archive")
    root = find_root(Path()) or Path()
    rule = load_config(root).points
    if _import(root, read_tasks(*paths or ()), force, team) and rule != "championship":
        notify('For the championship\'s points, put points = "championship" in golf.toml.')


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
    """An Exercism exercise. Cases that expect an error are left out.

    Example: golf import exercism canonical-data.json --property allergicTo
    """
    try:
        _import(find_root(Path()) or Path(), [read_exercise(file, wanted, name)], force)
    except ExistsError as error:
        # An exercise's second property would take the name, and the place, of its first.
        raise GolfError(f"{error}, and --name NAME puts this one beside it") from error


def _import(root: Path, drafts: Iterable[Draft], force: bool, team: Team | None = None) -> bool:
    """Whether any puzzle was written."""
    existing = Repository(root).puzzle_names if (root / CASES).is_dir() else []
    report = Report()
    with staged(root, force) as staging, progress("Importing", None) as advance:
        for draft in drafts:
            add_puzzle(staging, report, Path(CASES, draft.name), draft)
            advance(1)
        if team:
            add_entries(staging, report, Path(SOLUTIONS), team, existing)
    for line in _summary(report, root, team):
        out.print(visible(line), soft_wrap=True)
    if report.strays:
        count = plural(len(report.strays), "file")
        notify(f"Left out {count} named after no puzzle here, such as {report.strays[0]}.")
    return bool(report.puzzles)


def _summary(report: Report, root: Path, team: Team | None) -> Iterable[str]:
    if names := sorted(report.puzzles):
        where = f"{root / CASES / names[0]}{f' to {names[-1]}' if names[1:] else ''}"
        yield f"Imported {plural(len(names), 'puzzle')}, {plural(report.cases, 'case')}: {where}"
    for reason, count in report.left_out.items():
        yield f"Left out {plural(count, 'case')} {reason}."
    if team and report.entries:
        entries = plural(report.entries, "entry", "entries")
        where = str(root / SOLUTIONS / "*" / f"{team.golfer}.py")
        yield f"Imported {entries}, {plural(report.entry_bytes, 'byte')}: {where}"
    if report.unchanged_puzzles:
        yield f"Already here, unchanged: {plural(len(report.unchanged_puzzles), 'puzzle')}."
    if report.unchanged_entries:
        yield f"Already here, unchanged: {plural(report.unchanged_entries, 'entry', 'entries')}."
