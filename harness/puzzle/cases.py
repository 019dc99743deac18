"""This module reads case files."""

import json
from pathlib import Path

from msgspec import Raw, Struct

from harness import files
from harness.errors import FileError, did_you_mean
from harness.puzzle.documents import TOO_DEEP, parse_json, parse_toml
from harness.puzzle.kinds import KINDS, NO_INPUT, TEXT, Case

MOST_FILE_MIB = 32
ANSWER_SUFFIXES = (".out", ".ans")

_INPUT_KEYS = ("input", "argv", "args")
_ANSWER_KEYS = ("output", "returns")


class _WrittenCase(Struct, forbid_unknown_fields=True):
    name: str | int | None = None
    input: Raw = Raw()
    argv: Raw = Raw()
    args: Raw = Raw()
    output: Raw = Raw()
    returns: Raw = Raw()

    def has(self, key: str) -> bool:
        """Tell whether a key is given. A null stands for a key left out, except as a result."""
        value: Raw = getattr(self, key)
        if key != "returns" and value == Raw(b"null"):
            return False
        return bool(value)


def from_json(path: Path, data: bytes, label: str = "") -> list[Case]:
    """Read a list of cases. One without a name is called by `label`, or by its file's name."""
    label = files.printable_name(label or path.name)
    cases = []
    for number, written in enumerate(parse_json(path, data, list[_WrittenCase]), 1):
        name = f"{label} #{number}"
        if written.name is not None:
            name = str(written.name)
        try:
            cases.append(_case(name, written))
        except ValueError as error:
            raise FileError(path, f"case '{name}': {error}") from error
    return cases


def _case(name: str, written: _WrittenCase) -> Case:
    kinds = [KINDS[key] for key in _INPUT_KEYS if written.has(key)]
    answer_keys = [key for key in _ANSWER_KEYS if written.has(key)]
    kind = next(iter(kinds), NO_INPUT)
    if len(kinds) > 1 or any(key != kind.answer_key for key in answer_keys):
        raise ValueError("it needs input and output, argv and output, or args and returns")
    given = kind.read_input(getattr(written, kind.name, Raw()))
    if not answer_keys:
        return Case(name, given, None, kind)
    return Case(name, given, kind.read_answer(getattr(written, kind.answer_key)), kind)


def from_toml(path: Path, data: bytes, label: str = "") -> list[Case]:
    table = parse_toml(path, data)
    cases = table.pop("case", [])
    if table:
        key = next(iter(table))
        advice = did_you_mean(key, ["case"]) or "; each case starts with [[case]]"
        raise FileError(path, f"unknown key '{key}'{advice}")
    if not isinstance(cases, list):
        raise FileError(path, "each case starts with [[case]], in double brackets")
    try:
        as_json = json.dumps(cases, allow_nan=False, ensure_ascii=False).encode()
    except (TypeError, ValueError) as error:
        raise FileError(path, "holds a date, nan or inf, which is not a JSON value") from error
    except RecursionError as error:
        raise FileError(path, TOO_DEEP) from error
    return from_json(path, as_json, label)


PARSERS = {".toml": from_toml, ".json": from_json}


def is_other_data(path: Path, data: bytes) -> bool:
    """Tell whether a file is sound TOML or JSON that never names a case's input or answer."""
    if any(key.encode() in data for key in (*_INPUT_KEYS, *_ANSWER_KEYS, "[[case")):
        return False
    try:
        if path.suffix.lower() == ".toml":
            parse_toml(path, data)
        else:
            parse_json(path, data, Raw)
    except FileError:
        return False
    return True


def from_pair(folder: Path, pair: dict[Path, bytes]) -> tuple[Path, Case]:
    """Return the `.in` file among those of one name, and the case that it makes with its answer."""
    texts = {path: files.decode(path, data) for path, data in pair.items()}
    questions = [path for path in pair if path.suffix.lower() not in ANSWER_SUFFIXES]
    if len(questions) != 1:
        first = next(iter(pair))
        raise FileError(first, f"needs one {first.stem}.in beside it")
    [question] = questions
    answers = {text.removesuffix("\n") for path, text in texts.items() if path != question}
    if len(answers) > 1:
        raise FileError(question, "has two answers that differ")
    notes = []
    for path, text in texts.items():
        if oddity := _unseen_in_an_editor(text.removesuffix("\n")):
            notes.append(f"{files.printable_name(path.name)} {oddity}, which is part of the case")
    return question, Case(
        name=files.printable_name(question.relative_to(folder).with_suffix("").as_posix()),
        input=texts[question].removesuffix("\n"),
        output=next(iter(answers), None),
        kind=TEXT,
        note="; ".join(notes),
        has_no_line=not texts[question],
    )


def _unseen_in_an_editor(text: str) -> str | None:
    _, newline, last = text.rpartition("\n")
    if newline and not last.strip():
        return "ends with a blank line"
    if "\r" in text:
        return "holds a lone carriage return"
    return None
