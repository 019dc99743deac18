"""What `check` does when it is not watching."""

import shlex
from concurrent.futures import FIRST_COMPLETED, Future, wait
from pathlib import Path

import msgspec

from harness.board.document import document
from harness.board.placing import may_precede, place_of, rows_of, with_rivals
from harness.cli.console import notify, out, print_json, progress
from harness.cli.failure_view import failure_view
from harness.cli.verdict_view import (
    fact,
    headline,
    place_facts,
    reading_facts,
    sample_headline,
    sample_view,
)
from harness.entry.entry import Entry, name_entry
from harness.errors import FileError
from harness.judge.judge import Judge
from harness.judge.lane import Lane, outcome_of
from harness.judge.result import Result
from harness.judge.sample import Sample, ask, sample
from harness.puzzle.suite import Suite
from harness.shorten.hints import find_hints
from harness.text import plural, visible
from harness.watch.shelf import Shelf, first_passing

# With no rival's verdict for this long, the rank is given as a bound.
_PATIENCE_SECONDS = 3
_MOST_BYTES_HINTED = 1024


def judge_in_order(judge: Judge, entries: list[Entry]) -> list[Result]:
    results = {}
    with progress("Judging", len(entries)) as advance:
        for result in judge.judge_all(entries):
            results[result.entry.path] = result
            advance(1)
    return [results[entry.path] for entry in entries]


def print_document(judge: Judge, results: list[Result], samples: list[Sample | None]) -> None:
    rows = rows_of(judge, results, progress)
    printed = document(rows, judge.sandbox, judge.runtimes.versions)
    for entry, found in zip(printed["entries"], samples, strict=False):
        entry["sample"] = msgspec.to_builtins(found)
    print_json(printed)


def explain(lane: Lane, results: list[Result], files: dict[str, list[str]]) -> None:
    """`files` holds the arguments that name each entry's file, by its path."""
    repository = lane.judge.repository
    verdicts: dict[str, Result | None] = {result.entry.path: result for result in results}
    passing = [result.entry for result in results if result.passed]
    field = with_rivals(repository, passing) if passing else []
    for number, result in enumerate(results):
        entry, rules = result.entry, repository.rules(result.entry.puzzle)
        out.print("\n" * bool(number), headline(result), sep="", soft_wrap=True)
        if result.failure:
            out.print(failure_view(result.failure))
            continue
        new = [rival for rival in field if may_precede(rival, entry) and rival.path not in verdicts]
        verdicts |= _judge_rivals(lane, new)
        rivals = [(each, verdicts.get(each.path)) for each in field]
        place = place_of(repository, entry, rivals, lane.judge.cache)
        facts = [*place_facts(result, place, rules), *reading_facts(result)]
        is_short = len(entry.source) <= _MOST_BYTES_HINTED
        if is_short and (free := find_hints(entry, rules.count).saving):
            command = visible(f"golf count {shlex.join(files[entry.path])}")
            facts.append(fact("free", plural(free, "byte"), (f"; `{command}` shows where", "dim")))
        out.print(*facts, sep="\n", soft_wrap=True)
        if place.unjudged:
            notify(f"Not waiting for slow rivals; `golf score {entry.puzzle}` judges them once.")


def _judge_rivals(lane: Lane, rivals: list[Entry]) -> dict[str, Result | None]:
    if not rivals:
        return {}
    suite = Suite(lane.judge.repository.puzzle(rivals[0].puzzle))
    futures = {rival.path: lane.start(rival, suite) for rival in rivals}
    running: set[Future[Result]] = set(futures.values())
    with progress("Judging rivals", len(running)) as advance:
        while running and (done := wait(running, _PATIENCE_SECONDS, FIRST_COMPLETED).done):
            running -= done
            advance(len(done))
    return {path: outcome_of(future) for path, future in futures.items()}


def try_input(judge: Judge, results: list[Result], text: str, as_json: bool) -> bool:
    samples: list[Sample | None] = []
    for result in results:
        found = None
        if judge.repository.has_puzzle(result.entry.puzzle):
            suite = Suite(judge.repository.puzzle(result.entry.puzzle))
            question = ask(judge, suite, text, notify)
            found = sample(judge, suite, result, question)
        if not as_json:
            out.print("\n" * bool(samples), end="")
            if found:
                out.print(sample_headline(found, result.entry.path), soft_wrap=True)
                out.print(sample_view(found, suite.is_call, question.answered_by))
            elif result.failure:
                out.print(headline(result), soft_wrap=True)
                out.print(failure_view(result.failure))
        samples.append(found)
    if as_json:
        print_document(judge, results, samples)
    return all(found and found.matches is not False for found in samples)


def restore(judge: Judge, file: Path, puzzle: str | None) -> None:
    repository = judge.repository
    is_gone = not file.exists()
    if is_gone:
        name = repository.puzzle(puzzle or file.absolute().parent.name).name
        entry = name_entry(str(file), name, repository.config.languages)
    else:
        entry = repository.entry_at(file, puzzle)
    shelf = Shelf(file, entry.puzzle)
    shortest = first_passing(judge, shelf.versions(repository, entry))
    if shortest is None:
        raise FileError(file, "has no kept version that passes; `check --watch` keeps them")
    size = plural(shortest.score or 0, "byte")
    if not is_gone and (entry.score or 0) <= (shortest.score or 0) and judge.judge(entry).passed:
        notify(f"{file} passes, and is no longer than the kept {size}; it is left as it is.")
    else:
        aside = shelf.put_back(shortest)
        notify(f"Put back the version of {size}." + (f" The other is in {aside}" if aside else ""))
