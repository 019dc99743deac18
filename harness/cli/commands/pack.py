from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from harness.board.document import document
from harness.cli.console import out, print_json, progress
from harness.cli.options import JsonFlag, PuzzleFlag, judging, open_repository
from harness.cli.step_view import show_steps
from harness.cli.verdict_view import amount, fact
from harness.features.pack.pack import SECONDS
from harness.features.pack.saving import Saved, pack_file
from harness.features.score.placing import rows_of
from harness.judge.judge import Judge, Options
from harness.notices import log
from harness.text import every_blank_shown, plural


@judging
def command(
    options: Options,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The Python entry to pack.")],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="OUT", help="Where to write; FILE to replace it."),
    ],
    puzzle: PuzzleFlag = None,
    seconds: Annotated[
        float,
        typer.Option(metavar="S", help="How long to search. The final judging comes on top."),
    ] = SECONDS,
    proven: Annotated[
        bool, typer.Option("--proven", help="Only rewrites that keep the meaning for every input.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write the shortest form found of an entry that still passes.

    It rewrites, renames and compresses, judges the result on fresh inputs too, and explains each
    step. Ctrl-C writes the best that has passed so far.

    Example: golf pack solutions/remind/you.py -o solutions/remind/you.packed.py
    """
    with Judge(open_repository(file), options) as judge:
        saved = pack_file(judge, file, puzzle, output, seconds, proven, progress)
        if as_json:
            _print_document(judge, saved)
        else:
            _show(saved)
    if saved.packing.was_interrupted:
        raise KeyboardInterrupt


def _print_document(judge: Judge, saved: Saved) -> None:
    packing, kept = saved.packing, None
    if saved.kept:
        kept = str(saved.kept)
        log.warning(f"The old {saved.output} is kept as {kept}")
    details = {
        "original_score": packing.original.score,
        "steps": [step.name for step in packing.steps],
        "rewrites": packing.steps,
        "fresh_inputs": packing.fresh_inputs,
        "interrupted": packing.was_interrupted,
        "kept": kept,
    }
    rows = rows_of(judge, [saved.result])
    print_json(document(rows, judge.sandbox, judge.runtimes.versions) | {"pack": details})


def _show(saved: Saved) -> None:
    packing, entry = saved.packing, saved.packing.original.entry
    before, after = packing.original.score, packing.result.score
    headline = Text.assemble(every_blank_shown(entry.path), "  ")
    if packing.steps:
        show_steps("Steps", packing.steps)
        out.print()
        headline.append(f"{before:,} → {amount(after, entry)}", "bold")
        headline.append(f" ({after - before:+,})", "green")
    else:
        headline.append(f"{amount(after, entry)}; nothing shorter was found", "bold")
    passed = "the puzzle's cases"
    if packing.fresh_inputs:
        passed += f" and {packing.fresh_inputs:,} fresh inputs"
    if packing.rejected:
        passed += f"; {plural(packing.rejected, 'shorter form')} did not"
    facts = [fact("passes", passed)]
    if packing.was_interrupted:
        facts.append(fact("search", "interrupted"))
    if saved.is_written:
        facts.append(fact("wrote", every_blank_shown(str(saved.output))))
    if saved.kept:
        facts.append(fact("kept", "the old file as ", every_blank_shown(str(saved.kept))))
    out.print(headline, *facts, sep="\n", soft_wrap=True)
