"""This module writes a function's result as JSON: the value, or the text that its shape means.

Importing `json` would take as long as a hundred calls. It also knows no size limit and no lazy
list, stops at 4,300 digits, and writes two surrogates just as it writes one character.
"""

import builtins
import sys
from marshal import dumps, loads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

# With this copy, the functions below survive an entry that overwrites a builtin.
__builtins__ = dict(vars(builtins))  # type: ignore[assignment]

_MOST_NESTING = 200
_MOST_SHOWN = 300
_CONTROLS = {code: f"\\u{code:04x}" for code in range(32)}
_BRACKETS_OF = {"list": ("[", "]"), "tuple": ("(", ")"), "set": ("{", "}"), "dict": ("{", "}")}
_TO_JSON = bytes.maketrans(b"()TF", b"[]tf")
_OF_NUMBERS = b"0123456789-+.[](),TrueFals"
_VIEWS: "tuple[type, ...]" = range, type({}.keys()), type({}.values()), type({}.items())


class Unusable(Exception):
    """The result is no answer. The argument is a clause, a type's name, or empty for None."""


class TooLarge(Exception):
    """The result is past the output limit, and may be endless."""


def as_json(value: object, most: int = sys.maxsize, lazy: bool = False) -> bytes:
    """Write a value in at most so many bytes. With `lazy`, an iterator stands for a list.

    A surrogate is written as UTF-8 would have it.
    """
    numbers = _as_plain_numbers(value)
    if numbers is not None:
        return numbers
    written = bytearray()
    open_ids: set[int] = set()

    def write(value: "Any") -> None:
        kind = type(value)
        if issubclass(kind, (str, int, float)) or value is None:
            written.extend(_scalar(value, most))
        elif id(value) in open_ids:
            raise Unusable("it holds itself")
        elif len(open_ids) > _MOST_NESTING:
            raise Unusable("it is nested too deeply")
        elif issubclass(kind, (list, tuple, dict)) or (lazy and _is_lazy(kind)):
            open_ids.add(id(value))
            if issubclass(kind, dict):
                write_object(value)
            else:
                write_array(value)
            open_ids.remove(id(value))
        else:
            raise Unusable(f"a {kind.__name__} has no JSON form")
        if len(written) > most:
            raise TooLarge

    def write_array(items: "Any") -> None:
        written.extend(b"[")
        for position, item in enumerate(items):
            if position:
                written.extend(b",")
            write(item)
        written.extend(b"]")

    def write_object(mapping: "Any") -> None:
        written.extend(b"{")
        for position, (key, item) in enumerate(mapping.items()):
            if position:
                written.extend(b",")
            written.extend(_key(key, most))
            write(item)
        written.extend(b"}")

    write(value)
    return bytes(written)


def _as_plain_numbers(value: object) -> "bytes | None":
    """Write nested lists of numbers and booleans quickly. Python prints them nearly as JSON."""
    if type(value) is not list and type(value) is not tuple:
        return None
    try:
        # The copy holds built-in types only, so no `__repr__` of the entry's has a say.
        text = repr(loads(dumps(value))).encode().translate(None, b" ")
    except (ValueError, RecursionError):
        return None
    if text.translate(None, _OF_NUMBERS) or b"..." in text:
        return None
    return text.replace(b",)", b")").translate(_TO_JSON)


def as_text(value: "Any", shape: "str | None", most: int) -> bytes:
    """Write the JSON string that a result of this shape stands for. No shape means a string."""
    kind = type(value)
    if shape is None and issubclass(kind, str):
        return _string(value)
    if shape == "number" and issubclass(kind, (int, float)):
        return _string(_printed(value, most))
    if shape == "bytes" and issubclass(kind, (bytes, bytearray)):
        try:
            return _string(str(value, "utf-8"))
        except UnicodeError:
            raise Unusable("bytes that are not UTF-8") from None
    if shape is None and value is None:
        raise Unusable("")
    if shape not in ("lines", "grid") or issubclass(kind, str) or not _is_iterable(kind):
        raise Unusable(kind.__name__)
    if shape == "lines":
        return _joined(_lines(value, most), most)
    return _joined(_cells(value), most)


