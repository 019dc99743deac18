"""The harness talks here with a driver, which calls a function in its entry's process.

Descriptor 3 brings the driver a header, then one line of JSON arguments per call; Python's
driver gets the same values by `marshal`, which needs no import. It replies once when the source
is loaded and once per call. A reply goes down the same pipe as standard output, so whatever came
before it is what that call printed:

    <marker><kind> <CPU seconds> <peak memory in KiB> <JSON>\\n

| kind | JSON |
|---|---|
| loaded | `{"has_function": bool, "read_input": bool, "crash": text, "alternatives": int}` |
| value | the result |
| other | why the result is no answer, or "" for no result; or `[that, the result's repr]` |
| large | null: the result went past the output limit |
| crash | the traceback |

For each call, the header's lists `gives` and `most_items` name the shape of the result, and how
many items to take from one that may be endless.

Just before each reply the marker alone goes to standard error, to divide that too. An entry
can find the marker and forge replies, and gains by it only what `return` would give it.
"""

import json
import marshal
import os
import re
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from decimal import Decimal
from typing import Any, Literal, NamedTuple, Protocol

import msgspec
from msgspec.structs import replace

from harness.puzzle.compare import parse_value
from harness.puzzle.rules import Limits
from harness.run.facts import (
    STDERR_KEPT,
    Calls,
    Enough,
    Input,
    Job,
    Limit,
    Loaded,
    Outcome,
    Questions,
)

Task = Literal["inspect", "text", "call", "reference"]

_REPLY_HEAD = re.compile(rb"(loaded|value|other|large|crash) (\d{1,9}(?:\.\d+)?) (\d{1,15}) ")
_JSON_GROWTH = 6  # A byte of a string takes at most this many in JSON.
_MARSHAL_VERSION = 2  # Every CPython reads it, and it never makes two values one object.
_MOST_CAUSE = 200
_MOST_SHOWN = 1000
_MOST_ALTERNATIVES = 3
_MOST_ERRORS_WAITING = 100_000


class Running(Protocol):
    """This is a driver's run. A finished run has nothing to do in the methods."""

    stdout: bytearray
    stderr: bytearray
    """These hold what has arrived. What has been read is removed."""
    limit: Limit | None

    @property
    def has_ended(self) -> bool: ...

    @property
    def own_signal(self) -> int:
        """Return the signal that ended it, or 0 if none did or that was for a limit."""

    def step(self) -> None:
        """Wait until there is news, and take it in."""

    def start_next_case(self) -> None:
        """Start the clocks of the time limit anew."""

    def exceed(self, limit: Limit) -> None:
        """End the run, and set `limit` unless it is set."""


class Requests(NamedTuple):
    marker: bytes
    data: bytes
    """This is all that the driver is to read."""
    how_many: int


class _Reply(NamedTuple):
    kind: bytes
    """It is empty when no proper reply came."""
    payload: bytes
    outcome: Outcome


class _LoadedReply(msgspec.Struct):
    has_function: bool = False
    read_input: bool = False
    crash: str = ""
    alternatives: int = 0


def write_inspection(job: Job, given: Input) -> Requests:
    """Write the input of a driver that is only to run a source's top level."""
    return _write(job, "inspect", [], stdin_bytes=len(given.stdin))


def write_order(order: Calls | Questions) -> Requests:
    """Write the input of a driver that is to answer an order."""
    if isinstance(order, Questions):
        return _write(
            order.job,
            "reference",
            order.requests,
            generates_text=order.generates_text,
            solves_to_text=order.solves_to_text,
            must_solve=order.must_solve,
            source=order.source.hex(),
        )
    return _write(
        order.job,
        order.task,
        [call.arguments for call in order.calls],
        takes=order.takes,
        gives=[call.gives for call in order.calls],
        most_items=[_most_items(call.enough) for call in order.calls],
        alternative=order.alternative,
    )


def read_outcomes(order: Calls | Questions, run: Running, marker: bytes) -> Iterator[Outcome]:
    """Yield an outcome for each call or request. If they end early, the last one says why."""
    if isinstance(order, Questions):
        replies = _Replies(run, marker, order.job.limits, "reference")
        return replies.outcomes([None for _ in order.requests])
    replies = _Replies(run, marker, order.job.limits, order.task)
    return replies.outcomes([call.enough for call in order.calls])


