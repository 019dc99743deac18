"""What all workers share: the scratch folder, the confinement and the installed runtimes."""

import os
import threading
from collections.abc import Iterable
from pathlib import Path

from harness.run.installation import Installation, install
from harness.run.runtime import Runtime
from harness.sandbox import seccomp
from harness.sandbox.support import Support


class Machine:
    def __init__(self, scratch: Path, support: Support, private: Iterable[Path]) -> None:
        self.scratch = scratch
        self.support = support
        self.stop = threading.Event()
        self.filters = seccomp.filters(os.uname().machine) if support.seccomp else None
        self._private = [*map(str, private), os.path.expanduser("~"), str(scratch)]
        self._installations: dict[tuple[str, str], Installation] = {}
        self._lock = threading.Lock()

    def installation(self, runtime: Runtime) -> Installation:
        key = runtime.language.name, runtime.executable
        with self._lock:
            if key not in self._installations:
                self._installations[key] = install(runtime, self.scratch, self._private)
            return self._installations[key]
