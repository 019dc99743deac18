"""This module is the gate's job that runs entries. It can write nothing but its reports.

A pull request can rewrite the workflow that it starts, so the gate believes none of that run. It
reviews each offer again here, with the default branch's workflow, harness and puzzles.
"""

import signal
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from harness import files
from harness.errors import GolfError
from harness.features.github.api import Api
from harness.features.github.candidate import Candidate
from harness.features.github.comment import Decision, State
from harness.features.github.commits import fetch_commit, rules_digest
from harness.features.github.gate import OfferReport, decide, objection, turned_away, unreadable
from harness.features.github.offers import Offer, open_offers
from harness.features.review.review import review
from harness.git import GitError, commit_of
from harness.judge.judge import Options
from harness.notices import log
from harness.repository import Repository

SETTLED: tuple[State, ...] = ("admitted", "refused", "waiting")
MOST_FETCH_MINUTES = 2
MOST_REVIEW_MINUTES = 10
"""One review may take this long. An author who has had as much in one run waits for the next."""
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
    offers = open_offers(api, repository.config, rules, settled)
    return [replace(offer, is_fetched=_fetch(repository.root, offer)) for offer in offers]


def _fetch(root: Path, offer: Offer) -> bool:
    if offer.head is None:
        return True
    try:
        with _time_limit(MOST_FETCH_MINUTES * 60):
            fetch_commit(root, offer.head)
    except GitError as error:
        log.warning(f"Pull request {offer.number} is left to the next run. {error}")
        return False
    except _OutOfTime:
        log.warning(f"Pull request {offer.number} is left to the next run. It is slow to fetch.")
        return False
    return True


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
    seconds_spent: defaultdict[str, float] = defaultdict(float)
    for offer in offers:
        start = time.monotonic()
        if start > end:
            return
        if seconds_spent[offer.author.login] >= MOST_REVIEW_MINUTES * 60:
            continue
        path = report_path(folder, offer)
        # If an offer brings this job down, this report keeps it from doing so in every run.
        report = OfferReport("", fault=UNFINISHED)
        files.replace(path, msgspec.json.encode(report))
        with suppress(_OutOfTime), _time_limit(MOST_REVIEW_MINUTES * 60):
            report, tip = _review_offer(repository, offer, branch, tip, keys, options)
        seconds_spent[offer.author.login] += time.monotonic() - start
        if report.review:
            # The commits that are made here stay here, so the report names none of them.
            named = replace(report.review, base=base, head=offer.head or "")
            report = replace(report, review=named)
        files.replace(path, msgspec.json.encode(report))


def _review_offer(
    repository: Repository, offer: Offer, branch: str, tip: str, keys: str, options: Options
) -> tuple[OfferReport, str]:
    """Return the offer's report, and the commit that the next offer is set against."""
    refusal = turned_away(offer, branch)
    if refusal:
        return OfferReport("", fault=refusal), tip
    try:
        candidate = Candidate(repository, offer, tip)
    except GolfError as error:
        return OfferReport("", fault=unreadable(error)), tip
    report = _report(candidate, keys, options)
    if decide(candidate, report).state == "admitted":
        return report, candidate.admitted()
    return report, tip


def _report(candidate: Candidate, keys: str, options: Options) -> OfferReport:
    reason = objection(candidate)
    # With a key at hand, a change to a puzzle or to a rival's seal could probe sealed sources.
    if reason or not any(entry.sealed for entry in candidate.offered):
        keys = ""
    try:
        found = review(
            candidate.repository.root,
            candidate.tip,
            candidate.head,
            author=candidate.offer.author.login,
            options=options,
            at=candidate.offer.arrived,
            keys=keys,
        )
    except GolfError as error:
        fault = Decision("postponed", f"Its review failed, and will be tried again: {error}")
        if reason:
            fault = Decision("refused", reason)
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
