"""This module words a mistake in a TOML or JSON file so that its author can act on it."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from harness.errors import did_you_mean


def of_json(error: msgspec.DecodeError, text: str) -> str:
    """Word a fault of syntax by its line, where msgspec gives its byte."""
    cause = str(error).removeprefix("JSON is malformed: ")
    if offset := re.search(r" \(byte (\d+)\)", cause):
        line = text.encode().count(b"\n", 0, int(offset[1])) + 1
        cause = cause.replace(offset[0], f" (at line {line})")
    return f"is not valid JSON: {cause}"


def of_shape(error: msgspec.ValidationError, shape: type[Any]) -> str:
    """Word a wrong key or value, with the keys or values that would be right."""
    cause, _, place = str(error).partition(" - at ")
    place = re.sub(r"`?\$\.?|`", "", place)
    place = re.sub(r"^\[(\d+)\]\.?", lambda index: f"item {int(index[1]) + 1} ", place).strip()
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", cause, re.DOTALL):
        cause = f"unknown key '{unknown[1]}'{_suggest(unknown[1], shape)}"
    elif cause.startswith("Invalid enum value "):
        choices = _choices(msgspec.inspect.type_info(shape), re.findall(r"\w+(?![\w\]])", place))
        cause = f"{cause.removeprefix('Invalid enum value ')} is not one of: {', '.join(choices)}"
    if not place:
        return cause
    return f"{place}: {cause}"


def _choices(shape: msgspec.inspect.Type, keys: list[str]) -> Iterator[str]:
    """Yield the values that may stand at the end of these keys."""
    match shape:
        case msgspec.inspect.LiteralType():
            yield from map(str, shape.values)
        case msgspec.inspect.BoolType():
            yield from ("true", "false")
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
    if homes[key]:
        return f"; it belongs under [{homes[key]}]"
    return "; it belongs above the first [table]"


def _keys(shape: msgspec.inspect.Type, table: str = "") -> Iterator[tuple[str, str]]:
    """Yield every key of a shape, with the table that holds it."""
    if isinstance(shape, msgspec.inspect.CollectionType):
        yield from _keys(shape.item_type, table)
    elif isinstance(shape, msgspec.inspect.StructType):
        for field in shape.fields:
            yield field.encode_name, table
            yield from _keys(field.type, field.encode_name)
