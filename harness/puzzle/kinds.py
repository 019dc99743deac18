"""Each case is of a kind, which feeds an entry, compares its answer, and shows and saves it.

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

Form = Literal["program", "function"]
Takes = Literal["lines", "grid", "bytes"]
Gives = Literal["lines", "grid", "bytes", "number", "iterator", "truthy"]

MOST_NESTING = 100
# Linux refuses a longer argument, and with the usual stack more than 2 MiB of them.
MOST_ARGUMENT_KIB = 127
MOST_ARGV_KIB = 1024

_SHAPE_NAMES = {
    "grid": "a grid",
    "number": "a number",
    "iterator": "an iterator",
    "truthy": "any truthy or falsy value",
}
_STEPS = {ord("["): 1, ord("{"): 1, ord("]"): -1, ord("}"): -1}
_ALL_BUT_BRACKETS = re.compile(rb'"(?:[^"\\]++|\\.)*+"|[^][{}"]+')


def shape_name(shape: Gives) -> str:
    return _SHAPE_NAMES.get(shape, shape)


class Kind:
    """The methods that read JSON raise ValueError with the cause."""

    name = "input"
    """The name is also the key in a case file, and the label where a case is shown."""
    answer_key = "output"
    has_input = True
    is_stdin = True
    """Its input is one text, which a program reads from standard input."""
    forms: tuple[Form, ...] = ("program", "function")
    task: Literal["text", "call"] = "text"
    """This tells the driver whether the answer is a text or a JSON value."""
    takes: tuple[Takes, ...] = ("lines", "grid", "bytes")
    """These shapes make sense for its input."""
    gives: tuple[Gives, ...] = ("lines", "grid", "bytes", "number")
    """These shapes make sense for its answer."""
    allows_substitutes = True
    answer_label = "output"
    can_show_a_part = True
    """An answer that is empty or cut short can still be set beside the right one."""
    junk: tuple[str, ...] = (
        *("", " ", "x", "0", "-1", "1.5", "nan", "²", "x y\n\nz"),
        *("9" * 5000, "0 " * 3000),
    )
    """A checker must survive these answers."""

    # These read a case file, the command line or the reference's reply.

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

    # These feed an entry.

    def altered(self, given: str, alter: Callable[[Any], Any]) -> str:
        """Return the input that results from a change to its value."""
        return str(alter(given))

    def stdin(self, given: str, other_newline: bool = False) -> bytes:
        if not self.is_stdin:
            return b""
        if other_newline:
            return given.encode()
        return f"{given}\n".encode()

    def argv(self, given: str) -> tuple[str, ...]:
        return ()

    def arguments(self, given: str, other_newline: bool = False) -> str:
        """Return a function's arguments as a JSON list."""
        if other_newline:
            return _encoded([f"{given}\n"])
        return _encoded([given])

    def how_fed(self, form: Form) -> str:
        if form == "program":
            return "reads standard input"
        return "takes the input as its argument"

    # These read and compare its answer.

    def answer(self, printed: bytes, returned: bytes | None) -> str | None:
        """Return what an entry put forward. A byte that is not UTF-8 becomes a surrogate escape."""
        if returned is None:
            return printed.decode(errors="surrogateescape")
        try:
            return _string(returned).decode(errors="surrogateescape")
        except ValueError:
            return None

    def matches(self, expected: str, actual: str, compare: Compare) -> bool:
        return compare.same_text(expected, actual)

    def heeded(self, compare: Compare) -> Compare:
        """Return the part of `[compare]` that has an effect."""
        return compare

    def to_check(self, given: str, expected: str | None, actual: str) -> list[str]:
        """Return the first three arguments of a checker, each as JSON."""
        texts = expected, actual.removesuffix("\n")
        return [self.given_value(given), *map(_encoded, texts)]

    def given_value(self, given: str) -> str:
        return _encoded(given)

    # These show a case to a person.

    def given(self, given: str) -> Given | None:
        return Given(self.name, given)

    def difference(self, expected: str, actual: str, compare: Compare) -> Difference:
        return difference.of_texts(expected, actual, compare)

    # These write a case file.

    def identity(self, given: str) -> str:
        """Return the same text for two inputs that differ only in how they are written."""
        return given

    def as_written(self, case: "Case") -> dict[str, Any]:
        """Return a case as a `.json` case file holds it."""
        written = {}
        if self.has_input:
            written[self.name] = self._written_input(case.input)
        if case.output is not None:
            written["output"] = _written(case.output)
        return written

    def as_file(self, case: "Case") -> tuple[str, str]:
        """Return a case file's extension, and the text of a file that holds just this case."""
        import tomli_w

        table = {"name": case.name} | self.as_written(case)
        for key in "input", "output":
            if isinstance(table.get(key), str) and "\n" in table[key]:
                table[key] = table[key].split("\n")
        # The header is written here, so that a later case can be appended.
        return ".toml", "[[case]]\n" + tomli_w.dumps(table, indent=2)

    def _written_input(self, given: str) -> Any:
        return _written(given)


