"""This module prepares golfers' sources for a page, where they lie behind a spoiler."""

import hashlib
from collections.abc import Iterable, Sequence
from contextlib import suppress

from msgspec import Struct

from harness.board.board import Ranking
from harness.board.ranking import Row
from harness.entry.entry import Entry
from harness.pysource.packed import CannotUnpack, unpack
from harness.text import clip

_MOST_PREVIEWED = 2000
_LEAST_PREVIEWED = 80


class ShownEntry(Struct, frozen=True):
    golfer: str
    score: int
    language: str
    notes: list[str]
    preview: str
    file_name: str
    address: str
    """This leads from the puzzle's page to the exact source."""


def public_rows(rankings: Iterable[Ranking]) -> list[tuple[Ranking, Row]]:
    """Return the ranked entries that are not sealed, the shortest of each language first."""
    return [(ranking, row) for ranking in rankings for row in ranking.rows if not row.entry.sealed]


def answers_of(rows: Sequence[tuple[Ranking, Row]], characters: int) -> list[ShownEntry]:
    """Describe some entries, whose previews share about this many characters."""
    share = characters // max(len(rows), 1)
    length = max(_LEAST_PREVIEWED, min(share, _MOST_PREVIEWED))
    return [_answer(ranking, row, length) for ranking, row in rows]


def address_of_source(entry: Entry) -> str:
    """Name a source's file so that it tells no label, and so that no server takes it for a page."""
    return f"sources/{hashlib.sha256(entry.source).hexdigest()[:16]}.bin"


def _answer(ranking: Ranking, row: Row, length: int) -> ShownEntry:
    entry = row.entry
    text = entry.text
    notes = [clip(entry.label), row.form, ranking.copy_note(row)]
    if entry.language != "python":
        notes.insert(0, ranking.language.title)
    if entry.packed:
        with suppress(CannotUnpack):
            text = unpack(entry.source)
            notes.append("shown unpacked")
    return ShownEntry(
        golfer=entry.golfer,
        score=row.score,
        language=ranking.language.name,
        notes=[note for note in notes if note],
        preview=clip(text, length),
        file_name=entry.file_name,
        address=address_of_source(entry),
    )
