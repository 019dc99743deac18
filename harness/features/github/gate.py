"""This module decides what gets in.

It believes a review in two things only: verdicts and scores. All else it takes from GitHub and git.
"""

import re
from collections import Counter

from msgspec import Struct

from harness import files
from harness.board.timeline import contestant
from harness.entry.seal import KEYS_VARIABLE
from harness.errors import GolfError
from harness.features.github.candidate import Candidate
from harness.features.github.comment import Decision
from harness.features.github.commits import bytes_between, messages_between, paths_between
from harness.features.github.offers import LABEL, Offer
from harness.features.review.findings import Review
from harness.features.review.pull_request import is_config, is_generated, is_round, puzzle_of
from harness.text import some

MOST_HISTORY_MIB = 16
OVERTAKEN = Decision("postponed", "Its author’s entries changed while it was being reviewed.")

# Every system can check out a file of such a name.
_PLAIN_NAME = re.compile(r"[A-Za-z0-9_-]+(\.[\w+-]+)+")
_MOST_NAME_BYTES = 200
# GitHub closes the issue or pull request that these words name, which may be a rival's entry.
_CLOSING_WORDS = re.compile(
    r"\b(close[sd]?|fix(e[sd])?|resolve[sd]?)[:\s]+([^:\s]\S{0,200})?(#|gh-|/issues/|/pull/)\d",
    re.IGNORECASE,
)
_BY_HAND = "A maintainer can merge this by hand."
_WAITING_FOR_A_LABEL = {
    "missing": Decision("waiting", f"It gets in once a maintainer adds the label “{LABEL}”."),
    "outdated": Decision(
        "postponed",
        f"It has changed since it got the label “{LABEL}”. A maintainer can take the label off "
        "and add it again.",
    ),
    "not-a-maintainer": Decision(
        "postponed", f"The label “{LABEL}” counts only from one of the maintainers in golf.toml."
    ),
}


class OfferReport(Struct, frozen=True):
    """A report is what the job that runs entries tells of one offer."""

    holdings: str
    """The author had these entries on the branch when the offer was reviewed."""
    review: Review | None = None
    fault: Decision | None = None
    """This says why there is no review."""


def turned_away(offer: Offer, branch: str) -> Decision | None:
    """Return the refusal of an offer that is not even reviewed, if it is one."""
    if not offer.is_form and offer.base != branch:
        return Decision(
            "refused",
            f"The gate only looks at pull requests into {branch}. The Review check has the report.",
        )
    if offer.editor:
        return Decision(
            "refused",
            f"The form was edited by {offer.editor}, so it may not hold its author’s work. "
            "Send a new one.",
        )
    if not offer.is_fetched:
        return Decision(
            "postponed",
            "GitHub did not hand over its commits. It keeps its time of arrival, and the next "
            "run of the workflow Gate tries again.",
        )
    return None


def unreadable(error: GolfError) -> Decision:
    """Return the refusal of an offer that gives no candidate."""
    return Decision("refused", f"It cannot be reviewed: {error}.")


def objection(candidate: Candidate) -> str | None:
    """Return why the offer cannot get in, whatever its verdicts, or None if it can."""
    for rule in (
        _is_ready,
        _touches_own_entries,
        _has_plain_files,
        _fits_rounds,
        _has_clean_history,
    ):
        reason = rule(candidate)
        if reason:
            return reason
    return None


def decide(candidate: Candidate, report: OfferReport) -> Decision:
    reason = objection(candidate)
    if reason:
        return Decision("refused", reason)
    if report.review is None:
        return report.fault or Decision("postponed", "There is no review.")
    if report.holdings != candidate.holdings:
        return OVERTAKEN
    held = _held_by_review(candidate, report.review)
    if held:
        return held
    if candidate.offer.approval != "given":
        return _WAITING_FOR_A_LABEL[candidate.offer.approval]
    if candidate.offer.is_form:
        what = f"It is committed as {candidate.offered[0].path}"
    else:
        what = f"The commit {candidate.head[:7]} is merged"
    return Decision("admitted", f"{what}, and the board follows in a few minutes.")


def _held_by_review(candidate: Candidate, review: Review) -> Decision | None:
    verdicts = {entry.path: entry.verdict for entry in review.entries}
    found = {verdicts.get(entry.path) for entry in candidate.offered}
    if found - {"pass", "sealed", "skipped", "unjudged"}:
        again = "edit this form, or send a new one" if candidate.offer.is_form else "push"
        return Decision("refused", f"Only what passes gets in. To try again, {again}.")
    if found & {"skipped", "unjudged"}:
        return Decision(
            "waiting",
            "It could not be judged, which is not its author’s fault. It keeps its time of "
            "arrival, and is tried again when a maintainer has mended the cause.",
        )
    if "sealed" in found:
        return Decision(
            "postponed",
            f"The gate cannot open the seal, since the secret {KEYS_VARIABLE} lacks the round’s "
            "key. It keeps its time of arrival. A maintainer can store the key, and then start "
            "the workflow Gate.",
        )
    if review.problems:
        return Decision("refused", "The review below says why.")
    if review.setbacks:
        setback = review.setbacks[0]
        return Decision(
            "refused",
            f"It would replace its author’s better entry {setback.path}, which scores "
            f"{setback.score:,}. To keep both, send a pull request with a label in the file’s "
            "name, as in you.idea.py.",
        )
    return None


