"""This is a driver's side of its talk with the harness, as `harness.run.calls` describes it."""

import builtins
import sys
from marshal import loads
from os import dup2, write

from .results import as_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# With this copy, the functions below survive an entry that overwrites a builtin.
__builtins__ = dict(vars(builtins))  # type: ignore[assignment]

_REQUESTS, _REPLIES, _ERRORS = 3, 200, 201
_MOST_FRAMES_SHOWN = 8
_OWN_FOLDER = __file__.rpartition("/")[0] + "/"
_MAXRSS_IN_A_KIB = 1
if sys.platform == "darwin":
    _MAXRSS_IN_A_KIB = 1024

try:
    from resource import RUSAGE_SELF, getrusage
except ImportError:
    from time import perf_counter

    def _usage() -> "tuple[float, int]":
        """A browser has only a wall clock, and its engine measures memory itself."""
        return perf_counter(), 0
else:

    def _usage() -> "tuple[float, int]":
        """Return this process's CPU seconds, and its peak memory in KiB."""
        usage = getrusage(RUSAGE_SELF)
        return usage.ru_utime + usage.ru_stime, usage.ru_maxrss // _MAXRSS_IN_A_KIB


class Line:
    """The line to the harness holds what it asks for, and takes the replies."""

    def __init__(self) -> None:
        with open(_REQUESTS, "rb", buffering=0) as file:
            self.header, requests = loads(file.read())
        self.requests = map(loads, requests)
        self._marker = self.header["marker"].encode()
        self._streams = sys.stdout, sys.stderr
        # The replies go by copies, because golfers close the standard streams in passing.
        dup2(1, _REPLIES)
        dup2(2, _ERRORS)
        self._cpu_before, _ = _usage()

    def reply(self, kind: bytes, json: bytes) -> None:
        streams: tuple[Any, ...] = self._streams
        if sys.stdout is not streams[0]:
            streams = (sys.stdout, *streams)
        for stream in streams:
            try:
                stream.flush()
            except Exception:
                pass
        cpu, peak_kib = _usage()
        spent, self._cpu_before = cpu - self._cpu_before, cpu
        write(_ERRORS, self._marker)
        frame = b"%b%b %f %d %b\n" % (self._marker, kind, spent, peak_kib, json)
        while frame:
            frame = frame[write(_REPLIES, frame) :]

    def reply_loaded(self, **facts: object) -> None:
        self.reply(b"loaded", as_json(facts))

    def reply_crash(self, error: BaseException) -> None:
        self.reply(b"crash", as_json(traceback_of(error)))


def traceback_of(error: BaseException) -> str:
    """Write the entry's part of a traceback, without the cost of importing `traceback`."""
    lines = []
    trace = error.__traceback__
    while trace:
        code = trace.tb_frame.f_code
        if not code.co_filename.startswith(_OWN_FOLDER):
            lines.append(f'  File "{code.co_filename}", line {trace.tb_lineno}, in {code.co_name}')
        trace = trace.tb_next
    try:
        detail = str(error)[:1000]
    except BaseException:
        detail = ""
    summary = type(error).__name__
    if detail:
        summary += f": {detail}"
    if lines:
        lines = ["Traceback (most recent call last):", *lines[-_MOST_FRAMES_SHOWN:]]
    text = "\n".join([*lines, summary, ""])
    return text.encode(errors="backslashreplace").decode()
