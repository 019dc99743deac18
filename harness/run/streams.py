"""These pipes join the harness to one entry's process. The harness's ends never block."""

import os
import select
import tty

_PIPE_BYTES = 1 << 16


class Streams:
    def __init__(self) -> None:
        self.stdout = bytearray()
        self.stderr = bytearray()
        self.bytes_received = 0
        self.may_hold_more = False
        """The last `receive` may have left something unread."""
        self.is_trickling = False
        """The last `receive` found some output, but far too little to fill a pipe."""
        self._unsent: dict[int, memoryview] = {}
        self._outputs: dict[int, bytearray] = {}
        self._theirs: list[int] = []
        self._terminal: int | None = None

    def open(self, stdin: bytes, requests: bytes, on_terminal: bool) -> list[int]:
        """Make the pipes, and return the process's ends: its descriptors 0 to 3.

        Without requests the fourth is a stand-in, which keeps later descriptors in their places.
        """
        their_stdin = self._open_input(stdin)
        their_stdout = None
        if on_terminal:
            their_stdout = self._open_terminal()
        if their_stdout is None:
            their_stdout = self._open_output(self.stdout)
        their_stderr = self._open_output(self.stderr)
        their_requests = their_stdin
        if requests:
            their_requests = self._open_input(requests)
        self.send()
        return [their_stdin, their_stdout, their_stderr, their_requests]

    def close_their_ends(self) -> None:
        while self._theirs:
            os.close(self._theirs.pop())

    def close(self) -> None:
        self.close_their_ends()
        for fd in (*self._unsent, *self._outputs):
            os.close(fd)
        if self._terminal is not None:
            os.close(self._terminal)

    def watch(self, poller: "select.poll", for_output: bool) -> None:
        """Have a poll wake when there is room to send, and perhaps when there is output."""
        for fd in self._unsent:
            poller.register(fd, select.POLLOUT)
        if for_output:
            for fd in self._outputs:
                poller.register(fd, select.POLLIN)

    def send(self) -> None:
        """Write as much as the pipes will take, and close those that have had it all."""
        for fd, data in list(self._unsent.items()):
            try:
                sent = os.write(fd, data)
            except BlockingIOError:
                continue
            except BrokenPipeError:
                sent = len(data)
            if sent < len(data):
                self._unsent[fd] = data[sent:]
            else:
                del self._unsent[fd]
                os.close(fd)

    def receive(self) -> None:
        """Read what has come. Standard error is read last, so it is never behind the output."""
        received = 0
        for fd, buffer in list(self._outputs.items()):
            try:
                chunk = os.read(fd, _PIPE_BYTES)
            except BlockingIOError:
                continue
            buffer += chunk
            received += len(chunk)
            if not chunk:
                del self._outputs[fd]
                os.close(fd)
        self.bytes_received += received
        if self._terminal is None:
            self.may_hold_more = received >= _PIPE_BYTES  # Pipes are larger where pages are.
            self.is_trickling = 0 < received < _PIPE_BYTES // 2
        else:
            self.may_hold_more = received > 0  # A terminal hands over a little at a time.

    def _open_input(self, data: bytes) -> int:
        theirs, ours = os.pipe()
        self._theirs.append(theirs)
        self._unsent[ours] = memoryview(data)
        os.set_blocking(ours, False)
        return theirs

    def _open_output(self, buffer: bytearray) -> int:
        ours, theirs = os.pipe()
        self._theirs.append(theirs)
        self._outputs[ours] = buffer
        os.set_blocking(ours, False)
        return theirs

    def _open_terminal(self) -> int | None:
        """Make standard output a terminal, to which a runtime writes each line as it ends.

        The process's end stays open here too, because systems differ in what becomes of unread
        output when that is closed. A machine that has no terminals gives None.
        """
        try:
            ours, self._terminal = os.openpty()
        except OSError:
            return None
        self._outputs[ours] = self.stdout
        os.set_blocking(ours, False)
        tty.setraw(self._terminal)
        return self._terminal
