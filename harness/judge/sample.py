"""What an entry makes of one input, beside the right answer if that is known."""

from collections.abc import Callable
from contextlib import closing

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from harness.errors import FileError, GolfError
from harness.judge.batches import outcomes
from harness.judge.compare import answer_of, expected_text, is_right, substitutions
from harness.judge.judge import Judge
from harness.judge.result import ACTUAL_KEPT, Result
from harness.judge.verdicts import as_text, explain
from harness.puzzle.cases import Case, is_too_deep, text_of
from harness.puzzle.suite import Suite
from harness.run.facts import Outcome
from harness.run.worker import Worker


class Question(Struct, frozen=True):
    case: Case
    answered_by: str | None
    """Where the case's output is from; None when nothing knows it."""


class Sample(Struct, frozen=True):
    input: str
    expected: str | None
    actual: str
    stderr: str
    matches: bool | None
    """None when there is nothing to compare with."""
    message: str | None


def ask(judge: Judge, suite: Suite, text: str, notify: Callable[[str], None]) -> Question:
    case = Case("--input", _input_of(text, suite), "", suite.is_call)
    if suite.reference is not None:
        try:
            return Question(judge.reference(suite).solve([case])[0], "reference")
        except FileError as error:
            notify(f"{error}. Is this a legal input?")
    for shared in suite.cases:
        if shared.input == case.input:
            return Question(shared, "expected")
    if suite.reference is None:
        notify(f"{suite.puzzle.name} has no reference.py, so there is nothing to compare with.")
    return Question(case, None)


def sample(judge: Judge, suite: Suite, judged: Result, question: Question) -> Sample | None:
    """Run an entry in the form and the reading that its verdict found. None if it cannot run."""
    form, reading, case = judged.form, judged.judgement.reading, question.case
    if form is None or judged.verdict in ("invalid", "skipped"):
        return None
    job, rules = replace(judge.job(judged.entry, suite), engine="plain"), suite.puzzle.rules

    def run(worker: Worker) -> Outcome:
        with closing(outcomes(worker, job, form, [case], reading.other_newline)) as found:
            return next(found)

    outcome = judge.pool.submit(run).result()
    answer = answer_of(case, outcome) or outcome.unusable.encode() * case.is_call
    actual, stderr = as_text(answer)[:ACTUAL_KEPT], as_text(outcome.stderr)
    if case.is_call and outcome.stdout:
        stderr = as_text(outcome.stdout[-4096:]) + stderr  # Prints are only for debugging here.
    if question.answered_by is None:
        # Some outcomes are wrong whatever the answer is.
        is_hopeless = outcome.limit or (case.is_call and outcome.returned is None)
        why = explain(case, outcome, (), rules.limits)[1].message if is_hopeless else None
        return Sample(case.input, None, actual, stderr, False if why else None, why)
    choices = [reading.substitutes, *([] if judged.passed else substitutions(rules.allow))]
    choice = next((each for each in choices if is_right(case, outcome, each)), choices[0])
    matches = is_right(case, outcome, choice)
    message = None if matches else explain(case, outcome, choice, rules.limits)[1].message
    return Sample(case.input, expected_text(case, choice), actual, stderr, matches, message)


def _input_of(text: str, suite: Suite) -> str:
    try:
        data = text.encode()
    except UnicodeEncodeError as error:
        raise GolfError("--input: the text is not valid UTF-8") from error
    if not suite.is_call:
        return text_of(text)
    try:
        if is_too_deep(data):
            raise ValueError("it is nested too deeply")
        msgspec.json.decode(data, type=list[Raw])
    except ValueError as error:
        example = suite.cases[0].input
        example = example if len(example) < 60 else '[1, "two"]'
        wanted = f"this puzzle calls a function, so give a JSON list of arguments, as {example}"
        raise GolfError(f"--input: {wanted} ({error})") from error
    return msgspec.json.format(data, indent=-1).decode()
