"""Judging a file at every save.

One thread owns all the state. It sleeps until a save, a verdict or the next poll, and then
brings the state up to date. The newest version has a judge to itself, and the next save stops
it. Rivals, kept versions and versions that a later save overtook share another judge.
"""

import os
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import NamedTuple, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from harness import files
from harness.entry.entry import Entry
from harness.errors import GolfError
from harness.extra import need
from harness.features.check.sample import Sample, sample, typed_case
from harness.features.watch.kept import Kept, by_score, first_passing
from harness.judge.cache import Cache
from harness.judge.judge import Judge, Options, outcome_of
from harness.judge.result import Result
from harness.judge.runner import Stop
from harness.puzzle.config import CONFIG_FILE
from harness.puzzle.kinds import Case
from harness.repository import SOLUTIONS, Repository

T = TypeVar("T")

_POLL_SECONDS = 0.25
# For a moment during a save, a file can be empty or missing.
_MID_SAVE_SECONDS = 0.1
# An editor's steps come within this of each other. Every save waits for it about twice.
_QUIET_MS = 2


class Snapshot(Struct, frozen=True):
    repository: Repository
    cache: Cache | None = None
    result: Result | None = None
    samples: Sequence[Sample] = ()
    earlier_score: int | None = None
    """Of the save before this one."""
    shortest: Entry | None = None
    rivals: tuple[tuple[Entry, Result | None], ...] = ()
    is_judging: bool = False
    """Set only once the wait is long enough to notice."""
    problem: str | None = None


class _Latest(NamedTuple):
    """The version that is being judged."""

    entry: Entry
    future: Future[tuple[Result, list[Sample]]]
    stop: Stop
    started: float


