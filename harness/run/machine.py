"""All workers share one machine: its scratch folder, its confinement and its runtimes."""

import os
import threading
from collections.abc import Iterable
from pathlib import Path

from harness.run.facts import Stop
from harness.run.installation import Installation, install
from harness.run.runtime import Runtime
from harness.run.sandbox import seatbelt, seccomp
from harness.run.sandbox.support import Support


class Machine:
    def __init__(self, scratch: Path, support: Support, private: Iterable[Path]) -> None:
        """No entry may read the `private` folders, nor the user's home."""
        self.scratch = scratch
        self.support = support
        self.stop = Stop()
        self.filters = seccomp.Filters()
        if support.seccomp:
            self.filters = seccomp.filters(os.uname().machine)
        self._private = (*map(str, private), os.path.expanduser("~"), str(scratch))
        self._installations: dict[tuple[str, str], Installation] = {}
        self._lock = threading.Lock()

    def installation(self, runtime: Runtime) -> Installation:
        """Return a runtime's installation, which is made when it is first asked for."""
        key = runtime.language.name, runtime.executable
        with self._lock:
            if key not in self._installations:
                self._installations[key] = install(runtime, self.scratch, self._private)
            return self._installations[key]

    def wrapper(self, runtime: Runtime, folder: Path) -> list[bytes]:
        """Return the words that go before a command to confine it. Only macOS needs any."""
        if not self.support.sandbox_exec:
            return []
        readable = self.installation(runtime).readable
        return seatbelt.wrapper(self.support.sandbox_exec, readable, folder)
