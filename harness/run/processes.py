"""The command's engine carries the judge's orders out in confined processes."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace

from harness.run.engine import Pending
from harness.run.facts import (
    EngineName,
    Input,
    Job,
    Loaded,
    Order,
    Outcome,
    Questions,
    Stop,
    Stopped,
)
from harness.run.imports import warning_imports
from harness.run.runtime import Runtime, own_python
from harness.run.runtimes import Runtimes
from harness.run.sandbox.support import Support
from harness.run.scratch import scratch_folder, secret_scratch_folder

# These are imported on first use: a run with nothing changed needs none of them.
if TYPE_CHECKING:
    from harness.run.pool import Pool
    from harness.run.worker import Worker

T = TypeVar("T")


class ProcessEngine:
    """This is an `Engine`, where each of its methods is described."""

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
        self.runtimes = runtimes
        self.name: EngineName = "plain"
        if support.can_fork:
            self.name = name
        self.size = size
        self._support = support
        self._private = private
        self._is_secret = is_secret
        self._lock = threading.RLock()
        self._pool: Pool | None = None
        self._is_stopped = False
        self._resources = ExitStack()
        self._this_thread = threading.local()
        self._warning_imports: dict[bytes, tuple[str, ...]] = {}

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
        job = self._prepared(job, stop)
        loaded = self.pool.submit(lambda worker: worker.load(job, given), alone).result()
        imports = warning_imports(job.runtime, loaded.outcome.stderr)
        if imports:
            self._warning_imports[job.source] = imports
        return loaded

    def start(
        self,
        order: Order,
        read: Callable[[Iterator[Outcome]], T],
        *,
        stop: Stop | None,
        alone: bool,
    ) -> Pending[T]:
        order = replace(order, job=self._prepared(order.job, stop))

        def task(worker: Worker) -> T:
            if stop and stop.is_set():
                raise Stopped
            self._this_thread.worker = worker
            with closing(worker.perform(order)) as outcomes:
                return read(outcomes)

        return self.pool.submit(task, alone)

    def ask_aside(self, questions: Questions, *, stop: Stop | None) -> list[Outcome]:
        worker: Worker = self._this_thread.worker
        questions = replace(questions, job=self._prepared(questions.job, stop))
        return list(worker.partner.perform(questions))

    @property
    def pool(self) -> Pool:
        """Start the workers on first use, so that a run with nothing changed starts none."""
        from harness.run.machine import Machine
        from harness.run.pool import Pool

        with self._lock:
            if self._is_stopped:
                raise Stopped
            if self._pool is None:
                machine = Machine(self._make_scratch(), self._support, self._private)
                self._pool = Pool(machine, self.size)
                self._resources.callback(self._pool.close)
            return self._pool

    def stop_all(self) -> None:
        """Make every order that is running or yet to come raise `Stopped`."""
        with self._lock:
            self._is_stopped = True
            if self._pool:
                self._pool.machine.stop.set()

    def close(self) -> None:
        """End all processes, and remove what they have left."""
        self.stop_all()
        self._resources.close()

    def _make_scratch(self) -> Path:
        if self._is_secret:
            return self._resources.enter_context(secret_scratch_folder())
        return self._resources.enter_context(scratch_folder())

    def _prepared(self, job: Job, stop: Stop | None) -> Job:
        """Give a job its stop, and the modules that each fork would import to warn of it."""
        imports = job.imports + self._warning_imports.get(job.source, ())
        return replace(job, stop=stop, imports=imports)
