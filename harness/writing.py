"""This module keeps two commands from writing in one folder at once."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.errors import GolfError


@contextmanager
def locked(folder: Path, wait: bool = True) -> Iterator[None]:
    """Keep other commands from writing in a folder, where its file system has locks."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError as error:
            raise GolfError(f"{folder.absolute()}: another golf command is writing here") from error
        except OSError:
            pass
        yield
    finally:
        os.close(descriptor)
