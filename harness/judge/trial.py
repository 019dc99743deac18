"""A trial finds a source's form, and looks for a reading of the rules that fits all its cases."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import cache
from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace

from harness.errors import MachineError
from harness.judge import explain
from harness.judge.batches import Batch, batches_for, by_length
from harness.judge.forms import forms_of, inspect, telling_case
from harness.judge.miss import Miss
from harness.judge.result import Judgement, Reading
from harness.judge.runner import Run, Runner
from harness.puzzle.kinds import Case, Form
from harness.run.engine import Pending
from harness.run.facts import Outcome, Stop

LaterCases = Callable[[], Sequence[Case]]

_CONFIRMATIONS = 2
_REPEATS = 3
_MOST_RETRIED = 32


class _Failed(Struct, frozen=True):
    """This is a reading of the rules that failed, with the miss that ended it."""

    runner: Runner
    batch: Batch
    miss: Miss
    passed_before: int
    """This many cases of other batches passed before the miss."""
    most_seconds: float

    @property
    def passed(self) -> int:
        return self.passed_before + self.miss.position


class _EnginesDiffer(Exception):
    """The source behaves otherwise when forked, so only the plain engine may judge it."""


class Trial:
    def __init__(
        self,
        runner: Runner,
        cases: Sequence[Case],
        later: Sequence[LaterCases] = (),
        first: Case | None = None,
    ) -> None:
        """Each of `later` is called only once the cases before it pass.

        A `first` case is tried ahead of them all, to fail sooner.
        """
        self._runner = runner
        self._cases, self._first = cases, first
        self._later = [cache(make) for make in later]
        self._setbacks: list[Outcome] = []
        """These outcomes ruled out a form or a reading."""
        self._stderr_at_load = b""

    def decide(self) -> Judgement:
        judgement = self._in_any_form()
        if judgement.verdict == "pass":
            return judgement
        for outcome in self._setbacks:
            if outcome.shortage:
                raise MachineError(outcome.shortage)
        return replace(
            judgement,
            is_doubtful=any(outcome.killed for outcome in self._setbacks),
            ran_out_of_time=any(outcome.ran_out_of_time for outcome in self._setbacks),
        )

    def _in_any_form(self) -> Judgement:
        runner, as_function = self._runner, None
        if "program" not in runner.suite.kind.forms and runner.job.runtime.has_functions:
            # Only a function will do, so the form needs a look only if no call succeeds.
            as_function = self._on_either_engine(["function"])
            if as_function.cases_passed:
                return as_function
        case = telling_case(runner.suite.cases)
        loaded = inspect(runner, case)
        self._setbacks.append(loaded.outcome)
        self._stderr_at_load = loaded.outcome.stderr
        forms = forms_of(runner, loaded, case)
        if isinstance(forms, Judgement):
            return forms
        return as_function or self._on_either_engine(forms)

    def _on_either_engine(self, forms: list[Form]) -> Judgement:
        try:
            return self._best_of(forms)
        except _EnginesDiffer:
            self._runner = self._runner.with_job(engine="plain")
            return self._best_of(forms)

    def _best_of(self, forms: list[Form]) -> Judgement:
        """Judge by the first reading that passes, or else by the one that got furthest."""
        failures: list[_Failed] = []
        for way in self._ways(forms, failures):
            for runner in way.readings():
                # A call that never returned has no result to read in another shape.
                if runner.reading.gives and _never_returned(failures[-1]):
                    continue
                attempt = self._attempt(runner)
                if isinstance(attempt, Judgement):
                    return attempt
                failures.append(self._at_its_shortest_miss(attempt))
                self._setbacks += attempt.miss.outcomes + failures[-1].miss.outcomes
        best = max(map(self._confirmed, failures), key=_merit)
        judgement = best.runner.judgement(self._miss_to_show(best), best.passed)
        return replace(judgement, slowest_seconds=best.most_seconds)

    def _ways(self, forms: list[Form], failures: list[_Failed]) -> Iterator[Runner]:
        """Yield a runner for each form, and then for any other function that may be meant."""
        for form in forms:
            yield replace(self._runner, form=form)
        others = max(failed.miss.outcome.alternatives for failed in failures)
        for alternative in range(1, others + 1):
            yield replace(self._runner, form="function", reading=Reading(alternative=alternative))

    def _attempt(self, runner: Runner) -> Judgement | _Failed:
        """Run one reading on all the cases, until no choice of substitutes is left."""
        choices, passed, most_seconds = list(runner.choices), 0, 0.0
        stderr: dict[Case, bytes] = {}
        for batches in self._stages(runner):
            with closing(_in_order(replace(runner, choices=choices), batches)) as runs:
                for batch, run in runs:
                    most_seconds = max(most_seconds, run.most_seconds)
                    stderr.update(run.stderr)
                    misses = {miss.substitutes: miss for miss in run.misses}
                    if all(choice in misses for choice in choices):
                        miss = max((misses[choice] for choice in choices), key=_position)
                        furthest = replace(runner, choices=[miss.substitutes])
                        return _Failed(furthest, batch, miss, passed, most_seconds)
                    choices = [choice for choice in choices if choice not in misses]
                    if not batch.is_repeat:
                        passed += len(batch.cases)
        reading = replace(runner.reading, substitutes=choices[0])
        # A short batch repeats cases, so `passed` may count one twice.
        cases = len(self._cases) + sum(len(make_cases()) for make_cases in self._later)
        judgement = Judgement("pass", runner.form, None, reading, cases)
        return self._with_stderr(replace(judgement, slowest_seconds=most_seconds), stderr)

    def _with_stderr(self, judgement: Judgement, stderr: dict[Case, bytes]) -> Judgement:
        """Add what the source wrote to standard error in the first case where it wrote any."""
        for case in [*self._cases, *stderr]:
            if case in stderr and (text := explain.own_words(stderr[case])):
                return replace(judgement, stderr=text, stderr_case=case.name)
        if judgement.form == "function":
            return replace(judgement, stderr=explain.own_words(self._stderr_at_load))
        return judgement

    def _stages(self, runner: Runner) -> Iterator[list[Batch]]:
        """Yield the batches that may run side by side."""
        if self._first:
            yield [Batch([self._first])]
        batches = batches_for(runner, self._cases)
        # Forks share an address layout, so a lucky `id()` must also hold in a fresh process.
        if runner.job.engine == "fast" and runner.form == "function":
            batches[-1] = replace(batches[-1], is_plain=True)
        elif runner.job.engine == "fast":
            for batch in batches[: min(_CONFIRMATIONS, len(self._cases))]:
                typical = batch.cases[len(batch.cases) // 2]
                batches.append(replace(batch, cases=[typical], is_plain=True, is_repeat=True))
        yield batches
        for make_cases in self._later:
            yield batches_for(runner, make_cases())

    def _at_its_shortest_miss(self, failed: _Failed) -> _Failed:
        """Move a program's failure to the shortest shared case that it misses, in any batch."""
        runner = failed.runner
        if runner.form != "program" or failed.miss.case.generated or self._first:
            return failed
        batches = batches_for(runner, self._cases)
        if failed.batch not in batches:
            return failed  # They all passed, and only the confirmation failed.
        untried = []
        for batch in batches[batches.index(failed.batch) + 1 :]:
            if cases := _shorter_than(failed.miss.case, batch.cases):
                untried.append(replace(batch, cases=cases))
        for batch, run in _in_order(runner, untried):
            if run.miss and by_length(run.miss.case) < by_length(failed.miss.case):
                failed = replace(failed, batch=batch, miss=run.miss)
        passed = len(_shorter_than(failed.miss.case, self._cases))
        return replace(failed, passed_before=passed - failed.miss.position)

    def _confirmed(self, failed: _Failed) -> _Failed:
        """Take the miss as a fresh interpreter shows it, with exit status and full traceback."""
        runner, batch, miss = failed.runner, failed.batch, failed.miss
        if runner.job.engine != "fast" or batch.is_plain or _hit_a_limit(miss):
            return failed
        if runner.reading.gives and miss.outcome.unusable:
            return failed
        start = 0  # Earlier calls of a function may play a part.
        if runner.form == "program":
            start = miss.position
        again = Batch(batch.cases[start : miss.position + 1], batch.hash_seed)
        fresh = _start(runner, replace(again, is_plain=True)).result().miss
        if fresh is None:
            # Only a steady difference earns a new trial. An entry that is unreliable does not.
            if all(_start(runner, again).result().miss for _ in range(_REPEATS)):
                raise _EnginesDiffer
            return failed
        if fresh.may_be_the_machine:
            return failed
        self._setbacks += fresh.outcomes
        return replace(failed, miss=replace(fresh, position=start + fresh.position))

    def _miss_to_show(self, failed: _Failed) -> Miss:
        """Prefer a case that the puzzle puts first, since those explain a failure best.

        It must have the same verdict as the shortest miss, or the order of cases would decide.
        """
        runner, miss = failed.runner, failed.miss
        if self._first or _hit_a_limit(miss) or miss.case.generated:
            return miss
        if runner.form == "function":
            # Its calls were shuffled, so its miss may be on any case.
            shortest = _shorter_than(miss.case, self._cases)[:_MOST_RETRIED]
            shorter = _first_miss(runner, shortest)
            if shorter and not shorter.is_undecided:
                miss = shorter
        opening = list(takewhile(lambda case: case != miss.case, self._cases[:_MOST_RETRIED]))
        if runner.form == "program":
            # It has passed the shorter ones.
            opening = [case for case in opening if by_length(case) > by_length(miss.case)]
        earlier = _first_miss(runner, opening)
        if earlier and runner.form == "program" and runner.job.engine == "fast":
            # A fresh interpreter gives the whole traceback.
            earlier = _first_miss(runner.with_job(engine="plain"), [earlier.case])
        if earlier and runner.judgement(earlier).verdict == runner.judgement(miss).verdict:
            return earlier
        return miss


