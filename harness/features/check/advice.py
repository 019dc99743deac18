"""What else is worth knowing of a failure: how widespread it is, and which rule it hangs on."""

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, combinations, product
from typing import Any, get_args

from msgspec import Struct
from msgspec.structs import asdict, replace

from harness.judge.judge import Judge
from harness.judge.result import ACTUAL_KEPT, Failure, Result
from harness.judge.runner import Runner, Stop
from harness.judge.trial import batches_for
from harness.puzzle.compare import Compare
from harness.puzzle.kinds import Case, Gives, Takes
from harness.puzzle.rules import Allow
from harness.puzzle.suite import Suite
from harness.run.facts import HASH_SEEDS

_COUNTING_SECONDS = 2
# A guess at a setting must not cost the whole time limit.
_SCREENING_SECONDS = 0.5
_FREER: dict[str, tuple[Any, ...]] = {
    "whitespace": ("trailing", "tokens"),
    "ignore_case": (True,),
    "any_order": ("\n", " ", "\n\n", ",", ", "),
    "tolerance": (1e-9, 1e-6, 1e-4),
}
# Worth a word only where a fraction is expected: nobody means 1,001 to pass for 1,000.
_COARSE_TOLERANCES = (1e-3, 1e-2)

Changes = dict[str, Any]


class Advice(Struct, frozen=True):
    failed: int = 0
    tried: int = 0
    cases: int = 0
    """Of the shared cases, or of the surprise cases if it passes those."""
    setting: str | None = None
    """What `puzzle.toml` would have to say for the entry to pass."""
    is_right_alone: bool = False
    """A function answers the case that it failed, if no other call comes before."""


def advise(judge: Judge, result: Result) -> Advice:
    if not result.failure or result.form is None:
        return Advice()
    suite = judge.repository.suite(result.entry.puzzle)
    case = judge.case_of(result, suite)
    counts = _count(judge, suite, result, case) if case else Advice()
    if result.verdict not in ("wrong", "error", "invalid"):
        return counts
    if case and result.form == "function" and _is_right_alone(judge.runner(result, suite), case):
        return replace(counts, is_right_alone=True)
    return replace(counts, setting=_setting(judge, suite, result, case))


def _count(judge: Judge, suite: Suite, result: Result, case: Case) -> Advice:
    cases = (
        judge.puzzle_judge(suite).surprise_cases(result.entry) if case.generated else suite.cases
    )
    tried, failed = {case}, {case}
    if result.verdict != "timeout":  # Each one more would cost the whole limit.
        stop, deadline = Stop(), time.monotonic() + _COUNTING_SECONDS
        runner = judge.runner(result, suite).with_job(stop=stop)
        batches = batches_for(runner, cases)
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


def _is_right_alone(runner: Runner, case: Case) -> bool:
    runner = runner.within(_SCREENING_SECONDS)
    return not any(runner.run([case], seed).miss for seed in HASH_SEEDS)


def _setting(judge: Judge, suite: Suite, result: Result, case: Case | None) -> str | None:
    """The mildest change to the rules with which it passes."""
    rules, kind = suite.rules, suite.kind

    def under(**changes: Any) -> Result:
        return judge.judge(result.entry, suite.under(replace(rules, **changes)))

    if result.form in kind.forms and result.form not in rules.forms:
        forms = (*rules.forms, result.form)
        return f"forms = {json.dumps(forms)}" if under(forms=forms).passed else None
    if case is None or result.failure is None:
        return None
    failures = [result.failure]
    for changes, compare in _comparisons(rules.compare, result.failure):
        if all(kind.matches(each.expected or "", each.actual or "", compare) for each in failures):
            if (failure := under(compare=compare).failure) is None:
                return _written("compare", changes)
            failures.append(failure)
    substitutes = _substitutes(rules.allow, result.failure)
    for changes in chain(substitutes, _allowances(judge, suite, result, case)):
        if under(allow=replace(rules.allow, **changes)).passed:
            return _written("allow", changes)
    return None


def _comparisons(own: Compare, failure: Failure) -> Iterator[tuple[Changes, Compare]]:
    """Each way to compare more freely, those that change the fewest keys first."""
    if failure.compare is None or failure.actual is None:
        return
    if failure.is_cut or len(failure.expected or "") >= ACTUAL_KEPT:
        return  # Only its start is kept, and each of some sixty tries would read all the rest.
    if not failure.actual and (failure.crashed or failure.returned):
        return  # It gave no answer, even if nothing would pass for a blank one.
    coarse = _COARSE_TOLERANCES * ("." in (failure.expected or ""))
    freer = _FREER | {"tolerance": _FREER["tolerance"] + coarse}
    for keys in (keys for size in (1, 2, 3) for keys in combinations(freer, size)):
        for values in product(*map(freer.__getitem__, keys)):
            changes = dict(zip(keys, values, strict=True))
            with suppress(ValueError):  # Not all of them go together.
                yield changes, Compare(**asdict(own) | changes)


def _substitutes(allow: Allow, failure: Failure) -> Iterator[Changes]:
    """If all that is wrong is one sign in the place of another."""
    pairs = zip(failure.expected or "", failure.actual or "", strict=False)
    swaps = {usual: printed for usual, printed in pairs if usual != printed}
    if len(swaps) == 1 and not any(sign.isalnum() or sign.isspace() for sign in swaps):
        yield {"substitute": allow.substitute | swaps}


def _allowances(judge: Judge, suite: Suite, result: Result, case: Case) -> Iterator[Changes]:
    """What `[allow]` lacks for each reading in which the entry gets this case right."""
    allow = suite.rules.allow
    if not allow.read_source:
        yield {"read_source": True}
    freest = replace(allow, input_newline=True, takes=get_args(Takes), gives=get_args(Gives))
    runner = judge.runner(result, suite.under(replace(suite.rules, allow=freest)))
    may_have_a_shape = False
    for each in runner.within(_SCREENING_SECONDS).readings():
        reading = each.reading
        if reading.gives and not may_have_a_shape:
            continue
        run = each.run([case])
        if not reading.gives:
            may_have_a_shape = bool(run.outcome.unusable)
        changes: Changes = {}
        if reading.other_newline and not allow.input_newline:
            changes["input_newline"] = True
        if reading.takes and reading.takes not in allow.takes:
            changes["takes"] = (*allow.takes, reading.takes)
        if reading.gives and reading.gives not in allow.gives:
            changes["gives"] = (*allow.gives, reading.gives)
        if changes and not run.miss:
            yield changes


def _written(table: str, changes: Changes) -> str:
    as_toml = partial(json.dumps, ensure_ascii=False, separators=(", ", " = "))
    return " and ".join(f"{table}.{key} = {as_toml(value)}" for key, value in changes.items())
