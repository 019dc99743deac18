"""Inputs that no golfer could have tuned an entry to."""

import hashlib

from msgspec import Struct
from msgspec.structs import replace

from harness.case.kinds import Case
from harness.errors import FileError
from harness.judge.judge import Judge
from harness.judge.result import Result
from harness.puzzle.suite import Suite
from harness.repository import CASES
from harness.review.report import CaseFile

FRESH_CASES = 2000


class Retrial(Struct, frozen=True):
    result: Result
    fresh_cases: int = 0
    case_to_add: CaseFile | None = None


def fresh_cases(judge: Judge, suite: Suite, seed: str) -> list[Case]:
    if suite.reference is None:
        return []
    try:
        return judge.reference(suite).fresh(seed, FRESH_CASES)
    except FileError as error:
        raise FileError(error.path, f"{error.cause} (with --seed {seed})") from error


def try_puzzle(judge: Judge, suite: Suite, seed: str) -> None:
    """Once merged, a generator that fails even rarely would stop reviews and the board."""
    judge.check_puzzle(suite)
    fresh_cases(judge, suite, seed)


def retry(judge: Judge, suite: Suite, result: Result, fresh: list[Case]) -> Retrial:
    """Judge a passing entry again on all its cases, since one reading must fit them all."""
    entry, tried = result.entry, len(fresh) if result.passed else 0
    if not tried and not (result.failure and result.failure.generated):
        return Retrial(result)
    generated = [*judge.surprise_cases(entry, suite), *fresh]
    if tried:
        result = Result(entry, judge.trial(entry, suite, suite.cases, lambda: generated).decide())
    failure = result.failure
    missed = (case for case in generated if failure and failure.case == case.name)
    case = next(missed, None) if failure and failure.generated else None
    return Retrial(result, tried, _case_file(entry.puzzle, case) if case else None)


def _case_file(puzzle: str, case: Case) -> CaseFile:
    name = f"review-{hashlib.sha256(case.input.encode()).hexdigest()[:6]}"
    extension, text = case.kind.as_file(replace(case, name=name))
    return CaseFile(f"{CASES}/{puzzle}/{name}{extension}", text)
