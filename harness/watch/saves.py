"""Noticing that files have changed."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from harness import files
from harness.extra import need

# An editor's steps come within this of each other. Every save waits for it about twice.
_QUIET_MS = 2


@contextmanager
def on_save(file: Path, wake: Callable[[], None]) -> Iterator[None]:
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


def fingerprint(paths: Iterable[Path], but: Path | None = None) -> list[object]:
    """A value that changes when one of these files does, or a file in one of these folders."""
    marks: list[object] = []
    ignored = but and os.path.realpath(but)
    for path in map(os.path.realpath, paths):
        found = [os.path.join(top, name) for top, _, names in os.walk(path) for name in names]
        for file in sorted(found) if os.path.isdir(path) else [path]:
            if file != ignored and not files.is_clutter(os.path.basename(file)):
                with suppress(OSError):
                    status = os.lstat(file)
                    marks.append((file, status.st_ctime_ns, status.st_size, status.st_ino))
    return marks
