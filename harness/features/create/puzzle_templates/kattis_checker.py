"""This is the Kattis package format's default output validator, with the problem's flags."""

import re
from hashlib import sha256
from itertools import zip_longest
from typing import Any

FLAGS: dict[str, Any] = {}
# These inputs, known by their SHA-256, have other flags. One may be in several test groups.
OTHER_FLAGS: dict[str, list[dict[str, Any]]] = {}

NUMBER = re.compile(rb"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")


def check(given: str | None, expected: str, output: str, source: bytes) -> str | None:
    """Return None if the output is right, or else a sentence that says why not."""
    groups = OTHER_FLAGS.get(sha256(str(given or "").encode()).hexdigest(), [FLAGS])
    # They are compared as bytes, since only ASCII has letter case and white space here.
    right, printed = expected.encode(), output.encode(errors="backslashreplace")
    for flags in groups:
        found = fault(right, printed, flags)
        if found:
            return found
    return None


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
    if "case_sensitive" in flags:
        return wanted == got
    return wanted.lower() == got.lower()


def is_number(word: bytes) -> bool:
    return bool(NUMBER.fullmatch(word)) and abs(float(word)) != float("inf")


def shown(word: bytes | None) -> str:
    if word is None:
        return "the end of the output"
    return repr(word[:60].decode(errors="replace"))
