"""This module holds what closing a round needs on GitHub, beyond `golf round close` itself.

The job that judges hands on only the standings. Anyone can read what one job hands to the next,
and the key and the sources must stay secret if the closing is never published.
"""

from collections.abc import Sequence

from harness.entry.round import ROUNDS, Round, RoundStanding
from harness.errors import GolfError, did_you_mean
from harness.features.github.api import Api
from harness.features.github.candidate import Candidate
from harness.features.github.gate import objection, turned_away
from harness.features.github.offers import LABEL, Offer
from harness.features.github.publish import BOARD_WORKFLOW, GATE_WORKFLOW, publish
from harness.features.github.reviewing import collect
from harness.features.review.owners import is_maintainer
from harness.features.rounds.closing import write_closing
from harness.git import commit_of
from harness.repository import SOLUTIONS, Repository
from harness.text import some


def check_ready(api: Api, repository: Repository, branch: str, name: str, actor: str) -> None:
    """Raise unless a maintainer asks, and every punctual entry has had its answer."""
    if not is_maintainer(actor, repository.config):
        raise GolfError(f"only a maintainer closes a round, and golf.toml does not name {actor}")
    contest = round_named(repository, name)
    pending = [
        f"#{offer.number}"
        for offer in collect(api, repository, settled=("admitted", "refused"))
        if _could_join(repository, offer, branch, contest)
    ]
    if pending:
        raise GolfError(
            f"entries that came in time still wait at the gate: {some(pending, 50)}. Their "
            f"comments say for what. Let them in, with the label `{LABEL}` or by starting the "
            "workflow Gate, or close them; then start this workflow again"
        )


def round_named(repository: Repository, name: str) -> Round:
    rounds = {each.name: each for each in repository.rounds}
    if name not in rounds:
        raise GolfError(f"there is no round '{name}' in {ROUNDS}/{did_you_mean(name, rounds)}")
    return rounds[name]


def publish_closing(
    api: Api, repository: Repository, branch: str, name: str, standings: Sequence[RoundStanding]
) -> None:
    """Open the seals, push the closed round, and start the workflows that must hear of it."""
    write_closing(repository, name, standings)
    outcome = publish(repository.root, branch, (ROUNDS, SOLUTIONS), f"Close the round {name}")
    if outcome == "superseded":
        raise GolfError(
            f"{branch} changed while the round was judged, so nothing is published; "
            "start this workflow again"
        )
    api.start_workflow(BOARD_WORKFLOW, branch)
    api.start_workflow(GATE_WORKFLOW, branch)


def _could_join(repository: Repository, offer: Offer, branch: str, contest: Round) -> bool:
    refusal = turned_away(offer, branch)
    if refusal:
        return refusal.state != "refused"
    tip = commit_of(repository.root, "HEAD")
    try:
        candidate = Candidate(repository, offer, tip)
    except GolfError:
        return False
    is_for_round = any(entry.puzzle in contest.puzzles for entry in candidate.offered)
    return contest.is_open and is_for_round and objection(candidate) is None
