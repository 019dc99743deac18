"""GitHub's runner obeys commands that it finds in a job's output. This module disarms them."""

import re

from harness.text import RUNNER_COMMAND

_LINE_COMMAND = re.compile(r"^([^\S\n]*)::", re.MULTILINE)
"""The runner skips white space before it looks for this."""


def disarmed(text: str) -> str:
    """Spell out one character of each command, so that a reader still sees what was there."""
    text = text.replace(RUNNER_COMMAND, "##<U+005B>")
    return _LINE_COMMAND.sub(r"\1<U+003A>:", text)