def all_outcomes(
    order: Calls, drive: Callable[[Calls], Generator[Outcome, None, None]]
) -> Generator[Outcome, None, None]:
    """Make the calls by one driver, and by a new one after each call that had enough."""
    answered = 0
    must_start = True
    while must_start and answered < len(order.calls):
        must_start = False
        with closing(drive(replace(order, calls=order.calls[answered:]))) as outcomes:
            for outcome in outcomes:
                answered += 1
                must_start = outcome.had_enough
                yield outcome


def read_inspection(job: Job, given: Input, run: Running, marker: bytes) -> Loaded:
    """Read what running a source's top level showed."""
    return _Replies(run, marker, job.limits, "inspect").loaded(given.enough)


def outcome_if_enough(
    enough: Enough | None, stdout: bytearray, stderr: bytes | bytearray, most_output: int
) -> Outcome | None:
    """Return the outcome of a run that has printed enough, within the limit on output.

    What it did next counts for nothing, since how far it got depends on the machine.
    """
    if enough is None:
        return None
    end = enough.end_in(stdout)
    if end is None or end > most_output:
        return None
    return Outcome(bytes(stdout[:end]), bytes(stderr[-STDERR_KEPT:]), had_enough=True)


def _most_items(enough: Enough | None) -> int | None:
    if enough is None:
        return None
    return enough.count


def _write(job: Job, task: Task, requests: Sequence[str], **options: object) -> Requests:
    """Write a driver's input under a fresh marker. The options go into its header."""
    marker = os.urandom(16).hex()
    header = {
        "task": task,
        "marker": marker,
        "function": job.function,
        "arguments": None,
        "most_output": job.limits.output_kib << 10,
        "stdin_bytes": 0,
        "alternative": 0,
        **options,
    }
    if requests:
        header["arguments"] = len(_value_of(requests[0]))
    if job.runtime.is_python:
        calls = [marshal.dumps(_value_of(request), _MARSHAL_VERSION) for request in requests]
        data = marshal.dumps((header, calls), _MARSHAL_VERSION)
    else:
        data = "\n".join([msgspec.json.encode(header).decode(), *requests]).encode()
    return Requests(marker.encode(), data, len(requests))


