"""What an entry makes of one input, beside the right answer if that is known."""

from msgspec import Struct
from msgspec.structs import replace

from harness.errors import FileError, GolfError
from harness.judge.judge import Judge
from harness.judge.miss import Miss
from harness.judge.result import Failure, Result
from harness.judge.runner import Stop, substituted
from harness.notices import log
from harness.puzzle.kinds import Case
from harness.puzzle.suite import Suite


class Sample(Struct, frozen=True):
    shown: Failure
    """The input and both answers, in the form that the views draw, even if they match."""
    matches: bool | None
    """None when there is nothing to compare with."""
    answered_by: str

    def as_json(self) -> dict[str, object]:
        shown = self.shown
        facts = {"input": shown.input, "expected": shown.expected}
        said = {"actual": shown.actual or shown.returned, "stderr": shown.printed + shown.stderr}
        return facts | said | {"matches": self.matches, "message": shown.message or None}


def typed_case(suite: Suite, typed: str) -> Case:
    """An input from the command line, still without its answer."""
    try:
        typed.encode()
        return Case("--input", suite.kind.typed_input(typed), None, suite.kind)
    except UnicodeError as error:
        raise GolfError("--input: the text is not valid UTF-8") from error
    except ValueError as error:
        raise GolfError(f"--input: {error}") from error


def sample(
    judge: Judge, suite: Suite, judged: Result, case: Case, stop: Stop | None = None
) -> Sample | None:
    """Run an entry in the form and the reading that its verdict found. None if it cannot run."""
    if judged.form is None or judged.verdict in ("invalid", "skipped"):
        return None
    case = _answered(judge, suite, case, stop)
    runner = judge.runner(judged, suite).with_job(engine="plain", stop=stop)
    others = () if judged.passed else next(runner.readings()).choices
    choices = list(dict.fromkeys([runner.reading.substitutes, *others]))
    run = replace(runner, choices=choices).run([case])
    missed = {miss.substitutes for miss in run.misses}
    choice = next((each for each in choices if each not in missed), choices[0])
    miss = run.miss or Miss(0, case, run.outcome, choice, substituted(case.output, choice))
    shown = replace(runner.failure(miss), case=None)
    if not run.miss:
        compare = None if runner.checker else shown.compare
        shown = replace(shown, message="", crashed=False, compare=compare)
    is_known = case.output is not None or runner.checker is not None
    matches = False if run.miss else True if is_known else None
    return Sample(shown, matches, "reference" if case.generated else "expected")


def _answered(judge: Judge, suite: Suite, case: Case, stop: Stop | None) -> Case:
    if suite.reference is not None:
        try:
            return judge.puzzle_judge(suite).reference.until(stop).solve([case])[0]
        except FileError as error:
            log.warning(f"{error}. Is this a legal input?")
    for shared in suite.cases:
        if shared.identity == case.identity:
            return shared
    if suite.reference is None and suite.checker is None:
        log.warning(
            f"{suite.puzzle.name} has no reference.py, so there is nothing to compare with."
        )
    return case
