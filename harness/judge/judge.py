"""The judge: entries in, results out, by way of the cache."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, as_completed, wait
from contextlib import ExitStack
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Self, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from harness.entry.entry import Entry
from harness.entry.seal import KEYS_VARIABLE
from harness.errors import FileError, GolfError, MachineError
from harness.judge.cache import FAILURE_CODE, SEAL_CODE, Cache, cache_path, key_of
from harness.judge.result import Fresh, Judgement, Result, not_run
from harness.judge.runtimes import Runtimes
from harness.judge.secrecy import concealed, secret_scratch_folder
from harness.notices import listening, log
from harness.puzzle.kinds import Case
from harness.puzzle.puzzle import CHECKER_FILE, REFERENCE_FILE, Puzzle
from harness.puzzle.rules import Limits
from harness.puzzle.suite import Suite
from harness.repository import Repository
from harness.run.facts import Engine, Job, Stopped, limits_for
from harness.run.runtime import Runtime, own_python
from harness.run.sandbox.support import detect
from harness.run.scratch import scratch_folder, sweep_stale

# What runs entries is imported on first use: a run with nothing changed needs none of it.
if TYPE_CHECKING:
    from harness.judge.checker import Checker
    from harness.judge.reference import Reference
    from harness.judge.runner import Runner, Stop
    from harness.judge.trial import Trial
    from harness.run.pool import Pool

FRESH_INPUTS = 2000

T = TypeVar("T")


class Options(Struct, frozen=True, kw_only=True):
    jobs: int | None = None
    cache: bool = True
    engine: Engine | None = None
    """None for the fast engine wherever entries can be confined."""
    python: str | None = None
    require_sandbox: bool = False


class Judge:
    """Use it in a `with` block. Its methods may be called from several threads at once.

    Where they take a `suite`, the default is the entry's puzzle as it is on disk now.
    """

    def __init__(
        self,
        repository: Repository,
        options: Options = Options(),  # noqa: B008 (it is frozen)
        notify: Callable[[str], None] | None = None,
    ) -> None:
        self.repository = repository
        self.support = detect()
        if not self.sandbox and options.require_sandbox:
            raise MachineError(f"entries cannot be confined here: {self.support.lack}")
        if not self.sandbox and repository.holds_keys:
            raise MachineError(
                f"sealed entries never run unconfined, nor does any entry near their key, and "
                f"{self.support.lack}; unset {KEYS_VARIABLE} to judge the others"
            )
        with ExitStack() as resources:
            resources.enter_context(listening(notify))
            self.runtimes = Runtimes(repository.config, options.python)
            self._resources = resources.pop_all()
        if not self.sandbox:
            log.warning(
                f"Entries run unconfined, on the plain engine: {self.support.lack}. "
                "Judge only entries that you have read; their versions in git history run too."
            )
        self.engine: Engine = (options.engine or "fast") if self.sandbox else "plain"
        self.jobs = options.jobs or _usable_cores()
        self.cache = Cache(cache_path() if options.cache else None)
        self._resources.callback(self.cache.close)
        self._lock = threading.RLock()
        self._pool: Pool | None = None
        self._is_closed = False
        # More trials than workers, so that no worker waits while a trial thinks.
        self._trials = ThreadPoolExecutor(2 * self.jobs, thread_name_prefix="trial")
        self._fresh_cases = lru_cache(maxsize=1)(self.fresh_cases)

    def __enter__(self) -> Self:
        sweep_stale()
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._is_closed = True
            if self._pool:
                self._pool.machine.stop.set()
        self._trials.shutdown(cancel_futures=True)
        self._resources.close()

    @property
    def sandbox(self) -> bool:
        return self.support.is_sandbox

    # Verdicts.

    def judge_all(
        self, entries: Iterable[Entry], puzzles: Iterable[Puzzle] = ()
    ) -> Iterator[Result]:
        """Yield each entry's result as it is reached, holding only a few puzzles at a time.

        `puzzles` are checked for faults even if they have no entries.
        """
        by_puzzle: dict[str, list[Entry]] = {puzzle.name: [] for puzzle in puzzles}
        for entry in entries:
            if unfit := self._unfit(entry):
                yield Result(entry, unfit)
            else:
                by_puzzle.setdefault(entry.puzzle, []).append(entry)
        running: set[Future[Result]] = set()
        for name, group in by_puzzle.items():
            suite = self.repository.suite(name)
            self.check_puzzle(suite)
            for entry in group:
                if known := self._recall(entry, suite):
                    yield Result(entry, known)
                    continue
                running.add(self._trials.submit(self.judge, entry, suite))
                if len(running) > 2 * self.jobs:
                    done, running = wait(running, return_when=FIRST_COMPLETED)
                    yield from (future.result() for future in done)
        yield from (future.result() for future in as_completed(running))

    def judge(
        self,
        entry: Entry,
        suite: Suite | None = None,
        first: Case | None = None,
        stop: Stop | None = None,
    ) -> Result:
        """An entry's verdict on the shared and its surprise cases.

        A `first` case is tried ahead of them, to fail sooner.
        """
        if unfit := self._unfit(entry):
            return Result(entry, unfit)
        suite = suite or self.repository.suite(entry.puzzle)
        self.check_puzzle(suite)
        if known := self._recall(entry, suite) or self._unrunnable(entry, suite):
            return Result(entry, known)
        surprises = partial(self.surprise_cases, entry, suite, stop)
        judgement = concealed(
            entry, self.trial(entry, suite, suite.cases, surprises, first, stop).decide()
        )
        # Which failure comes first depends on `first`; a pass does not.
        if not judgement.is_doubtful and (first is None or judgement.verdict == "pass"):
            self.cache.put(self._keys(entry, suite)[judgement.verdict != "pass"], judgement)
        return Result(entry, judgement)

    def start(self, entry: Entry, suite: Suite | None = None) -> Future[Result]:
        """`judge` in the background. A cached verdict waits behind no slow entry."""
        if suite and not self._unfit(entry) and (known := self._recall(entry, suite)):
            done: Future[Result] = Future()
            done.set_result(Result(entry, known))
            return done
        return self._trials.submit(self.judge, entry, suite)

    def judge_on(self, entry: Entry, suite: Suite, cases: Sequence[Case]) -> Result:
        """An entry's verdict on just these cases. It is not cached."""
        unfit = self._unfit(entry) or self._unrunnable(entry, suite)
        return Result(entry, unfit or concealed(entry, self.trial(entry, suite, cases).decide()))

    def judge_fresh(
        self, entry: Entry, seed: str, count: int = FRESH_INPUTS, suite: Suite | None = None
    ) -> Fresh:
        """`judge`, and for an entry that passes, also inputs that nobody could tune it to."""
        if unfit := self._unfit(entry):
            return Fresh(Result(entry, unfit))
        suite = suite or self.repository.suite(entry.puzzle)
        result = self.judge(entry, suite)
        fresh = self._fresh_cases(suite, seed, count) if result.passed else []
        if fresh:
            # With all its other cases, since one reading of the rules must fit them all.
            later = [*self.surprise_cases(entry, suite), *fresh]
            result = Result(entry, self.trial(entry, suite, suite.cases, lambda: later).decide())
        case = self.case_of(result, suite, fresh)
        may_show = case and (case in fresh if entry.sealed else case.generated)
        result = Result(entry, concealed(entry, result.judgement))
        return Fresh(result, len(fresh), case if may_show else None)

    # Cases.

    def check_puzzle(self, suite: Suite) -> None:
        """Raise FileError if a puzzle's own files are broken."""
        if suite.is_sound:
            return
        for path in suite.passed_over:
            log.warning(
                f"{path} is not read. Cases go in .in and .out files, or in .toml and .json "
                "files at the top of the puzzle's folder."
            )
        key = key_of("puzzle", suite.digest, own_python().build, msgspec.json.encode(self.support))
        if not self.cache.get(key, bool):
            if suite.cases and suite.reference is not None:
                self.reference(suite).check_agreement()
            self.cache.put(key, True)
        suite.is_sound = True

    def surprise_cases(self, entry: Entry, suite: Suite, stop: Stop | None = None) -> list[Case]:
        from harness.judge.reference import surprise_seeds

        count = suite.rules.surprise_cases
        if suite.reference is None or not count:
            return []
        reference = self.reference(suite).with_job(stop=stop)
        try:
            return reference.generate(surprise_seeds(entry.source, count), "surprise")
        except FileError as error:
            if not entry.sealed:
                raise
            # The message holds a seed, which is a hash of the source.
            cause = "fails on a surprise case of a sealed entry; `golf verify` looks for the fault"
            raise FileError(error.path, cause) from None

    def fresh_cases(self, suite: Suite, seed: str, count: int = FRESH_INPUTS) -> list[Case]:
        return [] if suite.reference is None else self.reference(suite).fresh(seed, count)

    def case_of(self, result: Result, suite: Suite, fresh: Sequence[Case] = ()) -> Case | None:
        """The case that an entry failed. Its failure holds it only under one reading."""
        if not (failure := result.failure) or failure.case is None:
            return None
        generated = [*fresh, *self.surprise_cases(result.entry, suite)] if failure.generated else []
        cases = generated or suite.cases
        return next((c for c in cases if (c.name, c.input) == (failure.case, failure.input)), None)

    # The means to run, for the features that search.

    def runner(self, result: Result, suite: Suite) -> Runner:
        """For more cases, in the form and the reading that an entry's verdict found."""
        if result.entry.sealed:
            raise GolfError(f"{result.entry.path}: is sealed, and a search would show its workings")
        runner = self._runner(result.entry, suite)
        return replace(runner, form=result.form or "program", reading=result.judgement.reading)

    def trial(
        self,
        entry: Entry,
        suite: Suite,
        cases: Sequence[Case],
        later_cases: Callable[[], Sequence[Case]] = tuple,
        first: Case | None = None,
        stop: Stop | None = None,
    ) -> Trial:
        from harness.judge.trial import Trial

        return Trial(self._runner(entry, suite), cases, later_cases, first, stop)

    def job(self, entry: Entry, suite: Suite) -> Job:
        """How to run an entry, on a runtime that has passed its self-test."""
        runtime, rules = None if entry.fault else self._trusted(entry), suite.rules
        if runtime is None:
            fault = self.runtimes.faults.get(entry.language or "", "its language is not installed")
            raise GolfError(f"{entry.path}: {entry.fault or fault}")
        limits = limits_for(runtime, rules.limits)
        job = Job(runtime, entry.source, limits, self._engine(runtime), function=rules.function)
        return replace(job, read_source=rules.allow.read_source)

    def reference(self, suite: Suite) -> Reference:
        from harness.judge.reference import Reference

        if suite.reference is None:
            cause = f"has no {REFERENCE_FILE}, which is needed to make and solve new inputs"
            raise FileError(suite.puzzle.folder, cause)
        return Reference(self.pool, suite, self._script(suite.reference, suite))

    def checker(self, suite: Suite) -> Checker:
        from harness.judge.checker import Checker

        return Checker(self._script(suite.scripts[CHECKER_FILE][1], suite))

    @property
    def pool(self) -> Pool:
        """Started on first use: a run with nothing changed starts no process."""
        from harness.run.machine import Machine
        from harness.run.pool import Pool

        with self._lock:
            if self._is_closed:
                raise Stopped
            if self._pool is None:
                folder = secret_scratch_folder if self.repository.holds_keys else scratch_folder
                scratch = self._resources.enter_context(folder())
                cache = cache_path()
                private = [self.repository.root, *([cache.parent] if cache else [])]
                self._pool = Pool(Machine(scratch, self.support, private), self.jobs)
                self._resources.callback(self._pool.close)
            return self._pool

    def _runner(self, entry: Entry, suite: Suite) -> Runner:
        from harness.judge.runner import Runner

        checker = None if suite.checker is None else self.checker(suite)
        return Runner(self.pool, self.job(entry, suite), suite, checker)

    def _script(self, source: bytes, suite: Suite) -> Job:
        """A puzzle's own code is written to be read, not to meet limits that it has tightened."""
        ours, usual, python = suite.rules.limits, Limits(), own_python()
        limits = Limits(
            seconds=max(ours.seconds, usual.seconds),
            memory_mib=max(ours.memory_mib, usual.memory_mib),
            output_kib=16 * max(ours.output_kib, usual.output_kib),
        )
        self.runtimes.is_trusted(python, self.pool, self.engine)
        return Job(python, source, limits, self._engine(python), imports=("random",))

    def _engine(self, runtime: Runtime) -> Engine:
        return self.engine if self.runtimes.can_fork(runtime) else "plain"

    # Verdicts that need no run.

    def _unfit(self, entry: Entry) -> Judgement | None:
        """What is known without starting a process."""
        if entry.fault or entry.language is None:
            return not_run("invalid", entry.fault or "its language is unknown")
        if entry.sealed and entry.receipt is None:
            return not_run("sealed", f"it is sealed, and {KEYS_VARIABLE} does not hold its key")
        return None if self.runtimes.get(entry.language) else self._skipped(entry)

    def _unrunnable(self, entry: Entry, suite: Suite) -> Judgement | None:
        from harness.judge.explain import cannot_hide_source

        if (runtime := self._trusted(entry)) is None:
            return self._skipped(entry)
        if not (suite.rules.allow.read_source or runtime.can_hide_source):
            return cannot_hide_source(runtime.language.title)
        return None

    def _skipped(self, entry: Entry) -> Judgement:
        from harness.judge.explain import skipped

        return skipped(self.repository.config.languages[entry.language or ""].title)

    def _trusted(self, entry: Entry) -> Runtime | None:
        runtime = self.runtimes.get(entry.language or "")
        is_trusted = runtime and self.runtimes.is_trusted(runtime, self.pool, self.engine)
        return runtime if is_trusted else None

    def _recall(self, entry: Entry, suite: Suite) -> Judgement | None:
        of_pass, of_failure = self._keys(entry, suite)
        return self.cache.get(of_pass, Judgement) or self.cache.get(of_failure, Judgement)

    def _keys(self, entry: Entry, suite: Suite) -> tuple[bytes, bytes]:
        """For a pass, and for a failure, which also goes stale when its words do."""
        runtime = self.runtimes.get(entry.language or "")
        setting = msgspec.json.encode((runtime, own_python().build, self.support, self.engine))
        source = ("sealed", key_of(entry.seal, code=SEAL_CODE)) if entry.seal else (entry.source,)
        key = key_of("verdict", *source, suite.digest, setting)
        return key, key_of(key, code=FAILURE_CODE)


def outcome_of(future: Future[T]) -> T | None:
    """None while it runs, and if it was stopped or could not be judged."""
    has_one = future.done() and not future.cancelled() and not future.exception()
    return future.result() if has_one else None


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
