"""This is the harness's end of the servers that start processes; `inside.server` is theirs."""

import marshal
import os
import select
import socket
import subprocess
import sys
from array import array
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import asdict

from harness.errors import MachineError
from harness.run.inside.server import REPORT, REQUEST, RUN, SERVE
from harness.run.limits import KernelLimits, suspects

_LAUNCH = "import sys;sys.path+=sys.argv[1:];from inside.server import launch;launch()"
_MARSHAL_VERSION = 4  # Every CPython from 3.8 reads it.


class LauncherRequest(Struct):
    """This is the launcher's first request. Empty filters mean that there is no seccomp."""

    servers_filter: bytes = b""
    last_filter: bytes = b""
    own_pid_at: int = 0


class ExecRequest(Struct):
    """The launcher's child becomes this command: an entry on the plain engine, or a zygote."""

    command: list[bytes]
    environment: dict[str, str]
    folder: str
    limits: KernelLimits
    descriptors: int
    """The command is given this many descriptors, counting from 0."""
    has_ruleset: bool = False
    reads_own_proc: bool = False


class TemplateRequest(Struct):
    """A zygote's child becomes a template."""

    for_functions: bool
    modules: tuple[str, ...]
    folder: str
    limits: KernelLimits
    last_filter: bytes
    own_pid_at: int


class ForkRequest(NamedTuple):
    """A template's child becomes an entry.

    This one travels without its fields' names, which would cost each case nine page faults.
    """

    cpu_seconds: int
    argument_bytes: int
    is_hidden: bool


Request = LauncherRequest | ExecRequest | TemplateRequest | ForkRequest


class ChildReport(NamedTuple):
    """A server tells this of its child. The last three fields count only once that has ended."""

    pid: int
    has_ended: bool
    status: int
    cpu_seconds: float
    maxrss: int

    @property
    def peak_bytes(self) -> int:
        if sys.platform == "darwin":
            return self.maxrss
        return self.maxrss << 10


class ServerHandle:
    def __init__(self) -> None:
        self.control, self._theirs = socket.socketpair()
        self._poller = select.poll()
        self._poller.register(self.control, select.POLLIN)
        self._stderr: int | None = None

    def run(self, request: ExecRequest | ForkRequest, fds: Sequence[int]) -> None:
        """Have it start an entry's process with these descriptors."""
        self._send(RUN, request, fds)

    def new_template(self, request: TemplateRequest, ruleset: int) -> "ServerHandle":
        """Have this zygote fork a template."""
        template = ServerHandle()
        with template._theirs as theirs:
            self._send(SERVE, request, [ruleset, theirs.fileno()])
        return template

    def latest_report(self) -> ChildReport:
        """Wait for a report. Heartbeats that have piled up are old news, and are passed over."""
        report = self._next_report()
        while not report.has_ended and self._poller.poll(0):
            report = self._next_report()
        return report

    def hang_up(self) -> None:
        """Close the line. The server ends when it notices, and ends its child first."""
        self.control.close()
        if self._stderr is not None:
            os.close(self._stderr)

    def _next_report(self) -> ChildReport:
        try:
            data = self.control.recv(REPORT.size, socket.MSG_WAITALL)
        except ConnectionError:
            data = b""
        if len(data) < REPORT.size:
            raise self._lost()
        report = ChildReport._make(REPORT.unpack(data))
        if report.status and not report.pid:
            cause = os.strerror(report.status)
            raise MachineError(f"cannot start a confined process: {cause}{suspects()}")
        return report

    def _send(self, kind: bytes, request: Request, fds: Sequence[int]) -> None:
        body = _marshalled(request)
        message = REQUEST.pack(kind, len(body)) + body
        rights = []
        if fds:
            rights.append((socket.SOL_SOCKET, socket.SCM_RIGHTS, array("i", fds)))
        try:
            sent = self.control.sendmsg([message], rights)
            if sent < len(message):
                self.control.sendall(message[sent:])
        except ConnectionError as error:
            raise self._lost() from error

    def _new_stderr(self) -> int:
        """Make the pipe by which a dying server says why, and return the server's end."""
        self._stderr, theirs = os.pipe()
        os.set_blocking(self._stderr, False)
        return theirs

    def _lost(self) -> MachineError:
        said = b""
        if self._stderr is not None:
            with open(self._stderr, "rb", buffering=0, closefd=False) as stderr:
                said = stderr.readall() or b""
        message = "the process that starts entries has died"
        lines = said.decode(errors="replace").strip().splitlines()
        if lines:
            message += f" ({lines[-1]})"
        return MachineError(message + suspects())


class Launcher(ServerHandle):
    def __init__(self, python: str, environment: dict[str, str], request: LauncherRequest) -> None:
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
        self._send(SERVE, request, [])

    def new_zygote(self, request: ExecRequest) -> ServerHandle:
        """Start a zygote, and wait until it has opened `entry.py`."""
        zygote = ServerHandle()
        # CPython shapes sys.stdin and the others after what it finds, so these are pipes.
        streams = [*os.pipe(), zygote._new_stderr()]
        try:
            with zygote._theirs as theirs:
                self._send(SERVE, request, [*streams, theirs.fileno()])
            zygote.latest_report()
        except MachineError:
            zygote.hang_up()
            raise
        finally:
            for fd in streams:
                os.close(fd)
        return zygote

    def wait(self) -> None:
        """Wait for it to end, which it does after all the servers below it."""
        self._process.wait()


def _marshalled(request: Request) -> bytes:
    if isinstance(request, ForkRequest):
        return marshal.dumps(tuple(request), _MARSHAL_VERSION)
    return marshal.dumps(asdict(request), _MARSHAL_VERSION)
