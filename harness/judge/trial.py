"""The trial of one source: its form, the readings of the rules, and all its cases."""

import math
import random
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing
from functools import cache
from itertools import cycle, islice, takewhile

from msgspec import Struct
from msgspec.structs import replace

from harness.judge import explain
from harness.judge.explain import Miss
from harness.judge.result import Judgement, Reading
from harness.judge.runner import Run, Runner, Stop
from harness.puzzle.kinds import Case, Form
from harness.run.facts import HASH_SEEDS, Loaded
from harness.run.worker import Worker, warning_imports

# Small enough that a slow entry spreads over all cores, large enough to outweigh a fork.
_MOST_IN_A_BATCH = 80
# A function that wears out must be seen to, however few cases there are.
_FEWEST_CALLS = 16
_CONFIRMATIONS = 2
_MOST_RETRIED = 32


class Batch(Struct, frozen=True):
    """Cases that share a hash seed, and for a function a process."""

    cases: Sequence[Case]
    hash_seed: int = HASH_SEEDS[0]
    is_plain: bool = False
    """Run it on the plain engine, whichever the others use."""
    is_repeat: bool = False
    """Its cases are in another batch too."""


def divide(cases: Sequence[Case], form: Form, source: bytes, is_seeded: bool = True) -> list[Batch]:
    """Batches that hold every case, and meet every hash seed.

    They depend on nothing but the cases and the source, so a verdict is the same on any machine.
    """
    if not cases:
        return []
    fewest = 1
    if form == "function":
        cases = random.Random(source).sample(cases, len(cases))
        fewest = max(2, min(len(cases), _FEWEST_CALLS))
    if form == "function" and not is_seeded:
        # Such a runtime has no hash seed to vary, and cannot be forked: one start must do.
        return [Batch(list(islice(cycle(cases), max(fewest, len(cases)))))]
    count = max(len(HASH_SEEDS), math.ceil(len(cases) / _MOST_IN_A_BATCH))
    batches = []
    for number in range(count):
        start, end = len(cases) * number // count, len(cases) * (number + 1) // count
        part = cases[start:end]
        if len(part) < fewest:
            part = list(islice(cycle(cases), start, start + fewest))
        batches.append(Batch(part, HASH_SEEDS[number % len(HASH_SEEDS)]))
    return batches


def batches_for(runner: Runner, cases: Sequence[Case]) -> list[Batch]:
    return divide(cases, runner.form, runner.job.source, runner.job.runtime.is_python)


