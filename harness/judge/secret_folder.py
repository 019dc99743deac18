"""A scratch folder for sealed sources."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from harness.run.scratch import scratch_folder

# It waits for its input to end, as that does when the harness dies. An entry may write a little
# longer than that, so it sweeps more than once.
_SWEEP = """read -r _
for _ in 1 2 3; do [ -e "$1" ] || exit; chmod -R u+rwx "$1"; rm -rf "$1"; sleep 1; done"""


@contextmanager
def secret_scratch_folder() -> Iterator[Path]:
    """One that goes even after `kill -9`, rather than wait for the next run to sweep it up."""
    with ExitStack() as last, scratch_folder() as folder:
        sweeper = subprocess.Popen(
            ["/bin/sh", "-c", _SWEEP, "sh", folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={"PATH": os.environ.get("PATH", os.defpath)},
            start_new_session=True,
        )
        last.enter_context(sweeper)
        yield folder
