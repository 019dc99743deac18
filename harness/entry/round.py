"""A round: a contest on some puzzles, whose entries stay sealed until it closes."""

from collections.abc import Collection
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from harness import files
from harness.entry.seal import is_public_key, public_key_of
from harness.errors import FileError, did_you_mean
from harness.puzzle.documents import convert, read_settings

ROUNDS = "rounds"


class RoundStanding(Struct, frozen=True, forbid_unknown_fields=True):
    """One golfer's line in a round's standings."""

    golfer: str
    rank: int
    points: int
    solved: int


class _Written(Struct, frozen=True, forbid_unknown_fields=True):
    puzzles: Annotated[tuple[str, ...], Meta(min_length=1)]
    public_key: str
    deadline: datetime | None = None
    secret_key: str | None = None
    standings: tuple[RoundStanding, ...] = ()
    """The final ones; while it is open, the board has them."""


class Round(_Written, frozen=True, kw_only=True):
    name: str
    path: str
    """From the repository's root."""

    @property
    def is_open(self) -> bool:
        return self.secret_key is None

    @property
    def is_past_deadline(self) -> bool:
        return self.deadline is not None and datetime.now(UTC) > self.deadline

    @property
    def deadline_text(self) -> str:
        return self.deadline.isoformat().replace("+00:00", "Z") if self.deadline else ""


def moment(when: date) -> datetime:
    """The same instant on every machine: a day starts at midnight, and no offset means UTC."""
    when = when if isinstance(when, datetime) else datetime.combine(when, time())
    return when if when.tzinfo else when.replace(tzinfo=UTC)


def load_rounds(root: Path, puzzles: Collection[str]) -> list[Round]:
    rounds: list[Round] = []
    for item in files.listing(root / ROUNDS) if (root / ROUNDS).is_dir() else ():
        path = Path(item.path)
        if ".toml" not in map(str.lower, path.suffixes):
            continue
        if path.suffix.lower() != ".toml":
            raise FileError(path, "is not read as a round; let its name end in .toml")
        found = _load(path)
        for name in found.puzzles if found.is_open else ():
            if name not in puzzles:
                cause = f"there is no puzzle '{name}' in cases/{did_you_mean(name, puzzles)}"
                raise FileError(path, cause)
            if other := next((r for r in rounds if r.is_open and name in r.puzzles), None):
                raise FileError(path, f"'{name}' is also in the open round {other.name}")
        if twin := next((r for r in rounds if r.public_key == found.public_key), None):
            raise FileError(path, f"has the key of {twin.path}, which closing either publishes")
        rounds.append(found)
    return rounds


def _load(path: Path) -> Round:
    table = read_settings(path)
    if isinstance(deadline := table.get("deadline"), date):
        table = table | {"deadline": moment(deadline)}
    written = convert(path, table, _Written)
    if not is_public_key(written.public_key):
        raise FileError(path, "public_key: this is not an age public key, which starts with age1")
    if written.secret_key is not None and public_key_of(written.secret_key) != written.public_key:
        raise FileError(path, "secret_key: this is not the key that belongs to public_key")
    if written.secret_key is None and "standings" in table:
        raise FileError(path, "has standings, but no secret_key; `golf round close` writes both")
    return Round(
        written.puzzles,
        written.public_key,
        written.deadline and moment(written.deadline),
        written.secret_key,
        written.standings,
        name=files.printable_name(path.stem),
        path=f"{ROUNDS}/{files.printable_name(path.name)}",
    )
