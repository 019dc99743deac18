from concurrent.futures import FIRST_COMPLETED, wait
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Group
from rich.text import Text

from harness.board.document import document
from harness.cli.console import out, print_json, progress
from harness.cli.failure_view import failure_view
from harness.cli.options import (
    JsonFlag,
    PuzzleFlag,
    judging,
    note_labels,
    open_repository,
)
from harness.cli.verdict_view import (
    amount,
    fact,
    headline,
    named,
    place_facts,
    sample_view,
    size_of,
)
from harness.entry.entry import Entry, name_entry
from harness.errors import FileError, GolfError
from harness.features.check.advice import Advice, advise
from harness.features.check.sample import sample, typed_case
from harness.features.score.placing import may_precede, place_of, rows_of, with_rivals
from harness.features.watch.kept import Kept, by_score, first_passing
from harness.judge.judge import Judge, Options, outcome_of
from harness.judge.result import Result
from harness.notices import collected, log
from harness.shorten.hints import find_hints
from harness.text import plural, visible

# With no rival's verdict for this long, the rank is given as a bound.
_PATIENCE_SECONDS = 3
_MOST_BYTES_HINTED = 1024


@judging
def command(
    options: Options,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="The entries to judge.")],
    puzzle: PuzzleFlag = None,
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
    """Judge entries, show their rank, and explain any failure.

    Example: golf check --watch solutions/remind/you.py
    """
    if watch and files[1:]:
        raise GolfError("--watch takes one file")
    repository = open_repository(files[0])
    if restore:
        with Judge(repository, options) as judge:
            for file in files:
                _restore(judge, file, puzzle)
    if watch:
        from harness.cli import watch_view

        return watch_view.watch(repository, files[0], puzzle, options, inputs or [], as_json)
    given = {
        repository.entry_at(file, puzzle, sealed=not inputs): named(file, puzzle) for file in files
    }
    note_labels(repository, given)
    with Judge(repository, options) as judge:
        judged = collected(judge.judge_all(given), progress, "Judging", len(given))
        by_entry = {result.entry: result for result in judged}
        results = [by_entry[entry] for entry in given]
        is_well = all(result.passed for result in results)
        if inputs:
            is_well = _try_inputs(judge, results, inputs, as_json)
        elif as_json:
            extras = [{"advice": advise(judge, each) if each.failure else None} for each in results]
            _print_document(judge, results, extras)
        else:
            _explain(judge, results, given)
    raise typer.Exit(0 if is_well else 1)


def _print_document(judge: Judge, results: list[Result], extras: list[dict[str, Any]]) -> None:
    printed = document(rows_of(judge, results, progress), judge.sandbox, judge.runtimes.versions)
    for entry, extra in zip(printed["entries"], extras, strict=True):
        entry |= extra
    print_json(printed)


def _explain(judge: Judge, results: list[Result], names: dict[Entry, str]) -> None:
    repository = judge.repository
    verdicts: dict[str, Result | None] = {result.entry.path: result for result in results}
    passing = [result.entry for result in results if result.passed]
    field = with_rivals(repository, passing) if passing else []
    for number, result in enumerate(results):
        entry, rules = result.entry, repository.rules(result.entry.puzzle)
        out.print("\n" * bool(number), headline(result), sep="", soft_wrap=True)
        if result.failure:
            out.print(failure_view(result.failure))
            if facts := _advice_facts(advise(judge, result), result.failure.generated):
                out.print("", *facts, sep="\n", soft_wrap=True)
            continue
        new = [rival for rival in field if may_precede(rival, entry) and rival.path not in verdicts]
        verdicts |= _judge_rivals(judge, new)
        rivals = [(each, verdicts.get(each.path)) for each in field]
        place = place_of(repository, entry, rivals, judge.cache)
        facts = list(place_facts(result, place, rules))
        if uses := result.judgement.reading.uses(result.form):
            facts.append(fact("uses", visible("; ".join(uses))))
        if not entry.sealed and (current := repository.open_round(entry.puzzle)):
            how = f"{current.name} takes only sealed entries: `golf seal {names[entry]}`"
            facts.append(fact("round", visible(how)))
        is_short = len(entry.source) <= _MOST_BYTES_HINTED and not entry.sealed
        if is_short and (
            free := find_hints(entry, rules.count, repository.puzzle(entry.puzzle)).saving
        ):
            command = visible(f"golf count {names[entry]}")
            facts.append(fact("free", amount(free, entry), (f"; `{command}` shows where", "dim")))
        out.print(*facts, sep="\n", soft_wrap=True)
        if place.unjudged:
            log.warning(
                f"Not waiting for slow rivals; `golf score {entry.puzzle}` judges them once."
            )


