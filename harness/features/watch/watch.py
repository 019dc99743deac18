"""This module judges a file at every save.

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
from harness.features.check.outlook import Field, field_of
from harness.features.check.sample import Sample, sample_of, typed_case
from harness.features.rounds.ignoring import keep_out_of_git
from harness.features.watch.kept import Kept, by_score, first_passing
from harness.judge.cache import Cache
from harness.judge.judge import Judge, Options, outcome_of
from harness.judge.result import Result
from harness.puzzle.config import CONFIG_FILE
from harness.puzzle.kinds import Case
from harness.repository import SOLUTIONS, Repository
from harness.run.facts import Stop

T = TypeVar("T")

_POLL_SECONDS = 0.25
# A puzzle with many files is looked at less often.
_FILES_PER_POLL = 200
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
    """The save before this one had this score."""
    shortest: Entry | None = None
    field: Field = Field()
    rivals: tuple[tuple[Entry, Result | None], ...] = ()
    is_judging: bool = False
    """It is set only once the wait is long enough to notice."""
    problem: str | None = None


class _Latest(NamedTuple):
    """This version is being judged."""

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
        golfer: str | None = None,
    ) -> None:
        """`golfer` says whose the file is, where its path does not."""
        self._file, self._puzzle, self._options, self._inputs = file, puzzle, options, inputs
        self._golfer = golfer
        self._named = self._entry_in(repository)
        keep_out_of_git(repository, self._named.puzzle, file)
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
        """Yield the state at each change and each poll, until the generator is closed."""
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
        repository, on_one_core = self._state.repository, replace(self._options, jobs=1)
        self.judge = self._resources.enter_context(Judge(repository, self._options))
        self._other_judge = self._resources.enter_context(Judge(repository, on_one_core))

    def _update(self) -> None:
        try:
            self._collect()
            self._notice_surroundings()
            if not self._puzzle_fault:
                entry = self._read()
                if entry != self._seen:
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
        """Poll the puzzle, the config and the rivals, which change seldom."""
        if time.monotonic() < self._next_look or 0 < self._running_for() < _POLL_SECONDS:
            return
        root, name = self._state.repository.root, self._named.puzzle
        places = [self._suite.puzzle.folder, root / CONFIG_FILE, root / SOLUTIONS / name]
        now = _file_marks(places, but=self._file)
        self._next_look = time.monotonic() + _POLL_SECONDS * (1 + len(now) / _FILES_PER_POLL)
        if now != self._surroundings:
            self._surroundings = now
            try:
                self._reload(Repository(root))
            except GolfError as error:
                self._puzzle_fault = str(error)
                raise

    def _reload(self, repository: Repository) -> None:
        named, suite = self._named, repository.suite(self._named.puzzle)
        field = field_of(repository, named, self.judge.cache)
        self._state = replace(self._state, repository=repository, field=field)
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
            for rival in field.rivals
        ]

    def _entry_in(self, repository: Repository) -> Entry:
        entry = repository.entry_at(self._file, self._puzzle)
        return replace(entry, golfer=self._golfer or entry.golfer)

    def _read(self) -> Entry:
        repository = self._state.repository
        with suppress(GolfError):
            entry = self._entry_in(repository)
            if entry.source or entry == self._seen:
                return entry
        time.sleep(_MID_SAVE_SECONDS)
        try:
            return self._entry_in(repository)
        except GolfError:
            self._seen = self._named.refused("it is gone")
            raise

    def _start(self, entry: Entry) -> None:
        self._stop_latest()
        judge, suite, failed_last, stop = self.judge, self._suite, self._failed_last, Stop()

        def decide() -> tuple[Result, list[Sample]]:
            first = None
            if failed_last:
                wait([failed_last], _POLL_SECONDS)
                first = outcome_of(failed_last)
            result = judge.judge(entry, suite, first, stop)
            samples = [
                sample_of(judge.puzzle_judge(suite), result, typed_case(suite, typed), stop)
                for typed in self._inputs
            ]
            return result, [sample for sample in samples if sample]

        self._seen = entry
        self._latest = _Latest(entry, self._submit(self._front, decide), stop, time.monotonic())

    def _stop_latest(self) -> None:
        """Stop judging the latest version. It may be the shortest, so it is kept until it fails."""
        latest = self._latest
        if latest is None:
            return
        latest.stop.set()
        self._latest, entry = None, latest.entry
        if entry.fault or not self._is_shortest(entry) or self.kept.path_of(entry).exists():
            return
        judge, suite, stop = self._other_judge, self._suite, self._stop_others
        self.kept.add(entry)

        def decide() -> Result | None:
            result = judge.judge(entry, suite, stop=stop)
            if result.passed:
                return result
            if not (result.is_undecided or result.judgement.is_doubtful):
                self.kept.discard(entry)
            return None

        self._contenders.append(self._submit(self._back, decide))

    def _collect(self) -> None:
        for future in [future for future in self._contenders if future.done()]:
            self._contenders.remove(future)
            if passing := outcome_of(future):
                self._passed(passing.entry)
        if not (self._latest and self._latest.future.done()):
            return
        latest, self._latest = self._latest, None
        result, samples = latest.future.result()
        earlier = None
        if self._state.result:
            earlier = self._state.result.entry.score
        self._state = replace(
            self._state, result=result, samples=samples, earlier_score=earlier, problem=None
        )
        if result.passed:
            self._passed(result.entry)
        else:
            self._failed(result)

    def _failed(self, result: Result) -> None:
        """Look up the case that a version failed, so that the next save can meet it first."""
        if result.failure is None or result.failure.input is None:
            return
        known = None
        if self._failed_last:
            known = outcome_of(self._failed_last)
        if known is None or known.input != result.failure.input:
            case_of = self.judge.puzzle_judge(self._suite).case_of
            self._failed_last = self._front.submit(case_of, result)

    def _passed(self, entry: Entry) -> None:
        if self._is_shortest(entry):
            self.kept.add(entry)
            self._state = replace(self._state, shortest=entry)

    def _is_shortest(self, entry: Entry) -> bool:
        shortest = self._state.shortest
        return shortest is None or by_score(entry) < by_score(shortest)

    def _running_for(self) -> float:
        if self._latest is None:
            return 0
        return time.monotonic() - self._latest.started

    def _submit(
        self, threads: ThreadPoolExecutor, task: Callable[..., T], *arguments: object
    ) -> Future[T]:
        future = threads.submit(task, *arguments)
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
    """Return a value that changes when one of these files does, or a file in these folders."""
    marks: list[object] = []
    ignored = os.path.realpath(but)
    for path in paths:
        for file in _files_at(os.path.realpath(path)):
            if file != ignored and not files.is_clutter(os.path.basename(file)):
                with suppress(OSError):
                    status = os.lstat(file)
                    marks.append((file, status.st_ctime_ns, status.st_size, status.st_ino))
    return marks


def _files_at(path: str) -> list[str]:
    if not os.path.isdir(path):
        return [path]
    return sorted(os.path.join(top, name) for top, _, names in os.walk(path) for name in names)
