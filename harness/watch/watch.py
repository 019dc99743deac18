"""Judging a file at every save.

One thread owns all the state. It sleeps until a save, a verdict or the next poll, and then
brings the state up to date. The newest version has a judge to itself; rivals, kept versions
and versions that a later save overtook share another.
"""

import time
from collections.abc import Callable, Generator
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from harness.entry.entry import Entry
from harness.errors import GolfError
from harness.judge.cache import Cache
from harness.judge.judge import Judge, Options
from harness.judge.lane import Lane, outcome_of
from harness.judge.result import Failure, Result
from harness.puzzle.cases import Case
from harness.puzzle.suite import Suite
from harness.repository import SOLUTIONS, Repository
from harness.watch.saves import fingerprint, on_save
from harness.watch.shelf import Shelf, first_passing

_POLL_SECONDS = 0.25
# For a moment during a save, a file can be empty or missing.
_MID_SAVE_SECONDS = 0.1
# Stopping a run costs its warm interpreters, so a quick one is left to finish.
_PATIENCE_SECONDS = 1


class Snapshot(Struct, frozen=True):
    repository: Repository
    cache: Cache | None = None
    result: Result | None = None
    earlier_score: int | None = None
    """Of the save before this one."""
    shortest: Entry | None = None
    rivals: tuple[tuple[Entry, Result | None], ...] = ()
    is_judging: bool = False
    """Set only once the wait is long enough to notice."""
    problem: str | None = None


class _Run(NamedTuple):
    entry: Entry
    future: Future[Result]
    started: float


