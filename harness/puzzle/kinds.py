"""A case, and its kinds: each feeds an entry, reads its answer, compares, shows and saves.

`Kind` is the usual one: a text in, a text out. Each of the others says where it differs.
"""

import json
import re
from collections.abc import Callable
from itertools import accumulate
from typing import Any, Literal

import msgspec
from msgspec import Raw, Struct

from harness.puzzle import difference
from harness.puzzle.compare import Compare, parse_value
from harness.puzzle.difference import Difference, Given
from harness.text import quoted

Form = Literal["program", "function"]
Takes = Literal["lines", "grid", "bytes"]
Gives = Literal["lines", "grid", "bytes", "number", "iterator", "truthy"]

MOST_NESTING = 100
# Linux passes no longer argument, and with the usual stack at most 2 MiB of them.
MOST_ARGUMENT_KIB = 127
MOST_ARGV_KIB = 1024

_ALL_BUT_BRACKETS = re.compile(rb'"(?:[^"\\]++|\\.)*+"|[^][{}"]+')


def shape_name(shape: Gives) -> str:
    return {"grid": "a grid", "number": "a number", "iterator": "an iterator"}.get(shape, shape)


class Kind:
    """The methods that read JSON raise ValueError with the cause."""

    name = "input"
    """Also its key in a case file, and its label where a case is shown."""
    answer_key = "output"
    has_input = True
    is_stdin = True
    """Its input is one text, which a program reads from standard input."""
    forms: tuple[Form, ...] = ("program", "function")
    task: Literal["text", "call"] = "text"
    """Whether the answer is a text or a JSON value, in the driver's words."""
    gives: tuple[Gives, ...] = ("lines", "grid", "bytes", "number")
    """The shapes that make sense for its answer."""
    takes: tuple[Takes, ...] = ("lines", "grid", "bytes")
    """And those for its input."""
    allows_substitutes = True
    answer_label = "output"
    can_show_a_part = True
    """An answer that is empty or cut short can still be set beside the right one."""
    junk: tuple[str, ...] = (
        *("", " ", "x", "0", "-1", "1.5", "nan", "²", "x y\n\nz"),
        *("9" * 5000, "0 " * 3000),
    )
    """Answers that a checker must survive."""

    # From a case file, the command line or the reference.

    def read_input(self, written: Raw) -> str:
        return _text(self.name, written)

    def read_answer(self, written: Raw) -> str:
        return _text(self.answer_key, written)

    def typed_input(self, typed: str) -> str:
        return typed.removesuffix("\n")

    def generated_input(self, arguments: Raw) -> str:
        return msgspec.json.decode(arguments, type=tuple[str])[0]

    def generated_answer(self, result: Raw) -> str:
        return msgspec.json.decode(result, type=str).removesuffix("\n")

    # To an entry.

    def altered(self, given: str, alter: Callable[[Any], Any]) -> str:
        """The input that a change to its value gives."""
        return str(alter(given))

    def stdin(self, given: str, other_newline: bool = False) -> bytes:
        return (given if other_newline else f"{given}\n").encode() if self.is_stdin else b""

    def argv(self, given: str) -> tuple[str, ...]:
        return ()

    def arguments(self, given: str, other_newline: bool = False) -> str:
        """A function's, as a JSON list."""
        return _encoded([f"{given}\n" if other_newline else given])

    def how_fed(self, form: Form) -> str:
        return "reads standard input" if form == "program" else "takes the input as its argument"

    # Its answer.

    def answer(self, printed: bytes, returned: bytes | None) -> str | None:
        """What an entry put forward. A byte that is not UTF-8 stays one, as a surrogate escape."""
        try:
            data = printed if returned is None else _string(returned)
        except ValueError:
            return None
        return data.decode(errors="surrogateescape")

    def matches(self, expected: str, actual: str, compare: Compare) -> bool:
        return compare.same_text(expected, actual)

    def heeded(self, compare: Compare) -> Compare:
        """The part of `[compare]` that has an effect."""
        return compare

    def to_check(self, given: str, expected: str | None, actual: str) -> list[str]:
        """The first three arguments of a checker, each as JSON."""
        texts = expected, actual.removesuffix("\n")
        return [self.given_value(given), *map(_encoded, texts)]

    def given_value(self, given: str) -> str:
        return _encoded(given)

    # To a person.

    def given(self, given: str) -> Given | None:
        return Given(self.name, given)

    def difference(self, expected: str, actual: str, compare: Compare) -> Difference:
        return difference.of_texts(expected, actual, compare)

    # To a case file.

    def identity(self, given: str) -> str:
        """The same for two inputs that differ only in how they are written."""
        return given

    def as_written(self, case: "Case") -> dict[str, Any]:
        """As a `.json` case file holds it."""
        given = {self.name: self._written_input(case.input)} if self.has_input else {}
        return given | ({} if case.output is None else {"output": _written(case.output)})

    def as_file(self, case: "Case") -> tuple[str, str]:
        """A case file's extension, and the text of a file that holds just this case."""
        lines = ["[[case]]", f"name = {quoted(case.name)}"]
        for key, value in self.as_written(case).items():
            if isinstance(value, str) and "\n" in value:
                value = value.split("\n")
            items = "".join(f"  {quoted(item)},\n" for item in value)
            lines.append(
                f"{key} = " + (quoted(value) if isinstance(value, str) else f"[\n{items}]")
            )
        return ".toml", "\n".join([*lines, ""])

    def _written_input(self, given: str) -> Any:
        return _written(given)


