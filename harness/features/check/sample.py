"""This module shows what an entry makes of one input, beside the right answer if that is known."""

from msgspec import Struct
from msgspec.structs import replace

from harness.errors import FileError, GolfError
from harness.judge.miss import Miss
from harness.judge.puzzle_judge import PuzzleJudge
from harness.judge.result import Failure, Result
from harness.judge.runner import Run, Runner, substituted
from harness.notices import log
from harness.puzzle.kinds import Case
from harness.puzzle.suite import Suite
from harness.run.facts import Stop


class Sample(Struct, frozen=True):
    shown: Failure
    """This holds the input and both answers in the form that the views draw, even if they match."""
    matches: bool | None
    """It is None when there is nothing to compare with, or the checker gave no opinion."""
    answered_by: str
    """This labels the right answer: a shared case `expected` it, or the `reference` gave it."""

    def as_json(self) -> dict[str, object]:
        shown = self.shown
        return {
            "input": shown.input,
            "expected": shown.expected,
            "actual": shown.actual or shown.returned,
            "stderr": shown.printed + shown.stderr,
            "matches": self.matches,
            "message": shown.message or None,
        }


def typed_case(suite: Suite, typed: str) -> Case:
    """Make a case of an input that the user typed. It still has no answer."""
    try:
        typed.encode()
        return Case("--input", suite.kind.typed_input(typed), None, suite.kind)
    except UnicodeError as error:
        raise GolfError("--input: the text is not valid UTF-8") from error
    except ValueError as error:
        raise GolfError(f"--input: {error}") from error


def sample_of(
    puzzle_judge: PuzzleJudge, judged: Result, case: Case, stop: Stop | None = None
) -> Sample | None:
    """Run an entry in the form and the reading that its verdict found, if it can run."""
    if judged.form is None or judged.verdict in ("invalid", "skipped"):
        return None
    case = _answered(puzzle_judge, case, stop)
    answered_by = "expected"
    if case.generated:
        answered_by = "reference"
    runner = puzzle_judge.runner(judged).with_job(engine="plain").until(stop)
    choices = [runner.reading.substitutes]
    if not judged.passed:  # Only a pass settles which of the allowed substitutes it prints.
        choices = list(dict.fromkeys(choices + runner.allowed_substitutes()))
    runner = replace(runner, choices=choices)
    run = runner.run([case])
    if run.miss:
        shown = replace(runner.failure(run.miss), case=None)
        if run.miss.is_undecided:
            return Sample(shown, None, answered_by)
        return Sample(shown, False, answered_by)
    if case.output is None and runner.checker is None:
        return Sample(_without_fault(runner, run), None, answered_by)
    return Sample(_without_fault(runner, run), True, answered_by)


def _without_fault(runner: Runner, run: Run) -> Failure:
    """Put a right answer in the form of a failure without a message, so the same views draw it."""
    missed = {miss.substitutes for miss in run.misses}
    choice = next(each for each in runner.choices if each not in missed)
    expected = substituted(run.last.output, choice)
    miss = Miss(0, run.last, run.outcome, substitutes=choice, expected=expected)
    shown = replace(runner.failure(miss), case=None, message="", crashed=False)
    if runner.checker:
        return replace(shown, compare=None)
    return shown


def _answered(puzzle_judge: PuzzleJudge, case: Case, stop: Stop | None) -> Case:
    """Give a case its right answer, from the reference or else from a shared case."""
    suite = puzzle_judge.suite
    if suite.reference is not None:
        try:
            [solved] = puzzle_judge.reference.until(stop).solve([case])
            return solved
        except FileError as error:
            log.warning(f"{error}. Is this a legal input?")
    for shared in suite.cases:
        if shared.identity == case.identity:
            return shared
    if suite.reference is None and suite.checker is None:
        name = suite.puzzle.name
        log.warning(f"{name} has no reference.py, so there is nothing to compare with.")
    return case
