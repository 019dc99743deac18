"""The harness's end of a server; `harness.run.inside.server` is the other."""

import marshal
import os
import select
import socket
import subprocess
from array import array
from collections.abc import Sequence
from typing import NamedTuple

from harness.errors import MachineError
from harness.run import limits
from harness.run.inside.server import REPORT, REQUEST, RUN, SERVE

_LAUNCH = "import sys;sys.path+=sys.argv[1:];from inside.server import launch;launch()"


class Report(NamedTuple):
    pid: int
    has_ended: bool
    status: int
    cpu_seconds: float
    peak_memory: int


class Server:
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
            raise MachineError(f"cannot start a confined process: {cause}{limits.suspects()}")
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
        return MachineError(f"the process that starts entries has died{cause}{limits.suspects()}")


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
