"""The faults that end a command. An entry's own faults are verdicts, never these."""

from collections.abc import Iterable
from os import PathLike


class GolfError(Exception):
    """Wrong usage, or a broken puzzle or config."""

    exit_code = 2


class FileError(GolfError):
    """A file that cannot be used, and why."""

    def __init__(self, path: str | PathLike[str], cause: str) -> None:
        super().__init__(f"{path}: {cause}")
        self.path = path
        self.cause = cause


class MachineError(GolfError):
    """The machine failed: a full disk, a broken runtime, no confinement where required."""

    exit_code = 3


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A clause to append to an error message, or nothing when no known word is near."""
    near = nearest(word, known)
    return f"; did you mean '{near}'?" if near else ""


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known word that this one misspells, shuffles or begins."""
    from difflib import get_close_matches

    word, names = word.lower(), {name.lower(): name for name in known}
    near = get_close_matches(word, names, n=1, cutoff=0.75) or [
        name
        for name in names
        if sorted(name) == sorted(word) or (len(word) > 2 and name.startswith(word))
    ]
    return names[near[0]] if near else None