class _ListInput(Kind):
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


class _Argv(_ListInput):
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
        if form == "program":
            return "takes command-line arguments"
        return "takes string arguments"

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


class _Call(_ListInput):
    """Its answer is a JSON value, also kept as text, since most are equal as text already."""

    name = "args"
    example = '[1, "two"]'
    answer_key = "returns"
    forms = ("function",)
    task = "call"
    gives = ("iterator", "truthy")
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
        if returned is None:
            return None
        return returned.decode(errors="surrogateescape")

    def matches(self, expected: str, actual: str, compare: Compare) -> bool:
        if expected == actual:
            return True
        try:
            return compare.same_value(parse_value(expected), parse_value(actual))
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
        """Write JSON, since TOML has no null."""
        members = f'"name": {_encoded(case.name)}, "args": {case.input}'
        if case.output is not None:
            members += f', "returns": {case.output}'
        return ".json", "[{" + members + "}]\n"


TEXT, ARGV, NO_INPUT, CALL = Kind(), _Argv(), _NoInput(), _Call()
KINDS = {kind.name: kind for kind in (TEXT, ARGV, NO_INPUT, CALL)}


class Case(Struct, frozen=True):
    """A case is one input and its right answer."""

    name: str
    input: str
    output: str | None
    """It is None where `solve` is yet to give it, where nobody knows it, or for a checker."""
    kind: Kind = TEXT
    generated: bool = False
    note: str = ""
    """This says something about its file that may explain a failure."""
    has_no_line: bool = False
    """Its `.in` file is empty, so no reading adds a newline to its input."""

    @property
    def identity(self) -> tuple[str, bool]:
        """Two cases have the same identity if they give an entry the same input."""
        return self.kind.identity(self.input), self.has_no_line

    @property
    def expects_a_truth_value(self) -> bool:
        return self.kind.task == "call" and self.output in ("true", "false")

    def stdin(self, other_newline: bool = False) -> bytes:
        if self.has_no_line:
            return b""
        return self.kind.stdin(self.input, other_newline)

    def arguments(self, other_newline: bool = False) -> str:
        return self.kind.arguments(self.input, other_newline and not self.has_no_line)

    def with_note(self, message: str) -> str:
        return "; ".join(part for part in (message, self.note) if part)


def _text(key: str, written: Raw) -> str:
    try:
        text = _TEXT.decode(written)
    except ValueError as error:
        raise ValueError(f"{key} must be a string, or a list of lines ({error})") from error
    if isinstance(text, str):
        return text.removesuffix("\n")
    return "\n".join(text)


_TEXT = msgspec.json.Decoder(str | list[str])


def _written(text: str) -> str | list[str]:
    """Write a text whose last line is empty as a list of lines, since a string would lose it."""
    if text.endswith("\n"):
        return text.split("\n")
    return text


def _encoded(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _string(returned: bytes) -> bytes:
    return str(parse_value(returned)).encode(errors="surrogatepass")


def _compact(value: Raw) -> str:
    text = bytes(value)
    if text.count(b"[") + text.count(b"{") > MOST_NESTING and _depth(text) > MOST_NESTING:
        raise ValueError(f"it is nested deeper than the limit of {MOST_NESTING} levels")
    # Looking for a byte by its number is the quickest way to spare most values the formatting.
    if any(blank in text for blank in b" \n\t\r"):
        text = msgspec.json.format(text, indent=-1)
    return text.decode()


def _depth(text: bytes) -> int:
    steps = map(_STEPS.__getitem__, _ALL_BUT_BRACKETS.sub(b"", text))
    return max(accumulate(steps), default=0)