def _shorter_than(missed: Case, cases: Sequence[Case]) -> list[Case]:
    """List the cases whose input is shorter than that of a missed one, the shortest first."""
    return sorted((case for case in cases if by_length(case) < by_length(missed)), key=by_length)


def _first_miss(runner: Runner, cases: Sequence[Case]) -> Miss | None:
    """Run a few cases, and return their first miss unless a limit or the machine caused it."""
    if not cases:
        return None
    miss = runner.run(cases).miss
    if miss is None or _hit_a_limit(miss) or miss.may_be_the_machine:
        return None
    return miss


def _in_order(runner: Runner, batches: list[Batch]) -> Generator[tuple[Batch, Run], None, None]:
    """Run batches side by side and yield them in order. Closing this stops the rest."""
    while batches:
        stop = Stop(runner.stop)
        try:
            started = [(batch, _start(runner.until(stop), batch)) for batch in batches]
            for batch, pending in started:
                run, batches = pending.result(), batches[1:]
                if any(miss.may_be_the_machine for miss in run.misses):
                    stop.set()
                    yield batch, _start(runner, batch, alone=True).result()
                    break
                yield batch, run
        finally:
            stop.set()


def _start(runner: Runner, batch: Batch, alone: bool = False) -> Pending[Run]:
    if batch.is_plain:
        runner = runner.with_job(engine="plain")
    return runner.start(batch.cases, batch.hash_seed, alone=alone)


