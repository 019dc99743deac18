"""An entry's process: having a server start it, then feeding, reading, measuring and ending it."""

import marshal
import os
import re
import select
import signal
import socket
import subprocess
import sys
import threading
import time
from array import array
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple, Self

from harness.errors import MachineError
from harness.puzzle.rules import Limits
from harness.run.facts import STDERR_KEPT, Limit, Outcome, Stopped, wall_seconds
from harness.run.inside.server import REPORT, REQUEST, RUN, SERVE
from harness.run.limits import MOST_THREADS, suspects
from harness.run.scratch import MOST_MIB, Folder

MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024

_LAUNCH = "import sys;sys.path+=sys.argv[1:];from inside.server import launch;launch()"
_PIPE_BYTES = 1 << 16
_NAP_MS = 5
_MOST_WRITTEN = 8 * MOST_MIB << 20  # Catches files that are deleted but kept open.
_FIGURE = re.compile(rb"^(VmHWM|VmPTE|Threads|wchar|write_bytes):\s*(\d+)", re.MULTILINE)


class Report(NamedTuple):
    pid: int
    has_ended: bool
    status: int
    cpu_seconds: float
    peak_memory: int


class Server:
    """The harness's end of a server; `harness.run.inside.server` is the other."""

    def __init__(self) -> None:
        self.control, self._theirs = socket.socketpair()
        self._poller = select.poll()
        self._poller.register(self.control, select.POLLIN)
        self._stderr: int | None = None

    def run(self, value: object, fds: Sequence[int]) -> None:
        self._send(RUN, value, fds)

    def new_server(self, value: object, fds: Sequence[int]) -> "Server":
        server = Server()
        with server._theirs as theirs:
            self._send(SERVE, value, [*fds, theirs.fileno()])
        return server

    def latest_report(self) -> Report:
        """Waits for one. Heartbeats that have piled up are old news, and are passed over."""
        report = self._next_report()
        while not report.has_ended and self._poller.poll(0):
            report = self._next_report()
        return report

    def hang_up(self) -> None:
        """The server ends when it notices, and ends its child first."""
        self.control.close()
        if self._stderr is not None:
            os.close(self._stderr)

    def _next_report(self) -> Report:
        try:
            data = self.control.recv(REPORT.size, socket.MSG_WAITALL)
        except ConnectionError:
            data = b""
        if len(data) < REPORT.size:
            raise self._lost()
        report = Report._make(REPORT.unpack(data))
        if report.status and not report.pid:
            cause = os.strerror(report.status)
            raise MachineError(f"cannot start a confined process: {cause}{suspects()}")
        return report

    def _send(self, kind: bytes, value: object, fds: Sequence[int]) -> None:
        body = marshal.dumps(value, 4)  # type: ignore[arg-type]
        try:
            rights = [(socket.SOL_SOCKET, socket.SCM_RIGHTS, array("i", fds))] if fds else []
            message = REQUEST.pack(kind, len(body)) + body
            if rest := message[self.control.sendmsg([message], rights) :]:
                self.control.sendall(rest)
        except ConnectionError as error:
            raise self._lost() from error

    def _new_stderr(self) -> int:
        self._stderr, theirs = os.pipe()
        os.set_blocking(self._stderr, False)
        return theirs

    def _lost(self) -> MachineError:
        said = b""
        if self._stderr is not None:
            with open(self._stderr, "rb", buffering=0, closefd=False) as stderr:
                said = stderr.readall() or b""
        last_line = said.decode(errors="replace").strip().rpartition("\n")[2]
        cause = f" ({last_line})" if last_line else ""
        return MachineError(f"the process that starts entries has died{cause}{suspects()}")


