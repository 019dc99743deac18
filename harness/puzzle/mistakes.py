"""Words for a mistake in a TOML or JSON file, which its author can act on."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from harness.errors import did_you_mean
from harness.text import visible

_MOST_QUOTED = 200


def of_toml(path: Path, error: ValueError, text: str) -> str:
    return f"is not valid TOML: {_with_its_line(path, str(error), text)}"


def of_json(path: Path, error: msgspec.DecodeError, text: str) -> str:
    cause = str(error).removeprefix("JSON is malformed: ")
    if offset := re.search(r" \(byte (\d+)\)", cause):
        line = text.encode().count(b"\n", 0, int(offset[1])) + 1
        cause = cause.replace(offset[0], f" (at line {line})")
    cause = _with_its_line(path, cause, text) if text.strip() else "it is empty"
    return f"is not valid JSON: {cause}"


def of_shape(error: msgspec.ValidationError, shape: type[Any]) -> str:
    cause, _, place = str(error).partition(" - at ")
    place = re.sub(r"`?\$\.?|`", "", place)
    place = re.sub(r"^\[(\d+)\]\.?", lambda index: f"item {int(index[1]) + 1} ", place).strip()
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", cause, re.DOTALL):
        cause = f"unknown key '{unknown[1]}'{_suggest(unknown[1], shape)}"
    elif cause.startswith("Invalid enum value "):
        choices = _choices(msgspec.inspect.type_info(shape), re.findall(r"\w+(?![\w\]])", place))
        cause = f"{cause.removeprefix('Invalid enum value ')} is not one of: {', '.join(choices)}"
    return f"{place}: {cause}" if place else cause


def _with_its_line(path: Path, cause: str, text: str) -> str:
    """A pasted code fence or a no-break space is plain only once the line is shown."""
    place = re.search(r"\(at line (\d+)", cause)
    line = text.split("\n")[int(place[1]) - 1].strip(" \t") if place else ""
    is_shown = 0 < len(line) <= _MOST_QUOTED and not path.is_symlink()  # It may lead to a secret.
    return f"{cause}: {visible(line)}" if is_shown else cause


def _choices(shape: msgspec.inspect.Type, keys: list[str]) -> Iterator[str]:
    """The values that may stand at the end of these keys."""
    match shape:
        case msgspec.inspect.LiteralType():
            yield from map(str, shape.values)
        case msgspec.inspect.CollectionType():
            yield from _choices(shape.item_type, keys)
        case msgspec.inspect.UnionType():
            yield from (value for each in shape.types for value in _choices(each, keys))
        case msgspec.inspect.StructType():
            for field in shape.fields:
                if [field.encode_name] == keys[:1]:
                    yield from _choices(field.type, keys[1:])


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
