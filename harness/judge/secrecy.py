"""What judging may tell of a sealed entry, and leave behind of it."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from harness.entry.entry import Entry
from harness.judge.result import Failure, Judgement
from harness.run.scratch import scratch_folder

_REASONS = {
    "wrong": "its answer is wrong",
    "error": "it crashed",
    "timeout": "it went past the time limit",
    "memory": "it went past the memory limit",
    "output-limit": "it went past the limit on output",
}
# It waits for its input to end, as that does when the harness dies. An entry may write a little
# longer than that, so it sweeps more than once.
_SWEEP = """read -r _
for _ in 1 2 3; do [ -e "$1" ] || exit; chmod -R u+rwx "$1"; rm -rf "$1"; sleep 1; done"""


def concealed(entry: Entry, judgement: Judgement) -> Judgement:
    """A sealed entry's is made anew from the verdict, so that a field added later stays secret too.

    Only a shared case is named. A surprise case is seeded by the source, so even its number
    would help to confirm a guess.
    """
    failure = judgement.failure
    if not entry.sealed or judgement.verdict == "skipped":
        return judgement
    if failure:
        reason = _REASONS.get(judgement.verdict, "it does not fit the puzzle's rules")
        reason += " on a generated case" * failure.generated
        failure = Failure(
            case=None if failure.generated else failure.case,
            message=f"{reason}; `golf check` on the plain file says more",
            reason=reason,
            generated=failure.generated,
        )
    return Judgement(judgement.verdict, failure=failure, is_doubtful=judgement.is_doubtful)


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
