"""This module says how little a verdict may tell of a sealed entry."""

from harness.entry.entry import Entry
from harness.judge.result import Failure, Judgement

_REASONS = {
    "wrong": "its answer is wrong",
    "error": "it crashed",
    "timeout": "it went past the time limit",
    "memory": "it went past the memory limit",
    "output-limit": "it went past the limit on output",
    "unjudged": "the puzzle's checker gave no opinion",
}


def concealed(entry: Entry, judgement: Judgement) -> Judgement:
    """Make a sealed entry's judgement anew, so that a field added later stays secret too."""
    has_not_run = judgement.verdict in ("skipped", "sealed") or entry.fault is not None
    if not entry.sealed or has_not_run:
        return judgement
    return Judgement(
        judgement.verdict,
        failure=_concealed_failure(judgement),
        is_doubtful=judgement.is_doubtful,
        ran_out_of_time=judgement.ran_out_of_time,
    )


def _concealed_failure(judgement: Judgement) -> Failure | None:
    """Name only a shared case.

    A surprise case is seeded by the source, so even its number would help to confirm a guess.
    """
    failure = judgement.failure
    if failure is None:
        return None
    case, reason = (
        failure.case,
        _REASONS.get(judgement.verdict, "it does not fit the puzzle's rules"),
    )
    if failure.generated:
        case, reason = None, f"{reason} on a generated case"
    message = f"{reason}; `golf check` on the plain file says more"
    return Failure(case=case, message=message, reason=reason, generated=failure.generated)
