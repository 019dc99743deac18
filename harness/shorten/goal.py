"""This module says what a source is shortened for, and by what means."""

import re
from typing import Literal

from msgspec import Struct

from harness.shorten.deflate.compress import Packer
from harness.shorten.hints import Score
from harness.shorten.printer import Version

Trust = Literal["proven", "judged", "blind"]
"""A proven rewrite keeps the meaning for every input, and a judged one for some values.

A blind one just tries whether a part is needed. It is for tests that would notice.
"""

LONG_SOURCE = 16_384
"""From this many characters up, there is neither the time nor the memory for small gains."""
MOST_GROWTH = 16
"""A step may cost this much, in the hope of opening the way for another."""


class Goal(Struct, frozen=True):
    score: Score
    version: Version
    """The result must run on this version of Python."""
    keep: tuple[str, ...] = ()
    """Others know the program's globals by these names."""
    trusts: tuple[Trust, ...] = ("proven", "judged")
    packer: Packer = Packer()
    is_packed: bool = False
    """The search makes the packed file short, and not the text."""
    most_growth: float = MOST_GROWTH
    untested: tuple[str, ...] = ()
    """This code gets only proven steps, since no test could tell whether a change is right."""

    def size(self, text: str) -> int:
        """Measure a text as the search does."""
        if self.is_packed:
            return self.packer.estimate(text)
        return self.score(text)

    def spares_untested(self, text: str) -> bool:
        return all(code in unindented(text) for code in self.untested)


def unindented(text: str) -> str:
    return re.sub("\n +", "\n", text)
