"""This module calls an entry's function, or a puzzle's reference, for one request after another."""

import builtins
import sys
from os import _exit, close, dup, read

from . import results, wire
from .loader import Loader, is_plainly_a_program, statements
from .reference import serve_reference

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, FrameType
    from typing import Any

# With this copy, the functions below survive an entry that overwrites a builtin.
__builtins__ = dict(vars(builtins))  # type: ignore[assignment]

_TAKES: "dict[str, Callable[[str], object]]" = {
    "lines": lambda text: text.split("\n"),
    "grid": lambda text: [list(line) for line in text.split("\n")],
    "bytes": lambda text: text.encode(),
}


class _Compiled(BaseException):
    """This stops CPython at the first instruction of `entry.py`."""


def warm_up() -> None:
    """Do once, before any fork, what the first `compile` to a tree would do in each."""
    statements(b"0", "")


def take_over(source: bytearray) -> None:
    """Let CPython compile `entry.py` as it would for a program, then step in.

    `compile` accepts sources that a file run rejects, so only a file run can tell.
    """
    namespace = vars(sys.modules["__main__"])

    def stop_at_entry(frame: "FrameType", *_: object) -> None:
        if frame.f_globals is namespace:
            raise _Compiled(frame.f_code)

    def drive(_kind: object, error: BaseException, _trace: object) -> None:
        sys.setprofile(None)
        sys.excepthook = sys.__excepthook__
        line = wire.Line()
        if not isinstance(error, _Compiled):
            line.reply_loaded(crash=wire.traceback_of(error))
        elif line.header["task"] == "reference":
            serve_reference(line, error.args[0])
        elif line.header["task"] == "inspect":
            return _inspect(line, error.args[0], source, namespace)
        else:
            _serve(line, error.args[0], source, namespace)
        _exit(0)

    sys.excepthook = drive
    sys.setprofile(stop_at_entry)


def _inspect(
    line: wire.Line, code: "CodeType", source: bytearray, namespace: "dict[str, Any]"
) -> None:
    """Run the top level, and reply whether it read its input and whether it offers a function.

    A program may leave its reading and printing to a thread, or to an exit hook. So this
    returns, for CPython to shut down as usual, and replies from the last hook of all.
    """
    import atexit

    stdin = dup(0)
    facts: dict[str, Any] = {}

    @atexit.register
    def report() -> None:
        has_read = _drain(stdin) < line.header["stdin_bytes"]
        line.reply_loaded(read_input=has_read, **facts)
        _exit(0)

    _, facts = _load(line.header, code, source, namespace)


def _serve(
    line: wire.Line, code: "CodeType", source: bytearray, namespace: "dict[str, Any]"
) -> None:
    header = line.header
    function, facts = _load(header, code, source, namespace)
    line.reply_loaded(**facts)
    if not facts["has_function"] or facts["crash"]:
        return
    for args, gives, most_items in zip(line.requests, header["gives"], header["most_items"]):
        # By now the result is let go. It may have been a file whose buffer is the output.
        line.reply(*_call(function, args, header, gives, most_items))


def _call(
    function: "Any", args: "Any", header: "dict[str, Any]", gives: "Any", most_items: "int | None"
) -> "tuple[bytes, bytes]":
    """Call the function, and return the kind of the reply and its JSON."""
    is_text, most_output = header["task"] == "text", header["most_output"]
    result = None
    try:
        if header["takes"]:
            args = map(_TAKES[header["takes"]], args)
        result = function(*args)
        wanted = result
        if gives and most_items is not None:
            wanted = results.leading(result, most_items)
        if is_text:
            return b"value", results.as_text(wanted, gives, most_output)
        if gives == "truthy":
            return b"value", results.as_json(bool(result))
        return b"value", results.as_json(wanted, most_output, lazy=gives == "iterator")
    except results.Unusable as cause:
        return b"other", results.as_json([str(cause), results.shown(result)])
    except results.TooLarge:
        return b"large", b"null"
    except BaseException as error:
        if not isinstance(error, SystemExit) or error.code:
            return b"crash", results.as_json(wire.traceback_of(error))
    # It called `exit()`, which stands for returning nothing.
    if is_text and gives:
        return b"other", b'"NoneType"'
    return b"other", b'""'


def _load(
    header: "dict[str, Any]", code: "CodeType", source: bytearray, namespace: "dict[str, Any]"
) -> "tuple[Any, dict[str, Any]]":
    """Run the top level, and return its function and what the harness is told of it."""
    name, loader, crash = header["function"], Loader(namespace), ""
    try:
        if name:
            source.clear()
            exec(code, namespace)  # There is no need to watch which function it offers.
        else:
            loader.load(_statements(code, source))
    except SystemExit:
        pass
    except BaseException as error:
        crash = wire.traceback_of(error)
    if name:
        functions = [namespace.get(name)]
    else:
        functions = loader.functions(header["arguments"]) or [None]
    function = functions[header["alternative"] % len(functions)]
    return function, {
        "has_function": callable(function),
        "alternatives": len(functions) - 1,
        "crash": crash,
    }


def _statements(code: "CodeType", held: bytearray) -> "list[CodeType]":
    """Compile the statements to run, and let the source go, so that no frame holds it then."""
    source = bytes(held)
    held.clear()
    if is_plainly_a_program(code, source):
        return []
    return statements(source, code.co_filename)


def _drain(fd: int) -> int:
    """Read a descriptor to its end, and return how many bytes were still unread."""
    unread = 0
    while chunk := read(fd, 1 << 16):
        unread += len(chunk)
    close(fd)
    return unread
