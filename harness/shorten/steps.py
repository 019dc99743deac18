"""This module has the types that lead from one text to a shorter one."""

from typing import NamedTuple

from msgspec import Struct


class Step(Struct, frozen=True):
    """A step is one change, as it is shown to a golfer."""

    name: str
    before: str
    after: str
    saving: int
    """A step that only opens the way for another saves nothing, or less."""
    why: str
    proven: bool
    """It keeps the meaning for every input. Otherwise only a test can tell."""


class Move(NamedTuple):
    """A move is a step that can be taken, with the whole text that it leads to."""

    step: Step
    text: str
    size: int
    """This is the text's size by the measure of the search."""
    key: int = 0
    """It is the same for this change of this part, whatever has become of the rest."""
    line: int = 1
    is_tip: bool = False
    """It is likely to be right, and changes one place."""
    part: int = 0
    """It is the same for every change of this part."""


class Variant(NamedTuple):
    """A variant is a text, with the moves that led to it."""

    text: str
    size: int
    move: Move | None = None
    parent: "Variant | None" = None

    def after(self, move: Move) -> "Variant":
        return Variant(move.text, move.size, move, self)

    def lineage(self) -> list["Variant"]:
        """Return the variants from the first text up to this one."""
        variants = [self]
        while variants[-1].parent:
            variants.append(variants[-1].parent)
        return variants[::-1]

    @property
    def moves(self) -> list[Move]:
        return [variant.move for variant in self.lineage() if variant.move]

    @property
    def is_proven(self) -> bool:
        return all(move.step.proven for move in self.moves)
