"""This module defines what goes into a run and what comes out of it, as plain data."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Literal

from msgspec import Struct, structs

from harness.errors import MachineError
from harness.puzzle.kinds import Gives, Takes
from harness.puzzle.rules import Limits
from harness.run.runtime import Runtime

EngineName = Literal["fast", "plain"]
Limit = Literal["cpu", "wall", "memory", "output", "disk"]

HASH_SEEDS = (1, 2, 3, 4)
STDERR_KEPT = 4096
MOST_FOLDER_MIB = 32
MOST_FOLDER_FILES = 2048

_SIGKILL = 9
_END_PATTERNS = {"lines": r"\n", "words": r"[^ \t-\r][ \t-\r]", "items": ""}


class Stop:
    """Setting a stop ends the runs that hold it, and those that hold a stop made from it."""

    def __init__(self, parent: "Stop | None" = None) -> None:
        self._parent = parent
        self._is_set = False

    def set(self) -> None:
        self._is_set = True

    def is_set(self) -> bool:
        return self._is_set or (self._parent is not None and self._parent.is_set())


class Stopped(Exception):
    """The result is no longer wanted."""


class Withheld(MachineError):
    """This machine denies one entry what it asks for. Other entries can still be judged."""


class Job(Struct, frozen=True):
    """A job is a source, and how to run it."""

    runtime: Runtime
    source: bytes
    limits: Limits
    engine: EngineName = "plain"
    hash_seed: int = HASH_SEEDS[0]
    function: str | None = None
    """The function must have this name."""
    imports: tuple[str, ...] = ()
    """The fast engine may load these standard modules ahead, besides the source's own."""
    stop: Stop | None = None
    """An engine notes here the stop that it was given. The judge leaves it empty."""
    read_source: bool = True
    """False keeps the source's own file from it, where `Runtime.can_hide_source`."""
    is_endless: bool = False
    """The source may never end, so what it prints must not wait in a buffer."""

    @property
    def file_name(self) -> str:
        return f"entry{self.runtime.language.extension}"


class Enough(Struct, frozen=True):
    """An endless source has given enough, and is stopped, after `count` lines or words.

    Of an iterator that a function returns, `count` items are taken, whatever the unit.
    """

    count: int
    unit: Literal["lines", "words", "items"] = "lines"

    @property
    def end_pattern(self) -> str:
        """Return the regex whose match number `count` ends the wanted output, or "" for items."""
        return _END_PATTERNS[self.unit]

    def end_in(self, printed: bytes | bytearray) -> int | None:
        """Return where the wanted output ends, or None while some of it is still to come."""
        if self.unit == "items":
            return None
        if self.count == 0:
            return 0
        ends = re.finditer(self.end_pattern.encode(), printed)
        last = next(islice(ends, self.count - 1, None), None)
        if last is None:
            return None
        return last.end()


class Input(Struct, frozen=True):
    """An input is what one run of a program gets."""

    stdin: bytes = b""
    argv: tuple[str, ...] = ()
    enough: Enough | None = None


class Call(Struct, frozen=True):
    """A call holds the arguments for a function, and says how to read its result."""

    arguments: str
    """The arguments are written as a JSON list."""
    gives: Gives | None = None
    """The result is read in this shape. None means a string, or in a "call" task any JSON value."""
    enough: Enough | None = None


class Programs(Struct, frozen=True):
    """Run the source as a program, in a fresh interpreter for each input."""

    job: Job
    inputs: Sequence[Input]


class Calls(Struct, frozen=True):
    """Load the source once, and call its function for each call in turn.

    After a call that was stopped for having printed enough, the source is loaded anew.
    """

    job: Job
    task: Literal["text", "call"]
    """The answer is a text or a JSON value."""
    calls: Sequence[Call]
    takes: Takes | None = None
    """The text argument is passed in this shape."""
    alternative: int = 0
    """This picks another function than the likeliest. See `Outcome.alternatives`."""


class Questions(Struct, frozen=True):
    """Load a puzzle's reference or checker once, and put each request to it in turn.

    `harness.run.inside.reference` lists the requests, and reads the other fields from its header.
    """

    job: Job
    requests: Sequence[str]
    generates_text: bool = False
    solves_to_text: bool = False
    must_solve: bool = False
    source: bytes = b""
    """A checker is shown this as the entry's source."""


Order = Programs | Calls | Questions


class Outcome(Struct, frozen=True):
    """An outcome holds the facts of one run of a program, or of one call of a function."""

    stdout: bytes = b""
    stderr: bytes = b""
    """Only its last `STDERR_KEPT` bytes are kept."""
    crashed: bool = False
    limit: Limit | None = None
    cpu_seconds: float = 0
    returned: bytes | None = None
    """This is a call's result as JSON. In a text case, only a string counts as a result.

    An integer may have any number of digits, and a surrogate may be there as `surrogatepass`
    writes it, so that two of them stay apart from the character that their escapes would mean.
    """
    unusable: str = ""
    """This says why a call's result is no answer, by its type's name or in a clause."""
    shown: str = ""
    """This is the start of such a result's repr."""
    process_ended: bool = False
    """The process did not survive the call."""
    signal: int = 0
    """This signal ended the process. One that enforced a limit is not given."""
    alternatives: int = 0
    """The golfer may have meant this many other functions. They are numbered from 1."""
    had_enough: bool = False
    """The engine stopped it for having printed `Enough`, which is no crash and no limit."""
    shortage: str = ""
    """This says that the disk had too little room, so that a failure may be the machine's."""

    @property
    def killed(self) -> bool:
        """SIGKILL came from elsewhere, perhaps from a machine short of memory."""
        return self.signal == _SIGKILL

    @property
    def ran_out_of_time(self) -> bool:
        return self.limit in ("cpu", "wall")

    @property
    def may_be_the_machine(self) -> bool:
        """A machine short of time or memory can cause this, so only a run alone counts."""
        return self.limit == "wall" or self.killed


class Loaded(Struct, frozen=True):
    """These are the facts of running a source's top level, before any call."""

    has_function: bool = False
    read_input: bool = False
    crash: str = ""
    outcome: Outcome = Outcome()


def limits_for(runtime: Runtime, limits: Limits) -> Limits:
    """Return a puzzle's limits, with room for what the runtime takes for itself."""
    own = runtime.language
    seconds, memory_mib = limits.seconds + own.own_seconds, limits.memory_mib + own.own_mib
    return structs.replace(limits, seconds=seconds, memory_mib=memory_mib)


def wall_seconds(limits: Limits) -> float:
    return 2 * limits.seconds + 1
