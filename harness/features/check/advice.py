"""This module finds out how widespread a failure is, and which rule it hangs on."""

import json
from collections.abc import Iterator
from itertools import chain, combinations, product
from typing import Any, get_args

from msgspec import Struct
from msgspec.structs import asdict, replace

from harness.judge.batches import batches_for
from harness.judge.puzzle_judge import PuzzleJudge
from harness.judge.result import ACTUAL_KEPT, Failure, Reading, Result
from harness.judge.runner import Runner
from harness.puzzle.compare import Compare
from harness.puzzle.kinds import Case, Gives, Takes
from harness.puzzle.rules import Allow
from harness.run.facts import HASH_SEEDS, Stop

_COUNTING_SECONDS = 2
# A guess at a setting must not cost the whole time limit.
_SCREENING_SECONDS = 0.5
_FREER: dict[str, tuple[Any, ...]] = {
    "whitespace": ("trailing", "tokens"),
    "ignore_case": (True,),
    "any_order": ("\n", " ", "\n\n", ",", ", "),
    "tolerance": (1e-9, 1e-6, 1e-4),
}
# These are worth a word only where a fraction is expected: nobody means 1,001 to pass for 1,000.
_COARSE_TOLERANCES = (1e-3, 1e-2)
_MOST_KEYS_CHANGED = 3

Changes = dict[str, Any]


class Advice(Struct, frozen=True):
    failed: int = 0
    tried: int = 0
    cases: int = 0
    """All three count the shared cases, or the surprise cases if the entry passes the shared."""
    setting: str | None = None
    """The entry would pass if `puzzle.toml` said this."""
    is_right_alone: bool = False
    """A function answers the case that it failed, if no other call comes before."""


def advice_on(puzzle_judge: PuzzleJudge, result: Result) -> Advice:
    if not result.failure or result.form is None or result.is_undecided:
        return Advice()
    case = puzzle_judge.case_of(result)
    counts = Advice()
    if case:
        counts = _count(puzzle_judge, result, case)
    if result.verdict not in ("wrong", "error", "invalid"):
        return counts
    if case and result.form == "function" and _is_right_alone(puzzle_judge.runner(result), case):
        return replace(counts, is_right_alone=True)
    return replace(counts, setting=_setting(puzzle_judge, result, case))


def _count(puzzle_judge: PuzzleJudge, result: Result, case: Case) -> Advice:
    """Count the cases that an entry fails, among as many as there is time for."""
    cases = puzzle_judge.suite.cases
    if case.generated:
        cases = puzzle_judge.surprise_cases(result.entry)
    tried, failed = {case}, {case}
    if result.verdict == "timeout":  # Each one more would cost the whole limit.
        return Advice(1, 1, len(set(cases)))
    stop, clock = Stop(), puzzle_judge.engine.now
    runner = puzzle_judge.runner(result).until(stop).within(_COUNTING_SECONDS)
    deadline = clock() + _COUNTING_SECONDS
    started = [
        runner.start(batch.cases, batch.hash_seed, deadline, to_the_end=True)
        for batch in batches_for(runner, cases)
    ]
    for pending in started:
        run = pending.result()
        # What was cut short here might have been right within the real limit.
        unknown = {miss.case for miss in run.misses if miss.ran_out_of_time or miss.is_undecided}
        tried |= set(run.cases) - unknown
        failed |= {miss.case for miss in run.misses} - unknown
        if clock() > deadline:
            break
    stop.set()
    return Advice(len(failed), len(tried), len(set(cases)))


def _is_right_alone(runner: Runner, case: Case) -> bool:
    runner = runner.within(_SCREENING_SECONDS)
    return not any(runner.run([case], seed).miss for seed in HASH_SEEDS)


