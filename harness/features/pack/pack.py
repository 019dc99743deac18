"""This module finds the shortest form of an entry that still passes."""

import re
import sys

from msgspec import Struct
from msgspec.structs import replace

from harness.entry.entry import Entry
from harness.errors import FileError, GolfError
from harness.extra import need
from harness.features.pack.code_golf import is_from_code_golf
from harness.features.pack.finalists import Finalists, why_unfit
from harness.features.pack.given import given_text
from harness.features.pack.schedule import Schedule
from harness.features.pack.scoring import goal_under
from harness.features.pack.teaching import tested_steps, untested_steps
from harness.judge.judge import Judge
from harness.judge.puzzle_judge import PuzzleJudge
from harness.judge.result import Result
from harness.language import PYTHON
from harness.notices import Progress, log, no_progress
from harness.puzzle.puzzle import RULES_FILE
from harness.puzzle.suite import Suite
from harness.shorten.deflate.compress import Packer
from harness.shorten.goal import Goal, Trust
from harness.shorten.steps import Step

SECONDS = 15.0

_MOST_SECONDS = 86_400
_MANY_INPUTS = 50


class Packing(Struct, frozen=True):
    original: Result
    result: Result
    data: bytes | None
    """This is the file to save. It is None if nothing better than the original passes."""
    steps: list[Step]
    fresh_inputs: int
    rejected: int
    """This many shorter finalists failed."""
    was_interrupted: bool


def pack(
    judge: Judge,
    entry: Entry,
    seconds: float = SECONDS,
    proven: bool = False,
    progress: Progress = no_progress,
) -> Packing:
    """Search for so many seconds. After Ctrl-C, return the best that has passed."""
    if not 0 <= seconds <= _MOST_SECONDS:
        raise GolfError(f"--seconds must be from 0 to {_MOST_SECONDS:,}")
    if entry.fault:
        raise FileError(entry.path, f"does not pass, so it was not packed (invalid: {entry.fault})")
    if entry.language != PYTHON:
        raise FileError(entry.path, "is not Python, and only Python can be packed")
    need("deflate")
    with progress("Judging", None):
        suite = judge.repository.suite(entry.puzzle)
        judge.check_puzzle(suite)
        puzzle_judge = judge.puzzle_judge(suite)
        finalists = Finalists(puzzle_judge, entry)
    goal = _goal(puzzle_judge, finalists, proven)
    given = given_text(entry, is_proven_only="judged" not in goal.trusts)
    was_interrupted = False
    try:
        if given:
            Schedule(given, goal, puzzle_judge.suite, finalists, seconds).run(judge.jobs, progress)
    except KeyboardInterrupt:
        was_interrupted = True
    _give_notice_if_unfit(entry, suite, finalists)
    data, steps = None, []
    if given and finalists.best:
        data = finalists.best.data
        try:
            with progress("Checking the steps", None):
                steps = tested_steps(finalists, given, goal)
        except KeyboardInterrupt:
            steps, was_interrupted = untested_steps(finalists, given, goal), True
    result, fresh_inputs = finalists.trial.result, finalists.trial.inputs
    return Packing(
        finalists.original, result, data, steps, fresh_inputs, finalists.rejected, was_interrupted
    )


def _goal(judge: PuzzleJudge, finalists: Finalists, proven: bool) -> Goal:
    rules = judge.suite.rules
    runtime = judge.runner(finalists.original).job.runtime
    major, minor = map(int, re.findall(r"\d+", runtime.version)[:2])
    return replace(
        goal_under(rules),
        version=min((major, minor), sys.version_info[:2]),
        trusts=_trusts(judge.suite, finalists, proven),
        packer=Packer(rules.count.unit == "chars", may_deflate=not is_from_code_golf(rules)),
    )


def _trusts(suite: Suite, finalists: Finalists, proven: bool) -> tuple[Trust, ...]:
    """Return the kinds of step that the puzzle's cases can vouch for."""
    if proven:
        return ("proven",)
    if not finalists.has_generator and not suite.is_complete:
        log.warning(
            f"{suite.puzzle.name} has no generator to test other inputs, so only proven steps are "
            f"taken. If its cases are the whole task, say `complete = true` in its {RULES_FILE}."
        )
        return ("proven",)
    # Each argument of a case counts as an input.
    inputs = sum(max(1, len(suite.kind.argv(case.input))) for case in finalists.cases_faced())
    if suite.kind.has_input and inputs < _MANY_INPUTS:
        return ("proven", "judged")
    return ("proven", "judged", "blind")


def _give_notice_if_unfit(entry: Entry, suite: Suite, finalists: Finalists) -> None:
    """Explain why the original could not stay. Raise FileError if nothing takes its place."""
    cause = why_unfit(suite.rules, entry.source)
    if cause and finalists.best is None:
        raise FileError(entry.path, f"{cause}, and no form was found that it can run")
    if cause:
        log.warning(f"{entry.path}: {cause}. It can run the result, which may be longer.")