class _Listed(Kind):
    """Its input is a list, kept as compact JSON, which is how it travels to an entry."""

    is_stdin = False
    takes = ()
    example = ""

    def read_input(self, written: Raw) -> str:
        given = _compact(written)
        if not given.startswith("["):
            raise ValueError(f"{self.name} must be a list, with one item per argument")
        return given

    def typed_input(self, typed: str) -> str:
        try:
            return self.read_input(msgspec.json.decode(typed, type=Raw))
        except (ValueError, RecursionError) as error:
            raise ValueError(
                f"give a JSON list of arguments, as {self.example} ({error})"
            ) from error

    def generated_input(self, arguments: Raw) -> str:
        return self.read_input(arguments)

    def altered(self, given: str, alter: Callable[[Any], Any]) -> str:
        return _encoded(alter(msgspec.json.decode(given)))

    def arguments(self, given: str, other_newline: bool = False) -> str:
        return given

    def given_value(self, given: str) -> str:
        return given

    def given(self, given: str) -> Given | None:
        return difference.of_arguments(self.name, given)


class _Argv(_Listed):
    name = "argv"
    example = '["3", "two words"]'

    def read_input(self, written: Raw) -> str:
        try:
            argv = msgspec.json.decode(written, type=list[str])
        except ValueError as error:
            raise ValueError(f"argv must be a list of strings, as {self.example}") from error
        sizes = [len(argument.encode()) for argument in argv]
        if any("\0" in argument for argument in argv):
            raise ValueError("an argument cannot hold a NUL")
        if max(sizes, default=0) > MOST_ARGUMENT_KIB << 10:
            raise ValueError(f"an argument is longer than the limit of {MOST_ARGUMENT_KIB} KiB")
        if sum(size + 9 for size in sizes) > MOST_ARGV_KIB << 10:  # With its NUL and its pointer.
            raise ValueError(f"its arguments take more than the limit of {MOST_ARGV_KIB:,} KiB")
        return _encoded(argv)

    def argv(self, given: str) -> tuple[str, ...]:
        return tuple(msgspec.json.decode(given))

    def how_fed(self, form: Form) -> str:
        return f"takes {'command-line' if form == 'program' else 'string'} arguments"

    def _written_input(self, given: str) -> Any:
        return list(self.argv(given))


class _NoInput(Kind):
    name = "none"
    has_input = is_stdin = False
    takes = ()

    def read_input(self, written: Raw) -> str:
        return ""

    def typed_input(self, typed: str) -> str:
        if typed:
            raise ValueError("this puzzle has no input; --input '' shows what an entry prints")
        return ""

    def generated_input(self, arguments: Raw) -> str:
        return ""

    def arguments(self, given: str, other_newline: bool = False) -> str:
        return "[]"

    def given_value(self, given: str) -> str:
        return "null"

    def how_fed(self, form: Form) -> str:
        return "takes no input"

    def given(self, given: str) -> Given | None:
        return None


