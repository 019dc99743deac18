"""This engine cannot wait. It remembers outcomes, so that the judge can start over and get further.

That works because a trial asks the same things whenever it is given the same outcomes.
"""

import sys
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import partial
from itertools import count
from typing import Any, Generic, TypeVar

import msgspec
from msgspec.structs import replace

from harness.features.site.engine.messages import News, Setup, Start, StopAfter, Task, Waiting
from harness.features.site.engine.recording import Playback, Recording, Unfinished
from harness.language import BUILT_IN, PYTHON
from harness.run import calls
from harness.run.facts import (
    Calls,
    Enough,
    Input,
    Job,
    Loaded,
    Order,
    Outcome,
    Programs,
    Questions,
    Stop,
)
from harness.run.imports import leading_imports, warning_imports
from harness.run.runtime import Runtime
from harness.run.tidying import tidied

T = TypeVar("T")

FOLDER = "/entry"
"""An entry runs in this folder, which `sandbox.ts` makes."""

_RUNTIME = Runtime(BUILT_IN[PYTHON], "python", sys.version.split()[0], sys.version)
_NO_REQUESTS = calls.Requests(b"", b"", 0)
_task_numbers = count()


class _Launch:
    """This is a task that the runners were given, with what has come of it."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.recordings = [Recording(task.number) for _ in task.starts]


class _Pending(Generic[T]):
    """This is an order's result. Once it has been read, no later attempt reads it again."""

    def __init__(self) -> None:
        self.launches: list[_Launch] = []
        self.stop: Stop | None = None
        self.read: Callable[[], T]
        self._results: list[T] = []

    @property
    def is_wanted(self) -> bool:
        return not self._results and not (self.stop and self.stop.is_set())

    def result(self) -> T:
        if not self._results:
            self._results.append(self.read())
        return self._results[0]


