"""An imported puzzle, as the files that its folder will hold."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from harness.files import is_clutter
from harness.puzzle.puzzle import RULES_FILE
from harness.text import visible

NAME_RULE = "a name starts with a letter or digit, and goes on with those, spaces, _ . ( ) or -"

_NAME = re.compile(r"[^\W_](?:[\w\u0300-\u036f .()-]{0,58}[\w\u0300-\u036f)])?")


class CallCase(Struct, frozen=True):
    name: str
    args: Sequence[Any]
    returns: Any


class Draft(Struct, frozen=True):
    name: str
    files: dict[str, bytes]
    cases: int
    left_out: dict[str, int]
    """How many of the source's cases were not taken, by the reason."""


def draft(
    name: str, statement: str, rules: str, cases: Sequence[CallCase], left_out: dict[str, int]
) -> Draft:
    # Compact JSON parses fastest, and a case to a line keeps diffs readable.
    lines = b",\n".join(map(msgspec.json.encode, cases))
    contents = {
        "README.md": statement.encode(),
        RULES_FILE: rules.encode(),
        "cases.json": b"[\n%b\n]\n" % lines,
    }
    return Draft(name, contents, len(cases), {why: n for why, n in left_out.items() if n})


def is_name(name: str) -> bool:
    """Whether this is safe as a folder's name and as a Markdown heading."""
    return bool(_NAME.fullmatch(name)) and not is_clutter(name)


def verbatim(lines: Iterable[str]) -> str:
    """A Markdown code block. It is indented, so that no line can end it."""
    return "\n".join(f"    {visible(line)}".rstrip() for line in lines)
