"""Parsing TOML and JSON into typed values, with errors that an author can act on."""

import re
import tomllib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from harness import files
from harness.case.kinds import MOST_NESTING
from harness.errors import FileError, did_you_mean
from harness.text import visible

MOST_SETTINGS_MIB = 1
TOO_DEEP = f"is nested deeper than the limit of {MOST_NESTING} levels"
MOST_KEY_PARTS = 16
MOST_KEY_DOTS = 50_000

_MOST_QUOTED = 200
_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]++|\\.)*+"|'[^'\n]*+')"""
# Strings and comments are matched too, to be passed over. One left open runs to its end.
_LONG_KEY = "|".join(
    [
        r'"""(?:[^"\\]++|\\[\s\S]|"(?!""))*+"{0,5}',
        r"'''(?:[^']++|'(?!''))*+'{0,5}",
        rf"(?P<key>{_KEY_PART}(?:[ \t]*+\.[ \t]*+{_KEY_PART}){{2,}}+)",
        _KEY_PART,
        r"""[#"'].*""",
    ]
)

T = TypeVar("T")

_last_settings: dict[bytes, dict[str, Any]] = {}


def read_settings(path: Path) -> dict[str, Any]:
    """Do not change the result: a contest's puzzles have the same rules, and share one parse."""
    data = files.read_bytes(path, MOST_SETTINGS_MIB)
    if (settings := _last_settings.get(data)) is None:
        settings = parse_toml(path, data)
        _last_settings.clear()
        _last_settings[data] = settings
    return settings


def parse_toml(path: Path, data: bytes) -> dict[str, Any]:
    text = files.decode(path, data)
    _refuse_long_keys(path, text)
    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise FileError(
            path, f"is not valid TOML: {_with_its_line(path, str(error), text)}"
        ) from error
    except RecursionError as error:
        raise FileError(path, TOO_DEEP) from error


def _refuse_long_keys(path: Path, text: str) -> None:
    """`tomllib` takes a kilobyte for each part of a dotted key, and the square for a long one."""
    dots = 0
    for found in re.finditer(_LONG_KEY, text) if text.count(".") >= MOST_KEY_PARTS else ():
        if found["key"]:
            parts = sum(1 for _ in islice(re.finditer(_KEY_PART, found[0]), MOST_KEY_PARTS + 1))
            dots += parts - 1
            if parts > MOST_KEY_PARTS:
                line = text.count("\n", 0, found.start()) + 1
                cause = f"line {line} has a key of more than the limit of {MOST_KEY_PARTS} parts"
                raise FileError(path, cause)
            if dots > MOST_KEY_DOTS:
                raise FileError(
                    path, f"its keys hold more than the limit of {MOST_KEY_DOTS:,} dots"
                )


def parse_json(path: Path, data: bytes, shape: type[T]) -> T:
    text = files.decode(path, data)
    data = text.encode()
    try:
        return msgspec.json.decode(data, type=shape)
    except msgspec.ValidationError as error:
        raise FileError(path, _explain(error, shape)) from error
    except msgspec.DecodeError as error:
        cause = str(error).removeprefix("JSON is malformed: ")
        if offset := re.search(r" \(byte (\d+)\)", cause):
            line = data.count(b"\n", 0, int(offset[1])) + 1
            cause = cause.replace(offset[0], f" (at line {line})")
        cause = _with_its_line(path, cause, text) if text.strip() else "it is empty"
        raise FileError(path, f"is not valid JSON: {cause}") from error
    except RecursionError as error:
        raise FileError(path, TOO_DEEP) from error


def convert(path: Path, value: object, shape: type[T]) -> T:
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise FileError(path, _explain(error, shape)) from error


def _with_its_line(path: Path, cause: str, text: str) -> str:
    """A pasted code fence or a no-break space is plain only once the line is shown."""
    place = re.search(r"\(at line (\d+)", cause)
    line = text.split("\n")[int(place[1]) - 1].strip(" \t") if place else ""
    is_shown = 0 < len(line) <= _MOST_QUOTED and not path.is_symlink()  # It may lead to a secret.
    return f"{cause}: {visible(line)}" if is_shown else cause


def _explain(error: msgspec.ValidationError, shape: type[Any]) -> str:
    cause, _, place = str(error).partition(" - at ")
    place = re.sub(r"`?\$\.?|`", "", place)
    place = re.sub(r"^\[(\d+)\]\.?", lambda index: f"item {int(index[1]) + 1} ", place).strip()
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", cause, re.DOTALL):
        cause = f"unknown key '{unknown[1]}'{_suggest(unknown[1], shape)}"
    return f"{place}: {cause}" if place else cause


def _suggest(key: str, shape: type[Any]) -> str:
    homes = dict(_keys(msgspec.inspect.type_info(shape)))
    if key not in homes:
        return did_you_mean(key, homes)
    return f"; it belongs {f'under [{homes[key]}]' if homes[key] else 'above the first [table]'}"


def _keys(shape: msgspec.inspect.Type, table: str = "") -> Iterator[tuple[str, str]]:
    """Every key of a shape, with the table that holds it."""
    if isinstance(shape, msgspec.inspect.CollectionType):
        yield from _keys(shape.item_type, table)
    elif isinstance(shape, msgspec.inspect.StructType):
        for field in shape.fields:
            yield field.encode_name, table
            yield from _keys(field.type, field.encode_name)
