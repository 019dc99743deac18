"""Under `allow.endless`, an answer ends where the expected one does, and the rest is free."""

import json

import msgspec
from msgspec import Raw
from msgspec.structs import replace

from harness.puzzle.compare import WORD, parse_value
from harness.puzzle.kinds import Case
from harness.puzzle.rules import Rules
from harness.run.facts import Enough, Outcome


def enough_for(case: Case, rules: Rules) -> Enough | None:
    """Return how much of an answer counts. None means all of it."""
    if not rules.allow.endless or case.output is None:
        return None
    if case.kind.task == "call":
        expected = parse_value(case.output)
        if isinstance(expected, list):
            return Enough(len(expected), "items")
        return None
    compare, text = rules.compare, case.output
    # A separator such as a comma may stand with or without blanks, so words can't be counted.
    if compare.is_by_words and not compare.any_order.strip():
        return Enough(len(WORD.findall(text)), "words")
    if compare.whitespace == "trailing":
        text = text.rstrip()
    return Enough(text.count("\n") + 1, "lines")


def trimmed(outcome: Outcome, enough: Enough | None) -> Outcome:
    """Drop what comes after enough. A source that ended by itself may have given more."""
    if enough is None:
        return outcome
    if outcome.returned is None:
        return replace(outcome, stdout=outcome.stdout[: enough.end_in(outcome.stdout)])
    try:
        return replace(outcome, returned=_trimmed_result(outcome.returned, enough))
    except (ValueError, RecursionError):
        return outcome  # It has another shape than the answer, and is wrong whatever its length.


def _trimmed_result(returned: bytes, enough: Enough) -> bytes:
    if enough.unit == "items":
        items = msgspec.json.decode(returned, type=list[Raw])
        return msgspec.json.encode(items[: enough.count])
    data = str(parse_value(returned)).encode(errors="surrogatepass")
    text = data[: enough.end_in(data)].decode(errors="surrogatepass")
    return json.dumps(text, ensure_ascii=False).encode(errors="surrogatepass")