def _setting(puzzle_judge: PuzzleJudge, result: Result, case: Case | None) -> str | None:
    """Find the mildest change to the rules with which an entry passes."""
    rules, kind = puzzle_judge.suite.rules, puzzle_judge.suite.kind

    def under(**changes: Any) -> Result:
        return puzzle_judge.under(replace(rules, **changes)).judge(result.entry)

    if result.form in kind.forms and result.form not in rules.forms:
        forms = (*rules.forms, result.form)
        if under(forms=forms).passed:
            return f"forms = {json.dumps(forms)}"
        return None
    if case is None or result.failure is None:
        return None
    failures = [result.failure]
    for changes, compare in _comparisons(rules.compare, result.failure):
        if all(kind.matches(each.expected or "", each.actual or "", compare) for each in failures):
            failure = under(compare=compare).failure
            if failure is None:
                return _written("compare", changes)
            failures.append(failure)
    substitutes = _substitutes(rules.allow, result.failure)
    for changes in chain(substitutes, _allowances(puzzle_judge, result, case)):
        if under(allow=replace(rules.allow, **changes)).passed:
            return _written("allow", changes)
    return None


def _comparisons(own: Compare, failure: Failure) -> Iterator[tuple[Changes, Compare]]:
    """Yield each way to compare more freely, those that change the fewest keys first."""
    if failure.compare is None or failure.actual is None:
        return
    if failure.is_cut or len(failure.expected or "") >= ACTUAL_KEPT:
        return  # Only its start is kept, and each of some sixty tries would read all the rest.
    if not failure.actual and (failure.crashed or failure.returned):
        return  # It gave no answer, even if nothing would pass for a blank one.
    freer = dict(_FREER)
    if "." in (failure.expected or ""):
        freer["tolerance"] += _COARSE_TOLERANCES
    for changes in _combinations_of(freer):
        try:
            compare = Compare(**asdict(own) | changes)
        except ValueError:
            continue  # Not all of them go together.
        yield changes, compare


def _combinations_of(choices: dict[str, tuple[Any, ...]]) -> Iterator[Changes]:
    for size in range(1, _MOST_KEYS_CHANGED + 1):
        for keys in combinations(choices, size):
            for values in product(*(choices[key] for key in keys)):
                yield dict(zip(keys, values, strict=True))


def _substitutes(allow: Allow, failure: Failure) -> Iterator[Changes]:
    """Yield a substitute, if all that is wrong is one sign in the place of another."""
    pairs = zip(failure.expected or "", failure.actual or "", strict=False)
    swaps = {usual: printed for usual, printed in pairs if usual != printed}
    if len(swaps) == 1 and not any(sign.isalnum() or sign.isspace() for sign in swaps):
        yield {"substitute": allow.substitute | swaps}


def _allowances(puzzle_judge: PuzzleJudge, result: Result, case: Case) -> Iterator[Changes]:
    """Yield what `[allow]` lacks for each reading in which the entry gets this case right."""
    rules = puzzle_judge.suite.rules
    if not rules.allow.read_source:
        yield {"read_source": True}
    freest = replace(rules.allow, input_newline=True, takes=get_args(Takes), gives=get_args(Gives))
    runner = puzzle_judge.under(replace(rules, allow=freest)).runner(result)
    may_have_a_shape = False
    for each in runner.within(_SCREENING_SECONDS).readings():
        if each.reading.gives and not may_have_a_shape:
            continue
        run = each.run([case])
        if not each.reading.gives:
            # Any result at all has a truth value.
            may_have_a_shape = bool(run.outcome.unusable) or case.expects_a_truth_value
        changes = _lacking(rules.allow, each.reading)
        if changes and not run.miss:
            yield changes


def _lacking(allow: Allow, reading: Reading) -> Changes:
    changes: Changes = {}
    if reading.other_newline and not allow.input_newline:
        changes["input_newline"] = True
    if reading.takes and reading.takes not in allow.takes:
        changes["takes"] = (*allow.takes, reading.takes)
    if reading.gives and reading.gives not in allow.gives:
        changes["gives"] = (*allow.gives, reading.gives)
    return changes


def _written(table: str, changes: Changes) -> str:
    """Write changes as TOML, each on one line. These values differ from JSON only by their `=`."""
    return " and ".join(
        f"{table}.{key} = {json.dumps(value, ensure_ascii=False, separators=(', ', ' = '))}"
        for key, value in changes.items()
    )
