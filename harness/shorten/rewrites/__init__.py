"""This folder is the table of rewrites, by topic.

To add one, give it a name, a line on why, and an example: a program that it rewrites into one
that prints the same, which the tests run. Most are patterns in the TOML files here, in the
notation of `notation.py`. What a pattern cannot say is a function with `@rewrite`.
"""

import tomllib
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from pathlib import Path

from msgspec import Struct, convert

from harness.shorten.goal import Trust
from harness.shorten.matching import Finder
from harness.shorten.patterns import Direction, forms
from harness.shorten.program import Changes

Find = Callable[[Finder], Iterator[Changes]]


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
    """It is wrong more often than right, so it makes no tip."""
    whole: bool = False
    """It holds only for whole numbers, so it makes no tip where there is a float."""
    forms: tuple[str, ...] = ()


_FUNCTIONS: list[tuple[Rewrite, Find]] = []


def rewrite(
    example: str,
    trust: Trust = "judged",
    *,
    late: bool = False,
    early: bool = False,
    seldom: bool = False,
) -> Callable[[Find], Find]:
    """Enter a function in the table. Its docstring is the line on why, which golfers read."""

    def enter(find: Find) -> Find:
        name = find.__name__.replace("_", "-")
        why = " ".join((find.__doc__ or "").split())
        _FUNCTIONS.append((Rewrite(name, why, example, trust, late, early, seldom), find))
        return find

    return enter


@cache
def table() -> list[tuple[Rewrite, Find | Direction]]:
    """Return each rewrite with its function, or once with each of its forms."""
    found: list[tuple[Rewrite, Find | Direction]] = []
    for file in sorted(Path(__file__).parent.glob("[a-z]*.*")):
        if file.suffix == ".py":
            import_module(f"{__name__}.{file.stem}")
        elif file.suffix == ".toml":
            for name, fields in tomllib.loads(file.read_text("utf-8")).items():
                entry = convert({"name": name, **fields}, Rewrite)
                found += [(entry, form) for pattern in entry.forms for form in forms(pattern)]
    return [*found, *_FUNCTIONS]


@cache
def named(name: str) -> Rewrite:
    return next(each for each, _ in table() if each.name == name)


def is_rewrite(name: str) -> bool:
    return any(each.name == name for each, _ in table())