def leading(value: "Any", count: int) -> "Any":
    """Cut a sequence that may be endless to its first items. Any other value stays as it is."""
    if issubclass(type(value), (list, tuple)):
        return value[:count]
    if _is_lazy(type(value)):
        # The range comes first, so the entry is not asked for one item more.
        return (item for _, item in zip(range(count), value))
    return value


def _joined(source: "Iterator[str]", most: int) -> bytes:
    pieces = []
    size = 0
    for piece in source:
        pieces.append(piece)
        size += len(piece)
        if size > most + 1:  # The last newline is free.
            raise TooLarge
    return _string("".join(pieces))


def shown(value: "Any", room: int = _MOST_SHOWN) -> str:
    """Write the start of a value's `repr`, without running any code of the entry's."""
    kind = type(value)
    if kind in (str, bytes, bytearray):
        text = repr(value[:room])
    elif kind in (int, float, complex, bool, range, type(None)):
        try:
            text = repr(value)
        except ValueError:  # It has too many digits.
            text = f"<{kind.__name__}>"
    elif kind in (list, tuple, set, dict):
        return _shown_collection(value, room)
    else:
        text = f"<{kind.__name__}>"
    if len(text) > room:
        return f"{text[:room]}…"
    return text


def _shown_collection(value: "Any", room: int) -> str:
    if not value:
        return repr(value)
    kind = type(value)
    opening, closing = _BRACKETS_OF[kind.__name__]
    parts: list[str] = []
    for item in value:
        if len(opening + ", ".join(parts)) > room // 2:
            return opening + ", ".join([*parts, "…"]) + closing
        part = shown(item, room // 2)
        if kind is dict:
            part += ": " + shown(value[item], room // 2)
        parts.append(part)
    if kind is tuple and len(value) == 1:
        closing = ",)"
    return opening + ", ".join(parts) + closing


def _lines(lines: "Any", most: int) -> "Iterator[str]":
    for line in lines:
        if issubclass(type(line), (int, float)):
            yield _printed(line, most) + "\n"
        elif issubclass(type(line), str) and not str.__contains__(line, "\n"):
            yield str.__add__(line, "\n")
        else:
            raise _holding(lines, line)


def _cells(grid: "Any") -> "Iterator[str]":
    for row in grid:
        if not _is_iterable(type(row)):
            raise _holding(grid, row)
        for cell in row:
            text = cell
            if type(cell) is int and 0 <= cell <= 9:
                text = str(cell)
            if not issubclass(type(text), str) or str.__len__(text) != 1 or text == "\n":
                raise _holding(grid, cell)
            yield text
        yield "\n"


def _holding(whole: object, part: object) -> Unusable:
    return Unusable(f"{type(whole).__name__} holding {shown(part, 40)}")


def _is_iterable(kind: type) -> bool:
    return hasattr(kind, "__iter__")


def _is_lazy(kind: type) -> bool:
    return kind in _VIEWS or (_is_iterable(kind) and hasattr(kind, "__next__"))


def _key(key: object, most: int) -> bytes:
    if issubclass(type(key), str):
        return _scalar(key, most) + b":"
    if issubclass(type(key), (int, float)) or key is None:
        return b'"%b":' % _scalar(key, most)
    raise Unusable(f"a {type(key).__name__} cannot be a key")


def _scalar(value: "Any", most: int) -> bytes:
    if issubclass(type(value), str):
        return _string(value)
    if value is None:
        return b"null"
    text = _printed(value, most)
    if text in ("nan", "inf", "-inf"):
        raise Unusable(f"{text} has no JSON form")
    return text.lower().encode()


def _string(text: str) -> bytes:
    text = str.replace(text, "\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    if not text.isprintable():
        text = text.translate(_CONTROLS)
    return b'"%b"' % text.encode("utf-8", "surrogatepass")


def _printed(number: "Any", most: int) -> str:
    """Write a number as `print` shows it, but with any number of digits."""
    if type(number) is bool:
        return str(number)
    if issubclass(type(number), float):
        return float.__repr__(number)
    if int.bit_length(number) > (most + 1) * 10 // 3:  # A digit holds less than 10/3 bits.
        raise TooLarge
    try:
        return int.__repr__(number)
    except ValueError:
        digits = sys.get_int_max_str_digits()
        sys.set_int_max_str_digits(0)
        try:
            return int.__repr__(number)
        finally:
            sys.set_int_max_str_digits(digits)
