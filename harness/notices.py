"""A long job tells its user two things on the way: notices, and how far it has come."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import TypeVar

T = TypeVar("T")

log = logging.getLogger("harness")
"""A warning here is a notice. The command prints them; a library's caller sees them if it asks."""
log.addHandler(logging.NullHandler())

Progress = Callable[[str, float | None], AbstractContextManager[Callable[[float], None]]]
"""This shows a step by its label and size, and yields the function that advances it."""


@contextmanager
def no_progress(label: str, total: float | None) -> Iterator[Callable[[float], None]]:
    yield lambda steps: None


def collected(items: Iterable[T], progress: Progress, label: str, total: int) -> list[T]:
    """Return all the items, and advance the progress by a step for each."""
    done = []
    with progress(label, total) as advance:
        for item in items:
            done.append(item)
            advance(1)
    return done


class Listener(logging.Handler):
    def __init__(self, notify: Callable[[str], None]) -> None:
        super().__init__()
        self._notify = cache(notify)  # Each notice is given once.

    def emit(self, record: logging.LogRecord) -> None:
        self._notify(record.getMessage())


@contextmanager
def listening(notify: Callable[[str], None]) -> Iterator[None]:
    """Hand each notice to `notify` for the length of the block."""
    listener = Listener(notify)
    log.addHandler(listener)
    try:
        yield
    finally:
        log.removeHandler(listener)