class Watch:
    def __init__(
        self,
        repository: Repository,
        file: Path,
        puzzle: str | None,
        options: Options,
        notify: Callable[[str], None],
    ) -> None:
        self._file, self._puzzle, self._options, self._notify = file, puzzle, options, notify
        self._named = repository.entry_at(file, puzzle)
        self._suite = Suite(repository.puzzle(self._named.puzzle))
        self.shelf = Shelf(file, self._named.puzzle)
        self._state = Snapshot(repository)
        self._wakes: SimpleQueue[None] = SimpleQueue()
        self._surroundings: list[object] | None = None
        self._next_look = 0.0
        self._puzzle_fault: str | None = None
        self._seen: Entry | None = None
        self._run: _Run | None = None
        self._waiting: Entry | None = None
        self._first: Future[Case | None] | None = None
        self._rivals: list[tuple[Entry, Future[Result]]] = []
        self._contenders: list[Future[Entry | None]] = []
        self._front, self._back = self._lane(options), self._lane(replace(options, jobs=1))

    @property
    def judge(self) -> Judge:
        return self._front.judge

    def snapshots(self) -> Generator[Snapshot, None, None]:
        """The state at each change and each poll, without end. Close the generator to stop."""
        try:
            with on_save(self._file, self._wake):
                while True:
                    self._update()
                    yield self._state
                    with suppress(Empty):
                        self._wakes.get(timeout=_POLL_SECONDS)
        finally:
            self._front.close()
            self._back.close()

    def _update(self) -> None:
        try:
            self._collect()
            self._notice_surroundings()
            if not self._puzzle_fault:
                self._notice_save()
                self._start_waiting()
        except GolfError as error:
            self._state = replace(self._state, problem=str(error))
        self._state = replace(
            self._state,
            rivals=tuple((rival, outcome_of(future)) for rival, future in self._rivals),
            cache=self.judge.cache,
            is_judging=self._running_for() > _POLL_SECONDS,
        )

    def _notice_surroundings(self) -> None:
        """The puzzle, the config and the rivals change seldom, so polling will do."""
        if time.monotonic() < self._next_look or 0 < self._running_for() < _POLL_SECONDS:
            return
        root, name = self._state.repository.root, self._named.puzzle
        places = [self._suite.puzzle.folder, root / "golf.toml", root / SOLUTIONS / name]
        now = fingerprint(places, but=self._file)
        self._next_look = time.monotonic() + _POLL_SECONDS * (1 + len(now) / 200)
        if now != self._surroundings:
            self._surroundings = now
            try:
                self._reload(Repository(root))
            except GolfError as error:
                self._puzzle_fault = str(error)
                raise

    def _reload(self, repository: Repository) -> None:
        suite = Suite(repository.puzzle(self._named.puzzle))
        rivals = [
            rival
            for rival in repository.entries([self._named.puzzle])
            if rival.path != self._named.path and rival.language == self._named.language
        ]
        self._state = replace(self._state, repository=repository)
        if self._seen:
            self._back.close()
            self._back = self._lane(replace(self._options, jobs=1))
        is_new_config = repository.config != self.judge.repository.config
        if is_new_config or self._puzzle_fault or suite.digest != self._suite.digest:
            if is_new_config or self._run:
                self._abandon_run()
            self._suite, self._seen, self._first, self._puzzle_fault = suite, None, None, None
            self._state = replace(self._state, shortest=None)
        kept = self.shelf.versions(repository, self._named)
        search = self._back.submit(lambda judge: first_passing(judge, kept, suite))
        self._contenders = [self._wakes_us(search)]
        self._rivals = [
            (rival, self._wakes_us(self._back.start(rival, suite)))
            for rival in sorted(rivals, key=lambda rival: rival.score or 0)
        ]

    def _notice_save(self) -> None:
        entry = self._read()
        if entry != self._seen:
            if self._waiting:
                self._overtaken(self._waiting)
            self._seen = self._waiting = entry

    def _read(self) -> Entry:
        repository = self._state.repository
        with suppress(GolfError):
            entry = repository.entry_at(self._file, self._puzzle)
            if entry.source or entry == self._seen:
                return entry
        time.sleep(_MID_SAVE_SECONDS)
        try:
            return repository.entry_at(self._file, self._puzzle)
        except GolfError:
            self._seen = self._named.refused("it is gone")
            raise

    def _start_waiting(self) -> None:
        if self._waiting and self._running_for() > _PATIENCE_SECONDS:
            self._abandon_run()
        if self._waiting and not self._run:
            entry, suite, first = self._waiting, self._suite, self._first

            def decide(judge: Judge) -> Result:
                # The lane works in order, so `first` is ready by now.
                return judge.judge(entry, suite, outcome_of(first) if first else None)

            future = self._front.submit(decide)
            self._run, self._waiting = _Run(entry, self._wakes_us(future), time.monotonic()), None

    def _abandon_run(self) -> None:
        if self._run:
            self._overtaken(self._run.entry)
        self._front.close()
        self._run, self._front = None, self._lane(self._options)
        if self._first and not self._first.done():
            self._first = None

    def _overtaken(self, entry: Entry) -> None:
        """A version with no verdict yet may be the shortest, so it is kept until it has one."""
        if entry.fault or not self._is_shortest(entry) or self.shelf.path_of(entry).exists():
            return
        suite = self._suite
        self.shelf.add(entry)

        def decide(judge: Judge) -> Entry | None:
            if not (passing := first_passing(judge, [entry], suite)):
                self.shelf.discard(entry)
            return passing

        self._contenders.append(self._wakes_us(self._back.submit(decide)))

    def _collect(self) -> None:
        for future in [future for future in self._contenders if future.done()]:
            self._contenders.remove(future)
            if passing := outcome_of(future):
                self._passed(passing)
        if self._run and self._run.future.done():
            run, self._run = self._run, None
            result, state, suite = run.future.result(), self._state, self._suite
            earlier = state.result.entry.score if state.result else None
            self._state = replace(state, result=result, earlier_score=earlier, problem=None)
            if result.passed:
                self._passed(result.entry)
            elif (failure := result.failure) and failure.input is not None:
                known = self._first and outcome_of(self._first)
                if not known or known.input != failure.input:
                    self._first = self._front.submit(lambda j: _case_of(j, suite, failure))

    def _passed(self, entry: Entry) -> None:
        if self._is_shortest(entry):
            self.shelf.add(entry)
            self._state = replace(self._state, shortest=entry)

    def _is_shortest(self, entry: Entry) -> bool:
        shortest = self._state.shortest
        return shortest is None or (entry.score or 0) < (shortest.score or 0)

    def _running_for(self) -> float:
        return time.monotonic() - self._run.started if self._run else 0

    def _lane(self, options: Options) -> Lane:
        return Lane(Judge(self._state.repository, options, self._notify))

    def _wakes_us(self, future: Future[Any]) -> Future[Any]:
        future.add_done_callback(lambda _: self._wake())
        return future

    def _wake(self) -> None:
        self._wakes.put(None)


def _case_of(judge: Judge, suite: Suite, failure: Failure) -> Case | None:
    """A failure's `expected` is under one reading of the rules, so the case is found anew."""
    if not failure.generated:
        return next((case for case in suite.cases if case.input == failure.input), None)
    asked = Case("the surprise case that failed last", failure.input or "", "", failure.is_call)
    return judge.reference(suite).solve([asked])[0]
