"""A round's name and a golfer's name both end up in file names, so they follow one rule."""

import os
import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from harness.errors import GolfError

_NAME = re.compile(r"\w[\w-]{0,99}")
# A file's name may have 255 bytes. The rest is room for a number that tells two names apart.
_MOST_NAME_BYTES = 240


def check_name(name: str, what: str, advice: str = "") -> None:
    if not _NAME.fullmatch(name):
        rule = "a name is up to 100 letters, digits, - and _"
        raise GolfError(f"'{name}' cannot name {what}: {rule}{advice}")


def opened_names(sealed: Path, label: str) -> Iterator[Path]:
    """Yield `you.spring.py` for `you.py.age`, then `you.spring.2.py`, and so on.

    The golfer's own `you.py` is ignored by git, so a pull would overwrite it without a word.
    """
    plain = sealed.with_suffix("")
    room = _MOST_NAME_BYTES - len(os.fsencode(plain.name))
    label = label.encode()[:room].decode(errors="ignore")
    yield plain.with_stem(f"{plain.stem}.{label}")
    for number in count(2):
        yield plain.with_stem(f"{plain.stem}.{label}.{number}")
