"""What else is worth knowing of a failure: how widespread it is, and which rule it hangs on."""

import json
import time
from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from harness.case.kinds import Case, Form
from harness.judge.judge import Judge
from harness.judge.result import Failure, Result
from harness.judge.runner import Runner, Stop
from harness.judge.trial import divide
from harness.puzzle.rules import Rules
from harness.puzzle.suite import Suite

_COUNTING_SECONDS = 2
# A guess at a setting must not cost the whole time limit.
_SCREENING_SECONDS = 0.5
_TAKES = ("lines", "grid", "bytes")
_COMPARISONS: list[dict[str, Any]] = [
    {"whitespace": "trailing"},
    {"whitespace": "tokens"},
    {"ignore_case": True},
    {"any_order": "\n"},
    {"any_order": " "},
    {"whitespace": "trailing", "ignore_case": True},
    {"whitespace": "trailing", "any_order": "\n"},
    {"whitespace": "trailing", "any_order": " "},
    {"tolerance": 1e-9},
    {"tolerance": 1e-6},
    {"tolerance": 1e-4},
]


class Advice(Struct, frozen=True):
    failed: int = 0
    tried: int = 0
    cases: int = 0
    """Of the shared cases, or of the surprise cases if it passes those."""
    setting: str | None = None
    """What `puzzle.toml` would have to say for the entry to pass."""


def advise(judge: Judge, result: Result) -> Advice:
    if not result.failure or result.form is None:
        return Advice()
    suite = judge.repository.suite(result.entry.puzzle)
    case = judge.case_of(result, suite)
    counts = _count(judge, suite, result, case) if case else Advice()
    if result.verdict not in ("wrong", "error", "invalid"):
        return counts
    return replace(counts, setting=_setting(judge, suite, result, result.failure, case))


def _count(judge: Judge, suite: Suite, result: Result, case: Case) -> Advice:
    cases = judge.surprise_cases(result.entry, suite) if case.generated else suite.cases
    tried, failed = {case}, {case}
    if result.verdict != "timeout":  # Each one more would cost the whole limit.
        stop, deadline = Stop(), time.monotonic() + _COUNTING_SECONDS
        runner = judge.runner(result, suite).with_job(stop=stop)
        batches = divide(cases, runner.form, runner.job.source, runner.job.runtime.is_python)
        futures = [runner.start(b.cases, b.hash_seed, deadline, to_the_end=True) for b in batches]
        for future in futures:
            try:
                run = future.result(max(0, deadline - time.monotonic()) + _SCREENING_SECONDS)
            except TimeoutError:
                break
            tried.update(run.cases)
            failed.update(miss.case for miss in run.misses)
        stop.set()
    return Advice(len(failed), len(tried), len(set(cases)))


def _setting(
    judge: Judge, suite: Suite, result: Result, failure: Failure, case: Case | None
) -> str | None:
    for words, rules in _settings(suite, result.form or "program", failure):
        other = suite.under(rules)
        is_likely = case is None or _fits(judge.runner(result, other), case)
        if is_likely and judge.judge(result.entry, other).passed:
            return words
    return None


def _fits(runner: Runner, case: Case) -> bool:
    return any(not each.run([case]).miss for each in runner.within(_SCREENING_SECONDS).readings())


def _settings(suite: Suite, form: Form, failure: Failure) -> Iterator[tuple[str, Rules]]:
    """Small changes to the rules that could matter to this failure, the mildest first."""
    rules, kind, allow = suite.rules, suite.kind, suite.rules.allow
    if form not in rules.forms and form in kind.forms:
        forms = (*rules.forms, form)
        yield f"forms = {json.dumps(forms)}", replace(rules, forms=forms)
    if failure.case is None:
        return
    for changes in _COMPARISONS if failure.compare and failure.actual else ():
        own = {"any_order": rules.compare.any_order, "tolerance": rules.compare.tolerance}
        if not all((own | changes)[key] for key in own):
            compare = replace(rules.compare, **changes)
            if kind.matches(failure.expected or "", failure.actual or "", compare):
                yield _written("compare", changes), replace(rules, compare=compare)
    allowances: list[dict[str, Any]] = [{"input_newline": True}] * kind.is_stdin
    allowances.append({"read_source": True})
    if form == "function":
        takes = [
            {"takes": (*allow.takes, t)} for t in _TAKES if kind.is_stdin and t not in allow.takes
        ]
        gives = [{"gives": (*allow.gives, g)} for g in kind.gives if g not in allow.gives]
        allowances += gives * bool(failure.returned) + takes
        allowances += [t | g for t in takes for g in gives if t["takes"][-1] == g["gives"][-1]]
    for changes in allowances:
        if (other := replace(allow, **changes)) != allow:
            yield _written("allow", changes), replace(rules, allow=other)


def _written(table: str, changes: dict[str, Any]) -> str:
    return " and ".join(f"{table}.{key} = {json.dumps(value)}" for key, value in changes.items())
