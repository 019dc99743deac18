"""This module is the gate's job that may write. It runs no entry.

GitHub drops all but the last of the runs that wait their turn. So each run takes every open offer,
the earliest first, whichever of them started it.
"""

from pathlib import Path

from msgspec import Struct

from harness import files
from harness.errors import FileError, GolfError
from harness.features.github.api import Api
from harness.features.github.candidate import Candidate
from harness.features.github.comment import Decision, Reply, comment_body
from harness.features.github.commits import push_commit, rules_digest
from harness.features.github.gate import OVERTAKEN, OfferReport, decide, turned_away, unreadable
from harness.features.github.offers import Offer
from harness.features.github.publish import ATTEMPTS, BOARD_WORKFLOW, GATE_WORKFLOW, IF_PROTECTED
from harness.features.github.reviewing import UNFINISHED, collect, report_path
from harness.features.github.summary import MOST_REPORT_MIB
from harness.features.review.findings import Review
from harness.git import GitError, fetch_branch
from harness.notices import log
from harness.puzzle.documents import parse_json
from harness.repository import Repository


class Admission(Struct, frozen=True):
    """An admission is the gate's answer to one offer, whether or not it gets in."""

    offer: Offer
    decision: Decision
    review: Review | None

    def reply(self, run_url: str) -> Reply:
        body = comment_body(
            self.decision, self.review, self.offer.digest, run_url, self.offer.sighting
        )
        closes = self.offer.is_form and self.decision.state == "admitted"
        return Reply(self.offer.number, body, closes)


class Sweep(Struct, frozen=True):
    """A sweep is what one run of the gate did."""

    admissions: list[Admission]
    left_over: int
    """This many offers have no report yet, because they are new or the run was out of time."""


def admit(api: Api, repository: Repository, branch: str, reports: Path) -> Sweep:
    """Decide on each offer as GitHub has it now, and push those that get in."""
    offers = collect(api, repository)
    doorkeeper = _Doorkeeper(repository, branch)
    admissions = []
    for offer in offers:
        path = report_path(reports, offer)
        if path.is_file():
            report = _read_report(path)
            admissions.append(Admission(offer, doorkeeper.handle(offer, report), report.review))
    return Sweep(admissions, len(offers) - len(admissions))


def start_what_follows(api: Api, sweep: Sweep, branch: str) -> None:
    states = {admission.decision.state for admission in sweep.admissions}
    if "admitted" in states:
        api.start_workflow(BOARD_WORKFLOW, branch)
    # An overtaken offer only needs a new review. Otherwise a run that settled nothing starts no
    # other, or a lasting fault would start them for ever.
    is_overtaken = any(admission.decision == OVERTAKEN for admission in sweep.admissions)
    if is_overtaken or (sweep.left_over and states - {"postponed"}):
        api.start_workflow(GATE_WORKFLOW, branch)


def _read_report(path: Path) -> OfferReport:
    try:
        return parse_json(path, files.read_bytes(path, MOST_REPORT_MIB), OfferReport)
    except FileError as error:
        log.warning(str(error))
        return OfferReport("", fault=UNFINISHED)


class _Doorkeeper:
    """The doorkeeper moves the branch on by one offer at a time."""

    def __init__(self, repository: Repository, branch: str) -> None:
        self._repository = repository
        self._root = repository.root
        self._branch = branch
        self._rules = rules_digest(self._root, "HEAD")
        self._tip = fetch_branch(self._root, branch)
        self._is_locked_out = False

    def handle(self, offer: Offer, report: OfferReport) -> Decision:
        # An offer that the review could not get through is not opened here, to hold up nobody.
        refusal = turned_away(offer, self._branch) or report.fault
        if refusal:
            return refusal
        try:
            decision = self._keep_trying(offer, report)
        except GitError as error:
            log.warning(f"Offer {offer.number} is left to the next run. {error}")
            self._is_locked_out = True
            return self._locked_out()
        if decision == OVERTAKEN and self._is_locked_out:
            # It was reviewed on top of its author's earlier offer, which could not be pushed.
            return self._locked_out()
        return decision

    def _locked_out(self) -> Decision:
        return Decision(
            "postponed",
            f"GitHub did not let the gate push to {self._branch}. It keeps its time of "
            f"arrival. {IF_PROTECTED} Then start the workflow Gate.",
        )

    def _keep_trying(self, offer: Offer, report: OfferReport) -> Decision:
        for _ in range(ATTEMPTS):
            decision = self._attempt(offer, report)
            if decision:
                return decision
        return Decision("postponed", f"The branch {self._branch} kept moving.")

    def _attempt(self, offer: Offer, report: OfferReport) -> Decision | None:
        """Return the decision, or None if the branch moved before the push."""
        if rules_digest(self._root, self._tip) != self._rules:
            return Decision("postponed", "The rules changed while it was being reviewed.")
        try:
            candidate = Candidate(self._repository, offer, self._tip)
        except GolfError as error:
            return unreadable(error)
        if offer.is_form and not candidate.pull.changes:
            # An earlier run may have pushed it and then been cut short.
            return Decision("admitted", f"This very file is on {self._branch} already.")
        decision = decide(candidate, report)
        if decision.state == "admitted" and not self._push(candidate.admitted()):
            return None
        return decision

    def _push(self, commit: str) -> bool:
        """Push a commit, and tell whether the branch was still where it was checked."""
        checked = self._tip
        try:
            push_commit(self._root, commit, self._branch)
        except GitError:
            self._tip = fetch_branch(self._root, self._branch)
            if self._tip == checked:
                raise
            return self._tip == commit  # Only the answer to the push may have been lost.
        self._tip = commit
        return True
