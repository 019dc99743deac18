"""This is what every server does, and the launcher. `harness.run` lays out the processes.

A server keeps descriptors 0 to 4 closed. So those that come with a request land just where
its child needs them.
"""

import marshal
import os
import resource
from struct import Struct

from . import SOURCE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

    Limits = dict[int, tuple[int, int | None]]

RUN, SERVE = b"r", b"s"
"""Fork a child that runs an entry, or one that serves on the last descriptor sent."""

REQUEST = Struct("cI")
"""A request opens with its kind, and the length of the marshalled fields that follow.
`harness.run.servers` names the fields."""

REPORT = Struct("i?idq")
"""A report has a child's pid, whether it has ended, its wait status, CPU seconds and peak memory.
With a pid of 0 the status is an error number, or 0 from a new server that is ready."""

CONTROL, RULESET = SOURCE + 1, SOURCE + 2
_HEARTBEAT_SECONDS = 0.025
_MOST_START_SECONDS = 60


class Server:
    def __init__(self, given: int, socket: "Any", signal: "Any") -> None:
        """It is handed two modules, because a zygote takes lighter ones than the launcher."""
        os.dup2(given, CONTROL, inheritable=False)
        self.socket, self.signal = socket, signal
        self.control = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM, 0, CONTROL)
        self.room_for_fds = socket.CMSG_SPACE(4 * 8)
        self.request: Any = None
        self.child = 0
        self.last_filter: Any = None

    def receive(self) -> bytes:
        """Take a request and return its kind, or end this process if the harness has hung up."""
        try:
            header = self.control.recvmsg(REQUEST.size, self.room_for_fds)[0]
        except OSError:
            header = b""
        if not header:
            self.end()
        kind, length = REQUEST.unpack(header)
        self.request = marshal.loads(self.control.recv(length, self.socket.MSG_WAITALL))
        return kind  # type: ignore[no-any-return]

    def fork_until_child(self) -> bytes:
        """Serve requests, and return only in a child, with the kind that it is to fulfil."""
        os.closerange(0, CONTROL)
        while True:
            kind = self.receive()
            try:
                child = self.fork()
            except OSError as error:
                self.give_up(error)
            if not child:
                return kind
            os.closerange(0, CONTROL)
            os.closerange(RULESET, RULESET + 1)  # Unlike `close`, it minds no missing one.
            if kind == RUN:
                self.watch(child)
            else:
                _reap(os.WNOHANG)

    def fork(self) -> int:
        return os.fork()

    def watch(self, child: int) -> None:
        """Send heartbeats until the child ends, and then report how it did."""
        signal, self.child = self.signal, child
        signal.signal(signal.SIGALRM, self.report_running)
        signal.setitimer(signal.ITIMER_REAL, _HEARTBEAT_SECONDS / 2)
        _, status, usage = os.wait4(child, 0)
        self.child = 0
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        if not self.last_filter:
            self.kill(-child)  # It may have started others, which are in its group.
        self.send(
            REPORT.pack(child, True, status, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
        )

    def report_running(self, *_: object) -> None:
        """Send a heartbeat, and only then set the timer for the next.

        While the harness is suspended the socket fills, and macOS waits even with MSG_DONTWAIT.
        A timer that went on would call this again and again inside the waiting call.
        """
        if self.child:
            self.send(REPORT.pack(self.child, False, 0, 0, 0))
            self.signal.setitimer(self.signal.ITIMER_REAL, _HEARTBEAT_SECONDS)

    def send(self, report: bytes) -> None:
        try:
            self.control.sendall(report)
        except OSError:
            self.end()  # The harness is gone, perhaps by `kill -9`.

    def give_up(self, error: OSError) -> "NoReturn":
        """Report a process that could not be set up, in a way that no entry can imitate."""
        self.send(REPORT.pack(0, True, error.errno or 1, 0, 0))
        os._exit(1)

    def end(self) -> "NoReturn":
        self.signal.setitimer(self.signal.ITIMER_REAL, 0)
        if self.child:
            self.kill(self.child)
            self.kill(-self.child)
        _reap(0)
        os._exit(0)

    def kill(self, pid: int) -> None:
        try:
            os.kill(pid, self.signal.SIGKILL)
        except (ProcessLookupError, PermissionError):
            pass


def enclose(folder: str, limits: "Limits") -> None:
    os.chdir(folder)
    for limit, (soft, hard) in limits.items():
        if hard is None:
            _, hard = resource.getrlimit(limit)
        resource.setrlimit(limit, (soft, hard))


def launch() -> None:
    """Be the launcher. It passes on nothing of how the harness itself was started."""
    import signal
    import socket

    for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP, signal.SIGXFSZ}:
        signal.signal(number, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    os.umask(0o022)
    server = Server(0, socket, signal)
    server.receive()
    filters = server.request
    if filters["servers_filter"]:
        from . import jail

        jail.drop_privileges()
        jail.Filter(filters["servers_filter"]).install()
        server.last_filter = jail.Filter(filters["last_filter"], filters["own_pid_at"])

    kind = server.fork_until_child()
    request = server.request
    try:
        enclose(request["folder"], request["limits"])
        if request["has_ruleset"]:
            jail.enter_landlock(RULESET, request["reads_own_proc"])
        if kind == SERVE:
            signal.alarm(_MOST_START_SECONDS)  # This ends a zygote that never gets to serve.
        elif server.last_filter:
            server.last_filter.install()
        else:
            os.setpgid(0, 0)  # It can start processes, so it needs a group to be ended by.
        os.closerange(request["descriptors"], CONTROL)
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.execve(request["command"][0], request["command"], request["environment"])
    except OSError as error:
        if kind == SERVE:
            raise  # Its standard error is the harness's way to hear of a server's death.
        server.give_up(error)


def _reap(options: int) -> None:
    try:
        while os.waitpid(-1, options)[0]:
            pass
    except ChildProcessError:
        pass
