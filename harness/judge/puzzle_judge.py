"""This module judges the entries of one puzzle, on any engine."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial

from msgspec.structs import replace

from harness.entry.entry import Entry
from harness.errors import FileError, GolfError
from harness.judge import refusals
from harness.judge.checker import Checker
from harness.judge.reference import NoGenerator, Reference, surprise_seeds
from harness.judge.result import FRESH_INPUTS, Fresh, Judgement, Result
from harness.judge.runner import Runner
from harness.judge.secrecy import concealed
from harness.judge.trial import LaterCases, Trial
from harness.puzzle.kinds import Case
from harness.puzzle.puzzle import REFERENCE_FILE
from harness.puzzle.rules import Limits, Rules
from harness.puzzle.suite import Suite
from harness.run.engine import Engine
from harness.run.facts import EngineName, Job, Stop, Withheld, limits_for
from harness.run.runtime import Runtime

# A script's reply holds an input and its answer, both as JSON.
_SCRIPT_OUTPUT_FACTOR = 16


class PuzzleJudge:
    """It owns one puzzle's suite, reference, checker and generated cases, and caches no verdict."""

    def __init__(
        self,
        suite: Suite,
        engine: Engine,
        refusal: Callable[[Entry], Judgement | None] = refusals.unfit,
        lock: AbstractContextManager[object] | None = None,
    ) -> None:
        """`refusal` gives the verdict of an entry that must not run.

        Threads that share this object need a reentrant `lock`, so that cases are made only once.
        """
        self.engine = engine
        self._written, self._refusal, self._lock = suite, refusal, lock or nullcontext()
        self._answered: Suite | None = None
        self._latest_surprises: dict[bytes, list[Case]] = {}
        self._fresh: dict[str, list[Case]] = {}

    def judge(self, entry: Entry, first: Case | None = None, stop: Stop | None = None) -> Result:
        """Judge an entry on the shared cases, and then on its surprise cases.

        A `first` case is tried ahead of them, to fail sooner.
        """
        later = [partial(self.surprise_cases, entry, stop)]
        judgement = self._decide(entry, None, later, first, stop)
        return Result(entry, concealed(entry, judgement))

    def judge_on(self, entry: Entry, cases: Sequence[Case], first: Case | None = None) -> Result:
        """Judge an entry on just these cases."""
        return Result(entry, concealed(entry, self._decide(entry, cases, [], first)))

    def judge_fresh(
        self, entry: Entry, seed: str, count: int = FRESH_INPUTS, stop: Stop | None = None
    ) -> Fresh:
        """Judge an entry as `judge` does, and then on inputs that nobody could tune it to.

        It is one trial, since one reading of the rules must fit all the cases.
        """
        fresh: list[Case] = []

        def make_fresh() -> list[Case]:
            fresh.extend(self.fresh_cases(seed, count))
            return fresh

        later: list[LaterCases] = [partial(self.surprise_cases, entry, stop), make_fresh]
        judgement = self._decide(entry, None, later, stop=stop)
        case = self.case_of(Result(entry, judgement), fresh)
        result = Result(entry, concealed(entry, judgement))
        if case is None or not case.generated:
            return Fresh(result, len(fresh))
        if entry.sealed and case not in fresh:
            return Fresh(result, len(fresh))  # A surprise case would confirm a guess at the source.
        return Fresh(result, len(fresh), case)

    def runner(self, result: Result) -> Runner:
        """Return a runner for more cases, in the form and the reading that a verdict found."""
        entry = result.entry
        if entry.sealed:
            raise GolfError(f"{entry.path}: is sealed, and a search would show its workings")
        runner = self._runner(entry)
        if isinstance(runner, Judgement):
            assert runner.failure is not None
            raise GolfError(f"{entry.path}: {runner.failure.message}")
        return replace(runner, form=result.form or "program", reading=result.judgement.reading)

    def under(self, rules: Rules) -> "PuzzleJudge":
        """Return a judge of the same files under other rules."""
        return PuzzleJudge(self.suite.under(rules), self.engine, self._refusal)

    def check(self) -> None:
        """Raise FileError if the puzzle's own files are broken, or contradict each other."""
        suite = self.suite
        if suite.reference is None:
            return
        for fault in self.reference.disagreements():
            raise fault
        if suite.can_generate and suite.rules.surprise_cases:
            self.reference.generate(["a first try"])

    @property
    def suite(self) -> Suite:
        """Return the suite, with an answer from `solve` in each case that was written without."""
        if self._answered is None:
            with self._lock:
                self._answered = self._answered or self._with_answers()
        return self._answered

    @property
    def reference(self) -> Reference:
        suite = self._written
        if suite.reference is None:
            cause = f"has no {REFERENCE_FILE}, which is needed to make and solve new inputs"
            raise FileError(suite.puzzle.folder, cause)
        return Reference(self.engine, suite, self._script_job(suite.reference))

    @property
    def checker(self) -> Checker | None:
        if self._written.checker is None:
            return None
        return Checker(self.engine, self._script_job(self._written.checker))

    def has_generator(self) -> bool:
        """Tell whether the puzzle can make new inputs."""
        if self._written.reference is None:
            return False
        try:
            return bool(self.reference.generate(["a first try"]))
        except NoGenerator:
            return False

    def surprise_cases(self, entry: Entry, stop: Stop | None = None) -> list[Case]:
        """Return the generated cases that an entry's own source seeds."""
        count = self._written.rules.surprise_cases
        if not self._written.can_generate or not count:
            return []
        cases = self._latest_surprises.get(entry.source)
        if cases is not None:
            return cases
        seeds = surprise_seeds(entry.source, count)
        try:
            cases = self.reference.until(stop).generate(seeds, "surprise")
        except FileError as error:
            if not entry.sealed:
                raise
            # The message holds a seed, which is a hash of the source.
            cause = "fails on a surprise case of a sealed entry; `golf verify` looks for the fault"
            raise FileError(error.path, cause) from None
        self._latest_surprises = {entry.source: cases}
        return cases

    def fresh_cases(self, seed: str, count: int = FRESH_INPUTS) -> list[Case]:
        """Return cases that no entry was tuned to. Each is made once, however many entries ask."""
        if not self._written.can_generate:
            return []
        with self._lock:
            made = self._fresh.setdefault(seed, [])
            seeds = [f"{seed}:{number}" for number in range(len(made), count)]
            try:
                made += self.reference.generate(seeds, "fresh", first=len(made) + 1)
            except NoGenerator:
                if self._written.rules.surprise_cases:
                    raise
            return made[:count]

    def case_of(self, result: Result, fresh: Sequence[Case] = ()) -> Case | None:
        """Find the case that an entry failed. Its failure holds it only under one reading."""
        failure = result.failure
        if failure is None or failure.case is None:
            return None
        cases = self.suite.cases
        if failure.generated:
            cases = [*fresh, *self.surprise_cases(result.entry)]
        for case in cases:
            if (case.name, case.input) == (failure.case, failure.input):
                return case
        return None

    def _decide(
        self,
        entry: Entry,
        cases: Sequence[Case] | None,
        later: Sequence[LaterCases],
        first: Case | None = None,
        stop: Stop | None = None,
    ) -> Judgement:
        """Hold a trial. Where `cases` is None, it begins with the shared ones."""
        runner = self._runner(entry)
        if isinstance(runner, Judgement):
            return runner
        if cases is None:
            cases = self.suite.cases
        try:
            return Trial(runner.until(stop), cases, later, first).decide()
        except Withheld as cause:
            return refusals.withheld(str(cause))

    def _runner(self, entry: Entry) -> Runner | Judgement:
        """Make the runner of an entry, or return the verdict of one that may not run.

        No entry reaches the engine by another way.
        """
        if refused := self._refusal(entry):
            return refused
        rules, runtime = self._written.rules, self.engine.runtime(entry.language or "")
        if runtime is None:
            return refusals.without_runtime(entry.language or "")
        if not (rules.allow.read_source or runtime.can_hide_source):
            return refusals.cannot_hide_source(runtime.language.title)
        job = Job(
            runtime,
            entry.source,
            limits_for(runtime, rules.limits),
            self._fastest(runtime),
            function=rules.function,
            read_source=rules.allow.read_source,
            is_endless=rules.allow.endless,
        )
        return Runner(self.engine, job, self.suite, self.checker)

    def _with_answers(self) -> Suite:
        suite = self._written
        # This parses the case files, and so raises their faults, with or without a reference.
        if all(case.output is not None for case in suite.cases) or suite.reference is None:
            return suite
        try:
            return suite.with_answers(self.reference.missing_answers())
        except FileError:
            if suite.checker is None:
                raise
            return suite  # A checker needs no answers, and `solve` may be too slow for these.

    def _script_job(self, source: bytes) -> Job:
        """Give a puzzle's own code at least the usual limits, since it is written to be read."""
        own, usual = self._written.rules.limits, Limits()
        limits = Limits(
            seconds=max(own.seconds, usual.seconds),
            memory_mib=max(own.memory_mib, usual.memory_mib),
            output_kib=_SCRIPT_OUTPUT_FACTOR * max(own.output_kib, usual.output_kib),
        )
        python = self.engine.script_runtime()
        return Job(python, source, limits, self._fastest(python), imports=("random",))

    def _fastest(self, runtime: Runtime) -> EngineName:
        if self.engine.forks(runtime):
            return "fast"
        return "plain"
