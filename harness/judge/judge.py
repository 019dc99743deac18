"""A judge is a session on this machine: entries go in, and results come out through the cache."""

import os
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, as_completed, wait
from typing import TYPE_CHECKING, Self, TypeVar

import msgspec
from msgspec import Struct

from harness.entry.entry import Entry
from harness.entry.seal import KEYS_VARIABLE
from harness.errors import MachineError
from harness.judge import refusals
from harness.judge.cache import cache_path
from harness.judge.keys import key_of
from harness.judge.result import Judgement, Result
from harness.judge.verdicts import Verdicts
from harness.notices import log
from harness.puzzle.kinds import Case
from harness.puzzle.puzzle import Puzzle
from harness.puzzle.suite import Suite
from harness.repository import Repository
from harness.run.facts import EngineName, Stop
from harness.run.processes import ProcessEngine
from harness.run.runtime import own_python
from harness.run.runtimes import Runtimes
from harness.run.sandbox.support import detect
from harness.run.scratch import sweep_stale

# These are imported on first use: a confined run with nothing changed needs neither.
if TYPE_CHECKING:
    from harness.judge.puzzle_judge import PuzzleJudge
    from harness.judge.trust import Trust

_MOST_PUZZLES_HELD = 2
_OTHERS_ARE_SKIPPED = (
    "Other golfers' entries are skipped, since here they would run with all your rights. "
    "If you trust them and their versions in git history, add --unconfined."
)

T = TypeVar("T")


class Options(Struct, frozen=True, kw_only=True):
    jobs: int | None = None
    cache: bool = True
    engine: EngineName | None = None
    """None picks the fast engine wherever entries can be confined."""
    python: str | None = None
    require_sandbox: bool = False
    unconfined: bool = False
    """Everyone's entries run although nothing confines them."""


