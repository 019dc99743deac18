"""This module parses TOML and JSON into typed values."""

import re
import tomllib
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from harness import files
from harness.errors import FileError
from harness.puzzle import mistakes
from harness.puzzle.kinds import MOST_NESTING

MOST_SETTINGS_MIB = 1
TOO_DEEP = f"is nested deeper than the limit of {MOST_NESTING} levels"
MOST_KEY_PARTS = 16
MOST_KEY_DOTS = 50_000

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
    """Read a TOML file. Puzzles with the same rules share the result, so do not change it."""
    data = files.read_bytes(path, MOST_SETTINGS_MIB)
    settings = _last_settings.get(data)
    if settings is None:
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
        raise FileError(path, f"is not valid TOML: {error}") from error
    except RecursionError as error:
        raise FileError(path, TOO_DEEP) from error


def _refuse_long_keys(path: Path, text: str) -> None:
    """Refuse dotted keys that would stall `tomllib`, whose cost is the square of their parts."""
    if text.count(".") < MOST_KEY_PARTS:
        return
    dots = 0
    for found in re.finditer(_LONG_KEY, text):
        if not found["key"]:
            continue
        parts = len(list(islice(re.finditer(_KEY_PART, found[0]), MOST_KEY_PARTS + 1)))
        dots += parts - 1
        if parts > MOST_KEY_PARTS:
            line = text.count("\n", 0, found.start()) + 1
            cause = f"line {line} has a key of more than the limit of {MOST_KEY_PARTS} parts"
            raise FileError(path, cause)
        if dots > MOST_KEY_DOTS:
            raise FileError(path, f"its keys hold more than the limit of {MOST_KEY_DOTS:,} dots")


def parse_json(path: Path, data: bytes, shape: type[T]) -> T:
    text = files.decode(path, data)
    try:
        return msgspec.json.decode(text, type=shape)
    except msgspec.ValidationError as error:
        raise FileError(path, mistakes.of_shape(error, shape)) from error
    except msgspec.DecodeError as error:
        raise FileError(path, mistakes.of_json(error, text)) from error
    except RecursionError as error:
        raise FileError(path, TOO_DEEP) from error


def convert(path: Path, value: object, shape: type[T]) -> T:
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise FileError(path, mistakes.of_shape(error, shape)) from error
