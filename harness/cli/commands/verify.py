from itertools import filterfalse
from typing import Annotated

import typer

from harness.board.document import FORMAT
from harness.cli.console import notify, out, print_json
from harness.cli.hunt_view import say, show_kept, stage
from harness.cli.options import JsonFlag, PuzzleNames, judging, open_judge, open_repository
from harness.cli.verify_view import report_object, show_report
from harness.hunt.keep import Kept, keep
from harness.judge.judge import Options
from harness.verify.verify import Report, verify


@judging
def command(
    options: Options,
    names: PuzzleNames = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="Leave out the search for holes in the cases.")
    ] = False,
    save: Annotated[
        bool, typer.Option("--save", help="Add the cases that close the holes.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Check puzzles, and find the holes in their cases.

    A hole is a shortened entry that the shared cases accept, but the reference refutes.

    Example: golf verify remind
    """
    if quick and save:
        raise typer.BadParameter("--quick looks for no holes to close", param_hint="--save")
    repository = open_repository()
    names = sorted(set(names or repository.puzzle_names))
    for name in filterfalse(repository.has_puzzle, names):
        repository.puzzle(name)  # A mistyped name is refused before any work is done.
    if not names:
        notify("There is no puzzle in cases/ yet; `golf new NAME` starts one.")
    done: list[tuple[Report, Kept | None]] = []
    with open_judge(repository, options) as judge:
        for name in names:
            report, kept = verify(judge, name, quick, stage), None
            if save and report.strength and report.strength.holes:
                with stage("Saving, and judging again", None):
                    kept = keep(judge, repository.puzzle(name), report.strength.closing_cases)
            if not as_json:
                _show(report, kept, is_first=not done)
            done.append((report, kept))
    if as_json:
        facts = {"format": FORMAT, "sandbox": judge.sandbox, "runtimes": judge.runtimes.versions}
        print_json(facts | {"puzzles": [report_object(*pair) for pair in done]})
    for report, _ in done:
        if report.error:
            raise report.error
    if not all(report.is_sound for report, _ in done):
        raise typer.Exit(1)


def _show(report: Report, kept: Kept | None, is_first: bool) -> None:
    if not is_first:
        out.print()
    show_report(report)
    if report.strength and report.strength.holes:
        out.print()
        if kept:
            show_kept(kept)
        else:
            say("Add --save to close the holes.", "dim")
