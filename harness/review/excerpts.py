"""Text from a pull request as Markdown: bounded, visible, and obeyed by nothing."""

from harness.judge.result import Failure
from harness.pages import markdown as md
from harness.pages.failure import RUNNER_COMMAND
from harness.review.report import CaseFile

_MOST_CHARS = 300
_MOST_CASE_CHARS = 8000


def words(text: str) -> str:
    return md.text(_clipped(text, _MOST_CHARS))


def code(text: str) -> str:
    return f"<code>{words(text)}</code>"


def why(failure: Failure) -> str:
    case = "" if failure.case is None else f"case “{words(failure.case)}”, "
    return f"{case}{words(failure.message)}"


def case_to_add(case: CaseFile) -> str:
    if len(case.text) > _MOST_CASE_CHARS:
        return "The case is too long to show here; `golf review --json` has it, ready to add."
    # Only a string can hold it, and there the escape means the same.
    text = case.text.rstrip("\n").replace(RUNNER_COMMAND, "##\\u005b")
    language = "json" if case.path.endswith(".json") else "toml"
    return (
        "No shared case catches this. To close the gap, save this as "
        f"{code(case.path)} in a pull request of its own:\n\n{md.code_block(text, language)}"
    )


def _clipped(text: str, most: int) -> str:
    return text[:most] + "…" * (len(text) > most)
