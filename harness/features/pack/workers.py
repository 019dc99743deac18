"""This module keeps other processes to think in, so that a search uses every core."""

import gc
import multiprocessing
import signal
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import resource_tracker
from typing import Any, Self, TypeVar

from harness.run.facts import Stop, Stopped
from harness.shorten.rewrites import table

Given = TypeVar("Given")
Made = TypeVar("Made")

_POLL_SECONDS = 0.1


def _prepare() -> None:
    gc.set_threshold(100_000)  # Trees are many objects and few cycles.
    table()


class Workers:
    """Use workers in a `with` block, whose end stops whatever is still being worked on."""

    def __init__(self, count: int, stop: Stop) -> None:
        self.count = count
        self._stop = stop
        resource_tracker.ensure_running()  # Starting it would unblock the signal.
        # They inherit the mask, so Ctrl-C reaches only this process.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            self._pool = multiprocessing.get_context("spawn").Pool(count, _prepare)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._pool.terminate()

    def wait_until_ready(self) -> None:
        table()  # Left to the search, it would be built by every thread, one after the other.
        self.run(_prepare)

    def run(self, function: Callable[..., Made], *arguments: Any) -> Made:
        """Call a function in one of the processes, and wait for what it returns or raises."""
        result = self._pool.apply_async(function, arguments)
        while not result.ready():
            if self._stop.is_set():
                raise Stopped
            result.wait(_POLL_SECONDS)
        return result.get()

    def each(self, task: Callable[[Given], Made], items: Iterable[Given]) -> list[Made]:
        """Do a task that calls `run` for each item, in one thread for each worker."""
        with ThreadPoolExecutor(self.count) as threads:
            return list(threads.map(task, items))
