"""This module asks GitHub what is offered, by whom, and since when.

Nothing here comes from a commit or a report, since a golfer can write any date and name in those.
"""

import hashlib
from collections.abc import Collection
from datetime import datetime
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct, field

from harness import files
from harness.features.github.api import Api
from harness.features.github.comment import CommentMark, Sighting, State, read_marks
from harness.features.github.form import is_form
from harness.features.review.owners import is_maintainer
from harness.puzzle.config import Config
from harness.puzzle.documents import parse_json

LABEL = "merge"

Approval = Literal["given", "missing", "outdated", "not-a-maintainer"]

_MOST_EVENT_MIB = 32
_NO_MARK = CommentMark("postponed", "")
_LAST_EDIT = """
query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    issue(number: $number) { lastEditedAt editor { login } }
  }
}"""


class User(Struct, frozen=True):
    login: str
    id: int = 0


class Offer(Struct, frozen=True, kw_only=True):
    """An offer is an open pull request or entry form, as it is now."""

    number: int
    author: User
    text: str
    """This is a form's whole body, or a pull request's description."""
    arrived: datetime
    """GitHub got this commit, or this text of the form, at that time."""
    approval: Approval
    digest: str
    """It changes with anything that could change the gate's decision."""
    head: str | None = None
    """A form has no commit yet."""
    base: str | None = None
    is_draft: bool = False
    editor: str | None = None
    """This user, who is not the author, was the last to edit the form."""
    is_fetched: bool = True

    @property
    def is_form(self) -> bool:
        return self.head is None

    @property
    def sighting(self) -> Sighting | None:
        if self.head is None:
            return None
        return Sighting(self.head, self.arrived)


# The rest of the structs are the parts of GitHub's answers that matter here.


class _Label(Struct):
    name: str


class _Repository(Struct):
    id: int


class _Branch(Struct):
    ref: str
    sha: str = ""
    repo: _Repository | None = None


class _Issue(Struct, kw_only=True):
    number: int
    user: User | None
    created_at: datetime
    updated_at: datetime
    body: str | None = None
    labels: list[_Label] = field(default_factory=list)
    pull_request: object = None

    @property
    def is_labelled(self) -> bool:
        return any(label.name.casefold() == LABEL for label in self.labels)


class _Pull(_Issue, kw_only=True):
    head: _Branch
    base: _Branch
    draft: bool = False


class _PullEvent(Struct):
    pull_request: _Pull


class _Run(Struct):
    head_sha: str
    created_at: datetime
    head_branch: str | None = None
    head_repository: _Repository | None = None


class _IssueEvent(Struct):
    event: str
    created_at: datetime
    actor: User | None = None
    label: _Label | None = None


class _Edit(Struct, rename="camel"):
    last_edited_at: datetime | None = None
    editor: User | None = None


class _EditAnswer(Struct):
    data: dict[str, dict[str, _Edit]]


def open_offers(api: Api, config: Config, rules: str, settled: Collection[State]) -> list[Offer]:
    """Return the open offers, the earliest first.

    `rules` is the digest of what they are judged by. An offer is left out if the gate's comment
    gives it one of the `settled` states, and nothing has changed since.
    """
    listed: list[_Issue] = [*api.items("pulls", _Pull, state="open"), *_open_forms(api)]
    if not listed:
        return []
    marks = read_marks(api, since=min(issue.created_at for issue in listed))
    offers = {}
    for issue in listed:
        digest = _digest(issue, rules)
        mark = marks.get(issue.number, _NO_MARK)
        is_settled = mark.digest == digest and mark.state in settled
        if issue.user and not is_settled:
            offers[issue.number] = _offer(api, config, issue, issue.user, digest, mark.sighting)
    return sorted(offers.values(), key=lambda offer: (offer.arrived, offer.number))


def arrival_in_event(api: Api, event: Path) -> datetime:
    """Return when GitHub got the commit that a `pull_request` event is about."""
    data = files.read_bytes(event, _MOST_EVENT_MIB)
    return _pushed_at(api, parse_json(event, data, _PullEvent).pull_request)


def _open_forms(api: Api) -> list[_Issue]:
    issues = api.items("issues", _Issue, state="open")
    return [issue for issue in issues if issue.pull_request is None and is_form(issue.body or "")]


def _digest(issue: _Issue, rules: str) -> str:
    facts = [rules, issue.number, issue.user, issue.body, issue.is_labelled]
    if isinstance(issue, _Pull):
        facts += [issue.head.sha, issue.base.ref, issue.draft]
    return hashlib.sha256(msgspec.json.encode(facts)).hexdigest()


def _offer(
    api: Api, config: Config, issue: _Issue, author: User, digest: str, seen: Sighting | None
) -> Offer:
    editor = None
    if isinstance(issue, _Pull):
        arrived = _pushed_at(api, issue, seen)
    else:
        edit = _last_edit(api, issue)
        arrived = edit.last_edited_at or issue.created_at
        if edit.editor and edit.editor.login != author.login:
            editor = edit.editor.login
    offer = Offer(
        number=issue.number,
        author=author,
        text=issue.body or "",
        arrived=arrived,
        approval=_approval(api, config, issue, arrived),
        digest=digest,
        editor=editor,
    )
    if isinstance(issue, _Pull):
        return msgspec.structs.replace(
            offer, head=issue.head.sha, base=issue.base.ref, is_draft=issue.draft
        )
    return offer


def _pushed_at(api: Api, pull: _Pull, seen: Sighting | None = None) -> datetime:
    """Return when the pull request last came to its present commit.

    GitHub creates a run at each push, even one that then waits for approval. Anyone can push
    another's commit to a branch of their own, so only this branch's runs count.
    """
    runs = api.items(
        "actions/runs",
        _Run,
        under="workflow_runs",
        event="pull_request",
        branch=pull.head.ref,
        created=f">={pull.created_at.isoformat()}",
    )
    sightings = [
        Sighting(run.head_sha, run.created_at)
        for run in runs
        if (run.head_branch, run.head_repository) == (pull.head.ref, pull.head.repo)
    ]
    # A conflict or `[skip ci]` leaves no run. The push was then no later than the last update.
    # Labels and comments move that, so the gate's comment keeps the time that was first seen.
    if seen:
        sightings.append(seen)
    pushed = pull.updated_at
    for sighting in sorted(sightings, key=lambda sighting: sighting.at, reverse=True):
        if sighting.head == pull.head.sha:
            pushed = min(pushed, sighting.at)
        elif sighting.at < pushed:
            break
    return pushed


def _last_edit(api: Api, issue: _Issue) -> _Edit:
    """Ask when a form was last edited. Its `updated_at` also moves with comments and labels."""
    if issue.updated_at == issue.created_at:
        return _Edit()
    return api.query(_LAST_EDIT, _EditAnswer, number=issue.number).data["repository"]["issue"]


def _approval(api: Api, config: Config, issue: _Issue, arrived: datetime) -> Approval:
    if config.auto_merge:
        return "given"
    if not issue.is_labelled:
        return "missing"
    labellings = [
        event
        for event in api.items(f"issues/{issue.number}/events", _IssueEvent)
        if event.event == "labeled" and event.label and event.label.name.casefold() == LABEL
    ]
    last = max(labellings, key=lambda event: event.created_at, default=None)
    if last is None or last.actor is None or not is_maintainer(last.actor.login, config):
        return "not-a-maintainer"
    if last.created_at < arrived:
        return "outdated"
    return "given"