class ReplayEngine:
    """One of these serves one call from the page, through all its attempts."""

    size = 1

    def __init__(self) -> None:
        self._pending: dict[tuple[bytes, int], _Pending[Any]] = {}
        self._times_asked: Counter[bytes] = Counter()
        self._launches: dict[int, _Launch] = {}
        self._unsent: list[Task] = []
        self._started: list[_Pending[Any]] = []
        self._unwanted: set[int] = set()
        self._warning_imports: dict[bytes, tuple[str, ...]] = {}

    # The judge calls these.

    def runtime(self, language: str) -> Runtime | None:
        if language != PYTHON:
            return None
        return _RUNTIME

    def script_runtime(self) -> Runtime:
        return _RUNTIME

    def forks(self, runtime: Runtime) -> bool:
        return False

    def now(self) -> float:
        return 0

    def inspect(self, job: Job, given: Input, *, stop: Stop | None, alone: bool) -> Loaded:
        pending = self._pending_for([job, given])
        if not pending.launches:
            start = Start(given.stdin, given.argv, (_stop_after(given.enough),))
            self._launch(pending, job, [start], calls.write_inspection(job, given))
        [launch] = pending.launches
        marker = launch.task.marker.encode()
        loaded = calls.read_inspection(job, given, Playback(launch.recordings[0]), marker)
        outcome = tidied(loaded.outcome, _RUNTIME, FOLDER)
        self._warning_imports[job.source] = warning_imports(_RUNTIME, outcome.stderr)
        return replace(loaded, outcome=outcome)

    def start(
        self,
        order: Order,
        read: Callable[[Iterator[Outcome]], T],
        *,
        stop: Stop | None,
        alone: bool,
    ) -> _Pending[T]:
        self._note_unwanted()
        pending = self._pending_for(order)
        if not pending.launches:
            self._launch_order(pending, order)
        pending.stop = stop
        pending.read = lambda: read(self._outcomes(pending, order))
        self._started.append(pending)
        return pending

    def ask_aside(self, questions: Questions, *, stop: Stop | None) -> list[Outcome]:
        return self.start(questions, _as_list, stop=stop, alone=False).result()

    # The bridge calls these.

    def begin_attempt(self, news: Sequence[News]) -> None:
        self._times_asked.clear()
        self._started.clear()
        for each in news:
            self._launches[each.task].recordings[each.start].add(each)

    def waiting(self, unfinished: Unfinished) -> Waiting:
        """Tell the page what to start, and what to drop, before the next attempt."""
        tasks, self._unsent = self._unsent, []
        return Waiting(tasks, sorted(self._unwanted), unfinished.task)

    def _note_unwanted(self) -> None:
        """Note the tasks that need not run on.

        This cannot wait until the attempt has ended, since giving up sets every stop.
        """
        for pending in self._started:
            if not pending.is_wanted:
                self._unwanted.update(launch.task.number for launch in pending.launches)

    def _pending_for(self, order: object) -> _Pending[Any]:
        """Find what earlier attempts left of an order. One that is given twice runs twice."""
        content = msgspec.msgpack.encode(order)
        self._times_asked[content] += 1
        return self._pending.setdefault((content, self._times_asked[content]), _Pending())

    def _launch_order(self, pending: _Pending[Any], order: Order) -> None:
        if isinstance(order, Programs):
            starts = [Start(i.stdin, i.argv, (_stop_after(i.enough),)) for i in order.inputs]
            self._launch(pending, order.job, starts, _NO_REQUESTS)
            return
        stops: list[StopAfter | None] = [None]  # The first stretch is the source's top level.
        if isinstance(order, Calls):
            stops += [_stop_after(call.enough) for call in order.calls]
        self._launch(pending, order.job, [Start(stops=tuple(stops))], calls.write_order(order))

    def _launch(
        self, pending: _Pending[Any], job: Job, starts: list[Start], requests: calls.Requests
    ) -> None:
        imports = job.imports + leading_imports(job.source)
        imports += self._warning_imports.get(job.source, ())
        task = Task(
            number=next(_task_numbers),
            setup=Setup(job.hash_seed, not job.is_endless, bool(requests.data), imports),
            source=job.source,
            is_hidden=not job.read_source,
            requests=requests.data,
            marker=requests.marker.decode(),
            seconds=job.limits.seconds,
            memory_mib=job.limits.memory_mib,
            most_replies=requests.how_many + 1,
            most_output=job.limits.output_kib << 10,
            starts=starts,
        )
        self._launches[task.number] = _Launch(task)
        pending.launches.append(self._launches[task.number])
        self._unsent.append(task)

    def _outcomes(self, pending: _Pending[Any], order: Order) -> Iterator[Outcome]:
        outcomes: Iterator[Outcome]
        drive = partial(self._drive, pending, count())
        if isinstance(order, Programs):
            pairs = zip(pending.launches[0].recordings, order.inputs, strict=True)
            outcomes = (each.program_outcome(i.enough, order.job.limits) for each, i in pairs)
        elif isinstance(order, Calls):
            outcomes = calls.all_outcomes(order, drive)
        else:
            outcomes = drive(order)
        for outcome in outcomes:
            yield tidied(outcome, _RUNTIME, FOLDER)

    def _drive(
        self, pending: _Pending[Any], turns: Iterator[int], order: Calls | Questions
    ) -> Generator[Outcome, None, None]:
        """Yield the outcomes of an order's next driver. An endless function needs several."""
        turn = next(turns)
        if turn == len(pending.launches):
            self._launch_order(pending, order)
        launch = pending.launches[turn]
        marker = launch.task.marker.encode()
        yield from calls.read_outcomes(order, Playback(launch.recordings[0]), marker)


def _as_list(outcomes: Iterator[Outcome]) -> list[Outcome]:
    return list(outcomes)


def _stop_after(enough: Enough | None) -> StopAfter | None:
    if enough is None or not enough.end_pattern:
        return None
    return StopAfter(enough.end_pattern, enough.count)