class Launcher(Server):
    def __init__(self, python: str, environment: dict[str, str], filters: object) -> None:
        super().__init__()
        with self._theirs as theirs, open(self._new_stderr(), "wb") as stderr:
            self._process = subprocess.Popen(
                [python, "-ISX", "utf8", "-c", _LAUNCH, os.path.dirname(__file__)],
                env=environment,
                stdin=theirs.fileno(),
                stdout=stderr,
                stderr=stderr,
                start_new_session=True,  # Ctrl-C is for the harness, which ends its runs in order.
            )
        self._send(SERVE, filters, [])

    def new_zygote(self, value: object) -> Server:
        """Returns once it has opened `entry.py`."""
        zygote = Server()
        # CPython shapes sys.stdin and the others after what it finds, so these are pipes.
        streams = [*os.pipe(), zygote._new_stderr()]
        try:
            with zygote._theirs as theirs:
                self._send(SERVE, value, [*streams, theirs.fileno()])
            zygote.latest_report()
        except MachineError:
            zygote.hang_up()
            raise
        finally:
            for fd in streams:
                os.close(fd)
        return zygote

    def wait(self) -> None:
        """It ends after all the servers below it."""
        self._process.wait()


class Process:
    def __init__(
        self, server: Server, folder: Folder, limits: Limits, stops: Sequence[threading.Event]
    ) -> None:
        self.stdout, self.stderr = bytearray(), bytearray()
        self.limit: Limit | None = None
        self.end: Report | None = None
        self._server, self._folder, self._limits, self._stops = server, folder, limits, stops
        self._pid = self._received = 0
        self._is_unwanted = self._is_eager = False
        # CPU time and wall clock: as last read, and at the start of the case.
        self._clocks: tuple[float, float] | None = None
        self._start: tuple[float, float] | None = (0, time.monotonic())
        self._unsent: dict[int, memoryview] = {}
        self._outputs: dict[int, bytearray] = {}

    def start(self, order: object, stdin: bytes, requests: bytes, files: list[int]) -> Self:
        """`files` are the source's descriptor, and any that the server itself needs."""
        theirs: list[int] = []
        try:
            for data in (stdin, requests) if requests else (stdin,):
                reader, writer = os.pipe()
                theirs.append(reader)
                self._unsent[writer] = memoryview(data)
                os.set_blocking(writer, False)
            for target, buffer in ((1, self.stdout), (2, self.stderr)):
                reader, writer = os.pipe()
                theirs.insert(target, writer)
                self._outputs[reader] = buffer
                os.set_blocking(reader, False)
            self._feed()
            self._server.run(order, theirs + files if requests else [*theirs, theirs[0], *files])
        except BaseException:
            self._close()
            raise
        finally:
            for fd in theirs:
                os.close(fd)
        return self

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._is_unwanted = True
        try:
            while not self.end:
                self._kill()
                self._take(self._server.latest_report())
        finally:
            self._kill()  # In case its server has died.
            self._close()

    def run_to_end(self) -> Outcome:
        most = self._limits.output_kib << 10
        while not self.end:
            self.step()
            del self.stderr[:-STDERR_KEPT]
            if len(self.stdout) > most:
                self.exceed("output")
                del self.stdout[most:]
        if self.end.cpu_seconds > self._limits.seconds:
            self.limit = self.limit or "cpu"
        return Outcome(
            bytes(self.stdout),
            bytes(self.stderr),
            self.end.status != 0,
            self.limit,
            self.end.cpu_seconds,
            signal=self.own_signal,
        )

    def step(self) -> None:
        """Wait for news, and take it in. The server's heartbeat bounds the wait."""
        self._check_time()
        control = self._server.control.fileno()
        poller = select.poll()
        poller.register(control, select.POLLIN)
        for fd in self._unsent:
            poller.register(fd, select.POLLOUT)
        # Waking for each write would cost more than the entry does. So nap while output
        # trickles, and listen only when there is none, or enough to fill the pipe.
        for fd in self._outputs if self._is_eager else ():
            poller.register(fd, select.POLLIN)
        ready = poller.poll(None if self._is_eager else _NAP_MS)
        if any(map(threading.Event.is_set, self._stops)):
            raise Stopped
        if control in dict(ready):
            self._take(self._server.latest_report())
        self._feed()
        received = self._drain()
        self._is_eager = not 0 < received < _PIPE_BYTES // 2
        while self.end and received >= _PIPE_BYTES:  # Pipes are larger where pages are.
            received = self._drain()

    @property
    def has_ended(self) -> bool:
        return self.end is not None

    def start_next_case(self) -> None:
        self._start = None

    def exceed(self, limit: Limit) -> None:
        self.limit = self.limit or limit
        self._is_unwanted = True
        self._kill()

    @property
    def own_signal(self) -> int:
        """The signal that ended it, unless that was for a limit."""
        code = os.waitstatus_to_exitcode(self.end.status) if self.end and not self.limit else 0
        return max(0, -code)

    def _close(self) -> None:
        for fd in (*self._unsent, *self._outputs):
            os.close(fd)

    def _feed(self) -> None:
        for fd, data in list(self._unsent.items()):
            try:
                self._unsent[fd] = data[os.write(fd, data) :]
            except BlockingIOError:
                continue
            except BrokenPipeError:
                self._unsent[fd] = data[:0]
            if not self._unsent[fd]:
                del self._unsent[fd]
                os.close(fd)

    def _drain(self) -> int:
        """Standard error comes last, so it is never behind what standard output shows."""
        before = self._received
        for fd, buffer in list(self._outputs.items()):
            try:
                chunk = os.read(fd, _PIPE_BYTES)
            except BlockingIOError:
                continue
            buffer += chunk
            self._received += len(chunk)
            if not chunk:
                del self._outputs[fd]
                os.close(fd)
        return self._received - before

    def _take(self, report: Report) -> None:
        self._pid = report.pid
        if report.has_ended:
            self.end = report
            if report.peak_memory * MAXRSS_UNIT > self._limits.memory_mib << 20:
                self.limit = self.limit or "memory"
        elif self._is_unwanted:
            self._kill()
        else:
            self._measure()
        if not self._is_unwanted and self._folder.is_overfull():
            self.exceed("disk")

    def _measure(self) -> None:
        """Without `/proc` this reads zeros, and a process is measured only when it ends."""
        try:
            cpu_seconds = time.clock_gettime(~self._pid << 3 | 2)  # See clock_getcpuclockid(3).
        except OSError:
            cpu_seconds = 0
        figures = _FIGURE.findall(self._from_proc("status") + self._from_proc("io"))
        used = Counter({name.decode(): int(value) for name, value in figures})
        # Waiting for a core is the machine's doing, so the wall clock stands still meanwhile.
        schedule = self._from_proc("schedstat").split()
        self._clocks = cpu_seconds, time.monotonic() - (int(schedule[1]) / 1e9 if schedule else 0)
        memory_kib = used["VmHWM"] + used["VmPTE"]
        if memory_kib > self._limits.memory_mib << 10 or used["Threads"] > MOST_THREADS:
            self.exceed("memory")
        # The first also counts what goes through a memory map; the second, to any descriptor.
        elif max(used["write_bytes"], used["wchar"] - self._received) > _MOST_WRITTEN:
            self.exceed("disk")

    def _from_proc(self, name: str) -> bytes:
        try:
            with open(f"/proc/{self._pid}/{name}", "rb", buffering=0) as file:
                return file.read()
        except OSError:
            return b""  # The process has just ended, or the kernel keeps no such account.

    def _check_time(self) -> None:
        """A step after the clocks were read, so that any case that ended before is known to."""
        if self._clocks:
            now, self._clocks = self._clocks, None
            self._start = self._start or now
            if now[0] - self._start[0] > self._limits.seconds:
                self.exceed("cpu")
            elif now[1] - self._start[1] > wall_seconds(self._limits):
                self.exceed("wall")

    def _kill(self) -> None:
        """Before the first heartbeat the pid is unknown, and the kill waits for it."""
        if self._pid and not self.end:
            with suppress(ProcessLookupError):
                os.kill(self._pid, signal.SIGKILL)
