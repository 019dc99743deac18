"""The kernel's limits on an entry follow from its puzzle, never from the caller's shell.

A soft limit that the harness inherited is lifted. A hard one that is too low is a MachineError.
"""

import math
import os
import re
import resource
import sys
import threading
from contextlib import suppress
from resource import RLIM_INFINITY, getrlimit
from typing import NamedTuple

from harness.errors import MachineError
from harness.puzzle.rules import Limits
from harness.run.facts import MOST_FOLDER_MIB, Job, Withheld

KernelLimits = dict[int, tuple[int, int | None]]
"""This gives each resource its soft and hard limit, as `setrlimit` takes them.

None keeps the hard one, since CPythons differ in their number for no limit.
"""

MOST_THREADS = 1024

_STACK_BYTES = 8 << 20
_OPEN_FILES = 1024
# Memory is judged by what is resident. The kernel only stops a burst between two heartbeats, so
# it leaves room for what is reserved and never touched, such as the stacks of threads.
_RESERVE_MIB = 2048
_CODE_MIB = 1024  # These addresses hold no data, but libraries and what `malloc` sets aside.
_FILES_PER_WORKER = 128  # These are for its servers, its partner's, and the pipes of one process.
_PROCESSES_PER_WORKER = 32
# A golfer writes the stack's number, 3, in place of its name.
_RAISES_THE_STACK = re.compile(rb"RLIMIT_STACK|setrlimit\( *3 *,")


class _Ulimit(NamedTuple):
    """A shell knows a resource by this flag and name, and counts it in this unit."""

    flag: str
    name: str
    unit: int


_ULIMITS = {
    resource.RLIMIT_AS: _Ulimit("-v", "virtual memory", 1024),
    resource.RLIMIT_DATA: _Ulimit("-d", "data size", 1024),
    resource.RLIMIT_STACK: _Ulimit("-s", "stack size", 1024),
    resource.RLIMIT_FSIZE: _Ulimit("-f", "file size", 1024),
    resource.RLIMIT_CPU: _Ulimit("-t", "CPU time", 1),
    resource.RLIMIT_NOFILE: _Ulimit("-n", "open files", 1),
    resource.RLIMIT_NPROC: _Ulimit("-u", "processes", 1),
}


def lift_inherited(workers: int = 1) -> None:
    """Free the harness of the shell's soft limits, and so all that it starts."""
    os.umask(os.umask(0o077) & 0o077)  # The owner must be able to use what it makes.
    if 0 <= getrlimit(resource.RLIMIT_STACK)[0] < _STACK_BYTES:
        threading.stack_size(_STACK_BYTES)
    wanted = dict.fromkeys(_ULIMITS, math.inf)
    wanted[resource.RLIMIT_STACK] = _STACK_BYTES
    wanted[resource.RLIMIT_NOFILE] = max(_OPEN_FILES, _FILES_PER_WORKER * workers + 256)
    if sys.platform == "linux":
        wanted[resource.RLIMIT_SIGPENDING] = math.inf
    for limit, most in wanted.items():
        _lift(limit, most)


def check_room(workers: int) -> None:
    """Refuse, before any thread or process is started, a shell that leaves no room for them."""
    if os.getuid() != 0:  # The kernel does not hold root to this limit.
        _require(resource.RLIMIT_NPROC, _PROCESSES_PER_WORKER * workers)
    _for_memory(Limits().memory_mib)


def of_run(job: Job) -> KernelLimits:
    """Return all of a job's limits but that on CPU time, which differs from run to run."""
    memory_mib = job.limits.memory_mib
    if "free-threading" in job.runtime.build:
        memory_mib += 4 * _RESERVE_MIB  # Its allocator reserves 1 GiB, and 32 MiB for each thread.
    return _for_memory(memory_mib)


