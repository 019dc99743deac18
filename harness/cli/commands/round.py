import shlex
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from harness.cli.console import out
from harness.cli.options import complete_puzzle, open_repository
from harness.entry.round import ROUNDS, moment
from harness.entry.seal import KEYS_VARIABLE
from harness.errors import GolfError
from harness.repository import SOLUTIONS, Repository
from harness.rounds.steps import open_round
from harness.text import visible

command = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Open or close a contest whose entries are sealed.\n\nExample: golf round close spring",
)

Name = Annotated[str, typer.Argument(metavar="NAME", help="The round's name.")]

_BOARD_WORKFLOW = ".github/workflows/board.yml"


@command.command("open")
def open_command(
    name: Name,
    puzzles: Annotated[
        list[str],
        typer.Argument(metavar="PUZZLE...", help="Its puzzles.", autocompletion=complete_puzzle),
    ],
    key_file: Annotated[
        Path,
        typer.Option(metavar="FILE", help="A new file for the secret key, outside the repository."),
    ],
    deadline: Annotated[
        str | None,
        typer.Option(metavar="WHEN", help="Such as 2027-03-01T18:00Z; UTC unless it says else."),
    ] = None,
) -> None:
    """Write a round's file and its secret key. Nothing is committed.

    Example: golf round open spring remind --key-file ~/spring.key --deadline 2027-03-01
    """
    try:
        when = None if deadline is None else moment(datetime.fromisoformat(deadline.upper()))
    except ValueError as error:
        raise GolfError(f"--deadline {deadline}: write it as 2027-03-01T18:00Z") from error
    repository = open_repository()
    made = open_round(repository, name, puzzles, key_file.expanduser(), when)
    until = f", until {made.deadline_text}" if made.deadline else ""
    _say(f"The round {name} is open on {', '.join(made.puzzles)}{until}.")
    _say(f"Its secret key is in {key_file}. Keep that safe: nothing else opens the entries.", "")
    _say(*_next_steps(repository, shlex.quote(str(key_file))))


def _next_steps(repository: Repository, key_file: str) -> list[str]:
    steps = [
        f"1. Store the key as the Actions secret {KEYS_VARIABLE}:",
        f"     gh secret set {KEYS_VARIABLE} < {key_file}",
        "   or paste the file under Settings > Secrets and variables > Actions.",
    ]
    if others := [each.name for each in repository.rounds if each.is_open]:
        steps[1] = f"     cat {key_file} OTHER-KEY-FILES | gh secret set {KEYS_VARIABLE}"
        steps.append(f"   The secret must keep the key of each open round: {', '.join(others)}.")
    workflow = repository.root / _BOARD_WORKFLOW
    if workflow.is_file() and KEYS_VARIABLE.encode() not in workflow.read_bytes():
        steps.append(f"   In {_BOARD_WORKFLOW}, add this under `env:` in the step that scores:")
        steps.append(f"     {KEYS_VARIABLE}: ${{{{ secrets.{KEYS_VARIABLE} }}}}")
    return [
        *steps,
        "2. Commit and push the round, with the .gitignore files that keep plain entries out:",
        f"     git add {ROUNDS} {SOLUTIONS}",
    ]


def _say(*lines: str) -> None:
    out.print(*map(visible, lines), sep="\n", soft_wrap=True)
