"""This module reads an issue that the entry form made. All of its text is a stranger's."""

import base64

from msgspec import Struct

from harness.errors import GolfError

# GitHub heads each answer with its field's label in `.github/ISSUE_TEMPLATE/entry.yml`.
_PUZZLE = "### Puzzle"
_ENTRY = "### Entry"
_FENCE = "```"
_SEAL_STARTS = (b"-----BEGIN AGE ENCRYPTED FILE-----", b"age-encryption.org/")


class FilledForm(Struct, frozen=True):
    puzzle: str
    file: bytes

    @property
    def is_sealed(self) -> bool:
        return self.file.decode("utf-8-sig", "replace").lstrip().encode().startswith(_SEAL_STARTS)


def is_form(body: str) -> bool:
    lines = _lines(body)
    return _PUZZLE in lines and _ENTRY in lines


def read_form(body: str) -> FilledForm:
    lines = _lines(body)
    if lines.count(_PUZZLE) != 1 or lines.count(_ENTRY) != 1:
        raise GolfError("a form holds one puzzle and one entry")
    encoded = "".join(_answer(lines, _ENTRY).split())
    try:
        file = base64.b64decode(encoded, validate=True)
    except ValueError as error:
        raise GolfError(
            "the entry is not base64, or is cut short; the site's Enter button fills it in, "
            "and the command `base64 < FILE` prints it"
        ) from error
    if not file:
        raise GolfError("the entry is empty")
    return FilledForm(_answer(lines, _PUZZLE), file)


def _lines(body: str) -> list[str]:
    return [line.strip() for line in body.splitlines()]


def _answer(lines: list[str], heading: str) -> str:
    """Return the text between a heading and the next one, without a code block's fences."""
    answer = []
    for line in lines[lines.index(heading) + 1 :]:
        if line.startswith("### "):
            break
        if line and not line.startswith(_FENCE):
            answer.append(line)
    return " ".join(answer)
