"""`golf` and `python -m harness` start here. This module readies the process for a command."""

import atexit
import gc
import io
import os
import signal
import sys
from typing import Any

from harness.errors import MachineError


def main() -> None:
    # Nothing needs cleaning up yet, and Ctrl-C among the imports would print a traceback.
    signal.signal(signal.SIGINT, lambda *_: os._exit(130))
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # Ignored, it would hide how `git` ended.
    if sys.getfilesystemencoding() != "utf-8":  # Names and arguments mean the same in any locale.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    gc.set_threshold(100_000)  # A command makes many objects that stay, and few cycles.
    sys.set_int_max_str_digits(100_000)  # A TOML file or a result may hold a huge number.
    atexit.register(gc.freeze)  # This spares the collection at exit.
    # A standard descriptor that was closed would go to the next file opened.
    while (null := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(null, True)
    os.close(null)
    sys.stdin = sys.stdin or io.StringIO()
    sys.stdout, sys.stderr = _Output.text(1), _Output.text(2)
    from harness.cli import app

    app.main()


class _Output(io.FileIO):
    """This is standard output or error. When nobody reads it, the command still does its work."""

    @classmethod
    def text(cls, fd: int) -> io.TextIOWrapper:
        raw = cls(fd, "w", closefd=False)
        return io.TextIOWrapper(raw, "utf-8", "backslashreplace", write_through=True)

    def write(self, data: Any) -> int:
        try:
            unsent = memoryview(data)
            while unsent:
                unsent = unsent[os.write(self.fileno(), unsent) :]
        except OSError as error:
            with open(os.devnull, "wb") as null:
                os.dup2(null.fileno(), self.fileno())
            if self.fileno() == 1 and not isinstance(error, BrokenPipeError):
                raise MachineError(f"cannot write standard output: {error.strerror}") from error
            if self.fileno() == 1 and "--watch" in sys.argv:
                sys.exit(0)  # It has no other end.
        return len(data)


if __name__ == "__main__":
    main()
