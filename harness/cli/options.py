"""What the commands share: finding the repository, and the flags of those that judge."""

import inspect
import re
import shutil
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from harness.entry.entry import Entry
from harness.entry.seal import SUFFIX
from harness.errors import GolfError
from harness.judge.judge import Options
from harness.notices import log
from harness.repository import SOLUTIONS, Repository, find_root
from harness.run.runtime import python_at


def open_repository(near: Path | None = None) -> Repository:
    """The repository that holds an entry's file, or else the one around the current folder."""
    is_entry = near is not None and near.absolute().parent.parent.name == SOLUTIONS
    root = (near and is_entry and find_root(near.parent)) or find_root(Path())
    if not root:
        raise GolfError(
            f"{Path.cwd()}: no cases/ folder here or above; "
            "name a repository with -C DIR, or start one with `golf init`"
        )
    return Repository(root)


def note_labels(repository: Repository, entries: Iterable[Entry]) -> None:
    """Say how `anna.smith.py` is read, unless `anna` shows by another file that she knows."""
    entered = (entry for entry in entries if entry.language and entry.path.startswith(SOLUTIONS))
    labelled = {_golfer_and_label(entry.path): entry for entry in entered}
    if any(label for _, label in labelled):
        on_disk = {
            _golfer_and_label(file.name) for file in repository.root.glob(f"{SOLUTIONS}/*/*")
        }
        names_used = Counter(golfer for golfer, _ in on_disk | labelled.keys())
        for (golfer, label), entry in labelled.items():
            if label and names_used[golfer] == 1:
                log.warning(
                    f"{entry.path} is by {entry.golfer}: '{label}' is read as a label. "
                    f"If it is part of the name, write {golfer}-{label.replace('.', '-')}."
                )


def _golfer_and_label(path: str) -> tuple[str, str]:
    golfer, *rest = path.rpartition("/")[2].lower().removesuffix(SUFFIX).split(".")
    return golfer, ".".join(rest[:-1])


def complete_puzzle(ctx: typer.Context, incomplete: str) -> list[str]:
    root = find_root(Path(ctx.find_root().params.get("folder") or ".").expanduser())
    try:
        names = Repository(root).puzzle_names if root else []
    except GolfError:
        return []
    return [name for name in names if name.startswith(incomplete)]


JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON document instead.")]
PuzzleFlag = Annotated[
    str | None,
    typer.Option(
        "--puzzle",
        metavar="NAME",
        help="The puzzle, for a file outside solutions/.",
        autocompletion=complete_puzzle,
    ),
]
PuzzleNames = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[PUZZLE]...", help="Only these puzzles.", autocompletion=complete_puzzle
    ),
]


def _options(
    jobs: Annotated[
        int | None,
        typer.Option(
            "--jobs", "-j", min=1, max=256, metavar="N", help="Runs at once; one per core."
        ),
    ] = None,
    no_cache: Annotated[
        bool, typer.Option("--no-cache", help="Run everything again, and keep no verdict.")
    ] = False,
    engine: Annotated[
        Literal["fast", "plain"] | None,
        typer.Option(help="Fork a warm interpreter per case, or start a fresh one."),
    ] = None,
    python: Annotated[
        str | None,
        typer.Option(metavar="EXE", help="The CPython that runs entries, or its version."),
    ] = None,
    require_sandbox: Annotated[
        bool, typer.Option("--require-sandbox", help="Refuse to run entries unconfined.")
    ] = False,
) -> Options:
    if python and re.fullmatch(r"\d+(\.\d+){0,2}t?", python):
        python = _python_of(python)
    return Options(
        jobs=jobs, cache=not no_cache, engine=engine, python=python, require_sandbox=require_sandbox
    )


def _python_of(version: str) -> str:
    """The command that starts a version such as 3.13, 3.13.2 or 3.14t."""
    release = version.removesuffix("t")
    command = "python" + ".".join(release.split(".")[:2]) + version[len(release) :]
    for each in filter(shutil.which, [sys.executable] * (release == version) + [command]):
        if python_at(each).is_release(release):
            return each
    raise GolfError(
        f"--python {version}: no Python {version} is on PATH as {command}; give its path instead"
    )


def judging(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the judging flags. It gets them as its first parameter, an `Options`."""
    flags = inspect.signature(_options).parameters
    own = list(inspect.signature(command).parameters.values())[1:]

    @wraps(command)
    def with_flags(**values: Any) -> None:
        command(_options(**{name: values.pop(name) for name in flags}), **values)

    parameters = [*own, *flags.values()]
    with_flags.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_flags.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return with_flags
