"""Text from a pull request as Markdown: bounded, visible, and obeyed by nothing."""

from collections.abc import Iterator

from harness.judge.difference import first_difference
from harness.judge.result import Failure
from harness.pages import markdown as md
from harness.review.report import CaseFile
from harness.text import plural, visible

_MOST_CHARS = 300
_MOST_CASE_CHARS = 8000
_LINES_SHOWN = 8
_COLUMNS_SHOWN = 90
_SIGNS = str.maketrans({" ": "·", "\t": "→", "·": "<U+00B7>", "→": "<U+2192>"})
# A runner takes this for a command anywhere in a line of its log, even inside a code block.
_RUNNER_COMMAND = "##["


def words(text: str) -> str:
    return md.text(_clipped(text, _MOST_CHARS))


def code(text: str) -> str:
    return f"<code>{words(text)}</code>"


def why(failure: Failure) -> str:
    case = "" if failure.case is None else f"case “{words(failure.case)}”, "
    return f"{case}{words(failure.message)}"


def difference(failure: Failure) -> str:
    """The input and both outputs, with the differing lines in colour. Empty if nothing ran."""
    lines = list(_difference_lines(failure))
    block = "\n".join(lines).replace(_RUNNER_COMMAND, "##<U+005B>")
    return md.code_block(block, "diff") if lines else ""


def case_to_add(case: CaseFile) -> str:
    if len(case.text) > _MOST_CASE_CHARS:
        return "The case is too long to show here; `golf review --json` has it, ready to add."
    # Only a string can hold it, and there the escape means the same.
    text = case.text.rstrip("\n").replace(_RUNNER_COMMAND, "##\\u005b")
    language = "json" if case.path.endswith(".json") else "toml"
    return (
        "No shared case catches this. To close the gap, save this as "
        f"{code(case.path)} in a pull request of its own:\n\n{md.code_block(text, language)}"
    )


def _difference_lines(failure: Failure) -> Iterator[str]:
    def laid_out(text: str) -> str:
        return text.replace("],[", "],\n[") if failure.is_call else text

    if failure.input is not None:
        yield "arguments" if failure.is_call else "input"
        yield from _window(laid_out(failure.input).split("\n"))
    if failure.expected is not None and failure.actual is not None:
        expected, actual = laid_out(failure.expected), laid_out(failure.actual)
        place = first_difference(expected, actual)
        wanted, got = expected.split("\n"), actual.removesuffix("\n").split("\n") if actual else []
        most = max(len(wanted), len(got))
        top = max(0, min(place.line - _LINES_SHOWN // 2, most - _LINES_SHOWN))
        left = 0 if place.column < _COLUMNS_SHOWN else place.column - _COLUMNS_SHOWN // 2
        yield "expected"
        yield from _window(wanted, top, left, got, "+")
        yield "actual"
        yield from _window(got, top, left, wanted, "-") if got else ["-     (nothing)"]
    if failure.stderr.strip():
        yield "standard error"
        for line in failure.stderr.rstrip().split("\n")[-_LINES_SHOWN:]:
            yield f"    │ {visible(_clipped(line, 2 * _COLUMNS_SHOWN))}"


def _window(
    lines: list[str], top: int = 0, left: int = 0, other: list[str] | None = None, mark: str = " "
) -> Iterator[str]:
    """Numbered lines. The gutter keeps each from starting as a workflow command does."""
    for index, line in enumerate(lines[top : top + _LINES_SHOWN], top):
        differs = other is not None and other[index : index + 1] != [line]
        part = "…" * bool(left and line) + _clipped(line[left:], _COLUMNS_SHOWN)
        yield f"{mark if differs else ' '}{index + 1:>2} │ {visible(part.translate(_SIGNS))}"
    if more := len(lines[top + _LINES_SHOWN :]):
        yield f"  … │ {plural(more, 'more line')}"


def _clipped(text: str, most: int) -> str:
    return text[:most] + "…" * (len(text) > most)
