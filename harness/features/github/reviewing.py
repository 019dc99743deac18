"""This module is the gate's job that runs entries. It can write nothing but its reports.

A pull request can rewrite the workflow that it starts, so the gate believes none of that run. It
reviews each offer again here, with the default branch's workflow, harness and puzzles.
"""

import signal
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import msgspec
from msgspec.structs import replace

from harness import files
from harness.errors import GolfError
from harness.features.github.api import Api
from harness.features.github.candidate import Candidate
from harness.features.github.comment import Decision, State
from harness.features.github.commits import fetch_commit, rules_digest
from harness.features.github.gate import OfferReport, decide, objection, turned_away
from harness.features.github.offers import Offer, open_offers
from harness.features.review.review import review
from harness.git import GitError, commit_of
from harness.judge.judge import Options
from harness.notices import log
from harness.repository import Repository

SETTLED: tuple[State, ...] = ("admitted", "refused", "waiting")
MOST_REVIEW_MINUTES = 10
MOST_RUN_MINUTES = 30
"""A run starts no review after this long, and leaves the rest to the next run."""

UNFINISHED = Decision(
    "waiting",
    f"Its review did not finish; the limit is {MOST_REVIEW_MINUTES} minutes. It is tried again "
    "when it changes, and a maintainer can merge a pull request by hand.",
)


class _OutOfTime(BaseException):
    """Like Ctrl-C, this passes every handler on its way, and so ends the entries' processes."""


def collect(api: Api, repository: Repository, settled: Sequence[State] = SETTLED) -> list[Offer]:
    """Return the offers that need a decision, the earliest first, and fetch their commits."""
    rules = rules_digest(repository.root, "HEAD")
    fetched = []
    for offer in open_offers(api, repository.config, rules, settled):
        try:
            if offer.head:
                fetch_commit(repository.root, offer.head)
        except GitError as error:
            log.warning(f"Pull request {offer.number} is left to the next run. {error}")
        else:
            fetched.append(offer)
    return fetched


def report_path(folder: Path, offer: Offer) -> Path:
    """Name a report by its offer's digest, so that it serves for no other commit or text."""
    return folder / f"{offer.digest}.json"


def review_offers(
    repository: Repository,
    offers: Sequence[Offer],
    branch: str,
    folder: Path,
    keys: str,
    options: Options,
) -> None:
    """Write a report on each offer. Each is set against the earlier ones that will get in."""
    folder.mkdir(parents=True, exist_ok=True)
    base = tip = commit_of(repository.root, "HEAD")
    end = time.monotonic() + MOST_RUN_MINUTES * 60
    for offer in offers:
        if time.monotonic() > end:
            return
        path = report_path(folder, offer)
        # If an offer brings this job down, this report keeps it from doing so in every run.
        files.replace(path, msgspec.json.encode(OfferReport("", fault=UNFINISHED)))
        if turned_away(offer, branch):
            continue
        try:
            candidate = Candidate(repository, offer, tip)
        except GolfError:
            continue  # The job that admits meets the same fault, and words it.
        report = _report(candidate, keys, options)
        if report.review:
            # The commits that are made here stay here, so the report names none of them.
            named = replace(report.review, base=base, head=offer.head or "")
            report = replace(report, review=named)
        files.replace(path, msgspec.json.encode(report))
        if decide(candidate, report).state == "admitted":
            tip = candidate.admitted()


def _report(candidate: Candidate, keys: str, options: Options) -> OfferReport:
    # With a key at hand, a change to a puzzle or to a rival's seal could probe sealed sources.
    if objection(candidate) or not any(entry.sealed for entry in candidate.offered):
        keys = ""
    try:
        with _time_limit(MOST_REVIEW_MINUTES * 60):
            found = review(
                candidate.repository.root,
                candidate.tip,
                candidate.head,
                author=candidate.offer.author.login,
                options=options,
                at=candidate.offer.arrived,
                keys=keys,
            )
    except _OutOfTime:
        return OfferReport(candidate.holdings, fault=UNFINISHED)
    except GolfError as error:
        fault = Decision("postponed", f"Its review failed, and will be tried again: {error}")
        return OfferReport(candidate.holdings, fault=fault)
    return OfferReport(candidate.holdings, found)


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    def interrupt(*_: object) -> None:
        raise _OutOfTime

    previous = signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
