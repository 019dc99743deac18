"""The default output validator of the Kattis problem package format, with a problem's flags."""

import re
from hashlib import sha256
from itertools import zip_longest
from typing import Any

# The package's own validator, if it has one. This file then only stands in: rewrite it.
STANDS_IN_FOR = ""
FLAGS: dict[str, Any] = {}
# The inputs that have other flags, by their SHA-256. One may be in several test groups.
OTHER_FLAGS: dict[str, list[dict[str, Any]]] = {}

NUMBER = re.compile(rb"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")


def check(given: str | None, expected: str, output: str, source: bytes) -> str | None:
    """None if the output is right, or else a sentence that says why not."""
    groups = OTHER_FLAGS.get(sha256(str(given or "").encode()).hexdigest(), [FLAGS])
    # As bytes, since only ASCII has letter case and white space here.
    right, printed = expected.encode(), output.encode(errors="backslashreplace")
    found = next(filter(None, (fault(right, printed, flags) for flags in groups)), None)
    if found and STANDS_IN_FOR:
        return (
            f"{found} It may be right all the same: checker.py knows only the package's own "
            f"answer, until it is rewritten to do what {STANDS_IN_FOR} does."
        )
    return found


def fault(right: bytes, printed: bytes, flags: dict[str, Any]) -> str | None:
    for number, (wanted, got) in enumerate(zip_longest(right.split(), printed.split()), 1):
        if wanted is None or got is None or not matches(wanted, got, flags):
            return f"Word {number} should be {shown(wanted)}, but is {shown(got)}."
    if "space_change_sensitive" in flags and re.split(rb"\S+", right) != re.split(rb"\S+", printed):
        return "The words are right, but the white space around them differs."
    return None


def matches(wanted: bytes, got: bytes, flags: dict[str, Any]) -> bool:
    absolute = flags.get("float_absolute_tolerance")
    relative = flags.get("float_relative_tolerance")
    if (absolute, relative) != (None, None) and is_number(wanted):
        allowed = max(absolute or 0, (relative or 0) * abs(float(wanted)))
        return is_number(got) and bool(abs(float(got) - float(wanted)) <= allowed)
    return wanted == got if "case_sensitive" in flags else wanted.lower() == got.lower()


def is_number(word: bytes) -> bool:
    return bool(NUMBER.fullmatch(word)) and abs(float(word)) != float("inf")


def shown(word: bytes | None) -> str:
    return "the end of the output" if word is None else repr(word[:60].decode(errors="replace"))
