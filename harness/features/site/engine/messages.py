"""These values pass between the judge and the runners, as JSON. `messages.ts` has their twins."""

from msgspec import Struct

from harness.run.facts import Limit


class _Message(Struct, frozen=True, rename="camel"):
    pass


class StopAfter(_Message, frozen=True):
    """An endless source is stopped once its output has matched the pattern so many times."""

    pattern: str
    count: int


class Start(_Message, frozen=True):
    """A start is the input of one fresh interpreter."""

    stdin: bytes = b""
    argv: tuple[str, ...] = ()
    stops: tuple[StopAfter | None, ...] = ()
    """There is one for each stretch of output. A driver's reply ends a stretch."""


class Setup(_Message, frozen=True):
    """Runs with the same setup can start from copies of one interpreter."""

    hash_seed: int
    is_buffered: bool
    is_driven: bool
    imports: tuple[str, ...]


class Task(_Message, frozen=True):
    """Run one source once for each start."""

    number: int
    setup: Setup
    source: bytes
    is_hidden: bool
    requests: bytes
    marker: str
    """A driver reads the requests, and begins each reply with the marker."""
    seconds: float
    memory_mib: int
    most_replies: int
    most_output: int
    starts: list[Start]


class End(_Message, frozen=True):
    status: int
    seconds: float
    limit: Limit | None = None


class News(_Message, frozen=True):
    """One start of a task has printed this since the last news, and may have ended."""

    task: int
    start: int
    stdout: bytes = b""
    stderr: bytes = b""
    end: End | None = None


class Waiting(_Message, frozen=True, tag="waiting"):
    """A call needs more outcomes."""

    tasks: list[Task]
    """These are new."""
    unwanted: list[int]
    awaited: int
    """The call can go on when there is news of this task."""


class Done(_Message, frozen=True, tag="done"):
    value: object = None


class Failed(_Message, frozen=True, tag="failed"):
    message: str
