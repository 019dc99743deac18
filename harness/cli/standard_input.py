"""A file named `-` stands for a Python source on standard input."""

import sys
from pathlib import Path

from harness.entry.entry import Entry, most_file_bytes, too_large, with_content
from harness.language import PYTHON
from harness.notices import log
from harness.puzzle.rules import Rules

STANDARD_INPUT = Path("-")


def piped_entry(puzzle: str, rules: Rules) -> Entry:
    """Read standard input as an entry. An endless stream is refused at the size limit."""
    if sys.stdin.isatty():
        log.warning("Type the source, and end it with Ctrl-D.")
    entry = Entry(str(STANDARD_INPUT), puzzle, golfer="", language=PYTHON, is_named=True)
    with open(0, "rb", closefd=False) as stream:
        data = stream.read(most_file_bytes(rules) + 1)
    if len(data) > most_file_bytes(rules):
        return entry.refused(too_large(rules))
    return with_content(entry, data, rules)
