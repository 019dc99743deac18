"""This module words the verdicts on entries that do not run."""

from harness.entry.entry import Entry
from harness.entry.seal import KEYS_VARIABLE
from harness.judge.result import Judgement, not_run


def unfit(entry: Entry) -> Judgement | None:
    """Return the verdict of an entry that no machine could run."""
    if entry.fault or entry.language is None:
        return not_run("invalid", entry.fault or "its language is unknown")
    if entry.sealed and entry.receipt is None:
        return not_run("sealed", f"it is sealed, and {KEYS_VARIABLE} does not hold its key")
    return None


def cannot_hide_source(title: str) -> Judgement:
    cause = f"this puzzle forbids reading one's own source, and {title} cannot be held to that"
    return not_run("invalid", cause)


def without_runtime(title: str) -> Judgement:
    cause = f"it was not judged, because there is no working {title} here"
    return not_run("skipped", cause, obstacle="runtime")


def unconfined() -> Judgement:
    cause = "it was not run, because nothing confines it here"
    return not_run("skipped", cause, obstacle="confinement")


def withheld(cause: str) -> Judgement:
    return not_run("skipped", f"it was not judged, because {cause}", obstacle="shell")
