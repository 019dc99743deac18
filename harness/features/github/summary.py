"""A review as a job summary and as annotations."""

from collections.abc import Iterator
from pathlib import Path

from harness import files
from harness.features.review.findings import Review
from harness.features.review.page import PROBLEMS, advice, render
from harness.judge.result import Failure
from harness.puzzle.documents import parse_json
from harness.text import for_a_log, plural

MOST_SUMMARY_BYTES = 1 << 20
MOST_ANNOTATIONS = 10
"""Of each level, in one step."""
MOST_REPORT_MIB = 128

NO_REPORT = "## ⚠️ The review did not finish\n\nThere is no report. The run's log says why.\n"

_MOST_MESSAGE_CHARS = 1000
_DATA = str.maketrans({"%": "%25"})
_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})

_Note = tuple[str, str, str]
"""An annotation's file, title and message."""


def read_report(path: Path) -> Review:
    return parse_json(path, files.read_bytes(path, MOST_REPORT_MIB), Review)


def summary(report: Review | None) -> str:
    return render(report, MOST_SUMMARY_BYTES) if report else NO_REPORT


def annotations(report: Review) -> Iterator[str]:
    """Workflow commands, one to a line."""
    levels = {"error": _errors(report), "warning": _warnings(report), "notice": _notices(report)}
    for level, found in levels.items():
        notes = list(found)
        shown = notes if len(notes) <= MOST_ANNOTATIONS else notes[: MOST_ANNOTATIONS - 1]
        for path, title, message in shown:
            place = f"file={_safe(path, _PROPERTY)},title={_safe(title, _PROPERTY)}"
            yield f"::{level} {place}::{_safe(message, _DATA)}"
        if more := len(notes) - len(shown):
            yield f"::{level}::The job summary has {plural(more, f'more {level}')}."


def _errors(report: Review) -> Iterator[_Note]:
    for entry in report.entries:
        if entry.fails and entry.failure:
            yield entry.path, f"Verdict: {entry.verdict}", _why(entry.failure)
    for problem in report.problems:
        for path in problem.paths if problem.kind != "failing-entry" else ():
            yield path, PROBLEMS[problem.kind][0], problem.cause or advice(problem, report.author)


def _warnings(report: Review) -> Iterator[_Note]:
    for each in report.breaks:
        yield each.path, f"Would break: {each.verdict}", _why(each.failure) if each.failure else ""
    for entry in report.entries:
        if twin := entry.copy_of or entry.identical_to:
            yield entry.path, "The same as another", f"It is the same as {twin}, entered earlier."
        if entry.ignores_input:
            yield entry.path, "Ignores its input", "It gives the same answer to other inputs."


def _notices(report: Review) -> Iterator[_Note]:
    for entry in report.entries:
        if entry.verdict == "sealed":
            yield entry.path, "Sealed", "Its score comes after the merge."
        elif entry.rank and entry.score is not None:
            title = "New record" if entry.is_record else f"Place {entry.place or '–'}"
            yield entry.path, title, f"It passes, with {plural(entry.score, entry.unit)}."


def _why(failure: Failure) -> str:
    case = "" if failure.case is None else f"Case '{failure.case}', "
    return case + failure.message


def _safe(text: str, escapes: dict[int, str]) -> str:
    return for_a_log(text[:_MOST_MESSAGE_CHARS]).translate(escapes)
