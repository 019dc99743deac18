"""A puzzle that is about to be written: its name, and the files that its folder will hold."""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from harness.errors import FileError, GolfError
from harness.files import is_clutter
from harness.text import visible

PUZZLE_TEMPLATES = Path(__file__).with_name("puzzle_templates")

_LONGEST_NAME = 64
# Git cannot check out a folder with such a name on Windows.
_DEVICE = re.compile(r"(con|prn|aux|nul|(com|lpt)[0-9¹²³]) *(\..*)?", re.IGNORECASE)


class Draft(Struct, frozen=True):
    name: str
    files: Mapping[str, str | bytes]
    left_out: Mapping[str, Sequence[str]] = {}
    """The names of the source's cases that were not taken, by the reason."""
    notes: Sequence[str] = ()
    """What whoever imports it should know, or has still to do."""


class LeftOut(Struct, frozen=True):
    """A puzzle of another format that cannot be played here."""

    name: str
    reason: str


class CallCase(Struct, frozen=True):
    name: str
    args: Sequence[Any]
    returns: Any


class Names:
    """The names that one import has given out."""

    def __init__(self) -> None:
        self._sources: dict[str, Path] = {}

    def claim(self, name: str, source: Path) -> str:
        if first := self._sources.get(check_name(name, source).lower()):
            raise FileError(source, f"would be the puzzle '{name}', as would {first}")
        self._sources[name.lower()] = source
        return name


def check_name(name: str, source: Path | None = None, advice: str = "") -> str:
    """The name, if it is safe as a folder on any system. `source` is the file that gave it."""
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
    raise FileError(source, fault) if source else GolfError(fault)


def _is_letter(char: str) -> bool:
    """Of any script. Outside ASCII no shell gives a symbol meaning, so `√2` is a name too."""
    return char.isalnum() or (not char.isascii() and unicodedata.category(char)[0] in "MS")


def title_of(name: str) -> str:
    words = re.sub("[_ -]+", " ", name).strip()
    return words[:1].upper() + words[1:] if words[:1].isascii() else words


def filled(template: Path, **fields: str) -> str:
    """A template's text, with a value for each `@FIELD@`."""
    text = template.read_text(encoding="utf-8")
    return re.sub(r"@([A-Z]+)@", lambda field: fields[field[1].lower()], text)


def program(name: str, **constants: object) -> str:
    """A Python file of the puzzle templates, with other values for some of its constants."""

    def assignment(line: re.Match[str]) -> str:
        value = constants[line[2].lower()]
        if len(code := repr(value)) > 60 and isinstance(value, dict):
            code = "{\n" + "".join(f"    {key!r}: {value[key]!r},\n" for key in value) + "}"
        elif len(code) > 60 and isinstance(value, list):
            code = "[\n" + "".join(f"    {item!r},\n" for item in value) + "]"
        return f"{line[1]} = {code}"

    text = (PUZZLE_TEMPLATES / name).read_text(encoding="utf-8")
    names = "|".join(constants).upper()
    return re.sub(rf"^(({names})\b[^=\n]*) = .*", assignment, text, flags=re.MULTILINE)


def toml_value(value: object) -> str:
    """For what is written as in JSON: printable text, numbers, truth values and lists of them."""
    return json.dumps(value, ensure_ascii=False)


def rules_file(**rules: object) -> str:
    """A `puzzle.toml`. Tables come last, and what is None is left to its default."""
    lines = []
    for key, value in rules.items():
        if isinstance(value, dict):
            stated = [f"{k} = {toml_value(v)}" for k, v in value.items() if v is not None]
            lines += ["", f"[{key}]", *stated] if stated else []
        elif value is not None:
            lines.append(f"{key} = {toml_value(value)}")
    return "\n".join([*lines, ""])


def comparing(**settings: object) -> dict[str, object]:
    """A whole `[compare]`, so that no default in `golf.toml` changes the source's rules."""
    return {"whitespace": "exact", "ignore_case": False, "any_order": "", "tolerance": 0} | settings


def cases_file(cases: Iterable[object]) -> bytes:
    """Compact JSON parses fastest, and a case to a line keeps diffs readable."""
    return b"[\n%b\n]\n" % b",\n".join(map(msgspec.json.encode, cases))


def verbatim(lines: Iterable[str]) -> str:
    """A Markdown code block. It is indented, so that no line can end it."""
    return "\n".join(f"    {visible(line)}".rstrip() for line in lines)
