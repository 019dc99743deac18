"""The engine of the command, which carries orders out in confined processes."""

from __future__ import annotations

import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace

from harness.judge.runtimes import Runtimes
from harness.judge.secret_folder import secret_scratch_folder
from harness.run.engine import Pending
from harness.run.facts import (
    Calls,
    EngineName,
    Input,
    Job,
    Loaded,
    Order,
    Outcome,
    Programs,
    Questions,
    Stop,
    Stopped,
)
from harness.run.imports import warning_imports
from harness.run.runtime import Runtime, own_python
from harness.run.sandbox.support import Support
from harness.run.scratch import scratch_folder

# These are imported on first use: a run with nothing changed needs none of them.
if TYPE_CHECKING:
    from harness.run.pool import Pool
    from harness.run.worker import Worker

T = TypeVar("T")


class ProcessEngine:
    def __init__(
        self,
        runtimes: Runtimes,
        support: Support,
        name: EngineName,
        size: int,
        private: Sequence[Path],
        is_secret: bool,
    ) -> None:
        """No entry may read the `private` folders. `is_secret` says that sealed sources run."""
        self.runtimes, self.name, self.size = runtimes, name, size
        self._support, self._private, self._is_secret = support, private, is_secret
        self._lock = threading.RLock()
        self._pool: Pool | None = None
        self._is_stopped = False
        self._resources = ExitStack()
        self._thread = threading.local()
        self._imports: dict[bytes, tuple[str, ...]] = {}

    def runtime(self, language: str) -> Runtime | None:
        runtime = self.runtimes.get(language)
        if runtime and self.runtimes.is_trusted(runtime, self.pool, self.name):
            return runtime
        return None

    def script_runtime(self) -> Runtime:
        python = own_python()
        self.runtimes.is_trusted(python, self.pool, self.name)
        return python

    def forks(self, runtime: Runtime) -> bool:
        return self.name == "fast" and self.runtimes.can_fork(runtime)

    def now(self) -> float:
        return monotonic()

    def inspect(self, job: Job, given: Input, *, stop: Stop | None, alone: bool) -> Loaded:
        job = replace(job, stop=stop)
        loaded = self.pool.submit(lambda w: w.inspect(job, given.stdin, given.argv), alone).result()
        if imports := warning_imports(job.runtime, loaded.outcome.stderr):
            self._imports[job.source] = imports
        return loaded

    def start(
        self,
        order: Order,
        read: Callable[[Iterator[Outcome]], T],
        *,
        stop: Stop | None,
        alone: bool,
    ) -> Pending[T]:
        def task(worker: Worker) -> T:
            if stop and stop.is_set():
                raise Stopped
            self._thread.worker = worker
            with closing(self._perform(worker, order, stop)) as outcomes:
                return read(outcomes)

        return self.pool.submit(task, alone)

    def ask_aside(self, questions: Questions, *, stop: Stop | None) -> list[Outcome]:
        return list(self._perform(self._thread.worker.partner, questions, stop))

    @property
    def pool(self) -> Pool:
        """Start the workers on first use, so that a run with nothing changed starts none."""
        from harness.run.machine import Machine
        from harness.run.pool import Pool

        with self._lock:
            if self._is_stopped:
                raise Stopped
            if self._pool is None:
                folder = secret_scratch_folder if self._is_secret else scratch_folder
                scratch = self._resources.enter_context(folder())
                self._pool = Pool(Machine(scratch, self._support, self._private), self.size)
                self._resources.callback(self._pool.close)
            return self._pool

    def stop_all(self) -> None:
        with self._lock:
            self._is_stopped = True
            if self._pool:
                self._pool.machine.stop.set()

    def close(self) -> None:
        self.stop_all()
        self._resources.close()

    def _perform(
        self, worker: Worker, order: Order, stop: Stop | None
    ) -> Generator[Outcome, None, None]:
        imports = order.job.imports + self._imports.get(order.job.source, ())
        job = replace(order.job, stop=stop, imports=imports)
        if isinstance(order, Programs):
            for given in order.inputs:
                yield worker.run(job, given.stdin, given.argv)
        elif isinstance(order, Calls):
            requests = [call.arguments for call in order.calls]
            shapes = order.takes, order.calls[0].gives
            yield from worker.call(
                job, order.task, requests, *shapes, alternative=order.alternative
            )
        else:
            for outcome in worker.call(
                job,
                "reference",
                order.requests,
                generates_text=order.generates_text,
                solves_to_text=order.solves_to_text,
                must_solve=order.must_solve,
                source=order.source.hex(),
            ):
                if outcome.stderr.rstrip().endswith(b"has no attribute 'generate'"):
                    outcome = replace(outcome, unusable="no generate")
                yield outcome
