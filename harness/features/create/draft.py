"""A draft is a puzzle that is about to be written: its name, and the files of its folder."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
import tomli_w
from msgspec import Struct

from harness.errors import FileError, GolfError
from harness.files import is_clutter
from harness.text import every_blank_shown

PUZZLE_TEMPLATES = Path(__file__).with_name("puzzle_templates")

_LONGEST_NAME = 64
_LONGEST_LITERAL = 60
# Git cannot check out a folder with such a name on Windows.
_DEVICE = re.compile(r"(con|prn|aux|nul|(com|lpt)[0-9¹²³]) *(\..*)?", re.IGNORECASE)


class Timing(Struct, frozen=True):
    """The time limit is the slowest solution's time, multiplied and rounded up to a resolution."""

    solutions: Mapping[str, bytes]
    multiplier: float
    resolution: float = 1


class Draft(Struct, frozen=True):
    name: str
    files: Mapping[str, str | bytes]
    left_out: Mapping[str, Sequence[str]] = {}
    """These are the names of the source's cases that were not taken, by the reason."""
    notes: Sequence[str] = ()
    """These say what the importing user should know, or has still to do."""
    own_folders: Sequence[str] = ()
    """These folders mirror the source, so any other file in them is a case that it withdrew."""
    timing: Timing | None = None
    """This says how to find the time limit, if the source states none."""


class LeftOut(Struct, frozen=True):
    """This puzzle of another format cannot be played here."""

    name: str
    reason: str


class CallCase(Struct, frozen=True):
    name: str
    args: Sequence[Any]
    returns: Any


class Names:
    """This holds the names that one import has given out, so that none is given twice."""

    def __init__(self) -> None:
        self._sources: dict[str, Path] = {}

    def claim(self, name: str, source: Path) -> str:
        checked_name(name, source)
        if first := self._sources.get(name.lower()):
            raise FileError(source, f"would be the puzzle '{name}', as would {first}")
        self._sources[name.lower()] = source
        return name


def checked_name(name: str, source: Path | None = None, advice: str = "") -> str:
    """Return the name if it is safe as a folder on any system. `source` is where it came from."""
    if not 0 < len(name) <= _LONGEST_NAME:
        cause = f"a name has 1 to {_LONGEST_NAME} characters"
    elif not _is_letter(name[0]) or not all(_is_letter(c) or c in " _.()-" for c in name):
        cause = "start with a letter or digit, and go on with those, spaces and _ . ( ) -"
    elif name.endswith((" ", ".")) or _DEVICE.fullmatch(name):
        cause = "Windows cannot give a folder that name"
    elif is_clutter(name):
        cause = "it would be taken for a backup or a system's file"
    else:
        return name
    fault = f"'{name}' cannot name a puzzle: {cause}{advice}"
    if source:
        raise FileError(source, fault)
    raise GolfError(fault)


def _is_letter(char: str) -> bool:
    """Accept a letter of any script, and a symbol such as `√`, to which no shell gives meaning."""
    return char.isalnum() or (not char.isascii() and unicodedata.category(char)[0] in "MS")


def title_of(name: str) -> str:
    words = re.sub("[_ -]+", " ", name).strip()
    if not words[:1].isascii():
        return words  # A capital would turn π into Π.
    return words[:1].upper() + words[1:]


def filled(template: Path, **fields: str) -> str:
    """Return a template's text, with a value for each `@FIELD@`."""
    text = template.read_text(encoding="utf-8")
    return re.sub(r"@([A-Z]+)@", lambda field: fields[field[1].lower()], text)


def program(name: str, **constants: object) -> str:
    """Return a Python file of the puzzle templates, with other values for some of its constants."""
    text = (PUZZLE_TEMPLATES / name).read_text(encoding="utf-8")
    names = "|".join(constants).upper()
    assignment = re.compile(rf"^(?P<target>(?P<name>{names})\b[^=\n]*) = .*", re.MULTILINE)
    return assignment.sub(
        lambda line: f"{line['target']} = {_literal(constants[line['name'].lower()])}", text
    )


def _literal(value: object) -> str:
    """Write a value as Python, with an item to a line if it is long."""
    code = repr(value)
    if len(code) > _LONGEST_LITERAL and isinstance(value, dict):
        return "{\n" + "".join(f"    {key!r}: {value[key]!r},\n" for key in value) + "}"
    if len(code) > _LONGEST_LITERAL and isinstance(value, list):
        return "[\n" + "".join(f"    {item!r},\n" for item in value) + "]"
    return code


def setting(key: str, value: object) -> str:
    """Return one setting as TOML, without a final line end."""
    return tomli_w.dumps({key: value}).rstrip()


def comparing(**settings: object) -> dict[str, object]:
    """Return a whole `[compare]`, so that no default in `golf.toml` changes the source's rules."""
    return {"whitespace": "exact", "ignore_case": False, "any_order": "", "tolerance": 0} | settings


def cases_file(cases: Iterable[object]) -> bytes:
    """Compact JSON parses fastest, and a case to a line keeps diffs readable."""
    return b"[\n%b\n]\n" % b",\n".join(map(msgspec.json.encode, cases))


def verbatim(lines: Iterable[str]) -> str:
    """Return a Markdown code block. It is indented, so that no line can end it."""
    return "\n".join(f"    {every_blank_shown(line)}".rstrip() for line in lines)
