"""Hunting for an input that an entry gets wrong."""

import time

from msgspec import Struct
from msgspec.structs import replace

from harness.entry.entry import Entry
from harness.hunt.luck import Luck, measure
from harness.hunt.search import Search
from harness.hunt.suspect import Lead, Suspect
from harness.judge.batches import divide
from harness.judge.judge import Judge
from harness.judge.reference import surprise_seeds
from harness.judge.result import Result
from harness.judge.runner import Run
from harness.notices import Progress
from harness.puzzle.cases import Case
from harness.puzzle.suite import Suite
from harness.run.facts import HASH_SEEDS

_FEWEST_SHRINK_SECONDS = 10
_FEWEST_LUCK_SECONDS = 2


class Hunt(Struct, frozen=True, kw_only=True):
    judged: Result
    """By the judge, before the hunt."""
    result: Result
    """With what the hunt found."""
    inputs: int = 0
    seconds: float = 0
    reshuffles: int = 0
    """Runs of the shared cases in a new order, under a new hash seed."""
    found: Case | None = None
    """A generated case that the entry always fails."""
    shrunk_from: int | None = None
    """The length of the input that was found first."""
    luck: Luck | None = None

    @property
    def failed_shared_case(self) -> str | None:
        failure = self.judged.failure
        return failure.case if failure and not failure.generated else None

    @property
    def rate(self) -> int:
        return round(self.inputs / self.seconds) if self.seconds else 0


def hunt(judge: Judge, entry: Entry, seconds: float, progress: Progress) -> Hunt:
    suite = Suite(judge.repository.puzzle(entry.puzzle))
    reference = judge.reference(suite)
    with progress("Judging", None):
        judged = judge.judge(entry, suite)
        if judged.failure and judged.failure.case is None:
            return Hunt(judged=judged, result=judged)  # It did not get as far as an input.
        suspect = Suspect(judge, suite, judged)
        lead = known = _lead_from_judge(suspect, judged)
    search = Search(reference, suite.cases if judged.passed else [])
    # A shared case that always fails is no news, but a generated one may be simpler.
    if not (known and (known.cause or known.seed)):
        lead = _search(suspect, search, seconds, progress) or known
    if lead and known and lead.cause and not known.cause:
        lead = known
    hunted = Hunt(
        judged=judged,
        result=judged,
        inputs=search.inputs,
        seconds=search.seconds,
        reshuffles=search.reshuffles,
    )
    if lead is None or not (lead.cause or lead.seed):
        return hunted if lead is None else _with_miss(hunted, suspect, lead.run)
    if lead.cause:
        with progress("Measuring luck", None):
            budget = max(_FEWEST_LUCK_SECONDS, seconds - search.seconds)
            luck = measure(suspect.runner, lead.run, suite.cases, lead.cause, budget)
        return replace(_with_miss(hunted, suspect, lead.run), luck=luck)
    with progress("Shrinking", None):
        run = suspect.shrunk(lead, max(_FEWEST_SHRINK_SECONDS, seconds))
    hunted = _with_miss(hunted, suspect, run)
    return replace(hunted, found=run.last, shrunk_from=len(lead.run.last.input))


def _search(suspect: Suspect, search: Search, seconds: float, progress: Progress) -> Lead | None:
    deadline = time.monotonic() + seconds
    with progress("Hunting", seconds) as advance:
        while lead := search.next_lead(suspect.runner, deadline, advance):
            if (confirmed := suspect.confirm(lead)) or time.monotonic() > deadline:
                return confirmed
    return None


def _lead_from_judge(suspect: Suspect, judged: Result) -> Lead | None:
    """The judge's own failure, met again so that its hash seed and order are known."""
    if judged.failure is None:
        return None
    suite, source, runner = suspect.suite, judged.entry.source, suspect.runner
    cases, seed_of = suite.cases, {}
    if judged.failure.generated:
        seeds = surprise_seeds(source, suite.puzzle.rules.surprise_cases)
        cases = suspect.judge.surprise_cases(judged.entry, suite)
        seed_of = dict(zip(cases, seeds, strict=True))
    for batch in divide(cases, runner.form, source):
        run = runner.run(batch.cases, batch.hash_seed)
        if run.miss:
            return suspect.confirm(Lead(run, seed_of.get(run.last)))
    # What failed before has just passed.
    case = next((case for case in cases if case.name == judged.failure.case), cases[0])
    return Lead(Run([case], HASH_SEEDS[0]), cause="random")


def _with_miss(hunted: Hunt, suspect: Suspect, run: Run) -> Hunt:
    if run.miss is None:
        return hunted
    case = replace(run.last, name="generated") if run.last.generated else run.last
    return replace(hunted, result=Result(suspect.entry, suspect.runner.judgement(case, run.miss)))
