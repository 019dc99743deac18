import os
from pathlib import Path
from typing import Annotated

import typer

from harness.cli.options import open_repository
from harness.errors import FileError, GolfError
from harness.features.github import comment, publish, summary
from harness.features.github.api import Api
from harness.features.review.findings import Review
from harness.features.score.shards import suggest_shards
from harness.git import commit_of
from harness.judge.cache import FILE_NAME, Cache, cache_path
from harness.notices import log

command = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="The steps of the GitHub workflows.\n\nExample: golf github plan",
)

ReportFile = Annotated[Path, typer.Argument(metavar="FILE", help="From `golf review --json`.")]


@command.command("python")
def name_python() -> None:
    """Print the Python version that golf.toml names.

    Example: golf github python >> "$GITHUB_OUTPUT"
    """
    print(f"version={open_repository().config.python or ''}")


@command.command("plan")
def plan() -> None:
    """Print the commit to score, and its shards.

    Example: golf github plan >> "$GITHUB_OUTPUT"
    """
    repository = open_repository()
    count = suggest_shards(repository.entries())
    print(f"commit={commit_of(repository.root, 'HEAD')}")
    print(f"shares={list(range(1, count + 1))}")  # Released workflows read them by this name.


@command.command("summary")
def write_summary(file: ReportFile) -> None:
    """Write a review's job summary and annotations.

    Example: golf github summary report.json
    """
    page, report = Path(_variable("GITHUB_STEP_SUMMARY")), _report(file)
    with page.open("a", encoding="utf-8") as written:
        written.write(summary.summary(report))
    for line in summary.annotations(report) if report else ():
        print(line)


@command.command("comment")
def post_comment(file: ReportFile) -> None:
    """Post or update a review's comment, on workflow_run.

    Example: golf github comment report.json
    """
    run = comment.read_run(Path(_variable("GITHUB_EVENT_PATH")))
    api = Api(*map(_variable, ("GITHUB_API_URL", "GITHUB_REPOSITORY", "GITHUB_TOKEN")))
    numbers = comment.post(api, run, comment.comment_body(run, _report(file)))
    for number in numbers:
        print(f"Pull request {number} has its review.")
    if not numbers:
        print("No open pull request ends at the reviewed commit any more; nothing was posted.")


@command.command("publish")
def publish_board(
    branch: Annotated[str, typer.Argument(metavar="BRANCH", help="The branch that was scored.")],
) -> None:
    """Commit only the generated board, and push it.

    Example: golf github publish main
    """
    said = {
        "published": "The board is published.",
        "unchanged": "The published board is up to date.",
        "superseded": "The branch has moved on; the run for its newer commits publishes the board.",
    }
    print(said[publish.publish(open_repository().root, branch)])


@command.command("join-caches")
def join_caches(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Each shard's cache.")],
) -> None:
    """Add other machines' verdicts to this one's cache.

    Example: golf github join-caches shards/cache-*
    """
    cache = Cache(cache_path())
    for folder in folders:
        cache.absorb(folder / FILE_NAME)
    cache.close()


def _variable(name: str) -> str:
    if not (value := os.environ.get(name)):
        raise GolfError(f"{name} is not set; this command is a step of a GitHub workflow")
    return value


def _report(file: Path) -> Review | None:
    """A review that failed leaves no report, which is itself worth telling."""
    try:
        return summary.read_report(file)
    except FileError as error:
        log.warning(f"There is no report to show. {error}")
        return None
