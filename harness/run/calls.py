"""Talking to a driver: the code in an entry's process that calls its function.

Descriptor 3 brings the driver a header, then one line of JSON arguments per call; Python's
driver gets the same values by `marshal`, which needs no import. It replies once when the source
is loaded and once per call. A reply goes down the same pipe as standard output, so whatever came
before it is what that call printed:

    <marker><kind> <CPU seconds> <ru_maxrss> <JSON>\\n

| kind | JSON |
|---|---|
| loaded | `{"has_function": bool, "read_input": bool, "crash": text, "alternatives": int}` |
| value | the result |
| other | why the result is no answer, or "" for no result; or `[that, the result's repr]` |
| large | null: the result went past the output limit |
| crash | the traceback |

Just before each reply the marker alone goes to standard error, to divide that too. An entry
can find the marker and forge replies, and gains by it only what `return` would give it.
"""

import json
import marshal
import os
import re
from collections import deque
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from harness.puzzle.compare import parse_value
from harness.puzzle.rules import Limits
from harness.run.facts import STDERR_KEPT, Job, Limit, Loaded, Outcome
from harness.run.process import MAXRSS_UNIT, Process

Task = Literal["inspect", "text", "call", "reference"]

_REPLY = re.compile(rb"(loaded|value|other|large|crash) (\d{1,9}(?:\.\d+)?) (\d{1,15}) ")
_JSON_GROWTH = 6  # A byte of a string takes at most this many in JSON.
_MARSHAL_VERSION = 2  # Every CPython reads it, and it never makes two values one object.
_MOST_SHOWN = 1000
_MOST_ALTERNATIVES = 3


class _Facts(msgspec.Struct):
    has_function: bool = False
    read_input: bool = False
    crash: str = ""
    alternatives: int = 0


def write_requests(
    job: Job, task: Task, requests: Sequence[str], **options: object
) -> tuple[bytes, bytes]:
    """A fresh marker, and all that the driver is to read."""
    marker = os.urandom(16).hex()
    header = {
        "task": task,
        "marker": marker,
        "function": job.function,
        "arguments": len(_value_of(requests[0])) if requests else None,
        "most_output": job.limits.output_kib << 10,
        "stdin_bytes": 0,
        "alternative": 0,
        **options,
    }
    if not job.runtime.is_python:
        first_line = msgspec.json.encode(header).decode()
        return marker.encode(), "\n".join([first_line, *requests]).encode()
    calls = [marshal.dumps(_value_of(request), _MARSHAL_VERSION) for request in requests]
    return marker.encode(), marshal.dumps((header, calls), _MARSHAL_VERSION)


