"""An entry is one golfer's file for one puzzle."""

import hashlib
import os
import stat
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct, structs

from harness.entry.receipt import Receipt, count
from harness.entry.seal import SUFFIX, BrokenSeal, bytes_inside, ciphertext_of, unseal
from harness.errors import FileError, did_you_mean
from harness.language import PYTHON, Language
from harness.puzzle.rules import Count, Rules
from harness.pysource.encoding import source_text
from harness.pysource.packed import is_packed

SYMLINK = "it is a symbolic link; an entry is a plain file"
UTF16 = "the file is saved as UTF-16; save it as UTF-8"

_NO_RECEIPT = count(b"", Count())[1]
_SEAL_SLACK_BYTES = 1024
"""A seal may hold this much beyond the source: its first line, and what an editor adds."""
_WIDE_MARKS = (b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")


class Entry(Struct, frozen=True):
    path: str
    """The path starts at the repository's root. That of a file from elsewhere is as given."""
    puzzle: str
    golfer: str
    language: str | None
    source: bytes = b""
    """These bytes are counted, and these are run."""
    receipt: Receipt | None = None
    """The receipt itemises the score. It is None when the file was not read."""
    fault: str | None = None
    """This says why the entry cannot run."""
    seal: bytes | None = None
    """This digest of the ciphertext stands for a sealed source, and confirms no guess at it."""
    is_named: bool = False
    """The user named its file, and so answers for running it."""

    @property
    def file_name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def label(self) -> str:
        """Return what stands between the golfer and the extension: `regex` in `you.regex.py`."""
        parts = self.file_name.split(".")
        if self.sealed:
            parts.pop()
        return ".".join(parts[1:-1])

    @property
    def owner(self) -> str:
        """Return the golfer's name without letter case, which is how GitHub compares names."""
        return self.golfer.casefold()

    @property
    def sealed(self) -> bool:
        return self.path.lower().endswith(SUFFIX)

    @property
    def score(self) -> int | None:
        if self.receipt is None:
            return None
        return self.receipt.score

    @property
    def text(self) -> str:
        return source_text(self.source, (self.receipt or _NO_RECEIPT).encoding)

    @property
    def packed(self) -> bool:
        return self.language == PYTHON and not self.sealed and is_packed(self.source)

    def refused(self, fault: str) -> "Entry":
        return structs.replace(self, fault=fault)

    def with_only(self, score: int | None, noun: str) -> "Entry":
        """Return the entry with nothing but its score, which is all that a seal lets be known."""
        receipt = None
        if score is not None:
            receipt = structs.replace(_NO_RECEIPT, score=score, noun=noun)
        return structs.replace(self, source=b"", receipt=receipt)


def name_entry(path: str, puzzle: str, languages: Mapping[str, Language]) -> Entry:
    """Make an entry from its path alone, without reading its file."""
    name = path.rpartition("/")[2]
    by_extension = {language.extension: language.name for language in languages.values()}
    extension = os.path.splitext(name.lower().removesuffix(SUFFIX))[1]
    entry = Entry(path, puzzle, name.partition(".")[0], by_extension.get(extension))
    if entry.language is None:
        advice = did_you_mean(extension, by_extension) or f"; use {', '.join(by_extension)}"
        return entry.refused(f"unknown extension '{extension}'{advice}")
    return entry


def with_content(entry: Entry, data: bytes, rules: Rules, key: str | None = None) -> Entry:
    """Give an entry its file's bytes, and count them. A seal is counted only with its key."""
    if entry.sealed:
        try:
            ciphertext = ciphertext_of(data)
            entry = structs.replace(entry, seal=hashlib.sha256(ciphertext).digest())
            if bytes_inside(ciphertext) > (rules.limits.source_kib << 10) + _SEAL_SLACK_BYTES:
                raise BrokenSeal(too_large(rules))
            if key is None or entry.fault:
                return entry
            data = unseal(entry.puzzle, entry.golfer, ciphertext, key)
        except BrokenSeal as cause:
            return entry.refused(entry.fault or str(cause))
    source, receipt = count(data, rules.count, entry.language or PYTHON)
    fault = entry.fault
    if len(source) > rules.limits.source_kib << 10:
        fault = fault or too_large(rules)
    elif _is_utf16(data):
        fault = fault or UTF16
    return structs.replace(entry, source=source, receipt=receipt, fault=fault)


def with_file(entry: Entry, file: Path, rules: Rules, key: str | None = None) -> Entry:
    """Give an entry the content of a file on disk."""
    try:
        status = os.lstat(file)
        if stat.S_ISLNK(status.st_mode):
            return entry.refused(SYMLINK)
        if not stat.S_ISREG(status.st_mode):
            return entry.refused("it is not a regular file; an entry is one file")
        if status.st_size > most_file_bytes(rules):
            return entry.refused(too_large(rules))
        return with_content(entry, file.read_bytes(), rules, key)
    except PermissionError:
        return entry.refused("the file's permissions do not let it be read")
    except OSError as error:
        raise FileError(file, f"cannot be read: {error.strerror}") from error


def most_file_bytes(rules: Rules) -> int:
    """Return the size past which a file is not read. CRLF can double a source, and a seal adds."""
    return (2 * rules.limits.source_kib + 4) << 10


def _is_utf16(data: bytes) -> bool:
    """Tell whether a file starts as UTF-16 or UTF-32 does. CPython would run a part of it."""
    return data.startswith(_WIDE_MARKS) or b"\0\0" in (data[0:4:2], data[1:4:2])


def too_large(rules: Rules) -> str:
    return f"the source is larger than the limit of {rules.limits.source_kib} KiB"
