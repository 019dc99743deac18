"""This module spots an entry that only prints the answers of the shared cases."""

import string
from collections.abc import Callable

from msgspec.structs import replace

from harness.entry.entry import Entry
from harness.judge.puzzle_judge import PuzzleJudge
from harness.puzzle.kinds import Case

_ALPHABETS = string.digits, string.ascii_lowercase, string.ascii_uppercase
_SHIFT = str.maketrans("".join(_ALPHABETS), "".join(each[1:] + each[0] for each in _ALPHABETS))


def ignores_input(judge: PuzzleJudge, entry: Entry) -> bool:
    """Tell whether the entry still gives each case's answer when that case's input is changed."""
    suite = judge.suite
    if not suite.kind.has_input:
        return False
    try:
        cases = [_altered(case, alter) for alter in (_shifted, _blanked) for case in suite.cases]
    except ValueError:
        return False  # A number has more digits than Python will read.
    return judge.judge_on(entry, cases).passed


def _altered(case: Case, alter: Callable[[object], object]) -> Case:
    def throughout(value: object) -> object:
        if isinstance(value, list):
            return [throughout(item) for item in value]
        if isinstance(value, dict):
            return {key: throughout(item) for key, item in value.items()}
        if isinstance(value, bool):
            return not value
        return alter(value)

    return replace(case, input=case.kind.altered(case.input, throughout))


def _shifted(value: object) -> object:
    if isinstance(value, str):
        return value.translate(_SHIFT) or "1"
    if isinstance(value, int | float):
        return value + 1
    return value


def _blanked(value: object) -> object:
    if isinstance(value, str):
        return ""
    if isinstance(value, int | float):
        return 0
    return value