class Replies:
    def __init__(self, process: Process, marker: bytes, limits: Limits, task: Task) -> None:
        self._process, self._marker, self._limits, self._task = process, marker, limits, task
        self._errors: deque[bytes] = deque()
        self._alternatives = 0
        self._most_output = limits.output_kib << 10
        self._most_rss = (limits.memory_mib << 20) // MAXRSS_UNIT

    def loaded(self) -> Loaded:
        kind, payload, outcome = self._next()
        try:
            facts = msgspec.json.decode(payload, type=_Facts) if kind == b"loaded" else None
        except (ValueError, RecursionError):
            facts = None
        if facts is None:
            return Loaded(outcome=replace(outcome, crashed=True))
        self._alternatives = min(facts.alternatives, _MOST_ALTERNATIVES)
        if facts.crash:
            outcome = _crashed(outcome, facts.crash)
        return Loaded(facts.has_function, facts.read_input, facts.crash, outcome)

    def outcomes(self, calls: int) -> Iterator[Outcome]:
        """One per call, or fewer when the process does not live to answer them all."""
        for remaining in reversed(range(calls)):
            kind, payload, outcome = self._next()
            if kind != b"value" or len(payload) > self._most_output:
                outcome = self._read(kind, payload, outcome)
            if not remaining and not outcome.limit:
                outcome = replace(outcome, limit=self._limit_at_end())
            yield (
                replace(outcome, alternatives=self._alternatives) if self._alternatives else outcome
            )
            if outcome.limit or outcome.process_ended:
                return

    def _read(self, kind: bytes, payload: bytes, outcome: Outcome) -> Outcome:
        if kind == b"crash":
            return _crashed(outcome, string_of(payload))
        if kind == b"other":
            said = _forgeable(payload)
            cause, shown = said if isinstance(said, list) and len(said) == 2 else (said, "")
            return replace(outcome, unusable=_brief(cause, 200), shown=_brief(shown, _MOST_SHOWN))
        if kind == b"large" or (kind == b"value" and self._size_of(payload) > self._most_output):
            return replace(outcome, limit=outcome.limit or "output", returned=None)
        return outcome

    def _size_of(self, payload: bytes) -> int:
        return len(encode_text(string_of(payload)) if self._task == "text" else payload)

    def _next(self) -> tuple[bytes, bytes, Outcome]:
        process, stream = self._process, self._process.stdout
        while True:
            start = stream.find(self._marker)
            if start >= 0 and (end := stream.find(b"\n", start)) >= 0:
                return self._take_reply(start, end)
            if len(stream) > (1 + (start >= 0) * _JSON_GROWTH) * self._most_output + STDERR_KEPT:
                process.exceed("output")
            if process.end:
                return b"", b"", self._last_words(stream[:start] if start >= 0 else stream)
            self._step()

    def _step(self) -> None:
        self._process.step()
        *whole, rest = bytes(self._process.stderr).split(self._marker)
        if len(self._errors) < 100_000:
            self._errors += [each[-STDERR_KEPT:] for each in whole]
        self._process.stderr[:] = rest[-STDERR_KEPT:]

    def _take_reply(self, start: int, end: int) -> tuple[bytes, bytes, Outcome]:
        stream = self._process.stdout
        frame = bytes(stream[:end])
        del stream[: end + 1]
        self._process.start_next_case()
        errors = self._errors.popleft() if self._errors else b""
        head = _REPLY.match(frame, start + len(self._marker))
        if not head:
            return b"", b"", Outcome(frame[:start], errors, crashed=True)
        kind, cpu_seconds, payload = head[1], float(head[2]), frame[head.end() :]
        limit: Limit | None = None
        if start > self._most_output:
            limit, start = "output", self._most_output
        elif int(head[3]) > self._most_rss:
            limit = "memory"
        elif cpu_seconds > self._limits.seconds:
            limit = "cpu"
        returned = payload if kind == b"value" else None
        return kind, payload, Outcome(frame[:start], errors, False, limit, cpu_seconds, returned)

    def _last_words(self, printed: bytearray) -> Outcome:
        process = self._process
        return Outcome(
            bytes(printed[: self._most_output]),
            bytes(process.stderr),
            crashed=True,
            limit=process.limit,
            process_ended=True,
            signal=process.own_signal,
        )

    def _limit_at_end(self) -> Limit | None:
        while not self._process.end:
            self._step()
            self._process.stdout.clear()
        return self._process.limit


def _crashed(outcome: Outcome, traceback: str) -> Outcome:
    stderr = (outcome.stderr + encode_text(traceback))[-STDERR_KEPT:]
    return replace(outcome, crashed=True, stderr=stderr)


def _value_of(text: str | bytes) -> Any:
    try:
        return msgspec.json.decode(text)
    except ValueError:
        # Surrogates, or thousands of digits. `Decimal` knows no limit to those.
        return json.loads(text, parse_int=lambda digits: int(Decimal(digits)))


def _forgeable(payload: bytes) -> object:
    """A payload's value. What is not JSON is forged, and is taken as it stands."""
    try:
        return parse_value(payload)
    except ValueError:
        return payload.decode(errors="replace")


def _brief(said: object, most: int) -> str:
    return said[:most].encode(errors="backslashreplace").decode() if isinstance(said, str) else "?"


def string_of(payload: bytes) -> str:
    """A JSON string's text."""
    text = _forgeable(payload)
    return text if isinstance(text, str) else payload.decode(errors="replace")


def encode_text(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
