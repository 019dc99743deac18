"""Reading case files."""

import json
from pathlib import Path

from msgspec import Raw, Struct

from harness import files
from harness.errors import FileError, did_you_mean
from harness.puzzle.documents import TOO_DEEP, parse_json, parse_toml
from harness.puzzle.kinds import KINDS, NO_INPUT, TEXT, Case

MOST_FILE_MIB = 32
ANSWER_SUFFIXES = (".out", ".ans")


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
        f"{files.printable_name(path.name)} {oddity}, which is part of the case"
        for path, text in texts.items()
        if (oddity := _unseen_in_an_editor(text))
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


def _unseen_in_an_editor(text: str) -> str:
    _, newline, last = text.rpartition("\n")
    if newline and not last.strip():
        return "ends with a blank line"
    return "holds a lone carriage return" * ("\r" in text)