class Watch:
    def __init__(
        self,
        repository: Repository,
        file: Path,
        puzzle: str | None,
        options: Options,
        inputs: Sequence[str],
    ) -> None:
        self._file, self._puzzle, self._options, self._inputs = file, puzzle, options, inputs
        self._named = repository.entry_at(file, puzzle)
        self._suite = repository.suite(self._named.puzzle)
        for typed in inputs:
            typed_case(self._suite, typed)  # A mistake is refused before the screen opens.
        self.kept = Kept(file, self._named.puzzle)
        self._state = Snapshot(repository)
        self._wakes: SimpleQueue[None] = SimpleQueue()
        self._surroundings: list[object] | None = None
        self._next_look = 0.0
        self._puzzle_fault: str | None = None
        self._seen: Entry | None = None
        self._latest: _Latest | None = None
        self._failed_last: Future[Case | None] | None = None
        self._rivals: list[tuple[Entry, Future[Result]]] = []
        self._contenders: list[Future[Result | None]] = []
        self._stop_others = Stop()
        self._resources = ExitStack()
        self._open_judges()

    def snapshots(self) -> Generator[Snapshot, None, None]:
        """The state at each change and each poll, without end. Close the generator to stop."""
        with self._resources, _on_save(self._file, lambda: self._wakes.put(None)):
            while True:
                self._update()
                yield self._state
                with suppress(Empty):
                    self._wakes.get(timeout=_POLL_SECONDS)

    def _open_judges(self) -> None:
        self._resources.close()
        self._front, self._back = ThreadPoolExecutor(4, "latest"), ThreadPoolExecutor(1, "others")
        for threads in self._front, self._back:
            self._resources.callback(threads.shutdown, cancel_futures=True)
        self.judge, self._other_judge = (
            self._resources.enter_context(Judge(self._state.repository, options))
            for options in (self._options, replace(self._options, jobs=1))
        )

    def _update(self) -> None:
        try:
            self._collect()
            self._notice_surroundings()
            if not self._puzzle_fault and (entry := self._read()) != self._seen:
                self._start(entry)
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
        places = [self._suite.puzzle.folder, root / CONFIG_FILE, root / SOLUTIONS / name]
        now = _file_marks(places, but=self._file)
        self._next_look = time.monotonic() + _POLL_SECONDS * (1 + len(now) / 200)
        if now != self._surroundings:
            self._surroundings = now
            try:
                self._reload(Repository(root))
            except GolfError as error:
                self._puzzle_fault = str(error)
                raise

    def _reload(self, repository: Repository) -> None:
        named, suite = self._named, repository.suite(self._named.puzzle)
        entries = repository.entries([named.puzzle])
        rivals = [e for e in entries if e.path != named.path and e.language == named.language]
        self._state = replace(self._state, repository=repository)
        self._stop_others.set()
        self._stop_others = stop = Stop()
        is_new_config = repository.config != self.judge.repository.config
        if is_new_config:
            self._open_judges()
        if is_new_config or self._puzzle_fault or suite.digest != self._suite.digest:
            self._suite, self._puzzle_fault = suite, None
            self._seen = self._failed_last = None
            self._state = replace(self._state, shortest=None)
            self._stop_latest()
        judge, suite, kept = self._other_judge, self._suite, self.kept.versions(repository, named)
        self._contenders = [self._submit(self._back, first_passing, judge, kept, suite, stop)]
        self._rivals = [
            (rival, self._submit(self._back, judge.judge, rival, suite, None, stop))
            for rival in sorted(rivals, key=by_score)
        ]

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

    def _start(self, entry: Entry) -> None:
        self._stop_latest()
        judge, suite, failed_last, stop = self.judge, self._suite, self._failed_last, Stop()

        def decide() -> tuple[Result, list[Sample]]:
            is_known = failed_last and wait([failed_last], _POLL_SECONDS).done
            first = outcome_of(failed_last) if failed_last and is_known else None
            result = judge.judge(entry, suite, first, stop)
            cases = (typed_case(suite, typed) for typed in self._inputs)
            return result, [*filter(None, (sample(judge, suite, result, c, stop) for c in cases))]

        self._seen = entry
        self._latest = _Latest(entry, self._submit(self._front, decide), stop, time.monotonic())

    def _stop_latest(self) -> None:
        """A version with no verdict yet may be the shortest, so it is kept until it has one."""
        if not (latest := self._latest):
            return
        latest.stop.set()
        self._latest, entry = None, latest.entry
        if entry.fault or not self._is_shortest(entry) or self.kept.path_of(entry).exists():
            return
        judge, suite, stop = self._other_judge, self._suite, self._stop_others
        self.kept.add(entry)

        def decide() -> Result | None:
            if not (passing := first_passing(judge, [entry], suite, stop)):
                self.kept.discard(entry)
            return passing

        self._contenders.append(self._submit(self._back, decide))

    def _collect(self) -> None:
        for future in [future for future in self._contenders if future.done()]:
            self._contenders.remove(future)
            if passing := outcome_of(future):
                self._passed(passing.entry)
        if not (self._latest and self._latest.future.done()):
            return
        latest, self._latest = self._latest, None
        (result, samples), state = latest.future.result(), self._state
        earlier = state.result.entry.score if state.result else None
        self._state = replace(
            state, result=result, samples=samples, earlier_score=earlier, problem=None
        )
        known = self._failed_last and outcome_of(self._failed_last)
        if result.passed:
            self._passed(result.entry)
        elif result.failure and result.failure.input not in (None, known and known.input):
            self._failed_last = self._front.submit(self.judge.case_of, result, self._suite)

    def _passed(self, entry: Entry) -> None:
        if self._is_shortest(entry):
            self.kept.add(entry)
            self._state = replace(self._state, shortest=entry)

    def _is_shortest(self, entry: Entry) -> bool:
        shortest = self._state.shortest
        return shortest is None or by_score(entry) < by_score(shortest)

    def _running_for(self) -> float:
        return time.monotonic() - self._latest.started if self._latest else 0

    def _submit(
        self, threads: ThreadPoolExecutor, task: Callable[..., T], *to: object
    ) -> Future[T]:
        future = threads.submit(task, *to)
        future.add_done_callback(lambda _: self._wakes.put(None))
        return future


@contextmanager
def _on_save(file: Path, wake: Callable[[], None]) -> Iterator[None]:
    """Call `wake` as soon as a file changes. Its folder is watched, as editors save by renaming."""
    watchfiles, stop = need("watchfiles"), threading.Event()

    def listen() -> None:
        # Where the system has no watches to spare, the caller's own polling is enough.
        with suppress(OSError, RuntimeError):
            for _ in watchfiles.watch(
                file.parent,
                watch_filter=lambda _, path: os.path.basename(path) == file.name,
                recursive=False,
                step=_QUIET_MS,
                debounce=50,
                stop_event=stop,
            ):
                wake()

    listener = threading.Thread(target=listen, name="saves")
    listener.start()
    try:
        yield
    finally:
        stop.set()
        listener.join()


def _file_marks(paths: Iterable[Path], but: Path) -> list[object]:
    """A value that changes when one of these files does, or a file in one of these folders."""
    marks: list[object] = []
    ignored = os.path.realpath(but)
    for path in map(os.path.realpath, paths):
        found = [os.path.join(top, name) for top, _, names in os.walk(path) for name in names]
        for file in sorted(found) if os.path.isdir(path) else [path]:
            if file != ignored and not files.is_clutter(os.path.basename(file)):
                with suppress(OSError):
                    status = os.lstat(file)
                    marks.append((file, status.st_ctime_ns, status.st_size, status.st_ino))
    return marks