class _Call(_Listed):
    """Its answer is a JSON value, also kept as text, since most are equal as text already."""

    name = "args"
    example = '[1, "two"]'
    answer_key = "returns"
    forms = ("function",)
    task = "call"
    gives = ("iterator",)
    allows_substitutes = can_show_a_part = False
    answer_label = "result"
    junk = ("null", "true", "0", "-1.5", '""', '"x"', "[]", "[[]]", "[null]", '["x", 0]', "{}")

    def read_answer(self, written: Raw) -> str:
        return _compact(written)

    def generated_answer(self, result: Raw) -> str:
        return self.read_answer(result)

    def how_fed(self, form: Form) -> str:
        return "returns its result"

    def answer(self, printed: bytes, returned: bytes | None) -> str | None:
        return None if returned is None else returned.decode(errors="surrogateescape")

    def matches(self, expected: str, actual: str, compare: Compare) -> bool:
        try:
            return expected == actual or compare.same_value(*map(parse_value, (expected, actual)))
        except (ValueError, RecursionError):
            return False

    def heeded(self, compare: Compare) -> Compare:
        return Compare(tolerance=compare.tolerance)

    def to_check(self, given: str, expected: str | None, actual: str) -> list[str]:
        parse_value(actual)  # An entry can forge a reply, and must not write the checker's request.
        return [given, expected or "null", actual]

    def difference(self, expected: str, actual: str, compare: Compare) -> Difference:
        return difference.of_values(expected, actual, compare)

    def identity(self, given: str) -> str:
        return json.dumps(parse_value(given), sort_keys=True, default=str)

    def as_written(self, case: "Case") -> dict[str, Any]:
        written = {"args": case.input, "returns": case.output}
        return {key: parse_value(text) for key, text in written.items() if text}

    def as_file(self, case: "Case") -> tuple[str, str]:
        """TOML has no null."""
        returns = f', "returns": {case.output}' if case.output else ""
        return ".json", f'[{{"name": {quoted(case.name)}, "args": {case.input}{returns}}}]\n'


TEXT, ARGV, NO_INPUT, CALL = Kind(), _Argv(), _NoInput(), _Call()
KINDS = {kind.name: kind for kind in (TEXT, ARGV, NO_INPUT, CALL)}


class Case(Struct, frozen=True):
    """One input and its right answer."""

    name: str
    input: str
    output: str | None
    """None where nobody knows it, or a checker needs none."""
    kind: Kind = TEXT
    generated: bool = False
    note: str = ""
    """Something about its file that may explain a failure."""

    @property
    def identity(self) -> str:
        return self.kind.identity(self.input)

    def with_note(self, message: str) -> str:
        return "; ".join(part for part in (message, self.note) if part)


def _text(key: str, written: Raw) -> str:
    try:
        text = _TEXT.decode(written)
    except ValueError as error:
        raise ValueError(f"{key} must be a string, or a list of lines ({error})") from error
    return text.removesuffix("\n") if isinstance(text, str) else "\n".join(text)


_TEXT = msgspec.json.Decoder(str | list[str])


def _written(text: str) -> str | list[str]:
    """Only a list of lines can end in an empty one."""
    return text.split("\n") if text.endswith("\n") else text


def _encoded(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _string(returned: bytes) -> bytes:
    return str(parse_value(returned)).encode(errors="surrogatepass")


def _compact(value: Raw) -> str:
    text = bytes(value)
    if text.count(b"[") + text.count(b"{") > MOST_NESTING:
        steps = (1 if bracket in b"[{" else -1 for bracket in _ALL_BUT_BRACKETS.sub(b"", text))
        if max(accumulate(steps), default=0) > MOST_NESTING:
            raise ValueError(f"it is nested deeper than the limit of {MOST_NESTING} levels")
    is_spaced = 32 in text or 10 in text or 9 in text or 13 in text  # The quickest way to ask.
    return (msgspec.json.format(text, indent=-1) if is_spaced else text).decode()
