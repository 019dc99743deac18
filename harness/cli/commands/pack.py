from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import replace
from rich.text import Text

from harness import files
from harness.board.document import document
from harness.board.placing import rows_of
from harness.cli.console import notify, out, print_json, progress
from harness.cli.options import JsonFlag, PuzzleFlag, judging, open_judge, open_repository
from harness.cli.verdict_view import fact
from harness.entry.entry import Entry, with_file
from harness.errors import FileError
from harness.judge.judge import Judge, Options
from harness.shorten.pack import Packing, pack
from harness.text import plural, visible


@judging
def command(
    options: Options,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The Python entry to pack.")],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="OUT", help="Where to write; FILE to replace it."),
    ],
    puzzle: PuzzleFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Write the shortest form found of an entry that still passes.

    It tries minifying, renaming and deflating, and judges the results on fresh inputs too.

    Example: golf pack solutions/remind/you.py -o solutions/remind/you.packed.py
    """
    repository = open_repository(file)
    entry = repository.entry_at(file, puzzle)
    if output.is_dir() or not output.parent.is_dir():
        raise FileError(output, "is a folder" if output.is_dir() else "its folder does not exist")
    if output.is_symlink() or (output.exists() and not output.is_file()):
        raise FileError(output, "is not a regular file, so it is not replaced")
    saved = file.read_bytes() if entry.receipt else b""
    with open_judge(repository, options) as judge, progress("Packing", None) as advance:
        packing = pack(judge, entry, advance)
        is_beaten = _holds_better(judge, output, packing.result.entry)
        if not is_beaten:
            files.replace(output, packing.best.data if packing.best.steps else saved)
        if as_json:
            written = judge.judge(repository.entry_at(output, entry.puzzle))
            rows = rows_of(judge, [written])
    if is_beaten:
        notify(f"{output} passes and is no longer than what was found, so it is left as it is.")
    if as_json:
        details = {"original_score": entry.score, "steps": packing.best.steps}
        print_json(document(rows, judge.sandbox, judge.runtimes.versions) | {"pack": details})
    else:
        _show(entry, packing, None if is_beaten else output)


def _holds_better(judge: Judge, output: Path, found: Entry) -> bool:
    """Or as good: another source of the same score would lose the ties that this one wins."""
    if not output.exists():
        return False
    there = with_file(replace(found, receipt=None), output, judge.repository.rules(found.puzzle))
    return (there.score or 0) <= (found.score or 0) and judge.judge(there).passed


def _show(entry: Entry, packing: Packing, output: Path | None) -> None:
    before, after = entry.score or 0, packing.result.entry.score or 0
    line = Text.assemble(visible(entry.path), "  ")
    if after < before:
        line.append(f"{before:,} → {plural(after, 'byte')}", "bold")
        line.append(f" ({after - before:+,})", "green")
    else:
        line.append(f"{plural(before, 'byte')}; nothing shorter was found", "bold")
    facts = [fact("how", ", ".join(packing.best.steps))] if packing.best.steps else []
    fresh = f" and {packing.fresh_inputs} fresh inputs" if packing.fresh_inputs else ""
    failed = f"; {plural(packing.rejected, 'shorter form')} did not" if packing.rejected else ""
    facts.append(fact("passes", f"the puzzle's cases{fresh}{failed}"))
    if output:
        facts.append(fact("wrote", visible(str(output))))
    out.print(line, *facts, sep="\n", soft_wrap=True)
