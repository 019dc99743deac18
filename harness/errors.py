"""These faults end a command. An entry's own faults are verdicts, never these."""

from collections.abc import Iterable
from os import PathLike


class GolfError(Exception):
    """The command was used wrongly, or a puzzle or the config is broken."""

    exit_code = 2


class FileError(GolfError):
    """A file cannot be used, and `cause` says why."""

    def __init__(self, path: str | PathLike[str], cause: str) -> None:
        super().__init__(f"{path}: {cause}")
        self.path = path
        self.cause = cause


class MachineError(GolfError):
    """The machine failed: a full disk, a broken runtime, no confinement where required."""

    exit_code = 3


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Return a clause to append to an error message, or nothing when no known word is near."""
    near = nearest(word, known)
    if near is None:
        return ""
    return f"; did you mean '{near}'?"


def nearest(word: str, known: Iterable[str]) -> str | None:
    """Return the known word that this one misspells, shuffles or begins."""
    from difflib import get_close_matches

    word = word.lower()
    names = {name.lower(): name for name in known}
    if close := get_close_matches(word, names, n=1, cutoff=0.75):
        return names[close[0]]
    for lower, name in names.items():
        if sorted(lower) == sorted(word) or (len(word) > 2 and lower.startswith(word)):
            return name
    return None
