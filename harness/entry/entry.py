"""An entry: one golfer's file for one puzzle."""

import hashlib
import os
import stat
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct, structs

from harness import files
from harness.entry.receipt import Receipt, count, source_text
from harness.entry.seal import SUFFIX, BrokenSeal, bytes_inside, ciphertext_of, unseal
from harness.errors import FileError, did_you_mean
from harness.language import PYTHON, Language
from harness.puzzle.rules import Count, Rules
from harness.pysource.packed import is_packed

SYMLINK = "it is a symbolic link; an entry is a plain file"
UTF16 = "the file is saved as UTF-16; save it as UTF-8"

_NO_RECEIPT = count(b"", Count())[1]
_SEAL_SLACK_BYTES = 1024
"""What a seal may hold beyond the source: its first line, and what an editor adds."""


class Entry(Struct, frozen=True):
    path: str
    """From the repository's root, with forward slashes; as given for a file from elsewhere."""
    puzzle: str
    golfer: str
    language: str | None
    source: bytes = b""
    """What is counted, and what is run."""
    receipt: Receipt | None = None
    """None when the file was not read."""
    fault: str | None = None
    """Why the entry cannot run."""
    seal: bytes | None = None
    """A digest of the ciphertext. It stands for a sealed source, and confirms no guess at it."""

    @property
    def file_name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def label(self) -> str:
        """`regex` in `you.regex.py`."""
        return ".".join(self.file_name.split(".")[1 : -1 - self.sealed])

    @property
    def owner(self) -> str:
        """Its golfer, as names are compared: without letter case, like GitHub's."""
        return self.golfer.casefold()

    @property
    def sealed(self) -> bool:
        return self.path.lower().endswith(SUFFIX)

    @property
    def score(self) -> int | None:
        return self.receipt.score if self.receipt else None

    @property
    def text(self) -> str:
        return source_text(self.source, self.receipt.encoding if self.receipt else "utf-8")

    @property
    def packed(self) -> bool:
        return self.language == PYTHON and not self.sealed and is_packed(self.source)

    def refused(self, fault: str) -> "Entry":
        return structs.replace(self, fault=fault)

    def with_only(self, score: int | None, noun: str) -> "Entry":
        """All that may be known of a sealed entry."""
        receipt = None if score is None else structs.replace(_NO_RECEIPT, score=score, noun=noun)
        return structs.replace(self, source=b"", receipt=receipt)


def name_entry(path: str, puzzle: str, languages: Mapping[str, Language]) -> Entry:
    """What a path alone says about an entry."""
    name = path.rpartition("/")[2]
    by_extension = {language.extension: language.name for language in languages.values()}
    extension = os.path.splitext(name.lower().removesuffix(SUFFIX))[1]
    entry = Entry(path, puzzle, name.partition(".")[0], by_extension.get(extension))
    if entry.language is None:
        advice = did_you_mean(extension, by_extension) or f"; use {', '.join(by_extension)}"
        return entry.refused(f"unknown extension '{extension}'{advice}")
    return entry


def with_content(entry: Entry, data: bytes, rules: Rules, key: str | None = None) -> Entry:
    """A named entry, with its file's bytes counted. A sealed one is not, without its key."""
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
    elif files.is_utf16(data):
        fault = fault or UTF16
    return structs.replace(entry, source=source, receipt=receipt, fault=fault)


def with_file(entry: Entry, file: Path, rules: Rules, key: str | None = None) -> Entry:
    """A named entry, with its content read from disk."""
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
    """The largest file worth reading: an editor can double a source, and a seal has a header."""
    return (2 * rules.limits.source_kib + 4) << 10


def too_large(rules: Rules) -> str:
    return f"the source is larger than the limit of {rules.limits.source_kib} KiB"
