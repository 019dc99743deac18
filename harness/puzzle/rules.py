"""These are the rules of a puzzle, as `puzzle.toml` states them."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field, to_builtins

from harness.errors import FileError, did_you_mean
from harness.puzzle.compare import Compare
from harness.puzzle.documents import convert
from harness.puzzle.kinds import Form, Gives, Takes

Character = Annotated[str, Meta(min_length=1, max_length=1)]
Nonempty = Annotated[str, Meta(min_length=1)]
Natural = Annotated[int, Meta(ge=0)]


class _Table(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Allow(_Table, frozen=True):
    input_newline: bool = False
    # Every subset is a reading of the rules, so their number doubles with each.
    substitute: Annotated[dict[Nonempty, str], Meta(max_length=6)] = field(default_factory=dict)
    takes: tuple[Takes, ...] = ()
    gives: tuple[Gives, ...] = ()
    read_source: bool = True
    endless: bool = False


class Count(_Table, frozen=True):
    discount: dict[Character, Natural] = field(default_factory=lambda: {"―": 10})
    raw: bool = False
    unit: Literal["bytes", "chars"] = "bytes"

    @property
    def noun(self) -> str:
        if self.unit == "chars":
            return "character"
        return "byte"


class Limits(_Table, frozen=True):
    seconds: Annotated[float, Meta(gt=0, le=86_400)] = 5.0
    memory_mib: Annotated[int, Meta(gt=0, le=1 << 20)] = 512
    output_kib: Annotated[int, Meta(gt=0, le=1 << 20)] = 1024
    source_kib: Annotated[int, Meta(gt=0, le=1 << 16)] = 128


class Rules(_Table, frozen=True):
    title: str | None = None
    source: str | None = None
    function: Nonempty | None = None
    forms: Annotated[tuple[Form, ...], Meta(min_length=1)] = ("program", "function")
    complete: bool = False
    surprise_cases: Annotated[int, Meta(ge=0, le=100_000)] = 100
    allow: Allow = Allow()
    count: Count = Count()
    limits: Limits = Limits()
    par: dict[str, Natural] = field(default_factory=dict)
    compare: Compare = Compare()


def override(
    defaults: Rules, path: Path, written: dict[str, Any], languages: Collection[str]
) -> Rules:
    """Return the defaults, with each value that the file at `path` states replaced whole."""
    merged = to_builtins(defaults)
    for key, value in written.items():
        if isinstance(value, dict) and isinstance(merged.get(key), dict):
            merged[key] = merged[key] | value
        else:
            merged[key] = value
    rules = convert(path, merged, Rules)
    for name in rules.par:
        if name not in languages:
            raise FileError(path, f"par: unknown language '{name}'{did_you_mean(name, languages)}")
    return rules
