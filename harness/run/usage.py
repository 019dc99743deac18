"""This module measures what a running process has used so far."""

import re
import sys
import time
from collections import Counter
from typing import NamedTuple

_FIGURE = re.compile(rb"^(VmHWM|VmPTE|Threads|wchar|write_bytes):\s*(\d+)", re.MULTILINE)


class Usage(NamedTuple):
    """A figure is 0 where the kernel keeps no such account, or the process has just ended."""

    cpu_seconds: float = 0
    memory_bytes: int = 0
    threads: int = 0
    queued_seconds: float = 0
    """It has waited this long for a core."""
    bytes_written: int = 0
    """This counts what went to any descriptor."""
    bytes_stored: int = 0
    """This counts what went to a disk, also through a memory map."""


def measure(pid: int) -> Usage:
    if sys.platform == "darwin":
        return by_psutil(pid)
    return _by_proc(pid)


def by_psutil(pid: int) -> Usage:
    """Measure without `/proc`. On macOS no `rlimit` bounds memory, so only this stops a hog."""
    import psutil

    try:
        process = psutil.Process(pid)
        with process.oneshot():
            cpu = process.cpu_times()
            return Usage(cpu.user + cpu.system, process.memory_info().rss, process.num_threads())
    except psutil.Error:
        return Usage()


def _by_proc(pid: int) -> Usage:
    """Read `/proc` directly: psutil tells neither the peak of memory nor the wait for a core."""
    try:
        cpu_seconds = time.clock_gettime(~pid << 3 | 2)  # See clock_getcpuclockid(3).
    except OSError:
        cpu_seconds = 0
    found = _FIGURE.findall(_read_proc(pid, "status") + _read_proc(pid, "io"))
    figures = Counter({name.decode(): int(value) for name, value in found})
    queued_seconds = 0.0
    schedule = _read_proc(pid, "schedstat").split()
    if schedule:
        queued_seconds = int(schedule[1]) / 1e9
    return Usage(
        cpu_seconds=cpu_seconds,
        memory_bytes=(figures["VmHWM"] + figures["VmPTE"]) << 10,
        threads=figures["Threads"],
        queued_seconds=queued_seconds,
        bytes_written=figures["wchar"],
        bytes_stored=figures["write_bytes"],
    )


def _read_proc(pid: int, name: str) -> bytes:
    try:
        with open(f"/proc/{pid}/{name}", "rb", buffering=0) as file:
            return file.read()
    except OSError:
        return b""
