import shlex
from pathlib import Path
from typing import Annotated

import typer

from harness.cli.board_view import show_round
from harness.cli.console import out, progress
from harness.cli.options import complete_puzzle, judging, open_repository
from harness.cli.verdict_view import headline
from harness.entry.round import ROUNDS, parse_moment
from harness.entry.seal import KEYS_VARIABLE
from harness.features.rounds.closing import close_round, with_key_file
from harness.features.rounds.opening import open_round
from harness.judge.judge import Judge, Options
from harness.repository import CASES, SOLUTIONS, Repository
from harness.text import for_a_log, plural

command = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Open or close a contest whose entries are sealed.\n\nExample: golf round close spring",
)

Name = Annotated[str, typer.Argument(metavar="NAME", help="The round's name.")]


@command.command("open")
@judging
def open_command(
    options: Options,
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
        typer.Option(metavar="WHEN", help="Such as 2030-03-01T18:00Z; UTC unless it says else."),
    ] = None,
) -> None:
    """Write a round's file and its secret key. Nothing is committed.

    Example: golf round open spring my-puzzle --key-file ~/spring.key --deadline 2030-03-01
    """
    when = parse_moment(deadline, "--deadline")
    repository = Repository(open_repository().root, keys="")  # Opening needs no other round's key.
    with Judge(repository, options) as judge:
        made = open_round(judge, name, puzzles, key_file.expanduser(), when)
    until = ""
    if made.deadline:
        until = f", until {made.deadline_text}"
    _say(f"The round {name} is open on {', '.join(made.puzzles)}{until}.")
    _say(f"Its secret key is in {key_file}. Keep that safe: nothing else opens the entries.", "")
    _say(*_next_steps(repository, name, shlex.quote(str(key_file))))


def _next_steps(repository: Repository, name: str, key_file: str) -> list[str]:
    steps = [f"1. Store the key as the Actions secret {KEYS_VARIABLE}:"]
    others = [each.name for each in repository.rounds if each.is_open and each.name != name]
    if others:
        steps.append(f"     cat {key_file} OTHER-KEY-FILES | gh secret set {KEYS_VARIABLE}")
        steps.append(f"   The secret must keep the key of each open round: {', '.join(others)}.")
    else:
        steps.append(f"     gh secret set {KEYS_VARIABLE} < {key_file}")
        steps.append("   or paste the file under Settings > Secrets and variables > Actions.")
    steps.append(
        "2. Commit and push the round, with the .gitignore files that keep plain entries out:"
    )
    steps.append(f"     git add {ROUNDS} {SOLUTIONS} {CASES}")
    if not repository.config.maintainers:
        steps.append("   A pull request that opens or closes a round must be a maintainer's.")
        steps.append("   golf.toml names none: add yourself to `maintainers`, in a direct push.")
    return steps


@command.command("close")
@judging
def close_command(
    options: Options,
    name: Name,
    key_file: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help=f"The secret key, if {KEYS_VARIABLE} lacks it."),
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Close though an entry is refuted, or gets killed.")
    ] = False,
    early: Annotated[bool, typer.Option("--early", help="Close before the deadline.")] = False,
) -> None:
    """Open the sealed entries, publish the key and store the result. Nothing is committed.

    First each passing entry gets 2,000 fresh inputs, since its rivals could not hunt it.

    Example: golf round close spring --key-file ~/spring.key
    """
    repository = open_repository()
    if key_file:
        repository = with_key_file(repository, key_file.expanduser())
    with Judge(repository, options) as judge:
        closing = close_round(judge, name, force=force, early=early, progress=progress)
    for fresh in closing.refuted:
        entry = fresh.result.entry
        out.print(headline(fresh.result), soft_wrap=True)
        if fresh.case:
            extension, text = fresh.case.kind.as_file(fresh.case)
            _say(f"It misses this case; save it as {CASES}/{entry.puzzle}/NAME{extension}:")
            _say("", *text.split("\n"))
    if not closing.is_done:
        _say("Nothing was changed. Add the case and close again, or let it count with --force.")
        raise typer.Exit(1)
    opened = plural(closing.opened, "seal is", "seals are")
    show_round(f"The round {name} is closed, and {opened} open.", closing.standings)
    _say("", "Merge no more sealed entries, then commit and push all of it at once:")
    _say(f"  git add {ROUNDS} {SOLUTIONS} {CASES}")


def _say(*lines: str) -> None:
    out.print(*map(for_a_log, lines), sep="\n", soft_wrap=True)
