"""Whether an answer is the right one, under a puzzle's `[compare]`."""

from typing import Annotated, Literal

from msgspec import Meta, Struct


class Compare(Struct, frozen=True, forbid_unknown_fields=True):
    whitespace: Literal["exact", "trailing", "tokens"] = "exact"
    ignore_case: bool = False
    any_order: str = ""
    tolerance: Annotated[float, Meta(ge=0, le=1e308)] = 0
