"""Judging in the background, so that a slow entry holds nothing else up."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import Self, TypeVar

from harness.entry.entry import Entry
from harness.judge.judge import Judge
from harness.judge.result import Result
from harness.puzzle.suite import Suite

T = TypeVar("T")


class Lane:
    """It opens the judge, and closing it stops whatever is still running."""

    def __init__(self, judge: Judge, threads: int = 1) -> None:
        self._threads = ThreadPoolExecutor(threads, thread_name_prefix="lane")
        self._resources = ExitStack()
        self._resources.callback(self._threads.shutdown, cancel_futures=True)
        self.judge = self._resources.enter_context(judge)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._resources.close()

    def submit(self, task: Callable[[Judge], T]) -> Future[T]:
        return self._threads.submit(task, self.judge)

    def start(self, entry: Entry, suite: Suite | None = None) -> Future[Result]:
        return self.submit(lambda judge: judge.judge(entry, suite))


def outcome_of(future: Future[T]) -> T | None:
    """None while it runs, and if it could not be judged."""
    has_one = future.done() and not future.cancelled() and not future.exception()
    return future.result() if has_one else None
