"""This module packs an entry's file, and writes the result so that nothing is lost or leaked."""

import os
from itertools import count
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from harness import files, writing
from harness.entry.entry import most_file_bytes, with_content
from harness.entry.seal import SUFFIX
from harness.errors import FileError
from harness.features.pack.finalists import why_unfit
from harness.features.pack.pack import Packing, pack
from harness.features.rounds.ignoring import keep_out_of_git
from harness.judge.judge import Judge
from harness.judge.result import Result
from harness.notices import Progress, log
from harness.repository import CASES, Repository, find_root

_MOST_MIB = 256


class Saved(Struct, frozen=True):
    packing: Packing
    output: Path
    result: Result
    """This is the verdict of what the output holds now."""
    is_written: bool
    kept: Path | None = None
    """What the output held before is now in this file."""


def pack_file(
    judge: Judge,
    file: Path,
    puzzle: str | None,
    output: Path,
    seconds: float,
    proven: bool,
    progress: Progress,
) -> Saved:
    repository = judge.repository
    entry = repository.entry_at(file, puzzle)
    keep_out_of_git(repository, entry.puzzle, file)
    _check_output(repository, output)
    held = _contents(output)
    # The entry is read once, since the file may be saved again at any moment.
    original = b""
    if not entry.fault:
        original = files.read_bytes(file, _MOST_MIB)
        entry = repository.entry_from(entry, original)
    packing = pack(judge, entry, seconds, proven, progress)
    data = packing.data or original
    rival = _as_good(judge, held, packing.result)
    if _contents(output) != held:
        output, held, rival = _beside(output), None, None
    if rival and held != data:
        log.warning(f"{output} passes and is as short as what was found, so it is left as it is.")
    kept = None
    if rival is None:
        kept = _replace(output, held, data)
    keep_out_of_git(repository, entry.puzzle, output)
    result = rival or packing.result
    return Saved(packing, output, _at(repository, output, result), rival is None, kept)


def _check_output(repository: Repository, output: Path) -> None:
    if _is_among_cases(repository, output):
        raise FileError(output, f"is under {CASES}/, where a puzzle keeps its own files")
    if output.is_dir():
        raise FileError(output, "is a folder")
    if not output.parent.is_dir():
        raise FileError(output, "its folder does not exist")
    if output.is_symlink() or (output.exists() and not output.is_file()):
        raise FileError(output, "is not a regular file, so it is not replaced")
    if output.name.lower().endswith(SUFFIX):
        raise FileError(output, "is named as a seal, but would be plain; `golf seal` makes one")


def _is_among_cases(repository: Repository, output: Path) -> bool:
    """Tell whether a path leads into a puzzle's folder, by whatever links or letter case."""
    place = Path(os.path.realpath(output))
    folders = [repository.root / CASES]
    folders += [Path(item.path) for item in files.listing(folders[0]) if item.is_dir()]
    if other_root := find_root(place.parent):
        folders.append(other_root / CASES)
    parents = [parent for parent in place.parents if parent.is_dir()]
    return any(parent.samefile(folder) for parent in parents for folder in folders)


def _contents(path: Path) -> bytes | None:
    if not path.exists():
        return None
    return files.read_bytes(path, _MOST_MIB)


def _as_good(judge: Judge, held: bytes | None, found: Result) -> Result | None:
    """Return the verdict of what the output holds, if it passes and is at most as long.

    Another source of the same score would lose the ties that this one wins.
    """
    rules = judge.repository.rules(found.entry.puzzle)
    if held is None or len(held) > most_file_bytes(rules):
        return None
    there = with_content(found.entry, held, rules)
    if there.score is None or there.score > found.score or why_unfit(rules, there.source):
        return None
    result = judge.judge(there)
    if not result.passed:
        return None
    return result


def _beside(output: Path) -> Path:
    """Find a free name for the result, since its own file has been saved during the search."""
    other = output.with_stem(f"{output.stem}.packed")
    numbers = count(1)
    while os.path.lexists(other):
        other = output.with_stem(f"{output.stem}.packed{next(numbers)}")
    log.warning(f"{output} was saved during the search, so it is left as it is. See {other}.")
    return other


def _replace(output: Path, held: bytes | None, data: bytes) -> Path | None:
    """Write the output, and return where its old bytes are kept, if it had any."""
    kept = None
    if held and held != data:
        kept = writing.keep_copies({output.name: held}) / output.name
    files.replace(output, data)
    return kept


def _at(repository: Repository, output: Path, result: Result) -> Result:
    named = repository.entry_at(output, result.entry.puzzle)
    return Result(replace(result.entry, path=named.path, golfer=named.golfer), result.judgement)
