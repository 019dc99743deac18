"""A round's name and a golfer's name both end up in file names, so they follow one rule."""

import re

from harness.errors import GolfError

_NAME = re.compile(r"\w[\w-]{0,99}")


def check_name(name: str, what: str, advice: str = "") -> None:
    if not _NAME.fullmatch(name):
        rule = "a name is up to 100 letters, digits, - and _"
        raise GolfError(f"'{name}' cannot name {what}: {rule}{advice}")
