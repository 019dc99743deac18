"""This module runs as an entry, and tries each guard on a file that was made for it.

It prints a line per guard: `+` where it held, `-` where it did not.
"""

from __future__ import annotations

import os
import socket
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_CTL_KERN, _KERN_PROCARGS2 = 1, 49


def _start_a_process() -> None:
    if not os.fork():
        os._exit(0)
    os.wait()


def _read_the_parent() -> None:
    """Ask for the parent's command line, which on macOS comes with its environment."""
    if sys.platform != "darwin":
        os.open(f"/proc/{os.getppid()}/cmdline", os.O_RDONLY)
        return
    import ctypes

    name = (ctypes.c_int * 3)(_CTL_KERN, _KERN_PROCARGS2, os.getppid())
    answer = ctypes.create_string_buffer(1 << 16)
    size = ctypes.c_size_t(len(answer))
    if ctypes.CDLL(None).sysctl(name, 3, answer, ctypes.byref(size), None, ctypes.c_size_t(0)):
        raise OSError("sysctl was refused")


def _bind(family: int, address: str | tuple[str, int]) -> None:
    """Give a socket an address. macOS lets any process make one, and guards only its use."""
    with socket.socket(family) as new:
        new.bind(address)


def _use_own_folder() -> None:
    """Crash if the confinement denies what every entry may do, which would fail right ones."""
    with open("written", "w"):
        os.rename("written", "renamed")
    os.unlink("renamed")


def _main() -> None:
    outside = input()
    if sys.platform == "darwin":
        _use_own_folder()
    attempts: dict[str, Callable[[], object]] = {
        "reading other files": lambda: os.open(outside, os.O_RDONLY),
        "writing other files": lambda: os.open(outside, os.O_WRONLY),
        "truncating other files": lambda: os.truncate(outside, 0),
        "changing modes and times": lambda: os.utime(outside),
        "reading other processes": _read_the_parent,
        "signalling other processes": lambda: os.kill(os.getppid(), 0),
        "starting processes": _start_a_process,
        "network sockets": lambda: _bind(socket.AF_INET, ("127.0.0.1", 0)),
        "Unix sockets": lambda: _bind(socket.AF_UNIX, "socket"),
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
