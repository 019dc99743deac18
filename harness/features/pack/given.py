"""This module takes an entry's text out of its wrapper or its encoding, for the shortener."""

import re
import sys
from typing import Literal, NamedTuple

from harness.entry.entry import Entry
from harness.notices import log
from harness.pysource.encoding import declared_encoding
from harness.pysource.observation.observation import observe
from harness.pysource.observation.vocabulary import Sees
from harness.pysource.packed import CannotUnpack, only_unpacks, plain
from harness.pysource.syntax import has_unknown_syntax, parse

_DECLARATION = re.compile(r"#[^\r\n]*coding[:=][^\r\n]*[\r\n]?")
_NOT_TEXT = re.compile("[\ud800-\udfff]")


class Unwrapped(NamedTuple):
    text: str
    """This is the source as its author spelled it, fit to be saved as UTF-8."""
    first_step: Literal["unpack", "utf-8"] | None
    """This step leads from the entry's file to the text."""
    may_notice_wrapper: bool
    """Packing it, unpacking it or changing its encoding is not proven to keep its meaning."""


def given_text(entry: Entry, is_proven_only: bool) -> Unwrapped | None:
    """Return None if no step can be taken, after a notice that says why."""
    text = entry.text
    first_step: Literal["unpack", "utf-8"] | None = None
    try:
        if entry.packed:
            text, first_step = plain(entry.source), "unpack"
    except CannotUnpack as error:
        log.warning(f"{entry.path} cannot be rewritten: {error}.")
        return None
    if _NOT_TEXT.search(text):
        log.warning(f"{entry.path} has bytes that are not text, so it cannot be rewritten.")
        return None
    if declared_encoding(text.encode()) != "utf-8":
        text = _DECLARATION.sub("", text, count=1)
        first_step = first_step or "utf-8"
    may_notice_wrapper = _examine(entry.path, text, is_proven_only)
    if entry.packed and not only_unpacks(entry.source):
        if is_proven_only:
            log.warning(f"{entry.path} does more than unpack itself, so no change to it is proven.")
            return None
        may_notice_wrapper = True
    if first_step and may_notice_wrapper and is_proven_only:
        log.warning(f"{entry.path} may notice how it is saved, so no change to it is proven.")
        return None
    return Unwrapped(text, first_step, may_notice_wrapper)


def _examine(path: str, text: str, is_proven_only: bool) -> bool:
    """Give notice of what holds the shortener back. Return whether it may notice a wrapper."""
    tree = parse(text)
    if tree is None:
        log.warning(
            f"{path} is not rewritten, only compressed if that helps: golf runs on "
            f"Python {sys.version.split()[0]}, which cannot parse it. Run golf on a newer one."
        )
        return True
    if has_unknown_syntax(tree):
        log.warning(f"{path} has syntax from after Python 3.11, so its code is left alone.")
    observation = observe(tree)
    if observation is None:
        log.warning(f"{path} is nested too deeply to be rewritten.")
        return True
    if is_proven_only and Sees.SOURCE in observation.sees:
        log.warning(f"{path} may read its own source, so no change to it is proven.")
    elif is_proven_only and observation.runs_outside_code:
        log.warning(
            f"{path} runs its input as code, which may read its own source, "
            "so no change to it is proven."
        )
    return observation.may_notice_wrapper
