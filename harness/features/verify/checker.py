"""A puzzle's checker must accept each known answer, and must survive junk and refuse it."""

from itertools import cycle

from harness.errors import FileError
from harness.features.verify.check import Check
from harness.judge.checker import is_accepted, is_unwritten
from harness.judge.explain import CHECKER_FAILED, checker_fault, sentence_of
from harness.judge.judge import Judge
from harness.judge.puzzle_judge import PuzzleJudge
from harness.judge.result import Result
from harness.puzzle.kinds import Case
from harness.puzzle.puzzle import CHECKER_FILE
from harness.puzzle.suite import Suite
from harness.text import plural

_GENERATED_CASES = 200
_CASES_FOR_JUNK = 5

Answers = list[tuple[Case, str]]


def check_checker(judge: Judge, suite: Suite) -> Check:
    puzzle_judge = judge.puzzle_judge(suite)
    generated = _generated(puzzle_judge)
    right = _right_answers(puzzle_judge, generated)
    junk = _junk(suite, right, generated)
    results = _judged_entries(judge, suite)
    for result in results:
        if result.failure and result.failure.reason == CHECKER_FAILED:
            summary = f"fails on {result.entry.path}"
            return Check("checker", "fault", summary, [result.failure.message])

    # A checker may have a rule for sources, so it is shown one that passes, if there is one.
    source = next((result.entry.source for result in results if result.passed), b"")
    checker, path = puzzle_judge.checker, suite.script_path(CHECKER_FILE)
    assert checker is not None
    opinions = checker.opinions(source, right + junk)
    for (case, answer), opinion in zip(right + junk, opinions, strict=False):
        if opinion and is_unwritten(opinion):
            summary = f"{path} is still to be written: it cannot judge every answer"
            return Check("checker", "fault", summary, [opinion.shown])
        if opinion and (fault := checker_fault(opinion)):
            raise FileError(path, f"{fault}, on {_named(case)} with the answer {answer[:40]!r}")

    refusals = [
        f"{_named(case)}: {sentence_of(opinion)}"
        for (case, _), opinion in zip(right, opinions, strict=False)
        if opinion and not is_accepted(opinion)
    ]
    if refusals:
        summary = f"refuses {plural(len(refusals), 'right answer')}"
        return Check("checker", "fault", summary, refusals)
    if all(is_accepted(opinion) for opinion in opinions if opinion):
        return Check("checker", "fault", f"accepts every one of {len(junk)} junk answers")
    summary = f"survives {len(junk)} junk answers"
    if right:
        summary += f", and accepts {plural(len(right), 'known answer')}"
    return Check("checker", "ok", summary)


def _generated(puzzle_judge: PuzzleJudge) -> list[Case]:
    try:
        return puzzle_judge.fresh_cases("verify", _GENERATED_CASES)
    except FileError:
        return []  # The generator has a check of its own.


def _right_answers(puzzle_judge: PuzzleJudge, generated: list[Case]) -> Answers:
    """List the written answers and the reference's."""
    cases = puzzle_judge.suite.cases
    known = [(case, case.output) for case in cases]
    if puzzle_judge.suite.reference is not None:
        solved = puzzle_judge.reference.solve(cases)
        known += [(case, answer.output) for case, answer in zip(cases, solved, strict=True)]
    known += [(case, case.output) for case in generated]
    return [(case, answer) for case, answer in dict.fromkeys(known) if answer is not None]


def _junk(suite: Suite, right: Answers, generated: list[Case]) -> Answers:
    """List nonsense, right answers that are damaged, and the answers to other cases."""
    junk = [(case, text) for case in suite.cases[:_CASES_FOR_JUNK] for text in suite.kind.junk]
    for (case, answer), (_, other) in zip(right[:_CASES_FOR_JUNK], reversed(right), strict=False):
        junk += [(case, text) for text in (answer[:-1], answer[1:], answer + answer, other)]
    junk += zip(generated, cycle([text for _, text in junk]))
    return junk


def _judged_entries(judge: Judge, suite: Suite) -> list[Result]:
    entries = [each for each in judge.repository.entries([suite.puzzle.name]) if not each.sealed]
    return sorted(judge.judge_all(entries), key=lambda result: result.entry.path)


def _named(case: Case) -> str:
    if case.generated:
        return f"the generated input {case.input[:80]!r}"
    return f"case '{case.name}'"
