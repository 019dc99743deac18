"""This module says who may speak for an entry."""

from harness.entry.entry import Entry
from harness.judge.trust import HOUSE
from harness.puzzle.config import Config


def is_maintainer(login: str, config: Config) -> bool:
    return login.casefold() in map(str.casefold, config.maintainers)


def belongs_to(entry: Entry, login: str, config: Config) -> bool:
    """Tell whether an entry is this user's own.

    The entries of `house` run even where nothing confines them. So they are the maintainers',
    and never those of a user who happens to have that name.
    """
    if entry.owner == HOUSE:
        return is_maintainer(login, config)
    return entry.owner == login.casefold()
