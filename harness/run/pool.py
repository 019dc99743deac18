"""A pool has a fixed number of workers, each on a thread that mostly waits for its process."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from typing import TypeVar

from harness.errors import MachineError
from harness.run import limits
from harness.run.facts import Stopped
from harness.run.machine import Machine
from harness.run.scratch import NO_ROOM, DiskFull
from harness.run.worker import Worker

T = TypeVar("T")


class Pool:
    def __init__(self, machine: Machine, size: int) -> None:
        limits.lift_inherited(size)
        limits.check_room(size)
        self.machine = machine
        self.size = size
        self._threads = ThreadPoolExecutor(size, thread_name_prefix="worker")
        self._workers: dict[int, Worker] = {}
        self._numbers = count(1)
        self._door = threading.Lock()  # A task that runs alone holds this, to keep others out.
        self._quiet = threading.Condition()
        self._running = 0  # This many tasks run beside each other.

    def submit(self, task: Callable[[Worker], T], alone: bool = False) -> Future[T]:
        """Start a task in its turn. One that runs `alone` shares the machine with no other."""
        try:
            return self._threads.submit(self._perform, task, alone)
        except RuntimeError as error:
            if self.machine.stop.is_set():
                raise Stopped from None
            raise MachineError(f"cannot run entries: {error}{limits.suspects()}") from error

    def close(self) -> None:
        """Stop all tasks, and wait until every process has ended."""
        self.machine.stop.set()
        self._threads.shutdown()
        for worker in self._workers.values():
            worker.hang_up()
        for worker in self._workers.values():
            worker.wait()

    def _perform(self, task: Callable[[Worker], T], alone: bool) -> T:
        turn = self._beside_others
        if alone:
            turn = self._alone
        with turn():
            if self.machine.stop.is_set():
                raise Stopped
            try:
                return task(self._own_worker())
            except OSError as error:
                if error.errno in NO_ROOM:
                    raise DiskFull(self.machine.scratch) from error
                raise MachineError(f"cannot run entries: {error}{limits.suspects()}") from error

    def _own_worker(self) -> Worker:
        thread = threading.get_ident()
        if thread not in self._workers:
            folder = self.machine.scratch / f"work-{next(self._numbers):03}"
            self._workers[thread] = Worker(self.machine, folder, self.size)
        return self._workers[thread]

    @contextmanager
    def _alone(self) -> Iterator[None]:
        with self._door:
            with self._quiet:
                self._quiet.wait_for(lambda: not self._running)
            yield

    @contextmanager
    def _beside_others(self) -> Iterator[None]:
        with self._door, self._quiet:
            self._running += 1
        try:
            yield
        finally:
            with self._quiet:
                self._running -= 1
                self._quiet.notify_all()
