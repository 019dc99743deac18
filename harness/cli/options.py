"""The commands share this way to find the repository, and these flags."""

import inspect
import re
import shutil
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from harness.errors import GolfError
from harness.judge.judge import Options
from harness.repository import SOLUTIONS, Repository, find_root


def open_repository(near: Path | None = None) -> Repository:
    """Open the repository that holds an entry's file, or else the one around the current folder."""
    root = None
    if near is not None and near.absolute().parent.parent.name == SOLUTIONS:
        root = find_root(near.parent)
    root = root or find_root(Path())
    if not root:
        raise GolfError(
            f"{Path.cwd()}: no cases/ folder here or above; "
            "name a repository with -C DIR, or start one with `golf init`"
        )
    return Repository(root)


def complete_puzzle(ctx: typer.Context, incomplete: str) -> list[str]:
    root = find_root(Path(ctx.find_root().params.get("folder") or ".").expanduser())
    if root is None:
        return []
    try:
        return [name for name in Repository(root).puzzle_names if name.startswith(incomplete)]
    except GolfError:
        return []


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
    unconfined: Annotated[
        bool,
        typer.Option("--unconfined", help="Run everyone's entries even if nothing confines them."),
    ] = False,
) -> Options:
    if unconfined and require_sandbox:
        raise typer.BadParameter("it contradicts --require-sandbox", param_hint="--unconfined")
    if python and re.fullmatch(r"\d+(\.\d+){0,2}t?", python):
        python = _python_of(python)
    return Options(
        jobs=jobs,
        cache=not no_cache,
        engine=engine,
        python=python,
        require_sandbox=require_sandbox,
        unconfined=unconfined,
    )


def _python_of(version: str) -> str:
    """Return the program of a version such as 3.13, 3.13.2 or 3.14t."""
    from harness.run.finding import find_python, minor_release, python_at

    release = version.removesuffix("t")
    command = f"python{minor_release(release)}"
    if release != version:
        command += "t"
        if shutil.which(command) and python_at(command).is_release(release):
            return command
    elif found := find_python(version):
        return found.executable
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
