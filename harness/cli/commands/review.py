import secrets
import sys
from typing import Annotated

import typer

from harness.cli.console import print_json, progress
from harness.cli.options import JsonFlag, judging
from harness.errors import FileError
from harness.features.review.page import render
from harness.features.review.pull_request import find_checkout
from harness.features.review.review import review
from harness.files import printable_name
from harness.git import is_modified
from harness.judge.judge import Options
from harness.notices import log
from harness.repository import CASES, SOLUTIONS


@judging
def command(
    options: Options,
    base: Annotated[str, typer.Option(metavar="REF", help="The branch to merge into.")],
    head: Annotated[str, typer.Option(metavar="REF", help="The commit to review.")] = "HEAD",
    author: Annotated[
        str | None, typer.Option(metavar="NAME", help="Allow only this golfer's entries.")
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
    checkout = find_checkout()
    if head == "HEAD" and is_modified(checkout, CASES, SOLUTIONS):
        log.warning("A review sees only commits; some entries or cases here are not committed.")
    seed = secrets.token_hex(6) if seed is None else printable_name(seed)
    report = review(checkout, base, head, seed, author, options, progress)
    if as_json:
        print_json(report)
    else:
        sys.stdout.write(render(report))
    broken = [each for each in report.problems if each.kind == "broken-file"]
    # Where the author may not make the change at all, it would not help to mend it.
    if broken and all(each.kind != "maintainers-only" for each in report.problems):
        raise FileError(broken[0].paths[0], broken[0].cause)
    if report.problems:
        raise typer.Exit(1)
