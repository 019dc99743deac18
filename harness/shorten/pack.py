"""Finding the shortest form of an entry that still passes."""

import secrets
from collections.abc import Callable

from msgspec import Struct

from harness.entry.entry import Entry
from harness.errors import FileError
from harness.judge.judge import Judge
from harness.judge.result import Result
from harness.language import PYTHON
from harness.puzzle.suite import Suite
from harness.shorten.candidates import Candidate, candidates

FRESH_INPUTS = 200


class Packing(Struct, frozen=True):
    result: Result
    best: Candidate
    """The original's source, with no steps, if nothing shorter passes."""
    rejected: int
    """Shorter candidates that failed."""
    fresh_inputs: int


def pack(judge: Judge, entry: Entry, advance: Callable[[float], None] = lambda _: None) -> Packing:
    if entry.language != PYTHON and not entry.fault:
        raise FileError(entry.path, "is not Python, and only Python can be packed")
    original = judge.judge(entry)
    _insist_on_pass(original, "does not pass", "check")
    suite = Suite(judge.repository.puzzle(entry.puzzle))
    has_reference, seed = suite.reference is not None, secrets.token_hex(8)
    fresh = judge.reference(suite).fresh(seed, FRESH_INPUTS) if has_reference else []
    cases = [*suite.cases, *fresh]  # Together, since one reading of the rules must fit them all.
    if fresh:
        _insist_on_pass(judge.judge_on(entry, suite, cases), "fails on a fresh input", "hunt")
    shorter: dict[bytes, tuple[int, Candidate, Entry]] = {}
    for candidate in candidates(entry, suite.puzzle.rules):
        saved = judge.repository.entry_from(entry, candidate.data)
        if (saved.score or 0) < (entry.score or 0):
            shorter.setdefault(saved.source, (saved.score or 0, candidate, saved))
        advance(1)
    ordered = sorted(shorter.values(), key=lambda each: (each[0], len(each[1].steps)))
    for rejected, (_, candidate, saved) in enumerate(ordered):
        result = judge.judge(saved, suite)
        if result.passed and (not fresh or judge.judge_on(saved, suite, cases).passed):
            return Packing(result, candidate, rejected, len(fresh))
        advance(1)
    return Packing(original, Candidate((), entry.source), len(ordered), len(fresh))


def _insist_on_pass(result: Result, fault: str, command: str) -> None:
    if result.failure:
        cause = f"{fault}, so it was not packed ({result.verdict}: {result.failure.message})"
        raise FileError(result.entry.path, f"{cause}; `golf {command}` shows more")
