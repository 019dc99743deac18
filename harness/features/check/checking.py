"""This module takes the steps of `golf check`, and builds its JSON."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from harness.board.document import document
from harness.entry.entry import Entry
from harness.features.check.outlook import Outlook, judge_rivals, judged_field, outlook_of
from harness.features.score.placing import rows_of
from harness.judge.cache import cached
from harness.judge.judge import Judge
from harness.judge.keys import key_of
from harness.judge.result import Result
from harness.notices import Progress, collected
from harness.repository import Repository

# What runs an entry is imported on first use: a pass from the cache needs none of it.
if TYPE_CHECKING:
    from harness.features.check.advice import Advice
    from harness.features.check.sample import Sample

_MOST_BYTES_HINTED = 1024


def entry_to_check(
    repository: Repository, file: Path, puzzle: str | None, may_be_sealed: bool
) -> Entry:
    """Read a file that the user named. A draft for an open round is kept out of git."""
    entry = repository.entry_at(file, puzzle, sealed=may_be_sealed)
    if repository.open_round(entry.puzzle):
        from harness.features.rounds.ignoring import keep_out_of_git

        keep_out_of_git(repository, entry.puzzle, file)
    return entry


def as_golfer(entry: Entry, golfer: str | None) -> Entry:
    if golfer is None:
        return entry
    return msgspec.structs.replace(entry, golfer=golfer)


def results_of(judge: Judge, entries: Sequence[Entry], progress: Progress) -> list[Result]:
    """Judge the entries at once, and return their results in the same order."""
    results = collected(judge.judge_all(entries), progress, "Judging", len(entries))
    by_entry = {result.entry: result for result in results}
    return [by_entry[entry] for entry in entries]


def outlook(judge: Judge, result: Result, progress: Progress) -> Outlook:
    field = judged_field(judge, result.entry)
    known = judge_rivals(judge, result.entry, field, progress)
    return outlook_of(judge.repository, result, field, known)


def advice(judge: Judge, result: Result) -> "Advice":
    """Look into a failure. An entry that passed, or never ran, gets empty advice."""
    from harness.features.check.advice import Advice, advice_on

    if result.passed or result.form is None:
        return Advice()
    return advice_on(judge.puzzle_judge(judge.repository.suite(result.entry.puzzle)), result)


def free_bytes(judge: Judge, entry: Entry) -> int:
    """Return what proven hints would save in a source that is short enough to search at once."""
    if entry.sealed or len(entry.source) > _MOST_BYTES_HINTED:
        return 0
    suite = judge.repository.suite(entry.puzzle)

    def search() -> int:
        from harness.features.pack.free_bytes import free_saving

        return free_saving(entry, suite)

    counting = msgspec.json.encode(suite.rules.count)
    parts = sys.version, entry.language or "", entry.source, counting, suite.checker or b""
    return cached(judge.cache, key_of("free bytes", *parts, up_to="features"), int, search)


def samples_of(judge: Judge, result: Result, inputs: Sequence[str]) -> list["Sample"]:
    """Run an entry on inputs from the command line. One that cannot run has no samples."""
    from harness.features.check.sample import sample_of, typed_case

    if not judge.repository.has_puzzle(result.entry.puzzle):
        return []
    suite = judge.repository.suite(result.entry.puzzle)
    cases = [typed_case(suite, typed) for typed in inputs]
    samples = [sample_of(judge.puzzle_judge(suite), result, case) for case in cases]
    return [each for each in samples if each]


def are_right(samples: Sequence["Sample"]) -> bool:
    """Tell whether an entry ran, and gave no answer that is known to be wrong."""
    return len(samples) > 0 and all(each.matches is not False for each in samples)


def advised_document(judge: Judge, results: Sequence[Result], progress: Progress) -> dict[str, Any]:
    printed = _document(judge, results, progress)
    for entry, result in zip(printed["entries"], results, strict=True):
        entry["advice"] = msgspec.to_builtins(advice(judge, result))
        entry["advice"]["slowest_seconds"] = result.judgement.slowest_seconds
        entry["advice"]["record"] = _record(judge, result, progress)
    return printed


def sampled_document(
    judge: Judge,
    results: Sequence[Result],
    samples: Sequence[Sequence["Sample"]],
    progress: Progress,
) -> dict[str, Any]:
    printed = _document(judge, results, progress)
    for entry, own in zip(printed["entries"], samples, strict=True):
        objects = [each.as_json() for each in own]
        entry["sample"] = next(reversed(objects), None)
        entry["samples"] = objects
    return printed


def _document(judge: Judge, results: Sequence[Result], progress: Progress) -> dict[str, Any]:
    return document(rows_of(judge, results, progress), judge.sandbox, judge.runtimes.versions)


def _record(judge: Judge, result: Result, progress: Progress) -> int | None:
    if result.entry.language is None or not judge.repository.has_puzzle(result.entry.puzzle):
        return None
    return outlook(judge, result, progress).record