def of_stack() -> KernelLimits:
    """Return the usual limit on the stack. An entry may raise it, as a stack counts as memory."""
    if sys.platform != "linux":
        return {}  # macOS sizes CPython's stack when it is linked.
    _require(resource.RLIMIT_STACK, _STACK_BYTES)
    return {resource.RLIMIT_STACK: (_STACK_BYTES, None)}


def of_cpu(seconds: int) -> KernelLimits:
    return {resource.RLIMIT_CPU: (seconds, seconds)}


def cpu_backstop(job: Job, cases: int) -> int:
    """Return the seconds after which the kernel ends a process that the harness has not.

    The harness may be suspended, or unable to measure.
    """
    seconds = math.ceil(job.limits.seconds * cases) + 1
    _require(resource.RLIMIT_CPU, seconds)
    return seconds


def check_blame(source: bytes, stderr: bytes) -> None:
    """Raise Withheld if a run may have crashed for want of what only the caller's shell denies.

    The kernel tells nobody else that it refused a process, so this must go by the entry's words.
    """
    # An entry that shrugs off the refusal then overflows its stack, without a word.
    if _RAISES_THE_STACK.search(source) and (not stderr or b"maximum limit" in stderr):
        _require(resource.RLIMIT_STACK, math.inf, Withheld)
    lacks_a_thread = b"can't start new thread" in stderr or b"pthread_create" in stderr
    if lacks_a_thread and os.getuid() != 0:
        _require(resource.RLIMIT_NPROC, 2 * MOST_THREADS, Withheld)


def suspects() -> str:
    """Return a clause that names the limits which may be why a runtime does not start, or ""."""
    usual = {resource.RLIMIT_AS: math.inf, resource.RLIMIT_NPROC: MOST_THREADS}
    low = [_named(limit) for limit, most in usual.items() if _hard(limit) < most]
    if not low:
        return ""
    return f"; the shell limits {' and '.join(low)}"


def _for_memory(memory_mib: int) -> KernelLimits:
    memory_mib += _RESERVE_MIB
    fixed = {
        # Only a limit of 1 stops a dump that is piped to a handler.
        resource.RLIMIT_CORE: int(min(1, _hard(resource.RLIMIT_CORE))),
        resource.RLIMIT_FSIZE: 2 * MOST_FOLDER_MIB << 20,
        resource.RLIMIT_NOFILE: _OPEN_FILES,
    }
    if sys.platform == "linux":
        fixed[resource.RLIMIT_DATA] = memory_mib << 20
        _require(resource.RLIMIT_AS, (memory_mib + _CODE_MIB) << 20)
    else:
        fixed[resource.RLIMIT_NPROC] = 1  # Linux would count threads against this too.
    limits: KernelLimits = {}
    for limit, most in fixed.items():
        _require(limit, most)
        limits[limit] = most, most
    return limits | of_stack()


def _lift(limit: int, wanted: float) -> None:
    """Raise a soft limit to what is wanted, or as near as the hard one allows."""
    soft, hard = getrlimit(limit)
    if soft in (hard, RLIM_INFINITY) or soft >= wanted:
        return
    lifted = hard
    if wanted < _hard(limit):
        lifted = int(wanted)
    with suppress(ValueError):  # macOS has ceilings of its own.
        resource.setrlimit(limit, (lifted, hard))


def _require(limit: int, needed: float, fault: type[MachineError] = MachineError) -> None:
    if _hard(limit) >= needed:
        return
    least = "unlimited"
    if needed != math.inf:
        least = f"at least {needed // _ULIMITS[limit].unit}"
    raise fault(f"the shell limits {_named(limit)}; to judge fairly it must be {least}")


def _named(limit: int) -> str:
    ulimit = _ULIMITS[limit]
    return f"{ulimit.name} (ulimit {ulimit.flag} {_hard(limit) // ulimit.unit})"


def _hard(limit: int) -> float:
    _, hard = getrlimit(limit)
    if hard == RLIM_INFINITY:
        return math.inf
    return hard
