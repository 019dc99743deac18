"""A check is one line of what `verify` reports on a puzzle."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct


class Check(Struct, frozen=True):
    name: str
    status: Literal["ok", "fault", "skipped"]
    summary: str
    details: Sequence[str] = ()