def _advice_facts(advice: Advice, is_generated: bool) -> list[Text]:
    facts = []
    if advice.cases > 1:
        cases = plural(advice.cases, "surprise case" if is_generated else "shared case")
        bound = "at least " * (advice.tried < advice.cases)
        facts.append(fact("fails", f"{bound}{advice.failed:,} of {cases}"))
    if advice.is_right_alone:
        facts.append(fact("alone", "this case is right; does it keep state between calls?"))
    if advice.setting:
        facts.append(fact("rules", visible(f"it would pass if the puzzle had {advice.setting}")))
    return facts


def _judge_rivals(judge: Judge, rivals: list[Entry]) -> dict[str, Result | None]:
    if not rivals:
        return {}
    suite = judge.repository.suite(rivals[0].puzzle)
    futures = {rival.path: judge.start(rival, suite) for rival in rivals}
    running = set(futures.values())
    with progress("Judging rivals", len(running)) as advance:
        while running and (done := wait(running, _PATIENCE_SECONDS, FIRST_COMPLETED).done):
            running -= done
            advance(len(done))
    return {path: outcome_of(future) for path, future in futures.items()}


def _try_inputs(judge: Judge, results: list[Result], inputs: list[str], as_json: bool) -> bool:
    is_well, extras, gap = True, [], ""
    for result in results:
        samples = []
        if judge.repository.has_puzzle(result.entry.puzzle):
            suite = judge.repository.suite(result.entry.puzzle)
            cases = [typed_case(suite, typed) for typed in inputs]
            samples = [*filter(None, (sample(judge, suite, result, case) for case in cases))]
        is_well &= bool(samples) and all(each.matches is not False for each in samples)
        objects = [each.as_json() for each in samples]
        extras.append({"sample": objects[-1] if objects else None, "samples": objects})
        views = [sample_view(each, result.entry.path) for each in samples]
        if result.failure and not views:
            views = [Group(headline(result), failure_view(result.failure))]
        for view in [] if as_json else views:
            out.print(gap, end="")
            out.print(view)
            gap = "\n"
    if as_json:
        _print_document(judge, results, extras)
    return is_well


def _restore(judge: Judge, file: Path, puzzle: str | None) -> None:
    repository, is_gone = judge.repository, not file.exists()
    if is_gone:
        name = repository.puzzle(puzzle or file.absolute().parent.name).name
        entry = name_entry(str(file), name, repository.config.languages)
    else:
        entry = repository.entry_at(file, puzzle)
    kept = Kept(file, entry.puzzle)
    shortest = first_passing(judge, kept.versions(repository, entry))
    if shortest is None:
        raise FileError(file, "has no kept version that passes; `check --watch` keeps them")
    size = size_of(shortest.entry)
    if by_score(entry) <= shortest.score and judge.judge(entry).passed:
        log.warning(f"{file} passes, and is no longer than the kept {size}; it is left as it is.")
    else:
        aside = kept.put_back(shortest.entry)
        log.warning(f"Put back the version of {size}." + f" The other is in {aside}" * bool(aside))
