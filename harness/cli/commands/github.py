import os
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec
import typer

from harness import files
from harness.cli.options import judging, open_repository
from harness.entry.round import RoundStanding
from harness.entry.seal import KEYS_VARIABLE
from harness.errors import GolfError
from harness.features.github import admitting, closing, comment, offers, plan, reviewing, summary
from harness.features.github.api import Api
from harness.features.github.publish import publish_board
from harness.judge.cache import FILE_NAME, Cache, cache_path
from harness.judge.judge import Options
from harness.puzzle.documents import parse_json
from harness.text import plural

T = TypeVar("T")

command = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="The steps of the GitHub workflows.\n\nExample: golf github plan",
)

Branch = Annotated[str, typer.Argument(metavar="BRANCH", help="The default branch.")]
RoundName = Annotated[str, typer.Argument(metavar="ROUND", help="The round's name.")]
OffersFile = Annotated[Path, typer.Argument(metavar="OFFERS", help="The file of open offers.")]
Reports = Annotated[Path, typer.Argument(metavar="REPORTS", help="The folder of their reviews.")]
RepliesFile = Annotated[Path, typer.Argument(metavar="REPLIES", help="The file of comments.")]

_MOST_FILE_MIB = 256


@command.command("python")
def name_python() -> None:
    """Print the Python version that golf.toml names.

    Example: golf github python >> "$GITHUB_OUTPUT"
    """
    print(f"version={open_repository().config.python or ''}")


# The steps of review.yml.


@command.command("arrival")
def print_arrival() -> None:
    """Print when GitHub got a pull request's commit.

    Example: golf github arrival
    """
    print(offers.arrival_in_event(_api(), Path(_variable("GITHUB_EVENT_PATH"))).isoformat())


@command.command("summary")
def write_summary(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="From `golf review --json`.")],
) -> None:
    """Write a review's job summary and annotations.

    Example: golf github summary report.json
    """
    page = Path(_variable("GITHUB_STEP_SUMMARY"))
    review = summary.read_review(file)
    with page.open("a", encoding="utf-8") as written:
        written.write(summary.summary(review))
    if review:
        for line in summary.annotations(review):
            print(line)


# The steps of gate.yml.


@command.command("collect")
def collect(file: OffersFile) -> None:
    """List the pull requests and forms that need a decision.

    Example: golf github collect offers.json >> "$GITHUB_OUTPUT"
    """
    found = reviewing.collect(_api(), open_repository())
    files.replace(file, msgspec.json.encode(found))
    print(f"count={len(found)}")


@command.command("review")
@judging
def review_offers(options: Options, branch: Branch, file: OffersFile, reports: Reports) -> None:
    """Review what was collected.

    Example: golf github review main offers.json reports
    """
    found = _read(file, list[offers.Offer])
    keys = os.environ.get(KEYS_VARIABLE, "")
    reviewing.review_offers(open_repository(), found, branch, reports, keys, options)


@command.command("admit")
def admit(branch: Branch, reports: Reports, file: RepliesFile) -> None:
    """Push what passes the gate, and start the board.

    Example: golf github admit main reports replies.json
    """
    api = _api()
    run_url = f"{_variable('GITHUB_SERVER_URL')}/{api.repository}/actions/runs"
    run_url += f"/{_variable('GITHUB_RUN_ID')}"
    sweep = admitting.admit(api, open_repository(), branch, reports)
    files.replace(file, msgspec.json.encode([each.reply(run_url) for each in sweep.admissions]))
    for admission in sweep.admissions:
        print(f"Number {admission.offer.number} is {admission.decision.state}.")
    admitting.start_what_follows(api, sweep, branch)


@command.command("comment")
def post_comments(file: RepliesFile) -> None:
    """Post the gate's comments, and close admitted forms.

    Example: golf github comment replies.json
    """
    replies = _read(file, list[comment.Reply])
    comment.post(_api(), replies)
    print(f"Posted {plural(len(replies), 'comment')}.")


# The steps of board.yml.


@command.command("plan")
def print_plan(
    is_public: Annotated[
        bool, typer.Option("--public", help="Anyone can read this repository.")
    ] = False,
) -> None:
    """Print the commit to score, its shards, and whether it gets a site.

    Example: golf github plan >> "$GITHUB_OUTPUT"
    """
    made = plan.make_plan(open_repository(), is_public)
    print(f"commit={made.commit}")
    print(f"count={made.shards}")
    print(f"shares={list(range(1, made.shards + 1))}")
    print(f"site={str(made.publishes_site).lower()}")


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


@command.command("publish")
def publish(branch: Branch) -> None:
    """Commit only the generated board, and push it.

    Example: golf github publish main
    """
    said = {
        "published": "The board is published.",
        "unchanged": "The published board is up to date.",
        "superseded": "The branch has moved on; the run for its newer commits publishes the board.",
    }
    print(said[publish_board(open_repository().root, branch)])


@command.command("pages")
def check_pages() -> None:
    """Check that Pages is switched on.

    Example: golf github pages
    """
    plan.check_pages(_api(), _variable("GITHUB_SERVER_URL"))


# The steps of close.yml.


@command.command("may-close")
def may_close(
    branch: Branch,
    name: RoundName,
    actor: Annotated[str, typer.Argument(metavar="USER", help="Who started the workflow.")],
) -> None:
    """Check who closes a round, and that no entry still waits.

    Example: golf github may-close main spring you
    """
    closing.check_ready(_api(), open_repository(), branch, name, actor)


@command.command("standings")
def print_standings(name: RoundName) -> None:
    """Print a closed round's standings as JSON.

    Example: golf github standings spring > standings.json
    """
    print(msgspec.json.encode(closing.round_named(open_repository(), name).standings).decode())


@command.command("close")
def close(
    branch: Branch,
    name: RoundName,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="From `golf github standings`.")],
) -> None:
    """Close a round with these standings, and push it.

    Example: golf github close main spring standings.json
    """
    standings = _read(file, list[RoundStanding])
    closing.publish_closing(_api(), open_repository(), branch, name, standings)
    print("The round is closed. The board follows in a few minutes.")


def _api() -> Api:
    return Api(
        _variable("GITHUB_API_URL"), _variable("GITHUB_REPOSITORY"), _variable("GITHUB_TOKEN")
    )


def _variable(name: str) -> str:
    value = os.environ.get(name)
    if not value:
        raise GolfError(f"{name} is not set; this command is a step of a GitHub workflow")
    return value


def _read(file: Path, shape: type[T]) -> T:
    return parse_json(file, files.read_bytes(file, _MOST_FILE_MIB), shape)
