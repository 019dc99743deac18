"""This module asks a reference for answers and new cases, or a checker for an opinion."""

from __future__ import annotations

import sys

from . import wire
from .results import as_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from random import Random
    from types import CodeType
    from typing import Any

    Draws = list[tuple[int, int]]

_FLOAT_STEPS = 1 << 53
# Zeros can keep a generator drawing for ever, as when it wants two different values.
_MOST_EXTRA_DRAWS = 200

_sites: dict[tuple[CodeType, int], int] = {}


class _Unreplayable(BaseException):
    """These draws lead to no input."""


class _NoAnswer(Exception):
    """The script has not crashed, but lacks a part. The arguments are the cause and a detail."""


def serve_reference(line: wire.Line, code: CodeType) -> None:
    """Reply to each request.

    | request | reply |
    |---|---|
    | `["solve", args]`, `["generate", seed]` | `{"arguments": args, "result": result}` |
    | `["record", seed]`, `["replay", draws]` | the same with `"draws"`, or `{}` for no input |
    | `["check", [given, expected, output]]` | null, or the checker's sentence |

    A reference without `generate` replies "no generate" as the cause why there is no answer, and a
    checker that raises NotImplementedError replies "not implemented", with the error's text.

    A draw is `[site, value]`: the place in `reference.py` that drew, and a natural number.
    """
    # It gets a module of its own, so that a block meant for running it by hand stays quiet.
    module = sys.modules["reference"] = type(sys)("reference")
    try:
        exec(code, vars(module))
    except BaseException as error:
        return line.reply_loaded(crash=wire.traceback_of(error))
    line.reply_loaded(has_function=True)
    for request in line.requests:
        try:
            line.reply(b"value", _answer(module, line.header, *request))
        except _NoAnswer as reason:
            line.reply(b"other", as_json(reason.args))
        except BaseException as error:
            line.reply_crash(error)
    return None


def _answer(module: Any, header: dict[str, Any], verb: str, subject: Any) -> bytes:
    if verb == "check":
        return _checked(module, header, subject)
    if verb == "solve":
        return b"{%b}" % _solved(module, header, subject)
    if not hasattr(module, "generate"):
        raise _NoAnswer("no generate", "")
    from random import Random

    if verb == "generate":
        return b"{%b}" % _generated(module, header, Random(subject))
    drawn: Draws = []
    if verb == "record":
        rng = _taped(drawn, Random(subject), [])
    else:
        rng = _taped(drawn, None, subject)
    try:
        return b'{%b,"draws":%b}' % (_generated(module, header, rng), as_json(drawn))
    except (Exception, _Unreplayable):
        return b"{}"  # No seed need ever lead to such draws, so it is no fault of the puzzle.


def _checked(module: Any, header: dict[str, Any], args: Any) -> bytes:
    if not hasattr(module, "check"):
        raise NameError("it defines no check(given, expected, output, source)")
    try:
        sentence = module.check(*args, bytes.fromhex(header["source"]))
    except NotImplementedError as error:
        raise _NoAnswer("not implemented", str(error)) from None
    if sentence is not None and not (isinstance(sentence, str) and sentence):
        raise TypeError(f"check() must return None or a sentence, not {sentence!r}")
    return as_json(sentence)


def _generated(module: Any, header: dict[str, Any], rng: Random) -> bytes:
    made = module.generate(rng)
    if header["generates_text"]:
        if not isinstance(made, str):
            raise TypeError("generate() must return a string")
        return _solved(module, header, [made])
    if not isinstance(made, (list, tuple)):
        raise TypeError("generate() must return the list of arguments")
    return _solved(module, header, made)


def _solved(module: Any, header: dict[str, Any], args: Any) -> bytes:
    """Write the arguments and their result as members of a JSON object, without its braces."""
    written = b'"arguments":%b' % as_json(args)
    if not (header["must_solve"] or hasattr(module, "solve")):
        return written
    # `solve` gets a copy that is just what an entry gets, and may change it.
    result = module.solve(*_as_if_sent(args))
    if header["solves_to_text"] and not isinstance(result, str):
        raise TypeError("solve() must return a string")
    return b'%b,"result":%b' % (written, as_json(result))


def _as_if_sent(value: Any) -> Any:
    """Copy a value as JSON would: with lists for tuples, strings for keys, and no part shared."""
    if isinstance(value, (list, tuple)):
        return [_as_if_sent(item) for item in value]
    if isinstance(value, dict):
        return {_as_key(key): _as_if_sent(item) for key, item in value.items()}
    return value


def _as_key(key: object) -> str:
    if isinstance(key, str):
        return key
    return as_json(key).decode()


def _site(code: Any, offset: int) -> int:
    """Number a call by its place in the text, since CPython moves it once it is warm."""
    if (code, offset) not in _sites:
        line, _, start, end = list(code.co_positions())[offset // 2]
        _sites[code, offset] = (line or 0) << 24 | (start or 0) << 12 | (end or 0)
    return _sites[code, offset]


def _taped(drawn: Draws, source: Any, tape: Draws) -> Random:
    """Make a `Random` that draws from a source, or else from a tape, and notes it in `drawn`.

    Each site takes its own values from the tape, then zeros. So a changed draw that sends
    the generator down another branch leaves the later draws their meaning.
    """
    import random

    waiting: dict[int, list[int]] = {}
    for site, value in reversed(tape):
        waiting.setdefault(site, []).append(value)
    is_reseeded = False

    def draw(bound: int, fresh: Callable[[], int]) -> int:
        if is_reseeded:
            return fresh()  # It follows from the seed, so it is not ours to change.
        frame: Any = sys._getframe(2)
        while frame.f_globals is vars(random):
            frame = frame.f_back
        site = _site(frame.f_code, frame.f_lasti)
        if source:
            value = fresh()
        elif len(drawn) > len(tape) + _MOST_EXTRA_DRAWS:
            raise _Unreplayable
        elif waiting.get(site):
            value = min(waiting[site].pop(), bound - 1)
        else:
            value = 0
        drawn.append((site, value))
        return value

    class Taped(random.Random):
        """Every method of `Random` draws through one of the first three here."""

        def random(self) -> float:
            return draw(_FLOAT_STEPS, lambda: int(source.random() * _FLOAT_STEPS)) / _FLOAT_STEPS

        def getrandbits(self, k: int) -> int:
            return draw(1 << k, lambda: source.getrandbits(k))

        def _randbelow(self, n: int) -> int:
            return draw(n, lambda: source._randbelow(n))

        def seed(self, a: Any = None, version: int = 2) -> None:
            nonlocal source, is_reseeded
            source, is_reseeded, self.gauss_next = random.Random(), True, None
            source.seed(a, version)

        def getstate(self) -> Any:
            raise _Unreplayable

        def setstate(self, state: Any) -> None:
            raise _Unreplayable

    rng = Taped.__new__(Taped)  # `__init__` would seed it.
    rng.gauss_next = None
    return rng