def _merit(failed: _Failed) -> tuple[int, ...]:
    """Rank a failed reading by how far it got, then by how much it seems to be the one meant.

    A reading on which the checker gave no opinion may be right, so it ranks above all.
    """
    miss, allow = failed.miss, failed.runner.suite.rules.allow
    progress = miss.is_undecided, failed.passed
    if not (allow.takes or allow.gives):
        return progress
    outcome, has_shape = miss.outcome, failed.runner.reading.gives is not None
    is_endless = has_shape and outcome.limit is not None
    has_answer = outcome.returned is not None or bool(outcome.stdout and not outcome.unusable)
    fails_within_its_result = has_shape and not miss.has_other_type
    takes_its_input = not outcome.crashed or outcome.limit is not None
    return *progress, is_endless, has_answer, fails_within_its_result, takes_its_input


def _never_returned(failed: _Failed) -> bool:
    outcome = failed.miss.outcome
    if outcome.limit == "output" and not outcome.stdout:
        return False  # Its result was too large to write out, and yet it has a truth value.
    return not failed.runner.reading.gives and bool(outcome.limit or outcome.crashed)


def _hit_a_limit(miss: Miss) -> bool:
    return any(outcome.limit for outcome in miss.outcomes)


def _position(miss: Miss) -> int:
    return miss.position
