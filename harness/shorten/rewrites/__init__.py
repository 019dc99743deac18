"""The table of rewrites, by topic.

To add one, give it a name, a line on why, and an example: a program that it rewrites into one
that prints the same, which the tests run. Most are patterns in the TOML files here, in the
language of `patterns.py`. What a pattern cannot say is a function with `@rewrite`.
"""

import tomllib
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Literal

from msgspec import Struct, convert
from msgspec.structs import replace

from harness.shorten import patterns
from harness.shorten.patterns import Finder
from harness.shorten.program import Edits

Find = Callable[[Finder], Iterator[Edits]]
Trust = Literal["proven", "judged", "blind"]
"""A proven rewrite keeps the meaning for every input, and a judged one for some values.

A blind one just tries whether a part is needed. It is for puzzles whose cases would notice.
"""


class Rewrite(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    why: str
    example: str
    trust: Trust = "judged"
    late: bool = False
    """It hides from other rewrites what they look for, so they go first."""
    early: bool = False
    """It undoes a late one, at a cost, so every other walk of the search starts with it."""
    seldom: bool = False
    """As if each of its forms started with `? `."""
    forms: tuple[str, ...] = ()


_FUNCTIONS: list[tuple[Rewrite, Find]] = []


def rewrite(example: str, trust: Trust = "judged", **marks: bool) -> Callable[[Find], Find]:
    """Enter a function in the table. Its docstring is the line on why."""

    def enter(find: Find) -> Find:
        name, why = find.__name__.replace("_", "-"), " ".join((find.__doc__ or "").split())
        _FUNCTIONS.append((replace(Rewrite(name, why, example, trust), **marks), find))
        return find

    return enter


@cache
def named(name: str) -> Rewrite:
    return next(rewrite for rewrite, _ in table() if rewrite.name == name)


@cache
def table() -> list[tuple[Rewrite, Find | patterns.Form]]:
    """A rewrite comes once for each of its forms."""
    found: list[tuple[Rewrite, Find | patterns.Form]] = []
    for file in sorted(Path(__file__).parent.glob("[a-z]*.*")):
        if file.suffix == ".py":
            import_module(f"{__name__}.{file.stem}")
        elif file.suffix == ".toml":
            for name, fields in tomllib.loads(file.read_text("utf-8")).items():
                entry = convert({"name": name, **fields}, Rewrite)
                found += [(entry, form) for text in entry.forms for form in patterns.forms(text)]
    return [*found, *_FUNCTIONS]
