"""This module runs `golf` in this process, and reports what the process itself did.

Run it as `python -m bench.observer REPORT memory|work ARGUMENT...`. Watching the work slows it.
"""

import json
import re
import resource
import sys
import threading
from pathlib import Path
from types import FrameType

from harness.cli.app import main
from harness.judge.trial import Trial
from harness.puzzle.cases import from_json


def _peak_mib() -> float:
    if sys.platform == "linux":
        # There `ru_maxrss` would start from the size of the process that started this one.
        [kib] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
        return int(kib) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1 << 20)


def _observe(report: Path, watches_work: bool) -> None:
    ran: set[str] = set()
    parsed: set[str] = set()

    def on_call(frame: FrameType, _event: str, _argument: object) -> None:
        if frame.f_code is Trial.__init__.__code__:
            ran.add(frame.f_locals["runner"].job.source.decode("latin-1"))
        elif frame.f_code is from_json.__code__:
            parsed.add(frame.f_locals["path"].parent.name)

    if watches_work:
        threading.settrace(on_call)
        sys.settrace(on_call)
    try:
        main()
    finally:
        seen = {"peak_mib": _peak_mib(), "ran": sorted(ran), "parsed": sorted(parsed)}
        report.write_text(json.dumps(seen))


if __name__ == "__main__":
    _observe(Path(sys.argv.pop(1)), sys.argv.pop(1) == "work")
