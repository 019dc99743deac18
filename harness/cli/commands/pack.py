import os
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import replace
from rich.text import Text

from harness import files
from harness.board.document import document
from harness.cli.console import out, print_json, progress
from harness.cli.options import JsonFlag, PuzzleFlag, judging, open_repository
from harness.cli.step_view import show_steps
from harness.cli.verdict_view import amount, fact
from harness.entry.entry import Entry, with_file
from harness.errors import FileError, GolfError
from harness.features.score.placing import rows_of
from harness.judge.judge import Judge, Options
from harness.judge.result import Result
from harness.notices import log
from harness.shorten.pack import SECONDS, Packing, pack
from harness.text import plural, visible

_MOST_SECONDS = 86_400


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
    if not 0 <= seconds <= _MOST_SECONDS:
        raise GolfError(f"--seconds must be from 0 to {_MOST_SECONDS:,}")
    repository = open_repository(file)
    saved, held = _contents(file), _contents(output)
    entry = repository.entry_at(file, puzzle)
    if output.is_dir() or not output.parent.is_dir():
        raise FileError(output, "is a folder" if output.is_dir() else "its folder does not exist")
    if output.is_symlink() or (output.exists() and not output.is_file()):
        raise FileError(output, "is not a regular file, so it is not replaced")
    with Judge(repository, options) as judge:
        packing = pack(judge, entry, seconds, proven, progress)
        data = packing.best.data if packing.best.steps else saved or b""
        is_beaten = _holds_better(judge, output, packing.result)
        if _contents(output) != held:
            output, is_beaten = _beside(output), False
        if not is_beaten:
            files.replace(output, data)
        if as_json:
            rows = rows_of(judge, [judge.judge(repository.entry_at(output, entry.puzzle))])
    if (is_beaten and packing.best.steps) or (is_beaten and held != saved):
        log.warning(f"{output} passes and is as short as what was found, so it is left as it is.")
    if as_json:
        details = {
            "original_score": entry.score,
            "steps": [step.name for step in packing.best.steps],
            "rewrites": packing.best.steps,
            "fresh_inputs": packing.fresh_inputs,
            "interrupted": packing.was_interrupted,
        }
        print_json(document(rows, judge.sandbox, judge.runtimes.versions) | {"pack": details})
    else:
        _show(entry, packing, None if is_beaten else output)
    if packing.was_interrupted:
        raise KeyboardInterrupt


def _contents(path: Path) -> bytes | None:
    with suppress(FileError):
        return files.read_bytes(path, most_mib=256)
    return None


def _beside(output: Path) -> Path:
    """A free name for the result, since its own file has been saved during the search."""
    names = (f"{output.stem}.packed{number or ''}{output.suffix}" for number in count())
    other = next(path for name in names if not os.path.lexists(path := output.with_name(name)))
    log.warning(f"{output} was saved during the search, so it is left as it is. See {other}.")
    return other


def _holds_better(judge: Judge, output: Path, found: Result) -> bool:
    """Or as good: another source of the same score would lose the ties that this one wins."""
    if not output.exists():
        return False
    rules = judge.repository.rules(found.entry.puzzle)
    there = with_file(replace(found.entry, receipt=None), output, rules)
    return there.score is not None and there.score <= found.score and judge.judge(there).passed


def _show(entry: Entry, packing: Packing, output: Path | None) -> None:
    best, before = packing.best, packing.original.score
    line = Text.assemble(visible(entry.path), "  ")
    if best.steps:
        show_steps("Steps", best.steps)
        out.print()
        line.append(f"{before:,} → {amount(best.score, entry)}", "bold")
        line.append(f" ({best.score - before:+,})", "green")
    else:
        line.append(f"{amount(best.score, entry)}; nothing shorter was found", "bold")
    fresh = f" and {packing.fresh_inputs:,} fresh inputs" if packing.fresh_inputs else ""
    failed = f"; {plural(packing.rejected, 'shorter form')} did not" if packing.rejected else ""
    facts = [fact("passes", f"the puzzle's cases{fresh}{failed}")]
    if packing.was_interrupted:
        facts.append(fact("search", "interrupted"))
    if output:
        facts.append(fact("wrote", visible(str(output))))
    out.print(line, *facts, sep="\n", soft_wrap=True)
