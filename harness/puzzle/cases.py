"""Case files: reading them, and adding a case to one."""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Raw, Struct

from harness import files
from harness.case.kinds import KINDS, NO_INPUT, TEXT, Case
from harness.errors import FileError, did_you_mean
from harness.puzzle.documents import TOO_DEEP, parse_json, parse_toml

MOST_FILE_MIB = 32
ANSWER_SUFFIXES = (".out", ".ans")

_SAVED_STEM = "hunted"


class _Written(Struct, forbid_unknown_fields=True):
    name: str | int | None = None
    input: Raw = Raw()
    argv: Raw = Raw()
    args: Raw = Raw()
    output: Raw = Raw()
    returns: Raw = Raw()


def from_json(path: Path, data: bytes) -> list[Case]:
    cases, file_name = [], files.printable_name(path.name)
    for number, written in enumerate(parse_json(path, data, list[_Written]), 1):
        name = f"{file_name} #{number}" if written.name is None else str(written.name)
        try:
            cases.append(_case(name, written))
        except ValueError as error:
            raise FileError(path, f"case '{name}': {error}") from error
    return cases


def _case(name: str, written: _Written) -> Case:
    # A null stands for a key left out, except as a result.
    keys = [key for key in ("input", "argv", "args", "output") if getattr(written, key)]
    keys = [key for key in keys if getattr(written, key) != Raw(b"null")]
    kind, *others = [KINDS[key] for key in keys if key in KINDS] or [NO_INPUT]
    answers = ["output"] * ("output" in keys) + ["returns"] * bool(written.returns)
    if others or answers not in ([], [kind.answer_key]):
        raise ValueError("it needs input and output, argv and output, or args and returns")
    given = kind.read_input(getattr(written, kind.name, Raw()))
    answer = kind.read_answer(getattr(written, kind.answer_key)) if answers else None
    return Case(name, given, answer, kind)


def from_toml(path: Path, data: bytes) -> list[Case]:
    table = parse_toml(path, data)
    cases = table.pop("case", [])
    if table:
        key = next(iter(table))
        advice = did_you_mean(key, ["case"]) or "; each case starts with [[case]]"
        raise FileError(path, f"unknown key '{key}'{advice}")
    if not isinstance(cases, list):
        raise FileError(path, "each case starts with [[case]], in double brackets")
    try:
        return from_json(path, json.dumps(cases, allow_nan=False, ensure_ascii=False).encode())
    except (TypeError, ValueError) as error:
        raise FileError(path, "holds a date, nan or inf, which is not a JSON value") from error
    except RecursionError as error:
        raise FileError(path, TOO_DEEP) from error


PARSERS = {".toml": from_toml, ".json": from_json}


def from_pair(folder: Path, pair: dict[Path, bytes]) -> tuple[Path, Case]:
    """The `.in` file among those of one name, and the case that it makes with its answer."""
    texts = {path: files.decode(path, data).removesuffix("\n") for path, data in pair.items()}
    notes = [
        f"{files.printable_name(path.name)} ends with a blank line, which is part of the case"
        for path, text in texts.items()
        if text.endswith("\n")
    ]
    answers = {texts.pop(path) for path in pair if path.suffix.lower() in ANSWER_SUFFIXES}
    if len(texts) != 1:
        first = next(iter(pair))
        raise FileError(first, f"needs one {first.stem}.in beside it")
    [(path, text)] = texts.items()
    if len(answers) > 1:
        raise FileError(path, "has two answers that differ")
    name = files.printable_name(path.relative_to(folder).with_suffix("").as_posix())
    return path, Case(name, text, next(iter(answers), None), TEXT, note="; ".join(notes))


def append(folder: Path, case: Case, number: int = 1) -> Path:
    """Add a case to the first file of saved cases that can take it."""
    extension, text = case.kind.as_file(case)
    name = f"{_SAVED_STEM}-{number}{extension}" if number > 1 else _SAVED_STEM + extension
    found = files.find(folder, name)
    path = found or folder / name
    try:
        data = _joined(files.read_bytes(path, MOST_FILE_MIB), text) if found else text.encode()
        if len(data) > MOST_FILE_MIB << 20:
            raise FileError(path, f"would be larger than the limit of {MOST_FILE_MIB} MiB")
        PARSERS[extension](path, data)
    except FileError:
        if found:  # Its size or its style lets it take no more.
            return append(folder, case, number + 1)
        raise
    files.replace(path, data)
    return path


def _joined(old: bytes, text: str) -> bytes:
    """A file with one more case, in its own line ends."""
    newline = b"\r\n" if b"\r\n" in old else b"\n"
    new, old = text.encode().replace(b"\n", newline), old.rstrip()
    if text.startswith("[[case]]"):
        return old + 2 * newline + new if old else new
    items = old.removesuffix(b"]").rstrip()
    return items + (b"" if items.endswith(b"[") else b"," + newline + b" ") + new[1:]


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """So that two hunts that end together both keep their case."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # Some network file systems have no locks.
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)
