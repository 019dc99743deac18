import sys
from pathlib import Path
from typing import Annotated

import typer

from harness.board.document import document
from harness.cli.console import err, print_json, progress
from harness.cli.failure_view import failure_view
from harness.cli.options import JsonFlag, PuzzleFlag, judging, open_repository
from harness.cli.verdict_view import headline
from harness.features.check.checking import entry_to_check
from harness.features.score.placing import rows_of
from harness.judge.judge import Judge, Options
from harness.notices import log
from harness.pages.post import answer


@judging
def command(
    options: Options,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The entry to post.")],
    puzzle: PuzzleFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Print a passing entry as an answer for Code Golf Stack Exchange.

    Nothing is sent anywhere.

    Example: golf post solutions/wordenticons/you.py > answer.md
    """
    repository = open_repository(file)
    entry = entry_to_check(repository, file, puzzle, may_be_sealed=False)
    with Judge(repository, options) as judge:
        [row] = rows_of(judge, [judge.judge(entry)], progress, with_rank=as_json)
    versions, markdown = judge.runtimes.versions, None
    if row.result.passed and entry.language:
        language = repository.config.languages[entry.language]
        suite = repository.suite(entry.puzzle)
        markdown = answer(row, language, versions[entry.language], suite.puzzle.rules, suite.kind)
        if contest := repository.open_round(entry.puzzle):
            log.warning(f"The round {contest.name} is open, and its golfers could read this post.")
    if as_json:
        print_json(document([row], judge.sandbox, versions) | {"markdown": markdown})
    elif row.result.failure:
        err.print(headline(row.result), soft_wrap=True)
        err.print(failure_view(row.result.failure))
        log.warning("Only a passing entry can be posted.")
    else:
        sys.stdout.write(markdown or "")
    if markdown is None:
        raise typer.Exit(1)
