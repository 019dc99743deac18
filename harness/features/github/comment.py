"""This module keeps the gate's one comment on each offer.

The comment ends in a hidden mark, which is all that the gate remembers from run to run.
"""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal, NamedTuple, cast

from msgspec import Struct

from harness.errors import MachineError
from harness.features.github.api import BOT, Api, ApiError
from harness.features.review.findings import Review
from harness.features.review.page import render
from harness.pages import markdown as md
from harness.text import clip

State = Literal["admitted", "refused", "waiting", "postponed"]
"""A state says where an offer stands with the gate.

A waiting offer is left alone until it or the rules change. Every run tries a postponed one again.
"""

MOST_COMMENT_CHARS = 65_536
MARKER = "<!-- golf review -->"

_MARK = re.compile(rf"<!-- gate: (\w+) (\w+)(?: (\w+) (\d+))? -->\n{MARKER}\Z")
_MOST_REASON_CHARS = 2000
_LEADS = {
    "admitted": "✅ Admitted",
    "refused": "⛔ Not admitted",
    "waiting": "⏳ Not admitted yet",
    "postponed": "⏳ Not admitted yet",
}


class Decision(Struct, frozen=True):
    state: State
    reason: str
    """It is plain text, in whole sentences."""


class Sighting(NamedTuple):
    """A sighting says that a pull request held this commit at that time."""

    head: str
    at: datetime


class CommentMark(NamedTuple):
    state: State
    digest: str
    sighting: Sighting | None = None


class Reply(Struct, frozen=True):
    """A reply is what the gate has to tell one offer."""

    number: int
    body: str
    closes: bool


class _User(Struct):
    login: str


class _Comment(Struct):
    id: int
    issue_url: str = ""
    body: str = ""
    user: _User | None = None

    @property
    def is_ours(self) -> bool:
        return self.user == _User(BOT) and self.body.rstrip().endswith(MARKER)


def comment_body(
    decision: Decision,
    review: Review | None,
    digest: str,
    run_url: str,
    sighting: Sighting | None = None,
) -> str:
    """Return the review with the gate's decision, or the decision alone if there is no review."""
    lead = _LEADS[decision.state]
    reason = md.text(clip(decision.reason, _MOST_REASON_CHARS))
    mark = f"{decision.state} {digest}"
    if sighting:
        mark += f" {sighting.head} {int(sighting.at.timestamp())}"
    footer = (
        f"\n<sub>From [this run]({run_url}) of the gate.</sub>\n\n<!-- gate: {mark} -->\n{MARKER}"
    )
    if review is None:
        return f"## {lead}\n\n{reason}\n{footer}"
    room = MOST_COMMENT_CHARS - len(footer)
    return render(review, room, outcome=f"**{lead}.** {reason}") + footer


def read_marks(api: Api, since: datetime) -> dict[int, CommentMark]:
    """Return each offer's mark by its number. One list serves them all, to spare calls."""
    marks: dict[int, CommentMark] = {}
    for comment in api.items("issues/comments", _Comment, since=since.isoformat()):
        found = _MARK.search(comment.body.rstrip())
        if found and comment.is_ours:
            number = int(comment.issue_url.rpartition("/")[2])
            marks.setdefault(number, _mark_from(found))
    return marks


def _mark_from(found: re.Match[str]) -> CommentMark:
    state, digest, head, seconds = found.groups()
    sighting = None
    if head:
        sighting = Sighting(head, datetime.fromtimestamp(int(seconds), UTC))
    return CommentMark(cast(State, state), digest, sighting)


def post(api: Api, replies: Sequence[Reply]) -> None:
    """Post all the replies that GitHub takes, and then raise if it refused any."""
    faults = []
    for reply in replies:
        try:
            _post_one(api, reply)
        except ApiError as error:
            faults.append(str(error))
    if faults:
        raise MachineError(f"{len(faults)} of {len(replies)} comments failed. {faults[0]}")


def _post_one(api: Api, reply: Reply) -> None:
    # An offer with its mark is not looked at again, so the comment comes last.
    if reply.closes:
        api.update(f"issues/{reply.number}", {"state": "closed", "state_reason": "completed"})
    try:
        _write(api, reply)
    except ApiError as error:
        if not error.may_have_worked:
            raise
        _write(api, reply)


def _write(api: Api, reply: Reply) -> None:
    path = f"issues/{reply.number}/comments"
    for comment in api.items(path, _Comment):
        if comment.is_ours:
            api.update(f"issues/comments/{comment.id}", {"body": reply.body})
            return
    api.create(path, {"body": reply.body})
