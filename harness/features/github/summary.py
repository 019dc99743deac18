"""This module shows a review in its own run, as a job summary and as annotations."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from harness import files
from harness.errors import FileError
from harness.features.review.findings import Review
from harness.features.review.page import render
from harness.features.review.phrases import PROBLEMS, advice, unlabelled
from harness.judge.result import Failure
from harness.notices import log
from harness.puzzle.documents import parse_json
from harness.text import for_a_log, plural

MOST_SUMMARY_BYTES = 1 << 20
MOST_ANNOTATIONS = 10
"""GitHub shows this many of each level for one step."""
MOST_REPORT_MIB = 128

_NO_REPORT = "## ⚠️ The review did not finish\n\nThere is no report. The run's log says why.\n"
_MOST_MESSAGE_CHARS = 1000
_DATA = str.maketrans({"%": "%25"})
_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


class _Note(NamedTuple):
    path: str
    title: str
    message: str


def read_review(path: Path) -> Review | None:
    """Return None for a review that failed and left no report, which is itself worth telling."""
    try:
        return parse_json(path, files.read_bytes(path, MOST_REPORT_MIB), Review)
    except FileError as error:
        log.warning(f"There is no report to show. {error}")
        return None


def summary(review: Review | None) -> str:
    if review is None:
        return _NO_REPORT
    return render(review, MOST_SUMMARY_BYTES)


def annotations(review: Review) -> Iterator[str]:
    """Yield the lines that make the runner annotate files."""
    levels = {"error": _errors(review), "warning": _warnings(review), "notice": _notices(review)}
    for level, found in levels.items():
        shown = notes = list(found)
        if len(notes) > MOST_ANNOTATIONS:
            shown = notes[: MOST_ANNOTATIONS - 1]
        for note in shown:
            place = f"file={_safe(note.path, _PROPERTY)},title={_safe(note.title, _PROPERTY)}"
            yield f"::{level} {place}::{_safe(note.message, _DATA)}"
        if len(shown) < len(notes):
            more = plural(len(notes) - len(shown), f"more {level}")
            yield f"::{level}::The job summary has {more}."


def _errors(review: Review) -> Iterator[_Note]:
    for entry in review.entries:
        if entry.fails and entry.failure:
            yield _Note(entry.path, f"Verdict: {entry.verdict}", _why(entry.failure))
    for problem in review.problems:
        if problem.kind == "failing-entry":
            continue
        title, _ = PROBLEMS[problem.kind]
        for path in problem.paths:
            yield _Note(path, title, problem.cause or advice(problem, review.author))


def _warnings(review: Review) -> Iterator[_Note]:
    for each in review.breaks:
        # An annotation has no fold, so it names neither the label nor what the entry printed.
        folder = each.path.rpartition("/")[0]
        message = f"This breaks {unlabelled(each.path)}."
        yield _Note(folder, f"Would break: {each.verdict}", message)
    for entry in review.entries:
        original = entry.copy_of or entry.identical_to
        if original:
            message = f"It is the same as {unlabelled(original)}, entered earlier."
            if entry.earns_nothing:
                message += " It earns nothing."
            yield _Note(entry.path, "The same as another", message)
        if entry.ignores_input:
            message = "It gives the same answer to other inputs."
            yield _Note(entry.path, "Ignores its input", message)


def _notices(review: Review) -> Iterator[_Note]:
    for entry in review.entries:
        if entry.verdict == "sealed":
            yield _Note(entry.path, "Sealed", "Its score comes from the gate.")
        elif entry.rank and entry.score is not None:
            title = f"Place {entry.place or '–'}"
            if entry.is_record:
                title = "New record"
            yield _Note(entry.path, title, f"It passes, with {plural(entry.score, entry.unit)}.")


def _why(failure: Failure) -> str:
    if failure.case is None:
        return failure.message
    return f"Case '{failure.case}', {failure.message}"


def _safe(text: str, escapes: dict[int, str]) -> str:
    return for_a_log(text[:_MOST_MESSAGE_CHARS]).translate(escapes)
