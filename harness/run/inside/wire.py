"""A driver's side of its talk with the harness; `harness.run.calls` describes the format."""

from __future__ import annotations

import json
import sys
from os import dup2, write
from resource import RUSAGE_SELF, getrusage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

_REQUESTS, _REPLIES, _ERRORS = 3, 200, 201
_MOST_FRAMES_SHOWN = 8


def decode(line: str) -> Any:
    return json.loads(line)


def encode(value: object) -> str:
    """Raises TypeError, ValueError or RecursionError for what is not a JSON value."""
    return json.dumps(value, separators=(",", ":"), allow_nan=False, default=_refuse)


def _refuse(value: object) -> NoReturn:
    raise TypeError(f"a {type(value).__name__} has no JSON form")


class Line:
    """The open line to the harness: what it asks for, and the way to answer."""

    def __init__(self) -> None:
        with open(_REQUESTS, "rb") as requests:
            header, *self.requests = requests.read().decode().split("\n")
        self.header = decode(header)
        self._marker = self.header["marker"].encode()
        self._streams = sys.stdout, sys.stderr
        # Copies, because golfers close the standard streams in passing.
        dup2(1, _REPLIES)
        dup2(2, _ERRORS)
        self._cpu_before = 0.0

    def reply(self, kind: bytes, payload: str) -> None:
        for stream in (sys.stdout, *self._streams):
            try:
                stream.flush()
            except Exception:
                pass
        usage = getrusage(RUSAGE_SELF)
        cpu = usage[0] + usage[1]
        spent, self._cpu_before = cpu - self._cpu_before, cpu
        write(_ERRORS, self._marker)
        frame = b"%b%b %f %d %b\n" % (self._marker, kind, spent, usage[2], payload.encode())
        while frame:
            frame = frame[write(_REPLIES, frame) :]


def traceback_of(error: BaseException) -> str:
    """The entry's part of a traceback, without the cost of importing `traceback`."""
    lines = []
    trace = error.__traceback__
    while trace:
        code = trace.tb_frame.f_code
        if "/sitecustomize/" not in code.co_filename:
            lines.append(f'  File "{code.co_filename}", line {trace.tb_lineno}, in {code.co_name}')
        trace = trace.tb_next
    try:
        detail = str(error)[:1000]
    except BaseException:
        detail = ""
    summary = f"{type(error).__name__}: {detail}" if detail else type(error).__name__
    heading = ["Traceback (most recent call last):"] if lines else []
    return "\n".join([*heading, *lines[-_MOST_FRAMES_SHOWN:], summary, ""])
