"""The one comment that holds a pull request's review.

The report comes from a run that the pull request could have rewritten. So it is only data for
our own renderer, and the event alone says which pull request it is about.
"""

from pathlib import Path

from msgspec import Struct

from harness import files
from harness.features.github.api import Api
from harness.features.github.summary import NO_REPORT
from harness.features.review.findings import Review
from harness.features.review.page import render
from harness.puzzle.documents import parse_json

MOST_COMMENT_CHARS = 65_536
MARKER = "<!-- golf review -->"
BOT = "github-actions[bot]"

_MOST_EVENT_MIB = 32


class _Repository(Struct):
    id: int


class Run(Struct):
    """The finished run of the review workflow, as a `workflow_run` event tells it."""

    html_url: str
    head_sha: str
    head_branch: str | None = None
    head_repository: _Repository | None = None


class _Event(Struct):
    workflow_run: Run


class _Head(Struct):
    sha: str
    ref: str
    repo: _Repository | None = None


class _PullRequest(Struct):
    number: int
    head: _Head


class _User(Struct):
    login: str


class _Comment(Struct):
    id: int
    body: str = ""
    user: _User | None = None


def read_run(event: Path) -> Run:
    return parse_json(event, files.read_bytes(event, _MOST_EVENT_MIB), _Event).workflow_run


def comment_body(run: Run, report: Review | None) -> str:
    footer = (
        f"\n<sub>From [this run]({run.html_url}). A pull request can alter its own review, "
        "so this is advice: only the run on the main branch decides the board.</sub>\n"
    )
    room = MOST_COMMENT_CHARS - len(f"{footer}\n{MARKER}")
    page = render(report, room) if report and report.head == run.head_sha else NO_REPORT
    return f"{page}{footer}\n{MARKER}"  # Last, so that the first line says what happened.


def post(api: Api, run: Run, body: str) -> list[int]:
    """Write or update the comment, and return the numbers of the pull requests that have it."""
    # The look-up by commit finds no fork's pull request. Anyone can push another's commit to a
    # branch of their own, so the branch and its repository must match as well.
    head = _Head(run.head_sha, run.head_branch or "", run.head_repository)
    pulls = api.items("pulls", _PullRequest, "&state=open")
    numbers = [pull.number for pull in pulls if pull.head == head]
    for number in numbers:
        api.retrying(_write, api, number, body)
    return numbers


def _write(api: Api, number: int, body: str) -> None:
    """It looks before each attempt, since a POST that failed may still have made its comment."""
    path = f"issues/{number}/comments"
    if ours := next(filter(_is_ours, api.items(path, _Comment)), None):
        api.call("PATCH", f"issues/comments/{ours.id}", {"body": body})
    else:
        api.call("POST", path, {"body": body})


def _is_ours(comment: _Comment) -> bool:
    body = comment.body.strip()
    return comment.user == _User(BOT) and (body.endswith(MARKER) or body.startswith(MARKER))
