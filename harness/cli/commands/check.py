from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

import typer

from harness.cli.console import out, print_json, progress
from harness.cli.options import JsonFlag, PuzzleFlag, judging, open_repository
from harness.cli.standard_input import STANDARD_INPUT, piped_entry
from harness.cli.verdict_view import (
    amount,
    fact,
    headline,
    named,
    note_fact,
    pass_facts,
    place_facts,
    show_facts,
    size_of,
)
from harness.entry.entry import Entry
from harness.errors import GolfError
from harness.features.check import checking
from harness.features.check.notes import advice_notes
from harness.features.labels import note_labels
from harness.judge.judge import Judge, Options
from harness.judge.result import Failure, Result
from harness.notices import log
from harness.repository import Repository
from harness.text import visible


@judging
def command(
    options: Options,
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="The entries to judge; - for standard input."),
    ],
    puzzle: PuzzleFlag = None,
    golfer: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Whose the file is, where its path does not say."),
    ] = None,
    watch: Annotated[
        bool, typer.Option("--watch", help="Judge at every save, and keep the shortest pass.")
    ] = False,
    inputs: Annotated[
        list[str] | None,
        typer.Option(
            "--input",
            metavar="TEXT",
            help="Show the output for this input (or JSON list of arguments) beside the right one."
            " May be repeated.",
        ),
    ] = None,
    restore: Annotated[
        bool, typer.Option("--restore", help="First put back the shortest version that was kept.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Judge entries, show their place, and explain any failure.

    Example: golf check --watch solutions/remind/you.py
    """
    files = list(dict.fromkeys(files))
    if watch and len(files) > 1:
        raise GolfError("--watch takes one file")
    if STANDARD_INPUT in files and (watch or restore):
        raise GolfError("--watch and --restore need a file, and not standard input")
    repository = open_repository(files[0])
    if restore:
        with Judge(repository, options) as judge:
            for file in files:
                _restore(judge, file, puzzle)
    names = {}
    for file in files:
        entry = _entry(repository, file, puzzle, may_be_sealed=not (watch or inputs))
        names[checking.as_golfer(entry, golfer)] = named(file, puzzle)
    if watch:
        from harness.cli import watch_view

        watch_view.watch(repository, files[0], puzzle, golfer, options, inputs or [], as_json)
        return
    note_labels(repository, names)
    with Judge(repository, options) as judge:
        results = checking.results_of(judge, list(names), progress)
        if inputs:
            is_well = _try_inputs(judge, results, inputs, as_json)
        else:
            is_well = all(result.passed for result in results)
            _report(judge, results, names, as_json)
    if not is_well:
        raise typer.Exit(1)


def _entry(repository: Repository, file: Path, puzzle: str | None, may_be_sealed: bool) -> Entry:
    if file != STANDARD_INPUT:
        return checking.entry_to_check(repository, file, puzzle, may_be_sealed)
    if puzzle is None:
        raise GolfError("a source on standard input needs its puzzle; say --puzzle NAME")
    found = repository.puzzle(puzzle)
    return piped_entry(found.name, found.rules)


def _report(
    judge: Judge, results: Sequence[Result], names: Mapping[Entry, str], as_json: bool
) -> None:
    if as_json:
        print_json(checking.advised_document(judge, results, progress))
        return
    for number, result in enumerate(results):
        if number > 0:
            out.print()
        out.print(headline(result), soft_wrap=True)
        if result.failure:
            _show_failure(judge, result, result.failure)
        else:
            _show_pass(judge, result, names[result.entry])


def _show_failure(judge: Judge, result: Result, failure: Failure) -> None:
    # The views of an entry's output are slow to import, and a quiet pass needs none.
    from harness.cli.failure_view import failure_view

    out.print(failure_view(failure))
    if notes := list(advice_notes(checking.advice(judge, result), failure.generated)):
        out.print()
        show_facts(map(note_fact, notes))


def _show_pass(judge: Judge, result: Result, name: str) -> None:
    entry, repository = result.entry, judge.repository
    outlook = checking.outlook(judge, result, progress)
    facts = [*place_facts(result, outlook), *pass_facts(result, repository)]
    contest = repository.open_round(entry.puzzle)
    if contest and not entry.sealed:
        how = f"{contest.name} takes only sealed entries: `golf seal {name}`"
        facts.append(fact("round", visible(how)))
    if free := checking.free_bytes(judge, entry):
        where = visible(f"; `golf count {name}` shows where")
        facts.append(fact("free", amount(free, entry), (where, "dim")))
    show_facts(facts)
    if result.judgement.stderr.strip():
        from harness.cli.output_view import stderr_view

        out.print(stderr_view(result))
    if outlook.unjudged and judge.sandbox:  # Otherwise the judge has said why.
        log.warning(f"Some rivals have no verdict yet; `golf score {entry.puzzle}` waits for them.")


def _try_inputs(judge: Judge, results: Sequence[Result], inputs: list[str], as_json: bool) -> bool:
    """Show each entry's answer to each input, and tell whether all are right."""
    from harness.cli.output_view import sample_views

    samples = [checking.samples_of(judge, result, inputs) for result in results]
    if as_json:
        print_json(checking.sampled_document(judge, results, samples, progress))
    else:
        views = []
        for result, own in zip(results, samples, strict=True):
            views += sample_views(result, own)
        for number, view in enumerate(views):
            if number > 0:
                out.print()
            out.print(view)
    return all(map(checking.are_right, samples))


def _restore(judge: Judge, file: Path, puzzle: str | None) -> None:
    from harness.features.check.restoring import restore

    done = restore(judge, file, puzzle)
    size = size_of(done.shortest)
    if not done.is_put_back:
        log.warning(f"{file} passes, and the kept {size} would save nothing; it is left as it is.")
    elif done.aside:
        log.warning(f"Put back the version of {size}. The other is in {done.aside}")
    else:
        log.warning(f"Put back the version of {size}.")
