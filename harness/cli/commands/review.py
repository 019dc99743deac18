import sys
from typing import Annotated

import typer

from harness.cli.console import print_json, progress
from harness.cli.options import JsonFlag, judging
from harness.entry.round import parse_moment
from harness.errors import FileError
from harness.features.review.page import render
from harness.features.review.pull_request import find_checkout
from harness.features.review.review import review
from harness.judge.judge import Options


@judging
def command(
    options: Options,
    base: Annotated[str, typer.Option(metavar="REF", help="The branch to merge into.")],
    head: Annotated[str, typer.Option(metavar="REF", help="The commit to review.")] = "HEAD",
    author: Annotated[
        str | None, typer.Option(metavar="NAME", help="Allow only this golfer's entries.")
    ] = None,
    at: Annotated[
        str | None,
        typer.Option(metavar="WHEN", help="Hold a round's deadline against this time, not now."),
    ] = None,
    seed: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Repeat a review's fresh inputs.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Report what a pull request changes, as Markdown.

    Everything is read from git, and the head is not checked out. Exits with 1 when the
    pull request should not be merged.

    Example: golf review --base main --author you
    """
    when = parse_moment(at, "--at")
    found = review(find_checkout(), base, head, seed, author, options, progress, at=when)
    if as_json:
        print_json(found)
    else:
        sys.stdout.write(render(found))
    broken = found.file_to_mend()
    if broken:
        raise FileError(broken.paths[0], broken.cause)
    if found.problems:
        raise typer.Exit(1)
