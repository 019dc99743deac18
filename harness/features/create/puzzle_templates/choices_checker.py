"""Each argument has several right answers, and any one of them will do."""

from itertools import zip_longest

SEPARATOR = "\n"
IGNORE_CASE = False
ANSWERS: dict[str, list[str]] = {}


def check(given: list[str], expected: str | None, output: str, source: bytes) -> str | None:
    """Return None if the output is right, or else a sentence that says why not."""
    trimmed = "\n".join(line.rstrip(" \t\v\f\r") for line in output.split("\n")).rstrip("\n")
    answers = []
    if trimmed:
        answers = trimmed.split(SEPARATOR)
    for argument, answer in zip_longest(given, answers):
        if argument is None:
            return f"There are more answers than the {len(given)} arguments."
        if answer is None:
            return f"The output ends before the answer for {argument!r}."
        if folded(answer) not in map(folded, ANSWERS.get(argument, ())):
            return f"The answer for {argument!r} is none of the right ones: {answer[:200]!r}"
    return None


def folded(text: str) -> str:
    if IGNORE_CASE:
        return text.lower()
    return text
