"""A timeline holds every version of the entries, from the first commit to the working tree."""

from msgspec import Struct

from harness.entry.entry import Entry

Contestant = tuple[str, str | None, str]
"""A contestant is one golfer in one puzzle and language."""
Work = tuple[str, str | None, bytes]
"""The puzzle, language and source: entries that agree in these pass or fail together."""


class Version(Struct, frozen=True):
    step: int
    path: str
    entry: Entry | None
    """None when the path stopped holding an entry that can be read."""


class Timeline(Struct, frozen=True):
    today: list[Entry]
    versions: dict[str, list[Version]]
    """By puzzle, oldest first. The working tree is the last step."""
    earlier: list[Entry]
    """One entry for each source that is no longer among today's."""
    lack: str | None = None
    """A notice of what git could not tell."""


def work(entry: Entry) -> Work:
    return entry.puzzle, entry.language, entry.source


def contestant(entry: Entry) -> Contestant:
    return entry.puzzle, entry.language, entry.owner
