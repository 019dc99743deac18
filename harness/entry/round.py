"""A round is a contest on some puzzles, whose entries stay sealed until it closes."""

import re
from collections.abc import Collection
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct, structs

from harness import files
from harness.entry.seal import is_public_key, public_key_of
from harness.errors import FileError, GolfError, did_you_mean
from harness.puzzle.documents import convert, read_settings

ROUNDS = "rounds"


class RoundStanding(Struct, frozen=True, forbid_unknown_fields=True):
    """This is one golfer's line in a round's standings."""

    golfer: str
    rank: int
    points: int
    solved: int


class _WrittenRound(Struct, frozen=True, forbid_unknown_fields=True):
    puzzles: Annotated[tuple[str, ...], Meta(min_length=1)]
    public_key: str
    deadline: datetime | None = None
    secret_key: str | None = None
    standings: tuple[RoundStanding, ...] = ()
    """These are final. While the round is open, only the board has standings."""


class Round(_WrittenRound, frozen=True, kw_only=True):
    name: str
    path: str
    """The path starts at the repository's root."""

    @property
    def label(self) -> str:
        """Closing gives each entry this label, as `spring` in `you.spring.py`."""
        return re.sub(r"[^\w-]+", "-", self.name)

    @property
    def is_open(self) -> bool:
        return self.secret_key is None

    @property
    def is_past_deadline(self) -> bool:
        return self.deadline is not None and datetime.now(UTC) > self.deadline

    @property
    def deadline_text(self) -> str:
        if self.deadline is None:
            return ""
        return self.deadline.isoformat().replace("+00:00", "Z")


def moment(when: date) -> datetime:
    """Return an instant that is the same on every machine.

    A day starts at midnight, and a time without an offset is in UTC.
    """
    if not isinstance(when, datetime):
        when = datetime.combine(when, time())
    if when.tzinfo is None:
        return when.replace(tzinfo=UTC)
    return when


def parse_moment(text: str | None, flag: str) -> datetime | None:
    """Read the ISO 8601 time that a command's flag was given, if any."""
    if text is None:
        return None
    try:
        return moment(datetime.fromisoformat(text.upper()))
    except ValueError as error:
        raise GolfError(f"{flag} {text}: write it as 2030-03-01T18:00Z") from error


def load_rounds(root: Path, puzzles: Collection[str]) -> list[Round]:
    if not (root / ROUNDS).is_dir():
        return []
    rounds: list[Round] = []
    for item in files.listing(root / ROUNDS):
        path = Path(item.path)
        if ".toml" not in map(str.lower, path.suffixes):
            continue
        if path.suffix.lower() != ".toml":
            raise FileError(path, "is not read as a round; let its name end in .toml")
        found = _load(path)
        if found.is_open:
            _check_puzzles(path, found, puzzles, rounds)
        for other in rounds:
            if other.public_key == found.public_key:
                raise FileError(path, f"has the key of {other.path}; closing either publishes it")
        rounds.append(found)
    return rounds


def _check_puzzles(path: Path, found: Round, puzzles: Collection[str], others: list[Round]) -> None:
    """Each puzzle of an open round must exist, and be in no other open round."""
    for name in found.puzzles:
        if name not in puzzles:
            cause = f"there is no puzzle '{name}' in cases/{did_you_mean(name, puzzles)}"
            raise FileError(path, cause)
        for other in others:
            if other.is_open and name in other.puzzles:
                raise FileError(path, f"'{name}' is also in the open round {other.name}")


def _load(path: Path) -> Round:
    table = read_settings(path)
    deadline = table.get("deadline")
    if isinstance(deadline, date):
        table = table | {"deadline": moment(deadline)}
    written = convert(path, table, _WrittenRound)
    if not is_public_key(written.public_key):
        raise FileError(path, "public_key: this is not an age public key, which starts with age1")
    if written.secret_key is not None and public_key_of(written.secret_key) != written.public_key:
        raise FileError(path, "secret_key: this is not the key that belongs to public_key")
    if written.secret_key is None and "standings" in table:
        raise FileError(path, "has standings, but no secret_key; `golf round close` writes both")
    if written.deadline:  # It may have been written in quotes, without an offset.
        written = structs.replace(written, deadline=moment(written.deadline))
    return Round(
        written.puzzles,
        written.public_key,
        written.deadline,
        written.secret_key,
        written.standings,
        name=files.printable_name(path.stem),
        path=f"{ROUNDS}/{files.printable_name(path.name)}",
    )
