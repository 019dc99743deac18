"""A server starts an entry's process, and the harness feeds, reads, measures and ends it."""

import os
import select
import signal
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple, Self

from msgspec.structs import replace

from harness.puzzle.rules import Limits
from harness.run.calls import outcome_if_enough
from harness.run.facts import (
    MOST_FOLDER_MIB,
    STDERR_KEPT,
    Enough,
    Limit,
    Outcome,
    Stop,
    Stopped,
    wall_seconds,
)
from harness.run.limits import MOST_THREADS
from harness.run.scratch import Folder
from harness.run.servers import ChildReport, ExecRequest, ForkRequest, ServerHandle
from harness.run.streams import Streams
from harness.run.usage import measure

_NAP_MS = 5
_MOST_WRITTEN = 8 * MOST_FOLDER_MIB << 20  # This catches files that are deleted but kept open.


class Launch(NamedTuple):
    """A process is started from this."""

    server: ServerHandle
    request: ExecRequest | ForkRequest
    stdin: bytes
    requests: bytes
    """These come to the process on descriptor 3."""
    files: list[int]
    """The first is the source, and a Landlock ruleset may follow."""
    on_terminal: bool


class _Clocks(NamedTuple):
    cpu: float
    wall: float


class Process:
    """The `with` block starts the process, and ends it if it is still running."""

    def __init__(
        self, launch: Launch, folder: Folder, limits: Limits, stops: Sequence[Stop]
    ) -> None:
        self._streams = Streams()
        self.stdout = self._streams.stdout
        self.stderr = self._streams.stderr
        self.limit: Limit | None = None
        self._launch = launch
        self._server = launch.server
        self._folder = folder
        self._limits = limits
        self._stops = stops
        self._pid = 0
        self._end: ChildReport | None = None
        self._is_unwanted = False
        self._is_new = True
        self._last_read: _Clocks | None = None
        self._case_start: _Clocks | None = _Clocks(0, time.monotonic())

    def __enter__(self) -> Self:
        launch = self._launch
        try:
            their_ends = self._streams.open(launch.stdin, launch.requests, launch.on_terminal)
            self._server.run(launch.request, their_ends + launch.files)
        except BaseException:
            self._streams.close()
            raise
        self._streams.close_their_ends()
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._finish()
        finally:
            self._kill()  # Its server may have died.
            self._streams.close()

    @property
    def has_ended(self) -> bool:
        return self._end is not None

    @property
    def own_signal(self) -> int:
        """Return the signal that ended it, or 0 if none did or that was for a limit."""
        if self._end is None or self.limit or not os.WIFSIGNALED(self._end.status):
            return 0
        return os.WTERMSIG(self._end.status)

    def run_to_end(self, enough: Enough | None) -> Outcome:
        """Run a program until it ends, passes a limit, or has printed enough."""
        most_output = self._limits.output_kib << 10
        while self._end is None:
            self.step()
            del self.stderr[:-STDERR_KEPT]
            sufficient = outcome_if_enough(enough, self.stdout, self.stderr, most_output)
            if sufficient is not None:
                cpu_seconds = min(self._finish().cpu_seconds, self._limits.seconds)
                return replace(sufficient, cpu_seconds=cpu_seconds)
            if len(self.stdout) > most_output:
                self.exceed("output")
                del self.stdout[most_output:]
        if self._end.cpu_seconds > self._limits.seconds:
            self.exceed("cpu")
        return Outcome(
            stdout=bytes(self.stdout),
            stderr=bytes(self.stderr),
            crashed=self._end.status != 0,
            limit=self.limit,
            cpu_seconds=self._end.cpu_seconds,
            signal=self.own_signal,
        )

    def step(self) -> None:
        """Wait for news, and take it in. The server's heartbeat bounds the wait."""
        self._check_time()
        has_report = self._wait()
        if any(stop.is_set() for stop in self._stops):
            raise Stopped
        if has_report:
            self._take(self._server.latest_report())
        self._streams.send()
        self._streams.receive()
        while self.has_ended and self._streams.may_hold_more:
            self._streams.receive()

    def start_next_case(self) -> None:
        """Start the clocks of the time limit anew, when they are next read."""
        self._case_start = None

    def exceed(self, limit: Limit) -> None:
        """End the process for passing a limit. The first limit that it passed is the one kept."""
        if self.limit is None:
            self.limit = limit
        self._is_unwanted = True
        self._kill()

    def _wait(self) -> bool:
        """Wait for a stream or the server, and tell whether the server has sent a report."""
        control = self._server.control.fileno()
        poller = select.poll()
        poller.register(control, select.POLLIN)
        # Waking for each write would cost more than the entry does. So nap at the start and while
        # output trickles, and listen only when there is none, or enough to fill the pipe.
        should_nap = self._is_new or self._streams.is_trickling
        self._is_new = False
        self._streams.watch(poller, for_output=not should_nap)
        timeout_ms = None
        if should_nap:
            timeout_ms = _NAP_MS
        return control in dict(poller.poll(timeout_ms))

    def _finish(self) -> ChildReport:
        """Kill the process unless it has ended, and wait for its last report."""
        self._is_unwanted = True
        while self._end is None:
            self._kill()
            # On macOS a process can't end while its terminal holds unread output.
            self._streams.receive()
            self._take(self._server.latest_report())
        return self._end

    def _take(self, report: ChildReport) -> None:
        self._pid = report.pid
        if report.has_ended:
            self._end = report
            if report.peak_bytes > self._limits.memory_mib << 20:
                self.exceed("memory")
        elif self._is_unwanted:
            self._kill()
        else:
            self._measure()
        if not self._is_unwanted and self._folder.is_overfull():
            self.exceed("disk")

    def _measure(self) -> None:
        usage = measure(self._pid)
        # Waiting for a core is the machine's doing, so the wall clock stands still meanwhile.
        self._last_read = _Clocks(usage.cpu_seconds, time.monotonic() - usage.queued_seconds)
        written_to_files = usage.bytes_written - self._streams.bytes_received
        if usage.memory_bytes > self._limits.memory_mib << 20 or usage.threads > MOST_THREADS:
            self.exceed("memory")
        elif max(usage.bytes_stored, written_to_files) > _MOST_WRITTEN:
            self.exceed("disk")

    def _check_time(self) -> None:
        """Hold the last reading of the clocks against the limits.

        This comes a step after the reading, so that a case which ended before it is known to have.
        """
        now, self._last_read = self._last_read, None
        if now is None:
            return
        if self._case_start is None:
            self._case_start = now
        if now.cpu - self._case_start.cpu > self._limits.seconds:
            self.exceed("cpu")
        elif now.wall - self._case_start.wall > wall_seconds(self._limits):
            self.exceed("wall")

    def _kill(self) -> None:
        """Kill it if its pid is known. That comes with the first heartbeat, which kills it then."""
        if self._pid and not self.has_ended:
            with suppress(ProcessLookupError):
                os.kill(self._pid, signal.SIGKILL)
