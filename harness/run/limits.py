"""The kernel's limits on an entry. They follow from its puzzle, never from the caller's shell.

A soft limit that the harness inherited is lifted. A hard one that is too low is a MachineError.
"""

import math
import os
import resource
import sys
import threading
from contextlib import suppress
from resource import RLIM_INFINITY, getrlimit

from harness.errors import MachineError
from harness.puzzle.rules import Limits
from harness.run.facts import Job
from harness.run.scratch import MOST_MIB

KernelLimits = tuple[tuple[int, tuple[int, int | None]], ...]
"""Soft and hard. None keeps the hard one, since CPythons differ in their number for no limit."""

MOST_THREADS = 1024

_STACK, _FILES = 8 << 20, 1024
# Memory is judged by what is resident. The kernel only stops a burst between two heartbeats, so
# it leaves room for what is reserved and never touched, such as the stacks of threads.
_RESERVE_MIB = 2048
_CODE_MIB = 1024  # Addresses that hold no data: libraries, and what `malloc` sets aside.
_FILES_PER_WORKER = 128  # Its servers, its partner's, and the pipes of one process.
_PROCESSES_PER_WORKER = 32
_IN_THE_SHELL = {
    resource.RLIMIT_AS: ("-v", "virtual memory", 1024),
    resource.RLIMIT_DATA: ("-d", "data size", 1024),
    resource.RLIMIT_STACK: ("-s", "stack size", 1024),
    resource.RLIMIT_FSIZE: ("-f", "file size", 1024),
    resource.RLIMIT_CPU: ("-t", "CPU time", 1),
    resource.RLIMIT_NOFILE: ("-n", "open files", 1),
    resource.RLIMIT_NPROC: ("-u", "processes", 1),
}


def lift_inherited(workers: int = 1) -> None:
    """Free the harness, and so all that it starts."""
    os.umask(os.umask(0o077) & 0o077)  # The owner must be able to use what it makes.
    if 0 <= getrlimit(resource.RLIMIT_STACK)[0] < _STACK:
        threading.stack_size(_STACK)
    files = max(_FILES, _FILES_PER_WORKER * workers + 256)
    wanted = dict.fromkeys(_IN_THE_SHELL, math.inf)
    wanted |= {resource.RLIMIT_STACK: _STACK, resource.RLIMIT_NOFILE: files}
    if sys.platform == "linux":
        wanted[resource.RLIMIT_SIGPENDING] = math.inf
    for limit, most in wanted.items():
        soft, hard = getrlimit(limit)
        if soft not in (hard, RLIM_INFINITY) and soft < most:
            with suppress(ValueError):  # macOS has ceilings of its own.
                resource.setrlimit(limit, (int(most) if most < _hard(limit) else hard, hard))


def check_room(workers: int) -> None:
    """Refuse, before any thread or process is started, a shell that leaves no room for them."""
    if os.getuid():  # The kernel does not hold root to it.
        _require(resource.RLIMIT_NPROC, _PROCESSES_PER_WORKER * workers)
    of_run(None)


def of_run(job: Job | None, cpu: tuple[int, int] | None = None) -> KernelLimits:
    """Without a job, those of a usual one."""
    memory_mib = (job.limits if job else Limits()).memory_mib + _RESERVE_MIB
    if job and "free-threading" in job.runtime.build:
        memory_mib += 4 * _RESERVE_MIB  # Its allocator reserves 1 GiB, and 32 MiB for each thread.
    core = int(min(1, _hard(resource.RLIMIT_CORE)))  # Only 1 stops a dump piped to a handler.
    fixed = {
        resource.RLIMIT_CORE: core,
        resource.RLIMIT_FSIZE: 2 * MOST_MIB << 20,
        resource.RLIMIT_NOFILE: _FILES,
    }
    if sys.platform == "linux":
        fixed[resource.RLIMIT_DATA] = memory_mib << 20
        _require(resource.RLIMIT_AS, (memory_mib + _CODE_MIB) << 20)
    else:
        fixed[resource.RLIMIT_NPROC] = 1  # Linux would count threads against this too.
    limits = tuple((limit, (_require(limit, most), most)) for limit, most in fixed.items())
    return limits + of_stack() + (((resource.RLIMIT_CPU, cpu),) if cpu else ())


def of_stack() -> KernelLimits:
    """An entry may raise it, since a stack counts as memory."""
    if sys.platform != "linux":
        return ()  # macOS sizes CPython's stack when it is linked.
    return ((resource.RLIMIT_STACK, (_require(resource.RLIMIT_STACK, _STACK), None)),)


def of_cpu(job: Job, cases: int) -> tuple[int, int]:
    """A backstop, for when the harness is suspended or cannot measure."""
    seconds = _require(resource.RLIMIT_CPU, math.ceil(job.limits.seconds * cases) + 1)
    return seconds, seconds


def check_blame(source: bytes, stderr: bytes) -> None:
    """Raise if a run crashed for want of something that only the caller's shell withholds."""
    # An entry that shrugs off the refusal then overflows its stack, without a word.
    if b"RLIMIT_STACK" in source and (not stderr or b"not allowed to raise maximum" in stderr):
        _require(resource.RLIMIT_STACK, math.inf)
    if os.getuid() and (b"can't start new thread" in stderr or b"pthread_create" in stderr):
        _require(resource.RLIMIT_NPROC, 2 * MOST_THREADS)


def suspects() -> str:
    """A clause that names the limits which may be why a runtime does not start, or ""."""
    usual = {resource.RLIMIT_AS: math.inf, resource.RLIMIT_NPROC: MOST_THREADS}
    low = [_named(limit) for limit, most in usual.items() if _hard(limit) < most]
    return f"; the shell limits {' and '.join(low)}" if low else ""


def _require(limit: int, needed: float) -> int:
    if _hard(limit) < needed:
        least = (
            "unlimited" if needed == math.inf else f"at least {needed // _IN_THE_SHELL[limit][2]}"
        )
        raise MachineError(f"the shell limits {_named(limit)}; to judge fairly it must be {least}")
    return int(min(needed, sys.maxsize))


def _named(limit: int) -> str:
    flag, name, unit = _IN_THE_SHELL[limit]
    return f"{name} (ulimit {flag} {_hard(limit) // unit})"


def _hard(limit: int) -> float:
    _, hard = getrlimit(limit)
    return math.inf if hard == RLIM_INFINITY else hard