class _Replies:
    """This reads one driver's replies, by one call of either `loaded` or `outcomes`."""

    def __init__(self, run: Running, marker: bytes, limits: Limits, task: Task) -> None:
        self._run = run
        self._marker = marker
        self._limits = limits
        self._task = task
        self._most_output = limits.output_kib << 10
        self._errors: deque[bytes] = deque()
        self._alternatives = 0
        self._divide_errors()

    def loaded(self, enough: Enough | None) -> Loaded:
        kind, payload, outcome = self._next(enough)
        if outcome.had_enough:
            return Loaded(outcome=outcome)
        if kind != b"loaded":
            return Loaded(outcome=replace(outcome, crashed=True))
        try:
            facts = msgspec.json.decode(payload, type=_LoadedReply)
        except (ValueError, RecursionError):
            return Loaded(outcome=replace(outcome, crashed=True))
        self._alternatives = min(facts.alternatives, _MOST_ALTERNATIVES)
        if facts.crash:
            outcome = _crashed(outcome, facts.crash)
        return Loaded(facts.has_function, facts.read_input, facts.crash, outcome)

    def outcomes(self, enough_of_each: Sequence[Enough | None]) -> Iterator[Outcome]:
        loaded = self.loaded(None)
        if loaded.outcome.crashed or loaded.outcome.limit or not loaded.has_function:
            yield replace(loaded.outcome, crashed=True, process_ended=True)
            return
        for number, enough in enumerate(enough_of_each, 1):
            outcome = self._outcome_of(self._next(enough))
            if number == len(enough_of_each) and not (outcome.limit or outcome.had_enough):
                outcome = replace(outcome, limit=self._limit_at_end())
            if self._alternatives:
                outcome = replace(outcome, alternatives=self._alternatives)
            yield outcome
            if outcome.limit or outcome.process_ended or outcome.had_enough:
                return

    def _outcome_of(self, reply: _Reply) -> Outcome:
        kind, payload, outcome = reply
        if kind == b"value" and not self._is_too_large(payload):
            return replace(outcome, returned=payload)
        if kind in (b"value", b"large"):
            return replace(outcome, limit=outcome.limit or "output")
        if kind == b"crash":
            return _crashed(outcome, string_of(payload))
        if kind == b"other":
            return _unusable(outcome, payload)
        return outcome

    def _is_too_large(self, payload: bytes) -> bool:
        if len(payload) <= self._most_output:
            return False
        if self._task == "text":  # The limit is on the text, not on its escapes.
            return len(encode_text(string_of(payload))) > self._most_output
        return True

    def _next(self, enough: Enough | None) -> _Reply:
        stream = self._run.stdout
        while True:
            sufficient = self._outcome_if_enough(enough)
            if sufficient is not None:
                return _Reply(b"", b"", sufficient)
            start = stream.find(self._marker)
            room = self._most_output + STDERR_KEPT
            if start >= 0:
                end = stream.find(b"\n", start)
                if end >= 0:
                    return self._take_reply(start, end)
                room += _JSON_GROWTH * self._most_output
            if len(stream) > room:
                self._run.exceed("output")
            if self._run.has_ended:
                return _Reply(b"", b"", self._last_words())
            self._step()

    def _outcome_if_enough(self, enough: Enough | None) -> Outcome | None:
        """Look at what this call has printed, whether or not it has returned since."""
        if enough is None:
            return None
        printed, _, _ = self._run.stdout.partition(self._marker)
        errors: bytes | bytearray = self._run.stderr
        if self._errors:
            errors = self._errors[0]
        return outcome_if_enough(enough, printed, errors, self._most_output)

    def _step(self) -> None:
        self._run.step()
        self._divide_errors()

    def _divide_errors(self) -> None:
        """Set aside each finished call's standard error, until its reply is read."""
        *whole, rest = bytes(self._run.stderr).split(self._marker)
        if len(self._errors) < _MOST_ERRORS_WAITING:
            self._errors += [each[-STDERR_KEPT:] for each in whole]
        self._run.stderr[:] = rest[-STDERR_KEPT:]

    def _take_reply(self, start: int, end: int) -> _Reply:
        """Take from the stream the reply between these positions, and all printed before it."""
        frame = bytes(self._run.stdout[:end])
        del self._run.stdout[: end + 1]
        self._run.start_next_case()
        printed, errors = frame[:start], b""
        if self._errors:
            errors = self._errors.popleft()
        head = _REPLY_HEAD.match(frame, start + len(self._marker))
        if not head:
            return _Reply(b"", b"", Outcome(printed, errors, crashed=True))
        kind, cpu_seconds, peak_kib = head[1], float(head[2]), int(head[3])
        limit: Limit | None = None
        if len(printed) > self._most_output:
            limit, printed = "output", printed[: self._most_output]
        elif peak_kib > self._limits.memory_mib << 10:
            limit = "memory"
        elif cpu_seconds > self._limits.seconds:
            limit = "cpu"
        outcome = Outcome(printed, errors, limit=limit, cpu_seconds=cpu_seconds)
        return _Reply(kind, frame[head.end() :], outcome)

    def _last_words(self) -> Outcome:
        printed, _, _ = self._run.stdout.partition(self._marker)
        return Outcome(
            bytes(printed[: self._most_output]),
            bytes(self._run.stderr),
            crashed=True,
            limit=self._run.limit,
            process_ended=True,
            signal=self._run.own_signal,
        )

    def _limit_at_end(self) -> Limit | None:
        while not self._run.has_ended:
            self._step()
            self._run.stdout.clear()
        return self._run.limit


def string_of(payload: bytes) -> str:
    """Return the text of a JSON string."""
    text = _forgeable(payload)
    if isinstance(text, str):
        return text
    return payload.decode(errors="replace")


def encode_text(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _crashed(outcome: Outcome, traceback: str) -> Outcome:
    stderr = (outcome.stderr + encode_text(traceback))[-STDERR_KEPT:]
    return replace(outcome, crashed=True, stderr=stderr)


def _unusable(outcome: Outcome, payload: bytes) -> Outcome:
    cause, shown = _forgeable(payload), ""
    if isinstance(cause, list) and len(cause) == 2:
        cause, shown = cause
    return replace(outcome, unusable=_brief(cause, _MOST_CAUSE), shown=_brief(shown, _MOST_SHOWN))


def _value_of(text: str | bytes) -> Any:
    try:
        return msgspec.json.decode(text)
    except ValueError:
        # It holds surrogates, or thousands of digits. `Decimal` knows no limit to those.
        return json.loads(text, parse_int=lambda digits: int(Decimal(digits)))


def _forgeable(payload: bytes) -> object:
    """Return a payload's value. What is not JSON is forged, and is taken as it stands."""
    try:
        return parse_value(payload)
    except ValueError:
        return payload.decode(errors="replace")


def _brief(said: object, most: int) -> str:
    if not isinstance(said, str):
        return "?"
    return said[:most].encode(errors="backslashreplace").decode()
