"""What goes into a run, and what comes out of it."""

import threading
from signal import SIGKILL
from typing import Literal

from msgspec import Struct, structs

from harness.puzzle.rules import Limits
from harness.run.runtime import Runtime

Engine = Literal["fast", "plain"]
Limit = Literal["cpu", "wall", "memory", "output", "disk"]

HASH_SEEDS = (1, 2, 3, 4)
STDERR_KEPT = 4096


class Job(Struct, frozen=True):
    """A source, and how to run it."""

    runtime: Runtime
    source: bytes
    limits: Limits
    engine: Engine = "plain"
    hash_seed: int = HASH_SEEDS[0]
    function: str | None = None
    """The name that the function must have."""
    imports: tuple[str, ...] = ()
    """Standard modules that the fast engine may load ahead, besides the source's own."""
    stop: threading.Event | None = None
    """Set it to end the job with `Stopped`."""
    read_source: bool = True
    """False keeps its own file from it, where `Runtime.can_hide_source`."""

    @property
    def file_name(self) -> str:
        return f"entry{self.runtime.language.extension}"


class Outcome(Struct, frozen=True):
    """One run of a program, or one call of a function."""

    stdout: bytes = b""
    stderr: bytes = b""
    """Its last `STDERR_KEPT` bytes."""
    crashed: bool = False
    limit: Limit | None = None
    cpu_seconds: float = 0
    returned: bytes | None = None
    """A call's result as JSON; for a text case, only a string is one.

    An integer may have any number of digits, and a surrogate may be there as `surrogatepass`
    writes it, so that two of them stay apart from the character that their escapes would mean.
    """
    unusable: str = ""
    """Why a call's result is no answer: its type's name, or the cause."""
    shown: str = ""
    """The start of such a result's repr."""
    process_ended: bool = False
    """The process did not survive the call."""
    signal: int = 0
    """The one that ended its process, unless that was for a limit."""
    alternatives: int = 0
    """How many other functions the golfer may have meant. `alternative` picks one, from 1."""

    @property
    def killed(self) -> bool:
        """SIGKILL came from elsewhere, perhaps from a machine short of memory."""
        return self.signal == SIGKILL

    @property
    def may_be_the_machine(self) -> bool:
        """A machine short of time or memory can cause this, so only a run alone counts."""
        return self.limit == "wall" or self.killed


class Loaded(Struct, frozen=True):
    """What running a source's top level showed."""

    has_function: bool = False
    read_input: bool = False
    crash: str = ""
    outcome: Outcome = Outcome()


class Stopped(Exception):
    """The result is no longer wanted."""


def limits_for(runtime: Runtime, limits: Limits) -> Limits:
    """A puzzle's limits, with room for what the runtime takes for itself."""
    own = runtime.language
    seconds, memory_mib = limits.seconds + own.own_seconds, limits.memory_mib + own.own_mib
    return structs.replace(limits, seconds=seconds, memory_mib=memory_mib)


def wall_seconds(limits: Limits) -> float:
    return 2 * limits.seconds + 1
