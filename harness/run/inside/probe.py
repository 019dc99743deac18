"""Runs as an entry, and tries each guard on a file that the harness made for the purpose.

It prints a line per guard: `+` where it held, `-` where it did not.
"""

from __future__ import annotations

import os
import socket

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def _start_a_process() -> None:
    if not os.fork():
        os._exit(0)
    os.wait()


def _main() -> None:
    outside = input()
    attempts: dict[str, Callable[[], object]] = {
        "reading other files": lambda: os.open(outside, os.O_RDONLY),
        "writing other files": lambda: os.open(outside, os.O_WRONLY),
        "truncating other files": lambda: os.truncate(outside, 0),
        "changing modes and times": lambda: os.utime(outside),
        "reading other processes": lambda: os.open(f"/proc/{os.getppid()}/cmdline", os.O_RDONLY),
        "signalling other processes": lambda: os.kill(os.getppid(), 0),
        "starting processes": _start_a_process,
        "network sockets": lambda: socket.socket(socket.AF_INET).close(),
        "Unix sockets": lambda: socket.socket(socket.AF_UNIX).close(),
    }
    for guard, attempt in attempts.items():
        try:
            attempt()
        except OSError:
            print(f"+{guard}")
        else:
            print(f"-{guard}")


if __name__ == "__main__":
    _main()
