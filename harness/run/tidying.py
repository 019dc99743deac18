"""This module finishes an outcome in the same way for every engine, from its facts alone."""

import os
import re

from msgspec.structs import replace

from harness.run.facts import Outcome
from harness.run.runtime import Runtime

_PYTHON_OUT_OF_MEMORY = re.compile(
    rb"^(?:MemoryError\b|OSError: \[Errno 12\]).*\n?\Z", re.MULTILINE
)


def tidied(outcome: Outcome, runtime: Runtime, folder: str) -> Outcome:
    """Note a refusal of memory as a limit, and take the entry's folder out of its messages."""
    if not outcome.stderr:
        return outcome
    if not outcome.limit and _was_refused_memory(outcome, runtime):
        outcome = replace(outcome, limit="memory")
    prefix = os.fsencode(os.path.join(folder, ""))
    return replace(outcome, stderr=outcome.stderr.replace(prefix, b""))


def _was_refused_memory(outcome: Outcome, runtime: Runtime) -> bool:
    """Look for the error that follows a request far past the limit, as nothing else shows one."""
    if runtime.is_python:
        return outcome.crashed and bool(_PYTHON_OUT_OF_MEMORY.search(outcome.stderr))
    return any(words.encode() in outcome.stderr for words in runtime.language.out_of_memory)
