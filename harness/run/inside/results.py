"""Writes what a function returned as JSON: the value itself, or the text that its shape means.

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

# A copy, so that the functions below survive an entry that overwrites a builtin.
__builtins__ = dict(vars(builtins))  # type: ignore[assignment]

_MOST_NESTING = 200
_MOST_SHOWN = 300
_CONTROLS = {code: f"\\u{code:04x}" for code in range(32)}
_BRACKETS = bytes.maketrans(b"()TF", b"[]tf")
_OF_NUMBERS = b"0123456789-+.[](),TrueFals"
_VIEWS: "tuple[type, ...]" = range, type({}.keys()), type({}.values()), type({}.items())


class Unusable(Exception):
    """The result is no answer. The argument says why."""


class TooLarge(Exception):
    """The result is past the output limit, and may be endless."""


def as_json(value: object, most: int = sys.maxsize, lazy: bool = False) -> bytes:
    """With `lazy`, an iterator stands for a list. A surrogate is written as UTF-8 would have it."""
    if type(value) is list or type(value) is tuple:
        # Numbers and booleans in lists are nearly JSON as Python prints them. The copy holds
        # built-in types only, so no `__repr__` of the entry's has a say.
        try:
            text = repr(loads(dumps(value))).encode().translate(None, b" ")
        except (ValueError, RecursionError):
            pass
        else:
            if not text.translate(None, _OF_NUMBERS) and b"..." not in text:
                return text.replace(b",)", b")").translate(_BRACKETS)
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
            is_dict = issubclass(kind, dict)
            open_ids.add(id(value))
            written.extend(b"{" if is_dict else b"[")
            for position, item in enumerate(value.items() if is_dict else value):
                if position:
                    written.extend(b",")
                if is_dict:
                    written.extend(_key(item[0], most))
                write(item[1] if is_dict else item)
            written.extend(b"}" if is_dict else b"]")
            open_ids.remove(id(value))
        else:
            raise Unusable(f"a {kind.__name__} has no JSON form")
        if len(written) > most:
            raise TooLarge

    write(value)
    return bytes(written)


def as_text(value: "Any", shape: "str | None", most: int) -> bytes:
    """The JSON string that a result of this shape stands for. No shape means a string."""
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
    if shape not in ("lines", "grid") or issubclass(kind, str) or not _is_iterable(kind):
        raise Unusable(kind.__name__ if shape or value is not None else "")
    pieces = []
    size = 0
    for piece in _lines(value, most) if shape == "lines" else _cells(value):
        pieces.append(piece)
        size += len(piece)
        if size > most + 1:  # The last newline is free.
            raise TooLarge
    return _string("".join(pieces))


def shown(value: "Any", room: int = _MOST_SHOWN) -> str:
    """The start of a value's `repr`, without running any code of the entry's."""
    kind = type(value)
    if kind in (str, bytes, bytearray):
        text = repr(value[:room])
    elif kind in (int, float, complex, bool, range, type(None)):
        try:
            text = repr(value)
        except ValueError:  # Too many digits.
            text = f"<{kind.__name__}>"
    elif kind in (list, tuple, set, dict):
        text, end = "[]" if kind is list else "()" if kind is tuple else "{}"
        for position, item in enumerate(value):
            if len(text) > room // 2:
                return f"{text}, …{end}" if position else f"{text}…{end}"
            text += ", " * bool(position) + shown(item, room // 2)
            if kind is dict:
                text += ": " + shown(value[item], room // 2)
        return text + "," * (kind is tuple and len(value) == 1) + end if value else repr(value)
    else:
        text = f"<{kind.__name__}>"
    return text if len(text) <= room else f"{text[:room]}…"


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
            text = str(cell) if type(cell) is int and 0 <= cell <= 9 else cell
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
    """As `print` shows it, but with any number of digits."""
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
