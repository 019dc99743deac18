"""The judge: entries in, results out, by way of the cache."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, as_completed, wait
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, Self

import msgspec
from msgspec import Struct

from harness.entry.entry import Entry
from harness.errors import GolfError, MachineError
from harness.judge.cache import Cache, cache_path, key_of
from harness.judge.result import Judgement, Result, not_run
from harness.judge.runtimes import Runtimes
from harness.puzzle.cases import Case
from harness.puzzle.puzzle import Puzzle
from harness.puzzle.suite import Suite
from harness.repository import Repository
from harness.run.facts import Engine, Job, Stopped, limits_for
from harness.run.runtime import Runtime, own_python
from harness.run.scratch import scratch_folder, sweep_stale
from harness.sandbox.support import detect

# What runs entries is imported on first use: a run with nothing changed needs none of it.
if TYPE_CHECKING:
    from harness.judge.reference import Reference
    from harness.judge.trial import Trial
    from harness.run.pool import Pool


class Options(Struct, frozen=True, kw_only=True):
    jobs: int | None = None
    cache: bool = True
    engine: Engine | None = None
    """None for the fast engine wherever entries can be confined."""
    python: str | None = None
    require_sandbox: bool = False


class Judge:
    """Use it in a `with` block. Its methods may be called from several threads at once."""

    def __init__(
        self,
        repository: Repository,
        options: Options = Options(),  # noqa: B008 (it is frozen)
        notify: Callable[[str], None] = lambda notice: None,
    ) -> None:
        self.repository = repository
        self.support = detect()
        if not self.sandbox and options.require_sandbox:
            raise MachineError(f"entries cannot be confined here: {self.support.lack}")
        if not self.sandbox:
            notify(
                f"Entries run unconfined, on the plain engine: {self.support.lack}. "
                "Judge only entries that you have read; their versions in git history run too."
            )
        self.engine: Engine = (options.engine or "fast") if self.sandbox else "plain"
        self.jobs = options.jobs or _usable_cores()
        self.runtimes = Runtimes(repository.config, options.python, notify)
        self.cache = Cache(cache_path() if options.cache else None, notify)
        self._lock = threading.RLock()
        self._pool: Pool | None = None
        self._is_closed = False
        self._resources = ExitStack()
        # More trials than workers, so that no worker waits while a trial thinks.
        self._trials = ThreadPoolExecutor(2 * self.jobs, thread_name_prefix="trial")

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
        self.cache.close()

    @property
    def sandbox(self) -> bool:
        return self.support.is_sandbox

    @property
    def pool(self) -> Pool:
        """Started on first use: a run with nothing changed starts no process."""
        from harness.run.machine import Machine
        from harness.run.pool import Pool

        with self._lock:
            if self._is_closed:
                raise Stopped
            if self._pool is None:
                scratch = self._resources.enter_context(scratch_folder())
                private = [self.repository.root, cache_path().parent]
                self._pool = Pool(Machine(scratch, self.support, private), self.jobs)
                self._resources.callback(self._pool.close)
            return self._pool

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
            suite = Suite(self.repository.puzzle(name))
            self.check_puzzle(suite)
            for entry in group:
                if known := self.cache.get(self._key(entry, suite), Judgement):
                    yield Result(entry, known)
                    continue
                running.add(self._trials.submit(self.judge, entry, suite))
                if len(running) > 2 * self.jobs:
                    done, running = wait(running, return_when=FIRST_COMPLETED)
                    yield from (future.result() for future in done)
        yield from (future.result() for future in as_completed(running))

    def judge(self, entry: Entry, suite: Suite | None = None, first: Case | None = None) -> Result:
        """An entry's verdict on the shared and its surprise cases.

        A `first` case is tried ahead of them, to fail sooner.
        """
        if unfit := self._unfit(entry):
            return Result(entry, unfit)
        suite = suite or Suite(self.repository.puzzle(entry.puzzle))
        self.check_puzzle(suite)
        key = self._key(entry, suite)
        judgement = self.cache.get(key, Judgement)
        if judgement is None and not self._can_run(entry):
            judgement = self._skipped(entry)
        elif judgement is None:
            surprises = partial(self.surprise_cases, entry, suite)
            judgement = self.trial(entry, suite, suite.cases, surprises, first).decide()
            # Which failure comes first depends on `first`; a pass does not.
            if not judgement.is_doubtful and (first is None or judgement.verdict == "pass"):
                self.cache.put(key, judgement)
        return Result(entry, judgement)

    def judge_on(self, entry: Entry, suite: Suite, cases: Sequence[Case]) -> Result:
        """An entry's verdict on just these cases. It is not cached."""
        unfit = self._unfit(entry) or (None if self._can_run(entry) else self._skipped(entry))
        return Result(entry, unfit or self.trial(entry, suite, cases).decide())

    def trial(
        self,
        entry: Entry,
        suite: Suite,
        cases: Sequence[Case],
        later_cases: Callable[[], Sequence[Case]] = tuple,
        first: Case | None = None,
    ) -> Trial:
        from harness.judge.trial import Trial

        return Trial(
            self.pool, self.job(entry, suite), suite.puzzle.rules, cases, later_cases, first
        )

    def job(self, entry: Entry, suite: Suite) -> Job:
        """How to run an entry, on a runtime that has passed its self-test."""
        runtime = self._runtime(entry)
        if not self._can_run(entry):
            raise GolfError(f"{entry.path}: {self.runtimes.faults[runtime.language.name]}")
        rules = suite.puzzle.rules
        engine = self.engine if self.runtimes.can_fork(runtime) else "plain"
        limits = limits_for(runtime, rules.limits)
        return Job(runtime, entry.source, limits, engine, function=rules.function)

    def reference(self, suite: Suite) -> Reference:
        from harness.judge.reference import Reference

        self.runtimes.is_trusted(own_python(), self.pool, self.engine)
        engine = self.engine if self.runtimes.can_fork(own_python()) else "plain"
        return Reference(self.pool, suite, engine)

    def surprise_cases(self, entry: Entry, suite: Suite) -> list[Case]:
        from harness.judge.reference import surprise_seeds

        count = suite.puzzle.rules.surprise_cases
        if suite.reference is None or not count:
            return []
        return self.reference(suite).generate(surprise_seeds(entry.source, count), "surprise")

    def check_puzzle(self, suite: Suite) -> None:
        """Raise FileError if a puzzle's own files are broken."""
        key = key_of("puzzle", suite.digest, own_python().build, msgspec.json.encode(self.support))
        if suite.is_sound or self.cache.get(key, bool):
            suite.is_sound = True
            return
        if suite.cases and suite.reference is not None:
            self.reference(suite).check_agreement()
        suite.is_sound = True
        self.cache.put(key, True)

    def _unfit(self, entry: Entry) -> Judgement | None:
        if entry.fault or entry.language is None:
            return not_run("invalid", entry.fault or "its language is unknown")
        return None if self.runtimes.get(entry.language) else self._skipped(entry)

    def _skipped(self, entry: Entry) -> Judgement:
        title = self.repository.config.languages[entry.language or ""].title
        return not_run("skipped", f"it was not judged, because there is no working {title} here")

    def _can_run(self, entry: Entry) -> bool:
        runtime = self.runtimes.get(entry.language or "")
        return runtime is not None and self.runtimes.is_trusted(runtime, self.pool, self.engine)

    def _runtime(self, entry: Entry) -> Runtime:
        runtime = None if entry.fault else self.runtimes.get(entry.language or "")
        if runtime is None:
            raise GolfError(f"{entry.path}: {entry.fault or 'its language is not installed'}")
        return runtime

    def _key(self, entry: Entry, suite: Suite) -> bytes:
        runtime = self.runtimes.get(entry.language or "")
        setting = (runtime, own_python().build, self.support, self.engine)
        return key_of("verdict", entry.source, suite.digest, msgspec.json.encode(setting))


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