class Judge:
    """Use a judge in a `with` block. Its methods may be called from several threads at once.

    Where they take a `suite`, the default is the entry's puzzle as it is on disk now.
    """

    def __init__(
        self,
        repository: Repository,
        options: Options = Options(),  # noqa: B008 (it is frozen)
    ) -> None:
        self.repository = repository
        self.runtimes = Runtimes(repository.config, options.python)
        self.support = detect(self.runtimes.python.executable)
        self._trust: Trust | None = None
        if not self.sandbox:
            self._go_unconfined(options)
        self.jobs = options.jobs or _usable_cores()
        private = [repository.root]
        if path := cache_path():
            private.append(path.parent)
        wanted = options.engine or "fast"
        self.processes = ProcessEngine(
            self.runtimes, self.support, wanted, self.jobs, private, repository.holds_keys
        )
        self.engine = self.processes.name
        self._verdicts = Verdicts(options.cache)
        self.cache = self._verdicts.cache
        self._lock = threading.Lock()
        self._held: deque[tuple[Suite, PuzzleJudge]] = deque(maxlen=_MOST_PUZZLES_HELD)
        self._sound: set[bytes] = set()
        # There are more trials than workers, so that no worker waits while a trial thinks.
        self._trials = ThreadPoolExecutor(2 * self.jobs, thread_name_prefix="trial")

    def __enter__(self) -> Self:
        sweep_stale()
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.processes.stop_all()
            self._trials.shutdown(cancel_futures=True)
            self.processes.close()
        finally:
            self._verdicts.close()

    @property
    def sandbox(self) -> bool:
        return self.support.is_sandbox

    @property
    def stand_in(self) -> str | None:
        """Say why no result may be stored, if another Python stands in for the one in golf.toml."""
        return self.runtimes.stand_in

    def judge_all(
        self, entries: Iterable[Entry], puzzles: Iterable[Puzzle] = ()
    ) -> Iterator[Result]:
        """Yield each entry's result as it is reached, holding only a few puzzles at a time.

        `puzzles` are checked for faults even if they have no entries.
        """
        by_puzzle: dict[str, list[Entry]] = {puzzle.name: [] for puzzle in puzzles}
        for entry in entries:
            if refused := self._refusal(entry):
                yield Result(entry, refused)
            else:
                by_puzzle.setdefault(entry.puzzle, []).append(entry)
        running: set[Future[Result]] = set()
        for name, group in by_puzzle.items():
            suite = self.repository.suite(name)
            self.check_puzzle(suite)
            for entry in group:
                if known := self._recall(entry, suite):
                    yield known
                    continue
                running.add(self._trials.submit(self._try, entry, self.puzzle_judge(suite)))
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
        """Return an entry's verdict on the shared cases and on its surprise cases.

        A `first` case is tried ahead of them, to fail sooner.
        """
        if refused := self._refusal(entry):
            return Result(entry, refused)
        suite = suite or self.repository.suite(entry.puzzle)
        self.check_puzzle(suite)
        return self._recall(entry, suite) or self._try(entry, self.puzzle_judge(suite), first, stop)

    def start(self, entry: Entry, suite: Suite | None = None) -> Future[Result]:
        """Call `judge` in the background. A cached verdict waits behind no slow entry."""
        known = None
        if suite and not self._refusal(entry):
            known = self._recall(entry, suite)
        if known is None:
            return self._trials.submit(self.judge, entry, suite)
        done: Future[Result] = Future()
        done.set_result(known)
        return done

    def puzzle_judge(self, suite: Suite) -> "PuzzleJudge":
        """Return what judges one puzzle without the cache, and makes its cases.

        Only the latest few are held, so keep it for as long as its fresh cases are wanted.
        """
        from harness.judge.puzzle_judge import PuzzleJudge

        with self._lock:
            for held, puzzle_judge in self._held:
                if held.digest == suite.digest and held.puzzle == suite.puzzle:
                    return puzzle_judge
            puzzle_judge = PuzzleJudge(suite, self.processes, self._refusal, threading.RLock())
            self._held.append((suite, puzzle_judge))
            return puzzle_judge

    def check_puzzle(self, suite: Suite) -> None:
        """Raise FileError if a puzzle's own files are broken."""
        for path in suite.passed_over:
            log.warning(f"{path} is not read. Cases go in .toml, .json, or .in and .out files.")
        if suite.digest in self._sound:
            return
        key = key_of("puzzle", suite.digest, own_python().build, msgspec.json.encode(self.support))
        if not self.cache.get(key, bool):
            self.puzzle_judge(suite).check()
            self.cache.put(key, True)
        self._sound.add(suite.digest)

    def _go_unconfined(self, options: Options) -> None:
        lack = self.support.lack
        if options.require_sandbox:
            raise MachineError(f"entries cannot be confined here: {lack}")
        if self.repository.holds_keys:
            raise MachineError(
                f"sealed entries never run unconfined, nor does any entry near their key, and "
                f"{lack}; unset {KEYS_VARIABLE} to judge the others"
            )
        log.warning(f"Entries run unconfined, on the plain engine: {lack}.")
        if not options.unconfined:
            from harness.judge.trust import Trust

            self._trust = Trust(self.repository)

    def _refusal(self, entry: Entry) -> Judgement | None:
        """Return the verdict of an entry that must not run. It starts no process."""
        if unfit := refusals.unfit(entry):
            return unfit
        language = self.repository.config.languages[entry.language or ""]
        if self.runtimes.get(language.name) is None:
            return refusals.without_runtime(language.title)
        if self._trust and not self._trust.covers(entry):
            log.warning(_OTHERS_ARE_SKIPPED)
            return refusals.unconfined()
        return None

    def _try(
        self,
        entry: Entry,
        puzzle_judge: "PuzzleJudge",
        first: Case | None = None,
        stop: Stop | None = None,
    ) -> Result:
        key = self._key(entry, puzzle_judge.suite)
        result = puzzle_judge.judge(entry, first, stop)
        if result.judgement.obstacle == "shell" and result.failure:
            log.warning(f"{entry.path}: {result.failure.message}.")
        # Which failure comes first depends on `first`. A pass does not.
        if first is None or result.passed:
            self._verdicts.keep(key, result.judgement)
        return result

    def _recall(self, entry: Entry, suite: Suite) -> Result | None:
        judgement = self._verdicts.recall(self._key(entry, suite), retries_timeout=entry.is_named)
        if judgement is None:
            return None
        return Result(entry, judgement)

    def _key(self, entry: Entry, suite: Suite) -> bytes:
        runtime = self.runtimes.get(entry.language or "")
        setting = msgspec.json.encode((runtime, own_python().build, self.support, self.engine))
        if entry.seal:
            return key_of("sealed verdict", entry.seal, suite.digest, setting)
        return key_of("verdict", entry.source, suite.digest, setting)


def outcome_of(future: Future[T]) -> T | None:
    """Return a future's result, or None while it runs and if it was stopped or failed."""
    if future.done() and not future.cancelled() and not future.exception():
        return future.result()
    return None


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