# Each rule below returns what is wrong, or None.


def _is_ready(candidate: Candidate) -> str | None:
    if candidate.offer.is_draft:
        return "This is a draft. Mark it as ready for review to enter it."
    if not candidate.pull.changes:
        return "It changes nothing."
    return None


def _touches_own_entries(candidate: Candidate) -> str | None:
    if not candidate.touched:
        return f"The gate only admits entries. {_BY_HAND}"
    others = [path for path in candidate.pull.changes if not candidate.is_own(path)]
    if others:
        return f"It touches more than its author’s own entries: {_some(others)}."
    if set(map(contestant, candidate.touched)) - set(map(contestant, candidate.offered)):
        return f"The gate withdraws no entry. {_BY_HAND}"
    return None


def _has_plain_files(candidate: Candidate) -> str | None:
    spellings = Counter(path.casefold() for path in candidate.pull.after)
    for path, file in candidate.pull.changes.items():
        if file is None:
            continue
        name = path.rpartition("/")[2]
        entry = candidate.entry_at(path)
        if entry and entry.fault:
            return f"The file {entry.path} is no entry: {entry.fault}."
        if not file.is_regular:
            return f"The path {_some([path])} is not a plain file."
        if not _PLAIN_NAME.fullmatch(name) or len(name.encode()) > _MOST_NAME_BYTES:
            return (
                f"Not every system can check out {_some([path])}. Name it with letters, digits, "
                f"dots, - and _, in at most {_MOST_NAME_BYTES} bytes."
            )
        if spellings[path.casefold()] > 1:
            return f"The name {_some([path])} differs from another file’s only in letter case."
    return None


def _fits_rounds(candidate: Candidate) -> str | None:
    arrived = candidate.offer.arrived
    for entry in candidate.touched:
        contest = candidate.repository.open_round(entry.puzzle)
        if contest and contest.deadline and arrived > contest.deadline:
            return (
                f"GitHub got it at {arrived:%Y-%m-%dT%H:%M:%SZ}, and the round {contest.name} "
                f"ended at {contest.deadline_text}."
            )
    for entry in candidate.offered:
        contest = candidate.repository.open_round(entry.puzzle)
        if contest and not entry.sealed:
            return f"Only sealed entries count while the round {contest.name} is open."
        if entry.sealed and not contest:
            return "Its round is closed. Enter the plain file."
    return None


def _has_clean_history(candidate: Candidate) -> str | None:
    """Check the commits that a merge brings along, which may hold more than the last one shows."""
    if candidate.offer.is_form:
        return None
    span = candidate.repository.root, candidate.tip, candidate.head
    afresh = "Send the entry alone, on a new branch."
    if bytes_between(*span) > MOST_HISTORY_MIB << 20:
        return f"Its commits hold more than the limit of {MOST_HISTORY_MIB} MiB. {afresh}"
    for path in paths_between(*span):
        unwelcome = _unwelcome_in_history(candidate, path)
        if unwelcome:
            return f"An earlier commit here {unwelcome}. {afresh}"
    if _CLOSING_WORDS.search(f"{candidate.offer.text}\n\n{messages_between(*span)}"):
        return (
            "Its description or a commit message would close an issue, which may be another "
            "golfer’s entry. Take out words such as “fixes #1”."
        )
    return None


def _unwelcome_in_history(candidate: Candidate, path: str) -> str | None:
    """Say why no commit may touch this path, even if a later one undoes that.

    The commit may be from another's pull request. Merging it would mark that one as merged,
    without its change.
    """
    # GitHub lets no workflow's token push a change to a workflow.
    if path.startswith(".github/"):
        return "changes the workflows"
    entry = candidate.entry_at(path)
    if entry is None:
        is_rule = puzzle_of(path) is not None or is_config(path) or is_round(path)
        if is_rule or (path in candidate.pull.before and not is_generated(path)):
            return f"changes {_some([path])}"
        return None
    if not candidate.is_own(path):
        return "holds another golfer’s entry, or withdraws it"
    if not entry.sealed and candidate.repository.open_round(entry.puzzle):
        return "holds a plain entry for an open round"
    return None


def _some(paths: list[str]) -> str:
    return some(map(files.printable_name, paths))