class _Failed(Struct, frozen=True):
    """Where one reading came to its end."""

    runner: Runner
    batch: Batch
    miss: Miss
    passed_before: int
    """In the batches before this one."""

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
        later_cases: Callable[[], Sequence[Case]],
        first: Case | None,
        stop: Stop | None,
    ) -> None:
        """`later_cases` is asked only once `cases` pass. `first` is tried ahead of them all."""
        self._runner, self._stop = runner.with_job(stop=stop), stop
        self._rules, self._kind = runner.suite.rules, runner.suite.kind
        self._cases, self._later_cases, self._first = cases, cache(later_cases), first
        self._saw_a_kill = False

    def decide(self) -> Judgement:
        if "program" not in self._kind.forms and self._runner.job.runtime.has_functions:
            # Only a function will do, so the form needs a look only if no call succeeds.
            judgement = self._on_either_engine(["function"])
            forms = [] if judgement.cases_passed else self.forms()
        elif not isinstance(forms := self.forms(), Judgement):
            judgement = self._on_either_engine(forms)
        judgement = forms if isinstance(forms, Judgement) else judgement
        return replace(judgement, is_doubtful=self._saw_a_kill and judgement.verdict != "pass")

    def forms(self) -> list[Form] | Judgement:
        """What the source may be, going by its top level; or its verdict, if that is plain."""
        loaded, rules, kind = self._load(), self._rules, self._kind
        allowed = [form for form in kind.forms if form in rules.forms]
        is_active = loaded.read_input or bool(loaded.outcome.stdout)
        # One that prints but does not read could be either: `import this` may precede a lambda.
        is_function = loaded.has_function and not loaded.read_input
        if loaded.outcome.crashed or loaded.outcome.limit:
            if "program" in allowed:
                return ["program"]
            if is_function or not is_active:
                return explain.broken_at_load(loaded.outcome, rules)
        needs_a_name = rules.function is not None and "function" in allowed
        is_program = is_active or not (loaded.has_function or needs_a_name)
        fits: list[Form] = ["program"] * is_program + ["function"] * is_function  # type: ignore[assignment]
        # Nothing shows that a program read its arguments, and it may rightly print nothing.
        if fits == ["function"] and not (kind.is_stdin or self._opening.output):
            fits.append("program")
        if forms := [form for form in fits if form in allowed]:
            return forms
        form: Form | None = "function" if is_function else "program" if is_active else None
        return explain.wrong_form(form, rules)

    @property
    def _opening(self) -> Case:
        return self._first or self._cases[0]

    def _load(self) -> Loaded:
        job, pool, given = self._runner.job, self._runner.pool, self._opening.input
        if not job.runtime.has_functions:
            return Loaded(read_input=True)
        # Where no program is welcome, a line to read shows that the source is one.
        stdin = self._kind.stdin(given) if "program" in self._kind.forms else b"\n"

        def inspect(worker: Worker) -> Loaded:
            return worker.inspect(job, stdin, self._kind.argv(given))

        loaded = pool.submit(inspect).result()
        if loaded.outcome.may_be_the_machine:
            loaded = pool.submit(inspect, alone=True).result()
        self._saw_a_kill |= loaded.outcome.killed
        self._runner = self._runner.with_job(
            imports=warning_imports(job.runtime, loaded.outcome.stderr)
        )
        return loaded

    def _on_either_engine(self, forms: list[Form]) -> Judgement:
        try:
            return self._best_of(forms)
        except _EnginesDiffer:
            self._runner = self._runner.with_job(engine="plain")
            return self._best_of(forms)

    def _best_of(self, forms: list[Form]) -> Judgement:
        """The first reading that passes, or else the one that got furthest."""
        failures: list[_Failed] = []
        for way in self._ways(forms, failures):
            for runner in way.readings():
                # A call that never returned has no result to read in another shape.
                if runner.reading.gives and _never_returned(failures[-1]):
                    continue
                if isinstance(attempt := self._attempt(runner), Judgement):
                    return attempt
                failures.append(attempt)
        best = max(map(self._confirmed, failures), key=self._merit)
        self._saw_a_kill |= any(_may_be_the_machine(each.miss) for each in failures)
        return best.runner.judgement(self._earlier_miss(best) or best.miss, best.passed)

    def _ways(self, forms: list[Form], failures: list[_Failed]) -> Iterator[Runner]:
        """Each form; and when those have failed, any other function that may have been meant."""
        for form in forms:
            yield replace(self._runner, form=form)
        for alternative in range(1, 1 + max(each.miss.outcome.alternatives for each in failures)):
            yield replace(self._runner, form="function", reading=Reading(alternative=alternative))

    def _merit(self, failed: _Failed) -> tuple[int, ...]:
        """Of readings that get equally far, the one whose shapes the entry seems to have meant."""
        outcome, gives, allow = failed.miss.outcome, failed.runner.reading.gives, self._rules.allow
        if not (allow.takes or allow.gives):
            return (failed.passed,)
        is_endless = bool(gives and outcome.limit)
        has_answer = outcome.returned is not None or bool(outcome.stdout and not outcome.unusable)
        fails_within_its_result = bool(gives) and not failed.miss.has_other_type
        refuses_its_input = outcome.crashed and not outcome.limit
        return failed.passed, is_endless, has_answer, fails_within_its_result, not refuses_its_input

    def _attempt(self, runner: Runner) -> Judgement | _Failed:
        choices, passed = list(runner.choices), 0
        for batches in self._stages(runner):
            with closing(self._in_order(replace(runner, choices=choices), batches)) as runs:
                for batch, run in runs:
                    misses = {miss.substitutes: miss for miss in run.misses}
                    if all(choice in misses for choice in choices):
                        miss = max(map(misses.__getitem__, choices), key=lambda m: m.position)
                        return _Failed(
                            replace(runner, choices=[miss.substitutes]), batch, miss, passed
                        )
                    choices = [choice for choice in choices if choice not in misses]
                    passed += 0 if batch.is_repeat else len(batch.cases)
        reading = replace(runner.reading, substitutes=choices[0])
        return Judgement("pass", runner.form, None, reading, passed)

    def _stages(self, runner: Runner) -> Iterator[list[Batch]]:
        job, form = runner.job, runner.form
        if self._first:
            yield [Batch([self._first])]
        batches = batches_for(runner, self._cases)
        # Forks share an address layout, so a lucky `id()` must also hold in a fresh process.
        if job.engine == "fast" and form == "function":
            batches[-1] = replace(batches[-1], is_plain=True)
        elif job.engine == "fast":
            batches.append(Batch(self._cases[:_CONFIRMATIONS], is_plain=True, is_repeat=True))
        yield batches
        yield batches_for(runner, self._later_cases())

    def _in_order(
        self, runner: Runner, batches: list[Batch]
    ) -> Generator[tuple[Batch, Run], None, None]:
        """Run batches side by side and yield them in order. Closing this stops the rest."""
        while batches:
            stop = Stop(self._stop)
            stoppable = runner.with_job(stop=stop)
            try:
                for batch, future in [(batch, _start(stoppable, batch)) for batch in batches]:
                    run, batches = future.result(), batches[1:]
                    if any(_may_be_the_machine(miss) for miss in run.misses):
                        stop.set()
                        yield batch, _start(runner, batch, alone=True).result()
                        break
                    yield batch, run
            finally:
                stop.set()

    def _confirmed(self, failed: _Failed) -> _Failed:
        """With the miss as a fresh interpreter shows it: its exit status and full traceback."""
        runner, batch, miss = failed.runner, failed.batch, failed.miss
        is_other_shape = runner.reading.gives and miss.outcome.unusable
        if runner.job.engine != "fast" or batch.is_plain or miss.outcome.limit or is_other_shape:
            return failed
        start = miss.position if runner.form == "program" else 0  # Earlier calls may play a part.
        again = Batch(batch.cases[start : miss.position + 1], batch.hash_seed)
        if fresh := _start(runner, replace(again, is_plain=True)).result().miss:
            fresh = replace(fresh, position=start + fresh.position)
            return failed if _may_be_the_machine(fresh) else replace(failed, miss=fresh)
        # Only a steady difference earns a new trial. An entry that is merely unreliable does not.
        if all(_start(runner, again).result().miss for _ in range(3)):
            raise _EnginesDiffer
        return failed

    def _earlier_miss(self, failed: _Failed) -> Miss | None:
        """Calls are shuffled, but the cases that a puzzle puts first explain a failure best."""
        miss = failed.miss
        if failed.runner.form != "function" or miss.outcome.limit or miss.case.generated:
            return None
        opening = list(takewhile(lambda case: case != miss.case, self._cases[:_MOST_RETRIED]))
        earlier = failed.runner.run(opening).miss if opening and not self._first else None
        return None if not earlier or earlier.outcome.limit or earlier.outcome.killed else earlier


def _start(runner: Runner, batch: Batch, alone: bool = False) -> Future[Run]:
    runner = runner.with_job(engine="plain") if batch.is_plain else runner
    return runner.start(batch.cases, batch.hash_seed, alone=alone)


def _never_returned(failed: _Failed) -> bool:
    outcome = failed.miss.outcome
    return not failed.runner.reading.gives and bool(outcome.limit or outcome.crashed)


def _may_be_the_machine(miss: Miss) -> bool:
    return miss.outcome.may_be_the_machine or bool(miss.check and miss.check.may_be_the_machine)
